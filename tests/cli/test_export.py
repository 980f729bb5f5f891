import pytest

from tests.reports.sample_run import sample_log
from voicebleed.cli.main import main
from voicebleed.record.coding import Coding
from voicebleed.reports.export import FORMATS


def export(source, out, *flags):
    return main(["export", str(source), "--out", str(out), *flags])


@pytest.mark.parametrize("format", FORMATS)
def test_a_transcript_exports_and_is_overwritten_only_when_forced(tmp_path, capsys, format):
    transcript, out = tmp_path / "talk.txt", tmp_path / "new" / "out"
    transcript.write_text("Ann: Shall we?\nBo: Yes, $x^$.\nCy $a^$: Not I.\nAnn: Pity.\nBo: So it is.\n")
    assert export(transcript, out, "--format", format) == 0
    written = out / "index.json" if format == "convokit" else out
    assert str(written) in capsys.readouterr().out
    written.write_text("mine")
    assert export(transcript, out, "--format", format) == 2
    assert "--force" in capsys.readouterr().err
    assert written.read_text() == "mine"
    assert export(transcript, out, "--format", format, "--force") == 0
    assert written.read_bytes() != b"mine"


def test_not_even_force_replaces_a_log_or_its_codes(tmp_path):
    log, other = sample_log(tmp_path), sample_log(tmp_path, "other.jsonl")
    coding = Coding.open(log, "Ann")
    coding.toggle_bookmark(1)
    for precious in (log, other, coding.path):
        before = precious.read_bytes()
        assert export(log, precious, "--format", "md", "--force") == 2
        assert precious.read_bytes() == before


def test_the_format_follows_the_extension_unless_it_is_given(tmp_path, capsys):
    log = sample_log(tmp_path)
    assert export(log, tmp_path / "out.MD") == 0
    assert (tmp_path / "out.MD").read_text(encoding="utf-8").startswith("# Maud and Sam")
    assert export(log, tmp_path / "out.doc") == 2
    assert "--format" in capsys.readouterr().err


def test_a_log_with_no_turns_says_so_and_writes_nothing(tmp_path, capsys):
    assert export(sample_log(tmp_path, turns=0), tmp_path / "out.csv") == 2
    assert "no turns" in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()
