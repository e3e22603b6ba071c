"""Split any CSV file into cells of text, a bounded piece at a time."""

import csv
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import BinaryIO, NamedTuple

import numpy as np
import polars as pl

from reports.errors import BadFileError
from reports.readers.checks import PLACE, column_name
from reports.readers.text import decoded

_PIECE_BYTES = 2**22
Piece = tuple[bytes, int, int]
"""Whole rows, the number of their first line, and how many lines they have."""
IsHeader = Callable[[Collection[str]], bool]
"""It is given the `column_name` of each cell of a line."""
BadRows = list[tuple[int, str]]
"""The line and the cause of each."""


class CsvHeader(NamedTuple):
    line: int
    separator: str
    cells: list[str]


def find_header(lines: Sequence[str], is_header: IsHeader) -> CsvHeader | None:
    """The first line that names the columns, under any titles."""
    for number, line in enumerate(lines, 1):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if len(cells) > 2 and is_header(set(map(column_name, cells))):
                return CsvHeader(number, separator, cells)
    return None


def pieces(file: BinaryIO, header: CsvHeader) -> Iterator[Piece]:
    """The rows below the header. `file` gives UTF-8, with a newline at the end of each line."""
    for _ in range(header.line):
        file.readline()
    line = header.line + 1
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


def text_cells(
    name: str, header: CsvHeader, columns: dict[str, int], piece: Piece
) -> tuple[pl.DataFrame, BadRows]:
    """Those columns, with each row's PLACE; and the rows that have too many cells."""
    content, line, _ = piece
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
    repeated = pl.col(name_of).str.strip_prefix("\ufeff").eq_missing(header.cells[index].strip())
    return cells.filter(~(empty | repeated)), overlong


def _split(text: str, name: str, header: CsvHeader, line: int) -> tuple[pl.DataFrame, BadRows]:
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
) -> tuple[pl.DataFrame, BadRows]:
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
