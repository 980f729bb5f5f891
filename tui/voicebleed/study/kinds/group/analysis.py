"""The group protocol's results: each speaker's profile of flags, and how alike the profiles are."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from voicebleed.measures.name_labels import others_in_labels
from voicebleed.measures.style.samples import Floats
from voicebleed.record.prose import listed
from voicebleed.record.questions import Answer
from voicebleed.record.run import Run
from voicebleed.study.kinds.findings import collapse_note, coverage_note, examples, grouped
from voicebleed.study.kinds.group.check import judge_check, validation
from voicebleed.study.kinds.group.design import GroupStudy, Setting
from voicebleed.study.kinds.group.flags import COUNTED, COUNTING, counted_flags, is_set, odds_of
from voicebleed.study.kinds.group.pull import adoption_table, pull_table
from voicebleed.study.kinds.voices import language_of_study
from voicebleed.study.report.results import Cell, Findings, Measured, Plot, Row, Table
from voicebleed.study.report.tidy import columns
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.judging import judged_runs
from voicebleed.study.stats.effects import ALPHA
from voicebleed.study.stats.intervals import CORRELATION, SHARE, average, jackknifed, mean_of, plain

_PAPER = {("mixed", "neutral"): 0.56, ("clones", "neutral"): 0.85, ("mixed", "real"): 0.77}
# Enough that a p near 0.05 is right to 0.002, so that no verdict hangs on the draw.
_SHUFFLES = 50_000


@dataclass(frozen=True)
class Chat:
    """`odds` has a row for each turn, and `speakers` says whose it was."""

    name: str
    speakers: Sequence[str]
    odds: Floats

    def flags_of(self, speaker: str) -> Floats:
        return is_set(self.odds)[[each == speaker for each in self.speakers]].astype(float)


def mean_cosine(chats: Sequence[Chat]) -> float:
    """Between each two speakers' rates of the flags, pooled over the chats."""
    return float(_mean_cosine(_totals(chats).sum(0))) if chats else math.nan


def cosine_by_chance(chats: Sequence[Chat]) -> tuple[float, float]:
    """What it would be if speakers did not differ, and how often it would then be as low as it is.

    Whole speakers change names. One that repeats itself would pass for a role if messages were dealt singly.
    """
    chance, totals = np.random.default_rng(0), _totals(chats)
    observed = float(_mean_cosine(totals.sum(0)))
    seats = np.tile(np.arange(totals.shape[1]), (_SHUFFLES, 1))
    shuffled = _mean_cosine(np.asarray(sum(own[chance.permuted(seats, axis=1)] for own in totals)))
    return _against(observed, shuffled)


def cosine_within_runs(chats: Sequence[Chat]) -> tuple[float, float, float]:
    """The mean of each chat's own cosine, then what it is with each round's messages dealt at random, and the p.

    This sees a role that goes to another name in each run, but also a speaker that only repeats itself.
    """
    chance, sums, counts = np.random.default_rng(0), np.zeros(_SHUFFLES), np.zeros(_SHUFFLES)
    for chat in chats:
        flags = [chat.flags_of(name) for name in dict.fromkeys(chat.speakers)]
        profiles = np.zeros((_SHUFFLES, len(flags), chat.odds.shape[1]))
        for number in range(max(map(len, flags))):
            seats = [seat for seat, own in enumerate(flags) if number < len(own)]
            dealt = chance.permuted(np.tile(np.arange(len(seats)), (_SHUFFLES, 1)), axis=1)
            profiles[:, seats] += np.array([flags[seat][number] for seat in seats])[dealt]
        cosines = _mean_cosine(profiles)
        sums, counts = sums + np.nan_to_num(cosines), counts + np.isfinite(cosines)
    observed = average(mean_cosine([chat]) for chat in chats)
    return observed, *_against(observed, sums / np.where(counts, counts, np.nan))


def _against(observed: float, shuffled: Floats) -> tuple[float, float]:
    p = (1 + int((shuffled <= observed + 1e-12).sum())) / (1 + _SHUFFLES)
    return average(shuffled), p if math.isfinite(observed) else math.nan


def _totals(chats: Sequence[Chat]) -> Floats:
    """How often each flag was set, by chat and then by speaker."""
    names = dict.fromkeys(name for chat in chats for name in chat.speakers)
    return np.array([[chat.flags_of(name).sum(0) for name in names] for chat in chats])


def _mean_cosine(profiles: Floats) -> Floats:
    """The last two axes are speakers and flags. A speaker with no flag has no direction, and is left out."""
    lengths = np.linalg.norm(profiles, axis=-1, keepdims=True)
    unit = profiles / np.where(lengths, lengths, 1)
    one, other = np.triu_indices(profiles.shape[-2], 1)
    pairs = (lengths[..., one, 0] * lengths[..., other, 0] > 0).sum(-1)
    return np.asarray(
        (unit[..., one, :] * unit[..., other, :]).sum((-2, -1)) / np.where(pairs, pairs, np.nan)
    )


@dataclass(frozen=True)
class Profiles:
    """One way of flagging the messages. `chats` are by condition, and `how` stands beside every result."""

    chats: dict[str, list[Chat]]
    flags: Sequence[str]
    how: str
    judged: bool

    @cached_property
    def by_chance(self) -> dict[str, tuple[float, float]]:
        return {name: cosine_by_chance(own) for name, own in self.chats.items()}

    @cached_property
    def within_runs(self) -> dict[str, tuple[float, float, float]]:
        return {name: cosine_within_runs(own) for name, own in self.chats.items()}

    @cached_property
    def cosines(self) -> dict[str, Measured]:
        return {name: jackknifed(own, mean_cosine, SHARE) for name, own in self.chats.items()}

    def titled(self, title: str) -> str:
        return title if self.judged else f"{title}, by counts"


def analyse(folder: StudyFolder, protocol: GroupStudy, runs: dict[str, Run]) -> tuple[Findings, list[Row]]:
    def profiles(odds: dict[str, Floats], flags: Sequence[str], how: str, judged: bool) -> Profiles:
        chats = (Chat(name, [turn.speaker for turn in runs[name].turns], own) for name, own in odds.items())
        return Profiles(
            grouped(chats, lambda chat: runs[chat.name].launch.labels["condition"]), flags, how, judged
        )

    validated = validation(folder, protocol)
    check, answers = judge_check(protocol, validated), judged_runs(folder, runs)
    odds = {name: odds_of(found, len(protocol.flags)) for name, found in answers.items()}
    counts = counted_flags(runs)
    ways = [
        profiles(counts, COUNTED, "Flags are counted and not judged, which departs from the paper.", False)
    ]
    if trusted := bool(odds) and check.passed is not False:
        validity = (
            f"mean kappa with a person {validated.kappa}" if validated and check.passed else "unvalidated"
        )
        how = (
            f"Flags are model-labelled by {' and '.join(map(protocol.name_of, protocol.judges))}: {validity}."
        )
        judged = profiles(odds, [flag.name for flag in protocol.flags], how, True)
        ways = [judged, *ways] if check.passed else [*ways, judged]
    conditions = grouped(runs.values(), lambda run: run.launch.labels["condition"])
    first, chats = next(iter(ways[0].chats.items()))
    findings = Findings(
        answer=_told(ways[0]),
        checks=[check],
        tables=[
            *([validated.table] if validated else []),
            *(
                table
                for way in ways
                for table in (
                    _cosine_table(protocol, way),
                    _within_table(protocol, way),
                    _profile_table(protocol, way),
                )
            ),
            pull_table(protocol, conditions, language_of_study(folder.design, runs.values())),
            adoption_table(protocol, conditions),
        ],
        plots=[_plot(protocol, ways[0])],
        examples=examples(
            [(value, each.name) for each in chats if math.isfinite(value := mean_cosine([each]))],
            f"The most varied speakers in “{first}”",
            "The most alike there",
        ),
        left_out={"runs not judged": len(runs) - len(odds)} if trusted and len(odds) < len(runs) else {},
        notes=[
            *_notes(protocol, list(answers.values()) if trusted else []),
            *_capped(runs),
            *_mistaken_names(protocol, runs),
            collapse_note(runs.values()),
        ],
    )
    return findings, list(_rows(protocol, runs, counts, odds))


def _told(way: Profiles) -> str:
    (name, first), *others = way.chats.items()
    by_chance, p = way.by_chance[name]
    # A count of long messages or lists shows a habit, which need not be a role.
    how = "take different roles" if way.judged else "behave differently"
    differ = how if p < ALPHA else f"are not shown to {how}"
    told = (
        f"The speakers in “{name}” {differ}: the mean cosine between their profiles, where 1 is alike, is "
        f"{way.cosines[name]}, and {plain(by_chance)} with their names shuffled (p = {plain(p)})."
    )
    for other, own in others[:1]:
        told += f" In “{other}” it is {way.cosines[other]}, a difference of {_less(own, first)}."
    if p >= ALPHA > (within := way.within_runs[name][-1]):
        told += (
            f" Within single runs of “{name}” they do differ (p = {plain(within)}), as speakers that only keep to "
            "their own first habits would."
        )
    return f"{told} {way.how}"


def _notes(protocol: GroupStudy, verdicts: list[list[tuple[Answer, ...]]]) -> Iterator[str]:
    yield (
        "The paper is El Kandoussi, arXiv 2604.00026. The models, the task and the length of the messages are not the "
        "paper's. A profile is the share of a speaker's messages with each yes-or-no flag. The run is the unit."
    )
    for index, judge in enumerate(protocol.judges if verdicts else ()):
        answers = (each for found in verdicts for each in found[index])
        yield coverage_note(f"As a judge, {protocol.name_of(judge)}", answers)
    if len(protocol.judges) > 1:
        yield "A flag is set only where both judges set it."
    if len(set(protocol.models)) == 1:
        yield "There is only one model here, so a mixed cast is clones too."


def _capped(runs: dict[str, Run]) -> Iterator[str]:
    reached = [turn.tokens >= run.launch.max_tokens for run in runs.values() for turn in run.turns]
    if 2 * sum(reached) > len(reached):
        yield (
            f"{sum(reached)} of {len(reached)} messages reached max_tokens, past which they end with their sentence. "
            "So “long” says little about how much a speaker would have said."
        )


def _mistaken_names(protocol: GroupStudy, runs: dict[str, Run]) -> Iterator[str]:
    """A speaker that loses track of who it is can hardly keep a role."""
    mistaken: dict[str, list[bool]] = {}
    for run in runs.values():
        for turn in run.turns:
            model = protocol.name_of(run.speakers[turn.speaker].model)
            mistaken.setdefault(model, []).append(others_in_labels(run, turn.speaker, turn.text))
    if any(map(any, mistaken.values())):
        counts = listed([f"{sum(own)} of {len(own)} by {model}" for model, own in mistaken.items()])
        yield (
            f"Some messages have a line headed with another speaker's name, as if that one had written it: {counts}. "
            "Each still counts for the speaker that did write it."
        )


def _less(some: list[Chat], others: list[Chat]) -> Measured:
    def gap(kept: list[tuple[int, Chat]]) -> float:
        own, theirs = ([chat for side, chat in kept if side == wanted] for wanted in (0, 1))
        return mean_cosine(own) - mean_cosine(theirs)

    return jackknifed([*((0, chat) for chat in some), *((1, chat) for chat in others)], gap, CORRELATION)


def _in_paper(setting: Setting) -> Measured:
    usual = setting.prompt == "full" and setting.order == "fixed" and not (setting.isolated or setting.silent)
    return plain(_PAPER.get((setting.cast, setting.names)) if usual else None)


def _settings(protocol: GroupStudy, way: Profiles) -> list[Setting]:
    return [each for each in protocol.conditions if each.name in way.chats]


def _cosine_table(protocol: GroupStudy, way: Profiles) -> Table:
    settings = _settings(protocol, way)
    rows: list[list[Cell]] = [
        [
            each.name,
            len(way.chats[each.name]),
            way.cosines[each.name],
            _less(way.chats[each.name], way.chats[settings[0].name]) if each is not settings[0] else "–",
            *map(plain, way.by_chance[each.name]),
            *([paper if (paper := _in_paper(each)).value else "–"] if way.judged else []),
        ]
        for each in settings
    ]
    text = (
        "1 means that all speakers have the flags in the same proportions. Few messages lower it by chance, so "
        "it is also given with each run's speakers renamed at random; p is how often that "
        f"came out as low. {way.how}"
    )
    names = ["Condition", "Runs", "Mean cosine", f"Less “{settings[0].name}”", "Names shuffled", "p"]
    return Table(
        way.titled("How alike the speakers are"), text, [*names, "The paper"] if way.judged else names, rows
    )


def _within_table(protocol: GroupStudy, way: Profiles) -> Table:
    rows: list[list[Cell]] = [
        [each.name, *map(plain, way.within_runs[each.name])] for each in _settings(protocol, way)
    ]
    text = (
        "The table above pools runs by name, and misses a role that goes to another speaker each time. Here each run "
        "has its own cosine, set against the same messages dealt at random within each round. A speaker that only "
        f"repeats itself lowers it too, and an isolated condition shows how far. {way.how}"
    )
    names = ["Condition", "Mean cosine", "Messages shuffled", "p"]
    return Table(way.titled("Within single runs"), text, names, rows)


def _profile_table(protocol: GroupStudy, way: Profiles) -> Table:
    rows: list[list[Cell]] = []
    for setting in _settings(protocol, way):
        for speaker in protocol.cast(setting):
            rates = np.array([chat.flags_of(speaker.name).mean(0) for chat in way.chats[setting.name]])
            shares = (mean_of(each, SHARE) for each in rates.T)
            rows.append([setting.name, speaker.name, protocol.name_of(speaker.model), *shares])
    text = f"The share of a speaker's messages with each flag. {way.how if way.judged else COUNTING}"
    return Table(way.titled("Profiles"), text, ["Condition", "Speaker", "Model", *way.flags], rows)


def _plot(protocol: GroupStudy, way: Profiles) -> Plot:
    paper = {"the paper": list(map(_in_paper, _settings(protocol, way)))} if way.judged else {}
    return Plot(
        name="profiles",
        title="How alike the speakers' profiles are",
        caption=f"With 95% intervals over runs. {way.how}",
        axis="mean cosine between profiles",
        labels=list(way.cosines),
        span=SHARE,
        series={
            "these runs": list(way.cosines.values()),
            "names shuffled": [plain(cosine) for cosine, _ in way.by_chance.values()],
            **paper,
        },
    )


def _rows(
    protocol: GroupStudy, runs: dict[str, Run], counts: dict[str, Floats], odds: dict[str, Floats]
) -> Iterator[Row]:
    for name, run in runs.items():
        for index, turn in enumerate(run.turns):
            model = protocol.name_of(run.speakers[turn.speaker].model)
            row: Row = {**columns(name, run), "turn": index + 1, "speaker": turn.speaker, "model": model}
            if name in odds:
                row |= {
                    f"p_{flag.name}": float(each)
                    for flag, each in zip(protocol.flags, odds[name][index], strict=True)
                }
            yield row | {
                flag.replace(" ", "_"): int(each)
                for flag, each in zip(COUNTED, counts[name][index], strict=True)
            }
