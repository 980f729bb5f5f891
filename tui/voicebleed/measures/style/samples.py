"""Texts as rows of style features, each with a weight for how much it says."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from voicebleed.measures.lexical.repeats import Repeats
from voicebleed.measures.name_labels import unlabelled
from voicebleed.measures.readings import Encoder, Span
from voicebleed.measures.style.features import Features, Item
from voicebleed.record.events import Turn
from voicebleed.record.run import Run

Floats = NDArray[np.float64]

# A long text is still one occasion, so its weight levels off toward this many words.
_LONGEST = 400
_MOSTLY_REPEATED = 0.8
_UNSEEN = 4.0
_TINY = 1e-9


@dataclass(frozen=True)
class StyleModel:
    """An encoder, with the name that a reading's notes give it."""

    name: str
    encode: Encoder

    def __call__(self, texts: Sequence[str]) -> NDArray[Any]:
        return self.encode(texts)


@dataclass(frozen=True)
class Passage:
    """A text, and the stretches of it that were said before."""

    text: str
    repeats: tuple[Span, ...] = ()

    @classmethod
    def of_turn(cls, run: Run, repeats: Repeats, turn: int) -> "Passage":
        return cls(unlabelled(run, run.turns[turn - 1].text), repeats.spans(turn))

    @property
    def left_out(self) -> list[tuple[int, int]]:
        spans = [(span.start, span.end) for span in self.repeats]
        if sum(end - start for start, end in spans) > _MOSTLY_REPEATED * len(self.text):
            return [(0, len(self.text))]
        return spans

    @property
    def fresh(self) -> str:
        edges = [0, *(edge for span in self.left_out for edge in span), len(self.text)]
        pieces = (self.text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
        return " ".join(piece for piece in pieces if piece)


def said_once(texts: Sequence[str], opener: str = "", *, near: bool = False) -> list[Passage]:
    """Texts read as turns are. A catchphrase left in a baseline, but out of the turns, would read as pull."""
    run = Run(Turn(speaker="", text=text) for text in texts)
    run.opener = opener
    repeats = Repeats(run, near=near)
    return [Passage(text, repeats.spans(turn)) for turn, text in enumerate(texts, 1)]


class Sentences(NamedTuple):
    """One text, sparsely. Sentence i has the features `columns`, by `values`, from `starts[i]` to the next start."""

    columns: NDArray[np.intp]
    values: Floats
    starts: NDArray[np.intp]

    @classmethod
    def counting(cls, sentences: list[list[Item]]) -> "Sentences":
        """Forms come in bursts, so a sentence gives the square root of each count."""
        counts = [Counter(column for item in items for column in item.columns) for items in sentences]
        return cls(
            np.fromiter(chain.from_iterable(counts), np.intp),
            np.sqrt([count for each in counts for count in each.values()]),
            np.cumsum([0, *map(len, counts)])[:-1],
        )

    def sums(self, weights: Floats) -> Floats:
        """For each sentence, its evidence under each row of weights."""
        return np.add.reduceat(weights.T[self.columns] * self.values[:, None], self.starts)


@dataclass(frozen=True)
class Samples:
    """A row a text: rates per word if `counted`, else an encoder's vector. Nothing fresh weighs 0."""

    rows: Floats
    weights: Floats
    counted: bool
    texts: tuple[Sentences, ...] = ()

    @classmethod
    def of(cls, passages: Sequence[Passage], features: Features, style: Encoder | None = None) -> "Samples":
        read = [features.read(passage.text, passage.left_out) for passage in passages]
        words = np.array([count for _, count in read], dtype=np.float64)
        weights = words / (1 + words / _LONGEST)
        if style is None:
            texts = tuple(Sentences.counting(sentences) for sentences, _ in read)
            totals = [np.bincount(each.columns, each.values, len(features.names)) for each in texts]
            rows = np.reshape(totals, (-1, len(features.names))) / np.maximum(words, 1)[:, None]
            return cls(rows, weights, True, texts)
        vectors = np.asarray(style([passage.fresh for passage in passages] or [""]), dtype=np.float64)
        rows = np.nan_to_num(vectors[: len(passages)], posinf=0, neginf=0)
        # An encoder reads a text whole, so to it a text with any words is one sentence.
        texts = tuple(
            Sentences(np.arange(len(row)), row, np.zeros(1, np.intp)) if count else Sentences.counting([])
            for row, count in zip(rows, words, strict=True)
        )
        return cls(rows, weights, False, texts)

    @classmethod
    def joined(cls, parts: Sequence["Samples"]) -> "Samples":
        rows, weights = [part.rows for part in parts], [part.weights for part in parts]
        texts = tuple(text for part in parts for text in part.texts)
        return cls(np.concatenate(rows), np.concatenate(weights), parts[0].counted, texts)

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, which: slice | Sequence[int] | NDArray[Any]) -> "Samples":
        texts = tuple(self.texts[index] for index in np.arange(len(self))[which]) if self.texts else ()
        return Samples(self.rows[which], self.weights[which], self.counted, texts)

    @cached_property
    def sentences(self) -> Floats:
        """How many each text has."""
        return np.array([len(text.starts) for text in self.texts], dtype=np.float64)

    @cached_property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def mean(self) -> Floats:
        return self.weights @ self.rows / max(self.weight, _TINY)

    @cached_property
    def scatter(self) -> Floats:
        """Each feature's variance in a text of weight 1."""
        return self.weights @ (self.rows - self.mean) ** 2 / max(int(np.count_nonzero(self.weights)) - 1, 1)

    def folded(self, folds: int) -> "Samples":
        """Exactly `folds` rows, with no sentences. Text i goes to row i modulo `folds`; rows left over weigh 0."""
        shares = (np.arange(len(self)) % folds == np.arange(folds)[:, None]) * self.weights
        weights = shares.sum(1)
        return Samples(shares @ self.rows / np.maximum(weights, _TINY)[:, None], weights, self.counted)


def steady_scatter(mean: Floats, scatter: Floats, weight: Floats | float, counted: bool) -> Floats:
    """A variance for each feature (the last axis) that is safe to divide by.

    Sixteen texts estimate a rare word's variance badly. Its rate is a better guide, as for any count.
    """
    if not counted:
        return np.asarray((scatter + scatter.mean(-1, keepdims=True)) / 2 + _TINY)
    return mean + _UNSEEN / np.maximum(weight, 1.0)
