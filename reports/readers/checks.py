"""Turn a frame of cells, as read from any file, into blocks of rows that can be true."""

from collections.abc import Iterator

import polars as pl

from reports.errors import BadFileError
from reports.labels import UNKNOWN_PLAYERS, as_read, printable
from reports.rows import RESULTS, SCHEMA, WINNER, Block

REQUIRED = RESULTS[:-1]
MAX_PAIRS = 128
MAX_GUESSES = 1_000_000
PLACE = "place"
"""A column with each row's line or row number, for messages."""

_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False)
_MISSING = ["", "na", "n/a", "nan", "null", "none", "#n/a"]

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
        for seat in ("p1", "p2")
    ),
    (pl.col("winner") != WINNER, f"{_SUM} contradict the winner, {{winner}}"),
]
_WINNER_LABEL = (
    pl.when(WINNER == 1).then("p1").when(WINNER == 2).then("p2").otherwise(pl.lit("tie"))
)


def to_blocks(cells: pl.DataFrame, where: str) -> Iterator[Block]:
    """`where` and a row's PLACE say where a bad row is: "games.csv, line" and 7.

    Each block's frame keeps the PLACE column.
    """
    rows = _with_defaults(_typed(cells, where))
    rules = list(_IMPOSSIBLE)
    if "winner_label" in rows and "p1" in cells and "p2" in cells:
        rules.append((pl.col("winner_label").is_null(), "winner_label is empty"))
        if not rows.select((pl.col("winner_label") == _WINNER_LABEL).all()).item():
            wrong = pl.col("winner_label").str.to_lowercase() != _WINNER_LABEL.str.to_lowercase()
            rules.append((wrong, f"{_SUM} contradict the winner_label, {{winner_label}}"))
    bad = rows.lazy().filter(pl.any_horizontal(broken for broken, _ in rules)).head(1).collect()
    if bad.height:
        cause = next(text for broken, text in rules if bad.select(broken).item())
        row = bad.row(0, named=True)
        raise BadFileError(
            f"{where} {row[PLACE]}: {printable(cause.format(**row))}. Mend or remove the row."
        )
    keys = ["seed", "pairs", "p1", "p2"]
    groups = rows.select(*keys, "game", *RESULTS, PLACE).partition_by(
        keys, as_dict=True, include_key=False
    )
    for (seed, pairs, p1, p2), frame in groups.items():
        yield Block(seed, pairs, as_read(p1), as_read(p2), frame)


def _with_defaults(rows: pl.DataFrame) -> pl.DataFrame:
    defaults = {
        "seed": pl.lit(None, pl.Int64),
        "game": pl.lit(None, pl.Int64),
        "pairs": _TAKEN,
        "p1": pl.lit(UNKNOWN_PLAYERS[0]),
        "p2": pl.lit(UNKNOWN_PLAYERS[1]),
        "winner": WINNER,
        "stalemate": pl.lit(False),
    }
    return rows.with_columns(**{name: expr for name, expr in defaults.items() if name not in rows})


def _typed(cells: pl.DataFrame, where: str) -> pl.DataFrame:
    columns = [cells[PLACE]]
    for name in (name for name in SCHEMA if name in cells):
        column, wanted = cells[name], SCHEMA[name]
        if column.dtype.is_nested() or column.dtype == pl.Binary:
            raise BadFileError(f"{where} {cells[PLACE][0]}: {name} holds {column.dtype} values.")
        if column.dtype != wanted:
            column = _parse(column.cast(pl.String), wanted, cells[PLACE], where)
        columns.append(column)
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
