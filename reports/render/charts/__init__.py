"""The kinds of chart. Import this only to draw: it imports matplotlib."""

from reports.render.charts.by_name import (
    differences,
    habit_bars,
    intervals,
    outcomes,
    seats,
    shares,
)
from reports.render.charts.by_value import curves, progress, search
from reports.render.charts.grids import choice_maps, head_to_head, two_parameters
from reports.render.charts.histograms import distributions, lengths
from reports.render.charts.recall import recall_of_all, recall_panels

__all__ = [
    "choice_maps",
    "curves",
    "differences",
    "distributions",
    "habit_bars",
    "head_to_head",
    "intervals",
    "lengths",
    "outcomes",
    "progress",
    "recall_of_all",
    "recall_panels",
    "search",
    "seats",
    "shares",
    "two_parameters",
]
