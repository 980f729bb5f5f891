"""A study's one language, and its texts as the style meters read them."""

from collections.abc import Iterable, Sequence

from voicebleed.measures.language import Language, language_of_run
from voicebleed.measures.scores import Scores
from voicebleed.measures.style.axis import Axis, Mixture, is_enough
from voicebleed.measures.style.features import features_of
from voicebleed.measures.style.samples import Passage, Samples, said_once
from voicebleed.record.run import Run
from voicebleed.study.design.design import Design

# As many as a run's language is told from.
_TELLING_TURNS = 20


def language_of_study(design: Design, runs: Iterable[Run]) -> Language:
    """The one in its design, else that of turns from all through it, else that of its prompts."""
    turns = [turn for run in runs for turn in run.turns]
    spread = Run(turns[:: max(1, len(turns) // _TELLING_TURNS)])
    told = language_of_run(spread, design.language)
    if told.code:
        return told
    prompted = language_of_run(spread, design.prompts.language if design.prompts else "en")
    return prompted if prompted.read else told


def samples_of(passages: Sequence[Passage], language: Language) -> Samples:
    return Samples.of(passages, features_of(language.code))


def turn_samples(scores: Scores, language: Language) -> Samples:
    """One for each turn, less its repeats."""
    turns = range(1, len(scores.run.turns) + 1)
    return samples_of([Passage.of_turn(scores.run, scores.repeats, turn) for turn in turns], language)


def baseline_samples(texts: Sequence[str], language: Language) -> Samples:
    return samples_of(said_once(texts, near=True), language)


def axis_between(zero: Sequence[str], one: Sequence[str], language: Language) -> Axis | None:
    """None if two baselines have too little text, or can't be told apart."""
    voices = [baseline_samples(texts, language) for texts in (zero, one)]
    if all(map(is_enough, voices)) and (mixture := Mixture(voices)).distinct:
        return mixture.share_of(1)
    return None
