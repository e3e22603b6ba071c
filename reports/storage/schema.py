"""Rows as files hold them."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from reports.rows import NO_GAME, Block, LoadedStrategies, Results, result_names, seat_keys
from reports.setups import Setup
from reports.version import VERSION

METADATA_KEY = "concentration-bench"
SEATS = seat_keys(2)
"""Those of the stored formats."""
RESULTS = result_names(len(SEATS))
# Int64 throughout: polars lets sums of narrower integers wrap silently.
SCHEMA = pl.Schema(
    {
        "seed": pl.Int64,
        "pairs": pl.Int64,
        **dict.fromkeys(SEATS, pl.String),
        "game": pl.Int64,
        **{name: pl.Int64 for name in RESULTS if name != "stalemate"},
        "winner": pl.Int64,
        "winner_label": pl.String,
        "stalemate": pl.Boolean,
        "rules": pl.String,
    }
)


def schema_for(setup: Setup) -> pl.Schema:
    return pl.Schema(
        {key: kind for key, kind in SCHEMA.items() if key != "rules" or setup.format > 1}
    )


def parquet_metadata(strategies: LoadedStrategies, setup: Setup) -> dict[str, str]:
    content = {"format": setup.format, "version": VERSION, "strategies": strategies}
    return {METADATA_KEY: json.dumps(content)}


def full_rows(blocks: Sequence[Block], spell: Callable[[str], str] = str) -> pl.DataFrame:
    """The blocks as one frame. Many small blocks cost little more than one large one."""
    schema = schema_for(blocks[0].setup)
    results = Results.joined([block.results for block in blocks])
    heights = [block.height for block in blocks]
    block_of_row = np.repeat(np.arange(len(blocks), dtype=np.uint32), heights)

    def repeated(name: str, by_block: Sequence[object]) -> pl.Series:
        values = pl.Series(by_block, dtype=schema[name])
        if len(set(by_block)) == 1:
            return values.new_from_index(0, len(results))
        return values.gather(block_of_row)

    games = np.concatenate([block.games for block in blocks])
    winners = results.winners()
    labels = pl.Series([spell(label) for block in blocks for label in ("tie", *block.seating)])
    columns: dict[str, Any] = {
        "seed": repeated("seed", [block.seed for block in blocks]),
        "pairs": repeated("pairs", [block.setup.pairs for block in blocks]),
        "game": pl.Series(games).replace(NO_GAME, None) if games.min() == NO_GAME else games,
        **results.columns(),
        "winner": winners,
        "winner_label": labels.gather((1 + len(SEATS)) * block_of_row + winners),
    }
    for seat, key in enumerate(SEATS):
        columns[key] = repeated(key, [spell(block.seating[seat]) for block in blocks])
    if "rules" in schema:
        columns["rules"] = repeated("rules", [block.setup.rules for block in blocks])
    return pl.DataFrame(
        [pl.Series(name, columns[name]).cast(dtype) for name, dtype in schema.items()]
    )
