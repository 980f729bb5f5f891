"""Pull as seen from across a room: a bar that reaches toward the partner, and large numerals."""

from rich.style import Style
from rich.text import Text

from voicebleed.measures.readings import Estimate
from voicebleed.ui.themes import Inks

# Three pixels by five, a row to a word.
_PIXELS = {
    "0": "### #.# #.# #.# ###",
    "1": ".#. ##. .#. .#. ###",
    "2": "### ..# ### #.. ###",
    "3": "### ..# .## ..# ###",
    "4": "#.# #.# ### ..# ..#",
    "5": "### #.. ### ..# ###",
    "6": "### #.. ### #.# ###",
    "7": "### ..# ..# ..# ..#",
    "8": "### #.# ### #.# ###",
    "9": "### #.# ### ..# ###",
    "%": "#.# ..# .#. #.. #.#",
    "−": "... ... ### ... ...",
    "?": "### ..# .## ... .#.",
}
_HALVES = {"..": " ", "#.": "▀", ".#": "▄", "##": "█"}


def gauge(pull: Estimate | None, width: int, ink: Style, inks: Inks, leftward: bool = False) -> Text:
    """The whole width is the way to the partner. Solid up to the value, shaded to its interval's end."""
    shares = (pull.value, pull.high) if pull else (0, 0)
    value, high = sorted(max(0, min(round(share * width), width)) for share in shares)
    bar = "█" * value + "░" * (high - value)
    rest = ("·" * (width - high), inks.faint)
    return Text.assemble(rest, (bar[::-1], ink)) if leftward else Text.assemble((bar, ink), rest)


def numerals(number: str, ink: Style, large: bool = False) -> list[Text]:
    """Three rows high, or five if large."""
    rows = [".".join(row) for row in zip(*(_PIXELS[each].split() for each in number), strict=True)]
    if large:
        return [Text.assemble((row.replace("#", "██").replace(".", "  "), ink)) for row in rows]
    rows.insert(0, "." * len(rows[0]))
    pairs = (zip(upper, lower, strict=True) for upper, lower in zip(rows[::2], rows[1::2], strict=True))
    return [Text.assemble(("".join(_HALVES[up + down] for up, down in pair), ink)) for pair in pairs]
