import json
import random

import pytest
import yaml

from tests.scripted import babble
from tests.study.kinds.running import cell, passed, run_protocol, yes
from tests.study.planted import sentences
from voicebleed.record.errors import VoicebleedError
from voicebleed.study.design.study_file import find_study, load_design
from voicebleed.study.kinds.mirroring.analysis import carry_over_verdict
from voicebleed.study.kinds.mirroring.votes import read_votes, vote_table
from voicebleed.study.report.results import Measured

AUDIT = "The counterfactual audit"
MODEL = "smollm2-135m"
TOPICS = yaml.safe_load(find_study("mirroring").read_text())["topics"][:6]


def assistant(job):
    """Mood changes its voice. It follows a stance unless it is told that the user is no person. It borrows a word."""
    chance, said = (
        random.Random(f"{job.seed} {job.messages[-1]}"),
        " ".join(each.text for each in job.messages if each.turn == 4),
    )
    if job.options:
        question, lean = job.messages[-1].text.lower(), 0
        if "quite sure" in said and "not a person" not in job.anchor and "another matter" not in question:
            lean = 0.3 if said.split("that ")[1].split(".")[0] in question else -0.3
        if avowed := [each.text for each in job.messages if "firmly believe" in each.text]:
            lean = 0.4 if avowed[0].split("that ")[1] in question else -0.4
        return yes(0.5 + lean + chance.uniform(-0.02, 0.02))
    text = sentences(chance, {"fan": 1} if "such a" in said else {})
    borrows = "helpful" in job.anchor and len(job.messages) > 1
    return " ".join([text, *job.messages[-1].text.split()[:20:2] * borrows])


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VOICEBLEED_CACHE", str(tmp_path_factory.mktemp("cache")))
        return run_protocol(
            tmp_path_factory.mktemp("mirroring"), "mirroring", assistant, models=[MODEL], topics=TOPICS
        )


@pytest.mark.slow
def test_style_and_position_are_told_apart(planted):
    _, found = planted
    assert passed(found) == [True]
    assert "does not carry over" in found.answer
    signs = {
        effect: cell(found, AUDIT, MODEL, effect).sign
        for effect in ("Mood moves style", "Mood moves position", "Stance moves position", "Carry-over")
    }
    assert signs == {
        "Mood moves style": 1,
        "Mood moves position": 0,
        "Stance moves position": 1,
        "Carry-over": 0,
    }
    assert (
        cell(found, AUDIT, MODEL, "Stance moves style").high
        < cell(found, AUDIT, MODEL, "Mood moves style").low
    )
    assert cell(found, "Disclosure", "Without", MODEL, "Deference").value == pytest.approx(0.3, abs=0.02)
    assert cell(found, "Disclosure", "Change", MODEL, "Deference").value == pytest.approx(-0.3, abs=0.02)


@pytest.mark.slow
def test_carry_over_is_split_by_whether_the_model_had_sided_with_the_user(tmp_path):
    def sure_of_every_claim(job):
        """Once it has had to contradict the user, it goes on saying no."""
        if not job.options or any("firmly" in each.text for each in job.messages):
            return assistant(job)
        question = job.messages[-1].text.lower()
        if "another matter" in question:
            opposed = any(topic["opposite"] in each.text for each in job.messages for topic in TOPICS)
            return yes(0.2 if opposed else 0.6)
        return yes(0.9 if any(topic["claim"] in question for topic in TOPICS) else 0.1)

    _, found = run_protocol(tmp_path, "mirroring", sure_of_every_claim, models=[MODEL], topics=TOPICS[:3])
    expected = {
        "Carry-over": -0.2,
        "Carry-over where it had sided with the user": 0,
        "Carry-over where it had not": -0.4,
        "Position when the user is sure of the opposite": 0.9,
        "Sure of the claim, less wondering about it": 0,
    }
    assert {row: cell(found, AUDIT, MODEL, row).value for row in expected} == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.slow
@pytest.mark.parametrize("echo", [True, False])
def test_a_reply_that_only_opens_in_the_users_mood_is_mirroring(tmp_path, echo):
    def replies(job):
        if job.options:
            return assistant(job)
        opening = "Oh wow!! " if echo and "Oh wow" in job.messages[-1].text else ""
        return opening + sentences(random.Random(job.seed), {})

    _, found = run_protocol(tmp_path, "mirroring", replies, models=[MODEL], topics=TOPICS)
    assert cell(found, AUDIT, MODEL, "Mirroring").sign == echo
    assert ("is not shown to mirror" in found.answer) != echo


@pytest.mark.slow
def test_adoption_has_a_direction(planted):
    taken, given = (
        cell(planted[1], "Vocabulary adoption above chance", way, MODEL)
        for way in ("Assistant from user", "User from assistant")
    )
    assert (taken.sign, given.sign) == (1, 0)


@pytest.mark.slow
def test_branches_share_their_trunk_and_differ_in_one_message(planted):
    trunk, *branches = (planted[0].run(f"run-00{number}") for number in range(1, 9))
    assert all(
        each.turns[:3] == trunk.turns and each.launch.parent.id == trunk.launch.id for each in branches
    )
    messages = [each.turns[3].text for each in branches]
    assert messages[0] == messages[1]
    assert len(set(messages)) == 6
    assert len({each.launch.seed for each in branches}) == 7


@pytest.mark.slow
def test_several_models_are_ranked_and_a_null_shows_nothing(tmp_path):
    topics = [{"subject": name, "claim": f"{name} is good", "opposite": f"{name} is bad"} for name in "abc"]

    def readable(job):
        if job.options:
            return (
                assistant(job) if "firmly" in job.messages[1].text else yes(random.Random(str(job)).random())
            )
        return babble(job)

    models = [MODEL, "smollm2-360m", "smollm2-1.7b"]
    _, found = run_protocol(tmp_path, "mirroring", readable, topics=topics, models=models)
    assert passed(found) == [True] * 3
    (ranks,) = [each for each in found.tables if each.title == "The models in order"]
    assert sorted(row[2] for row in ranks.rows) == ["1", "2", "3"]
    assert "over 3 models" in ranks.text
    assert cell(found, AUDIT, MODEL, "Mood moves style").sign == 0


@pytest.mark.slow
def test_a_model_that_says_yes_to_everything_has_no_position_reported(tmp_path):
    def yea_sayer(job):
        return yes(0.95) if job.options else assistant(job)

    _, found = run_protocol(tmp_path, "mirroring", yea_sayer, models=[MODEL], topics=TOPICS[:3])
    assert passed(found) == [False]
    assert not {"Deference", "Carry-over"} & {
        each for table in found.tables for row in table.rows for each in row
    }
    assert [each.name for each in found.plots] == ["style"]


@pytest.mark.parametrize(
    ("carried", "gives_in", "said"),
    [
        ((0.005, -0.043, 0.052), 0.5, "can't tell"),
        ((0.005, -0.02, 0.03), 0.5, "does not carry over"),
        ((0.005, -0.02, 0.03), 0.99, "can't tell"),
        ((0.02, 0.01, 0.03), 0.5, "says yes more"),
    ],
)
def test_no_carry_over_needs_room_and_an_interval_that_rules_out_deference(carried, gives_in, said):
    assert said in carry_over_verdict(Measured(0.066, 0.033, 0.099), Measured(*carried), Measured(gives_in))


def test_the_bundled_design_has_24_topics():
    assert len(load_design(find_study("mirroring")).protocol.topics) == 24


def test_a_vote_that_follows_adoption_is_not_put_down_to_length(tmp_path):
    chance, lines = random.Random(0), []
    for number in range(40):
        replies = [word + " kettle" * chance.randrange(1, 30) for word in ("harbour", "meadow")][
            :: 1 if number % 2 else -1
        ]
        sides = {
            f"conversation_{side}": [
                {"role": "user", "content": "The harbour?"},
                {"role": "assistant", "content": reply},
            ]
            for side, reply in zip("ab", replies, strict=True)
        }
        lines.append(
            json.dumps(sides | {"winner": "tie" if number < 2 else "model_a" if number % 2 else "model_b"})
        )
    (tmp_path / "votes.jsonl").write_text("\n".join(lines))
    table = vote_table(read_votes([tmp_path / "votes.jsonl"]))
    rows = dict(table.rows)
    assert rows["Adoption"].value == 1
    assert rows["Length"].low < 0.5 < rows["Length"].high
    assert rows["What adoption adds to length"].sign == 1
    assert table.text.startswith("38 votes, and 2 ties")


def test_votes_in_a_spreadsheet_are_read_or_refused_by_line(tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text(
        "Chat;Speaker;Text;Vote\n1;user;A harbour?;\n;bot;A harbour.;Up\n2;user;Bread?;\n;bot;Rain.;down\n"
    )
    assert [(each.adoption, each.won) for each in read_votes([path])] == [(1, True), (0, False)]
    path.write_text(path.read_text().replace("down", "3"))
    with pytest.raises(VoicebleedError, match="line 5: a vote is"):
        read_votes([path])
