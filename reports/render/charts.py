"""The kinds of chart. Import this only to draw: it imports matplotlib."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reports.render.drawing import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    ORANGE,
    new_figure,
    short,
    short_but_distinct,
)
from reports.stats.inference import Estimate
from reports.stats.tally import Tally
from reports.wording import percent

CHOICE_COLOURS = "#56B4E9", ORANGE, "#222222", "#009E73", "#CC79A7"

Curves = Mapping[str, Mapping[float, Estimate]]
"""By name, a value at each x."""
Named = Sequence[tuple[str, Estimate]]


def _dots(estimates: Named, spell: Callable[[float], str]) -> tuple[Figure, Axes]:
    """A dot and an interval for each name, with its value on the right."""
    figure = new_figure(0.9 + 0.25 * len(estimates))
    axes = figure.subplots()
    rows = range(len(estimates))
    values, lows, highs = np.array([estimate for _, estimate in estimates]).T
    errors = [values - lows, highs - values]
    axes.errorbar(values, rows, xerr=errors, fmt="o", color=BLUE, markersize=4, capsize=3, zorder=3)
    axes.set_yticks(rows, short_but_distinct([name for name, _ in estimates], 50))
    axes.set_ylim(len(estimates) - 0.5, -0.5)
    if max(len(name) for name, _ in estimates) > 30:  # little room is left for the axis
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    axes.grid()
    right = axes.secondary_yaxis("right")
    right.set_yticks(rows, list(map(spell, values)))
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)
    return figure, axes


def intervals(scores: Named, axis_label: str, whole_range: bool, fair_share: float = 0.5) -> Figure:
    """Scores with their 95% intervals, against a line at a fair share."""
    figure, axes = _dots(scores, percent)
    axes.axvline(fair_share, color=GREY, linewidth=1, linestyle="--")
    farthest = max(abs(end - fair_share) for _, score in scores for end in (score.low, score.high))
    reach = 1.02 if whole_range else 1.15 * farthest
    limits = max(-0.02, fair_share - reach), min(1.02, fair_share + reach)
    axes.set(xlim=limits, xlabel=axis_label)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def guess_intervals(guesses: Named) -> Figure:
    figure, axes = _dots(guesses, "{:,.2f}".format)
    axes.set_xlabel("Mean guesses to clear the table")
    axes.set_xlim(left=0)
    return figure


def seats(scores: Named) -> Figure:
    """A bar and a 95% interval for each seat, against a line at a fair share."""
    figure = new_figure(1.0 + 0.36 * len(scores))
    axes = figure.subplots()
    rows = range(len(scores))
    values, lows, highs = np.array([score for _, score in scores]).T
    axes.barh(rows, values, 0.66, xerr=[values - lows, highs - values], color=BLUE, capsize=3)
    for row, value, high in zip(rows, values, highs, strict=True):
        label = axes.annotate(percent(value, 1), (high, row), (4, 0), textcoords="offset points")
        label.set(va="center", bbox={"color": "white", "pad": 1})
    fair_share = 1 / len(scores)
    axes.axvline(fair_share, color=ORANGE, linewidth=1.5, linestyle="--")
    axes.text(fair_share, 1.01, "fair share", ha="center", transform=axes.get_xaxis_transform())
    axes.set_yticks(rows, short_but_distinct([name for name, _ in scores], 50))
    axes.set(xlim=(0, 1.14 * highs.max()), ylim=(len(scores) - 0.5, -0.5), xlabel="Score")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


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


def shares(parts: Mapping[str, float], title: str) -> Figure:
    figure = new_figure(0.8 + 0.3 * len(parts))
    axes = figure.subplots()
    bars = axes.barh(list(parts), list(parts.values()), color=BLUE)
    axes.bar_label(bars, [percent(share, 1) for share in parts.values()], padding=3)
    axes.set(xlabel=title, xlim=(0, 1.2 * max(parts.values())), ylim=(len(parts) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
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


def habit_bars(sides: Mapping[str, Mapping[str, Estimate]]) -> Figure:
    """For each habit, a bar and a 95% interval for each side."""
    habits = list(next(iter(sides.values())))
    figure = new_figure(1.1 + 0.2 * len(habits) * (len(sides) + 0.5))
    axes = figure.subplots()
    height = 0.8 / len(sides)
    names = short_but_distinct(list(sides), 44)
    for index, (name, estimates) in enumerate(zip(names, sides.values(), strict=True)):
        values, lows, highs = np.array(list(estimates.values())).T
        rows = np.arange(len(habits)) - 0.4 + height * (index + 0.5)
        errors = [values - lows, highs - values]
        bars = axes.barh(rows, values, height, xerr=errors, color=COLOURS[index], label=name)
        axes.bar_label(bars, [f"{value:,.2f}" for value in values], padding=3)
    axes.set_yticks(range(len(habits)), habits)
    axes.set(xlabel="Times a game", ylim=(len(habits) - 0.5, -0.5))
    axes.margins(x=0.1)
    axes.set_xlim(left=0)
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
