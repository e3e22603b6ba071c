"""Charts of how the games were spread: by margin, and by length."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reports.render.charts.colours import BLUE, GREY, ORANGE
from reports.render.charts.names import short
from reports.render.drawing import new_figure
from reports.stats.tally import Tally


def _guess_bars(axes: Axes, tally: Tally) -> None:
    """The share of the games by their guesses, in at most 80 bars of equal width."""
    histogram = tally.guesses
    width = -(-len(histogram.counts) // 80)
    counts = np.add.reduceat(histogram.counts, np.arange(0, len(histogram.counts), width))
    edges = histogram.lowest - 0.5 + width * np.arange(len(counts) + 1)
    axes.stairs(counts / tally.games, edges, fill=True, color=GREY)
    axes.set_xlabel("Guesses in a game" + (f" (bars of {width})" if width > 1 else ""))


def _mark_shares_of_counts(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def lengths(panels: Sequence[tuple[str, Tally]]) -> Figure:
    """A row for each name: the guesses in a game."""
    figure = new_figure(1.6 * len(panels) + 0.5)
    rows = figure.subplots(len(panels), squeeze=False)[:, 0]
    for (name, tally), axes in zip(panels, rows, strict=True):
        _guess_bars(axes, tally)
        _mark_shares_of_counts(axes)
        axes.set_title(short(name, 70), loc="left", size=9, weight="bold")
        axes.set_ylabel("Games")
    return figure


def distributions(panels: Sequence[tuple[tuple[str, str], Tally]], pairs: int) -> Figure:
    """A row for each pair of names: the margin of the first, and the guesses in a game."""
    figure = new_figure(1.75 * len(panels) + 0.1)
    grid = figure.subplots(len(panels), 2, squeeze=False)
    for ((a, b), tally), (left, right) in zip(panels, grid, strict=True):
        margins = tally.margins.values
        shares = tally.margins.counts / tally.games
        for sign, colour in (1, BLUE), (0, GREY), (-1, ORANGE):
            shown = (np.sign(margins) == sign) & (shares > 0)
            width = 0.9 if tally.stalemates else 1.6  # without stalemates, margins go in twos
            left.bar(margins[shown], shares[shown], width, color=colour)
        left.set_xlim(-pairs - 1.5, pairs + 1.5)
        left.set_title(f"{short(a)} (A) v {short(b)} (B)", loc="left", size=9, weight="bold")
        left.title.set_in_layout(False)
        left.set_xlabel("Margin: A's matches less B's")
        left.set_ylabel("Games")
        _guess_bars(right, tally)
        _mark_shares_of_counts(left)
        _mark_shares_of_counts(right)
    return figure
