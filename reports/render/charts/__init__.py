"""The kinds of chart. Import this only to draw: it imports matplotlib."""

from reports.render.charts.by_name import guess_intervals, habit_bars, intervals, seats, shares
from reports.render.charts.by_value import curves, guess_curves, progress, search
from reports.render.charts.grids import choice_maps, head_to_head, two_parameters
from reports.render.charts.histograms import distributions, lengths

__all__ = [
    "choice_maps",
    "curves",
    "distributions",
    "guess_curves",
    "guess_intervals",
    "habit_bars",
    "head_to_head",
    "intervals",
    "lengths",
    "progress",
    "search",
    "seats",
    "shares",
    "two_parameters",
]
