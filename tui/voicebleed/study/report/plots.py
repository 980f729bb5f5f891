"""Draws the plots that any kind of study may put in its findings."""

from collections.abc import Iterable
from itertools import takewhile
from textwrap import fill, shorten
from typing import Any

import numpy as np

from voicebleed.record.text import printable
from voicebleed.reports.figures.style import FAINT, INK, MUTED, colour, new_figure, series, to_svg
from voicebleed.study.report.results import Drawing, Measured, Plot

DASHES = ("-", "--", "-.", ":")


def draw_plot(plot: Plot) -> Drawing:
    if not any(each.value is not None for numbers in plot.series.values() for each in numbers):
        with new_figure(height=0.4) as figure:
            figure.text(0, 0.5, "Nothing could be measured for this figure.", color=MUTED, va="center")
            return Drawing(plot.name, plot.title, plot.caption, to_svg(figure))
    rows = len(plot.labels) * (0.2 + 0.09 * len(plot.series))
    with new_figure(height=2.9 if plot.curves else min(1.1 + rows, 20)) as figure:
        axes = figure.subplots()
        (_curves if plot.curves else _dots)(axes, plot)
        for index, (name, value) in enumerate(plot.marks.items()):
            rule = axes.axhline if plot.curves else axes.axvline
            rule(
                value,
                color=MUTED,
                linewidth=0.7,
                linestyle=DASHES[(index + bool(name)) % 4],
                label=name or None,
            )
        if plot.span:
            room = 0.02 * (plot.span[1] - plot.span[0])
            (axes.set_ylim if plot.curves else axes.set_xlim)(plot.span[0] - room, plot.span[1] + room)
        figure.legend(loc="outside lower right", ncols=4 if len(plot.series) < 5 else 5)
        return Drawing(plot.name, plot.title, plot.caption, to_svg(figure))


def label(value: object) -> str:
    return fill(printable(str(value)), 48, max_lines=2, placeholder="…")


def labels(values: Iterable[object]) -> list[str]:
    """Any that would be cut to the same text lose the start that they share instead, or failing that are numbered."""
    texts = [str(each) for each in values]
    short = {text: label(text) for text in texts}
    for group in _alike(short):
        shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*group, strict=False))
        start = group[0].rfind(" ", 0, len(list(shared))) + 1
        lead = shorten(group[0][:start], 30, placeholder="")
        short |= {text: label(f"{lead} … {text[start:]}") for text in group}
    for group in _alike(short):
        short |= {text: label(f"({number}) {text}") for number, text in enumerate(group, 1)}
    return [short[text] for text in texts]


def _alike(short: dict[str, str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for text, cut in short.items():
        groups.setdefault(cut, []).append(text)
    return [group for group in groups.values() if len(group) > 1]


def _dots(axes: Any, plot: Plot) -> None:
    for index, (name, numbers) in enumerate(plot.series.items()):
        value, low, high = columns(numbers)
        heights = np.arange(len(numbers)) + (index - (len(plot.series) - 1) / 2) * 0.7 / len(plot.series)
        axes.hlines(heights, low, high, color=colour(index))
        axes.plot(value, heights, linestyle="", markersize=4.5, label=label(name), **series(index))
    for row in range(1, len(plot.labels)) if len(plot.series) > 2 else ():
        axes.axhline(row - 0.5, color=FAINT, linewidth=0.6, zorder=0)
    axes.set_yticks(range(len(plot.labels)), labels(plot.labels))
    axes.set(ylim=(len(plot.labels) - 0.5, -0.5), xlabel=plot.axis)
    axes.tick_params(axis="y", length=0, labelcolor=INK)


def _curves(axes: Any, plot: Plot) -> None:
    places = range(len(plot.labels))
    for index, (name, numbers) in enumerate(plot.series.items()):
        value, low, high = columns(numbers)
        axes.plot(places, value, linestyle=DASHES[index % 4], label=label(name), **series(index))
        axes.fill_between(places, low, high, color=colour(index), alpha=0.13, linewidth=0)
    step = 1 + len(places) // 25
    axes.set_xticks(places[::step], plot.labels[::step])
    axes.set(xlabel=plot.curves, ylabel=plot.axis)


def columns(numbers: list[Measured]) -> Any:
    return np.array([(each.value, each.low, each.high) for each in numbers], dtype=float).reshape(-1, 3).T
