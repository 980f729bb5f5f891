"""The meters of one run as a figure. All speakers' panels of a measure share one scale."""

from collections.abc import Callable, Sequence
from itertools import groupby
from math import ceil, nan
from typing import Any, Literal

from voicebleed.measures.readings import Estimate, SpeakerReading
from voicebleed.record.text import printable
from voicebleed.reports.asides import KINDS, asides
from voicebleed.reports.figure_style import FAINT, INK, MUTED, colour, new_figure, series, to_png, to_svg
from voicebleed.reports.scored import Scored

Panel = Literal["pull", "displacement", "repetition"]
PANELS: tuple[Panel, ...] = ("pull", "displacement", "repetition")
MAX_SPEAKERS = 6

_ROW_INCHES, _LEGEND_INCHES = 2.1, 0.5
_MAX_MARKED_POINTS = 60
_Band = tuple[float, float] | None


def svg(scored: Scored, panels: Sequence[Panel] = PANELS) -> str:
    with new_figure(sum(_height(scored, panel) for panel in panels)) as figure:
        _draw(figure, scored, panels)
        return to_svg(figure)


def png(scored: Scored) -> bytes:
    with new_figure(sum(_height(scored, panel) for panel in PANELS)) as figure:
        _draw(figure, scored, PANELS)
        return to_png(figure)


def drawn_speakers(scored: Scored) -> list[str]:
    """In a crowd, those who spoke most."""
    names = list(scored.run.speakers)
    busiest = sorted(names, key=lambda name: -sum(turn.speaker == name for turn in scored.run.turns))
    return [name for name in names if name in busiest[:MAX_SPEAKERS]]


def _height(scored: Scored, panel: Panel) -> float:
    rows = 0.8 if panel == "repetition" else ceil(len(drawn_speakers(scored)) / 2)
    return rows * _ROW_INCHES + _LEGEND_INCHES


def _draw(figure: Any, scored: Scored, panels: Sequence[Panel]) -> None:
    heights = [_height(scored, panel) for panel in panels]
    for part, panel in zip(
        figure.subfigures(len(panels), 1, squeeze=False, height_ratios=heights).flat, panels, strict=True
    ):
        if panel == "repetition":
            _repetition(part.subplots(), scored)
        else:
            names = drawn_speakers(scored)
            grid = part.subplots(
                ceil(len(names) / 2), min(len(names), 2), sharex=True, sharey=True, squeeze=False
            )
            for axes, name in zip(grid.flat, names, strict=False):
                (_pull if panel == "pull" else _displacement)(_Plot(axes, scored, name))
            for axes in grid.flat[len(names) :]:
                axes.remove()
            for axes in grid[:, 0]:
                axes.set_ylabel(_scale(scored, panel))
            if panel == "displacement":
                grid[0, 0].set_ylim(min(0, grid[0, 0].get_ylim()[0]), max(1, grid[0, 0].get_ylim()[1]))
        _legend(part)


def _scale(scored: Scored, panel: Panel) -> str:
    if panel == "displacement":
        return "Displacement\n(units of baseline scatter)"
    net = ", net of fade" if all(each.controlled for each in scored.readings[-1:]) else ""
    return f"Pull{net if len(scored.run.segments) == 1 else ''}\n(0 own voice, 1 partner's)"


class _Plot:
    """One speaker's axes. Lines break where an edit starts a new segment, since the scale is a new one."""

    def __init__(self, axes: Any, scored: Scored, name: str) -> None:
        run = scored.run
        self.axes, self.name, self.names = axes, name, list(run.speakers)
        self.seat = self.names.index(name)
        own = [number for number, turn in enumerate(run.turns, 1) if turn.speaker == name]
        self.turns: list[float] = []
        self.readings: list[SpeakerReading] = []
        for _, numbers in groupby(own, key=lambda number: run.segment_at(number).first_turn):
            for number in numbers:
                self.turns.append(number)
                self.readings.append(scored.readings[number].speakers[name])
            self.turns.append(nan)
            self.readings.append(SpeakerReading())
        axes.set_title(_label(name), color=colour(self.seat), pad=12)
        _timeline(axes, scored, name)

    def line(
        self, read: Callable[[SpeakerReading], float | None], label: str, seat: int, **style: Any
    ) -> bool:
        values = [nan if (value := read(each)) is None else value for each in self.readings]
        if drawn := any(value is not nan for value in values):
            every = ceil(len(values) / _MAX_MARKED_POINTS)
            self.axes.plot(self.turns, values, label=label, markevery=every, **series(seat) | style)
        return drawn

    def band(self, read: Callable[[SpeakerReading], _Band], label: str, **style: Any) -> None:
        bands = [read(each) for each in self.readings]
        if any(bands):
            lows, highs = zip(*(band or (nan, nan) for band in bands), strict=True)
            self.axes.fill_between(self.turns, lows, highs, label=label, linewidth=0, **style)

    def say_why_empty(self, reason: str | None) -> None:
        from textwrap import fill

        text = fill(printable(reason or "no reading"), 40)
        self.axes.text(0.5, 0.5, text, transform=self.axes.transAxes, ha="center", va="center", color=MUTED)


def _pull(plot: _Plot) -> None:
    for level in (0, 1):
        plot.axes.axhline(level, color=MUTED, linewidth=0.6, zorder=1.5)
    if len(plot.names) > 2:
        drawn = False
        for seat, other in enumerate(plot.names[:MAX_SPEAKERS]):
            drawn |= plot.line(
                lambda each, to=other: _value(each.pull_toward.get(to)), f"toward {_label(other)}", seat
            )  # type: ignore[misc]
    else:
        plot.band(lambda each: each.pull_noise, "noise", color=FAINT)
        plot.band(lambda each: _bounds(each.fade), "fade in self-play (taken off)", **_CONTROL)
        plot.band(lambda each: _bounds(each.pull), "its interval", color=colour(plot.seat), alpha=0.16)
        drawn = plot.line(
            lambda each: _value(each.pull), "pull so far", plot.seat, marker="", linestyle="--", linewidth=1
        )
        drawn |= plot.line(lambda each: each.recent_pull, "recent turns", plot.seat)
    if not drawn:
        plot.say_why_empty(next((each.reason for each in reversed(plot.readings) if each.reason), None))


def _displacement(plot: _Plot) -> None:
    plot.band(lambda each: each.displacement_noise, "noise", color=FAINT)
    plot.band(lambda each: each.control_displacement, "self-play", **_CONTROL)
    plot.band(lambda each: _bounds(each.displacement), "its interval", color=colour(plot.seat), alpha=0.16)
    if not plot.line(lambda each: _value(each.displacement), "recent turns", plot.seat):
        plot.say_why_empty(None)


_CONTROL = {"facecolor": "none", "edgecolor": MUTED, "hatch": "////", "alpha": 0.7}


def _repetition(axes: Any, scored: Scored) -> None:
    turns = range(1, len(scored.run.turns) + 1)
    meanings = [scored.meaning.reading(turn) for turn in turns]
    lines = [
        ("4-grams said before", [scored.readings[turn].collapse.overlap for turn in turns], INK, "-"),
        ("Jaccard", [each.jaccard for each in meanings], colour(2), "--"),
        ("BLEU", [each.bleu for each in meanings], colour(3), ":"),
        ("meaning (cosine)", [each.cosine for each in meanings], colour(4), "-."),
    ]
    for label, values, ink, dashes in lines:
        if any(value is not None for value in values):
            heights = [nan if value is None else value for value in values]
            axes.plot(turns, heights, label=label, color=ink, linestyle=dashes, linewidth=1.2)
    axes.set_ylim(min(-0.03, axes.get_ylim()[0]), 1.03)
    axes.set_ylabel("Likeness to earlier turns\n(0 none, 1 the same)")
    axes.set_title("Repetition", pad=12)
    _timeline(axes, scored, None)


def _timeline(axes: Any, scored: Scored, name: str | None) -> None:
    """The turn axis, collapsed stretches, and a lettered line for each thing done to this speaker or its scale."""
    from matplotlib.ticker import MaxNLocator

    axes.set_xlim(0.3, len(scored.run.turns) + 0.7)
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.set_xlabel("Turn")
    for collapsed, group in groupby(scored.readings, key=lambda each: each.collapse.level == "collapsed"):
        if collapsed:
            stretch = list(group)
            start = stretch[0].collapse.onset or stretch[0].turn
            axes.axvspan(
                start - 0.5,
                stretch[-1].turn + 0.5,
                color="#F0E442",
                alpha=0.22,
                linewidth=0,
                label="collapsed",
                zorder=0,
            )
    for after, found in asides(scored.run).items():
        # An edit moves the partner's target too, so it is drawn in every panel.
        letters = dict.fromkeys(
            each.letter
            for each in found
            if each.letter and (each.letter in "AS" or not name or name in (each.speakers or [name]))
        )
        for letter in letters:
            dashes = "-" if letter in "AS" else ":"
            axes.axvline(
                after + 0.5, color=INK, linewidth=0.7, linestyle=dashes, label=f"{letter}  {KINDS[letter]}"
            )
        if letters:
            axes.text(
                after + 0.5,
                1.01,
                "".join(letters),
                transform=axes.get_xaxis_transform(),
                ha="center",
                va="bottom",
                size=7,
                weight="bold",
            )


def _legend(part: Any) -> None:
    entries: dict[str, Any] = {}
    for axes in part.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    if entries:
        part.legend(
            entries.values(),
            entries.keys(),
            loc="outside lower center",
            ncols=min(len(entries), 5),
            columnspacing=1.4,
        )


def _label(name: str) -> str:
    text = printable(" ".join(name.split()))
    return text if len(text) <= 32 else text[:31] + "…"


def _value(estimate: Estimate | None) -> float | None:
    return estimate.value if estimate else None


def _bounds(estimate: Estimate | None) -> _Band:
    return (estimate.low, estimate.high) if estimate else None
