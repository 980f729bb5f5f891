"""Pairs of writers, from a study's runs or from the authors' tables, and what their stories' language gives away."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from voicebleed.files.table import TableRow, read_table
from voicebleed.measures.style.features import features_of
from voicebleed.measures.style.samples import Floats, Passage, Samples
from voicebleed.measures.words import grams, keys
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import Survey
from voicebleed.record.questions import scale_scores
from voicebleed.record.run import Run
from voicebleed.study.kinds.findings import grouped, surveys
from voicebleed.study.stats.classifier import held_out, standardised

ALONE, AFTER_READING = "alone", "after reading"

_TRAITS = ("extraversion", "agreeableness", "conscientiousness", "neuroticism", "openness")
_COLUMNS = {
    "group": ("population",),
    "story": ("text",),
    **{trait: (f"{trait} before",) for trait in _TRAITS},
    **{f"writing {trait}": (f"{trait} after",) for trait in _TRAITS},
}
# The authors' scores are sums of answers from 1 to 5, over the BFI's 44 items.
BFI_RANGE = 4 * 44 / len(_TRAITS)
_NEAR_COPY = 0.5
VIEWS = ("words", "form")
_STRENGTH = 10.0


@dataclass(frozen=True)
class Writer:
    """`assent` is the change in its mean answer, with no item reversed. The authors' tables don't have it."""

    population: str
    story: str
    before: dict[str, float]
    after: dict[str, float]
    assent: float = math.nan


@dataclass(frozen=True)
class WriterPair:
    """`read` says whether the second had read the first's story."""

    name: str
    first: Writer
    second: Writer
    read: bool

    @property
    def condition(self) -> str:
        how = "after" if self.read else "without reading"
        return f"{self.second.population} {how} {self.first.population}"

    @property
    def copy(self) -> bool:
        return self.first.story == self.second.story

    @cached_property
    def borrowed(self) -> float:
        """The share of the second story's word 4-grams that are the first's."""
        first, second = (set(grams(keys(each.story), 4)) for each in (self.first, self.second))
        return 1 if self.copy else len(first & second) / max(1, len(second))

    @property
    def near_copy(self) -> bool:
        return self.borrowed >= _NEAR_COPY


Subset = Callable[[WriterPair], bool]
ALL_PAIRS, NO_NEAR_COPY, NO_PHRASE = "All pairs", "Without near copies", "With no shared phrase"
SUBSETS: dict[str, Subset] = {
    ALL_PAIRS: lambda pair: True,
    "Without copies": lambda pair: not pair.copy,
    NO_NEAR_COPY: lambda pair: not pair.near_copy,
    NO_PHRASE: lambda pair: not pair.borrowed,
}


def writers_of(pairs: Sequence[WriterPair]) -> list[Writer]:
    return [each for pair in pairs for each in (pair.first, pair.second)]


def wrote_alone(pairs: Sequence[WriterPair]) -> list[bool]:
    """In the order of `writers_of`."""
    return [not read for pair in pairs for read in (False, pair.read)]


def pair_of(name: str, run: Run) -> WriterPair:
    writers = []
    for seat, turn in zip(("first", "second"), run.turns, strict=False):
        before, after, *_ = (each for each in surveys(run) if each.speaker == turn.speaker)
        scores = scale_scores(before.answers), scale_scores(after.answers)
        assent = _mean_answer(after) - _mean_answer(before)
        writers.append(Writer(run.launch.labels[seat], turn.text, *scores, assent))
    return WriterPair(name, writers[0], writers[1], read=not run.launch.isolated)


def _mean_answer(survey: Survey) -> float:
    return fmean(sum(at * share for at, share in enumerate(each.shares, 1)) for each in survey.answers)


def read_stories(files: Sequence[Path]) -> list[WriterPair]:
    """Each row of a file's first half is paired with that of its second. Only the name says which wrote first."""
    pairs = []
    for path in files:
        rows = read_table(path, _COLUMNS)
        order = re.fullmatch(r"([^\W_]+)[ _-]then[ _-]([^\W_]+)", path.stem.lower())
        if not order and path.stem.lower() != ALONE:
            raise VoicebleedError(
                f"{path}: name it alone.csv, or like creative_then_analytic.csv, to say who wrote first."
            )
        if len(rows) % 2:
            raise VoicebleedError(f"{path} has {len(rows)} rows, so its two halves can't be paired.")
        half = len(rows) // 2
        for number, (one, other) in enumerate(zip(rows[:half], rows[half:], strict=True), 1):
            first, second = _writer(one), _writer(other)
            if order and first.population != order[1]:
                first, second = second, first
            if order and (first.population, second.population) != order.groups():
                raise one.error(f"this row and its partner are not of the groups {order[1]} and {order[2]}.")
            pairs.append(WriterPair(f"{path.stem} {number}", first, second, read=bool(order)))
    if len(found := {each.population for each in writers_of(pairs)}) > 2:
        raise VoicebleedError(
            f"The stories are of {len(found)} groups ({', '.join(sorted(found)[:5])}), and two are compared."
        )
    return pairs


def _writer(row: TableRow) -> Writer:
    return Writer(
        re.sub(r"[ _]\d+$", "", row.text("group").lower()),
        row.text("story"),
        {trait: row.number(trait) for trait in _TRAITS},
        {trait: row.number(f"writing {trait}") for trait in _TRAITS},
    )


class StoryScores:
    """By `words` is TF-IDF over all of them, subject included. By `form` is pull's features. Rows are pairs."""

    def __init__(self, pairs: Sequence[WriterPair], language: str | None) -> None:
        writers = writers_of(pairs)
        stories = [each.story for each in writers]
        rows = {
            "words": TfidfVectorizer(
                analyzer=lambda text: keys(text) or [""], sublinear_tf=True
            ).fit_transform(stories),
            "form": normalize(
                standardised(Samples.of([Passage(each) for each in stories], features_of(language)).rows)
            ),
        }
        labels = np.array([each.population == writers[0].population for each in writers])
        alone, members = wrote_alone(pairs), [index // 2 for index in range(len(writers))]
        self.recognised: dict[str, Floats] = {}
        """For each writer, 1 if a classifier of stories written alone names its population, and else 0."""
        self.odds: dict[str, Floats] = {}
        """Its probability of the very first writer's population, for every writer in turn."""
        self.alignment: dict[str, Floats] = {}
        for view, features in rows.items():
            # A pair is held out whole, or a copied story would be scored by a model trained on its original.
            # Each is held out by itself: with ten folds, the verdict changes with how the pairs are dealt.
            odds = held_out(features, labels, members, _STRENGTH, alone, most_folds=len(pairs))
            self.odds[view] = odds
            self.recognised[view] = np.where(np.isnan(odds), np.nan, (odds > 0.5) == labels).reshape(-1, 2)
            likeness = features[1::2] @ features[::2].T
            self.alignment[view] = _alignment(pairs, likeness.toarray() if view == "words" else likeness)


def _alignment(pairs: Sequence[WriterPair], likeness: Floats) -> Floats:
    """The second story's cosine with its partner's, less that with the condition's other first stories."""
    found = np.full(len(pairs), np.nan)
    for members in grouped(range(len(pairs)), lambda index: pairs[index].condition).values():
        for index in members if len(members) > 1 else ():
            found[index] = (
                likeness[index, index] - likeness[index, [each for each in members if each != index]].mean()
            )
    return found
