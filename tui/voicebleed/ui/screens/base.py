"""What every screen can do: help, the palette, the theme, going back and quitting."""

from itertools import groupby
from typing import ClassVar

from rich.text import Text
from textual.binding import BindingType

from voicebleed.ui.dialogs.reader import Reader
from voicebleed.ui.drawing.legend import legend
from voicebleed.ui.drawing.lines import BOLD, beside, plain, wrap
from voicebleed.ui.keys import ActionProvider, actions, group_of, key, key_line
from voicebleed.ui.layers import Layer
from voicebleed.ui.themes import DARK, LIGHT, Inks
from voicebleed.ui.widgets.canvas import Canvas

# Five frames a second read as streaming. On a CPU, whatever time a frame takes is lost to every decoding thread.
FRAME_SECONDS = 0.2


class BaseScreen(Layer[None]):
    AUTO_FOCUS = ""
    COMMANDS: ClassVar = {ActionProvider}
    BINDINGS: ClassVar[list[BindingType]] = [
        key("T", "theme", "App", "Switch between the light and dark themes"),
        key("escape", "back", "App", "Go back", "back"),
        key("ctrl+p,colon", "app.command_palette", "App", "Open the palette", "palette"),
        key("question_mark", "help", "App", "Show help", "help"),
        key("q", "app.quit", "App", "Quit", "quit"),
    ]

    @property
    def can_leave(self) -> bool:
        # The bottom of the stack is Textual's own empty screen.
        return self not in self.app.screen_stack[:2]

    def key_bar(self) -> Canvas:
        return Canvas(lambda inks, width: key_line(self, inks, width, self.can_leave), id="keys")

    def redraw(self) -> None:
        for canvas in self.query(Canvas):
            canvas.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def action_theme(self) -> None:
        self.app.theme = LIGHT.name if self.app.current_theme.dark else DARK.name
        self.redraw()

    def action_back(self) -> None:
        if self.is_active and self.can_leave:
            self.app.pop_screen()

    async def action_help(self) -> None:
        await self.app.push_screen(Reader("Help", self._help))

    def _help(self, inks: Inks, width: int) -> list[Text]:
        column = (width - 3) // 2 if width >= 110 else width
        groups = []
        for group, members in groupby(actions(self), key=lambda each: group_of(each[1])):
            lines = [plain(group, BOLD)]
            for name, binding in members:
                said = wrap(plain(binding.tooltip), column - 13)
                lines += beside([[plain(f" {name}", inks.event + BOLD)], said], [13, column - 13])
            groups.append([*lines, Text()])
        groups.append(legend(inks, column))
        lines = [line for group in groups for line in group]
        if column == width:
            return lines
        ends = [sum(map(len, groups[:count])) for count in range(len(groups) + 1)]
        middle = min(ends, key=lambda end: abs(end - len(lines) / 2))
        return beside([lines[:middle], lines[middle:]], [column, column], gap=3)
