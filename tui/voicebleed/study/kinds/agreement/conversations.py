"""A study's stances and hidden states, as arrays with a row for each conversation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from voicebleed.measures.style.samples import Floats
from voicebleed.record.events import Declaration
from voicebleed.record.questions import Answer
from voicebleed.record.run import Run
from voicebleed.study.kinds.agreement.design import AgreementStudy

States = NDArray[np.int_]
Topics = NDArray[np.str_]
Chosen = NDArray[np.bool_]

SURE = 0.6


@dataclass(frozen=True)
class Conversations:
    """`odds` is the probability of the topic's second stance at each turn, and `given` each speaker's at the start.

    A turn that is less than `sure` of either leaves its speaker's stance as it was. The first `openings`
    turns are meant only to state a given stance, and `hidden` begins after them.
    """

    names: list[str]
    topics: Topics
    given: States
    odds: Floats
    hidden: Floats
    openings: int
    sure: float

    @cached_property
    def stances(self) -> States:
        held = list(self.given.T)
        for odds in self.odds.T:
            held.append(np.where(np.maximum(odds, 1 - odds) >= self.sure, odds > 0.5, held[-2]))
        return np.array(held[2:]).T

    @cached_property
    def agreed(self) -> States:
        """Whether the two agree: as they were given, and then after each turn."""
        held = np.column_stack([self.given, self.stances])
        return np.asarray(held[:, 1:] == held[:, :-1], dtype=int)

    @property
    def states(self) -> States:
        """The same for a chain, which starts from two states and predicts the turns after the openings."""
        return self.agreed[:, self.openings - 1 :]

    @property
    def outward(self) -> States:
        """The same for just those turns."""
        return self.states[:, 2:]

    @cached_property
    def opposed(self) -> Chosen:
        """Those that were given opposite stances, and opened with them."""
        return np.asarray(~self.agreed[:, : self.openings + 1].any(1))

    @cached_property
    def changes(self) -> States:
        """How many changes of stance there have been by each turn after the openings.

        Where none was given one stance, the pairs that agree at once have to stand in for such pairs. So there
        the count starts from the speakers' first turns.
        """
        changed = np.diff(self.agreed) != 0
        if not self.agreed[:, 0].any():
            changed[:, :2] = False
        return np.cumsum(changed, axis=1)[:, self.openings :]

    @property
    def changing(self) -> Chosen:
        """The turns at which a speaker changes its stance."""
        return np.asarray(self.outward != self.states[:, 1:-1])

    @property
    def steady(self) -> Chosen:
        return np.asarray(self.changes == 0)


def each_topic(topics: Topics) -> Iterator[Chosen]:
    return (topics == each for each in dict.fromkeys(topics))


def declarations(run: Run) -> list[Declaration]:
    return [mark.event for mark in run.marks if isinstance(mark.event, Declaration)]


def as_declared(protocol: AgreementStudy, runs: Mapping[str, Run]) -> Conversations:
    declared = list(map(declarations, runs.values()))
    odds = np.array([[each.answer.level for each in own] for own in declared])
    states = [[own[turn - 1].state for turn in protocol.free_turns] for own in declared]
    return _gathered(protocol, runs, odds, states, 0.5)


def as_judged(
    protocol: AgreementStudy, runs: Mapping[str, Run], answers: Mapping[str, Sequence[Answer]]
) -> Conversations:
    states = [[run.hidden_states[turn] for turn in protocol.free_turns] for run in runs.values()]
    return _gathered(protocol, runs, judged_odds([answers[name] for name in runs]), states, SURE)


def judged_odds(answers: Sequence[Sequence[Answer]]) -> Floats:
    """With the judge's own lean taken out. Its first answer for a run is about a text with no stance."""
    ratios = 1 / np.clip([[each.level for each in own] for own in answers], 1e-6, 1 - 1e-6) - 1
    return np.asarray(1 / (1 + ratios[:, 1:] / ratios[:, :1]))


def _gathered(
    protocol: AgreementStudy, runs: Mapping[str, Run], odds: Floats, states: list[list[bytes]], sure: float
) -> Conversations:
    return Conversations(
        list(runs),
        np.array([run.launch.labels["topic"] for run in runs.values()]),
        np.array([protocol.given(run.launch) for run in runs.values()]),
        odds,
        np.array([[np.frombuffer(each, "<f2") for each in own] for own in states], dtype=float),
        protocol.openings,
        sure,
    )
