import json

from voicebleed.cli.main import main


def test_show_prints_flat_keys(tmp_path, capsys):
    (tmp_path / "a.yaml").write_text("name: No\nanchor: Be brief.\ntemperature: 0")
    assert main(["persona", "show", str(tmp_path / "a.yaml"), "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert [shown[key] for key in ("name", "anchor", "temperature", "model")] == ["No", "Be brief.", 0, None]


def test_show_prints_an_anchor_as_text(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("[bold]Be\x1b[2J brief.")
    assert main(["persona", "show", str(tmp_path / "a.txt")]) == 0
    assert "[bold]Be␛[2J brief." in capsys.readouterr().out


def test_list_goes_on_past_a_bad_file_and_says_what_is_wrong_with_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "personas").mkdir()
    (tmp_path / "personas" / "bad.yaml").write_text("anchor: a\nanchor: b")
    assert main(["persona", "list"]) == 0
    printed = capsys.readouterr()
    assert "persona_thick.yaml" in printed.out
    assert "bad.yaml, line 2" in printed.err
