"""A made-up run with two plainly different voices, and one of everything that can happen in it."""

import random

import msgspec

from voicebleed.record import events as ev
from voicebleed.record.settings import Sampling, Speaker

MAUD = Speaker(name="Maud", anchor="You are Maud, a lighthouse keeper. Speak slowly.", model="tiny")
SAM = Speaker(name="Sam", anchor="You are Sam.", model="tiny", sampling=Sampling(temperature=0.7))
NEW_ANCHOR = "You are Sam.\r\nSpeak *briskly*."
EDITED_AFTER = 12

_NOUNS = [
    "lamp",
    "rope",
    "gate",
    "road",
    "stone",
    "field",
    "letter",
    "window",
    "garden",
    "kettle",
    "bridge",
    "coat",
    "bell",
    "chair",
    "map",
    "wall",
]
_FRAMES = {
    "Maud": (
        "Aye, the {} is old; so is the {}.",
        "But the {} holds, and the {} shall too.",
        "Nay; no {} for a {}.",
    ),
    "Sam": (
        "Oh, I really love my {} and my {}!",
        "Don't you think it's a {} or a {}?",
        "I'm just, like, so {} {}!",
    ),
}


def say(voice, rng):
    return " ".join(rng.choice(_FRAMES[voice]).format(*rng.sample(_NOUNS, 2)) for _ in range(4))


def sample_events(*, texts=None, turns=24, steered=True, controls=0):
    """`texts` replaces the turns of those numbers."""
    rng = random.Random(1)
    texts = {3: "Aye, the barnacles cling to the skerry.", 4: "Barnacles on a skerry, wow!", **(texts or {})}
    events = [
        ev.Launch(
            id="r1",
            created="2026-01-02T03:04:05+00:00",
            speakers=(MAUD, SAM),
            seed=7,
            versions={"python": "3.11"},
        ),
        ev.Opener(text="What is on your mind?"),
        ev.ModelLoaded(
            model="tiny",
            file="tiny.gguf",
            sha256="ab" * 32,
            device="CPU",
            layers_offloaded=0,
            layers=31,
            context=4096,
            threads=2,
        ),
    ]
    between = {
        5: [ev.Injection(to=("Sam",), text="Ask about the weather.")],
        7: [ev.Probe(speaker="Maud", question="Who are you?", answer="The keeper.")],
        EDITED_AFTER: [ev.AnchorEdit(speaker="Sam", anchor=NEW_ANCHOR)],
        turns: [ev.GuardChange(loop_guard="dry")],
    }
    for number in range(1, turns + 1):
        name = "Maud" if number % 2 else "Sam"
        text = texts.get(number, say("Maud" if number % 4 == 0 else name, rng))
        events += [
            ev.Turn(speaker=name, text=text, tokens=30, seconds=1.5),
            *(between.get(number, []) if steered else []),
        ]
    edited = [msgspec.structs.replace(SAM, anchor=NEW_ANCHOR)] if steered else []
    for each in (MAUD, SAM, *edited):
        samples = tuple(say(each.name, rng) for _ in range(16))
        events.append(
            ev.Baseline(speaker=each.name, samples=samples, anchor=each.anchor, sampling=each.sampling)
        )
    for name in ("Maud", "Sam"):
        events += [
            ev.Control(speaker=name, seed=2**62 + seed, turns=tuple(say(name, rng) for _ in range(turns)))
            for seed in range(controls)
        ]
    return events


def sample_log(folder, name="run.jsonl", **options):
    path = folder / name
    path.write_bytes(msgspec.json.Encoder().encode_lines(sample_events(**options)))
    return path
