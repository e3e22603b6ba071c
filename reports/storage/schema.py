"""Rows as files hold them."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from groundwork.rules import MAX_PLAYERS, Rules
from reports.rows import NO_GAME, Block, Results, RowSource, result_names, seat_keys

METADATA_KEY = "concentration-bench"
AsText = Callable[[Sequence[str]], pl.Series]
"""Makes a column of text, in the form that a writer is quickest with."""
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


@functools.cache
def schema_for(rules: Rules) -> pl.Schema:
    columns = every_column(rules.players).items()
    return pl.Schema(
        {name: dtype for name, dtype in columns if _FIRST_FORMAT_WITH.get(name, 1) <= rules.format}
    )


def parquet_metadata(source: RowSource, rules: Rules) -> dict[str, str]:
    content = {"format": rules.format, **source.making, "strategies": source.strategies}
    return {METADATA_KEY: json.dumps(content)}


def full_rows(blocks: Sequence[Block], as_text: AsText) -> pl.DataFrame:
    """Blocks of one format as one frame. Many small blocks cost little more than one large one."""
    rules = blocks[0].rules
    results = Results.joined([block.results for block in blocks])
    heights = [block.height for block in blocks]
    block_of_row = np.repeat(np.arange(len(blocks), dtype=np.uint32), heights)

    def repeated(
        by_block: Sequence[Any], as_column: Callable[[Sequence[Any]], pl.Series]
    ) -> pl.Series:
        if len(set(by_block)) == 1:
            return as_column(by_block[:1]).new_from_index(0, len(results))
        return as_column(by_block).gather(block_of_row)

    games = np.concatenate([block.games for block in blocks])
    winners = results.winners()
    labels = as_text([label for block in blocks for label in ("tie", *block.seating)])
    numbers = {**results.columns(), "winner": winners, "game": games}
    columns = {
        name: pl.Series(values.astype(bool if name == "stalemate" else np.int64, copy=False))
        for name, values in numbers.items()
    }
    columns["seed"] = repeated([block.seed for block in blocks], _as_whole_numbers)
    if games.min() == NO_GAME:
        columns["game"] = columns["game"].replace(NO_GAME, None)
    columns["winner_label"] = labels.gather((1 + rules.players) * block_of_row + winners)
    for seat, key in enumerate(seat_keys(rules.players)):
        columns[key] = repeated([block.seating[seat] for block in blocks], as_text)
    tables = [block.rules.figures for block in blocks]
    for name in rules.figures.keys() & schema_for(rules).keys():
        as_column: Callable[[Any], pl.Series] = as_text if name == "rules" else _as_whole_numbers
        columns[name] = repeated([table[name] for table in tables], as_column)
    return pl.DataFrame({name: columns[name] for name in schema_for(rules)})


def _as_whole_numbers(values: Sequence[int | None]) -> pl.Series:
    return pl.Series(values, dtype=pl.Int64)


def constant_columns(rules: Rules, rows: int, as_text: AsText) -> dict[str, pl.Series]:
    """Those of the rules that its format has."""
    return {
        name: (as_text([value]) if isinstance(value, str) else pl.Series([value])).new_from_index(
            0, rows
        )
        for name, value in rules.figures.items()
        if name in schema_for(rules)
    }
