"""A linear classifier, always scored on groups that it was not trained on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import LogisticRegression

from voicebleed.measures.style.samples import Floats

FOLDS = 10


def held_out(
    features: Any,
    labels: ArrayLike,
    groups: Sequence[object],
    strength: float = 1.0,
    trains: ArrayLike | None = None,
    most_folds: int = FOLDS,
) -> Floats:
    """Each row's probability of a true label. Not a number where the other folds hold only one label.

    The two labels weigh the same in training. Otherwise a fold that is rich in one would be scored by a model
    that has learnt it to be rare, and chance would lie below one half.
    """
    truth = np.asarray(labels, dtype=bool)
    usable = np.ones(len(truth), dtype=bool) if trains is None else np.asarray(trains, dtype=bool)
    folds = folds_of(groups, most_folds)
    found = np.full(len(truth), np.nan)
    for fold in np.unique(folds):
        train = usable & (folds != fold)
        if 0 < truth[train].sum() < train.sum():
            model = LogisticRegression(C=strength, class_weight="balanced", max_iter=1000)
            found[folds == fold] = model.fit(features[train], truth[train]).predict_proba(
                features[folds == fold]
            )[:, 1]
    return found


def folds_of(groups: Sequence[object], most: int = FOLDS) -> NDArray[np.int_]:
    """Each row's fold. A group stays whole."""
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    return np.array([numbers[group] % most for group in groups])


def standardised(rows: ArrayLike) -> Floats:
    table = np.asarray(rows, dtype=np.float64)
    return np.asarray((table - table.mean(0)) / np.maximum(table.std(0), 1e-9))
