"""The record of each guess: its cards, and what the mover knew as it began."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwork.labels import Seating
from groundwork.rules import Rules
from reports.rows import Integers

NEVER = 0
"""The `partner_lag` of a card whose match has not been shown."""

RECORD = np.dtype(
    [
        ("row", "i4"),  # the game's place in its batch
        ("partner_lag", "i4"),
        ("seat", "u1"),
        ("first", "u1"),
        ("second", "u1"),
        ("facts", "u1"),  # the code of its Facts
        ("pairs_left", "u1"),
        ("singles", "u1"),
        ("lead", "i1"),
        ("die", "u1"),  # on which a coach's trial of another move depends
    ],
    align=True,
)
Records = NDArray[np.void]


class Facts(NamedTuple):
    """What was so of one guess. To know a card is to remember it as the guess begins."""

    matched: bool
    passed: bool
    knew_a_pair: bool
    knew_first: bool
    knew_second: bool
    knew_match_of_first: bool
    knew_match_of_second: bool
    match_was_shown: bool
    """Whether a match for the first card, still on the table, has been shown before."""

    @property
    def code(self) -> int:
        """One byte, with a bit for each fact."""
        return sum(fact << bit for bit, fact in enumerate(self))

    @classmethod
    def of(cls, code: int) -> Facts:
        return cls(*(bool(code >> bit & 1) for bit in range(len(cls._fields))))


def tabulated(question: Callable[[Facts], int]) -> NDArray[np.uint8]:
    """A function's answer for every code, so that numpy can look it up for many guesses."""
    codes = range(2 ** len(Facts._fields))
    return np.array([question(Facts.of(code)) for code in codes], np.uint8)


@dataclass(frozen=True, eq=False)
class Guesses:
    """The guesses of some games.

    Attributes:
        records: [guess]. Those of one game are in the order of play, but games may be interleaved.
        layouts: [game, position]: each card's place in the unshuffled deck.
    """

    records: Records
    layouts: NDArray[np.uint8]

    @classmethod
    def joined(cls, parts: Sequence[Guesses]) -> Guesses:
        """The games of all the parts, one part after another."""
        renumbered = []
        games = 0
        for part in parts:
            records = part.records.copy()
            records["row"] += games
            renumbered.append(records)
            games += len(part.layouts)
        layouts = np.concatenate([part.layouts for part in parts])
        return cls(np.concatenate(renumbered, dtype=RECORD), layouts)

    def __getitem__(self, field: str) -> Integers:
        return self.records[field]

    def of_game(self, row: int) -> Records:
        records: Records = self.records[self["row"] == row]
        records["row"] = 0
        return records

    def in_order(self) -> Guesses:
        """The same guesses, game after game."""
        rows = self["row"].astype(np.min_scalar_type(len(self.layouts)))  # small ones sort faster
        return Guesses(self.records.take(rows.argsort(kind="stable")), self.layouts)

    def with_games_replaced(self, rows: list[int], games: Guesses) -> Guesses:
        """The same, but with the guesses of `games` in those rows."""
        added = games.records.copy()
        added["row"] = np.take(rows, added["row"])
        kept = self.records[~np.isin(self["row"], rows)]
        return Guesses(np.concatenate([kept, added], dtype=RECORD), self.layouts)


@dataclass(frozen=True)
class GuessBlock:
    """The guesses of some games of one seating, game after game."""

    seed: int
    rules: Rules
    seating: Seating
    games: range
    faces: Sequence[str]
    """Those of the unshuffled deck."""
    guesses: Guesses
    agents: Sequence[int] = ()
    """The seats whose memory is not known."""

    @property
    def height(self) -> int:
        return len(self.guesses.records)
