"""Where a person in a speaker's seat types."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult

from voicebleed.ui.dialogs.message import MessageBox
from voicebleed.ui.drawing.lines import BOLD, one_line
from voicebleed.ui.themes import Inks
from voicebleed.ui.widgets.canvas import Canvas

SLOT = "say"


class SeatBox(MessageBox):
    """It stays open between turns, so that typing ahead is never taken for commands."""

    def __init__(
        self, say: Callable[[str], None], situation: Callable[[], str], unsent: dict[str, str]
    ) -> None:
        title = "Your seat. For the other keys, escape first; then Y hands it back"
        super().__init__(title, lambda text, _: say(text), unsent, SLOT)
        unsent.pop(SLOT, None)
        self._situation, self._line = situation, Canvas(self._draw_situation)

    def body(self) -> ComposeResult:
        yield self._line
        yield self._box

    def on_mount(self) -> None:
        self.set_interval(0.2, self.catch_up)

    def catch_up(self) -> None:
        """A turn that the run would not take comes back, ahead of whatever has been typed since."""
        if self.is_active and (returned := self._unsent.pop(SLOT, "")):
            self._box.insert(returned + "\n" * bool(self._box.text), (0, 0))
        self._line.redraw()

    def action_send(self) -> None:
        if self.is_active and self.attempt(self._deliver):
            self._box.clear()

    def action_back(self) -> None:
        self.catch_up()
        super().action_back()

    def _draw_situation(self, inks: Inks, width: int) -> list[Text]:
        return [one_line(self._situation(), inks.event + BOLD)]
