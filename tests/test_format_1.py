"""Files as format 1 wrote them, from a scripted model. Every later version must open them: never regenerate them."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from tests.study.planted import decoder
from voicebleed.record.errors import VoicebleedError
from voicebleed.record.log import read_log
from voicebleed.record.paths import bundled
from voicebleed.reports.analysis import analyze
from voicebleed.study.folder import StudyFolder
from voicebleed.study.report import score, write_report
from voicebleed.study.runner import run_study

FIXTURES = Path(__file__).parent / "fixtures" / "format-1"


def test_a_log_with_every_kind_of_line_opens_whole():
    lines = [json.loads(line) for line in (FIXTURES / "run.jsonl").read_text().splitlines()]
    run = read_log(FIXTURES / "run.jsonl")
    assert len({line["type"] for line in lines}) == 15
    for line, event in zip(lines, run.events, strict=True):
        read = json.loads(msgspec.json.encode(event))
        assert {key: read[key] for key in line} == line


def test_a_study_folder_is_carried_on_and_reported(tmp_path):
    shutil.copytree(FIXTURES / "study", tmp_path / "study")
    assert write_report(tmp_path / "study").finished == 2
    (tmp_path / "study" / "run-002.jsonl").unlink()
    folder = StudyFolder(tmp_path / "study")
    assert run_study(folder, decoder(folder.design)).replies == 4
    assert folder.run("run-002").launch.seed == read_log(FIXTURES / "study" / "run-002.jsonl").launch.seed
    assert score(folder).finished == 2


def test_a_newer_study_is_refused_by_its_format(tmp_path):
    (tmp_path / "study.json").write_text('{"format": 2}')
    with pytest.raises(VoicebleedError, match="study format 2"):
        StudyFolder(tmp_path)


def test_the_demo_is_a_whole_run_and_its_verdict_before_the_edit_is_not_lost():
    run = read_log(bundled("demo.jsonl"))
    assert (len(run.turns), list(run.models), run.lacking_baselines()) == (30, ["smollm2-1.7b"], [])
    assert analyze(run)["notes"][0].startswith("At turn 15, before an edit: Sam now sounds")
