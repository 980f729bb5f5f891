"""Light and dark themes. Speakers take Okabe and Ito's colour-blind-safe hues, and a shape each."""

from dataclasses import dataclass

from rich.style import Style
from textual.theme import Theme

SHAPES = "●◆■▲▼◉◈▣"


@dataclass(frozen=True, eq=False)
class Inks:
    """The styles of everything that is drawn by hand."""

    speakers: tuple[Style, ...]
    muted: Style
    faint: Style
    event: Style
    warning: Style
    alarm: Style
    coded: Style
    band: Style

    def speaker(self, seat: int) -> Style:
        return self.speakers[seat % len(self.speakers)]


def _inks(
    speakers: str, *, muted: str, faint: str, event: str, warning: str, alarm: str, coded: str, band: str
) -> Inks:
    return Inks(
        tuple(Style(color=color) for color in speakers.split()),
        muted=Style(color=muted),
        faint=Style(color=faint),
        event=Style(color=event),
        warning=Style(color=warning),
        alarm=Style(color=alarm),
        coded=Style(bgcolor=coded, underline=True),
        band=Style(bgcolor=band),
    )


def _theme(name: str, *, dark: bool, text: str, grounds: str, accent: str, muted: str, alarm: str) -> Theme:
    background, surface, panel = grounds.split()
    return Theme(
        name=name,
        dark=dark,
        primary=accent,
        accent=accent,
        error=alarm,
        foreground=text,
        background=background,
        surface=surface,
        panel=panel,
        variables={
            "text-muted": muted,
            "block-cursor-background": accent,
            "block-cursor-foreground": background,
            "scrollbar": muted,
            "scrollbar-background": surface,
        },
    )


DARK = _theme(
    "voicebleed-dark",
    dark=True,
    text="#e4e6eb",
    grounds="#111419 #191d25 #252b36",
    accent="#b9a7f0",
    muted="#949cab",
    alarm="#ff8266",
)
LIGHT = _theme(
    "voicebleed-light",
    dark=False,
    text="#1c2027",
    grounds="#fcfbf8 #f1efe9 #e2dfd6",
    accent="#62459e",
    muted="#5d6470",
    alarm="#b3261e",
)
DARK_INKS = _inks(
    "#f0a830 #56b4e9 #2fc49a #e08fbc #f0e442 #ff8266 #c9ced6",
    muted="#949cab",
    faint="#454d5c",
    event="#b9a7f0",
    warning="#f0e442",
    alarm="#ff8266",
    coded="#343048",
    band="#272d39",
)
LIGHT_INKS = _inks(
    "#a85400 #0067a5 #00735a #a03d77 #6f6500 #b3261e #3a404a",
    muted="#5d6470",
    faint="#b9b7b0",
    event="#62459e",
    warning="#7a6200",
    alarm="#b3261e",
    coded="#e6dff7",
    band="#e0ddd4",
)
