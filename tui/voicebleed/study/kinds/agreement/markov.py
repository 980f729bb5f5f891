"""Chains of order 0, 1 and 2 over agreement. `states` has a row a conversation, and a 0 or 1 for each turn.

Every order is judged from the third state on, which is the first that all three can predict.
"""

import numpy as np

from voicebleed.measures.style.samples import Floats
from voicebleed.study.kinds.agreement.conversations import States, Topics, each_topic

ORDERS = {"a constant": 0, "a Markov chain": 1, "a second-order chain": 2}


def fit(states: States, order: int) -> Floats:
    """The chance of agreeing after each two states, indexed by the earlier and then the later."""
    counts = np.zeros((2, 2, 2))
    np.add.at(counts, (states[:, :-2], states[:, 1:-1], states[:, 2:]), 1)
    # Half a count keeps a transition that was never seen from being impossible.
    pooled = counts.sum(tuple(range(2 - order)), keepdims=True) + 0.5
    return np.broadcast_to(pooled[..., 1] / pooled.sum(-1), (2, 2))


def curve(states: States, order: int) -> Floats:
    """The share agreeing at each turn from the third, run forward from how these conversations began."""
    agrees, pairs, shares = fit(states, order), np.zeros((2, 2)), []
    np.add.at(pairs, (states[:, 0], states[:, 1]), 1 / len(states))
    for _ in range(states.shape[1] - 2):
        pairs = np.stack([(pairs * (1 - agrees)).sum(0), (pairs * agrees).sum(0)], axis=1)
        shares.append(pairs[:, 1].sum())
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
        agrees = fit(states[~own], order)[states[own, :-2], states[own, 1:-1]]
        bits.append(-np.log2(np.where(states[own, 2:], agrees, 1 - agrees)).mean())
    return np.array(bits)
