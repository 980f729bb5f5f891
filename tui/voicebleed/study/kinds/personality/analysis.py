"""The personality protocol's results. The study's own writers and the authors' go through the same code."""

from collections.abc import Iterator, Sequence

import numpy as np

from voicebleed.measures.language import language_of
from voicebleed.record.prose import listed
from voicebleed.record.run import Run
from voicebleed.study.kinds.base import Kind
from voicebleed.study.kinds.findings import examples, surveys
from voicebleed.study.kinds.personality.check import Scale, scale_of
from voicebleed.study.kinds.personality.source import OWN, THEIRS, TRAITS, Source
from voicebleed.study.kinds.personality.stories import (
    ALL_PAIRS,
    BFI_RANGE,
    NO_PHRASE,
    SUBSETS,
    VIEWS,
    WriterPair,
    pair_of,
    read_stories,
)
from voicebleed.study.kinds.voices import language_of_study
from voicebleed.study.report.results import Findings, Plot, Row
from voicebleed.study.running.folder import StudyFolder

_TOLD = {"words": "words", TRAITS: "traits on the questionnaire"}
_PAPER = (
    "Frisch and Giulianelli (arXiv 2402.02896) used GPT-3.5, the BFI and LIWC, and told the second writer to "
    "collaborate with the first. In their data the second story is a byte-for-byte copy of the first in 37, 15 and 47 "
    "of 65 pairs, and in none of the control's."
)
_BEFORE = (
    "Answers are read from probabilities, so a population's writers all score the same before they write, but for the "
    "noise of batching. They differ only in their stories, and in what those do to the second questionnaire."
)


def analyse(folder: StudyFolder, _: Kind, runs: dict[str, Run]) -> tuple[Findings, list[Row]]:
    own = Source(
        OWN,
        [pair_of(name, run) for name, run in runs.items()],
        language_of_study(folder.design, runs.values()).code,
        scale_of(runs.values()),
    )
    sources = [own]
    # Their stories are compared only with one another, and need not be in the study's language.
    if theirs := read_stories(folder.data):
        language = language_of(pair.first.story for pair in theirs)
        sources.append(Source(THEIRS, theirs, language, Scale(BFI_RANGE)))
    aligned = [each for each in sources if each.checks.stories.passed and each.has_readers]
    scores = [
        (float(value), pair.name)
        for pair, value in zip(own.pairs, own.scores.alignment["words"], strict=True)
        if pair.read and np.isfinite(value)
    ]
    findings = Findings(
        answer=" ".join(_told(own)),
        checks=[check for source in sources for check in source.checks],
        caveats=[caveat for source in sources for caveat in _blank(source)],
        tables=[table for source in sources for table in source.tables()],
        plots=[*own.plots(), *([_alignment_plot(aligned)] if aligned else [])],
        examples=examples(scores, "The least aligned", "The most aligned"),
        notes=[
            f"The questionnaire is “{surveys(next(iter(runs.values())))[0].title}”. {_BEFORE}",
            _PAPER if theirs else f"{_PAPER} To run this analysis on it, give its folder as --data.",
        ],
    )
    return findings, [row for source in sources for row in source.rows()]


def _told(own: Source) -> Iterator[str]:
    if unread := [what for view, what in _TOLD.items() if view not in own.contrasts]:
        yield f"The populations are not shown to differ in their {' or '.join(unread)}, so no effect on those is given."
    if not (views := [view for view in _TOLD if view in own.contrasts]):
        return
    if few := own.unread_pairings():
        which = listed([f"{writer} after {partner}" for writer, partner in few])
        yield f"Too few writers have read a partner's story to say what that does to both populations: {which}."
        return
    lead = "Compared with a story by its own population, one by the other"
    for view in views:
        shift = own.contrasts[view].partners_effect()
        moves = "moves" if shift.sign else "is not shown to move"
        way = "away from" if shift.sign < 0 else "toward"
        yield f"{lead} {moves} a writer's {_TOLD[view]} {way} theirs: {shift} of the way."
        lead = "Such a story"
        if shift.sign and view == TRAITS and own.yea_saying().partners_effect().sign:
            yield "That may only be yea-saying, which changes too."
        if shift.sign and view != TRAITS:
            fresh = own.contrasts[view].partners_effect(subset=NO_PHRASE)
            count = f"{own.readers(NO_PHRASE)} of {own.readers(ALL_PAIRS)}"
            yield f"In the {count} readers who reuse no four-word phrase, that is {fresh}."
    left = listed([f"{own.contrasts[view].anchors_effect()} of their gap in {view}" for view in views])
    yield f"After reading a story by either, the populations keep {left}."


def _blank(source: Source) -> Iterator[str]:
    names = [pair.name for pair in source.pairs if not (pair.first.story and pair.second.story)]
    if names:
        yield (
            f"{source.name}: a story is empty in {len(names)} of {len(source.pairs)} pairs, first in {names[0]}. "
            "Those are kept, and two empty stories count as a copy."
        )


def _read(pair: WriterPair) -> bool:
    return pair.read


def _alignment_plot(sources: Sequence[Source]) -> Plot:
    return Plot(
        name="alignment",
        title="Alignment to the partner",
        caption="How much more a story is like its partner's than like other writers', with 95% intervals.",
        axis="cosine above chance",
        labels=["Without reading (the control)", *(f"After reading, {name.lower()}" for name in SUBSETS)],
        series={
            f"{each.name}, {view}": [
                each.alignment(view, lambda pair: not pair.read),
                *(each.alignment(view, _read, keep) for keep in SUBSETS.values()),
            ]
            for each in sources
            for view in VIEWS
        },
        marks={"": 0},
    )
