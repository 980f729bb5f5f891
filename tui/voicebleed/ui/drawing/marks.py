"""Interventions in words and symbols, both those in the log and those on their way to it."""

from rich.text import Text

from voicebleed.dialogue.guard import GUARD_NAMES
from voicebleed.record import commands as cmd
from voicebleed.record import events as ev
from voicebleed.record.run import Mark
from voicebleed.ui.drawing.diff import word_diff
from voicebleed.ui.drawing.lines import plain
from voicebleed.ui.state.board import Board
from voicebleed.ui.themes import Inks

Marked = ev.Intervention | ev.Trim

LEGEND = {
    "✎": "anchor edited",
    "⇄": "anchors swapped",
    "↩": "anchor restored",
    "»": "message injected",
    "¿": "loop guard's question",
    "?": "probe",
    "≈": "sampling changed",
    "⊙": "loop guard set on",
    "⊘": "loop guard set off",
    "@": "seat changed hands",
    "✂": "history cut",
}


def symbol(event: Marked) -> str:
    match event:
        case ev.AnchorEdit():
            return {"edit": "✎", "swap": "⇄", "restore": "↩"}[event.cause]
        case ev.Injection():
            return "»" if event.source == "researcher" else "¿"
        case ev.GuardChange():
            return "⊘" if event.loop_guard == "off" else "⊙"
    return {ev.Probe: "?", ev.SamplingChange: "≈", ev.SeatChange: "@", ev.Trim: "✂"}[type(event)]


def concerns(event: Marked, board: Board) -> tuple[str, ...]:
    if isinstance(event, ev.Injection):
        return event.to
    return tuple(board.names) if isinstance(event, ev.GuardChange) else (event.speaker,)


def describe(mark: Mark, board: Board, inks: Inks) -> tuple[str, Text]:
    """A heading, and the text that goes under it."""
    match event := mark.event:
        case ev.AnchorEdit():
            done = {"edit": "edited", "swap": "swapped", "restore": "restored"}[event.cause]
            change = word_diff(_anchor_before(event, board), event.anchor, inks, brief=True)
            return f"{event.speaker}'s anchor {done}", change
        case ev.Injection():
            sender = "Injected" if event.source == "researcher" else "Loop guard's question"
            return f"{sender} to {addressees(event.to, board)}", plain(event.text)
        case ev.Probe():
            asked = plain(f"Q: {event.question}\n", inks.muted)
            return f"Probe of {event.speaker}, off the record", asked + plain(f"A: {event.answer}")
        case ev.SamplingChange():
            return f"{event.speaker}'s sampling changed", plain(str(event.sampling), inks.muted)
        case ev.GuardChange():
            return f"Loop guard: {GUARD_NAMES[event.loop_guard]}", Text()
        case ev.SeatChange():
            return f"{'A person' if event.by_person else 'The model'} takes {event.speaker}'s seat", Text()
        case ev.Trim():
            lost = f"{event.speaker} no longer sees any turn before turn {event.first_kept}."
            return "Made to forget" if event.cause == "forget" else "Context full", plain(lost, inks.muted)


def describe_pending(command: cmd.Command, board: Board) -> str:
    match command:
        case cmd.EditAnchor():
            return f"{'edit' if command.cause == 'edit' else 'restore'} {command.speaker}'s anchor"
        case cmd.SwapAnchors():
            return "swap the anchors"
        case cmd.Forget():
            return f"make {command.speaker} forget"
        case cmd.ChangeSampling():
            return f"change {command.speaker}'s sampling"
        case cmd.Inject():
            return f"inject to {addressees(command.to, board)}: {command.text}"
        case cmd.AskProbe():
            return f"probe {command.speaker}: {command.question}"
        case cmd.SetLoopGuard():
            return f"loop guard: {GUARD_NAMES[command.loop_guard]}"
        case cmd.SetSeat():
            return f"{'take' if command.by_person else 'hand back'} {command.speaker}'s seat"
        case cmd.Say():
            return f"say as {command.speaker}: {command.text}"


def addressees(names: tuple[str, ...], board: Board) -> str:
    if len(names) > 1 and set(names) == set(board.names):
        return "both" if len(names) == 2 else "all"
    return ", ".join(names)


def _anchor_before(edit: ev.AnchorEdit, board: Board) -> str:
    anchor = board.run.anchor_history(edit.speaker)[0][1]
    for mark in board.run.marks:
        if mark.event is edit:
            break
        if isinstance(mark.event, ev.AnchorEdit) and mark.event.speaker == edit.speaker:
            anchor = mark.event.anchor
    return anchor
