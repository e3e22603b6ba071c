"""Rows as files hold them."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from reports.labels import STANDARD
from reports.rows import NO_GAME, RESULTS, Block, LoadedStrategies, format_of
from reports.version import VERSION

METADATA_KEY = "concentration-bench"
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
        "rules": pl.String,
    }
)


def schema_for(rules: str) -> pl.Schema:
    return pl.Schema(
        {key: kind for key, kind in SCHEMA.items() if key != "rules" or rules != STANDARD}
    )


def parquet_metadata(strategies: LoadedStrategies, rules: str) -> dict[str, str]:
    content = {"format": format_of(rules), "version": VERSION, "strategies": strategies}
    return {METADATA_KEY: json.dumps(content)}


def full_rows(blocks: Sequence[Block], spell: Callable[[str], str] = str) -> pl.DataFrame:
    """Many small blocks cost little more than one large one."""
    columns: dict[str, Any] = {
        name: np.concatenate([block.columns[name] for block in blocks], dtype=np.int64)
        for name in ("game", *RESULTS)
    }
    owner = np.repeat(np.arange(len(blocks), dtype=np.uint32), [block.height for block in blocks])
    lead = columns["p1_matches"] - columns["p2_matches"]
    winner = (lead > 0).view(np.uint8) + 2 * (lead < 0).view(np.uint8)
    labels = pl.Series([spell(each) for block in blocks for each in ("tie", block.p1, block.p2)])
    columns |= {"winner": winner, "winner_label": labels.gather(3 * owner + winner)}
    columns["stalemate"] = columns["stalemate"] != 0
    if columns["game"].min() == NO_GAME:
        columns["game"] = pl.Series(columns["game"]).replace(NO_GAME, None)
    schema = schema_for(blocks[0].rules)
    for name in schema.keys() - columns.keys():
        values = [getattr(block, name) for block in blocks]
        each = pl.Series(
            [spell(v) if isinstance(v, str) else v for v in values], dtype=schema[name]
        )
        same = len(set(values)) == 1
        columns[name] = each.new_from_index(0, len(owner)) if same else each.gather(owner)
    return pl.DataFrame(
        [pl.Series(name, columns[name]).cast(kind) for name, kind in schema.items()]
    )
