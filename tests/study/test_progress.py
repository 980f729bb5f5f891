"""The time estimate and the progress bar, by a clock that moves only when the scripted model speaks."""

import itertools
import re
import time

import pytest

from tests.dialogue.test_engines import Scripted
from tests.scripted import babble
from tests.study.kinds.running import changed
from tests.study.planted import begin, decoder
from voicebleed.cli.main import main
from voicebleed.llm.engine import Capability
from voicebleed.llm.registry import PROVIDERS
from voicebleed.study.design.design import every_run
from voicebleed.study.design.study_file import load_design
from voicebleed.study.running.estimate import estimate_seconds
from voicebleed.study.running.runner import run_study

STUDY = "a: ann\nb: sam\nanchors: {ann: You are Ann., sam: You are Sam.}\nmodel: smollm2-135m\nturns: 6\n"


class Slow(Scripted):
    """Each reply takes `seconds`."""

    def __init__(self):
        super().__init__("0" * 64, Capability)
        self.now, self.seconds, self.replies = 0.0, 60, self._reply

    def _reply(self, job):
        self.now += self.seconds
        return babble(job)


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setitem(PROVIDERS, "", model := Slow())
    monkeypatch.setattr(time, "monotonic", lambda: model.now)
    return model


@pytest.fixture
def study(tmp_path):
    (tmp_path / "talk.yaml").write_text(STUDY + "repeats: 8\n")
    return tmp_path / "talk.yaml"


def estimate(study, **options):
    design = load_design(study)
    return estimate_seconds(design, every_run(design), None, **options)[0]


def shares(folder, stop_after=None):
    seen = []

    def follow(progress):
        seen.append(progress.share)
        if len(seen) == stop_after:
            raise KeyboardInterrupt

    try:
        run_study(folder, decoder(folder.design), follow)
    except KeyboardInterrupt:
        return seen, False
    return seen, True


@pytest.mark.parametrize("kind", ["crossed", "judged", "forked"])
def test_the_bar_carries_on_from_wherever_a_study_was_stopped(tmp_path, study, kind):
    topics = [{"subject": each, "claim": f"{each} is good", "opposite": f"{each} is bad"} for each in "ab"]
    if kind == "crossed":
        study.write_text(STUDY + "repeats: 2\ncontrol: true\n")
    elif kind == "judged":
        study = changed(tmp_path, "group", conditions=[{"name": "mixed"}], repeats=2, rounds=2)
    else:
        study = changed(tmp_path, "mirroring", models=["smollm2-135m"], topics=topics, repeats=1)
    folder, sittings, ended = begin(tmp_path / "out", study), [], False
    for stop_after in itertools.count(2, 2):
        seen, ended = shares(folder, stop_after)
        sittings.append(seen)
        if ended:
            break
    every = [share for seen in sittings for share in seen]
    assert len(sittings) > 2 and (every[0], every[-1]) == (0, 1)
    assert every == sorted(every)
    assert all(before[-1] == after[0] for before, after in itertools.pairwise(sittings))


def test_the_estimate_is_near_the_time_that_the_study_then_takes(model, study, tmp_path):
    expected, trial = estimate(study), model.now
    assert trial == 8 * model.seconds
    assert main(["study", str(study), "--out", str(tmp_path / "out")]) == 0
    assert expected == pytest.approx(model.now - trial, rel=0.2)


def test_a_questionnaire_that_every_repeat_begins_with_is_counted_once(model, tmp_path):
    def seconds(repeats):
        return estimate(changed(tmp_path, "personality", repeats=repeats), width=4)

    # A repeat's writers answer only after their stories, and the questionnaires are most of the work.
    assert seconds(2) - seconds(1) == pytest.approx(0.6 * seconds(1), rel=0.1)


def test_a_studys_own_turns_replace_the_trial_as_it_runs_and_for_the_next_command(
    model, study, tmp_path, capsys
):
    model.seconds = 6
    assert main(["study", str(study), "--dry-run"]) == 0
    assert "About 7 minutes" in capsys.readouterr().out
    model.seconds = 60
    main(["study", str(study), "--out", str(tmp_path / "out"), "--width", "8"])
    told = [int(each) for each in re.findall(r"about (\d+) minutes to go", capsys.readouterr().err)]
    assert told[0] == 7 and 24 <= max(told) <= 36, "24 minutes are left when three batches have been timed"
    model.engines.clear()
    # Its baselines are now in the cache, which leaves the turns.
    assert estimate(study) == pytest.approx(8 * 6 * 60)
    assert model.engines == []


def test_turns_on_disk_and_a_controls_typed_turns_take_no_time(model, study, tmp_path):
    run_study(begin(tmp_path / "first", study), decoder(load_design(study)))
    whole, folder = estimate(study), begin(tmp_path / "out", study)
    shares(folder, stop_after=35)
    assert len(folder.unfinished()) == 8 and 0 < estimate(study, folder=folder) < 0.7 * whole
    study.write_text(study.read_text() + "control: true\n")
    run_study(begin(tmp_path / "controlled", study), decoder(load_design(study)))
    assert estimate(study, width=8) == pytest.approx(2 * whole)
