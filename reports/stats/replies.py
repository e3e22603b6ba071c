"""What `best-reply` finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reports.setups import COLUMNS, Setup
from reports.stats.frames import Figures, frame

if TYPE_CHECKING:
    from polars import DataFrame

_ROUNDING = 1e-12  # of the solver's sums


@dataclass(frozen=True, repr=False)
class ReplyFigures:
    opponent: str
    pairs: int
    rules: str
    score_as_p1: float
    score_as_p2: float
    moves: Mapping[str, float]
    """What the reply does, in words, and in what share of its guesses."""
    waits_on_itself: bool
    """Whether a game against itself might never end."""
    saved: str | None
    load_flags: Sequence[str]
    free_name: str = "reply"
    """One under which the saved reply can be loaded beside its opponent."""
    columns: int = COLUMNS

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
        return {key: getattr(self, key) for key in keys.split()}

    def to_dict(self) -> Figures:
        return self._figures() | self.setup.seats_and_grid | {"moves": dict(self.moves)}

    def to_frame(self) -> DataFrame:
        return frame([self._figures() | self.setup.further_columns])
