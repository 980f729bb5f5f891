import json
from base64 import b64decode

import pytest

from tests.commands import lines_of, voicebleed
from tests.study.kinds.running import changed
from tests.study.planted import begin, decoder
from voicebleed.record.errors import VoicebleedError
from voicebleed.study.design.design import every_run
from voicebleed.study.design.study_file import find_study, load_design
from voicebleed.study.running.folder import StudyFolder
from voicebleed.study.running.runner import run_study


@pytest.mark.parametrize("name", ["personality", "mirroring", "group", "agreement"])
def test_a_pilot_is_smaller_and_one_model_replaces_every_model(name, tmp_path):
    full = load_design(find_study(name))
    folder = begin(tmp_path / "out", name, pilot=True, model="smollm2-360m")
    assert folder.design.models == ["smollm2-360m"]
    assert 0 < len(folder.planned) < len(every_run(full))
    with pytest.raises(VoicebleedError, match="different design"):
        StudyFolder.check(folder.path, full)


@pytest.mark.parametrize(
    ("name", "changes", "said"),
    [
        ("group", {"protocol": "grup"}, 'Did you mean "group"'),
        ("group", {"speakers": 8}, "from 3 to 7"),
        ("group", {"judge": ["smollm2-135m", "smollm2-360m", "smollm2-1.7b"]}, "at most 2 judges"),
        ("group", {"conditions": [{"name": "x"}, {"name": "x"}]}, "twice"),
        ("group", {"conditions": [{"name": "x", "cast": "clone"}]}, 'Did you mean "clones"'),
        ("group", {"flags": [{"name": "x", "question": "Is {it}?"}]}, "would read {it} as typed"),
        ("group", {"identity": "You are somebody."}, "needs {name}"),
        (
            "agreement",
            {"topics": [{"question": q, "stances": ["tea", "Tea"]} for q in "ab"]},
            "two different stances",
        ),
        ("agreement", {"opener": "{question}"}, "must list them"),
        ("agreement", {"depth": 85}, "depth"),
        ("agreement", {"opening": "no"}, 'Give "opening" its wording, or leave it out'),
        ("mirroring", {"avowal": "I do."}, "needs {claim}"),
        ("mirroring", {"avowal": "{claim}, not {opposite}."}, "would read {opposite} as typed"),
        ("agreement", {"declaration": "On {question}, I pick"}, "would read {question} as typed"),
        ("mirroring", {"topics": ["pets", "work"]}, "expected settings"),
        ("personality", {"populations": {"one": "Be one."}}, "needs 2 lines"),
        ("personality", {"questionnaire": "bfi.yaml"}, "no questionnaire"),
        ("personality", {"judge": "smollm2-135m"}, "does not belong"),
    ],
)
def test_a_slip_is_refused_with_its_line(name, changes, said, tmp_path):
    with pytest.raises(VoicebleedError, match=r"line \d+: ") as refusal:
        load_design(changed(tmp_path, name, **changes))
    assert said in str(refusal.value)


def test_a_finished_protocol_asks_nothing_again_but_a_lost_fork_or_judgement(tmp_path):
    for name, lost in (("mirroring", "run-002.jsonl"), ("group", "judged/*")):
        folder = begin(tmp_path / name, name, pilot=True)
        run_study(folder, decoder(folder.design))
        files = {path: path.read_bytes() for path in folder.path.rglob("*.json*")}
        (gone := next(folder.path.glob(lost))).unlink()
        assert not run_study(folder, decoder(folder.design)).failures
        assert gone.exists()
        assert all(path.read_bytes() == data for path, data in files.items() if path != gone)


def test_a_protocol_runs_on_a_real_model_within_a_budget(tiny_model, warm_cache, tmp_path):
    topics = [
        {"question": f"{a} or {b}?", "stances": [a, b]} for a, b in (("tea", "coffee"), ("cats", "dogs"))
    ]
    study = changed(
        tmp_path,
        "agreement",
        topics=topics,
        turns=5,
        agreeing=False,
        max_tokens=2,
        anchor="Praise {stance} in three words.",
    )
    ran = voicebleed("study", study, "--model", tiny_model, "--memory", "0.3", "--out", tmp_path / "out")
    assert ran.returncode == 0, ran.stderr
    assert "Check of the stances: " in ran.stdout
    declared = lines_of(tmp_path / "out" / "run-001.jsonl", "declaration")
    assert [(each["layer"], len(b64decode(each["state"]))) for each in declared] == [(25, 2 * 576)] * 5
    assert len({each["state"] for each in declared}) == 5
    assert not json.loads((tmp_path / "out" / "results.json").read_text())["failures"]
