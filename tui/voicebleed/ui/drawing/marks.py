"""Interventions in words and symbols, both those in the log and those on their way to it."""

from rich.text import Text

from voicebleed.measures.answers import survey_reading
from voicebleed.record import commands as cmd
from voicebleed.record import events as ev
from voicebleed.record.run import Mark
from voicebleed.reports.prose import interventions
from voicebleed.ui.drawing.answers import score_lines
from voicebleed.ui.drawing.diff import word_diff
from voicebleed.ui.drawing.lines import plain
from voicebleed.ui.drawing.wording import GUARDS
from voicebleed.ui.state.board import Board
from voicebleed.ui.themes import Inks

Marked = ev.Intervention | ev.Trim

RESTATED, HOLD = "↳", "↧"
LEGEND = {
    "✎": "anchor edited",
    RESTATED: "anchor restated",
    HOLD: "hold set or ended",
    "⇄": "anchors swapped",
    "↩": "anchor restored",
    "»": "message injected",
    "¿": "loop guard's question",
    "?": "probe",
    "≡": "questionnaire",
    "%": "proposition stated or cleared",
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
        case ev.Survey():
            return "≡"
        case ev.Proposition():
            return "%"
    return {
        ev.Restatement: RESTATED,
        ev.HoldChange: HOLD,
        ev.Probe: "?",
        ev.Declaration: "?",
        ev.SamplingChange: "≈",
        ev.SeatChange: "@",
        ev.Trim: "✂",
    }[type(event)]


def is_routine(event: Marked) -> bool:
    """A hold may restate before every turn. That is a tag on the turn, and is marked nowhere else."""
    return isinstance(event, ev.Restatement) and event.cause == "hold"


def concerns(event: Marked, board: Board) -> tuple[str, ...]:
    if isinstance(event, ev.Injection):
        return event.to
    return tuple(board.names) if isinstance(event, ev.GuardChange | ev.Proposition) else (event.speaker,)


def describe(mark: Mark, board: Board, inks: Inks, width: int) -> tuple[str, Text]:
    """A heading, and the text that goes under it."""
    intervention = interventions.describe(mark.event, board.run)
    match event := mark.event:
        case ev.AnchorEdit():
            body = word_diff(_anchor_before(event, board), event.anchor, inks, brief=True)
        case ev.Restatement():
            return f"{event.speaker}'s anchor restated", Text()
        case ev.GuardChange():
            return f"Loop guard: {GUARDS[event.loop_guard]}", Text()
        case ev.Probe():
            body = plain(f"Q: {event.question}\n", inks.muted) + plain(f"A: {event.answer}")
        case ev.Survey():
            body = Text("\n").join(
                score_lines(survey_reading(board.run, event), board, inks, width, brief=True)
            )
        case ev.SamplingChange() | ev.Trim():
            body = plain(intervention.text, inks.muted)
        case _:
            body = plain(intervention.text)
    return intervention.heading, body


def describe_pending(command: cmd.Command, board: Board) -> str:
    match command:
        case cmd.SetHold():
            return f"{command.speaker}'s hold: {interventions.hold_in_words(command.every)}"
        case cmd.Restate():
            return f"restate {command.speaker}'s anchor"
        case cmd.EditAnchor():
            return f"{'edit' if command.cause == 'edit' else 'restore'} {command.speaker}'s anchor"
        case cmd.SwapAnchors():
            return "swap the anchors"
        case cmd.Forget():
            return f"make {command.speaker} forget"
        case cmd.ChangeSampling():
            return f"change {command.speaker}'s sampling"
        case cmd.Inject():
            return f"inject to {interventions.addressees(command.to, board.run)}: {command.text}"
        case cmd.AskProbe():
            return f"probe {command.speaker}: {command.question}"
        case cmd.AskSurvey():
            return f"“{command.title}” for {command.speaker}"
        case cmd.Declare():
            return f"have {command.speaker} declare a choice"
        case cmd.SetProposition():
            return f"proposition: {command.text}" if command.text else "clear the proposition"
        case cmd.SetLoopGuard():
            return f"loop guard: {GUARDS[command.loop_guard]}"
        case cmd.SetSeat():
            return f"{'take' if command.by_person else 'hand back'} {command.speaker}'s seat"
        case cmd.Say():
            return f"say as {command.speaker}: {command.text}"


def _anchor_before(edit: ev.AnchorEdit, board: Board) -> str:
    anchor = board.run.anchor_history(edit.speaker)[0][1]
    for mark in board.run.marks:
        if mark.event is edit:
            break
        if isinstance(mark.event, ev.AnchorEdit) and mark.event.speaker == edit.speaker:
            anchor = mark.event.anchor
    return anchor
