"""The same lineups at several sizes of table. Their games are never counted together."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import TYPE_CHECKING

from reports.stats.frames import Figures, frame
from reports.stats.inference import ERROR_RATE, Z_95, Estimate
from reports.stats.summary import SummaryFigures

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass(frozen=True, repr=False)
class TableSweepFigures:
    tables: Sequence[SummaryFigures]
    """A summary for each, the smallest first."""
    complete: bool = True
    command: str = ""

    @property
    def seed(self) -> int | None:
        seeds = {table.seed for table in self.tables}
        return seeds.pop() if len(seeds) == 1 else None

    @property
    def ranks(self) -> bool:
        """Whether the curves are of standings, and not of Player 1's score in self-play."""
        return any(table.model.counted for table in self.tables)

    @cached_property
    def curves(self) -> dict[str, dict[int, Estimate]]:
        """By label, and by pairs."""
        curves: dict[str, dict[int, Estimate]] = defaultdict(dict)
        for table in self.tables:
            model = table.model
            if self.ranks:
                for label in model.challengers if model.counted else ():
                    curves[label][table.pairs] = model.by_label[label].estimate
                continue
            for lineup in model.self_play:
                if score := model.estimator.p1_score([lineup]):
                    curves[lineup.labels[0]][table.pairs] = score
        return dict(curves)

    def sides(self, label: str) -> tuple[int, int]:
        """On how many tables a curve is shown to be above a fair share, and on how many below.

        Together they have at most a 5% chance of any false alarm.
        """
        curve = self.curves[label].values()
        even = 1 / self.tables[0].players
        wider = NormalDist().inv_cdf(1 - ERROR_RATE / 2 / len(curve)) / Z_95
        above = sum(value - wider * (value - low) > even for value, low, _ in curve)
        below = sum(value + wider * (high - value) < even for value, _, high in curve)
        return above, below

    def to_dict(self) -> Figures:
        table = self.tables[0].table.figures | {"pairs": [one.pairs for one in self.tables]}
        tables = [summary.to_dict() for summary in self.tables]
        return {"seed": self.seed, **table, "complete": self.complete, "tables": tables}

    def to_frame(self) -> DataFrame:
        """The tables of all the summaries, one below the other."""
        return frame([row for summary in self.tables for row in summary.to_frame().to_dicts()])
