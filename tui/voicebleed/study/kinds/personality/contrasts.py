"""Comparisons between writers, by their own population and that of the story that they read. The pair is the unit."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from voicebleed.study.kinds.personality.stories import ALL_PAIRS, SUBSETS, WriterPair, writers_of
from voicebleed.study.report.results import Measured
from voicebleed.study.stats.intervals import jackknifed

Group = tuple[str, str | None]
"""A writer's population, and that of the story that it read, if any."""

Weights = Mapping[Group, float]


def groups_of(pairs: Sequence[WriterPair]) -> list[Group]:
    """In the order of `writers_of`. A first writer has read nobody, whatever its partner goes on to do."""
    return [
        group
        for pair in pairs
        for group in (
            (pair.first.population, None),
            (pair.second.population, pair.first.population if pair.read else None),
        )
    ]


class Contrasts:
    """Of a score or a row of scores for each writer, in the order of `writers_of`, from two populations.

    If `scaled`, 0 is the second population writing alone and 1 is the first. Those ends are estimates too, so they
    are found afresh each time that a pair is left out. Otherwise there is one score each, in its own units.
    """

    def __init__(self, pairs: Sequence[WriterPair], scores: ArrayLike, scaled: bool = True) -> None:
        self._pairs, self._scaled, self._groups = pairs, scaled, groups_of(pairs)
        self._scores = np.asarray(scores, dtype=float).reshape(len(self._groups), -1)
        self.first, self.second = dict.fromkeys(each.population for each in writers_of(pairs))

    def place(self, group: Group) -> Measured:
        return self._measured({group: 1})

    def partners_effect(self, shares: Mapping[str, float] | None = None, subset: str = ALL_PAIRS) -> Measured:
        """After a story by the first population, less after one by the second.

        For either population, more is toward the other. `shares` weighs them, and by default they count the same.
        """
        weights: dict[Group, float] = {}
        for own, share in (shares or {self.first: 0.5, self.second: 0.5}).items():
            weights |= {(own, self.first): share, (own, self.second): -share}
        return self._measured(weights, subset)

    def anchors_effect(self, subset: str = ALL_PAIRS) -> Measured:
        """The gap between the populations, among writers who read the same population's stories."""
        weights: dict[Group, float] = {}
        for read in (self.first, self.second):
            weights |= {(self.first, read): 0.5, (self.second, read): -0.5}
        return self._measured(weights, subset)

    def _measured(self, weights: Weights, subset: str = ALL_PAIRS) -> Measured:
        ends: list[Group] = [(self.first, None), (self.second, None)] if self._scaled else []
        usable = np.isfinite(self._scores).all(1)
        usable[1::2] &= [not pair.read or SUBSETS[subset](pair) for pair in self._pairs]
        members = usable & [[each == group for each in self._groups] for group in (*weights, *ends)]
        if not (fewest := int(members.sum(1).min())):
            return Measured()
        scores, factors = np.nan_to_num(self._scores), np.array(list(weights.values()))

        def contrast(kept: list[int]) -> float:
            among = members & np.isin(np.arange(len(scores)) // 2, kept)
            with np.errstate(all="ignore"):
                means = among @ scores / among.sum(1, keepdims=True)
                if not ends:
                    return float(factors @ means[:, 0])
                whole = means[-2] - means[-1]
                return float(factors @ (means[:-2] - means[-1]) @ whole / (whole @ whole))

        # Leaving out copies can leave a group with a handful, so the smallest gives the degrees of freedom.
        return jackknifed(range(len(self._pairs)), contrast, cases=fewest, most_groups=len(self._pairs))
