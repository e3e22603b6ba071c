"""The row: one game's identity and result."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from reports.version import ROWS_FORMAT, VERSION

RESULTS = (
    "p1_matches",
    "p2_matches",
    "guesses",
    "p1_longest_streak",
    "p2_longest_streak",
    "stalemate",
)
# Int64 throughout: polars lets sums of narrower integers wrap silently.
SCHEMA = pl.Schema(
    {
        "seed": pl.Int64,
        "pairs": pl.Int64,
        "p1": pl.String,
        "p2": pl.String,
        "game": pl.Int64,
        **dict.fromkeys(RESULTS[:-1], pl.Int64),
        "winner": pl.Int64,
        "winner_label": pl.String,
        "stalemate": pl.Boolean,
    }
)
METADATA_KEY = "concentration-bench"

LoadedStrategies = Mapping[str, Mapping[str, Any]]
"""By name: the `params` with their defaults, and the `fingerprint` of the code."""

_LEAD = pl.col("p1_matches") - pl.col("p2_matches")
WINNER = (_LEAD > 0).cast(pl.Int8) + 2 * (_LEAD < 0).cast(pl.Int8)


@dataclass(frozen=True)
class Block:
    """Rows of one seating. `frame` has just the columns that vary: `game` and RESULTS."""

    seed: int | None
    pairs: int
    p1: str
    p2: str
    frame: pl.DataFrame

    def rows(self) -> pl.DataFrame:
        """The rows in full, as SCHEMA has them."""
        columns = {name: pl.col(name) for name in ("game", *RESULTS)}
        columns |= {name: pl.lit(getattr(self, name)) for name in ("seed", "pairs", "p1", "p2")}
        columns["winner"] = WINNER
        columns["winner_label"] = pl.lit(pl.Series(["tie", self.p1, self.p2])).gather(WINNER)
        return self.frame.select(
            columns[name].cast(dtype).alias(name) for name, dtype in SCHEMA.items()
        )


def parquet_metadata(strategies: LoadedStrategies) -> dict[str, str]:
    content = {"format": ROWS_FORMAT, "version": VERSION, "strategies": strategies}
    return {METADATA_KEY: json.dumps(content)}
