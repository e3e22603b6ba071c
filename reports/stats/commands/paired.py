"""Two strategies, compared on the same deals against the same opponents."""

from __future__ import annotations

import functools
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from groundwork.rules import Rules
from reports.stats.differences import Differences
from reports.stats.frames import AtATable, Figures, frame, with_interval
from reports.stats.inference import Estimate

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass(frozen=True, repr=False)
class PairedFigures(AtATable):
    """A difference is `a`'s score less `b`'s; or alone, its guesses less those of `b`."""

    a: str
    b: str
    differences: Mapping[str | None, Differences]
    """By opponent. Alone, that is None."""
    seed: int
    table: Rules
    confidence: float
    margin: float
    complete: bool = True
    checked_views: Mapping[str, int] = field(default_factory=dict)
    runs_as: Mapping[str, str] = field(default_factory=dict, compare=False)
    engine: str | None = field(default=None, compare=False)
    device: str | None = field(default=None, compare=False)
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def against(self) -> list[str]:
        return [opponent for opponent in self.differences if opponent]

    @property
    def games(self) -> int:
        """Of each of the two."""
        return sum(part.games for part in self.differences.values())

    @functools.cached_property
    def difference(self) -> Estimate:
        points = functools.reduce(operator.add, (one.points for one in self.differences.values()))
        return Differences(points, self.table).sequence(self.confidence)

    @property
    def by_opponent(self) -> dict[str, Estimate]:
        return {other: self.differences[other].sequence(self.confidence) for other in self.against}

    @property
    def better(self) -> str | None:
        if self.difference.low <= 0 <= self.difference.high:
            return None
        has_more, has_less = (self.a, self.b) if self.difference.low > 0 else (self.b, self.a)
        return has_less if self.players == 1 else has_more

    @property
    def within_margin(self) -> bool:
        return -self.margin <= self.difference.low and self.difference.high <= self.margin

    @property
    def verdict(self) -> str:
        return "better" if self.better else "no difference" if self.within_margin else "undecided"

    def _figures(self) -> Figures:
        keys = "seed pairs rules complete a b games better verdict confidence margin"
        figures = {key: getattr(self, key) for key in keys.split()}
        return figures | with_interval("difference", self.difference)

    def to_dict(self) -> Figures:
        by_opponent = [
            {"opponent": opponent, **with_interval("difference", difference)}
            for opponent, difference in self.by_opponent.items()
        ]
        return {
            **self._figures(),
            **self.table.seats_and_grid,
            "against": self.against,
            "by_opponent": by_opponent,
            "checked_views": sum(self.checked_views.values()),
            "runs_as": dict(self.runs_as),
            "engine": self.engine,
            "device": self.device,
        }

    def to_frame(self) -> DataFrame:
        against = {"against": " ".join(self.against)}
        return frame([self._figures() | against | self.table.further_columns])
