"""Rows as files hold them."""

import functools
import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from groundwork.rules import MAX_PLAYERS
from reports.columns import COLUMNS, NEWEST_FORMAT, seat_keys
from reports.rows import NO_GAME, Block, Results, RowSource

METADATA_KEY = "concentration-bench"
AsText = Callable[[Sequence[str]], pl.Series]
"""Makes a column of text, in the form that a writer is quickest with."""
# Int64 throughout: polars lets sums of narrower integers wrap silently.
_TYPES_BY_KIND = {"i": pl.Int64(), "b": pl.Boolean(), "U": pl.String()}


@functools.cache
def schema_of(seats: int, file_format: int = NEWEST_FORMAT) -> pl.Schema:
    return pl.Schema(
        (name, _TYPES_BY_KIND[np.dtype(column.type).kind])
        for column in COLUMNS
        if column.first_format <= file_format
        for name in column.names(seats)
    )


COLUMN_TYPES = schema_of(MAX_PLAYERS)


def parquet_metadata(source: RowSource, file_format: int) -> dict[str, str]:
    content = {"format": file_format, **source.making, "strategies": source.strategies}
    return {METADATA_KEY: json.dumps(content)}


def full_rows(blocks: Sequence[Block], schema: pl.Schema, as_text: AsText) -> pl.DataFrame:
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
        name: pl.Series(values.astype(bool if schema[name] == pl.Boolean else np.int64, copy=False))
        for name, values in numbers.items()
    }
    columns["seed"] = repeated([block.seed for block in blocks], _as_whole_numbers)
    if games.min() == NO_GAME:
        columns["game"] = columns["game"].replace(NO_GAME, None)
    columns["winner_label"] = labels.gather((1 + rules.players) * block_of_row + winners)
    for seat, key in enumerate(seat_keys(rules.players)):
        columns[key] = repeated([block.seating[seat] for block in blocks], as_text)
    tables = [block.rules.figures for block in blocks]
    for name in rules.figures.keys() & schema.keys():
        as_column: Callable[[Any], pl.Series] = as_text if name == "rules" else _as_whole_numbers
        columns[name] = repeated([table[name] for table in tables], as_column)
    return pl.DataFrame({name: columns[name] for name in schema})


def _as_whole_numbers(values: Sequence[int | None]) -> pl.Series:
    return pl.Series(values, dtype=pl.Int64)
