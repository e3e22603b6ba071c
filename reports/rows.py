"""The row: one game's identity and result."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwork.labels import Seating
from groundwork.rules import Matchup, Rules

NO_GAME = -1
"""The `game` of a row that has no identity."""

LoadedStrategies = Mapping[str, Mapping[str, Any]]
"""By name: the `params` with their defaults, and fingerprints of the code."""
Integers = NDArray[np.integer[Any]]
Rows = slice | NDArray[np.bool_]


def seat_keys(seats: int) -> list[str]:
    """What files and JSON call the seats: p1, p2 and so on."""
    return [f"p{seat + 1}" for seat in range(seats)]


@functools.cache
def result_names(seats: int) -> tuple[str, ...]:
    """The columns that hold a game's result, in the order of the files."""
    matches = [f"{key}_matches" for key in seat_keys(seats)]
    streaks = [f"{key}_longest_streak" for key in seat_keys(seats)]
    return *matches, "guesses", *streaks, "stalemate"


class RowSource(NamedTuple):
    """What a Parquet file records of where its rows came from."""

    strategies: LoadedStrategies
    making: Mapping[str, str]
    """As `provenance` gives it."""


class GameResult(NamedTuple):
    """How one game ended. The tuples are by seat."""

    matches: tuple[int, ...]
    longest_streaks: tuple[int, ...]
    guesses: int
    stalemate: bool

    def spelled(self) -> str:
        """The numbers of its row, as `replay --expect` takes them."""
        return ",".join(map(str, [*self.matches, self.guesses, *self.longest_streaks]))

    def in_words(self) -> str:
        return ", ".join(f"{name} {int(value)}" for name, value in self.cells().items())

    def cells(self) -> dict[str, int]:
        """The results, by the names of their columns."""
        values = *self.matches, self.guesses, *self.longest_streaks, self.stalemate
        return dict(zip(result_names(len(self.matches)), values, strict=True))


@dataclass(frozen=True, eq=False)
class Results:
    """How many games ended.

    Attributes:
        matches: [seat, game]
        longest_streaks: [seat, game]
        guesses: [game]. Negative for a game that the kernel broke off.
        stalemate: [game]
    """

    matches: Integers
    longest_streaks: Integers
    guesses: Integers
    stalemate: NDArray[np.bool_]

    @classmethod
    def of_games(cls, games: Sequence[GameResult], seats: int) -> Results:
        return cls(
            np.array([game.matches for game in games], np.int16).reshape(-1, seats).T,
            np.array([game.longest_streaks for game in games], np.int16).reshape(-1, seats).T,
            np.array([game.guesses for game in games], np.int32),
            np.array([game.stalemate for game in games], np.bool_),
        )

    @classmethod
    def of_columns(cls, columns: Mapping[str, NDArray[Any]], seats: int) -> Results:
        """The results in a file's columns, once their values have been checked."""
        keys = seat_keys(seats)
        return cls(
            np.array([columns[f"{key}_matches"] for key in keys], np.int16),
            np.array([columns[f"{key}_longest_streak"] for key in keys], np.int16),
            columns["guesses"],
            columns["stalemate"],
        )

    @classmethod
    def joined(cls, parts: Sequence[Results]) -> Results:
        return cls(
            np.concatenate([part.matches for part in parts], axis=1),
            np.concatenate([part.longest_streaks for part in parts], axis=1),
            np.concatenate([part.guesses for part in parts]),
            np.concatenate([part.stalemate for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.guesses)

    def columns(self) -> dict[str, NDArray[Any]]:
        """The columns, by the names that they have in files."""
        arrays = *self.matches, self.guesses, *self.longest_streaks, self.stalemate
        return dict(zip(result_names(len(self.matches)), arrays, strict=True))

    def only(self, rows: Rows) -> Results:
        return Results(
            self.matches[:, rows],
            self.longest_streaks[:, rows],
            self.guesses[rows],
            self.stalemate[rows],
        )

    def row(self, row: int) -> GameResult:
        return GameResult(
            tuple(self.matches[:, row].tolist()),
            tuple(self.longest_streaks[:, row].tolist()),
            int(self.guesses[row]),
            bool(self.stalemate[row]),
        )

    def set_row(self, row: int, result: GameResult) -> None:
        self.matches[:, row] = result.matches
        self.longest_streaks[:, row] = result.longest_streaks
        self.guesses[row] = result.guesses
        self.stalemate[row] = result.stalemate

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
