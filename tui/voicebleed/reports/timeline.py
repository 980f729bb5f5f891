"""What all panels share: the turn axis, collapsed stretches and lettered interventions."""

from typing import Any

from voicebleed.record.run import Run
from voicebleed.reports.asides import KINDS, asides
from voicebleed.reports.figure_style import INK
from voicebleed.reports.scored import Scored

# These start a new segment for everyone, since they move the partner's target too.
_NEW_SEGMENT = "AWRS"
# The share of a panel's width that a letter takes, with its comma and space.
_LETTER_WIDTH = 0.045


def draw_timeline(axes: Any, scored: Scored, speaker: str | None = None) -> None:
    from matplotlib.ticker import MaxNLocator

    axes.set_xlim(0.3, len(scored.run.turns) + 0.7)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.set_xlabel("Turn", labelpad=2)
    for loop in scored.loops:
        edges = loop.start - 0.5, loop.stop - 0.5
        axes.axvspan(*edges, color="#F0E442", alpha=0.25, linewidth=0, label="collapsed", zorder=0)
    marks: list[tuple[float, list[str]]] = []
    for after, found in asides(scored.run).items():
        letters = dict.fromkeys(
            each.letter
            for each in found
            if each.letter
            and (not speaker or not each.speakers or speaker in each.speakers or each.letter in _NEW_SEGMENT)
        )
        if letters:
            solid = any(letter in _NEW_SEGMENT for letter in letters)
            axes.axvline(after + 0.5, color=INK, linewidth=0.7, linestyle="-" if solid else ":")
            marks.append((after + 0.5, list(letters)))
    above = axes.get_xaxis_transform()
    for at, label in _labels(marks, _LETTER_WIDTH * len(scored.run.turns)):
        axes.text(at, 1.01, label, transform=above, ha="center", va="bottom", size=7, weight="bold")


def _labels(marks: list[tuple[float, list[str]]], letter_width: float) -> list[tuple[float, str]]:
    """Lines so close that their labels would touch share one."""
    groups: list[tuple[float, float, list[str]]] = []
    for at, letters in marks:
        groups.append((at, at, letters))
        while len(groups) > 1:
            (start, end, left), (next_start, next_end, right) = groups[-2:]
            if next_start + next_end - start - end >= letter_width * (len(left) + len(right)):
                break
            groups[-2:] = [(start, next_end, list(dict.fromkeys(left + right)))]
    return [((start + end) / 2, ", ".join(letters)) for start, end, letters in groups]


def letter_key(run: Run) -> list[str]:
    """What each letter that this run needs stands for."""
    used = {each.letter for found in asides(run).values() for each in found}
    return [f"{letter}: {kind}" for letter, kind in KINDS.items() if letter in used]
