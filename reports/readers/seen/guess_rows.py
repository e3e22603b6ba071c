"""Read the rows of `explain --out`, one for each guess."""

import itertools
from collections.abc import Collection, Iterator
from typing import Any

import polars as pl

from groundwork.labels import as_read, printable
from groundwork.rules import LABELS, MAX_PAIRS, MAX_PLAYERS, STANDARD, USUAL, Rules
from reports.columns import seat_keys
from reports.errors import BadFileError
from reports.flips import ImpossibleFlip, Move, SeenGame, seen_game
from reports.readers.checks import PLACE, parse_cells
from reports.readers.logged_game import kind_of
from reports.readers.reading import Reading

_SEATS = seat_keys(MAX_PLAYERS)
_OF_THE_GAME = "seed", "game", "pairs", "rules", "columns", *_SEATS
_OF_THE_GUESS = "guess", "seat", "first", "second", "first_face", "second_face", "passed"
_TEXT = "rules", "first_face", "second_face", *_SEATS
COLUMNS = *_OF_THE_GAME, *_OF_THE_GUESS


def required_columns(found: Collection[str]) -> list[str]:
    seats = max((seat for seat, key in enumerate(_SEATS, 1) if key in found), default=1)
    return ["seed", "game", "pairs", *_SEATS[:seats], *_OF_THE_GUESS]


def read_guess_rows(cells: pl.DataFrame, where: str, reading: Reading) -> Iterator[SeenGame]:
    """The rows may be in any order, and may repeat."""
    rows = _typed(cells, where).unique(pl.exclude(PLACE), keep="first", maintain_order=True)
    keys = [column for column in _OF_THE_GAME if column in rows]
    rows = rows.sort(pl.col(PLACE).min().over(keys), "guess", maintain_order=True)
    for _, of_a_game in itertools.groupby(rows.iter_rows(named=True), _key_of):
        guesses = _Guesses(list(of_a_game))
        try:
            yield guesses.game()
        except ImpossibleFlip as error:
            reading.reject(where, guesses.place, printable(str(error)), "Mend the row; ")


def _key_of(row: dict[str, Any]) -> list[object]:
    return [row.get(column) for column in _OF_THE_GAME]


def _typed(cells: pl.DataFrame, where: str) -> pl.DataFrame:
    for column in set(cells.columns).difference([PLACE, *_TEXT]):
        text = cells[column]
        values, _ = parse_cells(text, pl.Boolean() if column == "passed" else pl.Int64())
        cells = cells.with_columns(values.alias(column))
    for column in cells.columns:
        for row in cells[column].is_null().arg_true()[:1]:
            raise BadFileError(
                f"{where} {cells[PLACE][row]}: {column} is empty or cannot be read. "
                "Mend it, or export the rows again."
            )
    return cells


class _Guesses:
    """The rows of one game. `place` is that of the row being read."""

    def __init__(self, rows: list[dict[str, Any]]) -> None:
        self._rows = rows
        self.place: int = rows[0][PLACE]

    def game(self) -> SeenGame:
        first = self._rows[0]
        seating = tuple(as_read(first[key]) for key in _SEATS if key in first)
        label = first.get("rules", STANDARD).lower()
        rules = Rules(first["pairs"], label, len(seating), first.get("columns", USUAL.columns))
        if label not in LABELS or not 1 <= rules.pairs <= MAX_PAIRS:
            raise ImpossibleFlip(f"no table has {rules.pairs} pairs under the rules {label[:40]!r}")
        identity = first["seed"], first["game"], rules.identity, seating
        return seen_game(identity, seating, rules.cards, self._moves(rules))

    def _moves(self, rules: Rules) -> Iterator[Move]:
        for number, row in enumerate(self._rows):
            self.place = row[PLACE]
            if row["guess"] != number:
                raise ImpossibleFlip(
                    f"this is guess {row['guess']} of its game, where {number} is due; a fit needs "
                    "every guess, by all the players"
                )
            positions = row["first"], row["second"]
            if not 1 <= row["seat"] <= rules.players:
                raise ImpossibleFlip(f"there is no seat {row['seat']}")
            if not 0 <= min(positions) <= max(positions) < rules.cards:
                raise ImpossibleFlip(f"positions go from 0 to {rules.cards - 1}")
            kinds = [kind_of(row[face].upper(), rules) for face in ("first_face", "second_face")]
            yield Move(row["seat"] - 1, positions, kinds, row["passed"])
