"""Rows as files hold them."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from reports.rows import NO_GAME, Block, LoadedStrategies, Results, result_names, seat_keys
from reports.setups import MAX_PLAYERS, Setup
from reports.version import VERSION

METADATA_KEY = "concentration-bench"
_FIRST_FORMAT_WITH = {"rules": 2, "players": 3, "columns": 3}


@functools.cache
def every_column(seats: int) -> pl.Schema:
    """The columns that rows of so many seats may have."""
    # Int64 throughout: polars lets sums of narrower integers wrap silently.
    return pl.Schema(
        {
            "seed": pl.Int64,
            "pairs": pl.Int64,
            **dict.fromkeys(seat_keys(seats), pl.String),
            "game": pl.Int64,
            **{name: pl.Int64 for name in result_names(seats) if name != "stalemate"},
            "winner": pl.Int64,
            "winner_label": pl.String,
            "stalemate": pl.Boolean,
            "rules": pl.String,
            "players": pl.Int64,
            "columns": pl.Int64,
        }
    )


COLUMN_TYPES = every_column(MAX_PLAYERS)


def schema_for(setup: Setup) -> pl.Schema:
    columns = every_column(setup.players).items()
    return pl.Schema(
        {name: dtype for name, dtype in columns if _FIRST_FORMAT_WITH.get(name, 1) <= setup.format}
    )


def parquet_metadata(strategies: LoadedStrategies, setup: Setup) -> dict[str, str]:
    content = {"format": setup.format, "version": VERSION, "strategies": strategies}
    return {METADATA_KEY: json.dumps(content)}


def full_rows(blocks: Sequence[Block], spell: Callable[[str], str] = str) -> pl.DataFrame:
    """Blocks of one setup as one frame. Many small blocks cost little more than one large one."""
    setup = blocks[0].setup
    schema = schema_for(setup)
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
        "game": pl.Series(games).replace(NO_GAME, None) if games.min() == NO_GAME else games,
        **results.columns(),
        "winner": winners,
        "winner_label": labels.gather((1 + setup.players) * block_of_row + winners),
    }
    for seat, key in enumerate(seat_keys(setup.players)):
        columns[key] = repeated(key, [spell(block.seating[seat]) for block in blocks])
    for name, value in setup._asdict().items():
        if name in schema:
            columns[name] = repeated(name, [value])
    return pl.DataFrame(
        [pl.Series(name, columns[name]).cast(dtype) for name, dtype in schema.items()]
    )
