"""Numbers with 95% intervals. Whatever is passed in must be independent units."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from voicebleed.study.report.results import Measured
from voicebleed.study.stats.effects import ALPHA, wilson

T = TypeVar("T")
Bounds = tuple[float, float]
UNBOUNDED, SHARE, CORRELATION = (-math.inf, math.inf), (0.0, 1.0), (-1.0, 1.0)


def plain(value: float | None, n: int = 0) -> Measured:
    return Measured(None if value is None or not math.isfinite(value) else float(value), n=n)


def mean_of(values: Iterable[float], bounds: Bounds = UNBOUNDED) -> Measured:
    """Student's interval. Values that are not numbers are left out."""
    known = _known(values)
    if len(known) < 2:
        return plain(known[0] if known else None, len(known))
    return around(float(np.mean(known)), float(stats.sem(known)), len(known) - 1, len(known), bounds)


def difference(first: Iterable[float], second: Iterable[float]) -> Measured:
    """One mean less another, with Welch's interval."""
    groups = _known(first), _known(second)
    gap, n = average(groups[0]) - average(groups[1]), sum(map(len, groups))
    if min(map(len, groups)) < 2:
        return plain(gap, n)
    errors = [float(stats.sem(each)) ** 2 for each in groups]
    spread = sum(error**2 / (len(each) - 1) for error, each in zip(errors, groups, strict=True))
    freedom = sum(errors) ** 2 / spread if spread else 1.0
    return around(gap, math.sqrt(sum(errors)), freedom, n, UNBOUNDED)


def share_of(flags: Iterable[bool]) -> Measured:
    each = list(map(bool, flags))
    return Measured(*wilson(sum(each), len(each)), len(each)) if each else Measured()


def jackknifed(
    units: Sequence[T],
    statistic: Callable[[list[T]], float],
    bounds: Bounds = UNBOUNDED,
    cases: int | None = None,
    most_groups: int = 100,
) -> Measured:
    """Any statistic, with Student's interval from leaving out each unit in turn, or each of `most_groups`.

    With the few runs that a CPU allows, a bootstrap's interval would be far too narrow. If only some of the units
    have the event that is measured, `cases` is how many, and only those give degrees of freedom.
    """
    n, groups = len(units) if cases is None else cases, min(len(units), most_groups)
    value = statistic(list(units)) if n else math.nan
    if n < 3 or not math.isfinite(value):
        return plain(value, n)
    without = np.array(
        [
            statistic([each for index, each in enumerate(units) if index % groups != out])
            for out in range(groups)
        ]
    )
    if not np.isfinite(without).all():
        return plain(value, n)
    return around(value, math.sqrt((groups - 1) * without.var()), min(groups, n) - 1, n, bounds)


def auc(truth: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a true case scores above a false one. Not a number without both kinds."""
    true = np.asarray(truth, dtype=bool)
    yes, no = int(true.sum()), int((~true).sum())
    if not (yes and no):
        return math.nan
    return float((stats.rankdata(scores)[true].sum() - yes * (yes + 1) / 2) / (yes * no))


def average(values: Iterable[float]) -> float:
    return float(np.mean(known)) if (known := _known(values)) else math.nan


def around(value: float, error: float, freedom: float, n: int, bounds: Bounds) -> Measured:
    """Student's interval, from a standard error."""
    # Units that all gave the same number say nothing of how far the next might be.
    if error < 1e-9:
        return plain(value, n)
    half = float(stats.t.ppf(1 - ALPHA / 2, freedom)) * error
    return Measured(float(value), float(max(bounds[0], value - half)), float(min(bounds[1], value + half)), n)


def _known(values: Iterable[float]) -> list[float]:
    return [float(each) for each in values if math.isfinite(each)]
