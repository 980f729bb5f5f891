"""Bundled protocols, changed a little and run on a scripted model."""

from unittest.mock import patch

import yaml

from tests.scripted import ScriptedEngine
from tests.study.planted import begin, decoder
from voicebleed.study.design.study_file import find_study
from voicebleed.study.report.report import score, write_report
from voicebleed.study.running.runner import run_study


def changed(tmp_path, name, **changes):
    path = tmp_path / f"{name}.yaml"
    path.write_text(yaml.safe_dump(yaml.safe_load(find_study(name).read_text()) | changes, sort_keys=False))
    return path


def score_findings(folder):
    """With no per-turn measure, since those for `turns.csv` take longer than a planted study's findings."""
    with patch("voicebleed.measures.scores.MEASURES", []):
        return score(folder)


def run_protocol(tmp_path, name, replies=None, data=(), engine=ScriptedEngine, **changes):
    folder = begin(tmp_path / "out", changed(tmp_path, name, **changes))
    folder.keep_data(data)
    assert not run_study(folder, decoder(folder.design, replies, engine)).failures
    score_findings(folder)
    return folder, write_report(folder.path).findings


def cell(findings, title, column, *starts):
    """From the one row that begins with these cells."""
    (table,) = [each for each in findings.tables if each.title == title]
    (row,) = [each for each in table.rows if tuple(each[: len(starts)]) == starts]
    return row[table.columns.index(column)]


def yes(probability):
    return (1 - probability, probability)


def passed(findings):
    return [each.passed for each in findings.checks]
