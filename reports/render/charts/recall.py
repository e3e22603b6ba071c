"""Curves of recall."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import LineStyleType

from reports.render.charts.colours import INK, NEUTRAL, SERIES
from reports.render.charts.names import percent_tick, short_but_distinct
from reports.render.charts.sheets import Sheet
from reports.stats.commands.fits import Finding, PlayerFit

_COLOURS = {"capacity": SERIES[0], "forget": SERIES[1], "perfect": SERIES[3], "unclear": NEUTRAL}
_LINES: dict[str, LineStyleType] = {
    "capacity": "-",
    "forget": "--",
    "perfect": "-.",
    "unclear": ":",
}
_X_TITLE = "Guesses later"
_Y_TITLE = "Remembered"


def _frame(axes: Axes, people: Sequence[PlayerFit]) -> None:
    longest = max(len(person.recall) for person in people)
    axes.set(xlim=(0, longest + 0.5), ylim=(-0.03, 1.03))
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.set_yticks([0, 0.5, 1])
    axes.yaxis.set_major_formatter(percent_tick)
    axes.grid(True)


def recall_panels(sheet: Sheet, people: Sequence[PlayerFit]) -> None:
    """A panel for each player: the curve in its band, and the model over it."""
    columns = min(2 if sheet.is_narrow else 4 if len(people) > 6 else 3, len(people))
    rows = math.ceil(len(people) / columns)
    panels = sheet.panels(0.4 + rows * (2.9 if columns == 1 else 1.7), rows, columns)
    names = short_but_distinct(
        [person.player for person in people], 3 * sheet.letters // 4 // columns
    )
    for index, (axes, name, person) in enumerate(zip(panels, names, people, strict=False)):
        _frame(axes, people)
        setting = person.spec.partition(":")[2]
        is_named = setting and person.model != "unclear"
        axes.set_title(f"{name}\n{setting if is_named else person.model}", loc="left", size=9)
        if index % columns:
            axes.tick_params(labelleft=False)
        else:
            axes.set_ylabel(_Y_TITLE)
        if index + columns >= len(people):
            axes.set_xlabel(_X_TITLE)
        _curve_and_model(axes, person)
    for spare in panels[len(people) :]:
        spare.remove()


def _curve_and_model(axes: Axes, person: PlayerFit) -> None:
    lags = list(person.recall)
    chances, lows, highs = np.reshape(list(person.recall.values()), (-1, 3)).T
    colour = _COLOURS[person.model]
    axes.fill_between(lags, lows, highs, color=colour, alpha=0.25, linewidth=0)
    if person.finding is not Finding.NO_SIGN:
        axes.plot(lags, chances, "o", color=colour, markersize=2.5)
        axes.plot(
            list(person.modelled), list(person.modelled.values()), "--", color=INK, linewidth=1
        )


def recall_of_all(sheet: Sheet, people: Sequence[PlayerFit]) -> None:
    """Every curve in one panel, in the colour of its model."""
    axes = sheet.axes(3.4)
    _frame(axes, people)
    axes.set(xlabel=_X_TITLE, ylabel=_Y_TITLE)
    keys = []
    for model, colour in _COLOURS.items():
        of_model = [person for person in people if person.model == model]
        for person in of_model:
            if person.finding is not Finding.NO_SIGN:
                chances = [chance.value for chance in person.recall.values()]
                axes.plot(list(person.recall), chances, _LINES[model], color=colour, alpha=0.6)
        if of_model:
            label = f"{model}: {len(of_model):,}"
            keys.append(Line2D([], [], color=colour, linestyle=_LINES[model], label=label))
    sheet.legend(keys)
