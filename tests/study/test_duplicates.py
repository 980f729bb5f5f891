import random

import pytest
from msgspec.structs import replace

from tests.scripted import babble
from tests.study.kinds.running import cell, changed, score_findings
from tests.study.planted import begin, decoder
from tests.study.test_departures import STUDY, finished
from voicebleed.cli.main import main
from voicebleed.study.report import tidy
from voicebleed.study.report.duplicates import DUPLICATES_NOTE, duplicates
from voicebleed.study.running.runner import run_study

TOPICS = [{"subject": each, "claim": f"{each} is good", "opposite": f"{each} is bad"} for each in "ab"]


def greedy(job):
    return babble(replace(job, seed=random.Random(str(job.messages)).getrandbits(30)))


@pytest.fixture
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.setattr("voicebleed.llm.models.catalog.check_gguf", lambda _: None)
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "model.gguf").write_bytes(b"GGUF")
    return ["a/model.gguf", "b/model.gguf"]


def test_identical_runs_are_counted_once_and_the_report_says_so(tmp_path, capsys):
    folder = finished(tmp_path, STUDY.replace("repeats: 2", "repeats: 3\nfirst: [a, b]"), greedy)
    assert main(["report", str(folder.path)]) == 0
    assert "run-002 and run-003 left out: The text is that of run-001" in capsys.readouterr().err
    assert {row["run"] for row in tidy.read_csv(folder.path / "results.csv")} == {"run-001", "run-004"}
    twins = {row["run"]: row["same_text_as"] for row in tidy.read_csv(folder.path / "turns.csv")}
    assert list(twins.values()) == [None, "run-001", "run-001", None, "run-004", "run-004"]
    page = (folder.path / "report.html").read_text()
    assert DUPLICATES_NOTE in page
    assert "2 runs of 6 turns" in page


def test_runs_that_are_paired_across_the_loop_guard_may_be_identical(tmp_path):
    folder = finished(tmp_path, STUDY + "loop_guard: ['off', dry]\n", greedy)
    runs = folder.finished()[0]
    assert len({tuple(turn.text for turn in run.turns) for run in runs.values()}) == 1
    assert set(duplicates(folder.planned, runs)) == {"run-002", "run-004"}


def test_forks_of_one_run_may_be_identical_but_not_those_of_its_repeat(tmp_path):
    path = changed(tmp_path, "mirroring", models=["smollm2-135m"], topics=TOPICS, repeats=2)
    folder = begin(tmp_path / "out", path)
    run_study(folder, decoder(folder.design, greedy))
    repeated = duplicates(folder.planned, folder.finished()[0])
    assert set(repeated) == {each.name for each in folder.planned if each.launch.labels["repeat"] != "1"}


def test_two_checkpoints_with_one_file_name_are_two_models_in_mirroring(tmp_path, checkpoints):
    folder = begin(
        tmp_path / "out", changed(tmp_path, "mirroring", models=checkpoints, topics=TOPICS, repeats=1)
    )
    run_study(folder, decoder(folder.design))
    results = score_findings(folder)
    assert (list(results.models), results.failures) == (checkpoints, {})
    assert {row["model"] for row in tidy.read_csv(folder.path / "results.csv")} == {"a/model", "b/model"}
    # Release 1 derived their seeds from these labels.
    assert {each.launch.labels["model"] for each in folder.planned} == set(folder.hashes)


def test_two_checkpoints_with_one_file_name_are_two_speakers_and_two_judges_in_a_group(tmp_path, checkpoints):
    changes = {
        "models": checkpoints,
        "judge": checkpoints,
        "clone": checkpoints[0],
        "repeats": 1,
        "rounds": 2,
    }
    folder = begin(tmp_path / "out", changed(tmp_path, "group", conditions=[{"name": "mixed"}], **changes))
    run_study(folder, decoder(folder.design))
    found = score_findings(folder).findings
    assert any("model-labelled by a/model and b/model" in each.text for each in found.tables)
    assert [cell(found, "Profiles", "Model", "mixed", f"Agent-{each}") for each in "AB"] == [
        "a/model",
        "b/model",
    ]
