"""The row: one game's identity and result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwork.labels import Seating
from groundwork.rules import Matchup, Rules
from reports.columns import GUESSES, LONGEST_STREAK, MATCHES, STATISTICS, Column
from reports.players import PlayerRecord

NO_GAME = -1
"""The `game` of a row that has no identity."""

LoadedStrategies = Mapping[str, PlayerRecord]
"""By name: the `params` with their defaults, and fingerprints of the code."""
Integers = NDArray[np.integer[Any]]
Rows = slice | NDArray[np.bool_]


class RowSource(NamedTuple):
    """What a Parquet file records of where its rows came from."""

    strategies: LoadedStrategies
    making: Mapping[str, str]
    """As `provenance` gives it."""


Value = int | tuple[int, ...]
"""A statistic of one game; a tuple is by seat."""


@dataclass(frozen=True)
class GameResult:
    """How one game ended."""

    values: Mapping[str, Value]
    """By the statistic's name."""

    @classmethod
    def of(cls, values: Mapping[Column, int | Sequence[int]]) -> GameResult:
        return cls({column.name: _as_value(value) for column, value in values.items()})

    def cells(self) -> dict[str, int]:
        """The results, by the names that they have in files."""
        cells: dict[str, int] = {}
        for name, column in STATISTICS.items():
            if (value := self.values.get(name)) is not None:
                by_seat = _by_seat(value)
                cells |= zip(column.names(len(by_seat)), by_seat, strict=True)
        return cells

    def spelled(self) -> str:
        """The numbers of its row, as `replay --expect` takes them."""
        values = (self.values[column.name] for column in (MATCHES, GUESSES, LONGEST_STREAK))
        return ",".join(str(number) for value in values for number in _by_seat(value))

    def in_words(self) -> str:
        return ", ".join(f"{name} {int(value)}" for name, value in self.cells().items())


def _by_seat(value: Value) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else (value,)


def _as_value(value: int | Sequence[int]) -> Value:
    return value if isinstance(value, int) else tuple(value)


@dataclass(frozen=True, eq=False)
class Results:
    """How many games ended."""

    arrays: Mapping[str, Integers]
    """By the statistic's name: [game], or [seat, game]. An older file lacks the newer ones."""

    @classmethod
    def of_games(cls, games: Sequence[GameResult], seats: int) -> Results:
        arrays = {}
        for name, column in STATISTICS.items():
            values = np.array([game.values[name] for game in games], column.type)
            arrays[name] = values.reshape(-1, seats).T if column.by_seat else values
        return cls(arrays)

    @classmethod
    def of_columns(cls, cells: Mapping[str, Integers], seats: int) -> Results:
        """The results in a file's columns, once their values have been checked."""
        arrays = {}
        for name, column in STATISTICS.items():
            if own := [cells[key] for key in column.names(seats) if key in cells]:
                arrays[name] = np.array(own, column.type) if column.by_seat else own[0]
        return cls(arrays)

    @classmethod
    def joined(cls, parts: Sequence[Results]) -> Results:
        names = [name for name in STATISTICS if all(name in part.arrays for part in parts)]
        return cls(
            {name: np.concatenate([part.arrays[name] for part in parts], -1) for name in names}
        )

    @property
    def matches(self) -> Integers:
        """[seat, game]"""
        return self.arrays[MATCHES.name]

    @property
    def guesses(self) -> Integers:
        """[game]. Negative for a game that the kernel broke off."""
        return self.arrays[GUESSES.name]

    def __len__(self) -> int:
        return len(self.guesses)

    def columns(self) -> dict[str, Integers]:
        """The columns, by the names that they have in files."""
        columns: dict[str, Integers] = {}
        for name, array in self.arrays.items():
            names = STATISTICS[name].names(len(self.matches))
            columns |= zip(names, np.atleast_2d(array), strict=True)
        return columns

    def only(self, rows: Rows) -> Results:
        return Results({name: array[..., rows] for name, array in self.arrays.items()})

    def row(self, row: int) -> GameResult:
        arrays = self.arrays.items()
        return GameResult({name: _as_value(array[..., row].tolist()) for name, array in arrays})

    def set_row(self, row: int, result: GameResult) -> None:
        for name, array in self.arrays.items():
            array[..., row] = result.values[name]

    def leaders(self) -> NDArray[np.uint8]:
        """For each game, the set of seats with the most matches, as a bit for each."""
        most = self.matches.max(axis=0)
        leaders = np.zeros(len(self), np.uint8)
        for seat, matches in enumerate(self.matches):
            leaders += (matches == most).view(np.uint8) * np.uint8(1 << seat)
        return leaders

    def winners(self) -> NDArray[np.uint8]:
        """For each game, the winning player's number from 1; or 0 where the top is shared."""
        leaders = self.leaders()
        winners = np.zeros(len(self), np.uint8)
        for seat in range(len(self.matches)):
            winners += (leaders == 1 << seat).view(np.uint8) * np.uint8(seat + 1)
        return winners


@dataclass(frozen=True)
class Block:
    """Rows of one seating."""

    seed: int | None
    rules: Rules
    seating: Seating
    games: NDArray[np.int64]
    """The number of each, or NO_GAME."""
    results: Results
    places: Integers | None = None
    """For rows that were read from a file: the line or row of each, for messages."""

    @property
    def height(self) -> int:
        return len(self.games)

    @property
    def matchup(self) -> Matchup:
        return Matchup(self.rules, self.seating)

    def only(self, rows: Rows) -> Block:
        places = None if self.places is None else self.places[rows]
        return replace(self, games=self.games[rows], results=self.results.only(rows), places=places)

    def place(self, row: int) -> int:
        assert self.places is not None
        return int(self.places[row])
