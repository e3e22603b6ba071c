"""What `best-reply` finds."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from reports.setups import COLUMNS, Setup
from reports.stats.frames import Figures, frame

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from polars import DataFrame

_ROUNDING = 1e-12  # of the solver's sums


class Standing(enum.IntEnum):
    BEHIND = 0
    CLOSE = 1
    """Within one match."""
    AHEAD = 2


class Departures(NamedTuple):
    """What a reply does, over both seats."""

    shares: Mapping[str, float]
    """In words, and in what share of its guesses. The commonest is first."""
    guesses: NDArray[np.float64]
    """[Standing, pairs left, singles, Choice]: how many in a game."""


@dataclass(frozen=True, repr=False)
class ReplyFigures:
    opponent: str
    pairs: int
    rules: str
    score_as_p1: float
    score_as_p2: float
    departures: Departures
    waits_on_itself: bool
    """Whether a game against itself might never end."""
    saved: str | None
    load_flags: Sequence[str]
    free_name: str = "reply"
    """One under which the saved reply can be loaded beside its opponent."""
    columns: int = COLUMNS
    recall: str = ""
    """The reply's settings, like capacity=7. With none, its recall is perfect."""

    @property
    def moves(self) -> Mapping[str, float]:
        return self.departures.shares

    @property
    def setup(self) -> Setup:
        return Setup(self.pairs, self.rules, columns=self.columns)

    @property
    def score(self) -> float:
        mean = (self.score_as_p1 + self.score_as_p2) / 2
        return 0.5 if abs(mean - 0.5) < _ROUNDING else mean

    @property
    def exploitability(self) -> float:
        return self.score - 0.5

    def _figures(self) -> Figures:
        keys = "opponent pairs rules score_as_p1 score_as_p2 score exploitability"
        figures = {key: getattr(self, key) for key in keys.split()}
        return figures | {"recall": self.recall or "perfect"}

    def to_dict(self) -> Figures:
        return self._figures() | self.setup.seats_and_grid | {"moves": dict(self.moves)}

    def to_frame(self) -> DataFrame:
        return frame([self._figures() | self.setup.further_columns])
