"""Read Parquet and CSV rows, a bounded piece at a time."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import polars as pl

from reports.errors import BadFileError, UnrelatedFileError
from reports.readers.checks import PLACE, REQUIRED, to_blocks
from reports.rows import METADATA_KEY, SCHEMA, Block
from reports.storage.files import reason
from reports.version import ROWS_FORMAT

_PARQUET_ROWS = 2**17
_CSV_CHARACTERS = 2**22
_READ_FAILURES = (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


def _column_name(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).lower()


_NAMES = {_column_name(name): name for name in SCHEMA}


def _columns(headers: Sequence[str], name: str) -> dict[str, int]:
    """Where each known column is. Case, spaces and unknown columns do not matter."""
    found: dict[str, int] = {}
    for index, header in enumerate(headers):
        column = _NAMES.get(_column_name(header))
        if column and found.setdefault(column, index) != index:
            raise BadFileError(f"{name} has two columns called {column}. Remove one.")
    if missing := [column for column in REQUIRED if column not in found]:
        if "most_wins" in headers:
            raise UnrelatedFileError(f"{name} is a summary from --report. Give rows from --out.")
        kind = UnrelatedFileError if len(missing) == len(REQUIRED) else BadFileError
        raise kind(f"{name} lacks columns that rows of games need: {', '.join(missing)}.")
    return found


def _damaged(name: str, error: BaseException) -> BadFileError:
    return BadFileError(
        f"{name} is a truncated or damaged Parquet file ({reason(error)[:120]}). "
        "Copy or export it again."
    )


def loaded_strategies(path: Path, name: str) -> dict[str, Any]:
    """What a Parquet file's metadata says of the strategies that were loaded to play it."""
    try:
        with path.open("rb") as file:
            content = json.loads(pl.read_parquet_metadata(file).get(METADATA_KEY, "{}"))
        newer = content.get("format", ROWS_FORMAT) > ROWS_FORMAT
        strategies = {} if newer else content.get("strategies", {})
        for strategy in strategies.values():
            strategy["params"] = {key: value + 0 for key, value in strategy["params"].items()}
    except (*_READ_FAILURES, ValueError, TypeError, KeyError, AttributeError) as error:
        raise _damaged(name, error) from None
    if newer:
        raise BadFileError(f"{name} was written by a newer release. Upgrade to read it.")
    return dict(strategies)


def read_parquet(path: Path, name: str) -> Iterator[Block]:
    try:
        scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
        columns = _columns(scan.collect_schema().names(), name)
        cells = scan.select(**{column: pl.nth(index) for column, index in columns.items()})
        for start in range(0, scan.select(pl.len()).collect().item(), _PARQUET_ROWS):
            piece = cells.slice(start, _PARQUET_ROWS).collect()
            places = pl.int_range(start + 1, start + 1 + piece.height).alias(PLACE)
            yield from to_blocks(piece.with_columns(places), f"{name}, row")
    except _READ_FAILURES as error:
        raise _damaged(name, error) from None


class CsvHeader(NamedTuple):
    line: int
    separator: str
    cells: list[str]


def find_header(lines: Sequence[str]) -> CsvHeader | None:
    """The first line that names columns of results, under any titles."""
    marks = {_column_name(name) for name in (*REQUIRED, "most_wins")} - {"guesses"}
    for number, line in enumerate(lines, 1):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if len(cells) > 2 and marks.intersection(map(_column_name, cells)):
                return CsvHeader(number, separator, cells)
    return None


def read_csv(file: TextIO, name: str, header: CsvHeader) -> Iterator[Block]:
    columns = _columns(header.cells, name)
    for _ in range(header.line):
        file.readline()
    line = header.line + 1
    while text := _whole_records(file):
        cells = _split(text, name, header, line)
        if not text.endswith("\n") and cells[-1, max(columns.values())] is None:
            _refuse_if_cut_short(text, name, header, line)
        cells = cells.select(
            PLACE,
            **{key: pl.nth(i).str.strip_chars().replace("", None) for key, i in columns.items()},
        )
        empty = pl.all_horizontal(pl.exclude(PLACE).is_null())
        # Files joined end to end repeat their header.
        repeated = pl.col("guesses").eq_missing(header.cells[columns["guesses"]].strip())
        if (cells := cells.filter(~(empty | repeated))).height:
            yield from to_blocks(cells, f"{name}, line")
        line += text.count("\n")


def _whole_records(file: TextIO) -> str:
    """The next piece of the file, ending outside any quoted cell."""
    parts = [file.read(_CSV_CHARACTERS), file.readline()]
    quotes = parts[0].count('"') + parts[1].count('"')
    while quotes % 2 and len(parts) < 1000:
        parts.append(file.readline())
        quotes += parts[-1].count('"')
    return "".join(parts).replace("\x1a", "")  # DOS marks the end of a file so


def _split(text: str, name: str, header: CsvHeader, line: int) -> pl.DataFrame:
    """The cells as text, and the line on which each row starts."""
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
    return cells.with_columns(pl.int_range(line, line + cells.height).alias(PLACE))


def _split_leniently(text: str, name: str, header: CsvHeader, line: int) -> pl.DataFrame:
    """Python's slower reader copes with ragged rows and cells of several lines."""
    width, rows, start = len(header.cells), [], line
    reader = csv.reader(
        (f"{part}\n" for part in text.removesuffix("\n").split("\n")),
        delimiter=header.separator,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                raise csv.Error(f"{len(cells)} cells under {width} headers")
            rows.append([*cells[:width], *[None] * (width - len(cells)), start])
            start = line + reader.line_num
    except csv.Error as error:
        raise BadFileError(
            f"{name}, line {start}: {error}. A cell that holds {header.separator!r} needs a quote "
            "at each end; if this is the last line, the file may be truncated."
        ) from None
    schema = {**{str(index): pl.String() for index in range(width)}, PLACE: pl.Int64()}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _refuse_if_cut_short(text: str, name: str, header: CsvHeader, line: int) -> None:
    last = text.rpartition("\n")[2]
    if last.strip(header.separator + ' \t"'):
        number = line + text.count("\n")
        raise BadFileError(
            f"{name} is truncated: it ends within line {number}. Copy it again, or drop that line."
        )
