"""Charts with a row for each name: dots and bars."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from groundwork.wording import percent
from reports.render.charts.colours import AHEAD, BEHIND, INK, NEUTRAL, SERIES, by_side
from reports.render.charts.names import folded, percent_tick, short_but_distinct
from reports.render.charts.sheets import Sheet
from reports.render.document import Scale
from reports.stats.inference import Estimate

Named = Sequence[tuple[str, Estimate]]


def _named_rows(
    sheet: Sheet, names: Sequence[str], row_height: float, axis_label: str, margin: float = 0.8
) -> Axes:
    """Axes with a row for each name, the first on top."""
    labels = short_but_distinct(names, 70 if sheet.is_narrow else 50)
    if sheet.is_narrow:
        labels = [folded(label, 20) for label in labels]
    most_lines = max(label.count("\n") + 1 for label in labels)
    axis_label = folded(axis_label, 26 if sheet.is_narrow else 56)
    margin += 0.15 * axis_label.count("\n")
    axes = sheet.axes(margin + len(names) * max(row_height, 0.08 + 0.16 * most_lines))
    axes.set_yticks(range(len(names)), labels)
    axes.set(ylim=(len(names) - 0.5, -0.5), xlabel=axis_label)
    if sheet.is_narrow or max(map(len, labels)) > 30:  # little room is left for the axis
        gaps = 2 if sheet.is_narrow else 4
        axes.xaxis.set_major_locator(MaxNLocator(gaps, steps=[1, 2, 2.5, 5, 10]))
    return axes


def _dots(
    axes: Axes, estimates: Named, colours: Sequence[str], spell: Callable[[float], str]
) -> None:
    """A dot and an interval in each row, with its value on the right."""
    rows = range(len(estimates))
    values, lows, highs = np.array([estimate for _, estimate in estimates]).T
    axes.errorbar(values, rows, xerr=[values - lows, highs - values], fmt=",", color=INK, capsize=3)
    axes.scatter(values, rows, 36, colours, zorder=3)
    axes.grid(True)
    right = axes.secondary_yaxis("right")
    right.set_yticks(rows, list(map(spell, values)))
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)


def intervals(sheet: Sheet, estimates: Named, scale: Scale, whole_range: bool) -> None:
    """Estimates with their 95% intervals. Scores stand against a line at a fair share."""
    axes = _named_rows(sheet, [name for name, _ in estimates], 0.25, scale.title[:80])
    if (even := scale.even) is None:
        _dots(axes, estimates, [NEUTRAL] * len(estimates), "{:,.2f}".format)
        axes.set_xlim(0, 1.05 * max(estimate.high for _, estimate in estimates))
        return
    _dots(axes, estimates, [by_side(score, even) for _, score in estimates], percent)
    axes.axvline(even, color=NEUTRAL, linewidth=1, linestyle="--")
    farthest = max(abs(end - even) for _, score in estimates for end in (score.low, score.high))
    reach = 1.04 if whole_range else 1.15 * max(farthest, 1e-4)
    axes.set_xlim(max(-0.04, even - reach), min(1.04, even + reach))
    axes.xaxis.set_major_formatter(percent_tick)
    if whole_range and sheet.is_narrow:
        axes.set_xticks([0, 0.5, 1])


def differences(sheet: Sheet, estimates: Named, scale: Scale, less_is_better: bool) -> None:
    """Estimates with their intervals, against a line at 0."""
    axes = _named_rows(sheet, [name for name, _ in estimates], 0.25, scale.title[:80])
    merits = [one.negated() if less_is_better else one for _, one in estimates]
    _dots(axes, estimates, [by_side(merit, 0) for merit in merits], "{:+z,.2f}".format)
    axes.axvline(0, color=NEUTRAL, linewidth=1, linestyle="--")


def seats(sheet: Sheet, scores: Named) -> None:
    """A bar and a 95% interval for each seat, against a line at a fair share."""
    axes = _named_rows(sheet, [name for name, _ in scores], 0.36, "Score", margin=1.0)
    rows = range(len(scores))
    fair_share = 1 / len(scores)
    values, lows, highs = np.array([score for _, score in scores]).T
    colours = [by_side(score, fair_share) for _, score in scores]
    axes.barh(rows, values, 0.66, xerr=[values - lows, highs - values], color=colours, capsize=3)
    for row, value, high in zip(rows, values, highs, strict=True):
        place = max(high, fair_share), row  # clear of the line
        axes.annotate(percent(value, 1), place, (4, 0), textcoords="offset points", va="center")
    axes.axvline(fair_share, color=INK, linewidth=1, linestyle="--")
    axes.text(fair_share, 1.01, "fair share", ha="center", transform=axes.get_xaxis_transform())
    axes.set_xlim(0, (1.4 if sheet.is_narrow else 1.14) * highs.max())
    axes.xaxis.set_major_formatter(percent_tick)


def outcomes(sheet: Sheet, names: Sequence[str], shares: Sequence[float]) -> None:
    """One bar: the wins of the first of two names, the ties, and the wins of the other."""
    axes = sheet.axes(2.0 if sheet.is_narrow else 1.5)
    leader, other = short_but_distinct(names, 30 if sheet.is_narrow else 50)
    parts = f"{leader} wins", "Ties", f"{other} wins"
    labels = [f"{part}: {percent(share)}" for part, share in zip(parts, shares, strict=True)]
    starts = np.cumsum([0, *shares[:-1]])
    bars = axes.barh(0, shares, left=starts, color=[AHEAD, NEUTRAL, BEHIND], label=labels)
    axes.plot([0.5, 0.5], [-0.4, 0.4], "|", color=INK, markersize=12)
    axes.set(xlim=(0, 1), yticks=[], xticks=[0, 0.25, 0.5, 0.75, 1])
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_formatter(percent_tick)
    sheet.legend(list(bars))


def shares(sheet: Sheet, parts: Mapping[str, float], title: str) -> None:
    axes = _named_rows(sheet, list(parts), 0.3, title)
    bars = axes.barh(range(len(parts)), list(parts.values()), color=NEUTRAL)
    axes.bar_label(bars, [percent(share, 1) for share in parts.values()], padding=3)
    axes.set_xlim(0, 1.3 * max(parts.values()))
    axes.xaxis.set_major_formatter(percent_tick)


def habit_bars(sheet: Sheet, sides: Mapping[str, Mapping[str, Estimate]]) -> None:
    """For each habit, a bar and a 95% interval for each side."""
    habits = list(next(iter(sides.values())))
    axes = _named_rows(sheet, habits, 0.2 * (len(sides) + 0.5), "Times a game", margin=1.2)
    height = 0.8 / len(sides)
    names = short_but_distinct(list(sides), 44)
    keys = []
    for index, (name, estimates) in enumerate(zip(names, sides.values(), strict=True)):
        values, lows, highs = np.array(list(estimates.values())).T
        rows = np.arange(len(habits)) - 0.4 + height * (index + 0.5)
        errors = [values - lows, highs - values]
        bars = axes.barh(rows, values, height, xerr=errors, color=SERIES[index])
        axes.bar_label(bars, [f"{value:,.2f}" for value in values], padding=3)
        keys.append(Patch(color=SERIES[index], label=name))
    axes.margins(x=0.25 if sheet.is_narrow else 0.1)
    axes.set_xlim(left=0)
    sheet.legend(keys)
