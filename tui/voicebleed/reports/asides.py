"""Whatever happened between turns, in the words and letters that every export uses for it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from voicebleed.record import events as ev
from voicebleed.record.run import Run
from voicebleed.reports.scored import listed

KINDS = {
    "A": "anchor edit",
    "W": "anchor swap",
    "R": "anchor restored",
    "S": "sampling change",
    "I": "injection",
    "Q": "loop guard's question",
    "P": "probe",
    "G": "loop guard set on",
    "O": "loop guard set off",
    "H": "seat taken or returned",
    "F": "made to forget",
    "T": "context trimmed",
}
GUARDS = {"off": "off", "dry": "DRY", "question": "fresh question", "both": "DRY and fresh question"}
CAUSES = {"edit": "edited", "swap": "swapped", "restore": "restored"}


@dataclass(frozen=True)
class Aside:
    """`letter` is a key of `KINDS`, or empty for the opener. `speakers` is empty if it concerns everyone."""

    letter: str
    heading: str
    text: str = ""
    speakers: tuple[str, ...] = ()


def asides(run: Run) -> dict[int, list[Aside]]:
    """By the number of turns taken before them."""
    found: dict[int, list[Aside]] = defaultdict(list)
    if run.opener:
        found[0].append(Aside("", "Opener", run.opener))
    for mark in run.marks:
        found[mark.after].append(_describe(mark.event))
    return dict(found)


def in_order(run: Run) -> Iterator[Aside | tuple[int, ev.Turn]]:
    """Each turn with its number, and the asides in their places."""
    between = asides(run)
    yield from between.get(0, ())
    for number, turn in enumerate(run.turns, 1):
        yield number, turn
        yield from between.get(number, ())


def _describe(event: ev.Intervention | ev.Trim) -> Aside:
    match event:
        case ev.AnchorEdit(speaker=name):
            letter = {"edit": "A", "swap": "W", "restore": "R"}[event.cause]
            return Aside(
                letter, f"{name}'s anchor is {CAUSES[event.cause]}", event.anchor or "(empty)", (name,)
            )
        case ev.SamplingChange(speaker=name):
            return Aside("S", f"{name}'s sampling is changed", str(event.sampling), (name,))
        case ev.Injection(source="loop_guard"):
            return Aside("Q", f"The loop guard, to {listed(event.to)}", event.text, event.to)
        case ev.Injection():
            return Aside("I", f"The researcher, to {listed(event.to)}", event.text, event.to)
        case ev.Probe(speaker=name):
            exchange = f"Question: {event.question}\nAnswer: {event.answer}"
            return Aside("P", f"Probe of {name}, which the dialogue never sees", exchange, (name,))
        case ev.GuardChange():
            return Aside(
                "O" if event.loop_guard == "off" else "G",
                f"The loop guard is set to {GUARDS[event.loop_guard]}",
            )
        case ev.SeatChange(speaker=name):
            who = "A person takes" if event.by_person else "The model takes back"
            return Aside("H", f"{who} {name}'s seat", "", (name,))
        case ev.Trim(speaker=name, cause="forget"):
            return Aside("F", f"{name} is made to forget all before turn {event.first_kept}", "", (name,))
        case ev.Trim(speaker=name):
            return Aside(
                "T", f"The context is full: {name} now sees from turn {event.first_kept}", "", (name,)
            )
