"""Charts of one number against another: curves, and the candidates of a search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reports.render.charts.colours import BLUE, COLOURS, GREY, MARKERS
from reports.render.charts.names import short
from reports.render.drawing import new_figure
from reports.stats.inference import Estimate

Curves = Mapping[str, Mapping[float, Estimate]]
"""By name, a value at each x."""


def _lines(axes: Any, lines: Curves) -> None:
    for (name, points), colour, marker in zip(lines.items(), COLOURS, MARKERS, strict=False):
        values, lows, highs = np.array(list(points.values())).T
        axes.fill_between(list(points), lows, highs, color=colour, alpha=0.25, linewidth=0)
        axes.plot(
            list(points), values, color=colour, marker=marker, markersize=3, label=short(name, 44)
        )
    if all(float(value).is_integer() for points in lines.values() for value in points):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.grid()


def curves(
    scores: Curves,
    x_title: str,
    y_title: str,
    guesses: Curves | None = None,
    fair_share: float = 0.5,
) -> Figure:
    """Up to six curves, each in a band of its interval; and below them, the mean guesses."""
    figure = new_figure((5 if guesses else 3.6) + (0.1 * len(scores) if any(scores) else 0))
    panels = figure.subplots(2 if guesses else 1, sharex=True, squeeze=False)[:, 0]
    panels[0].axhline(fair_share, color=GREY, linewidth=1, linestyle="--")
    _lines(panels[0], scores)
    panels[0].set_ylabel(short(y_title, 48))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    if any(scores):
        figure.legend(loc="outside upper center", frameon=False, ncols=2)
    if guesses:
        _lines(panels[1], guesses)
        panels[1].set_ylabel("Mean guesses")
    panels[-1].set_xlabel(short(x_title, 80))
    return figure


def guess_curves(guesses: Curves, x_title: str) -> Figure:
    """Up to six curves of the mean guesses, each in a band of its interval."""
    figure = new_figure(3.6 + (0.1 * len(guesses) if any(guesses) else 0))
    axes = figure.subplots()
    _lines(axes, guesses)
    axes.set(xlabel=short(x_title, 80), ylabel="Mean guesses to clear the table")
    axes.set_ylim(bottom=0)
    if any(guesses):
        figure.legend(loc="outside upper center", frameon=False, ncols=2)
    return figure


def progress(lines: Curves, y_title: str) -> Figure:
    """Curves by the pairs taken so far, each in a band of its interval."""
    figure = new_figure(3.3)
    axes = figure.subplots()
    axes.axhline(0, color=GREY, linewidth=1, linestyle="--")
    _lines(axes, lines)
    axes.set(xlabel="Pairs taken from the table", ylabel=y_title)
    figure.legend(loc="outside upper center", frameon=False, ncols=2)
    return figure


def search(
    scores: Sequence[float],
    values: Mapping[str, Sequence[float]],
    best: Mapping[str, float],
    score: Estimate,
    are_guesses: bool,
) -> Figure:
    """Each candidate's score and values, in the order tried; the winner's as lines."""
    figure = new_figure(2.2 + 1.1 * len(values))
    panels = figure.subplots(
        1 + len(values), sharex=True, squeeze=False, height_ratios=[2] + [1] * len(values)
    )[:, 0]
    measure = "Mean guesses" if are_guesses else "Score"
    for axes, (name, series) in zip(panels, [(measure, scores), *values.items()], strict=True):
        axes.plot(range(1, len(series) + 1), series, ".", color=BLUE, markersize=3, alpha=0.5)
        axes.axhline(score.value if series is scores else best[name], color=COLOURS[1], linewidth=1)
        axes.set_ylabel(short(name, 14))
        axes.grid()
    if not are_guesses:
        panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[-1].set_xlabel("Candidates, in the order tried")
    return figure
