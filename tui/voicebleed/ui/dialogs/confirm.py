"""See what is about to be done, then do it or go back."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll

from voicebleed.ui.dialogs.dialog import Dialog
from voicebleed.ui.widgets.canvas import Canvas, Drawing


class Confirm(Dialog[bool]):
    """No letter does anything here, so stray typing that opened it stops at it."""

    FOCUS = "VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "confirm", "do it")]

    def __init__(self, title: str, about: str, change: Drawing) -> None:
        super().__init__(title, about)
        self._change = change

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Canvas(self._change)

    def action_confirm(self) -> None:
        self.finish(True)
