"""A widget that draws its own lines, and repaints only those that changed."""

from collections.abc import Callable

from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from voicebleed.ui.drawing.lines import CONSOLE
from voicebleed.ui.themes import DARK_INKS, LIGHT_INKS, Inks

Drawing = Callable[[Inks, int], list[Text]]


def inks_of(widget: Widget) -> Inks:
    return DARK_INKS if widget.app.current_theme.dark else LIGHT_INKS


class Canvas(Widget):
    """Shows what `drawing` gives for its width, and is as tall as that unless `FILLS` is set."""

    ALLOW_SELECT = False
    FILLS = False
    DEFAULT_CSS = "Canvas { height: 1; }"

    def __init__(self, drawing: Drawing | None = None, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.drawing = drawing
        self.lines: list[Text] = []
        self._strips: dict[int, Strip] = {}
        self._sized_for = 0

    @property
    def text(self) -> str:
        return "\n".join(line.plain for line in self.lines)

    def draw(self, inks: Inks, width: int) -> list[Text]:
        return self.drawing(inks, width) if self.drawing else []

    def redraw(self) -> None:
        width = self.size.width
        if width <= 0:
            return
        old, self.lines = self.lines, self.draw(inks_of(self), width)
        if len(old) != len(self.lines) and not self.FILLS:
            self.styles.height = max(len(self.lines), 1)
        changed = [
            y for y in range(max(len(old), len(self.lines))) if old[y : y + 1] != self.lines[y : y + 1]
        ]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def on_resize(self) -> None:
        # A change of height alone is most often the one that the last drawing asked for.
        if self.FILLS or self.size.width != self._sized_for:
            self._sized_for = self.size.width
            self._strips.clear()
            self.redraw()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def render_line(self, y: int) -> Strip:
        if y not in self._strips:
            segments = self.lines[y].render(CONSOLE) if y < len(self.lines) else ()
            strip = Strip(segments).adjust_cell_length(self.size.width)
            self._strips[y] = strip.apply_style(self.rich_style)
        return self._strips[y]
