"""What all panels share: the turn axis, collapsed stretches and lettered interventions."""

from typing import Any

from voicebleed.record.run import Run
from voicebleed.reports.asides import KINDS, asides
from voicebleed.reports.figure_style import INK
from voicebleed.reports.scored import Scored

# These start a new segment for everyone, since they move the partner's target too.
_NEW_SEGMENT = "AS"


def draw_timeline(axes: Any, scored: Scored, speaker: str | None = None) -> None:
    from matplotlib.ticker import MaxNLocator

    axes.set_xlim(0.3, len(scored.run.turns) + 0.7)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.set_xlabel("Turn", labelpad=2)
    for loop in scored.loops:
        edges = loop.start - 0.5, loop.stop - 0.5
        axes.axvspan(*edges, color="#F0E442", alpha=0.25, linewidth=0, label="collapsed", zorder=0)
    for after, found in asides(scored.run).items():
        letters = dict.fromkeys(
            each.letter
            for each in found
            if not speaker or not each.speakers or speaker in each.speakers or each.letter in _NEW_SEGMENT
        )
        if label := "".join(letters):
            solid = any(letter in _NEW_SEGMENT for letter in label)
            axes.axvline(after + 0.5, color=INK, linewidth=0.7, linestyle="-" if solid else ":")
            above = axes.get_xaxis_transform()
            axes.text(
                after + 0.5, 1.01, label, transform=above, ha="center", va="bottom", size=7, weight="bold"
            )


def letter_key(run: Run) -> list[str]:
    """What each letter that this run needs stands for."""
    used = {each.letter for found in asides(run).values() for each in found}
    return [f"{letter}: {kind}" for letter, kind in KINDS.items() if letter in used]
