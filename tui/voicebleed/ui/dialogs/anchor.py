"""The anchor editor. It opens over the meters, so the dialogue goes on in view below it."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, VerticalScroll

from voicebleed.record.personas import save_anchor
from voicebleed.record.settings import Speaker
from voicebleed.ui.dialogs.dialog import Dialog
from voicebleed.ui.drawing.diff import word_diff
from voicebleed.ui.drawing.lines import BOLD, counted, plain, wrap
from voicebleed.ui.themes import Inks
from voicebleed.ui.widgets.canvas import Canvas
from voicebleed.ui.widgets.text_box import TextBox

_DIFF_LINES = 200


class AnchorEditor(Dialog[str]):
    """Gives the new anchor. A draft that was not applied is kept in `unsent[slot]`."""

    FOCUS = "TextBox"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "apply", "apply"),
        Binding("ctrl+l", "clear", "clear"),
        Binding("ctrl+r", "revert", "revert"),
        Binding("ctrl+o", "save_persona", "save to persona"),
    ]

    def __init__(
        self, speaker: Speaker, count_tokens: Callable[[str], int | None], unsent: dict[str, str], slot: str
    ) -> None:
        super().__init__(f"{speaker.name}'s anchor{' (your draft)' * (slot in unsent)}")
        self._speaker, self._count_tokens, self._unsent, self._slot = speaker, count_tokens, unsent, slot
        self._box = TextBox(unsent.get(slot, speaker.anchor))
        self._count, self._diff = Canvas(self._draw_count), Canvas(self._draw_diff)
        self._tokens: dict[str, int | None] = {}
        self._compared: str | None = None

    def body(self) -> ComposeResult:
        with Container(id="sides"):
            yield self._box
            with VerticalScroll(id="diff", can_focus=False):
                yield self._count
                yield self._diff

    def on_mount(self) -> None:
        self._box.move_to_end()
        self.catch_up()
        # On a timer, so that neither counting nor comparing stands between a key and its letter.
        self.set_interval(0.2, self.catch_up)

    def catch_up(self) -> None:
        text = self._box.text
        if text != self._compared or None in self._tokens.values():
            wanted = (self._speaker.anchor, text)
            self._tokens = {each: self._tokens.get(each) or self._count_tokens(each) for each in wanted}
            self._count.redraw()
        if text != self._compared:
            self._compared = text
            self._diff.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "save_persona" or self._speaker.persona_file is not None

    def action_apply(self) -> None:
        self._unsent.pop(self._slot, None)
        self.finish(self._box.text)

    def action_clear(self) -> None:
        self._box.clear()

    def action_revert(self) -> None:
        self._box.replace(self._speaker.anchor, (0, 0), self._box.document.end)

    def action_save_persona(self) -> None:
        path = self._speaker.persona_file or ""
        if self.attempt(lambda: save_anchor(path, self._box.text)):
            self.notify(f"Saved to {path}. ctrl+s applies it to this run.")

    def action_back(self) -> None:
        self._unsent.pop(self._slot, None)
        if self._box.text != self._speaker.anchor:
            self._unsent[self._slot] = self._box.text
            self.notify("Not applied. Your draft is kept for next time.")
        self.finish(None)

    def _draw_count(self, inks: Inks, width: int) -> list[Text]:
        old, new = (self._tokens.get(each) for each in (self._speaker.anchor, self._box.text))
        if old is None or new is None:
            return [plain("Tokens are counted once the model is loaded.", inks.muted)]
        return [plain(counted(new, "token"), BOLD) + plain(f"  was {old:,}" * (old != new), inks.muted)]

    def _draw_diff(self, inks: Inks, width: int) -> list[Text]:
        return wrap(word_diff(self._speaker.anchor, self._box.text, inks), width, _DIFF_LINES)
