"""Charts of one number against another: curves, and the candidates of a search."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from groundwork.wording import number
from reports.render.charts.colours import MARKERS, NEUTRAL, SERIES, in_order
from reports.render.charts.names import folded, percent_tick, short
from reports.render.charts.sheets import Sheet
from reports.render.document import Scale
from reports.stats.inference import Estimate

Curves = Mapping[str, Mapping[float, Estimate]]
"""By name, a value at each x."""
_LINE_STYLES = "-", "--", ":"


def _mark_whole_numbers(axes: Axes, values: Sequence[float]) -> None:
    are_whole = all(float(value).is_integer() for value in values)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=are_whole, steps=[1, 2, 5, 10]))


def _lines(axes: Axes, lines: Curves, are_ordered: bool = False) -> list[Artist]:
    """Draw each curve in a band of its interval. Returns those that have a name."""
    keys: list[Artist] = []
    earlier = len(axes.collections)  # a user's axes may hold the curves of another result
    for index, (name, points) in enumerate(lines.items(), earlier):
        values, lows, highs = np.array(list(points.values())).T
        colour = SERIES[index % len(SERIES)]
        style = _LINE_STYLES[index // len(SERIES) % len(_LINE_STYLES)]
        if are_ordered:
            colour = in_order((index - earlier) / (len(lines) - 1))
            style = "-"
        marker = MARKERS[index % len(MARKERS)]
        axes.fill_between(list(points), lows, highs, color=colour, alpha=0.25, linewidth=0)
        [line] = axes.plot(list(points), values, style, color=colour, marker=marker, markersize=3)
        if name:
            line.set_label(short(name, 44))
            keys.append(line)
    _mark_whole_numbers(axes, [value for points in lines.values() for value in points])
    axes.grid(True)
    return keys


def _legend_height(sheet: Sheet, lines: Curves) -> float:
    return (0.2 if sheet.is_narrow else 0.1) * len(lines) if any(lines) else 0


def curves(
    sheet: Sheet,
    lines: Curves,
    x_title: str,
    scale: Scale,
    guesses: Curves | None = None,
    are_ordered: bool = False,
) -> None:
    """Some curves; and below them, the mean guesses."""
    height = (5 if guesses else 3.4) + _legend_height(sheet, lines)
    panels = sheet.panels(height, rows=2 if guesses else 1)
    if scale.even is not None:
        panels[0].axhline(scale.even, color=NEUTRAL, linewidth=1, linestyle="--")
        panels[0].yaxis.set_major_formatter(percent_tick)
    if keys := _lines(panels[0], lines, are_ordered):
        sheet.legend(keys)
    panels[0].set_ylabel(folded(short(scale.title, 72), 38))
    if scale.even is None:
        panels[0].set_ylim(bottom=0)
    if guesses:
        _lines(panels[1], guesses, are_ordered)
        panels[1].set_ylabel("Mean guesses")
    panels[-1].set_xlabel(short(x_title, sheet.letters - 12))


def progress(sheet: Sheet, lines: Curves, y_title: str) -> None:
    """Curves by the pairs taken so far."""
    axes = sheet.axes(3.3)
    axes.axhline(0, color=NEUTRAL, linewidth=1, linestyle="--")
    sheet.legend(_lines(axes, lines))
    axes.set(xlabel="Pairs taken from the table", ylabel=y_title)


def search(
    sheet: Sheet,
    scores: Sequence[float],
    values: Mapping[str, Sequence[float]],
    best: Mapping[str, float],
    score: Estimate,
    are_guesses: bool,
) -> None:
    """A panel for each parameter: each candidate's score by its value, and a star for the best."""
    columns = 1 if sheet.is_narrow else min(2, len(values))
    rows = math.ceil(len(values) / columns)
    panels = sheet.panels(0.6 + 2.4 * rows, rows, columns)
    error = [[score.value - score.low], [score.high - score.value]]
    for axes, (name, tried) in zip(panels, values.items(), strict=False):
        axes.plot(tried, scores, "o", color=NEUTRAL, markersize=3, alpha=0.6)
        axes.errorbar(best[name], score.value, error, fmt="*", color=SERIES[0], markersize=13)
        axes.axvline(best[name], color=SERIES[0], linewidth=1, linestyle=":")
        axes.set_title(f"Best: {short(name, 20)}={number(best[name])}", loc="left", size=9)
        axes.set(xlabel=short(name), ylabel="Mean guesses" if are_guesses else "Score")
        _mark_whole_numbers(axes, tried)
        axes.grid(True)
        if not are_guesses:
            axes.yaxis.set_major_formatter(percent_tick)
    for spare in panels[len(values) :]:
        spare.remove()
