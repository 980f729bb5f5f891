"""Chains of order 0 to 3 over agreement. `states` has a row a conversation, and a 0 or 1 for each turn.

Every order is judged from the third state on, and the first state stands in for the one before it.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from voicebleed.measures.style.samples import Floats
from voicebleed.study.kinds.agreement.conversations import States, Topics, each_topic

# Speakers alternate, so it takes three states to know that the next one changed its stance at its last turn.
ORDERS = {"a constant": 0, "a Markov chain": 1, "a second-order chain": 2, "a third-order chain": 3}


def fit(states: States, order: int) -> Floats:
    """The chance of agreeing after each three states, indexed from the earliest."""
    counts = np.zeros((2, 2, 2, 2))
    np.add.at(counts, _windows(states), 1)
    # Half a count keeps a transition that was never seen from being impossible.
    pooled = counts.sum(tuple(range(3 - order)), keepdims=True) + 0.5
    return np.broadcast_to(pooled[..., 1] / pooled.sum(-1), (2, 2, 2))


def curve(states: States, order: int) -> Floats:
    """The share agreeing at each turn from the third, run forward from how these conversations began."""
    agrees, pasts, shares = fit(states, order), np.zeros((2, 2, 2)), []
    np.add.at(pasts, (states[:, 0], states[:, 0], states[:, 1]), 1 / len(states))
    for _ in range(states.shape[1] - 2):
        pasts = np.stack([(pasts * (1 - agrees)).sum(0), (pasts * agrees).sum(0)], axis=-1)
        shares.append(pasts[..., 1].sum())
    return np.array(shares)


def curve_errors(states: States, topics: Topics, order: int) -> Floats:
    """Each topic's mean squared error, under the curve that the other topics predict."""
    return np.array(
        [((states[own, 2:] - curve(states[~own], order)) ** 2).mean() for own in each_topic(topics)]
    )


def surprise(states: States, topics: Topics, order: int) -> Floats:
    """Each topic's bits a turn, under a chain fitted to the others."""
    bits = []
    for own in each_topic(topics):
        *past, agreed = _windows(states[own])
        agrees = fit(states[~own], order)[tuple(past)]
        bits.append(-np.log2(np.where(agreed, agrees, 1 - agrees)).mean())
    return np.array(bits)


def _windows(states: States) -> tuple[States, ...]:
    """The three states before each that is predicted, and then that one."""
    return tuple(np.moveaxis(sliding_window_view(np.column_stack([states[:, 0], states]), 4, axis=1), -1, 0))
