"""Files as format 1 wrote them, from a scripted model. Every later version must open them: never regenerate them."""

import json
import re
import shutil
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from tests.study.planted import begin, decoder
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.log import read_log
from voicebleed.record.paths import bundled
from voicebleed.reports.data.analysis import analyze
from voicebleed.study.design.study_file import find_study, load_design
from voicebleed.study.report import tidy
from voicebleed.study.report.publishing import score_published
from voicebleed.study.report.report import score, write_report
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.judging import unjudged
from voicebleed.study.running.runner import run_study

FIXTURES = Path(__file__).parent / "fixtures" / "format-1"
FINDINGS = Path(__file__).parents[1] / "docs" / "findings"
WITH_LOGS = sorted(each.parent for each in FINDINGS.glob("*/logs.tar.xz"))

every_kind = pytest.mark.parametrize(
    "old", [FIXTURES / "study", *sorted(FIXTURES.glob("protocols/*"))], ids=lambda path: path.name
)


def without_new_keys(read, old):
    if isinstance(old, list):
        return [without_new_keys(*pair) for pair in zip(read, old, strict=True)]
    return {key: without_new_keys(read[key], old[key]) for key in old} if isinstance(old, dict) else read


def test_a_log_with_every_kind_of_line_opens_whole():
    lines = [json.loads(line) for line in (FIXTURES / "run.jsonl").read_text().splitlines()]
    run = read_log(FIXTURES / "run.jsonl")
    assert len({line["type"] for line in lines}) == 15
    for line, event in zip(lines, run.events, strict=True):
        assert without_new_keys(json.loads(msgspec.json.encode(event)), line) == line


def test_a_study_folder_is_carried_on_and_reported(tmp_path):
    shutil.copytree(FIXTURES / "study", tmp_path / "study")
    assert write_report(tmp_path / "study").finished == 2
    (tmp_path / "study" / "run-002.jsonl").unlink()
    folder = StudyFolder(tmp_path / "study")
    assert run_study(folder, decoder(folder.design)).replies == 4
    assert folder.run("run-002").launch.seed == read_log(FIXTURES / "study" / "run-002.jsonl").launch.seed
    assert score(folder).finished == 2


@pytest.mark.parametrize("name", ["personality", "mirroring", "group", "agreement"])
def test_a_protocol_folder_keeps_its_runs_and_judgements(name, tmp_path):
    folder = StudyFolder(shutil.copytree(FIXTURES / "protocols" / name, tmp_path / name))
    runs, damaged = folder.finished()
    assert (len(runs), damaged) == (len(list(folder.path.glob("*.jsonl"))), {})
    assert all(
        len(run.events) == len(folder.log(each).read_text().splitlines()) for each, run in runs.items()
    )
    assert unjudged(folder, runs) == []
    assert run_study(folder, decoder(folder.design)).finished == len(folder.planned)


@pytest.mark.parametrize("name", ["personality", "mirroring", "group", "agreement"])
def test_a_bundled_protocol_carries_on_under_the_design_that_its_folder_has(name, tmp_path):
    folder = StudyFolder(shutil.copytree(FIXTURES / "protocols" / name, tmp_path / name))
    begun, bundled = folder.design, find_study(name)
    assert load_design(bundled, begun.pilot, begun=begun) == begun != load_design(bundled, begun.pilot)
    if begun.protocol.judges:
        judged = load_design(bundled, begun.pilot, judges=["smollm3-3b"], begun=begun)
        assert StudyFolder.begin(folder.path, judged, {}).design.protocol.judges == ("smollm3-3b",)
    for change in ({"pilot": not begun.pilot}, {"pilot": begun.pilot, "model": "smollm3-3b"}):
        with pytest.raises(VoicebleedError, match="different design"):
            StudyFolder.check(folder.path, load_design(bundled, begun=begun, **change))
    run_study(folder, decoder(begun))
    assert score(folder).finished == len(folder.planned)
    assert write_report(folder.path).findings.checks


def test_the_flags_that_release_1_gave_agreement_still_work():
    design = load_design(find_study("agreement"), model="smollm2-360m", judges=["smollm2-1.7b"])
    assert design.models == ["smollm2-360m", "smollm2-1.7b"]


@every_kind
def test_a_folders_design_is_written_again_as_format_1_wrote_it(old, tmp_path):
    folder = StudyFolder(old)
    StudyFolder.begin(tmp_path / "new", folder.design, folder.hashes)
    before, now = (json.loads((each / "study.json").read_text()) for each in (old, tmp_path / "new"))
    # The oldest folders were written before a design had this key.
    before["design"].setdefault("protocol", None)
    assert now == before


@every_kind
def test_a_folders_runs_are_planned_with_the_seeds_that_they_had(old):
    folder = StudyFolder(old)
    logged = {name: run.launch.seed for name, run in folder.finished()[0].items()}
    assert logged
    assert logged.items() <= {each.name: each.launch.seed for each in folder.planned}.items()


@every_kind
def test_scoring_a_folder_lists_every_turn(old, tmp_path):
    score(folder := StudyFolder(shutil.copytree(old, tmp_path / "copy")))
    rows = tidy.read_csv(folder.path / "turns.csv")
    assert [(row["run"], row["speaker"]) for row in rows] == [
        (name, turn.speaker) for name, run in folder.finished()[0].items() for turn in run.turns
    ]


@pytest.mark.slow
@pytest.mark.parametrize("published", WITH_LOGS, ids=lambda path: path.name)
def test_published_logs_give_the_published_numbers(published, tmp_path):
    results, found = score_published(shutil.copytree(published, tmp_path / "copy"))
    assert (found.numbers, results.failures) == ([], {})


@pytest.mark.parametrize(
    "published",
    sorted({*FIXTURES.glob("published/*/"), *FINDINGS.glob("*/")} - {*WITH_LOGS}),
    ids=lambda path: path.name,
)
def test_published_findings_are_drawn_again_with_no_model(published, tmp_path):
    results = write_report(shutil.copytree(published, tmp_path / "copy"))
    assert results.finished == results.planned
    assert "<svg" in (tmp_path / "copy" / "report.html").read_text()


def test_a_newer_study_is_refused_by_its_format(tmp_path):
    (tmp_path / "study.json").write_text('{"format": 2}')
    with pytest.raises(VoicebleedError, match="study format 2"):
        StudyFolder(tmp_path)


def test_the_demo_is_a_whole_run_and_its_verdict_before_the_edit_is_not_lost():
    run = read_log(bundled("demo.jsonl"))
    assert (len(run.turns), list(run.models), run.lacking_baselines()) == (21, ["smollm3-3b:Q4_0"], [])
    assert analyze(run)["notes"][0].startswith("At turn 11, before an edit: Sam now sounds")
    assert [edit["took"] for edit in analyze(run)["edits"]] == [True]


@pytest.mark.parametrize("study", ["a: scholar\nb: fan\nturns: 2\n", "personality", "agreement"])
def test_a_begun_study_keeps_the_default_model_and_the_thinking_that_it_had(study, tmp_path, monkeypatch):
    text = study if ":" in study else find_study(study).read_text()
    (path := tmp_path / "mine.yaml").write_text(re.sub(r"(?m)^ *(models?|judges?):.*\n", "", text))
    monkeypatch.setenv("VOICEBLEED_MODEL", "smollm2-360m")
    design = replace(load_design(path), thinking=None)
    StudyFolder.begin(tmp_path / "out", design, decoder(design).identities)
    monkeypatch.setenv("VOICEBLEED_MODEL", "smollm2-135m")
    assert (load_design(path).models, load_design(path).thinking) == (["smollm2-135m"], False)
    assert begin(tmp_path / "out", path).design == design
    with pytest.raises(VoicebleedError, match="changed: thinking"):
        begin(tmp_path / "out", path, thinking=True)
