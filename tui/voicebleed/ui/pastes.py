"""A paste arrives as it was copied.

Textual reads an escape code inside a paste as key presses, and sends those ahead of the rest. So coloured terminal
output would be garbled in an anchor, and outside a box its letters would be obeyed.
"""

from collections.abc import Iterator

from textual import events
from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.message import Message


class PasteParser(XTermParser):
    """Textual is shown each paste's brackets, and nothing between them."""

    # Either bracket may be split between two reads.
    _recent = ""
    _pasted: str | None = None

    def feed(self, data: str) -> Iterator[Message]:
        if not data:
            yield from super().feed(data)
        while data:
            if self._pasted is None:
                seen, bracket, rest = (self._recent + data).partition(BRACKETED_PASTE_START)
                yield from super().feed(data[: len(data) - len(rest)])
                self._recent, self._pasted = (
                    ("", "") if bracket else (seen[-len(BRACKETED_PASTE_START) :], None)
                )
            else:
                self._pasted, bracket, rest = (self._pasted + data).partition(BRACKETED_PASTE_END)
                if bracket:
                    yield from (each for each in super().feed(bracket) if not isinstance(each, events.Paste))
                    yield events.Paste(self._pasted.replace("\0", ""))
                    self._pasted = None
            data = rest


def keep_pastes_whole() -> None:
    from textual.drivers import linux_driver

    # The driver, which is also macOS's, has no hook for its parser.
    linux_driver.XTermParser = PasteParser  # type: ignore[attr-defined]
