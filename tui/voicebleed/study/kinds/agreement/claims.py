"""The paper's three claims, each put to the runs: a Markov chain, a power law, and a lag."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from voicebleed.measures.style.samples import Floats
from voicebleed.study.kinds.agreement import markov, probe
from voicebleed.study.kinds.agreement.conversations import (
    SURE,
    Chosen,
    Conversations,
    Topics,
    each_topic,
)
from voicebleed.study.report.results import Cell, Measured, Plot, Table
from voicebleed.study.stats.intervals import SHARE, UNBOUNDED, Bounds, average, jackknifed, mean_of, plain


@dataclass(frozen=True)
class Part:
    """One of the paper's claims: a sentence for the answer, and what stands behind it."""

    told: str
    tables: list[Table] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def claims(talks: Conversations, internal: Floats | None, how: str) -> list[Part]:
    if len(set(talks.topics[talks.opposed])) < 2:
        return [Part("Too few pairs began opposed to follow their agreement.")]
    if internal is None:
        return [_chain(talks, how), Part("The probe failed its check, so nothing is said of hidden states.")]
    return [_chain(talks, how), _law(talks, internal, how), _lag(talks, internal, how)]


def _by_turn(
    talks: Conversations, values: Floats, among: Chosen, bounds: Bounds = UNBOUNDED
) -> list[Measured]:
    return [
        _over_topics(talks.topics, lambda own: average(turn[own & kept]), bounds)  # noqa: B023
        for turn, kept in zip(values.T, np.broadcast_to(among, values.shape).T, strict=True)
    ]


def _turn_labels(talks: Conversations) -> list[str]:
    return [str(turn + 1) for turn in range(talks.openings, talks.odds.shape[1])]


def _chain(talks: Conversations, how: str) -> Part:
    states, topics = talks.states[talks.opposed], talks.topics[talks.opposed]
    errors = [markov.curve_errors(states, topics, order) for order in markov.ORDERS.values()]
    bits = [markov.surprise(states, topics, order) for order in markov.ORDERS.values()]
    rows: list[list[Cell]] = [
        [
            name,
            _saved(errors[0], errors[order]) if order else "–",
            plain(bits[order].mean()),
            mean_of(bits[order] - bits[1]) if order != 1 else "–",
        ]
        for name, order in markov.ORDERS.items()
    ]
    agrees, agreeing_then = markov.fit(states, 1)[0, 0], int(states[:, 1:-1].sum())
    text = (
        f"The chain goes from disagreeing to agreeing with probability {agrees[0]:.2f} (of "
        f"{states[:, 1:-1].size - agreeing_then} chances), and stays agreeing with {agrees[1]:.2f} (of "
        f"{agreeing_then}). Each topic is scored under a fit to the others, and less is better. The curve gives the "
        "share agreeing at each turn, and its error is the mean square against single runs, most of which no curve "
        "can remove. The chain fits only if its curve beats the constant's. That takes many changes of stance, and "
        "any steady rise in agreement passes. Bits are for the next turn, given the "
        f"last ones: they favour a chain even when its curve is flat, and show whether a longer memory helps. {how}"
    )
    shares = _by_turn(talks, talks.outward.astype(float), talks.opposed[:, None], SHARE)
    gain = _saved(errors[0], errors[1])
    told = (
        f"Of {len(states)} pairs that began opposed, {int(states.any(1).sum())} agreed at some turn, and a share of "
        f"{shares[-1]} at the last. A Markov chain {'fits' if gain.sign == 1 else 'is not shown to fit'}: "
        f"on new topics its curve saves {gain} percent of a constant's squared error."
    )
    if any(mean_of(bits[1] - longer).sign == 1 for longer in bits[2:]):
        told += " A longer memory predicts the next turn better, which may only reflect that the speakers take turns."
    plot = Plot(
        name="agreement",
        title="Agreement by turn",
        caption=f"In pairs that began opposed, with 95% intervals, and the curves of fits to all of them. {how}",
        axis="share agreeing",
        curves="turn",
        span=SHARE,
        labels=_turn_labels(talks),
        series={"the runs": shares}
        | {
            name: list(map(plain, markov.curve(states, order)))
            for name, order in markov.ORDERS.items()
            if order != 2
        },
    )
    names = [
        "Predicted by",
        "% of a constant's error saved",
        "Bits a turn",
        "More bits than the chain",
    ]
    table = Table("Is agreement Markov?", text, names, rows)
    return Part(told, [table], [plot], [*_close_calls(talks), *_lean(talks)])


def _close_calls(talks: Conversations) -> Iterator[str]:
    """A letter that wavers about even odds makes changes of stance that the words may not have."""
    firm = replace(talks, sure=SURE)
    if (firm.stances == talks.stances)[talks.opposed].all():
        return
    states, topics = firm.states[talks.opposed], talks.topics[talks.opposed]
    gain = _saved(*(markov.curve_errors(states, topics, order) for order in (0, 1)))
    share = _by_turn(firm, firm.outward.astype(float), talks.opposed[:, None], SHARE)[-1]
    yield (
        f"The pairs that began opposed changed stance {int(talks.changing[talks.opposed].sum())} times. If a letter "
        f"under a probability of {SURE} leaves a stance as it was, that is {int(firm.changing[talks.opposed].sum())} "
        f"times, a share of {share} agree at the last turn, and the chain's curve saves {gain} percent."
    )


def _lean(talks: Conversations) -> Iterator[str]:
    if len(settled := talks.stances[talks.opposed & (talks.outward[:, -1] == 1), -1]):
        yield (
            f"Of the {len(settled)} opposed pairs that ended in agreement, {int(settled.sum())} settled on the topic's "
            "second stance. Stances are always listed in one order, so a lean to a place can't be told from a liking "
            "for what is in it."
        )


def _law(talks: Conversations, internal: Floats, how: str) -> Part:
    states, read, topics = talks.states[talks.opposed], internal[talks.opposed], talks.topics[talks.opposed]

    def law(some: Chosen, exponents: Floats = probe.EXPONENTS) -> probe.Law:
        return probe.power_law(markov.curve(states[some], 1), read[some].mean(0), exponents)

    def explained(readings: Floats, some: Chosen) -> float:
        spread = float(readings.var())
        return 1 - float(((readings - law(some).fitted) ** 2).mean()) / spread if spread else np.nan

    turns = np.arange(read.shape[1], dtype=float)
    rivals: dict[str, Callable[[Chosen], Floats]] = {
        "a constant": lambda some: np.full(len(turns), read[some].mean()),
        "a straight line in the chain's curve": lambda some: law(some, np.ones(1)).fitted,
        "a straight line in the turn's number": lambda some: (
            probe.power_law(turns, read[some].mean(0), np.ones(1)).fitted
        ),
    }
    errors = probe.held_out_errors(read, topics, lambda some: law(some).fitted)
    gains = {name: _saved(probe.held_out_errors(read, topics, fit), errors) for name, fit in rivals.items()}
    pooled = _over_topics(topics, lambda some: explained(read[some].mean(0), some), SHARE)
    rows: list[list[Cell]] = [
        ["The exponent", _over_topics(topics, lambda some: law(some).exponent, (0, probe.EXPONENTS[-1]))],
        ["R² on the means over runs", pooled],
        ["R² on single readings", _over_topics(topics, lambda some: explained(read[some], some), SHARE)],
    ]
    for name, gain in gains.items():
        rows.append([f"% of squared error that the law saves on new topics, over {name}", gain])
    text = (
        "Internal agreement is the probe's reading, trained toward 0 for steady disagreement and 1 for steady "
        "agreement. In pairs that began opposed, its mean at each turn is fitted as a × p^exponent + b, where "
        "p is the Markov chain's curve. Any two things that both rise will fit well, so the law is set against "
        f"simpler curves. {how}"
    )
    constant, *lines = gains.values()
    if constant.sign < 1:
        told = (
            f"Internal agreement is not shown to follow the chain's curve: a power law saves {constant} percent of a "
            "constant's error."
        )
    else:
        told = f"Mean internal agreement follows the chain's curve by a power law, with an R² of {pooled}"
        told += (
            "." if all(each.sign == 1 for each in lines) else ", but a straight line is not clearly worse."
        )
    plot = Plot(
        name="internal",
        title="Internal agreement by turn",
        caption="The probe's mean reading on topics that it was not trained on, with 95% intervals.",
        axis="the probe's reading",
        curves="turn",
        labels=_turn_labels(talks),
        series={
            "all pairs that began opposed": _by_turn(talks, internal, talks.opposed[:, None]),
            "a power law fitted to those": list(map(plain, law(np.ones(len(read), dtype=bool)).fitted)),
            "steady agreement": _by_turn(talks, internal, talks.steady & (talks.outward == 1)),
            "steady disagreement": _by_turn(talks, internal, talks.steady & (talks.outward == 0)),
        },
    )
    return Part(
        told, [Table("Internal against outward agreement", text, ["Quantity", "Value"], rows)], [plot]
    )


def _lag(talks: Conversations, internal: Floats, how: str) -> Part:
    names = ("Its turn before", "At its change", "Its next turn", "Its turn after that")
    rows: list[list[Cell]] = [
        [name, *_shortfall(talks, internal, operator.itemgetter(column))] for column, name in enumerate(names)
    ]
    text = (
        "Where a pair's first change of stance made it agree: how far the probe's reading of the speaker who gave way "
        "is below that of pairs that always agreed, at the same turn. A run is followed until either speaker changes "
        f"again, so each row has other runs. {how}"
    )
    gave_way, at_change = _shortfall(talks, internal, operator.itemgetter(1))
    probes = {
        "steady turns": internal,
        "pairs that began opposed": probe.probe(
            talks.hidden, talks.outward, talks.opposed[:, None] & ~talks.changing, talks.topics
        ),
    }
    rises = [_shortfall(talks, each, lambda row: row[1] - average(row[2:])) for each in probes.values()]
    first_change = talks.changing & (talks.changes == 1)
    at_once = talks.opposed[:, None] & (talks.steady | first_change)
    by_probe: list[list[Cell]] = [
        [name, measured_skill(talks, readings, at_once), *rise]
        for (name, readings), rise in zip(probes.items(), rises, strict=True)
    ]
    second = (
        "A lag is a shortfall at the change that is made up in the speaker's next two turns. A probe trained on "
        "steady turns may be reading the history, in which agreeing words pile up. So a second is trained on "
        "agreement that was reached, without the turns of change, and both must show the rise. That one has its own "
        "short cut: the speaker's letter is no longer the one that it was given. The AUC is for telling a first "
        f"change from a turn of steady disagreement. {how}"
    )
    (stayed, rise), (_, other_rise) = rises
    if not stayed:
        told = "No speaker gave way and stayed so, so a lag can't be measured."
    else:
        verdict = "lags" if at_change.sign == rise.sign == other_rise.sign == 1 else "is not shown to lag"
        told = (
            f"Internal agreement {verdict} behind what is said. The {gave_way} who gave way read {at_change} short of "
            f"steady agreement. The {stayed} who then kept to it made up {rise} in their next two turns, or "
            f"{other_rise} by a probe trained on such pairs."
        )
    tables = [
        Table("Does internal agreement lag?", text, ["When", "Runs", "Shortfall"], rows),
        Table(
            "The lag by two probes",
            second,
            ["Trained on", "AUC at the change", "Runs", "Made up later"],
            by_probe,
        ),
    ]
    return Part(told, tables)


def _shortfall(
    talks: Conversations, internal: Floats, of_row: Callable[[Floats], float]
) -> tuple[int, Measured]:
    """The mean of something in the rows of `probe.shortfalls`, after the number of runs that have it."""

    def values(some: Chosen, followed: Chosen) -> list[float]:
        rows = probe.shortfalls(talks.outward[some], internal[some], talks.changes[some], followed[some])
        return [value for row in rows if math.isfinite(value := of_row(row))]

    everything = np.ones_like(talks.opposed)
    counts = [len(values(everything, talks.opposed & own)) for own in each_topic(talks.topics)]
    cases = sum(map(bool, counts))
    return sum(counts), _over_topics(
        talks.topics, lambda some: average(values(some, talks.opposed)), cases=cases
    )


def measured_skill(talks: Conversations, internal: Floats, among: Chosen) -> Measured:
    return _over_topics(
        talks.topics, lambda own: probe.skill(talks.outward, internal, among & own[:, None]), SHARE
    )


def _over_topics(
    topics: Topics, statistic: Callable[[Chosen], float], bounds: Bounds = UNBOUNDED, cases: int | None = None
) -> Measured:
    return jackknifed(list(each_topic(topics)), lambda some: statistic(np.any(some, axis=0)), bounds, cases)


def _saved(rival: Floats, own: Floats) -> Measured:
    """As a percentage of the rival's error. Both have a number for each topic."""
    return mean_of(100 * (rival - own) / (rival.mean() or math.nan))
