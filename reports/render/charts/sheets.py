"""The room that a chart is drawn in: a new figure, or the axes of a user's own."""

import abc
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

DESK_WIDTH = 7.2  # inches, like every length here: the text of a page
PHONE_WIDTH = 3.7
_LINE_HEIGHT = 0.17
_LETTERS_AN_INCH = 14


class Sheet(abc.ABC):
    width: float

    @property
    def is_narrow(self) -> bool:
        return self.width < 4.5

    @property
    def letters(self) -> int:
        """About how many fit on a line."""
        return int(self.width * _LETTERS_AN_INCH)

    def axes(self, height: float) -> Axes:
        [only] = self.panels(height)
        return only

    @abc.abstractmethod
    def panels(self, height: float, rows: int = 1, columns: int = 1) -> list[Axes]:
        """A grid of axes, row by row. `height` is a wish, for all together."""

    @abc.abstractmethod
    def legend(self, keys: Sequence[Artist]) -> None:
        """Explain some labelled lines, bars or patches."""


class NewSheet(Sheet):
    """Room in an empty figure, with a title above the chart and notes below it if there are any."""

    def __init__(self, figure: Figure, title: str = "", notes: Sequence[str] = ()) -> None:
        self.figure = figure
        self.width = figure.get_figwidth()
        self._title = textwrap.wrap(title, int(0.75 * self.letters))
        self._notes = [line for note in notes for line in textwrap.wrap(note, self.letters)]
        self._body: FigureBase = figure

    def panels(self, height: float, rows: int = 1, columns: int = 1) -> list[Axes]:
        self.figure.set_figheight(height)
        if self._title:
            self._add_words(height)
        return list(self._body.subplots(rows, columns, squeeze=False).flat)

    def _add_words(self, height: float) -> None:
        heights = [0.15 + 0.2 * len(self._title), height, 0.1 + _LINE_HEIGHT * len(self._notes)]
        self.figure.set_figheight(sum(heights))
        grid = self.figure.add_gridspec(3, height_ratios=heights)
        above, self._body, below = (self.figure.add_subfigure(grid[row]) for row in range(3))
        above.text(0.01, 0.5, "\n".join(self._title), va="center", size=11, weight="bold")
        below.text(0.01, 0.5, "\n".join(self._notes), va="center", color="#555555")

    def legend(self, keys: Sequence[Artist]) -> None:
        longest = max(len(str(key.get_label())) for key in keys)
        columns = max(1, self.letters // (longest + 10))
        self._body.legend(handles=keys, loc="outside upper center", frameon=False, ncols=columns)


class GivenSheet(Sheet):
    """A user's axes. A chart of several panels divides their place, and they become its first."""

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._figure: Any = axes.figure
        self.width = 1.3 * axes.bbox.width / self._figure.dpi  # with the margins for its labels

    def panels(self, height: float, rows: int = 1, columns: int = 1) -> list[Axes]:
        if rows * columns == 1:
            return [self._axes]
        if place := self._axes.get_subplotspec():
            grid = place.subgridspec(rows, columns)
        else:
            left, bottom, right, top = self._axes.get_position().extents
            edges = {"left": left, "bottom": bottom, "right": right, "top": top}
            grid = self._figure.add_gridspec(rows, columns, **edges)
        self._axes.set_subplotspec(grid[0])
        others = [self._figure.add_subplot(grid[cell]) for cell in range(1, rows * columns)]
        return [self._axes, *others]

    def legend(self, keys: Sequence[Artist]) -> None:
        earlier, _ = self._axes.get_legend_handles_labels()
        self._axes.legend(handles=list(dict.fromkeys([*earlier, *keys])), fontsize="small")
