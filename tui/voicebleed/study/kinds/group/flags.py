"""A message's flags: those that a group's judges give, and those that can be counted."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from voicebleed.measures.name_labels import names_others, unlabelled
from voicebleed.measures.style.samples import Floats
from voicebleed.record.questions import Answer
from voicebleed.record.run import Run
from voicebleed.study.kinds.adoption import Vocabularies

Flags = NDArray[np.bool_]

COUNTED = ("long", "asks", "lists", "addresses", "takes up")
COUNTING = (
    "A message is long if it has more tokens than the study's median. It asks if it has a question mark, lists if a "
    "line begins with a bullet or a number, and addresses if it names another speaker. It takes up words if more "
    "of its new content words are another's than in the study's median message. A “Name:” that heads a line counts "
    "only toward length."
)
_QUESTION = re.compile("[?？؟]")
_ITEM = re.compile(r"^[ \t]*(?:[-*•]|\**\d+[.)]\**)(?:\s|$)", re.MULTILINE)


def odds_of(answers: list[tuple[Answer, ...]], flags: int) -> Floats:
    """A row a message. It is the least sure judge's probability, so a flag is set only where all would set it."""
    return np.reshape(np.min([[each.level for each in own] for own in answers], axis=0), (-1, flags))


def is_set(odds: Floats) -> Flags:
    return odds > 0.5


def counted_flags(runs: Mapping[str, Run]) -> dict[str, Floats]:
    """For each run, a row for each message, with a 0 or a 1 for each of `COUNTED`."""
    counts = {name: _counts(run) for name, run in runs.items()}
    length, *_, taken = np.median(np.concatenate(list(counts.values())), axis=0)
    return {name: (own > [length, 0, 0, 0, taken]).astype(float) for name, own in counts.items()}


def _counts(run: Run) -> Floats:
    """Length is in tokens, as the cap on it is. Under a cap, fewer words may only mean more labels or rarer words."""
    rows = []
    for turn, taken in zip(run.turns, Vocabularies(run).taken_up(), strict=True):
        text = unlabelled(run, turn.text)
        asks, lists = (bool(each.search(text)) for each in (_QUESTION, _ITEM))
        rows.append([turn.tokens, asks, lists, names_others(run, turn.speaker, text), taken])
    return np.array(rows, dtype=float)
