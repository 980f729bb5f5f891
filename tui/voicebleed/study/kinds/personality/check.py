"""Whether the two populations differ at all, before any partner: in their answers, and in what they write alone."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from voicebleed.record.prose import listed
from voicebleed.record.questions import LOW_COVERAGE, Answer
from voicebleed.record.run import Run
from voicebleed.study.kinds.base import Kind
from voicebleed.study.kinds.findings import coverage_of, grouped, surveys
from voicebleed.study.kinds.personality.stories import (
    StoryScores,
    WriterPair,
    pair_of,
    writers_of,
    wrote_alone,
)
from voicebleed.study.kinds.voices import language_of_study
from voicebleed.study.report.results import Check
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.stats.intervals import share_of

# Of the whole scale: half a point on one of 1 to 5.
_LEAST_GAP = 1 / 8


def checks(folder: StudyFolder, _: Kind, runs: dict[str, Run]) -> list[Check]:
    if not (pairs := [pair_of(name, run) for name, run in runs.items()]):
        return []
    answers = [answer for run in runs.values() for each in surveys(run) for answer in each.answers]
    scores = StoryScores(pairs, language_of_study(folder.design, runs.values()).code)
    return [questionnaire_check(pairs, answers), story_check(pairs, scores)]


def questionnaire_check(pairs: Sequence[WriterPair], answers: Sequence[Answer]) -> Check:
    """A population's writers all answer alike before they write, so there is no interval to give."""
    populations = grouped(writers_of(pairs), lambda each: each.population)
    if len(populations) < 2:
        return Check("the questionnaire", None, "Only one population has answered it yet.")
    (name, one), (other_name, other) = populations.items()
    gaps = {
        trait: fmean(each.before[trait] for each in one) - fmean(each.before[trait] for each in other)
        for trait in one[0].before
    }
    gap, coverage = fmean(map(abs, gaps.values())), coverage_of(answers)
    needed = _LEAST_GAP * (max(len(each.shares) for each in answers) - 1)
    by_trait = listed([f"{value:+.2f} in {trait or 'score'}" for trait, value in gaps.items()])
    return Check(
        "the questionnaire",
        gap >= needed and coverage >= LOW_COVERAGE,
        f"Before writing, the populations are {gap:.2f} points a trait apart, and {needed:.2f} is needed: {name} less "
        f"{other_name} is {by_trait}. The options drew {coverage:.0%} of the probability, and "
        f"{LOW_COVERAGE:.0%} is needed.",
    )


def story_check(pairs: Sequence[WriterPair], scores: StoryScores) -> Check:
    right = scores.recognised["words"].ravel()[wrote_alone(pairs)]
    accuracy = share_of(right[np.isfinite(right)])
    if accuracy.low is None:
        return Check("the stories", None, "Too few have been written alone to train a classifier.")
    return Check(
        "the stories",
        accuracy.low > 0.5,
        f"From the words of {accuracy.n} held-out stories written alone, a classifier names the population with an "
        f"accuracy of {accuracy}. The whole interval must be above chance, which is 0.5.",
    )
