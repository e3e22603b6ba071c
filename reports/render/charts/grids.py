"""Charts of coloured cells: heat maps of scores, and maps of choices."""

import math
import statistics
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgba_array
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from groundwork.wording import percent
from reports.render.charts.colours import AHEAD, BEHIND, CHOICES
from reports.render.charts.names import percent_tick, short, short_but_distinct
from reports.render.charts.sheets import Sheet
from reports.render.document import Scale
from reports.stats.inference import Estimate

Cells = Mapping[tuple[int, int], Estimate]
"""A score for each row and column that has one."""
_RADII_IN_A_SCALE = 5
_LETTER_WIDTH = 0.07  # inches
_LEAST_ROW_HEIGHT = 0.14
_NEAR = 0.02
_PALE_BLUE = "#D9EAF3"
_PALE_ORANGE = "#FCF1D9"


def _as_painted(score: Estimate, scale: Scale) -> float:
    is_level = scale.even is not None and score.low <= scale.even <= score.high
    return float(scale.even or 0) if is_level else score.value


def _colour_scale(scores: Collection[Estimate], scale: Scale) -> tuple[Colormap, float, float]:
    """The colours of a chart of scores, and the scores at their ends.

    White is even. If all scores are on one side, they share out that side's colour. The scale is
    several intervals long, so that what chance does to a score stays pale.
    """
    lowest = min(_as_painted(score, scale) for score in scores)
    highest = max(_as_painted(score, scale) for score in scores)
    radius = statistics.median((score.high - score.low) / 2 for score in scores)
    shortest = max(_NEAR, _RADII_IN_A_SCALE * radius)
    if scale.is_share:
        shortest = min(shortest, 0.5)
    if (even := scale.even) is None:
        colours = [AHEAD, _PALE_BLUE]
        ends = lowest, max(highest, lowest + shortest)
    elif highest < even - _NEAR:
        colours = [BEHIND, _PALE_ORANGE]
        low = max(min(lowest, highest - shortest), 0)
        ends = low, max(highest, low + shortest)
    elif lowest > even + _NEAR:
        colours = [_PALE_BLUE, AHEAD]
        high = min(max(highest, lowest + shortest), 1)
        ends = min(lowest, high - shortest), high
    else:
        reach = max(shortest, even - lowest, highest - even)
        below = min(reach, even) if even else reach  # no score is below 0
        ends = even - below, even + reach
        stops = [(0, BEHIND), (below / (below + reach), "white"), (1, AHEAD)]
        return LinearSegmentedColormap.from_list("scores", stops), *ends
    return LinearSegmentedColormap.from_list("scores", colours), *ends


def _spelled(value: float, scale: Scale, is_wide: bool) -> str:
    if not scale.is_share:
        return f"{value:z.1f}" if is_wide else f"{value:z.0f}"
    if scale.even == 0:  # a lead, in points
        return f"{100 * value:z.1f}" if is_wide else f"{100 * value:z.0f}"
    return percent(value, 1) if is_wide else f"{100 * value:.0f}"


def _write_scores(
    axes: Axes, image: AxesImage, scores: Cells, scale: Scale, cell_width: float
) -> None:
    """Write each score in its cell, with as many digits as fit."""
    texts = {
        cell: _spelled(score.value, scale, cell_width > 0.47) for cell, score in scores.items()
    }
    if cell_width < max(0.19, 0.06 * max(map(len, texts.values()))):
        return
    for (row, column), text in texts.items():
        red, *_ = image.to_rgba(np.array(_as_painted(scores[row, column], scale)))
        ink = "white" if red < 0.3 else "black"  # only a deep blue has so little
        size = 8 if cell_width > 0.26 else 7
        axes.text(column, row, text, ha="center", va="center", color=ink, size=size)


def _heat_map(
    sheet: Sheet, scores: Cells, rows: Sequence[str], columns: Sequence[str], scale: Scale
) -> Axes:
    cell_width = (sheet.width - 0.4 - _LETTER_WIDTH * max(map(len, rows))) / len(columns)
    cell_height = min(0.4, max(cell_width, _LEAST_ROW_HEIGHT), 7 / len(rows))
    axes = sheet.axes(1.4 + max(1.0, cell_height * len(rows)))
    cells = np.full((len(rows), len(columns)), np.nan)
    for place, score in scores.items():
        cells[place] = _as_painted(score, scale)
    palette, low, high = _colour_scale(scores.values(), scale)
    image = axes.imshow(cells, palette, vmin=low, vmax=high, aspect="auto", interpolation="none")
    axes.patch.set(hatch="////", edgecolor="#999999")  # it shows where no game was played
    if cell_height >= _LEAST_ROW_HEIGHT:
        _write_scores(axes, image, scores, scale, cell_width)

    size = 9 if cell_height > 0.2 else 7
    row_step = math.ceil(_LEAST_ROW_HEIGHT / cell_height)
    column_step = math.ceil(_LETTER_WIDTH * (1 + max(map(len, columns))) / cell_width)
    axes.set_yticks(range(0, len(rows), row_step), rows[::row_step], size=size)
    axes.set_xticks(range(0, len(columns), column_step), columns[::column_step], size=size)
    axes.spines[:].set_visible(False)
    axes.figure.colorbar(
        image,
        ax=axes,
        location="bottom",
        aspect=7 * sheet.width,
        pad=0.02,
        ticks=MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]),
        format=FuncFormatter(percent_tick) if scale.is_share else None,
        label=short(scale.title, 34 if sheet.is_narrow else 60),
    )
    return axes


def head_to_head(sheet: Sheet, scores: Cells, ranks: Mapping[str, int], scale: Scale) -> None:
    """Each strategy's score against each other. The columns go by their ranks."""
    names = short_but_distinct(list(ranks), 20 if sheet.is_narrow else 36)
    columns = list(map(str, ranks.values()))
    rows = [f"{rank}. {name}" for name, rank in zip(names, columns, strict=True)]
    axes = _heat_map(sheet, scores, rows, columns, scale)
    axes.set_xlabel("Opponent, by rank")


def two_parameters(
    sheet: Sheet, scores: Cells, values: Mapping[str, Sequence[str]], scale: Scale
) -> None:
    """`values` has those of the rows, and then those of the columns."""
    (row_key, rows), (column_key, columns) = values.items()
    axes = _heat_map(sheet, scores, rows, columns, scale)
    axes.set(ylabel=short(row_key), xlabel=short(column_key))


def choice_maps(sheet: Sheet, panels: Mapping[str, Any], choices: Sequence[str]) -> None:
    """For each name, its commonest choice in each position.

    A panel is counts of guesses: [pairs left, singles, choice].
    """
    if sheet.is_narrow:
        places = sheet.panels(0.8 + 2.6 * len(panels), rows=len(panels))
    else:
        places = sheet.panels(4.1, columns=len(panels))
    palette = to_rgba_array(CHOICES)
    _, singles_met, _ = np.sum(list(panels.values()), axis=0).nonzero()
    most_singles = singles_met.max(initial=1)
    names = short_but_distinct(list(panels))
    shown: set[int] = set()
    for axes, name, counts in zip(places, names, panels.values(), strict=True):
        guesses = counts.sum(axis=2)
        commonest = counts.argmax(axis=2)
        cells = palette[commonest]
        cells[..., 3] = counts.max(axis=2) / np.where(guesses, guesses, 1)
        shown.update(commonest[guesses > 0].tolist())
        axes.imshow(cells.swapaxes(0, 1), origin="lower", aspect="auto", interpolation="none")
        axes.set(xlim=(len(counts) - 0.5, 0.5), ylim=(-0.5, most_singles + 0.5))
        axes.set_xlabel("Pairs left")
        axes.set_title(name, loc="left", size=9, weight="bold")
        for axis in axes.xaxis, axes.yaxis:
            axis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    for axes in places if sheet.is_narrow else places[:1]:
        axes.set_ylabel("Singles remembered")
    if shown:
        sheet.legend([Patch(color=CHOICES[index], label=choices[index]) for index in sorted(shown)])
