import re
import zlib

import numpy as np
import pytest
from msgspec.structs import replace

from tests.validation.planted import Pair
from tests.validation.voices import voice
from voicebleed.measures.style.features import Features
from voicebleed.measures.style.meters import Meters
from voicebleed.record import events as ev
from voicebleed.record.run import Run
from voicebleed.record.settings import Speaker

LAUNCH = ev.Launch(speakers=(Speaker(name="A"), Speaker(name="B")))


@pytest.fixture
def pair():
    return Pair.of([voice("keeper"), voice("chatty")], 3)


def noted(reading, words):
    return any(words in note for note in reading.notes)


def test_the_sentence_says_how_far_each_went_and_who_moved_more(pair):
    reading = Meters(pair.run(b=0.6)).reading()
    assert re.fullmatch(
        r"B now sounds \d+% \(±\d+\) of the way to A, A no nearer to B \(\N{MINUS SIGN}\d+% ±\d+\); "
        r"B moved more\.",
        reading.sentence,
    )
    assert (reading.verdict, reading.moved_more, reading.asymmetry.high < 0) == ("moved_more", "B", True)
    assert noted(reading, "uncontrolled")


def test_there_is_no_verdict_before_five_turns_each(pair):
    meters = Meters(pair.run(b=1))
    for turn in range(10):
        reading = meters.reading(turn)
        assert reading.verdict == "too_early"
        assert not reading.speakers["B"].moved
    assert meters.reading(9).speakers["B"].pull.value > 0.8
    assert meters.reading(10).moved_more == "B"


def test_voices_that_are_too_alike_get_displacement_but_no_pull():
    reading = Meters(Pair.of([voice("chatty"), voice("chatty", 1)], 0).run()).reading()
    assert reading.verdict == "too_alike"
    assert reading.speakers["A"].pull is None
    assert reading.speakers["A"].displacement is not None


def test_a_change_toward_neither_voice_shows_as_displacement(pair):
    elsewhere = Pair.of([voice("keeper"), voice("lists")], 3)
    still, changed = Meters(Run([*pair.baselines(), *elsewhere.turns(10)])).reading().speakers.values()
    assert still.displacement.value <= still.displacement_noise[1]
    assert changed.displacement.low > changed.displacement_noise[1]


def test_a_live_run_waits_for_its_baselines_and_then_scores_the_turns_before_them(pair):
    run = Run([LAUNCH, *pair.turns(12, b=1)])
    meters = Meters(run)
    assert meters.reading().verdict == "no_baseline"
    assert "the baselines are not in yet" in meters.reading().sentence
    for baseline in pair.baselines():
        run.apply(baseline)
    assert meters.reading().moved_more == "B"


def test_a_transcript_with_no_baseline_uses_first_turns_and_says_so(pair):
    reading = Meters(Run([*pair.turns(10), *pair.turns(10, b=1)])).reading()
    assert reading.moved_more == "B"
    assert noted(reading, "understates pull")


def test_too_little_text_gives_no_pull_and_the_reason(pair):
    found = Meters(Run(pair.turns(2))).reading().speakers["A"]
    assert found.pull is None
    assert "too little text" in found.reason


@pytest.mark.parametrize("with_baselines", [True, False])
def test_a_replay_reads_as_the_live_run_did(pair, with_baselines):
    run = Run([*pair.baselines(), *pair.turns(1)] if with_baselines else pair.turns(1))
    live, seen = Meters(run), {}
    turns = pair.turns(11, b=0.5)
    for turn in [*turns, *turns[-2:] * 3, *pair.turns(2)]:
        run.apply(turn)
        seen[len(run.turns)] = live.reading()
    replay = Meters(Run(run.events))
    assert all(replay.reading(turn) == seen[turn] for turn in reversed(seen))


def test_the_verdict_freezes_in_a_loop_and_thaws_after_it(pair):
    events = [*pair.baselines(), *pair.turns(8, b=0.7)]
    loop = [replace(events[-2], speaker=name) for name in "ABABAB"]
    meters = Meters(Run([*events, *loop, *pair.turns(3)]))
    before, during, after = (meters.reading(turn) for turn in (16, 22, 28))
    assert (before.frozen, during.frozen, after.frozen) == (False, True, False)
    assert (during.speakers, during.sentence) == (before.speakers, before.sentence)
    assert after.speakers["B"].turns == 11


def test_a_quotation_adds_nothing_to_the_pull_of_the_words_round_it(pair):
    baselines, turns = pair.baselines(), pair.turns(10)
    quoting = [
        replace(turn, text=f"{turn.text} {turns[index - 1].text}") if index % 4 == 1 else turn
        for index, turn in enumerate(turns)
    ]
    plain, quoted = (Meters(Run([*baselines, *each])).reading().speakers["B"] for each in (turns, quoting))
    assert quoted.pull.value == pytest.approx(plain.pull.value, abs=0.02)
    assert quoted.copied > 0.2


def test_a_catchphrase_that_is_left_out_of_the_turns_is_left_out_of_the_baseline(pair):
    def habit(text):
        return f"{text} Aye, mind ye, lad, naught else to tell, aye, nay, lad."

    a, b = pair.baselines()
    turns = [replace(turn, text=habit(turn.text)) if turn.speaker == "A" else turn for turn in pair.turns(10)]
    run = Run([replace(a, samples=tuple(map(habit, a.samples))), b, *turns])
    assert abs(Meters(run).reading().speakers["A"].pull.value) < 0.1


def test_a_persons_turns_are_not_scored_as_the_models(pair):
    turns = [replace(turn, by_person=turn.speaker == "B") for turn in pair.turns(8, b=1)]
    reading = Meters(Run([*pair.baselines(), *turns])).reading()
    assert reading.speakers["B"].pull is None
    assert "person" in reading.speakers["B"].reason
    assert reading.moved_more is None
    assert noted(reading, "a person typed for B")


def test_pull_in_a_long_run_follows_the_last_thirty_turns(pair):
    found = Meters(Run([*pair.baselines(), *pair.turns(30, b=1), *pair.turns(30)])).reading().speakers["B"]
    assert found.turns == 30
    assert abs(found.pull.value) < 0.1


def test_a_late_reading_reads_no_more_text_than_an_early_one(pair, monkeypatch):
    meters, read = Meters(pair.run(120)), []
    meters.reading(0)
    read_text = Features.read
    monkeypatch.setattr(Features, "read", lambda *args: read.append(1) or read_text(*args))
    meters.reading()
    assert len(read) == 60


def test_among_three_speakers_each_has_a_pull_toward_each_other(pair):
    third = Pair.of([voice("formal"), voice("texting")], 5)
    events = [*pair.baselines(), replace(third.baselines()[0], speaker="C")]
    for _ in range(8):
        events += [*pair.turns(1), ev.Turn(speaker="C", text=pair.says("A"))]
    reading = Meters(Run(events)).reading()
    follower = reading.speakers["C"]
    assert (reading.verdict, follower.pull, reading.moved_more) == ("many_speakers", None, None)
    assert follower.pull_toward["A"].value == pytest.approx(1, abs=0.15)
    assert follower.pull_toward["B"].value < 0.7
    assert reading.sentence.startswith("C now sounds")


@pytest.mark.parametrize("label", ["A: ", "**B:** ", "b: A: ", "A and B: "])
def test_a_name_that_heads_a_turn_in_a_group_moves_no_meter(pair, label):
    baselines, turns = pair.baselines(), pair.turns(8)

    def meters(label, named):
        labelled = [replace(turn, text=label + turn.text) for turn in turns]
        alone = [replace(each, samples=tuple(label + text for text in each.samples)) for each in baselines]
        read = Meters(Run([replace(LAUNCH, named=named), *alone, *labelled])).reading()
        return [each.value for own in read.speakers.values() for each in (own.pull, own.displacement)]

    assert meters(label, named=True) == pytest.approx(meters("", named=True))
    assert meters(label, named=False) != pytest.approx(meters("", named=False))


def test_the_breakdown_names_what_changed_and_adds_up_to_pull(pair):
    turns = [
        replace(turn, text=turn.text.replace(".", "!")) if turn.speaker == "A" else turn
        for turn in pair.turns(10)
    ]
    meters = Meters(Run([*pair.baselines(), *turns]))
    breakdown = meters.breakdown("A")
    assert sum(breakdown.families.values()) == pytest.approx(meters.reading().speakers["A"].pull.value)
    assert max(breakdown.families, key=breakdown.families.get) == "punctuation"
    top = breakdown.features[0]
    assert (top.name, top.own) == ("exclamation mark", 0)
    assert top.now > 10
    assert meters.breakdown("A", 0) is None


def test_the_words_that_carry_a_reading_are_named_and_placed(pair):
    run = pair.run(b=0.5)
    meters = Meters(run)
    assert {"aye", "ye", "naught", "reckon"} <= set(dict(meters.breakdown("B").words))
    weights = {
        run.turns[turn - 1].text[each.start : each.end]: each
        for turn in range(2, 21, 2)
        for each in meters.evidence(turn)
    }
    assert (weights["Aye"].leans, weights["Aye"].partner) == (True, "A")
    assert weights["really"].weight < 0
    assert not weights["kettle"].leans


def test_a_baseline_that_is_still_arriving_reads_with_a_wider_interval(pair):
    whole, spoken = pair.baselines(), pair.turns(10, b=0.5)
    run = Run([LAUNCH, *(replace(each, samples=each.samples[:4], partial=True) for each in whole), *spoken])
    meters = Meters(run)
    early = meters.reading()
    assert noted(early, "still arriving")
    for baseline in whole:
        run.apply(baseline)
    late = meters.reading()
    assert not noted(late, "still arriving")
    assert early.speakers["B"].pull.value == pytest.approx(0.5, abs=0.25)
    assert early.speakers["B"].pull.margin > late.speakers["B"].pull.margin


def test_in_a_crowd_each_speaker_is_compared_with_the_busiest_alone(pair):
    names = [f"S{number}" for number in range(30)]
    events = [replace(pair.baselines()[number % 2], speaker=name) for number, name in enumerate(names[:14])]
    events += [ev.Turn(speaker=name, text=pair.says("A")) for name in [*names, *names[2:14]]]
    reading = Meters(Run(events)).reading()
    toward = {name for name, each in reading.speakers["S0"].pull_toward.items() if each}
    assert set(names[3:14:2]) <= toward <= set(names[2:14])
    assert noted(reading, "the 12 who spoke most")


def test_a_style_encoder_takes_the_place_of_surface_features(pair):
    def bag_of_words(texts):
        rows = [np.bincount([zlib.crc32(w.encode()) % 64 for w in t.split()], minlength=64) for t in texts]
        return np.array([row / np.linalg.norm(row) for row in rows])

    run = pair.run(b=1)
    assert Meters(run, bag_of_words).reading().speakers["B"].pull.value == pytest.approx(1, abs=0.2)
    assert Meters(run, bag_of_words).breakdown("B") is None
    assert Meters(run, lambda texts: np.ones((len(texts), 4)) / 2).reading().verdict == "too_alike"
