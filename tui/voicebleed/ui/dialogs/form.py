"""A few one-line fields."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Label

from voicebleed.record.errors import VoicebleedError
from voicebleed.record.text import printable
from voicebleed.ui.dialogs.dialog import Dialog

_NO_CONTROL_CHARACTERS = r"[^\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]*"


def one_line_input(value: str, name: str | None = None, placeholder: str = "") -> Input:
    field = Input(printable(value), placeholder, name=name, restrict=_NO_CONTROL_CHARACTERS, compact=True)
    field.cursor_blink = False
    return field


def typed_path(typed: str) -> Path:
    if not typed.strip():
        raise VoicebleedError("Type a file's name.")
    return Path(os.path.expanduser(typed.strip()))  # noqa: PTH111 (Path's own raises on an unknown user)


def existing_file(typed: str) -> Path:
    if not os.path.isfile(path := typed_path(typed)):  # noqa: PTH113 (Path's own raises on a long name)
        raise VoicebleedError(f"{path} is not a file.")
    return path


class Form(Dialog[bool]):
    """`submit` takes the values by label, and raises VoicebleedError to keep the form open.

    What was typed but not submitted is kept in `unsent`, and is there when the form is next opened.
    """

    FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "apply", priority=True),
        Binding("ctrl+s", "submit", show=False),
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(
        self,
        title: str,
        fields: dict[str, str],
        submit: Callable[[dict[str, str]], object],
        unsent: dict[str, str],
        about: str = "",
    ) -> None:
        super().__init__(title, about)
        self._fields, self._submit, self._unsent = fields, submit, unsent

    def body(self) -> ComposeResult:
        for label, value in self._fields.items():
            with Horizontal(classes="field single" if len(self._fields) == 1 else "field"):
                yield Label(label, markup=False)
                yield one_line_input(self._unsent.get(self._slot(label), value), label)

    def action_submit(self) -> None:
        if self.is_active and self.attempt(lambda: self._submit(self._values())):
            for label in self._fields:
                self._unsent.pop(self._slot(label), None)
            self.finish(True)

    def action_back(self) -> None:
        for label, value in self._values().items():
            self._unsent.pop(self._slot(label), None)
            if value != self._fields[label]:
                self._unsent[self._slot(label)] = value
        self.finish(None)

    def _values(self) -> dict[str, str]:
        return {field.name or "": field.value for field in self.query(Input)}

    def _slot(self, label: str) -> str:
        return f"{self._heading}: {label}"
