"""Turn a frame of cells, as read from any file, into blocks of rows that can be true."""

import functools
import itertools
import operator
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from reports.errors import BadFileError, UnrelatedFileError
from reports.labels import RULES, STANDARD, UNKNOWN_PLAYERS, as_read, printable
from reports.readers.reading import MOST_SKIPPED, Reading
from reports.rows import NO_GAME, Block, Results
from reports.setups import MAX_PAIRS, Setup
from reports.storage.schema import RESULTS, SCHEMA, SEATS

REQUIRED = tuple(name for name in RESULTS if name != "stalemate")
MAX_GUESSES = 1_000_000
PLACE = "place"
"""A column with each row's line or row number, for messages."""

_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False)
_MISSING = ["", "na", "n/a", "nan", "null", "none", "#n/a"]

_KEYS = ("seed", "pairs", "rules", *SEATS)
_LEAD = pl.col("p1_matches") - pl.col("p2_matches")
WINNER = (_LEAD > 0).cast(pl.Int8) + 2 * (_LEAD < 0).cast(pl.Int8)
_TAKEN = pl.col("p1_matches") + pl.col("p2_matches")
_SUM = "the matches, {p1_matches} and {p2_matches},"
_IMPOSSIBLE = [
    *((pl.col(name).is_null(), f"{name} is empty") for name in (*REQUIRED, "pairs", "stalemate")),
    *((pl.col(name).is_null(), f"{name} is empty") for name in ("winner", "p1", "p2")),
    *((pl.col(name) < 0, f"{name} is negative") for name in (*REQUIRED, "seed", "game")),
    (~pl.col("pairs").is_between(1, MAX_PAIRS), f"pairs is {{pairs}}, not 1 to {MAX_PAIRS}"),
    (pl.col("guesses") > MAX_GUESSES, f"guesses is past the limit of {MAX_GUESSES:,}"),
    (
        (pl.max_horizontal("p1_matches", "p2_matches") > pl.col("pairs"))
        | (~pl.col("stalemate") & (pl.col("pairs") != _TAKEN)),
        f"{_SUM} do not add up to the {{pairs}} pairs",
    ),
    (
        pl.col("stalemate") & (pl.col("pairs") - 2 < _TAKEN),
        f"{_SUM} leave too few of the {{pairs}} pairs for a stalemate",
    ),
    (pl.col("guesses") < _TAKEN, f"{_SUM} need more than {{guesses}} guesses"),
    *(
        (
            ~pl.col(f"{seat}_longest_streak").is_between(
                pl.col(f"{seat}_matches").sign(), pl.col(f"{seat}_matches")
            ),
            f"{seat}_longest_streak is {{{seat}_longest_streak}}, with {{{seat}_matches}} matches",
        )
        for seat in SEATS
    ),
    (pl.col("winner") != WINNER, f"{_SUM} contradict the winner, {{winner}}"),
]
_IMPOSSIBLE_BY_RULES = [
    (
        ~pl.col("rules").is_in(RULES).fill_null(False),
        f"rules is {{rules}}, not one of {', '.join(RULES)}",
    ),
    (
        pl.col("rules").is_in([rules for rules in RULES if "rank" in rules])
        & (pl.col("pairs") % 2 == 1),
        "by rank, {pairs} pairs cannot be dealt",
    ),
    (
        pl.col("rules").is_in([rules for rules in RULES if "no-extra-turn" in rules])
        & (pl.max_horizontal("p1_longest_streak", "p2_longest_streak") > 1),
        "with no extra turn, no streak is longer than 1",
    ),
]
_WINNER_LABEL = (
    pl.when(WINNER == 1).then("p1").when(WINNER == 2).then("p2").otherwise(pl.lit("tie"))
)
_LABEL_IS_EXACT = (
    pl.any_horizontal(
        (pl.col("winner") == winner) & (pl.col("winner_label") == label)
        for winner, label in enumerate([pl.lit("tie"), pl.col("p1"), pl.col("p2")])
    )
    .fill_null(False)
    .all()
)
_IMPOSSIBLE_BY_LABEL = [
    (pl.col("winner_label").is_null(), "winner_label is empty"),
    (
        pl.col("winner_label").str.to_lowercase() != _WINNER_LABEL.str.to_lowercase(),
        f"{_SUM} contradict the winner_label, {{winner_label}}",
    ),
]


def column_name(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).lower()


COLUMN_NAMES = {column_name(name): name for name in SCHEMA}


def find_columns(headers: Sequence[str], name: str, given: Collection[str]) -> dict[str, int]:
    """Where each known column is. Case, spaces and unknown columns do not matter."""
    found: dict[str, int] = {}
    for index, header in enumerate(headers):
        column = COLUMN_NAMES.get(column_name(header))
        if column and found.setdefault(column, index) != index:
            raise BadFileError(f"{name} has two columns called {column}. Remove one.")
    present = {*found, *given}
    if missing := [column for column in REQUIRED if column not in present]:
        if "most_wins" in headers:
            raise UnrelatedFileError(f"{name} is a summary from --report.", "Give rows from --out.")
        kind = UnrelatedFileError if len(missing) == len(REQUIRED) else BadFileError
        raise kind(f"{name} lacks columns that rows of games need: {', '.join(missing)}.")
    if len(absent := set(SEATS) - present) == 1:
        raise BadFileError(
            f"{name} names one player, but has no column {min(absent)}. If it is part of a "
            f"partitioned table, keep it in its folder {min(absent)}=NAME."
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
    rows = _with_defaults(_typed(cells, where))
    impossible = []
    tests = [*_IMPOSSIBLE, *(_IMPOSSIBLE_BY_RULES if "rules" in cells else [])]
    if "winner_label" in rows and "p1" in cells and not rows.select(_LABEL_IS_EXACT).item():
        tests += _IMPOSSIBLE_BY_LABEL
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
    return Checked(where, list(_split(rows)) if rows.height else [], impossible)


def to_blocks(cells: pl.DataFrame, where: str, reading: Reading) -> list[Block]:
    return check_rows(cells, where, {}).blocks_for(reading)


def _starts(rows: pl.DataFrame) -> list[int]:
    """Where each run of rows of one seating starts."""
    changes = (column[1:].ne_missing(column[:-1]) for column in rows.select(_KEYS))
    return [0, *(functools.reduce(operator.or_, changes).arg_true() + 1)]


def _split(rows: pl.DataFrame) -> Iterator[Block]:
    """A block for each run of rows of one seating."""
    starts = _starts(rows)
    if len(starts) > max(64, rows.height // 1024):  # seatings may be mixed row by row
        rows = rows.sort(pl.col(PLACE).min().over(_KEYS), maintain_order=True)
        starts = _starts(rows)
    results = Results.of_columns({name: rows[name].to_numpy() for name in RESULTS}, len(SEATS))
    games = rows["game"].fill_null(NO_GAME).to_numpy()
    places = rows[PLACE].to_numpy()
    spans = itertools.starmap(slice, itertools.pairwise([*starts, rows.height]))
    for keys, span in zip(rows.select(_KEYS)[starts].rows(), spans, strict=True):
        seed, pairs, rules, *labels = keys
        seating = tuple(map(as_read, labels))
        yield Block(
            seed, Setup(pairs, rules), seating, games[span], results.only(span), places[span]
        )


def _with_defaults(rows: pl.DataFrame) -> pl.DataFrame:
    defaults = {
        "seed": pl.lit(None, pl.Int64),
        "game": pl.lit(None, pl.Int64),
        "pairs": _TAKEN,
        "p1": pl.lit(UNKNOWN_PLAYERS[0]),
        "p2": pl.lit(UNKNOWN_PLAYERS[1]),
        "winner": WINNER,
        "stalemate": pl.lit(False),
        "rules": pl.lit(STANDARD),
    }
    return rows.with_columns(**{name: expr for name, expr in defaults.items() if name not in rows})


def _typed(cells: pl.DataFrame, where: str) -> pl.DataFrame:
    columns = [cells[PLACE]]
    for name in (name for name in SCHEMA if name in cells):
        column = cells[name]
        wanted = SCHEMA[name]
        if column.dtype.is_nested() or column.dtype == pl.Binary:
            raise BadFileError(f"{where} {cells[PLACE][0]}: {name} holds {column.dtype} values.")
        if column.dtype != wanted:
            column = _parse(column.cast(pl.String), wanted, cells[PLACE], where)
        columns.append(column.str.to_lowercase() if name == "rules" else column)
    return pl.DataFrame(columns)


def _parse(text: pl.Series, wanted: pl.DataType, places: pl.Series, where: str) -> pl.Series:
    if wanted == pl.String:
        return text
    if wanted == pl.Int64:
        values = text.cast(pl.Int64, strict=False)
        if values.null_count() == text.null_count():
            return values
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
    unread = (values.is_null() & ~plain.is_in(_MISSING)).arg_true()
    if len(unread):
        cell = text[unread[0]]
        advice = "write true or false" if wanted == pl.Boolean else "write a whole number in full"
        if "e+" in cell.lower():
            advice = "a spreadsheet has rounded it; format the column as a number and save again"
        raise BadFileError(f"{where} {places[unread[0]]}: {text.name} is {cell[:40]!r}: {advice}.")
    return values
