"""Read CSV rows, a bounded piece at a time."""

import contextlib
import csv
import functools
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from groundwork.rules import USUAL
from reports.errors import BadFileError
from reports.readers.checks import (
    GUESS_COLUMN,
    PLACE,
    SUMMARY_COLUMN,
    Checked,
    check_rows,
    column_name,
    find_columns,
)
from reports.readers.reading import Reading, read_ahead
from reports.readers.row_tests import required_columns
from reports.readers.text import decoded
from reports.rows import Block
from reports.storage.schema import COLUMN_TYPES

_PIECE_BYTES = 2**22
_BadRows = list[tuple[int, str]]
"""The line and the cause of each."""


class CsvHeader(NamedTuple):
    line: int
    separator: str
    cells: list[str]


def find_header(lines: Sequence[str]) -> CsvHeader | None:
    """The first line that names columns of results, under any titles."""
    telling = *required_columns(USUAL.players), SUMMARY_COLUMN, GUESS_COLUMN
    marks = set(map(column_name, telling)) - {"guesses"}
    for number, line in enumerate(lines, 1):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if len(cells) > 2 and marks.intersection(map(column_name, cells)):
                return CsvHeader(number, separator, cells)
    return None


def read_csv(
    file: BinaryIO, name: str, header: CsvHeader, keys: dict[str, str | None], reading: Reading
) -> Iterator[Block]:
    """`file` gives UTF-8, with a newline at the end of each line; `keys` are further columns."""
    columns = find_columns(header.cells, name, keys)
    for _ in range(header.line):
        file.readline()
    read = functools.partial(_read_piece, name, header, columns, keys)
    for checked in read_ahead(read, _pieces(file, header.line + 1)):
        yield from checked.blocks_for(reading)


def _pieces(file: BinaryIO, line: int) -> Iterator[tuple[bytes, int, int]]:
    """A file's rows, in pieces.

    Each ends outside any quoted cell. With it come its first line's number, and its lines.
    """
    while (parts := [file.read(_PIECE_BYTES), file.readline()])[0]:
        quotes = sum(part.count(b'"') for part in parts if b'"' in part)
        while quotes % 2 and len(parts) < 1000:
            parts.append(file.readline())
            quotes += parts[-1].count(b'"')
        piece = b"".join(parts)
        if b"\r" in piece:
            piece = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        lines = int(np.count_nonzero(np.frombuffer(piece, np.uint8) == ord("\n")))
        yield piece, line, lines + (not piece.endswith(b"\n"))
        line += lines


def _read_piece(
    name: str,
    header: CsvHeader,
    columns: dict[str, int],
    keys: dict[str, str | None],
    piece: tuple[bytes, int, int],
) -> Checked:
    content, line, lines = piece
    cells = _read_clean(content, header, columns, line, lines)
    overlong: _BadRows = []
    if cells is None:
        text = decoded(content).replace("\x1a", "")  # DOS marks the end of a file so
        cells, overlong = _split(text, name, header, line)
        if cells.height and not text.endswith("\n") and cells[-1, max(columns.values())] is None:
            _refuse_if_cut_short(text, name, header, line)
        cells = cells.select(
            PLACE,
            **{key: pl.nth(i).str.strip_chars().replace("", None) for key, i in columns.items()},
        )
        empty = pl.all_horizontal(pl.exclude(PLACE).is_null())
        # Files joined end to end repeat their header.
        name_of, index = next(iter(columns.items()))
        repeated = (
            pl.col(name_of).str.strip_prefix("\ufeff").eq_missing(header.cells[index].strip())
        )
        cells = cells.filter(~(empty | repeated))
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


def _split(text: str, name: str, header: CsvHeader, line: int) -> tuple[pl.DataFrame, _BadRows]:
    """The cells as text, with the line on which each row starts; and the rows with too many."""
    schema = {str(index): pl.String for index in range(len(header.cells))}
    try:
        cells = pl.read_csv(
            (header.separator.join(schema) + "\n" + text).encode(),
            separator=header.separator,
            schema=schema,
        )
    except pl.exceptions.PolarsError:
        return _split_leniently(text, name, header, line)
    if cells.height != text.count("\n") + (not text.endswith("\n")):
        return _split_leniently(text, name, header, line)
    return cells.with_columns(pl.int_range(line, line + cells.height).alias(PLACE)), []


def _split_leniently(
    text: str, name: str, header: CsvHeader, line: int
) -> tuple[pl.DataFrame, _BadRows]:
    """Split a piece of any CSV file into cells.

    Python's slower reader copes with ragged rows and cells of several lines.
    """
    width = len(header.cells)
    rows = []
    overlong = []
    start = line
    quoting = f"a cell that holds {header.separator!r} needs a quote at each end"
    reader = csv.reader(
        (f"{part}\n" for part in text.removesuffix("\n").split("\n")),
        delimiter=header.separator,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                overlong.append((start, f"{len(cells)} cells under {width} headers; {quoting}"))
            else:
                rows.append([*cells[:width], *[None] * (width - len(cells)), start])
            start = line + reader.line_num
    except csv.Error as error:
        raise BadFileError(
            f"{name}, line {start}: {error}; {quoting}. If this is the last line, the file may be "
            "truncated."
        ) from None
    schema = {**{str(index): pl.String() for index in range(width)}, PLACE: pl.Int64()}
    return pl.DataFrame(rows, schema=schema, orient="row"), overlong


def _refuse_if_cut_short(text: str, name: str, header: CsvHeader, line: int) -> None:
    last = text.rpartition("\n")[2]
    if last.strip(header.separator + ' \t"'):
        number = line + text.count("\n")
        raise BadFileError(
            f"{name} is truncated: it ends within line {number}. Copy it again, or drop that line."
        )
