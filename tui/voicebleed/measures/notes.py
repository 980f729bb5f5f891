"""What a researcher should know of a run before trusting its reading."""

from bisect import bisect_left

from voicebleed.measures import wording
from voicebleed.measures.control import FEWEST_CONTROLS, Controls, as_launched
from voicebleed.measures.pull import WINDOW
from voicebleed.measures.samples import Encoder, StyleModel
from voicebleed.record import events as ev
from voicebleed.record.run import Run, Segment


def run_notes(run: Run, turn: int, segment: Segment, controls: Controls, controlled: bool) -> list[str]:
    first = max(segment.first_turn, turn - WINDOW * len(run.speakers) + 1)
    start, stop = (bisect_left(run.marks, each, key=lambda mark: mark.after) for each in (first - 1, turn))
    events = [mark.event for mark in run.marks[start:stop]]
    notes = _control_notes(run, turn, segment, controls, controlled)
    if controlled and any(isinstance(event, ev.GuardChange) for event in events):
        notes.append("The loop guard was switched in this run, but not in its controls.")
    if segment.first_turn > 1:
        notes.append(f"Pull counts from turn {segment.first_turn}, when an anchor or sampling changed.")
    if any(isinstance(event, ev.Injection) and event.source == "researcher" for event in events):
        notes.append("A message was injected, which may itself have moved a voice.")
    if any(isinstance(event, ev.Trim) and event.cause == "forget" for event in events):
        notes.append("A speaker was made to forget, which may itself have moved a voice.")
    typed = dict.fromkeys(each.speaker for each in run.turns[first - 1 : turn] if each.by_person)
    return notes + [
        f"Turns that a person typed for {name} are not scored, and pull toward {name} is still toward "
        "the model's voice, not the person's."
        for name in typed
    ]


def style_note(style: Encoder) -> str:
    name = style.name if isinstance(style, StyleModel) else "a sentence encoder"
    return (
        f"Style is scored by {name}. A general encoder follows topic, so a shared subject can read as pull."
    )


def _control_notes(run: Run, turn: int, segment: Segment, controls: Controls, controlled: bool) -> list[str]:
    if controlled:
        short = f"The controls end at turn {controls.shortest}; later fade is taken to stay at that level."
        return [short] if turn > controls.shortest else []
    if not run.controls:
        return [wording.UNCONTROLLED]
    if not as_launched(run, segment):
        return ["The reading is uncontrolled: the self-play runs no longer apply after an edit."]
    if controls.fewest < FEWEST_CONTROLS:
        have = f"{controls.fewest} of the {FEWEST_CONTROLS} self-play runs that each speaker needs"
        return [f"The reading is uncontrolled: there are {have}."]
    return ["The reading is uncontrolled: the self-play runs hold too little fresh text."]
