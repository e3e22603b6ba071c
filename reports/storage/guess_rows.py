"""The rows of `explain --out`, one for each guess, as files hold them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from groundwork.rules import Rules
from reports.columns import GUESSES, format_for, seat_keys
from reports.guesses import NEVER, GuessBlock, Records, tabulated
from reports.storage import schema

GUESS_COLUMNS = pl.Schema(
    {
        "guess": pl.Int64,
        "seat": pl.Int64,
        "first": pl.Int64,
        "second": pl.Int64,
        "first_face": pl.String,
        "second_face": pl.String,
        "first_was": pl.String,
        "second_was": pl.String,
        "partner_lag": pl.Int64,
        "matched": pl.Boolean,
        "passed": pl.Boolean,
        "pairs_left": pl.Int64,
        "singles": pl.Int64,
        "lead": pl.Int64,
    }
)
_REMEMBERED = "first_was", "second_was", "singles"
_ROWS_AT_ONCE = 65_536
_KINDS = "unseen", "single", "pair"


def _kind(knew_card: bool, knew_its_match: bool) -> int:
    if not knew_card:
        return _KINDS.index("unseen")
    return _KINDS.index("pair" if knew_its_match else "single")


_FIRST_WAS = tabulated(lambda guess: _kind(guess.knew_first, guess.knew_match_of_first))
_SECOND_WAS = tabulated(lambda guess: _kind(guess.knew_second, guess.knew_match_of_second))
_MATCHED = tabulated(lambda guess: guess.matched).view(np.bool_)
_PASSED = tabulated(lambda guess: guess.passed).view(np.bool_)


def format_of_guesses(rules: Rules) -> int:
    return format_for(rules, [GUESSES.name])


def schema_for(rules: Rules) -> pl.Schema:
    """The game's identity, as rows of games spell it, and then the guess."""
    identity = {"seed", "game", *seat_keys(rules.players), *rules.figures}
    of_games = schema.schema_of(rules.players, format_of_guesses(rules)).items()
    return pl.Schema({name: dtype for name, dtype in of_games if name in identity} | GUESS_COLUMNS)


def frames(blocks: Sequence[GuessBlock], as_text: schema.AsText) -> Iterator[pl.DataFrame]:
    """The rows, a slice at a time: they take ten times the room of their records."""
    for block in blocks:
        records = block.guesses.records
        first_records = records["row"].searchsorted(np.arange(len(block.games), dtype=np.int32))
        for start in range(0, len(records), _ROWS_AT_ONCE):
            some = records[start : start + _ROWS_AT_ONCE]
            numbers = np.arange(start, start + len(some)) - first_records.take(some["row"])
            yield _frame(block, some, numbers, as_text)


def _frame(
    block: GuessBlock, records: Records, numbers: Any, as_text: schema.AsText
) -> pl.DataFrame:
    rows = records["row"].astype(np.int64)
    facts = records["facts"].astype(np.intp)
    layouts = block.guesses.layouts
    layout_starts = rows * layouts.shape[1]
    faces = as_text(block.faces)
    kinds = as_text(_KINDS)
    varying = {
        "game": block.games.start + rows * block.games.step,
        "guess": numbers.astype(np.int64, copy=False),
        "seat": records["seat"].astype(np.int64) + 1,
        "first_face": faces.gather(layouts.take(layout_starts + records["first"])),
        "second_face": faces.gather(layouts.take(layout_starts + records["second"])),
        "first_was": kinds.gather(_FIRST_WAS.take(facts)),
        "second_was": kinds.gather(_SECOND_WAS.take(facts)),
        "matched": _MATCHED.take(facts),
        "passed": _PASSED.take(facts),
    }
    for name in "first", "second", "partner_lag", "pairs_left", "singles", "lead":
        varying[name] = records[name].astype(np.int64)
    columns = {name: pl.Series(values) for name, values in varying.items()}
    columns["partner_lag"] = columns["partner_lag"].set(columns["partner_lag"] == NEVER, None)
    if block.agents:
        by_an_agent = pl.Series(np.isin(records["seat"], block.agents))
        known = pl.int_range(len(records), eager=True).set(by_an_agent, None)
        columns |= {name: columns[name].gather(known) for name in _REMEMBERED}
    columns["seed"] = pl.Series([block.seed]).new_from_index(0, len(records))
    for seat, key in enumerate(seat_keys(block.rules.players)):
        columns[key] = as_text(block.seating).new_from_index(seat, len(records))
    for name, value in block.rules.figures.items():
        cell = as_text([value]) if isinstance(value, str) else pl.Series([value])
        columns[name] = cell.new_from_index(0, len(records))
    return pl.DataFrame({name: columns[name] for name in schema_for(block.rules)})
