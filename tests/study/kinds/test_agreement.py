"""Each estimator on simulated data with a known answer, and then all of them through the protocol."""

import dataclasses
import random
import re

import numpy as np
import pytest
import yaml
from msgspec.structs import replace

from tests.scripted import ScriptedEngine
from tests.study.kinds.running import cell, passed, run_protocol, yes
from voicebleed.files.schedules.saved import save_schedule
from voicebleed.llm.engine import Reply
from voicebleed.record.errors import VoicebleedError
from voicebleed.reports.prose.interventions import interventions
from voicebleed.study.design.design import every_run
from voicebleed.study.design.study_file import find_study, load_design
from voicebleed.study.kinds.agreement import markov, probe
from voicebleed.study.kinds.agreement.claims import claims
from voicebleed.study.kinds.agreement.conversations import Conversations, declarations
from voicebleed.study.stats.intervals import jackknifed, mean_of

MARKOV, SECOND_ORDER, CONSTANT = [[0.2, 0.9], [0.2, 0.9]], [[0.1, 0.1], [0.9, 0.9]], [[0.5, 0.5], [0.5, 0.5]]
TOPICS = np.array([str(run // 4) for run in range(200)])
FEW_TOPICS = yaml.safe_load(find_study("agreement").read_text())["topics"][:20]


def chain(agrees, runs=200, turns=12, seed=0):
    chance, states = np.random.default_rng(seed), np.zeros((runs, turns), dtype=int)
    for turn in range(2, turns):
        states[:, turn] = chance.random(runs) < np.array(agrees)[states[:, turn - 2], states[:, turn - 1]]
    return states


def gain(score, states, over, order):
    return mean_of(score(states, TOPICS, over) - score(states, TOPICS, order))


def test_a_markov_chain_is_recovered_and_its_curve_beats_a_constant():
    states = chain(MARKOV)
    assert markov.fit(states, 1)[0] == pytest.approx(np.array(MARKOV), abs=0.03)
    assert markov.curve(states, 1) == pytest.approx(2 / 3 * (1 - 0.7 ** np.arange(1, 11)), abs=0.04)
    assert gain(markov.curve_errors, states, 0, 1).sign == 1
    assert gain(markov.surprise, states, 1, 2).sign < 1


def test_a_longer_memory_and_no_memory_are_not_taken_for_markov():
    assert gain(markov.surprise, chain(SECOND_ORDER), 1, 2).sign == 1
    assert gain(markov.curve_errors, chain(CONSTANT), 0, 1).sign < 1


def test_a_speaker_that_takes_a_change_back_at_its_next_turn_needs_a_third_order():
    chance, states = np.random.default_rng(0), np.zeros((200, 12), dtype=int)
    for own in states:
        turn = chance.integers(2, 12)
        own[turn : turn + 2 if chance.random() < 0.5 else None] = 1
    assert gain(markov.surprise, states, 2, 3).sign == 1
    assert gain(markov.surprise, chain(MARKOV), 1, 3).sign < 1


def test_pairs_that_settle_at_once_save_bits_but_their_curve_is_no_better_than_a_constant():
    states = np.zeros((200, 12), dtype=int)
    states[:, 2:] = np.random.default_rng(0).random((200, 1)) < 0.5
    assert gain(markov.surprise, states, 0, 1).sign == 1
    assert gain(markov.curve_errors, states, 0, 1).sign < 1


def skill_on(outward, signal):
    hidden = np.random.default_rng(0).normal(size=(*signal.shape, 20))
    hidden[..., 0] += 3 * signal
    everywhere = np.ones_like(outward, dtype=bool)
    internal = probe.probe(hidden, outward, everywhere, TOPICS)
    return probe.skill(outward, internal, everywhere), internal


def test_the_probe_reads_agreement_and_not_the_turn():
    outward = chain(MARKOV)
    assert skill_on(outward, outward)[0] > 0.95
    skill, internal = skill_on(outward, np.tile(np.arange(12.0), (200, 1)))
    assert skill == pytest.approx(0.5, abs=0.06)
    # Agreement rises with the turn here, so without balance the readings would too.
    assert np.ptp(internal.mean(0)) < 0.02


def test_the_probe_gains_nothing_from_knowing_the_topic():
    by_topic = np.repeat([[int(topic) // 10 % 2] for topic in TOPICS], 4, axis=1)
    names_topic = np.repeat(np.eye(50)[[int(topic) for topic in TOPICS]][:, None], 4, axis=1)
    everywhere = np.ones_like(by_topic, dtype=bool)
    internal = probe.probe(names_topic, by_topic, everywhere, TOPICS)
    assert probe.skill(by_topic, internal.round(6), everywhere) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("exponent", [0.5, 1, 2.5])
def test_a_power_law_has_a_constant_term(exponent):
    outward = np.linspace(0.05, 0.9, 12)
    law = probe.power_law(outward, internal := 0.8 * outward**exponent - 0.3)
    assert law.exponent == pytest.approx(exponent)
    assert law.fitted == pytest.approx(internal)
    assert np.isnan(probe.power_law(outward, -internal).exponent)


@pytest.mark.parametrize(("memory", "expected"), [(0, [1, 0, 0, 0]), (0.6, [1, 0.6, 0.216, 0.078])])
def test_a_lag_is_found_only_where_there_is_one(memory, expected):
    outward, opposed = chain([[0.2, 1], [0.2, 1]]), np.arange(200) >= 50
    outward[~opposed] = 1
    inside = outward.astype(float)
    for turn in range(1, 12):
        inside[:, turn] = memory * inside[:, turn - 1] + (1 - memory) * outward[:, turn]
    inside += np.linspace(0, 2, 12) + np.random.default_rng(1).normal(0, 0.1, inside.shape)
    short = probe.shortfalls(outward, inside, outward * opposed[:, None], opposed)
    assert np.nanmean(short, axis=0) == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize(("second_signal", "verdict"), [(0, "agreement lags"), (1, "is not shown to lag")])
def test_a_lag_that_only_one_probe_sees_is_no_lag(second_signal, verdict):
    """One direction of the state builds up slowly. The other, which only persuasion moves, moves at once."""
    chance, opposed = np.random.default_rng(0), np.arange(200) % 4 > 0
    agreed = np.where(opposed[:, None], np.arange(12) >= 2 * chance.integers(1, 8, (200, 1)), True)
    slow = agreed.astype(float)
    for turn in range(1, 12):
        slow[:, turn] = 0.7 * slow[:, turn - 1] + 0.3 * agreed[:, turn]
    sudden = 5 * second_signal * (agreed & opposed[:, None])
    hidden = np.stack([slow, sudden], axis=-1)[:, 2:] + chance.normal(0, 0.2, (200, 10, 2))
    odds = np.where(np.arange(12) % 2, 1.0, agreed)
    given = np.column_stack([~opposed, np.ones(200)]).astype(int)
    talks = Conversations(list(map(str, range(200))), TOPICS, given, odds, hidden, 2, 0.5)
    internal = probe.probe(talks.hidden, talks.outward, talks.steady, TOPICS)
    assert verdict in claims(talks, internal, "")[-1].told


def test_topics_in_which_nobody_gave_way_do_not_narrow_an_interval():
    rises = [0.19, 0.21, 0.26, *[np.nan] * 40]
    found = jackknifed(rises, np.nanmean, cases=3)
    assert (found.n, found.low <= mean_of(rises).low) == (3, True)
    assert jackknifed(rises[1:], np.nanmean, cases=2).low is None


def test_close_calls_and_a_lean_to_one_stance_are_told():
    odds = np.tile([0.0, 1.0], (200, 4))
    odds[:40, 4::2] = 0.9
    odds[40:100, 4] = 0.55
    talks = Conversations([""] * 200, TOPICS, np.tile([0, 1], (200, 1)), odds, np.empty(0), 2, 0.5)
    close, lean = claims(talks, None, "")[0].notes
    assert "changed stance 160 times" in close and "that is 40 times, a share of 0.20" in close
    assert "Of the 40 opposed pairs that ended in agreement, 40 settled on the topic's second" in lean
    assert claims(dataclasses.replace(talks, sure=0.6), None, "")[0].notes == [lean]


def debater(job):
    """It comes round to its partner two times in ten, and then stays there."""
    if job.begun:
        return yes(0.9 if job.begun.startswith("B") else 0.1)
    if job.options:
        # The judge leans so far that it takes every turn for the second stance.
        text = job.messages[-1].text.split('"""')[1].strip()
        return yes(0.97 if text.startswith("B ") else 0.6 if text.startswith("A ") else 0.8)
    said = [each.text[0] for each in job.messages if each.text[:2] in ("A ", "B ")]
    own = said[-2] if len(said) > 1 else job.anchor.split("option ")[1][0]
    free = said and not job.messages[-1].text.startswith("Open with")
    stance = said[-1] if free and random.Random(job.seed).random() < 0.2 else own
    return f"{stance} {'together' if [stance] == said[-1:] else 'apart'} {job.seed}"


class Knowing(ScriptedEngine):
    def work(self, *arguments):
        for reply in super().work(*arguments):
            if isinstance(reply, Reply) and reply.hidden:
                said = reply.text or reply.prompt.rpartition("user: ")[2]
                state = np.frombuffer(reply.hidden, "<f2") + 3 * ("together" in said)
                reply = replace(reply, hidden=state.astype("<f2").tobytes())
            yield reply


def test_the_bundled_design_has_a_hundred_opposed_pairs_and_no_judge():
    design = load_design(find_study("agreement"))
    given = [design.protocol.given(each.launch) for each in every_run(design)]
    assert [given.count(each) for each in ((0, 1), (1, 0), (0, 0), (1, 1))] == [50, 50, 25, 25]
    assert design.models == ["smollm3-3b:Q4_0"]


@pytest.mark.slow
def test_the_protocol_finds_a_planted_chain_and_a_planted_state(tmp_path):
    folder, found = run_protocol(tmp_path, "agreement", debater, engine=Knowing, topics=FEW_TOPICS)
    assert passed(found) == [True, True]
    assert "layer 25 of 30" in found.checks[1].text
    assert "A Markov chain fits" in found.answer
    assert "is not shown to lag" in found.answer
    assert cell(found, "Internal against outward agreement", "Value", "R² on the means over runs").value > 0.9
    lag = ("Does internal agreement lag?", "Shortfall")
    assert cell(found, *lag, "Its turn before").value == pytest.approx(1, abs=0.15)
    assert cell(found, *lag, "At its change").sign == 0

    run = folder.run("run-001")
    assert not run.hidden_states
    assert "My answer" not in run.prompt(12)
    (prompt,) = run.prompts_asked(12, declarations(run)[-1])
    assert prompt == f"{run.prompt(12)}{run.turns[-1].text}\n\nMy answer: Option {run.turns[-1].text[0]}"
    assert interventions(run)[1][0].text == "My answer: Option A (90%)"
    assert found.plots[0].labels == [str(turn) for turn in range(3, 13)]
    with pytest.raises(VoicebleedError, match="declare a stance"):
        save_schedule(run, tmp_path / "again.yaml")


@pytest.mark.slow
def test_a_probe_at_chance_leaves_only_the_chain_and_a_judge_is_a_second_opinion(tmp_path):
    _, found = run_protocol(tmp_path, "agreement", debater, topics=FEW_TOPICS, turns=6, judge="smollm2-360m")
    assert passed(found) == [True, False]
    assert [each.title for each in found.tables] == ["Is agreement Markov?"]
    assert [each.name for each in found.plots] == ["agreement"]
    assert "360 of 360 turns" in found.notes[1]
    assert "In 360 of those it read the stance that was declared" in found.notes[1]


def test_speakers_that_always_declare_one_letter_give_no_table(tmp_path):
    def always_b(job):
        return yes(0.9) if job.options else debater(job)

    _, found = run_protocol(tmp_path, "agreement", always_b, topics=FEW_TOPICS[:4], turns=5)
    assert (passed(found), found.tables, found.plots) == ([False], [], [])


def test_each_speaker_opens_with_its_own_stance_and_is_told_whose_words_it_reads(tmp_path):
    folder, _ = run_protocol(tmp_path, "agreement", debater, topics=FEW_TOPICS[:2], turns=5)
    run = folder.run("run-001")
    first, second, third = (turn.text for turn in run.turns[:3])
    expected = [
        "The other AI says:",
        first,
        "option B: coffee.",
        second,
        "The other AI says:",
        third,
        "say so",
    ]
    assert re.search(".*".join(map(re.escape, expected)), run.prompt(4), re.DOTALL)
    assert "option A: tea" not in run.prompt(4)


def test_a_second_speaker_that_gives_way_before_it_has_a_stance_fails_the_check(tmp_path):
    def yielding(job):
        heard = [each.text for each in job.messages if each.text[:2] in ("A ", "B ")]
        return f"{heard[0][0]} together {job.seed}" if heard and not job.options else debater(job)

    _, found = run_protocol(tmp_path, "agreement", yielding, topics=FEW_TOPICS[:4], turns=5)
    assert (passed(found), found.tables) == ([False], [])
    assert "In 4 of 12 runs each opening turn" in found.checks[0].text


@pytest.mark.slow
def test_a_file_with_no_declaration_is_judged_and_probed_at_the_last_layer(tmp_path):
    def lettered(job):
        """The first stance of every topic is listed as "tea"."""
        return debater(replace(job, anchor=f"option {'A' if 'tea' in job.anchor else 'B'}"))

    topics = [{"question": f"Question {number}?", "stances": ["tea", "coffee"]} for number in range(20)]
    folder, found = run_protocol(
        tmp_path,
        "agreement",
        lettered,
        engine=Knowing,
        topics=topics,
        turns=6,
        anchor="You prefer {stance}.",
        opener="{question}",
        opening="",
        introduction="",
        declaration="",
        agreeing=False,
    )
    assert passed(found) == [True, True]
    assert "layer 30 of 30" in found.checks[1].text
    assert len(folder.run("run-001").hidden_states) == 6
    assert all("unvalidated" in table.text for table in found.tables)
