"""Turn a frame of cells, as read from any file, into blocks of rows that can be true."""

import functools
import itertools
import operator
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from groundwork.labels import as_read, player_names, printable
from groundwork.messages import Option
from groundwork.rules import MAX_PLAYERS, STANDARD, USUAL, Rules
from reports.columns import seat_keys, statistic_names
from reports.errors import BadFileError, UnrelatedFileError
from reports.readers.reading import MOST_SKIPPED, Reading
from reports.readers.row_tests import Impossible, required_columns, row_tests
from reports.rows import NO_GAME, Block, Results
from reports.storage.schema import COLUMN_TYPES, schema_of

GUESS_COLUMN = "partner_lag"
"""It tells the rows of `explain --out` from those of games."""
SUMMARY_COLUMN = "most_wins"
"""It tells a table that --report saved from one of rows."""
PLACE = "place"
"""A column with each row's line or row number, for messages."""

_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False)
MISSING = ["", "na", "n/a", "nan", "null", "none", "#n/a"]


def column_name(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).lower()


COLUMN_NAMES = {column_name(name): name for name in COLUMN_TYPES}


def _seats_in(columns: Collection[str]) -> int:
    """How many players have columns. Only `players` tells one player from a missing column."""
    keys = enumerate(seat_keys(MAX_PLAYERS), 1)
    last = max(
        (number for number, key in keys if f"{key}_matches" in columns), default=USUAL.players
    )
    return last if "players" in columns else max(last, USUAL.players)


def _meaningful(columns: Collection[str]) -> list[str]:
    """The columns to read. With two seats, `players` without `columns` is the user's own."""
    seats = _seats_in(columns)
    known = [name for name in schema_of(seats) if name in columns]
    if seats == USUAL.players and "columns" not in columns:
        return [name for name in known if name != "players"]
    return known


def find_columns(headers: Sequence[str], name: str, given: Collection[str]) -> dict[str, int]:
    """Where each known column is. Case, spaces and unknown columns do not matter."""
    spelled = list(map(column_name, headers))
    if f"p{MAX_PLAYERS + 1}matches" in spelled:
        raise BadFileError(f"{name} has games of more than {MAX_PLAYERS} players, the limit.")
    columns = [COLUMN_NAMES.get(header, "") for header in spelled]
    present = _meaningful({*columns, *given})
    found: dict[str, int] = {}
    for index, column in enumerate(columns):
        if column in present and found.setdefault(column, index) != index:
            raise BadFileError(f"{name} has two columns called {column}. Remove one.")
    seats = _seats_in(present)
    required = required_columns(seats)
    if missing := [column for column in required if column not in present]:
        if SUMMARY_COLUMN in headers:
            raise UnrelatedFileError(
                f"{name} is a summary from " + Option("report") + ".",
                "Give rows from " + Option("out") + ".",
            )
        if column_name(GUESS_COLUMN) in spelled:
            raise UnrelatedFileError(
                f"{name} has a row for each guess, from `bench explain`.",
                "Give rows of games, from `bench run --out`.",
            )
        kind = UnrelatedFileError if len(missing) == len(required) else BadFileError
        raise kind(f"{name} lacks columns that rows of games need: {', '.join(missing)}.")
    unnamed = [key for key in seat_keys(seats) if key not in present]
    if 0 < len(unnamed) < seats:
        named = "one player" if len(unnamed) == seats - 1 else "some players"
        raise BadFileError(
            f"{name} names {named}, but has no column {unnamed[0]}. If it is part of a "
            f"partitioned table, keep it in its folder {unnamed[0]}=NAME."
        )
    return found


class Checked(NamedTuple):
    where: str
    blocks: list[Block]
    impossible: list[tuple[int, str]]

    def blocks_for(self, reading: Reading) -> list[Block]:
        for place, cause in self.impossible:
            reading.reject(self.where, place, cause, "Mend or remove the row; ")
        return self.blocks


def check_rows(cells: pl.DataFrame, where: str, keys: Mapping[str, str | None]) -> Checked:
    """`where` and a row's PLACE say where a bad row is: "games.csv, line" and 7."""
    if not cells.height:
        return Checked(where, [], [])
    if given := {key: pl.lit(text, pl.String) for key, text in keys.items() if key not in cells}:
        cells = cells.with_columns(**given)
    seats = _seats_in(cells.columns)
    typed, impossible = _typed(cells, where)
    rows = _with_defaults(typed, seats)
    tests = _tests_for(rows, typed.columns, seats)
    found = rows.lazy().select(
        test.any().alias(str(index)) for index, (test, _) in enumerate(tests)
    )
    if any(found.collect(engine="in-memory").row(0)):
        broken = rows.select(
            pl.any_horizontal(test for test, _ in tests).fill_null(False)
        ).to_series()
        first = pl.coalesce(pl.when(test).then(pl.lit(text)) for test, text in tests)
        for row in rows.filter(broken).head(MOST_SKIPPED + 1).with_columns(cause=first).to_dicts():
            impossible.append((row[PLACE], printable(row["cause"].format(**row))))
        rows = rows.filter(~broken)
    return Checked(where, list(_split(rows, seats)) if rows.height else [], sorted(impossible))


def to_blocks(cells: pl.DataFrame, where: str, reading: Reading) -> list[Block]:
    return check_rows(cells, where, {}).blocks_for(reading)


def _tests_for(rows: pl.DataFrame, in_file: Collection[str], seats: int) -> list[Impossible]:
    """The tests that these rows might fail. A default needs none."""
    known = row_tests(seats)
    tests = [*known.of_players] if "players" in in_file else []
    tests += known.of_results
    if "rules" in in_file:
        tests += known.of_rules
    if "columns" in in_file:
        tests += known.of_columns
    has_labels = "winner_label" in in_file and "p1" in in_file
    if has_labels and not rows.select(known.labels_are_exact).item():
        tests += known.of_winner_label
    return tests


def _starts(rows: pl.DataFrame, keys: list[str]) -> list[int]:
    """Where each run of rows with the same keys starts."""
    changes = (column[1:].ne_missing(column[:-1]) for column in rows.select(keys))
    return [0, *(functools.reduce(operator.or_, changes).arg_true() + 1)]


def _split(rows: pl.DataFrame, seats: int) -> Iterator[Block]:
    """A block for each run of rows of one seating."""
    label_keys = seat_keys(seats)
    keys = ["seed", "pairs", "rules", *label_keys, *(["columns"] if "columns" in rows else [])]
    starts = _starts(rows, keys)
    if len(starts) > max(64, rows.height // 1024):  # seatings may be mixed row by row
        rows = rows.sort(pl.col(PLACE).min().over(keys), maintain_order=True)
        starts = _starts(rows, keys)
    columns = {name: rows[name].to_numpy() for name in statistic_names(seats) if name in rows}
    results = Results.of_columns(columns, seats)
    games = rows["game"].fill_null(NO_GAME).to_numpy()
    places = rows[PLACE].to_numpy()
    spans = itertools.starmap(slice, itertools.pairwise([*starts, rows.height]))
    for first, span in zip(rows.select(keys)[starts].to_dicts(), spans, strict=True):
        rules = Rules(first["pairs"], first["rules"], seats, first.get("columns", USUAL.columns))
        seating = tuple(as_read(first[key]) for key in label_keys)
        yield Block(first["seed"], rules, seating, games[span], results.only(span), places[span])


def _with_defaults(rows: pl.DataFrame, seats: int) -> pl.DataFrame:
    defaults = {
        "seed": pl.lit(None, pl.Int64),
        "game": pl.lit(None, pl.Int64),
        "pairs": row_tests(seats).taken,
        **dict(zip(seat_keys(seats), map(pl.lit, player_names(seats)), strict=True)),
        "winner": row_tests(seats).winner,
        "stalemate": pl.lit(False),
        "rules": pl.lit(STANDARD),
    }
    return rows.with_columns(**{name: expr for name, expr in defaults.items() if name not in rows})


def _typed(cells: pl.DataFrame, where: str) -> tuple[pl.DataFrame, list[tuple[int, str]]]:
    """The rows whose cells can be read; and for each of the others, its place and the cause."""
    columns = [cells[PLACE]]
    unreadable: dict[int, str] = {}
    for name in _meaningful(cells.columns):
        column = cells[name]
        wanted = COLUMN_TYPES[name]
        if column.dtype.is_nested() or column.dtype == pl.Binary:
            raise BadFileError(f"{where} {cells[PLACE][0]}: {name} holds {column.dtype} values.")
        if column.dtype != wanted:
            text = column.cast(pl.String)
            column, unread = parse_cells(text, wanted)
            for row in unread[: MOST_SKIPPED + 1]:
                unreadable.setdefault(cells[PLACE][row], _why_unread(name, text[row]))
        columns.append(column.str.to_lowercase() if name == "rules" else column)
    typed = pl.DataFrame(columns)
    if unreadable:
        typed = typed.filter(~pl.col(PLACE).is_in(list(unreadable)))
    return typed, list(unreadable.items())


def parse_cells(text: pl.Series, wanted: pl.DataType) -> tuple[pl.Series, list[int]]:
    """The values, and the rows that hold something else."""
    if wanted == pl.String:
        return text, []
    if wanted == pl.Int64:
        values = text.cast(pl.Int64, strict=False)
        if values.null_count() == text.null_count():
            return values, []
    plain = text.str.strip_chars().str.strip_prefix("'").str.to_lowercase()
    if wanted == pl.Boolean:
        values = plain.replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)
    else:
        whole = plain.str.replace(r"(\.0*|,0{1,2})$", "")
        grouped = whole.str.contains(r"^\d{1,3}([,'\s]\d{3})+$")
        ungrouped = whole.str.replace_all(r"[,'\s]", "").zip_with(grouped, whole)
        values = ungrouped.cast(pl.Int64, strict=False)
        # R writes 100000 as 1e+05. From 1e11, it is a spreadsheet's rounding that is written so.
        number = plain.cast(pl.Float64, strict=False)
        exact = ((number == number.round()) & (number.abs() < 1e11)).fill_null(False)
        values = number.cast(pl.Int64, strict=False).zip_with(exact, values)
    return values, (values.is_null() & ~plain.is_in(MISSING)).arg_true().to_list()


def _why_unread(column: str, cell: str) -> str:
    is_a_truth = COLUMN_TYPES[column] == pl.Boolean
    advice = "write true or false" if is_a_truth else "write a whole number in full"
    if "e+" in cell.lower():
        advice = "a spreadsheet has rounded it; format the column as a number and save again"
    return f"{column} is {cell[:40]!r}: {advice}"
