"""Whether the two populations differ at all, before any partner: in their answers, and in what they write alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import fmean
from typing import NamedTuple

import numpy as np

from voicebleed.record.prose import listed
from voicebleed.record.questions import LOW_COVERAGE
from voicebleed.record.run import Run
from voicebleed.study.kinds.base import Kind
from voicebleed.study.kinds.findings import coverage_of, grouped, surveys
from voicebleed.study.kinds.personality.stories import (
    StoryScores,
    Writer,
    WriterPair,
    pair_of,
    writers_of,
    wrote_alone,
)
from voicebleed.study.kinds.voices import language_of_study
from voicebleed.study.report.results import Check, Measured
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.stats.intervals import share_of

# Of the whole scale: half a point on one of 1 to 5.
_LEAST_GAP = 1 / 8


@dataclass(frozen=True)
class Scale:
    """`width` is a trait's highest score less its lowest. Answers that were sampled have no `coverage`."""

    width: float
    coverage: float | None = None


class Checks(NamedTuple):
    before: Check
    after: Check
    stories: Check


def checks(folder: StudyFolder, _: Kind, runs: dict[str, Run]) -> list[Check]:
    if not (pairs := [pair_of(name, run) for name, run in runs.items()]):
        return []
    scores = StoryScores(pairs, language_of_study(folder.design, runs.values()).code)
    return list(checks_of(pairs, scores, scale_of(runs.values())))


def scale_of(runs: Iterable[Run]) -> Scale:
    answers = [answer for run in runs for each in surveys(run) for answer in each.answers]
    return Scale(max(len(each.shares) for each in answers) - 1, coverage_of(answers))


def checks_of(pairs: Sequence[WriterPair], scores: StoryScores, scale: Scale, whose: str = "the") -> Checks:
    """A partner's effect on traits is a share of the gap after writing alone, so that gap is checked too."""
    writers = writers_of(pairs)
    alone = list(compress(writers, wrote_alone(pairs)))
    return Checks(
        _gap_check(f"{whose} questionnaire", "Before writing", writers, "before", scale),
        _gap_check(
            f"{whose} second questionnaire", "After writing alone", alone, "after", Scale(scale.width)
        ),
        _story_check(f"{whose} stories", accuracy_alone(pairs, scores, "words")),
    )


def accuracy_alone(pairs: Sequence[WriterPair], scores: StoryScores, view: str) -> Measured:
    right = scores.recognised[view].ravel()[wrote_alone(pairs)]
    return share_of(right[np.isfinite(right)])


def beats_chance(accuracy: Measured) -> bool:
    return (accuracy.low or 0) > 0.5


def _gap_check(instrument: str, lead: str, writers: Sequence[Writer], when: str, scale: Scale) -> Check:
    populations = grouped(writers, lambda each: each.population)
    if len(populations) < 2:
        return Check(instrument, None, f"{lead}, only one population has answered it.")
    (name, one), (other_name, other) = populations.items()
    gaps = {
        trait: fmean(getattr(each, when)[trait] for each in one)
        - fmean(getattr(each, when)[trait] for each in other)
        for trait in one[0].before
    }
    gap, needed = fmean(map(abs, gaps.values())), _LEAST_GAP * scale.width
    by_trait = listed([f"{value:+z.2f} in {trait or 'score'}" for trait, value in gaps.items()])
    text = (
        f"{lead}, the populations are {gap:.2f} points a trait apart, and {needed:.2f} is needed: {name} less "
        f"{other_name} is {by_trait}."
    )
    if scale.coverage is None:
        return Check(instrument, gap >= needed, text)
    return Check(
        instrument,
        gap >= needed and scale.coverage >= LOW_COVERAGE,
        f"{text} The options drew {scale.coverage:.0%} of the probability, and {LOW_COVERAGE:.0%} is needed.",
    )


def _story_check(instrument: str, accuracy: Measured) -> Check:
    if accuracy.low is None:
        return Check(instrument, None, "Too few have been written alone to train a classifier.")
    return Check(
        instrument,
        beats_chance(accuracy),
        f"From the words of {accuracy.n} held-out stories written alone, a classifier names the population with an "
        f"accuracy of {accuracy}. The whole interval must be above chance, which is 0.5.",
    )
