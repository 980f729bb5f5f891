"""Moving through a dialogue, and looking closely at it."""

from bisect import bisect_left, bisect_right
from functools import partial
from typing import ClassVar

from textual.binding import Binding

from voicebleed.record.errors import VoicebleedError
from voicebleed.record.events import Answered, Position
from voicebleed.ui.actions.base import Actions, View
from voicebleed.ui.dialogs.alone import AloneReader
from voicebleed.ui.dialogs.choice import Reader, option
from voicebleed.ui.dialogs.form import Form
from voicebleed.ui.drawing import pages
from voicebleed.ui.drawing.answers import answers_page, answers_title
from voicebleed.ui.drawing.marks import is_routine
from voicebleed.ui.keys import key
from voicebleed.ui.state.board import PanelName
from voicebleed.ui.state.playback import Playback
from voicebleed.ui.widgets.canvas import Canvas, Drawing


class NavigateActions(Actions):
    NOT_WHEN_BLIND = ("panel", "presenter", "inspect", "anchors", "jump", "answers", "alone")
    BINDINGS: ClassVar[list[Binding]] = [
        key("A", "alone", "Look", "Hear each voice alone, beside what it says now", "hear alone"),
        key("D", "details", "Look", "Details view: intervals, noise, controls and settings", "details"),
        key("1", "panel('Adoption')", "Look", "Adoption panel: who took up whose words", "adoption"),
        key("2", "panel('Breakdown')", "Look", "Breakdown panel: what changed in each voice"),
        key("3", "panel('Meaning')", "Look", "Meaning panel: topic, and likeness between turns"),
        key(
            "6",
            "panel('Tracked words')",
            "Look",
            "Tracked words panel: each rate, and its baseline's",
            "tracked",
        ),
        key("P", "presenter", "Look", "Presenter view: the dialogue, the headline and one big reading each"),
        key("up,k", "select(-1)", "Move", "Select the turn before"),
        key("down,j", "select(1)", "Move", "Select the turn after"),
        key("pageup", "page(-1)", "Move", "Scroll up a page"),
        key("pagedown", "page(1)", "Move", "Scroll down a page"),
        key("shift+up", "nudge(-1)", "Move", "Scroll up a little, in the panel if one is open"),
        key("shift+down", "nudge(1)", "Move", "Scroll down a little, in the panel if one is open"),
        key("home", "first", "Move", "Scroll to the top"),
        key("end", "last", "Move", "Go to the end, and follow it"),
        key("g", "go_to", "Move", "Go to a turn by its number"),
        key("right_square_bracket", "jump(1)", "Move", "Jump to the next edit or warning"),
        key("left_square_bracket", "jump(-1)", "Move", "Jump to the previous edit or warning"),
        key("slash", "search", "Move", "Search the dialogue"),
        key("full_stop", "find(1)", "Move", "Find the next match"),
        key("comma", "find(-1)", "Move", "Find the previous match"),
        key("enter", "inspect", "Look", "Inspect the turn: its prompt, seed, sampling and features"),
        key("5", "answers", "Look", "Questionnaires and positions: each answer, and its exact prompts"),
        key("h", "anchors", "Look", "Read the anchors and their history"),
        key("o", "setup", "Look", "Overview: models, settings and every note"),
    ]

    def offers(self, action: str, parameters: tuple[object, ...]) -> bool:
        if (action, parameters) == ("panel", ("Tracked words",)):
            return bool(self.board.scores.track)
        if action == "alone":
            return self.board.live or bool(self.board.run.baselines)
        return action != "anchors" or bool(self.board.run.launch.speakers)

    def back(self) -> bool:
        """One step at a time: a panel, a selection or search, a filter, the presenter or details view."""
        board = self.board
        if board.panel:
            board.panel = None
        elif board.selected or board.query or self.view.dialogue.place:
            board.selected, board.query = None, ""
            self.view.dialogue.follow()
        elif board.only:
            board.only = None
        elif board.presenting:
            board.presenting = False
        elif board.details:
            board.details = False
        else:
            return False
        self.view.lay_out()
        return True

    def action_pick(self, turn: int) -> None:
        board = self.board
        board.selected = turn or None
        if turn not in board.listed():
            board.only = None
        self.view.dialogue.show(turn)
        self.view.redraw()

    def jump_to(self, turn: int) -> None:
        self.action_pick(turn)

    def action_panel(self, name: PanelName) -> None:
        board, view = self.board, self.view
        was, board.panel = board.panel, None if board.panel == name else name
        if board.panel == "Meaning":
            board.scores.request_meaning()
        view.side.scroll_home(animate=False)
        if was and board.panel:
            view.side.query_one(Canvas).redraw()
            view.dialogue.redraw()
        else:
            view.lay_out()

    def action_presenter(self) -> None:
        self.board.presenting = not self.board.presenting
        self.view.lay_out()

    def action_details(self) -> None:
        board = self.board
        board.details, board.presenting = board.presenting or not board.details, False
        self.view.lay_out()

    async def action_alone(self) -> None:
        board = self.board
        first = board.run.turns[board.focus - 1].speaker if board.focus else board.names[0]
        await self.app.push_screen(AloneReader(board, first))

    def action_select(self, step: int) -> None:
        if self.view.panel_covers_dialogue:
            self.action_nudge(step)
            return
        listed, in_view = self.board.listed(), self.view.dialogue.in_view
        if self.board.selected not in in_view and in_view:
            self.action_pick(in_view[-1 if step < 0 or self.view.dialogue.place is None else 0])
        elif (index := bisect_left(listed, self.board.focus) + step) >= len(listed):
            self.past_the_end()
        elif index >= 0 and listed[index]:
            self.action_pick(listed[index])
        else:
            self.view.dialogue.scroll_lines(-3)

    def past_the_end(self) -> None:
        self.action_last()

    def action_page(self, step: int) -> None:
        if self.view.panel_covers_dialogue:
            self.view.side.scroll_relative(y=step * (self.view.side.size.height - 1), animate=False)
        else:
            self.view.dialogue.scroll_lines(step * max(self.view.dialogue.size.height - 1, 1))

    def action_nudge(self, step: int) -> None:
        if self.board.panel:
            self.view.side.scroll_relative(y=step * 3, animate=False)
        else:
            self.view.dialogue.scroll_lines(step * 3)

    def action_first(self) -> None:
        self.board.selected = None
        self.view.dialogue.show(0, at_top=True)
        self.view.redraw()

    def action_last(self) -> None:
        self.board.selected = None
        self.view.dialogue.follow()
        self.view.redraw()

    async def action_go_to(self) -> None:
        def go(values: dict[str, str]) -> None:
            typed, last = values["turn"].strip().replace(",", ""), len(self.board.run.turns)
            if not (typed.isdecimal() and len(typed) < 12 and 1 <= int(typed) <= last):
                raise VoicebleedError(f"Type a number from 1 to {last:,}.")
            self.jump_to(int(typed))

        await self.app.push_screen(Form("Go to a turn", {"turn": ""}, go, self.unsent))

    def action_jump(self, step: int) -> None:
        board, warnings = self.board, self.board.scores.warnings()
        marked = (mark.after for mark in board.run.marks if not is_routine(mark.event))
        stops = sorted({*marked, *(warnings or ())})
        index = bisect_right(stops, board.focus) if step > 0 else bisect_left(stops, board.focus) - 1
        if 0 <= index < len(stops):
            self.jump_to(stops[index])
        elif warnings is None:
            self.app.notify("Still looking for warnings. Try again in a moment.")
        else:
            self.app.notify(f"No edit or warning {'after' if step > 0 else 'before'} turn {board.focus}.")

    async def action_search(self) -> None:
        def search(values: dict[str, str]) -> None:
            if values["find"] and not self._matches(values["find"]):
                raise VoicebleedError("No turn has that in it.")
            self.board.query = values["find"]
            if self.board.query:
                self.action_find(1)

        await self.app.push_screen(Form("Search", {"find": self.board.query}, search, self.unsent))

    def action_find(self, step: int) -> None:
        if not (matches := self._matches(self.board.query) if self.board.query else []):
            self.app.notify("Press / to search first.")
            return
        focus = self.board.focus
        index = (bisect_right(matches, focus) if step > 0 else bisect_left(matches, focus) - 1) % len(matches)
        self.jump_to(matches[index])
        self.app.clear_notifications()
        self.app.notify(f"Match {index + 1:,} of {len(matches):,}. Next is . and previous is ,", timeout=2)

    async def action_inspect(self) -> None:
        if turn := self.board.focus:
            await self._read(f"Turn {turn}", partial(pages.inspection, self.board, turn))

    async def action_answers(self) -> None:
        async def show(picked: tuple[int, Answered]) -> None:
            await self._read(answers_title(*picked), partial(answers_page, self.board, *picked))

        asked = self.board.asked(0, self.board.focus)
        if not asked:
            self.app.notify(
                "No questionnaire or position up to this turn. In a live run, t and M ask for them."
            )
        elif len(asked) == 1:
            await show(asked[0])
        else:
            options = []
            for each in asked:
                proposition = each[1].proposition if isinstance(each[1], Position) else ""
                options.append((option(answers_title(*each), proposition), each))
            await self.choose("Which answers?", options, show)

    async def action_anchors(self) -> None:
        await self._read("Anchors", partial(pages.anchor_history, self.board))

    async def action_setup(self) -> None:
        await self._read("Overview", partial(pages.setup, self.board))

    async def _read(self, title: str, drawing: Drawing) -> None:
        await self.app.push_screen(Reader(title, drawing, lambda: self.board.scores.version))

    def _matches(self, query: str) -> list[int]:
        wanted = query.lower()
        return [number for number, turn in enumerate(self.board.run.turns, 1) if wanted in turn.text.lower()]


class ReplayNavigateActions(NavigateActions):
    """In a replay the turns ahead are there already, and going to one moves the playback."""

    def __init__(self, view: View, playback: Playback) -> None:
        super().__init__(view)
        self._playback = playback

    def action_seek(self, turn: int) -> None:
        self._playback.seek(turn)
        super().action_last()

    def action_pick(self, turn: int) -> None:
        """Selecting stops the playback, so that the turn stays where it is."""
        self._playback.playing = False
        self._playback.seek(max(turn, self.board.shown))
        super().action_pick(turn)

    def jump_to(self, turn: int) -> None:
        self._playback.seek(turn)
        self.view.dialogue.follow()
        self.action_pick(turn)

    def past_the_end(self) -> None:
        if not self._playback.ended and not self.board.only:
            self.action_pick(self.board.shown + 1)

    def action_last(self) -> None:
        self.action_seek(len(self.board.run.turns))
