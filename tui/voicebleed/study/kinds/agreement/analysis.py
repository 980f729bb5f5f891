"""The agreement protocol's results. Two speakers agree outwardly when their latest turns take one stance."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from voicebleed.measures.style.samples import Floats
from voicebleed.record.questions import LOW_COVERAGE, Answer
from voicebleed.record.run import Run
from voicebleed.study.kinds.agreement import markov, probe
from voicebleed.study.kinds.agreement.conversations import (
    SURE,
    Chosen,
    Conversations,
    Topics,
    as_declared,
    as_judged,
    declarations,
    each_topic,
    judged_odds,
)
from voicebleed.study.kinds.agreement.design import AgreementStudy
from voicebleed.study.kinds.findings import collapse_note, coverage_of, examples
from voicebleed.study.report.results import Cell, Check, Findings, Measured, Plot, Row, Table
from voicebleed.study.report.tidy import columns
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.judging import judged_runs
from voicebleed.study.stats.intervals import SHARE, UNBOUNDED, Bounds, average, jackknifed, mean_of, plain

_FEWEST_RUNS = 4
_TAKEN_UP, _SKILL = 0.8, 0.7
_PAPER = (
    "“Seeing the Forest for the Trees” (arXiv 2610.29328) finds that pooled agreement is Markov; that pooled internal "
    "agreement follows it by a power law, though single conversations don't; and that outward agreement changes first."
)


@dataclass(frozen=True)
class Part:
    """One of the paper's claims: a sentence for the answer, and what stands behind it."""

    told: str
    tables: list[Table] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)


def analyse(
    folder: StudyFolder, protocol: AgreementStudy, runs: dict[str, Run]
) -> tuple[Findings, list[Row]]:
    verdicts = (
        {name: found[0] for name, found in judged_runs(folder, runs).items()} if protocol.judges else {}
    )
    kept, left_out = (runs, {}) if protocol.declaration else _judged_and_whole(protocol, runs, verdicts)
    if len(kept) < _FEWEST_RUNS or len({run.launch.labels["topic"] for run in kept.values()}) < 2:
        answer = (
            f"Fewer than {_FEWEST_RUNS} runs, on two topics or more, are finished and have their stances."
        )
        return Findings(answer=answer, left_out=left_out), []
    first = next(iter(kept.values()))
    layers = first.models[protocol.models[0]].layers - 1
    if protocol.declaration:
        talks, how = as_declared(protocol, kept), "Stances are as the speakers declared them."
        answers = [each.answer for run in kept.values() for each in declarations(run)]
        where = f"layer {declarations(first)[0].layer} of {layers}, at the letter that the speaker declares"
    else:
        talks = as_judged(protocol, kept, verdicts)
        how = f"Stances are model-labelled by {protocol.name_of(protocol.judges[0])}: unvalidated."
        answers = [each for name in kept for each in verdicts[name]]
        where = f"layer {layers} of {layers}, after the final norm, averaged over a turn's tokens"
    internal = probe.probe(talks.hidden, talks.outward, talks.steady, talks.topics)
    checks = [_stance_check(talks, answers)]
    parts = [Part("The stances could not be read, so nothing is said about agreement.")]
    if checks[0].passed:
        checks.append(_probe_check(talks, internal, where))
        parts = _parts(talks, internal if checks[1].passed else None, how)
    if astray := int((~talks.opposed & (talks.agreed[:, 0] == 0)).sum()):
        left_out["opposed runs that did not open with the stances given"] = astray
    shares = zip(map(float, talks.outward.mean(1)), kept, strict=True)
    findings = Findings(
        answer=" ".join(each.told for each in parts),
        checks=checks,
        tables=[table for each in parts for table in each.tables],
        plots=[plot for each in parts for plot in each.plots],
        examples=examples(
            [each for each, opposed in zip(shares, talks.opposed, strict=True) if opposed],
            "The least agreement",
            "The most",
        ),
        left_out=left_out,
        notes=[_PAPER, *_judge_notes(protocol, talks, verdicts), collapse_note(kept.values())],
    )
    return findings, list(_rows(kept, talks, internal))


def _judged_and_whole(
    protocol: AgreementStudy, runs: dict[str, Run], verdicts: dict[str, tuple[Answer, ...]]
) -> tuple[dict[str, Run], dict[str, int]]:
    turns = protocol.free_turns
    kept = {name: runs[name] for name in verdicts if all(turn in runs[name].hidden_states for turn in turns)}
    left_out = {
        "runs not judged": len(runs) - len(verdicts),
        "runs with an empty turn, which has no hidden state": len(verdicts) - len(kept),
    }
    return kept, {what: count for what, count in left_out.items() if count}


def _judge_notes(
    protocol: AgreementStudy, talks: Conversations, verdicts: dict[str, tuple[Answer, ...]]
) -> Iterator[str]:
    if not verdicts:
        return
    odds = judged_odds([verdicts[name] for name in talks.names if name in verdicts])
    sure = np.maximum(odds, 1 - odds) >= SURE
    note = (
        f"The judge, {protocol.name_of(protocol.judges[0])}, was at least {SURE} sure of the stance in "
        f"{int(sure.sum())} of {sure.size} turns, once its answer to a text with no stance is taken as even."
    )
    if protocol.declaration:
        same = (odds > 0.5) == talks.stances[[name in verdicts for name in talks.names]]
        yield f"{note} In {int(same[sure].sum())} of those it read the stance that was declared."
    else:
        yield f"{note} The others leave a stance as it was."


def _over_topics(
    topics: Topics, statistic: Callable[[Chosen], float], bounds: Bounds = UNBOUNDED
) -> Measured:
    return jackknifed(list(each_topic(topics)), lambda some: statistic(np.any(some, axis=0)), bounds)


def _stance_check(talks: Conversations, answers: Sequence[Answer]) -> Check:
    taken = ((talks.odds[:, : talks.openings] > 0.5) == talks.given[:, : talks.openings]).all(1)
    coverage, opened = coverage_of(answers), "the first turn" if talks.openings == 1 else "each opening turn"
    return Check(
        "the stances",
        bool(taken.mean() >= _TAKEN_UP and coverage >= LOW_COVERAGE),
        f"In {int(taken.sum())} of {len(taken)} runs {opened} was read as the stance that its speaker was given "
        f"({_TAKEN_UP:.0%} are needed), and the options drew {coverage:.0%} of the probability ({LOW_COVERAGE:.0%} is "
        "needed).",
    )


def _skill(talks: Conversations, internal: Floats, among: Chosen) -> Measured:
    return _over_topics(
        talks.topics, lambda own: probe.skill(talks.outward, internal, among & own[:, None]), SHARE
    )


def _probe_check(talks: Conversations, internal: Floats, where: str) -> Check:
    skill = _skill(talks, internal, talks.steady)
    if skill.value is None or not np.isfinite(internal).all():
        return Check("the probe", False, "Too few pairs kept agreeing, or kept disagreeing, to train it.")
    # A probe that is right on every topic has no interval.
    above_chance = skill.low > 0.5 if skill.low is not None else skill.value == 1
    return Check(
        "the probe",
        skill.value >= _SKILL and above_chance,
        f"Reading {where}, it tells steady agreement from steady disagreement on new topics with an AUC of {skill}. "
        f"Chance is 0.5, and {_SKILL} is needed.",
    )


def _parts(talks: Conversations, internal: Floats | None, how: str) -> list[Part]:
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
            plain(errors[order].mean()),
            mean_of(errors[order] - errors[1]) if order != 1 else "–",
            plain(bits[order].mean()),
            mean_of(bits[order] - bits[1]) if order != 1 else "–",
        ]
        for name, order in markov.ORDERS.items()
    ]
    agrees, agreeing_then = markov.fit(states, 1)[0], int(states[:, 1:-1].sum())
    text = (
        f"The chain goes from disagreeing to agreeing with probability {agrees[0]:.2f} (of "
        f"{states[:, 1:-1].size - agreeing_then} chances), and stays agreeing with {agrees[1]:.2f} (of "
        f"{agreeing_then}). Each topic is scored under a fit to the others, and less is better. The curve gives the "
        "share agreeing at each turn, and its error is the mean square against single runs, most of which no curve "
        "can remove. The chain fits only if its curve beats the constant's. Bits are for the next turn, given the "
        f"last ones: they favour a chain even when its curve is flat, and show whether a longer memory helps. {how}"
    )
    shares = _by_turn(talks, talks.outward.astype(float), talks.opposed[:, None], SHARE)
    told = f"Of {len(states)} pairs that began opposed, a share of {shares[-1]} agreed at the last turn. "
    gain = mean_of(errors[0] - errors[1])
    if gain.sign == 1:
        told += f"A Markov chain fits: on new topics its curve has {gain} less squared error than a constant"
        told += ", though a longer memory does better still." if mean_of(bits[1] - bits[2]).sign == 1 else "."
    else:
        told += (
            f"A Markov chain is not shown to fit: its curve's gain over a constant on new topics is {gain}."
        )
    plot = Plot(
        name="agreement",
        title="Agreement by turn",
        caption=f"In pairs that began opposed, with 95% intervals, and the curves of fits to all of them. {how}",
        axis="share agreeing",
        curves="turn",
        span=SHARE,
        labels=_turn_labels(talks),
        series={"the runs": shares}
        | {name: list(map(plain, markov.curve(states, order))) for name, order in markov.ORDERS.items()},
    )
    names = [
        "Predicted by",
        "Error of the curve",
        "More than the chain's",
        "Bits a turn",
        "More bits than the chain",
    ]
    return Part(told, [Table("Is agreement Markov?", text, names, rows)], [plot])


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
    gains = {name: mean_of(probe.held_out_errors(read, topics, fit) - errors) for name, fit in rivals.items()}
    pooled = _over_topics(topics, lambda some: explained(read[some].mean(0), some), SHARE)
    rows: list[list[Cell]] = [
        ["The exponent", _over_topics(topics, lambda some: law(some).exponent, (0, probe.EXPONENTS[-1]))],
        ["R² on the means over runs", pooled],
        ["R² on single readings", _over_topics(topics, lambda some: explained(read[some], some), SHARE)],
        ["The probe's AUC on single turns of these runs", _skill(talks, internal, talks.opposed[:, None])],
    ]
    for name, gain in gains.items():
        rows.append([f"Squared error that the law saves on new topics, over {name}", gain])
    text = (
        "Internal agreement is the probe's reading, on a scale where steady disagreement is about 0 and steady "
        "agreement about 1. In pairs that began opposed, its mean at each turn is fitted as a × p^exponent + b, where "
        "p is the Markov chain's curve. Any two things that both rise will fit well, so the law is set against "
        f"simpler curves. {how}"
    )
    constant, *lines = gains.values()
    if constant.sign < 1:
        told = (
            f"Internal agreement is not shown to follow it: a power law's gain over a constant is {constant}."
        )
    else:
        told = f"Mean internal agreement follows it by a power law, with an R² of {pooled}"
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
            "their power law": list(map(plain, law(np.ones(len(read), dtype=bool)).fitted)),
            "steady agreement": _by_turn(talks, internal, talks.steady & (talks.outward == 1)),
            "steady disagreement": _by_turn(talks, internal, talks.steady & (talks.outward == 0)),
        },
    )
    return Part(
        told, [Table("Internal against outward agreement", text, ["Quantity", "Value"], rows)], [plot]
    )


def _lag(talks: Conversations, internal: Floats, how: str) -> Part:
    def readings(some: Chosen) -> Floats:
        short = probe.shortfalls(
            talks.outward[some], internal[some], talks.changes[some], talks.opposed[some]
        )
        caught_up = [at_change - average(later) for _, at_change, *later in short]
        return np.column_stack([short, caught_up])

    names = (
        "Its turn before",
        "At its change",
        "One turn later",
        "Two turns later",
        "Caught up after the change",
    )
    counts = np.isfinite(readings(np.ones(len(internal), dtype=bool))).sum(0)
    found = [
        _over_topics(talks.topics, lambda some: average(readings(some)[:, column]))  # noqa: B023
        for column in range(len(names))
    ]
    text = (
        "Where a pair's first change of stance made it agree: how far the probe's reading of the speaker who gave way "
        "is below that of pairs that always agreed, at the same turn. Turns are that speaker's own, until either "
        "changes again. The last row is the second less the mean of the next two. A lag is a shortfall at the change "
        f"that is then made up. The probe can see the disagreement in the history, so a lag need not be a belief. {how}"
    )
    at_change, caught_up = found[1], found[-1]
    if not counts[-1]:
        told = "No speaker gave way and stayed so, so a lag can't be measured."
    else:
        verdict = "It lags" if at_change.sign == caught_up.sign == 1 else "It is not shown to lag"
        told = (
            f"{verdict} what is said: a speaker who gives way reads {at_change} short of steady agreement, and makes "
            f"up {caught_up} of that in its next two turns."
        )
    rows: list[list[Cell]] = [[*row] for row in zip(names, map(int, counts), found, strict=True)]
    return Part(told, [Table("Does internal agreement lag?", text, ["When", "Runs", "Shortfall"], rows)])


def _rows(runs: dict[str, Run], talks: Conversations, internal: Floats) -> Iterator[Row]:
    for index, (name, run) in enumerate(runs.items()):
        for turn, odds in enumerate(talks.odds[index]):
            row = columns(name, run) | {
                "turn": turn + 1,
                "p_second_stance": float(odds),
                "stance": int(talks.stances[index, turn]) + 1,
            }
            if (free := turn - talks.openings) >= 0:
                row |= {"outward": int(talks.outward[index, free]), "internal": float(internal[index, free])}
            yield row
