"""Charts of coloured cells: heat maps of scores, and maps of choices."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reports.render.charts.colours import ORANGE
from reports.render.charts.names import short, short_but_distinct
from reports.render.drawing import new_figure
from reports.wording import percent

CHOICE_COLOURS = "#56B4E9", ORANGE, "#222222", "#009E73", "#CC79A7"


def _colour_scale(cells: Any) -> tuple[str, float, float]:
    """The colours of a chart of scores.

    Centred on 50%, unless every score is on one side: then they would all look alike.
    """
    low = np.nanmin(cells)
    high = np.nanmax(cells)
    if high < 0.48:
        return "Oranges_r", low, max(high, low + 0.02)
    if low > 0.52:
        return "Purples", min(low, high - 0.02), high
    reach = max(0.02, 0.5 - low, high - 0.5)
    return "PuOr", 0.5 - reach, 0.5 + reach


def heat_map(
    scores: Mapping[tuple[int, int], float],
    rows: Sequence[str],
    columns: Sequence[str],
    titles: tuple[str, str, str],
) -> Figure:
    """`titles` are those of the rows, the columns and the colours."""
    cells = np.full((len(rows), len(columns)), np.nan)
    for place, score in scores.items():
        cells[place] = score
    longest = min(36, max(map(len, columns)))
    upright = (longest + 2) * len(columns) > 85 - min(36, max(map(len, rows)))
    label_height = 0.075 * longest if upright else 0.2
    figure = new_figure(0.6 + label_height + max(2, min(0.45, 5.5 / len(rows)) * len(rows)))
    axes = figure.subplots()
    palette, low, high = _colour_scale(cells)
    colours = matplotlib.colormaps[palette].with_extremes(bad="#d9d9d9")
    image = axes.imshow(cells, colours, vmin=low, vmax=high, aspect="auto", interpolation="none")
    size = 9 if max(len(rows), len(columns)) <= 20 else 7
    for axis, names in (axes.xaxis, columns), (axes.yaxis, rows):
        step = -(-len(names) // 32)
        axis.set_ticks(range(0, len(names), step), short_but_distinct(names[::step]), size=size)
    axes.tick_params("x", rotation=90 if upright else 0)
    of_rows, of_columns, of_scores = titles
    axes.set(ylabel=of_rows, xlabel=of_columns)
    axes.spines[:].set_visible(False)
    figure.colorbar(image, format=PercentFormatter(1), label=short(of_scores, 40))
    if len(columns) <= 8 and len(rows) <= 24:
        for (row, column), score in scores.items():
            ink = "white" if sum(colours((score - low) / (high - low))[:3]) < 1.4 else "black"
            axes.text(column, row, percent(score, 1), ha="center", va="center", color=ink, size=8)
    return figure


def choice_maps(panels: Mapping[str, Any], choices: Sequence[str]) -> Figure:
    """For each name, its commonest choice in each position.

    A panel is counts of guesses: [pairs left, singles, choice].
    """
    figure = new_figure(4.1)
    row = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    palette = to_rgba_array(CHOICE_COLOURS)
    _, singles_met, _ = np.sum(list(panels.values()), axis=0).nonzero()
    most_singles = singles_met.max(initial=1)
    names = short_but_distinct(list(panels))
    shown: set[int] = set()
    for axes, name, counts in zip(row, names, panels.values(), strict=True):
        guesses = counts.sum(axis=2)
        commonest = counts.argmax(axis=2)
        cells = palette[commonest]
        cells[..., 3] = counts.max(axis=2) / np.where(guesses, guesses, 1)
        shown.update(commonest[guesses > 0].tolist())
        axes.imshow(cells.swapaxes(0, 1), origin="lower", aspect="auto", interpolation="none")
        axes.set(
            xlim=(len(counts) - 0.5, 0.5), ylim=(-0.5, most_singles + 0.5), xlabel="Pairs left"
        )
        axes.set_title(name, loc="left", size=9, weight="bold")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    row[0].set_ylabel("Singles remembered")
    keys = [Patch(color=CHOICE_COLOURS[index], label=choices[index]) for index in sorted(shown)]
    figure.legend(handles=keys, loc="outside lower center", frameon=False, ncols=2)
    return figure
