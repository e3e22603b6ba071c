"""What the figures of every result share. polars is imported only when a frame is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from groundwork.rules import Rules
from reports.forks import check_not_forked
from reports.stats.inference import Estimate

if TYPE_CHECKING:
    from polars import DataFrame

Figures = dict[str, Any]
_TEXT = ("better", "faulty_strategies", "reason", "file", "strategy", "engine", "verdict")
_WHOLE = ("seed", "rank", "capacity", "capacity_high")


def frame(figures: list[Figures]) -> DataFrame:
    """Rows as a polars frame. Columns keep their types even where every value is missing."""
    check_not_forked()
    import polars as pl

    table = pl.DataFrame(figures, infer_schema_length=None)
    return table.cast(
        {
            name: pl.String if name in _TEXT else pl.Int64 if name in _WHOLE else pl.Float64
            for name, dtype in table.schema.items()
            if dtype == pl.Null
        }
    )


def with_interval(key: str, estimate: Estimate | None) -> Figures:
    keys = (key, f"{key}_low", f"{key}_high")
    return dict(zip(keys, estimate, strict=True)) if estimate else dict.fromkeys(keys)


class AtATable:
    """The attributes are those of the JSON."""

    table: Rules

    @property
    def pairs(self) -> int:
        return self.table.pairs

    @property
    def rules(self) -> str:
        return self.table.label

    @property
    def players(self) -> int:
        return self.table.players

    @property
    def columns(self) -> int:
        return self.table.columns
