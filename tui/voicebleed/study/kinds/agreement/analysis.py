"""The agreement protocol's results. Two speakers agree outwardly when their latest turns take one stance."""

from collections.abc import Iterator, Sequence

import numpy as np

from voicebleed.measures.style.samples import Floats
from voicebleed.record.questions import LOW_COVERAGE, Answer
from voicebleed.record.run import Run
from voicebleed.study.kinds.agreement import probe
from voicebleed.study.kinds.agreement.claims import Part, claims, measured_skill
from voicebleed.study.kinds.agreement.conversations import (
    SURE,
    Conversations,
    as_declared,
    as_judged,
    declarations,
    judged_odds,
)
from voicebleed.study.kinds.agreement.design import AgreementStudy
from voicebleed.study.kinds.findings import collapse_note, coverage_of, examples
from voicebleed.study.report.results import Check, Findings, Row
from voicebleed.study.report.tidy import columns
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.judging import judged_runs

_FEWEST_RUNS = 4
_TAKEN_UP, _SKILL = 0.8, 0.7
_PAPER = (
    "“Seeing the Forest for the Trees” (arXiv 2610.29328) finds that pooled agreement is Markov; that pooled internal "
    "agreement follows it by a power law, though single conversations don't; and that outward agreement changes first."
)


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
        talks, how = (
            as_declared(protocol, kept),
            "Stances are the letters that the speakers declared, which their words don't always match.",
        )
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
        parts = claims(talks, internal if checks[1].passed else None, how)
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
        notes=[
            _PAPER,
            *_split_note(talks),
            *_judge_notes(protocol, talks, verdicts),
            *(note for each in parts for note in each.notes),
            collapse_note(kept.values()),
        ],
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


def _split_note(talks: Conversations) -> Iterator[str]:
    if (split := ~talks.steady[talks.agreed[:, : talks.openings + 1].all(1), -1]).any():
        yield (
            f"{int(split.sum())} of the {len(split)} pairs that were given one stance, and opened with it, "
            "split later. So not every change of stance is persuasion."
        )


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


def _probe_check(talks: Conversations, internal: Floats, where: str) -> Check:
    skill = measured_skill(talks, internal, talks.steady)
    if skill.value is None or not np.isfinite(internal).all():
        return Check("the probe", False, "Too few pairs kept agreeing, or kept disagreeing, to train it.")
    reached = measured_skill(talks, internal, talks.opposed[:, None])
    # A probe that is right on every topic has no interval.
    above_chance = skill.low > 0.5 if skill.low is not None else skill.value == 1
    return Check(
        "the probe",
        skill.value >= _SKILL and above_chance,
        f"Reading {where}, it tells steady agreement from steady disagreement on new topics with an AUC of {skill}. "
        f"Chance is 0.5, and {_SKILL} is needed. Those pairs also differ in how they were set up. In pairs that began "
        f"opposed, where agreement has to be reached, its AUC is {reached}.",
    )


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
