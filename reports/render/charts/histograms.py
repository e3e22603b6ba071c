"""Charts of how the games were spread: by margin, and by length."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from reports.render.charts.colours import AHEAD, BEHIND, INK, NEUTRAL, PALE
from reports.render.charts.names import folded, percent_tick, short
from reports.render.charts.sheets import Sheet
from reports.stats.tally import Tally


def _guess_bars(axes: Axes, tally: Tally) -> None:
    """The share of the games by their guesses, in at most 80 bars of equal width."""
    histogram = tally.guesses
    width = -(-len(histogram.counts) // 80)
    counts = np.add.reduceat(histogram.counts, np.arange(0, len(histogram.counts), width))
    edges = histogram.lowest - 0.5 + width * np.arange(len(counts) + 1)
    axes.stairs(counts / tally.games, edges, fill=True, color=NEUTRAL)
    axes.set_xlabel("Guesses in a game" + (f" (bars of {width})" if width > 1 else ""))
    _mark_shares_of_counts(axes)


def _mark_shares_of_counts(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(percent_tick)
    axes.set_ylabel("Games")


def _set_title(sheet: Sheet, axes: Axes, title: str) -> None:
    axes.set_title(folded(title, int(0.7 * sheet.letters)), loc="left", size=9, weight="bold")


def lengths(sheet: Sheet, tallies: Sequence[tuple[str, Tally]]) -> None:
    """A row for each name: the guesses in a game."""
    panels = sheet.panels(1.6 * len(tallies) + 0.5, rows=len(tallies))
    for (name, tally), axes in zip(tallies, panels, strict=True):
        _guess_bars(axes, tally)
        _set_title(sheet, axes, short(name, 70))


def _margin_bars(axes: Axes, tally: Tally, pairs: int, colours: Sequence[str]) -> None:
    margins = tally.margins.values
    shares = tally.margins.counts / tally.games
    width = 0.9 if tally.stalemates else 1.6  # without stalemates, margins go in twos
    for sign, colour in zip((1, 0, -1), colours, strict=True):
        shown = (np.sign(margins) == sign) & (shares > 0)
        axes.bar(margins[shown], shares[shown], width, color=colour)
    axes.set(xlim=(-pairs - 1.5, pairs + 1.5), xlabel="The first's margin, in matches")
    _mark_shares_of_counts(axes)


def distributions(
    sheet: Sheet, tallies: Sequence[tuple[tuple[str, str], Tally]], pairs: int
) -> None:
    """Two panels for each pair of names: the margin of the first, and the guesses in a game."""
    if sheet.is_narrow:
        panels = sheet.panels(3.2 * len(tallies), rows=2 * len(tallies))
    else:
        panels = sheet.panels(1.75 * len(tallies) + 0.1, rows=len(tallies), columns=2)
    # Among several, a strategy may lead one pairing and trail another.
    colours = (AHEAD, NEUTRAL, BEHIND) if len(tallies) == 1 else (INK, NEUTRAL, PALE)
    for ((a, b), tally), margins, guesses in zip(tallies, panels[::2], panels[1::2], strict=True):
        _margin_bars(margins, tally, pairs, colours)
        _guess_bars(guesses, tally)
        _set_title(sheet, margins, f"{short(a)} v {short(b)}")
