"""Rows and notes that the kinds' analyses have in common."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean, median_low
from typing import TypeVar

from voicebleed.measures.scores import Scores
from voicebleed.record.events import Survey
from voicebleed.record.questions import LOW_COVERAGE, Answer
from voicebleed.record.run import Run

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def surveys(run: Run) -> list[Survey]:
    return [mark.event for mark in run.marks if isinstance(mark.event, Survey)]


def coverage_note(who: str, answers: Iterable[Answer]) -> str:
    coverage = coverage_of(answers)
    note = f"{who} put {coverage:.0%} of its probability on the options offered."
    if coverage < LOW_COVERAGE:
        note += " That is low: it would mostly have said something else, so read its answers with care."
    return note


def coverage_of(answers: Iterable[Answer]) -> float:
    return fmean([each.coverage for each in answers] or [0])


def collapse_note(runs: Iterable[Run]) -> str:
    looped = [Scores(run).collapse.onset is not None for run in runs]
    return f"{sum(looped)} of these {len(looped)} dialogues collapsed into a loop. They are kept in."


def examples(scores: Sequence[tuple[float, str]], lowest: str, highest: str) -> dict[str, str]:
    """The run in the middle, and the two at the ends."""
    if not scores:
        return {}
    typical = {"A typical run": median_low(scores)[1]}
    return typical | {lowest: min(scores)[1], highest: max(scores)[1]} if len(scores) > 2 else typical
