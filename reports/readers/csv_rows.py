"""Read CSV rows, a bounded piece at a time."""

import contextlib
import functools
from collections.abc import Collection, Iterator
from typing import BinaryIO

import polars as pl

from groundwork.rules import USUAL
from reports.readers.checks import (
    GUESS_COLUMN,
    PLACE,
    SUMMARY_COLUMN,
    Checked,
    check_rows,
    column_name,
    find_columns,
)
from reports.readers.csv_cells import BadRows, CsvHeader, Piece, pieces, text_cells
from reports.readers.reading import Reading, read_ahead
from reports.readers.row_tests import required_columns
from reports.rows import Block
from reports.storage.schema import COLUMN_TYPES


def is_header(names: Collection[str]) -> bool:
    """Whether a line names columns of results."""
    telling = *required_columns(USUAL.players), SUMMARY_COLUMN, GUESS_COLUMN
    return any(column_name(mark) in names for mark in telling if mark != "guesses")


def read_csv(
    file: BinaryIO, name: str, header: CsvHeader, keys: dict[str, str | None], reading: Reading
) -> Iterator[Block]:
    """`keys` are further columns."""
    columns = find_columns(header.cells, name, keys)
    read = functools.partial(_read_piece, name, header, columns, keys)
    for checked in read_ahead(read, pieces(file, header)):
        yield from checked.blocks_for(reading)


def _read_piece(
    name: str,
    header: CsvHeader,
    columns: dict[str, int],
    keys: dict[str, str | None],
    piece: Piece,
) -> Checked:
    content, line, lines = piece
    cells = _read_clean(content, header, columns, line, lines)
    overlong: BadRows = []
    if cells is None:
        cells, overlong = text_cells(name, header, columns, piece)
    checked = check_rows(cells, f"{name}, line", keys)
    return checked._replace(impossible=sorted(checked.impossible + overlong))


def _read_clean(
    content: bytes, header: CsvHeader, columns: dict[str, int], line: int, lines: int
) -> pl.DataFrame | None:
    """Read rows the quick way, if they are just as `--out` writes them."""
    if (
        any(odd in content for odd in (b" ", b'""', b"\x1a"))
        or not content.isascii()
        or (b"\t" in content) != (header.separator == "\t")
    ):
        return None
    known = {index: key for key, index in columns.items()}
    schema = {
        known.get(at, str(at)): COLUMN_TYPES[known[at]] if at in known else pl.String()
        for at in range(len(header.cells))
    }
    with contextlib.suppress(pl.exceptions.PolarsError):
        cells = pl.read_csv(
            content, has_header=False, separator=header.separator, schema=schema
        ).select(*columns)
        if cells.height == lines and not any(column.null_count() for column in cells):
            return cells.with_columns(pl.int_range(line, line + lines).alias(PLACE))
    return None
