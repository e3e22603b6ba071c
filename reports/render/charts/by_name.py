"""Charts with a row for each name: dots and bars."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from reports.render.charts.colours import BLUE, COLOURS, GREY, ORANGE
from reports.render.charts.names import short_but_distinct
from reports.render.drawing import new_figure
from reports.stats.inference import Estimate
from reports.wording import percent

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


def shares(parts: Mapping[str, float], title: str) -> Figure:
    figure = new_figure(0.8 + 0.3 * len(parts))
    axes = figure.subplots()
    bars = axes.barh(list(parts), list(parts.values()), color=BLUE)
    axes.bar_label(bars, [percent(share, 1) for share in parts.values()], padding=3)
    axes.set(xlabel=title, xlim=(0, 1.2 * max(parts.values())), ylim=(len(parts) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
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
