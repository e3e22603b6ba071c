"""What `best-reply` finds."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from groundwork.rules import Rules
from reports.stats.frames import AtATable, Figures, frame, with_interval
from reports.stats.inference import Estimate

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from polars import DataFrame

_ROUNDING = 1e-12  # of the solver's sums


class ScoreState(enum.IntEnum):
    BEHIND = 0
    CLOSE = 1
    """Within one match."""
    AHEAD = 2


class Departures(NamedTuple):
    """What a reply does, over both seats."""

    shares: Mapping[str, float]
    """In words, and in what share of its guesses. The commonest is first."""
    guesses: NDArray[np.float64]
    """[ScoreState, pairs left, singles, Choice]: how many in a game."""


class Learning(NamedTuple):
    """The games behind a learned reply."""

    score: Estimate
    """It is from the fresh games and no others."""
    seed: int
    games: int
    fresh_games: int
    complete: bool
    plain_score: Estimate | None = None
    """That of plain `memory` with the reply's recall, where that is more than the opponent's."""


@dataclass(frozen=True, repr=False)
class ReplyFigures(AtATable):
    opponent: str
    table: Rules
    score_as_p1: float
    score_as_p2: float
    departures: Departures
    waits_on_itself: bool
    """Whether a game against itself might never end."""
    saved: str | None
    load_flags: Sequence[str]
    free_name: str = "reply"
    """One under which the saved reply can be loaded beside its opponent."""
    recall: str = ""
    """The reply's settings, like capacity=7. With none, its recall is perfect."""
    learning: Learning | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False, kw_only=True)
    """By name, what each strategy does."""

    @property
    def method(self) -> str:
        return "learned" if self.learning else "exact"

    @property
    def complete(self) -> bool:
        return self.learning.complete if self.learning else True

    @property
    def estimate(self) -> Estimate:
        """The score with its 95% interval, which for an exact reply has no width."""
        return self.learning.score if self.learning else Estimate(*[self.score] * 3)

    @property
    def moves(self) -> Mapping[str, float]:
        return self.departures.shares

    @property
    def score(self) -> float:
        mean = (self.score_as_p1 + self.score_as_p2) / 2
        return 0.5 if abs(mean - 0.5) < _ROUNDING else mean

    @property
    def plain_score(self) -> Estimate | None:
        return self.learning.plain_score if self.learning else None

    @property
    def gain(self) -> Estimate | None:
        """The score less that of plain `memory`. Their games are independent."""
        return self.estimate.less(self.plain_score) if self.plain_score else None

    @property
    def exploitability(self) -> float:
        """What better recall alone would win is no weakness of the opponent's play."""
        return self.gain.value if self.gain else self.score - 0.5

    def _figures(self) -> Figures:
        keys = "opponent pairs rules score_as_p1 score_as_p2 score exploitability"
        figures = {key: getattr(self, key) for key in keys.split()}
        figures |= with_interval("score", self.estimate._replace(value=self.score))
        figures |= {"method": self.method, "recall": self.recall or "perfect"}
        if self.learning:
            keys = "seed games fresh_games complete"
            figures |= {key: getattr(self.learning, key) for key in keys.split()}
            figures |= with_interval("plain_score", self.plain_score)
            figures |= with_interval("gain", self.gain)
        return figures

    def to_dict(self) -> Figures:
        return self._figures() | self.table.seats_and_grid | {"moves": dict(self.moves)}

    def to_frame(self) -> DataFrame:
        return frame([self._figures() | self.table.further_columns])
