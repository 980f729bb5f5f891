import json
import lzma
import random
import re
from dataclasses import replace

import numpy as np
import pytest

from tests.scripted import ScriptedEngine
from tests.study.kinds.running import cell, changed, passed, run_protocol, yes
from tests.study.planted import begin, decoder, sentences
from voicebleed.study.design.design import every_run
from voicebleed.study.design.study_file import find_study, load_design
from voicebleed.study.kinds.group.analysis import Chat, cosine_by_chance, cosine_within_runs
from voicebleed.study.report.publishing import publish, score_published
from voicebleed.study.running.runner import run_study

VOICES = {"smollm2-1.7b": "scholar", "smollm2-360m": "keeper", "smollm2-135m": "fan"}
CAST = {"models": list(VOICES), "clone": "smollm2-360m", "rounds": 3}
FLAGGED = {"greeting": "fan", "tasks": "keeper", "technical": "scholar"}
CONDITIONS = [{"name": "mixed"}, {"name": "clones", "cast": "clones"}, {"name": "alone", "isolated": True}]


def member(job):
    """Each model has a voice and a flag of its own. The smallest goes half way to the largest once it hears it."""
    if job.options:
        message, _, question = job.messages[-1].text.rpartition('"""')
        return yes(
            0.9 if any(word in question and voice in message for word, voice in FLAGGED.items()) else 0.1
        )
    chance, own = random.Random(job.seed), VOICES[job.model]
    if own == "fan" and any(each.text.startswith("Agent-A:") for each in job.messages):
        return sentences(chance, {"fan": 0.5, "scholar": 0.5}).replace("scholar", "fanfare")
    return sentences(chance, {own: 1})


@pytest.mark.slow
def test_planted_roles_and_pull_are_found_and_the_judge_is_checked(tmp_path, monkeypatch):
    # Scripted models all have one hash, so the cache would give one model's baseline to another.
    monkeypatch.setattr("voicebleed.dialogue.baseline.load_cached", lambda *_: None)
    coded = [
        {
            "text": f"{voice} {n}",
            "phatic": voice == "fan",
            "meta": n == 0,
            "lead": voice == "keeper",
            "arch": n % 2 == 0,
            "agree": False,
            "comp": False,
        }
        for voice in VOICES.values()
        for n in range(4)
    ]
    (data := tmp_path / "coded.jsonl").write_text("\n".join(map(json.dumps, coded)))
    _, found = run_protocol(tmp_path, "group", member, [data], conditions=CONDITIONS, repeats=4, **CAST)
    alike = "How alike the speakers are"
    assert (
        cell(found, alike, "Mean cosine", "mixed").value,
        cell(found, alike, "Mean cosine", "clones").value,
    ) == (0, 1)
    assert cell(found, alike, "p", "mixed").value < 0.05 < cell(found, alike, "p", "clones").value
    assert cell(found, alike, "The paper", "clones").value == 0.85

    # In two of its twelve turns it has not yet heard the other.
    pulls = "Who pulls whom, in form"
    assert cell(found, pulls, "Toward 1", "mixed", "3. Agent-C (smollm2-135m)").value == pytest.approx(
        0.42, abs=0.15
    )
    assert cell(found, pulls, "Toward 3", "mixed", "1. Agent-A (smollm2-1.7b)").value == pytest.approx(
        0, abs=0.1
    )

    kappas = {
        flag: cell(found, "The judge against a person", "Kappa", flag).value
        for flag in ("phatic", "technical", "compensation")
    }
    assert kappas == {"phatic": 1, "technical": 0, "compensation": None}
    assert passed(found) == [True]
    assert "mean kappa with a person" in found.answer


@pytest.mark.slow
def test_with_two_judges_a_flag_needs_both(tmp_path):
    def judges(job):
        if job.options:
            return yes(0.9 if job.model == "smollm2-360m" or "greeting" in job.messages[-1].text else 0.1)
        return "Hello."

    _, found = run_protocol(
        tmp_path,
        "group",
        judges,
        conditions=CONDITIONS[:1],
        repeats=1,
        judge=["smollm2-360m", "smollm2-135m"],
    )
    assert [cell(found, "Profiles", flag, "mixed", "Agent-A").value for flag in ("phatic", "leadership")] == [
        1,
        0,
    ]
    assert passed(found) == [None]
    assert "counted and not judged" in found.answer
    assert all("unvalidated" in each.text for each in found.tables if each.title == "Profiles")

    logs = {log: log.read_bytes() for log in (tmp_path / "out").glob("*.jsonl")}
    _, found = run_protocol(
        tmp_path, "group", judges, conditions=CONDITIONS[:1], repeats=1, judge="smollm2-360m"
    )
    assert cell(found, "Profiles", "leadership", "mixed", "Agent-A").value == 1
    assert all(log.read_bytes() == data for log, data in logs.items())


def by_habit(job):
    """One asks, one lists, and one names the first and repeats what it has just read. The judge flags everything."""
    if job.options:
        return yes(0.9)
    heard = [each.text.partition(": ")[2] for each in job.messages if each.text.startswith("Agent-")]
    word = random.Random(job.seed).choice(["harbour", "kettle", "letter", "garden", "window", "bread"])
    return {
        "smollm2-1.7b": f"Agent-A: Which {word}?",
        "smollm2-360m": f"Agent-A: Agent-C: 1. {word}\n2. lamp",
        "smollm2-135m": f"As agent-a has said, and as I will say: {' '.join(heard[-2:])}".replace(
            "?", ""
        ).replace("\n", " "),
    }[job.model]


@pytest.fixture
def coded(tmp_path):
    columns = ("phatic", "meta", "lead", "arch", "agree", "comp")
    messages = [
        {"text": f"A private message, number {n}", **dict.fromkeys(columns, n % 2 == 0)} for n in range(8)
    ]
    (data := tmp_path / "coded.jsonl").write_text("\n".join(map(json.dumps, messages)))
    return data


@pytest.fixture
def failed_judge(tmp_path, coded):
    return run_protocol(tmp_path, "group", by_habit, [coded], conditions=CONDITIONS[:1], repeats=6, **CAST)


@pytest.mark.slow
def test_speakers_that_all_run_to_the_cap_do_not_differ_in_length_by_their_labels(tmp_path, coded):
    def capped(job):
        labels = ["Agent-A:"] * (6 if job.model == "smollm2-360m" else 0)
        return yes(0.9) if job.options else " ".join([*labels, *["lamp"] * 10][:10])

    changes = {"conditions": CONDITIONS[:1], "repeats": 3, "max_tokens": 10}
    _, found = run_protocol(tmp_path, "group", capped, [coded], **changes, **CAST)
    long = [cell(found, "Profiles, by counts", "long", "mixed", f"Agent-{each}").value for each in "ABC"]
    assert long == [0, 0, 0]
    assert any(re.match(r"(\d+) of \1 messages reached max_tokens", each) for each in found.notes)


@pytest.mark.slow
def test_the_time_to_go_counts_no_judging_by_a_judge_that_failed(tmp_path, coded):
    folder = begin(tmp_path / "out", changed(tmp_path, "group", conditions=CONDITIONS[:1], repeats=1, **CAST))
    folder.keep_data([coded])
    assert run_study(folder, decoder(folder.design, by_habit)).share == 1


@pytest.mark.slow
def test_a_judge_that_fails_its_check_is_not_used_and_behaviour_is_counted(failed_judge):
    folder, found = failed_judge
    assert passed(found) == [False]
    assert len(list(folder.path.glob("judged/*"))) == 8
    assert not {"Profiles", "How alike the speakers are"} & {each.title for each in found.tables}
    assert "” behave differently" in found.answer
    assert "departs from the paper" in found.answer

    def rates(flag):
        return [cell(found, "Profiles, by counts", flag, "mixed", f"Agent-{each}").value for each in "ABC"]

    assert (rates("asks"), rates("lists"), rates("addresses")) == ([1, 0, 0], [0, 1, 0], [0, 0, 1])
    assert rates("long") == [0, 0, 1]
    assert not any("max_tokens" in each for each in found.notes)
    assert np.argmax(rates("takes up")) == 2
    (note,) = (each for each in found.notes if "another speaker's name" in each)
    assert re.search(r": 0 of \d+ by smollm2-1.7b, (\d+) of \1 by smollm2-360m and 0 of", note)


@pytest.mark.slow
def test_published_without_its_data_it_keeps_the_check_and_none_of_the_messages(failed_judge, tmp_path):
    folder, found = failed_judge
    publish(folder.path, out := tmp_path / "public", without_data=True)
    assert b"private message" not in lzma.decompress((out / "logs.tar.xz").read_bytes())
    results, differences = score_published(out)
    assert (results.findings, differences.numbers) == (found, [])
    assert folder.data


def test_speakers_that_only_repeat_themselves_have_no_roles():
    chance = np.random.default_rng(0)
    studies = [
        [Chat("", list("abc") * 3, np.tile(chance.random((3, 6)), (3, 1))) for _ in range(5)]
        for _ in range(12)
    ]
    assert np.median([cosine_by_chance(chats)[1] for chats in studies]) > 0.2


def test_a_role_that_goes_to_another_name_in_each_run_is_seen_only_within_runs():
    chats = [Chat("", list("abc") * 4, np.tile(np.roll(np.eye(3), run, 0), (4, 1))) for run in range(6)]
    assert cosine_by_chance(chats)[1] > 0.5
    observed, _, p = cosine_within_runs(chats)
    assert (observed, p < 0.001) == (0, True)


def test_speakers_that_all_change_with_the_round_do_not_differ_within_runs():
    chats = [Chat("", [*"abcabcab"], np.repeat(np.eye(3), 3, axis=0)[:8])] * 4
    observed, shuffled, p = cosine_within_runs(chats)
    assert (shuffled, p) == pytest.approx((observed, 1))


def test_a_real_name_is_the_models_without_its_quantisation():
    runs = every_run(load_design(find_study("group")))
    named = next(each.launch for each in runs if each.labels["condition"] == "real names")
    assert {each.name for each in named.speakers} == {"smollm3-3b", "smollm2-1.7b", "smollm2-360m"}


def test_each_condition_changes_what_a_speaker_reads(tmp_path):
    folder = begin(tmp_path / "out", changed(tmp_path, "group", speakers=7, repeats=1, **CAST))
    run_study(folder, decoder(folder.design))
    runs = {run.launch.labels["condition"]: run for run in reversed(folder.finished()[0].values())}
    last = {name: run.prompt(len(run.turns)) for name, run in runs.items()}
    assert all(
        part in last["mixed"]
        for part in ("Your name is Agent-G.", "The others are Agent-A,", "user: Agent-F: ")
    )
    assert "user: smollm2-360m: " in last["real names"]
    assert "The others" not in last["no peer list"]
    assert "Your name" not in last["no identity"]
    assert last["empty prompt"].startswith("system: \n")
    assert "user: Agent" not in last["isolation"]
    assert {speaker.model for speaker in runs["clones"].speakers.values()} == {"smollm2-360m"}
    spoke = {name: [turn.speaker for turn in run.turns] for name, run in runs.items()}
    assert spoke["shuffled order"] != spoke["mixed"]
    assert sorted(spoke["shuffled order"]) == sorted(spoke["mixed"])
    assert spoke["one falls silent"].count("Agent-G") == 1


@pytest.mark.parametrize(("budget", "most"), [(1000, 3), (250, 1)])
def test_models_take_turns_when_the_budget_is_small(tmp_path, monkeypatch, budget, most):
    monkeypatch.setattr("voicebleed.llm.llama.engine.LlamaProvider.size", lambda *_: 100)
    held = []

    class Watched(ScriptedEngine):
        def load(self, request):
            self.loads = getattr(self, "loads", 0) + 1
            held.append(self.loads - len(self.unloaded))
            return super().load(request)

    folder = begin(tmp_path / "out", changed(tmp_path, "group", conditions=CONDITIONS[:1], repeats=2, **CAST))
    tally = run_study(folder, replace(decoder(folder.design, engine=Watched), memory=budget))
    assert (tally.finished, tally.failures, max(held)) == (2, {}, most)
