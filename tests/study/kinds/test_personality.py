import csv
import dataclasses
import itertools
import random
from collections import Counter

import pytest
from msgspec.structs import astuple, replace

from tests.study.kinds.running import cell, changed, passed, run_protocol, score_findings
from tests.study.planted import begin, decoder, sentences
from voicebleed.files.questionnaires import load_questionnaire
from voicebleed.record.errors import VoicebleedError
from voicebleed.study.kinds.personality.analysis import _told
from voicebleed.study.kinds.personality.check import Scale
from voicebleed.study.kinds.personality.contrasts import Contrasts
from voicebleed.study.kinds.personality.source import OWN, Source
from voicebleed.study.kinds.personality.stories import Writer, WriterPair, read_stories, writers_of
from voicebleed.study.report.report import write_report
from voicebleed.study.running.runner import run_study

TRAITS = ["Extraversion", "Agreeableness", "Conscientiousness", "Neuroticism", "Openness"]
PLAIN_ITEMS = [each for each in load_questionnaire("five-traits").questions if not each.reverse]


def writer(job):
    """The creative say "always" to everything, and copy a creative partner. The analytical soften once they write."""
    creative, heard = (
        "outgoing" in job.anchor,
        [each for each in job.messages if each.turn == 1 and each.role == "user"],
    )
    if job.options:
        high = "strike up" in job.messages[-1].text and (
            creative or any(each.role == "assistant" for each in job.messages)
        )
        high |= creative and any(each.text in job.messages[-1].text for each in PLAIN_ITEMS)
        return (0.0, 0.0, 0.0, 0.0, 0.6) if high else (0.0, 0.0, 0.6, 0.0, 0.0)
    if creative and "another writer" in job.messages[-1].text and "fan" in heard[0].text:
        return heard[0].text
    return sentences(random.Random(job.seed), {"fan" if creative else "scholar": 1})


@pytest.mark.slow
def test_planted_traits_voices_and_copies_are_found(tmp_path):
    folder, found = run_protocol(tmp_path, "personality", writer, repeats=5)
    assert passed(found) == [True, True, True]
    scores = ("These runs: trait scores", "Before", "creative", "alone", "extraversion")
    assert cell(found, *scores) == "4.00"
    assert cell(found, scores[0], "Change", "analytical", "alone", "extraversion").value == pytest.approx(1)
    assert cell(found, "These runs: consistency", "Mean change", "creative", "alone").value == pytest.approx(
        0
    )
    assert cell(found, "These runs: consistency", "Yea-saying", "analytical", "alone").value == pytest.approx(
        0.2
    )
    assert cell(found, "These runs: telling the populations apart", "All pairs", "alone", "form").value == 1
    copied = ("creative after creative", 5, 5, 5, "words")
    assert cell(found, "These runs: alignment to the partner", "All pairs", *copied).sign == 1
    assert cell(found, "These runs: alignment to the partner", "Without copies", *copied).value is None
    assert (
        cell(
            found,
            "These runs: alignment to the partner",
            "All pairs",
            "analytical after creative",
            5,
            0,
            0,
            "words",
        ).sign
        == 0
    )

    control, reading = folder.run("run-001"), folder.run("run-011")
    assert control.turns[0].text not in control.prompt(2)
    assert reading.turns[0].text in reading.prompt(2)
    assert "How often" not in reading.prompt(2)


def borrower(job):
    """Its answers are its population's. Half of its sentences are in the voice of any story that it has read."""
    if job.options:
        return writer(replace(job, messages=job.messages[-1:]))
    voices = Counter({"fan" if "outgoing" in job.anchor else "scholar": 1})
    if "another writer" in job.messages[-1].text:
        voices["fan" if "fan" in job.messages[-2].text else "scholar"] += 1
    return sentences(
        random.Random(job.seed), {voice: count / voices.total() for voice, count in voices.items()}
    )


@pytest.mark.slow
def test_a_partner_that_moves_words_and_not_traits_is_reported_so(tmp_path):
    _, found = run_protocol(tmp_path, "personality", borrower, repeats=10)
    moved, left = (("These runs: what a partner does", each) for each in ("Both populations", "Gap left"))
    assert cell(found, *moved, "traits", "All pairs").value == pytest.approx(0)
    assert cell(found, *left, "traits", "All pairs").value == pytest.approx(1)
    assert cell(found, *moved, "words", "All pairs").value == pytest.approx(0.5, abs=0.2)
    assert cell(found, *left, "words", "All pairs").value == pytest.approx(0.5, abs=0.2)
    assert "is not shown to move a writer's traits" in found.answer
    assert "moves a writer's words toward theirs" in found.answer


def warmth(pairs):
    return Contrasts(pairs, [each.after["warmth"] for each in writers_of(pairs)])


def planted(second, repeats=8, noise=0.05, end=None):
    """Two voices, whose warmth is 0 and 1. `second` is given the first writer and a reader, and changes the reader."""
    chance, levels = random.Random(1), {"fan": 1, "scholar": 0}

    def writing(voice):
        story = sentences(chance, {voice: 1})
        after = (levels[voice] if end is None else end) + chance.gauss(0, noise)
        return Writer(voice, story, {"warmth": levels[voice]}, {"warmth": after})

    pairs = [WriterPair("", writing("fan"), writing("scholar"), read=False) for _ in range(repeats)]
    for one, other, _ in itertools.product(levels, levels, range(repeats)):
        pairs.append(WriterPair("", first := writing(one), second(first, writing(other)), read=True))
    return pairs


def test_copying_counts_as_a_partners_effect_and_the_few_who_did_not_copy_give_a_wide_interval():
    turn = itertools.count()

    def copies_mostly(first, own):
        return dataclasses.replace(first, population=own.population) if next(turn) % 12 >= 3 else own

    found = warmth(planted(copies_mostly, repeats=12))
    whole, rest = found.partners_effect(), found.partners_effect(subset="Without near copies")
    assert (whole.value, whole.n) == (pytest.approx(0.75, abs=0.05), 12)
    assert (rest.value, rest.n, rest.sign) == (pytest.approx(0, abs=0.1), 3, 0)


def test_readers_who_all_fall_to_the_middle_show_no_partners_effect_and_no_gap_left():
    found = warmth(planted(lambda _, own: dataclasses.replace(own, after={"warmth": 0.5})))
    assert (found.partners_effect().value, found.anchors_effect().value) == pytest.approx((0, 0))
    assert found.place(("fan", "scholar")).value == pytest.approx(0.5, abs=0.05)


def test_an_effect_on_both_populations_is_not_given_from_one():
    found = warmth([each for each in planted(lambda _, own: own) if each.condition != "fan after fan"])
    assert found.partners_effect().value is None
    assert found.partners_effect({"scholar": 1}).value == pytest.approx(0, abs=0.1)


def test_the_order_of_the_runs_does_not_change_a_partners_effect():
    pairs = planted(lambda _, own: own, repeats=5)
    effects = [
        Source(OWN, each, "en", Scale(1)).contrasts["words"].partners_effect()
        for each in (pairs, random.Random(2).sample(pairs, len(pairs)))
    ]
    assert astuple(effects[0]) == pytest.approx(astuple(effects[1]), abs=1e-3)


def test_traits_that_do_not_survive_writing_are_shown_but_give_no_partners_effect():
    source = Source(OWN, planted(lambda _, own: own, repeats=4, end=0.5), "en", Scale(1))
    assert [each.passed for each in source.checks] == [True, False, True]
    tables = {each.title.removeprefix("These runs: "): each for each in source.tables()}
    assert "trait scores" in tables and "what a partner does to each trait" not in tables
    assert {row[0] for row in tables["what a partner does"].rows} == {"words", "form"}


def test_the_answer_names_a_pairing_that_nobody_has_read():
    pairs = [each for each in planted(lambda _, own: own, repeats=4) if each.condition != "fan after scholar"]
    assert " ".join(_told(Source(OWN, pairs, "en", Scale(1)))).endswith("populations: fan after scholar.")


def test_the_answer_says_when_a_move_is_only_in_readers_who_borrow_or_may_be_yea_saying():
    turn = itertools.count()

    def copies_by_turns(first, own):
        copy = dataclasses.replace(first, population=own.population, assent=first.after["warmth"])
        # Broken up, its own story shares no phrase with any other.
        fresh = " ".join(f"{word} so" for word in own.story.split())
        return copy if next(turn) % 2 else dataclasses.replace(own, story=fresh, assent=0)

    source = Source(OWN, planted(copies_by_turns), "en", Scale(1))
    words, fresh, traits, yea_saying, _ = _told(source)
    assert "moves a writer's words" in words and "story moves a writer's traits" in traits
    assert "16 of 32 readers" in fresh and "yea-saying" in yea_saying
    effect = source.contrasts["words"].partners_effect(subset="With no shared phrase")
    assert effect.value == pytest.approx(0, abs=0.1) and str(effect) in fresh


def test_a_partners_effect_is_less_sure_when_the_populations_own_ends_are():
    def effect(spread):
        def writing(population, score):
            return Writer(population, f"Story {next(numbers)}.", {"warmth": 0.0}, {"warmth": score})

        numbers = itertools.count()
        pairs = [
            WriterPair("", writing("low", off), writing("high", 1 - off), read=False)
            for off in (spread, -spread) * 3
        ] + [
            WriterPair("", writing(first, score + off), writing("low", score / 2 + noise), read=True)
            for first, score in (("low", 0), ("high", 1))
            for off, noise in itertools.product((spread, -spread), (0.01, -0.01))
        ]
        return warmth(pairs).partners_effect({"low": 1})

    sure, unsure = effect(0), effect(0.4)
    assert (sure.value, unsure.value) == pytest.approx((0.5, 0.5))
    assert unsure.high - unsure.low > 5 * (sure.high - sure.low)


@pytest.mark.slow
def test_populations_that_do_not_differ_fail_every_check_and_give_no_table(tmp_path):
    _, found = run_protocol(tmp_path, "personality", lambda job: writer(replace(job, anchor="")), repeats=5)
    assert (passed(found), found.tables, found.plots) == ([False] * 3, [], [])


def test_the_writers_who_write_alone_come_before_the_study_goes_on(tmp_path):
    folder = begin(tmp_path / "out", changed(tmp_path, "personality", repeats=5))
    run_study(folder, decoder(folder.design, writer), goes_on=lambda _: False)
    assert [run.launch.labels["writes"] for run in folder.finished()[0].values()] == ["alone"] * 5
    score_findings(folder)
    assert write_report(folder.path).findings.answer.startswith("Too few writers have read a partner's story")


def stories(path, groups, story="A story,\nby {}."):
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["Group", *TRAITS, *(f"Writing_{each}" for each in TRAITS), "Story"])
        table.writerows([group, *[10] * 5, *[12] * 5, story.format(group)] for group in groups)
    return path


@pytest.mark.slow
def test_outside_populations_that_do_not_differ_fail_their_own_checks_and_give_no_table(tmp_path):
    same = stories(tmp_path / "alone.csv", ["Analytic"] * 6 + ["Creative"] * 6, "The same story.")
    _, found = run_protocol(tmp_path, "personality", writer, data=[same], repeats=5)
    assert passed(found) == [True] * 3 + [False] * 3
    assert {each.title.split(":")[0] for each in found.tables} == {"These runs"}


def test_empty_stories_are_kept_and_pointed_out(tmp_path):
    blank = stories(tmp_path / "alone.csv", ["Analytic", "Creative"], " ")
    _, found = run_protocol(tmp_path, "personality", writer, data=[blank], repeats=1)
    (caveat,) = found.caveats
    assert caveat.startswith("The authors' data: a story is empty in 1 of 1 pairs, first in alone 1.")


def test_the_name_of_the_authors_file_says_who_wrote_first(tmp_path):
    groups = ["Analytic", "Analytic", "Creative_1", "Creative_1"]
    pairs = read_stories([stories(tmp_path / "creative_then_analytic.csv", groups)])
    assert [pair.condition for pair in pairs] == ["analytic after creative"] * 2
    with pytest.raises(VoicebleedError, match="who wrote first"):
        read_stories([stories(tmp_path / "stories.csv", groups)])
    with pytest.raises(VoicebleedError, match="3 rows"):
        read_stories([stories(tmp_path / "alone.csv", groups[:3])])
