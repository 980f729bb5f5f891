"""Agreement as a linear probe reads it from hidden states, and how that relates to what is said.

Every array has a row for each conversation and a column for each turn after the openings.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeCV

from voicebleed.measures.style.samples import Floats
from voicebleed.study.kinds.agreement.conversations import Chosen, States, Topics, each_topic
from voicebleed.study.stats.classifier import folds_of
from voicebleed.study.stats.intervals import auc, average

# In units of the mean squared length of a state.
_PENALTIES = np.logspace(-3, 1, 9)
# The authors allow up to 10.
EXPONENTS = np.linspace(0.05, 10, 200)
LAGS = (-1, 0, 1, 2)


def balanced(outward: States, taught: Chosen) -> Floats:
    """Weights under which every turn counts the same, and within it both labels. A turn with one label has none."""
    sides = [taught & (outward == label) for label in (0, 1)]
    both = sides[0].any(0) & sides[1].any(0)
    return np.asarray(both * sum(side / np.maximum(side.sum(0), 1) for side in sides))


def probe(hidden: Floats, outward: States, taught: Chosen, topics: Topics) -> Floats:
    """Toward 0 for disagreement and 1 for agreement, by a ridge regression on the `taught` turns of other topics."""
    folds, found = folds_of(list(topics)), np.full(outward.shape, np.nan)
    for fold in np.unique(folds):
        weights = balanced(outward, taught & (folds != fold)[:, None])
        if (train := weights > 0).any() and (scale := float(hidden[train].var(0).sum())) > 0:
            model = RidgeCV(alphas=_PENALTIES * scale)
            model.fit(hidden[train], outward[train], sample_weight=weights[train] / weights[train].mean())
            found[folds == fold] = hidden[folds == fold] @ model.coef_ + model.intercept_
    return found


def skill(outward: States, internal: Floats, among: Chosen) -> float:
    """The AUC over pairs of readings from the same turn, so that a probe which only counts turns scores 0.5."""
    right = pairs = 0.0
    for said, read, kept in zip(outward.T, internal.T, (among & np.isfinite(internal)).T, strict=True):
        if count := int(said[kept].sum() * (1 - said[kept]).sum()):
            right, pairs = right + count * auc(said[kept], read[kept]), pairs + count
    return right / pairs if pairs else math.nan


@dataclass(frozen=True)
class Law:
    """internal = a × outward^exponent + b, with a ≥ 0, as the authors have it. `fitted` is its value at each turn."""

    exponent: float
    fitted: Floats


def power_law(outward: Floats, internal: Floats, exponents: Floats = EXPONENTS) -> Law:
    powers = outward ** exponents[:, None]
    powers = powers - powers.mean(1, keepdims=True)
    slopes = np.maximum(powers @ internal, 0) / np.maximum((powers**2).sum(1), 1e-18)
    fits = internal.mean() + slopes[:, None] * powers
    best = int(((fits - internal) ** 2).sum(1).argmin())
    return Law(
        float(exponents[best]) if slopes[best] > 0 and np.ptp(outward) > 1e-9 else math.nan, fits[best]
    )


def held_out_errors(internal: Floats, topics: Topics, fit: Callable[[Chosen], Floats]) -> Floats:
    """Each topic's mean squared error, under the curve that `fit` gives for the other conversations."""
    return np.array([((internal[own] - fit(~own)) ** 2).mean() for own in each_topic(topics)])


def shortfalls(outward: States, internal: Floats, changes: States, opposed: Chosen) -> Floats:
    """For each opposed pair that came to agree, how far the one who gave way is below steady agreement then.

    The columns are `LAGS`, in that speaker's own turns from its change. A later change by either ends the row.
    """
    reference = [
        average(read[own]) for read, own in zip(internal.T, ((changes == 0) & (outward == 1)).T, strict=True)
    ]
    rows = []
    for said, read, count in zip(outward[opposed], internal[opposed], changes[opposed], strict=True):
        if count[turn := int(count.astype(bool).argmax())] == 1 and said[turn]:
            turns = (turn + 2 * lag for lag in LAGS)
            rows.append(
                [
                    reference[at] - read[at] if 0 <= at < len(said) and count[at] <= 1 else math.nan
                    for at in turns
                ]
            )
    return np.reshape(rows, (-1, len(LAGS)))
