import numpy as np
import pytest

from tests.measures.talk import baseline, talk
from voicebleed.measures.meaning import Meaning
from voicebleed.measures.readings import Collapse
from voicebleed.record.events import Launch
from voicebleed.record.settings import Speaker

TOPICS = ("sea", "cake", "tax", "moss", "jazz", "golf")


def by_topic(texts):
    rows = np.array([[text.count(topic) + 1e-6 for topic in TOPICS] for text in texts])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def about(*topics):
    return [f"remark number {index} is all about {topic}" for index, topic in enumerate(topics)]


def test_without_an_encoder_jaccard_and_bleu_are_still_given():
    reading = Meaning(talk("The cat sat on the mat.", "the cat sat on a mat")).reading(2)
    assert reading.jaccard == pytest.approx(5 / 6)
    assert reading.bleu == pytest.approx((5 / 6 * 3 / 5 * 2 / 4 * 1 / 3) ** 0.25)
    assert (reading.cosine, reading.displacement) == (None, {"Maud": None, "Sam": None})


def test_a_first_or_empty_turn_has_no_likeness():
    meaning = Meaning(talk("sea", "", "sea", "sea"), by_topic)
    assert [meaning.reading(turn).cosine for turn in range(5)] == [None, None, None, None, pytest.approx(1)]
    assert meaning.overall().bleu == 1


def test_only_the_speaker_who_changes_the_subject_is_displaced():
    own = about(*TOPICS[:4])
    run = talk(*about("sea", "golf", "cake", "golf"), before=[baseline("Maud", *own), baseline("Sam", *own)])
    displacement = Meaning(run, by_topic).reading(4).displacement
    assert displacement["Maud"] == 0
    assert displacement["Sam"] > 0.5


def test_first_turns_stand_in_for_a_transcript_but_a_log_waits_for_its_baseline():
    texts = about(*TOPICS[:4], "golf", "golf")
    assert Meaning(talk(*texts, names=["Sam"]), by_topic).reading(6).displacement["Sam"] > 0.5
    log = talk(*texts, names=["Sam"], before=[Launch(speakers=(Speaker(name="Sam"),))])
    assert Meaning(log, by_topic).reading(6).displacement["Sam"] is None


def test_a_paraphrase_loop_is_at_risk_and_no_more_and_clears():
    meaning = Meaning(talk(*about("tax", *["sea"] * 6, "jazz")), by_topic)
    warnings = [meaning.warning(turn, Collapse()) for turn in range(9)]
    assert [warning.level for warning in warnings] == ["clear"] * 5 + ["at_risk"] * 3 + ["clear"]
    assert {(warning.onset, warning.paraphrase) for warning in warnings[5:8]} == {(3, True)}
    collapsed = Collapse("collapsed", 4, "sea")
    assert meaning.warning(7, collapsed) == collapsed
