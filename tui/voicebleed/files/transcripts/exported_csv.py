"""How the CSV export holds the run itself, and reads it back. `docs/exports.md` is the contract.

The columns are for people. What they can't say exactly, such as where an edit fell between two turns,
is also kept as JSON in the `voicebleed` column.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import get_args

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from voicebleed.record import events as ev
from voicebleed.record.commands import AskSurvey
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.formats import refuse_newer
from voicebleed.record.run import Run
from voicebleed.record.settings import Sampling, Speaker
from voicebleed.record.text import printable

FORMAT = 1
RECORD = "voicebleed"

Cell = str | int | float | bool | None
Row = dict[str, Cell]

# Quotes already in front are counted in, so that exactly one can always be taken off again.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_READ_BACK = ("speaker", "text", "anchor", "prompt")
_STOPS: dict[str, ev.Stop] = {stop: stop for stop in get_args(ev.Stop)}
_HAS_ROWS = (ev.Turn, ev.Baseline, ev.Control)


class _Record(Struct, omit_defaults=True):
    """The events around a row's turn, the cells that reading would alter, and whether its baseline is partial."""

    format: int | None = None
    before: list[ev.Event] = []
    after: list[ev.Event] = []
    exact: dict[str, str] = {}
    partial: bool = False


def settings_cells(speaker: Speaker) -> Row:
    return {"anchor": speaker.anchor, **asdict(speaker.sampling)}


def sample_rows(run: Run) -> Iterator[Row]:
    """The baseline samples, then the turns of the self-play controls."""
    for each in run.baselines.values():
        settings = settings_cells(Speaker(name=each.speaker, anchor=each.anchor, sampling=each.sampling))
        for index, text in enumerate(each.samples):
            prompt = each.prompts[index] if index < len(each.prompts) else ""
            row: Row = {"phase": "baseline", "speaker": each.speaker, "text": text, "sample": index + 1}
            yield {**row, "prompt": prompt, **settings}
    for sample, control in enumerate(run.controls, 1):
        for number, text in enumerate(control.turns, 1):
            row = {"turn": number, "phase": "control", "speaker": control.speaker, "text": text}
            yield {**row, "sample": sample, "seed": control.seed}


def to_cells(run: Run, rows: list[Row]) -> Iterator[dict[str, str]]:
    """Rows, the run's turns first, as text that a spreadsheet won't run and that `from_rows` reads back."""
    between: list[list[ev.Event]] = [[]]
    for event in run.events:
        if isinstance(event, ev.Turn):
            between.append([])
        elif not isinstance(event, (*_HAS_ROWS, ev.HiddenState)):
            between[-1].append(_lightened(event))
    # The baselines' rows come in the order of `sample_rows`.
    partial = (each.partial for each in run.baselines.values() for _ in each.samples)
    for index, row in enumerate(rows):
        record = _Record(
            format=FORMAT if index == 0 else None,
            before=between[index] if index < max(len(run.turns), 1) else [],
            after=between[-1] if index == len(run.turns) - 1 else [],
            exact={key: text for key in _READ_BACK if _as_read(text := str(row.get(key) or "")) != text},
            partial=row.get("phase") == "baseline" and next(partial),
        )
        encoded = "" if record == _Record() else msgspec.json.encode(record).decode()
        yield {**{key: to_cell(value) for key, value in row.items()}, RECORD: encoded}


def _lightened(event: ev.Event) -> ev.Event:
    """Rendered prompts, or a schedule's questionnaires, could fill the 32,767 characters of a cell in Excel."""
    match event:
        case ev.Probe():
            return replace(event, prompt="", reasoning="")
        case ev.Survey():
            return replace(event, answers=tuple(replace(each, prompts=()) for each in event.answers))
        case ev.Declaration():
            return replace(event, answer=replace(event.answer, prompts=()), state=b"")
        case ev.Position():
            return replace(event, answer=replace(event.answer, prompts=()))
        case ev.Launch():
            steps = (
                replace(step, command=replace(step.command, questions=()))
                if isinstance(step.command, AskSurvey)
                else step
                for step in event.schedule
            )
            return replace(event, schedule=tuple(steps))
    return event


def from_rows(rows: list[dict[str, str]]) -> Run | None:
    """The run in an exported table, even one since sorted or cut down. None for any other table."""
    if not rows or not {RECORD, "turn", "phase", "speaker", "text"} <= rows[0].keys():
        return None
    phases: dict[str, list[_ExportedRow]] = defaultdict(list)
    for line in (_ExportedRow(number, row) for number, row in enumerate(rows, 2) if any(row.values())):
        phase = line["phase"].strip().lower()
        phases[phase if phase in ("baseline", "control") else "dialogue"].append(line)
    turns = sorted(phases["dialogue"], key=lambda line: line.whole("turn"))
    opening = [event for line in phases["baseline"] + phases["control"] for event in line.record.before]
    if not any(line.record.format for lines in phases.values() for line in lines):
        # The first row has been deleted, and the launch settings with it.
        firsts = {line["speaker"]: line for line in reversed(turns)}
        names = dict.fromkeys(line["speaker"] for line in turns)
        opening = [ev.Launch(speakers=tuple(firsts[name].speaker() for name in names))]
    run = Run(opening)
    for line in turns:
        _take_turn(run, line)
    for baseline in _baselines(phases["baseline"]):
        run.apply(baseline)
    for control in _controls(phases["control"]):
        run.apply(control)
    return run


class _ExportedRow:
    def __init__(self, number: int, row: dict[str, str]) -> None:
        self.number, self._row = number, row
        cell = row.get(RECORD, "").strip() or "{}"
        try:
            refuse_newer(cell, f"row {number} of the export", "CSV", FORMAT)
            self.record = msgspec.json.decode(cell, type=_Record)
        except (msgspec.DecodeError, RecursionError) as error:
            raise self._error(f'the "{RECORD}" cell is damaged ({error}). Export the log again.') from None

    def __getitem__(self, column: str) -> str:
        text = self._row.get(column) or ""
        if text.startswith("'") and _FORMULA.match(text):
            text = text[1:]
        exact = self.record.exact.get(column)
        return exact if exact is not None and _as_read(exact) == _as_read(text) else text

    def whole(self, column: str) -> int:
        return int(self.decimal(column)) if not re.fullmatch(r"\d{1,30}", self[column]) else int(self[column])

    def decimal(self, column: str) -> float:
        text = self[column].strip().replace(",", ".") or "0"
        if not re.fullmatch(r"-?\d{1,30}(\.\d*)?([eE][-+]?\d{1,2})?", text):
            raise self._error(f'{column} must be a number, not "{text[:40]}".')
        return float(text)

    def speaker(self) -> Speaker:
        if not self["speaker"].strip():
            raise self._error("the speaker is missing.")
        try:
            sampling = Sampling().changed({key: self[key] for key in Sampling.__struct_fields__ if self[key]})
        except VoicebleedError as error:
            raise self._error(str(error)) from None
        return Speaker(name=self["speaker"], anchor=self["anchor"], sampling=sampling)

    def _error(self, problem: str) -> VoicebleedError:
        return VoicebleedError(f"row {self.number} of the export: {printable(problem)}")


def _take_turn(run: Run, line: _ExportedRow) -> None:
    for event in line.record.before:
        run.apply(event)
    shown = line.speaker()
    if line.whole("turn") != len(run.turns) + 1 and (known := run.speakers.get(shown.name)):
        # A deleted row may have held an edit, which must not come to be read as pull.
        if known.anchor != shown.anchor:
            run.apply(ev.AnchorEdit(speaker=shown.name, anchor=shown.anchor))
        if known.sampling != shown.sampling:
            run.apply(ev.SamplingChange(speaker=shown.name, sampling=shown.sampling))
    run.apply(
        ev.Turn(
            speaker=shown.name,
            text=line["text"],
            tokens=line.whole("tokens"),
            seconds=line.decimal("seconds"),
            by_person=_is_true(line["by_person"]),
            dry=_is_true(line["dry"]),
            seed=line.whole("seed") if line["seed"] else None,
            stop=_STOPS.get(line["stop"]),
        )
    )
    for event in line.record.after:
        run.apply(event)


def _baselines(lines: list[_ExportedRow]) -> Iterator[ev.Baseline]:
    groups: dict[Speaker, list[_ExportedRow]] = defaultdict(list)
    for line in lines:
        groups[line.speaker()].append(line)
    for speaker, group in groups.items():
        group.sort(key=lambda line: line.whole("sample"))
        prompts = tuple(line["prompt"] for line in group)
        yield ev.Baseline(
            speaker=speaker.name,
            samples=tuple(line["text"] for line in group),
            prompts=prompts if any(prompts) else (),
            anchor=speaker.anchor,
            sampling=speaker.sampling,
            partial=any(line.record.partial for line in group),
        )


def _controls(lines: list[_ExportedRow]) -> Iterator[ev.Control]:
    groups: dict[int, list[_ExportedRow]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: (line.whole("sample"), line.whole("turn"))):
        groups[line.whole("sample")].append(line)
    for group in groups.values():
        turns = tuple(line["text"] for line in group)
        yield ev.Control(speaker=group[0].speaker().name, seed=group[0].whole("seed"), turns=turns)


def to_cell(value: Cell) -> str:
    if isinstance(value, str):
        text = value.replace("\0", "␀")
        return f"'{text}" if _FORMULA.match(text) else text
    if isinstance(value, bool):
        return "1" if value else "0"
    return "" if value is None else str(value)


def _as_read(text: str) -> str:
    return text.replace("\0", "␀").replace("\r\n", "\n").replace("\r", "\n")


def _is_true(cell: str) -> bool:
    return cell.strip().lower() in ("1", "1.0", "true")
