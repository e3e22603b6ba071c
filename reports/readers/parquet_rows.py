"""Read Parquet rows, a bounded piece at a time."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from reports.columns import NEWEST_FORMAT
from reports.errors import BadFileError
from reports.players import is_well_formed
from reports.readers.checks import PLACE, Checked, check_rows, find_columns
from reports.readers.reading import Reading, read_ahead
from reports.rows import Block, LoadedStrategies
from reports.storage.files import reason
from reports.storage.schema import METADATA_KEY

_PIECE_ROWS = 2**17
_READ_FAILURES = (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


def _damaged(name: str, error: BaseException) -> BadFileError:
    if "rt64" in str(error):
        return BadFileError(
            f"{name} has more rows than this build of polars can read. Use a machine on which "
            "polars[rt64] runs, without polars[rtcompat]."
        )
    return BadFileError(
        f"{name} is a truncated or damaged Parquet file ({reason(error)[:120]}). "
        "Copy or export it again."
    )


def loaded_strategies(path: Path, name: str) -> LoadedStrategies:
    """What a Parquet file's metadata says of the strategies that were loaded to play it."""
    try:
        with path.open("rb") as file:
            content = json.loads(pl.read_parquet_metadata(file).get(METADATA_KEY, "{}"))
        newer = content.get("format", 1) > NEWEST_FORMAT
        strategies = {} if newer else content.get("strategies", {})
        for strategy in strategies.values():
            strategy["params"] = {key: value + 0 for key, value in strategy["params"].items()}
            if not is_well_formed(strategy):
                raise ValueError("its record of a strategy is malformed")
    except (*_READ_FAILURES, ValueError, TypeError, KeyError, AttributeError) as error:
        raise _damaged(name, error) from None
    if newer:
        raise BadFileError(f"{name} was written by a newer release. Upgrade to read it.")
    return dict(strategies)


@contextlib.contextmanager
def scanned(path: Path, name: str) -> Iterator[pl.LazyFrame]:
    """The file's rows. Damage may show only when they are collected."""
    try:
        yield pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    except _READ_FAILURES as error:
        raise _damaged(name, error) from None


def read_parquet(
    path: Path, name: str, keys: dict[str, str | None] | None = None, reading: Reading | None = None
) -> Iterator[Block]:
    """`keys` are further columns, the same in every row."""
    with scanned(path, name) as scan:
        columns = find_columns(scan.collect_schema().names(), name, keys or {})
        cells = scan.select(**{column: pl.nth(index) for column, index in columns.items()})

        def read(start: int) -> Checked:
            piece = cells.slice(start, _PIECE_ROWS).collect()
            places = pl.int_range(start + 1, start + 1 + piece.height, eager=True).alias(PLACE)
            return check_rows(piece.hstack([places]), f"{name}, row", keys or {})

        for checked in read_ahead(
            read, range(0, scan.select(pl.len()).collect().item(), _PIECE_ROWS)
        ):
            yield from checked.blocks_for(reading or Reading())
