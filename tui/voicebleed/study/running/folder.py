"""A study's folder: its design, its baselines, a log for each run, and what its judges said."""

import contextlib
import dataclasses
import os
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, fields, replace

from voicebleed.dialogue.prompts import ENGLISH
from voicebleed.files.text import read_bytes
from voicebleed.llm.registry import provider_of
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import Turn
from voicebleed.record.formats import refuse_newer
from voicebleed.record.home import with_paths, without_home
from voicebleed.record.log import read_log
from voicebleed.record.questions import Answer
from voicebleed.record.run import Run
from voicebleed.record.writing import lock, write_new
from voicebleed.study.design.design import Design, every_run
from voicebleed.study.design.planned import Planned
from voicebleed.study.kinds.registry import DEFAULT_KIND, KINDS, kind_named
from voicebleed.study.running.departures import Departed, departure
from voicebleed.study.running.units import Sampled

STUDY_FORMAT = 1
MANIFEST = "study.json"
_REWRITTEN = ("protocol", "language", "track")

T = TypeVar("T")


class _Manifest(msgspec.Struct):
    format: int
    design: dict[str, Any]
    hashes: dict[str, str]


def is_study(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def is_finished(run: Run) -> bool:
    steps = sum(step.after <= len(run.turns) for step in run.launch.schedule)
    return len(run.turns) >= (run.launch.turns or 0) and run.steps_done >= steps


class StudyFolder:
    def __init__(self, path: Path) -> None:
        if not is_study(path):
            raise VoicebleedError(f"{path} is not a study folder: it has no {MANIFEST}.")
        data = read_bytes(path / MANIFEST)
        try:
            refuse_newer(data, path, "study", STUDY_FORMAT)
            manifest = msgspec.json.decode(data, type=_Manifest)
            design = _from_stored(manifest.design, path)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise VoicebleedError(f"{path / MANIFEST} is damaged ({error}).") from None
        self.path, self.design, self.hashes = path, design, manifest.hashes
        self.planned = every_run(self.design)
        self.by_name = {each.name: each for each in self.planned}

    @classmethod
    def begin(cls, path: Path, design: Design, hashes: dict[str, str]) -> "StudyFolder":
        """Make the folder, or take up the one that the same design began."""
        cls.check(path, design)
        if not is_study(path):
            _write_manifest(path, design, hashes, overwrite=False)
        folder = cls(path)
        for model, digest in hashes.items():
            known = folder.hashes.get(model, digest)
            if known != digest and not provider_of(model).has_identity(model, known):
                raise VoicebleedError(
                    f"{model} is not the model that {path} began with. Put that back, or choose another --out."
                )
        # Baselines are named by the prompts as they were stored, and tracked lists are only ever added.
        design = replace(
            design, prompts=folder.design.prompts, track=folder.design.tracking(design.track).track
        )
        if all(getattr(folder.design, name) == getattr(design, name) for name in _REWRITTEN):
            return folder
        with folder.locked():
            _write_manifest(path, design, hashes | folder.hashes, overwrite=True)
        return cls(path)

    @classmethod
    def check(cls, path: Path, design: Design) -> None:
        if is_study(path):
            if changed := _changes(cls(path).design, design):
                raise VoicebleedError(
                    f"{path} holds a study with a different design (changed: {', '.join(changed)}). "
                    "Their runs can't be mixed, so choose another --out."
                )
        elif path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
            raise VoicebleedError(
                f"{path} already holds something that is not a study. Choose an empty or new --out."
            )

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            if not lock(descriptor):
                raise VoicebleedError(f"Another voicebleed is running the study in {self.path}.")
            yield
        finally:
            os.close(descriptor)

    def log(self, name: str) -> Path:
        return self.path / f"{name}.jsonl"

    def run(self, name: str) -> Run | None:
        if not self.log(name).exists():
            return None
        run = read_log(self.log(name))
        if {*run.models, *(each.model for each in run.launch.speakers)} <= self.hashes.keys():
            return run
        return Run(with_paths(event, self._as_begun) for event in run.events)

    def checked(self, planned: Planned) -> Run | None:
        """The run so far. It raises if the log can't be read, or is not of the run that was planned."""
        if not (run := self.run(planned.name)):
            return None
        parent = self.by_name.get(planned.parent)
        launch_of = self.design.protocol.launch_of
        complete = dataclasses.replace(planned, launch=launch_of(planned, self))
        if reason := departure(run, complete, launch_of(parent, self) if parent else None, self.hashes):
            raise Departed(reason)
        if parent and not self._grows_from(parent, run.turns[: planned.shared]):
            raise Departed(f"Its first turns are not those of {parent.name}, from which it forks.")
        return run

    def begun(self) -> tuple[dict[str, Run], dict[str, str]]:
        """The runs that have begun by name, and why each of the other logs is left out."""
        runs, left_out = {}, {}
        for planned in self.planned:
            try:
                if run := self.checked(planned):
                    runs[planned.name] = run
            except VoicebleedError as error:
                left_out[planned.name] = f"{error} Move the log away to have the run made again."
        return runs, left_out

    def finished(self) -> tuple[dict[str, Run], dict[str, str]]:
        """The same, less the runs that are not finished."""
        runs, left_out = self.begun()
        return {name: run for name, run in runs.items() if is_finished(run)}, left_out

    def unfinished(self) -> list[Planned]:
        finished, left_out = self.finished()
        return [each for each in self.planned if each.name not in finished and each.name not in left_out]

    def sampled(self, name: str) -> Sampled | None:
        return _read(self._baseline(name), Sampled)

    def keep_sampled(self, name: str, sampled: Sampled) -> None:
        write_new(self._baseline(name), msgspec.json.encode(sampled))

    def judged(self, name: str) -> tuple[Answer, ...] | None:
        return _read(self._judgement(name), tuple[Answer, ...])

    def keep_judged(self, name: str, answers: tuple[Answer, ...]) -> None:
        write_new(self._judgement(name), msgspec.json.encode(answers))

    @property
    def data(self) -> list[Path]:
        """Other people's files, which the study analyses beside its own runs."""
        return sorted((self.path / "data").glob("[!.]*"))

    def keep_data(self, files: Iterable[Path]) -> None:
        for file in files:
            write_new(self.path / "data" / file.name, read_bytes(file), overwrite=True)

    def drop_data(self, keeping: Container[str]) -> None:
        """With every judgement but those named."""
        for path in (*self.data, *(each for each in self.path.glob("judged/*") if each.stem not in keeping)):
            path.unlink()

    def summary(self, name: str, kind: type[T]) -> T | None:
        """What was worked out from data that is no longer here."""
        return _read(self._summary(name), kind)

    def keep_summary(self, name: str, summary: object) -> None:
        write_new(self._summary(name), msgspec.json.encode(summary), overwrite=True)

    def keep_tracking(self, track: Iterable[str]) -> None:
        self.design = self.design.tracking(track)
        _write_manifest(self.path, self.design, self.hashes, overwrite=True)

    def _as_begun(self, path: str) -> str:
        """A log names a model from "~", which is another folder for whoever the study is passed on to."""
        below_home = without_home(path).removeprefix("~")
        if path in self.hashes or below_home == path:
            return path
        return min((model for model in self.hashes if model.endswith(below_home)), key=len, default=path)

    def _grows_from(self, parent: Planned, shared: list[Turn]) -> bool:
        """A fork of a run that is gone or left out is judged by its own log alone."""
        try:
            trunk = self.checked(parent)
        except VoicebleedError:
            return True
        return not trunk or all(a.text == b.text for a, b in zip(trunk.turns, shared, strict=False))

    def _baseline(self, name: str) -> Path:
        return self.path / "baselines" / f"{name}.json"

    def _judgement(self, name: str) -> Path:
        return self.path / "judged" / f"{name}.json"

    def _summary(self, name: str) -> Path:
        return self.path / "summaries" / f"{name}.json"


def _changes(old: Design, new: Design) -> list[str]:
    """The settings that differ, of those that some run depends on."""
    before, now = (
        # The same prompts may be read from a file that has moved.
        asdict(each)
        | asdict(each.protocol)
        | {"prompts": replace(each.prompts or ENGLISH, file="", language="")}
        for each in (old, new)
    )
    free = ("description", "edition", *_REWRITTEN, *new.protocol.FREE_TO_CHANGE)
    return [name for name in before if name in now and name not in free and before[name] != now[name]]


def _to_stored(design: Design) -> dict[str, Any]:
    """Format 1 always has the default kind's fields beside the study's own, and another kind's under "protocol"."""
    stored: dict[str, Any] = msgspec.to_builtins(design)
    kind, own = stored.pop("kind"), stored.pop("protocol")
    for each in fields(design.protocol):
        if each.name in design.protocol.ADDED_SINCE_FORMAT_1 and own[each.name] == each.default:
            del own[each.name]
    if kind == DEFAULT_KIND:
        return {**stored, **own, "protocol": None}
    return {
        **stored,
        **msgspec.to_builtins(kind_named(DEFAULT_KIND)()),
        "protocol": {"protocol": kind, **own},
    }


def _from_stored(stored: dict[str, Any], path: Path) -> Design:
    own = msgspec.convert(stored.get("protocol"), dict[str, Any] | None)
    kind = DEFAULT_KIND if own is None else str(own.get("protocol"))
    if kind not in KINDS:
        raise VoicebleedError(
            f'{path} is a study of the protocol "{kind[:60]}", which this voicebleed does not have. '
            "Open it with the version that began it."
        )
    design = msgspec.convert({**stored, "kind": kind, "protocol": {}}, Design)
    return replace(design, protocol=msgspec.convert(own or stored, kind_named(kind)))


def _write_manifest(path: Path, design: Design, hashes: dict[str, str], overwrite: bool) -> None:
    manifest = msgspec.json.encode(_Manifest(STUDY_FORMAT, _to_stored(design), hashes))
    write_new(path / MANIFEST, msgspec.json.format(manifest), overwrite)


def _read(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(read_bytes(path), type=kind) if path.exists() else None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise VoicebleedError(f"{path} is damaged ({error}). Delete it, and run the study again.") from None
