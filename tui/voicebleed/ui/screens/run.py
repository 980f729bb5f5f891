"""The layout that live runs and replays share, and the frame loop that keeps it current."""

from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll

from voicebleed.record.errors import VoicebleedError
from voicebleed.ui.drawing import bars
from voicebleed.ui.drawing.lines import BOLD, plain, spread
from voicebleed.ui.drawing.panels import PANELS
from voicebleed.ui.drawing.verdict import padded, verdict
from voicebleed.ui.keys import key
from voicebleed.ui.options import ViewOptions
from voicebleed.ui.routes import Failed
from voicebleed.ui.screens.base import FRAME_SECONDS, BaseScreen
from voicebleed.ui.state.board import Board
from voicebleed.ui.themes import Inks
from voicebleed.ui.widgets.canvas import Canvas
from voicebleed.ui.widgets.dialogue import Dialogue
from voicebleed.ui.widgets.meters import MeterWall

# Below each height of terminal: the rows that the verdict and the meters get.
_ROWS = ((15, 1, 1), (22, 2, 4), (30, 4, 6), (40, 4, 9), (46, 4, 12), (10_000, 4, 14))
_ROOM_FOR_A_PANEL = 120


class RunScreen(BaseScreen):
    # Actions that would show an anchor, a meter or an edit.
    NOT_WHEN_BLIND: ClassVar = {
        *("panel", "presenter", "inspect", "anchors", "jump", "compare"),
        *("edit", "restore", "swap", "probe", "sampling", "survey", "proposition", "answers"),
    }
    BINDINGS: ClassVar[list[BindingType]] = [
        key("1", "panel('Adoption')", "Look", "Adoption panel: who took up whose words", "adoption"),
        key("2", "panel('Breakdown')", "Look", "Breakdown panel: what changed in each voice"),
        key("3", "panel('Meaning')", "Look", "Meaning panel: topic, and likeness between turns"),
        key("4", "panel('Codes')", "Code", "Codes panel: every code, memo and bookmark"),
        key("P", "presenter", "Look", "Presenter view: large meters, little else"),
    ]

    def __init__(self, board: Board, options: ViewOptions) -> None:
        super().__init__()
        self.board, self.options = board, options
        self.unsent: dict[str, str] = {}
        self.panel: str | None = None
        self.presenting = options.presenter
        self.dialogue, self.meters = Dialogue(board), MeterWall(board)
        self.status = Canvas(self._draw_status, id="status")
        self.side = VerticalScroll(Canvas(self._draw_panel), id="side", can_focus=False)
        self._verdict_rows = 4
        self._scored = 0
        self._drawn_tail: object = None

    @property
    def mode(self) -> str:
        raise NotImplementedError

    @property
    def total_turns(self) -> int | None:
        raise NotImplementedError

    def state(self, inks: Inks) -> tuple[str, Style]:
        raise NotImplementedError

    def advance(self) -> bool:
        """Move on by a frame. True if more has changed than the turn being spoken and the status line."""
        raise NotImplementedError

    @property
    def settled(self) -> bool:
        """Whether everything in view has been measured and drawn."""
        return self.board.scores.idle and self._scored == self.board.scores.version

    @property
    def panel_covers_dialogue(self) -> bool:
        return self.panel is not None and self.size.width < _ROOM_FOR_A_PANEL

    def compose(self) -> ComposeResult:
        yield Canvas(self._draw_header, id="header")
        with Horizontal(id="body"):
            with Vertical(id="main"):
                yield Canvas(self._draw_verdict, id="verdict")
                yield self.meters
                yield self.dialogue
            yield self.side
        yield from self.under_dialogue()
        yield self.status
        yield self.key_bar()

    def under_dialogue(self) -> ComposeResult:
        yield from ()

    def on_mount(self) -> None:
        self.lay_out()
        self.set_interval(FRAME_SECONDS, self.frame)

    def on_unmount(self) -> None:
        self.board.scores.close()

    def on_resize(self) -> None:
        self.lay_out()

    def frame(self) -> None:
        scores = self.board.scores
        changed = self.advance()
        if isinstance(scores.failure, VoicebleedError):
            self.app.post_message(Failed(scores.failure))
        if not self.is_current:
            return
        if changed or self._scored != scores.version:
            self._scored = scores.version
            self.redraw()
        elif self._tail() != self._drawn_tail:
            self.dialogue.redraw()
            self.status.redraw()
        self._drawn_tail = self._tail()

    def lay_out(self) -> None:
        height = self.app.size.height
        presenting = self.presenting and not self.board.blind
        self._verdict_rows, self.meters.rows = next(rows[1:] for rows in _ROWS if height < rows[0])
        self.meters.position_rows = 2 if height < 30 else 3 if height < 40 else 5
        if presenting:
            self._verdict_rows = min(self._verdict_rows, 3 if height < 36 else 4)
            chrome = self._verdict_rows + (2 if height < 36 else 5)
            self.meters.rows = max(height - chrome - max(height // 4, 4), 1)
        if self.board.blind and self.panel != "Codes":
            self.panel = None
        self.set_class(presenting, "presenting")
        self.set_class(self.board.blind, "blind")
        self.set_class(height >= 36, "tall")
        self.set_class(self.panel is not None, "with-panel")
        self.set_class(self.app.size.width < _ROOM_FOR_A_PANEL, "narrow")
        self.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        """None keeps a key bound but idle, so that pressing it can be answered."""
        hidden = self.board.blind and action in self.NOT_WHEN_BLIND and parameters != ("Codes",)
        return None if hidden else True

    def on_key(self, event: events.Key) -> None:
        if (active := self.active_bindings.get(event.key)) and not active.enabled:
            self.app.clear_notifications()
            self.notify("Not in blind mode: it would give away an anchor or a meter. B leaves blind mode.")

    def action_panel(self, name: str) -> None:
        was, self.panel = self.panel, None if self.panel == name else name
        if self.panel == "Meaning":
            self.board.scores.request_meaning()
        self.side.scroll_home(animate=False)
        if was and self.panel:
            self.side.query_one(Canvas).redraw()
        else:
            self.lay_out()

    def action_presenter(self) -> None:
        self.presenting = not self.presenting
        self.lay_out()

    def action_back(self) -> None:
        """One step at a time: a panel, a selection or search, a filter, the presenter view, the screen."""
        board = self.board
        if self.panel:
            self.panel = None
        elif board.selected or board.query or self.dialogue.place:
            board.selected, board.query = None, ""
            self.dialogue.follow()
        elif board.only:
            board.only = None
        elif self.presenting:
            self.presenting = False
        else:
            super().action_back()
            return
        self.lay_out()

    def _tail(self) -> object:
        return self.board.draft, self.board.status

    def _draw_header(self, inks: Inks, width: int) -> list[Text]:
        note_rows = 0 if self.presenting or self.size.height < 15 else 1 if self.size.height < 36 else 2
        return bars.header(self.board, self.mode, inks, width, note_rows)

    def _draw_verdict(self, inks: Inks, width: int) -> list[Text]:
        lines = verdict(self.board, inks, width, self._verdict_rows)
        # Blank rows keep the meters still as the sentence changes length. A small screen spares one fewer.
        least = (
            1 if self.board.blind else self._verdict_rows - (self._verdict_rows > 3 and self.size.height < 30)
        )
        return padded(lines, least)

    def _draw_status(self, inks: Inks, width: int) -> list[Text]:
        return [bars.status(self.board, *self.state(inks), self.total_turns, inks, width)]

    def _draw_panel(self, inks: Inks, width: int) -> list[Text]:
        if self.panel is None:
            return []
        title = spread(plain(self.panel, inks.event + BOLD), plain("esc closes", inks.muted), width)
        return [title, *PANELS[self.panel](self.board, inks, width)]
