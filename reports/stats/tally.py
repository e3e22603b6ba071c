"""Tallies: small summaries of rows that add, so that no job has to keep its rows."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reports.rows import Block
from reports.stats.inference import Outcomes


@dataclass(frozen=True, eq=False)
class Histogram:
    """`counts[i]` games had the value `lowest + i`. Neither end is zero."""

    lowest: int
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, values: NDArray[Any]) -> Histogram:
        lowest = int(values.min())
        return cls(lowest, np.bincount(np.subtract(values, lowest, dtype=np.intp)))

    def __add__(self, other: Histogram) -> Histogram:
        lowest = min(self.lowest, other.lowest)
        counts = np.zeros(max(self.highest, other.highest) - lowest + 1, np.int64)
        for part in self, other:
            counts[part.lowest - lowest : part.highest - lowest + 1] += part.counts
        return Histogram(lowest, counts)

    def __neg__(self) -> Histogram:
        return Histogram(-self.highest, self.counts[::-1])

    @property
    def highest(self) -> int:
        return self.lowest + len(self.counts) - 1

    @property
    def values(self) -> NDArray[np.int64]:
        return np.arange(self.lowest, self.highest + 1)

    @property
    def sum(self) -> int:
        return int(self.counts @ self.values)


class Record(NamedTuple):
    """The highest value of something, and a game that reached it."""

    value: int
    seed: int | None
    game: int | None
    p1: str
    p2: str

    @classmethod
    def of(cls, block: Block, values: NDArray[Any]) -> Record:
        highest = values.max()
        game = int(
            block.columns["game"][values == highest].view(np.uint64).min()
        )  # NO_GAME is last
        return cls(int(highest), block.seed, game if game < 2**63 else None, block.p1, block.p2)

    def rank(self) -> tuple[Any, ...]:
        """Lowest is best. Of equal values the earliest game stands, in whatever order they came."""
        return -self.value, self.seed is None, self.game is None, self.seed, self.game, *self[3:]


@dataclass(frozen=True, eq=False)
class Tally:
    """Some games, seen from one side: Player 1's, unless the tally has been `flipped`."""

    outcomes: Outcomes
    matches: int
    opposing_matches: int
    total_guesses: int
    stalemates: int
    margins: Histogram
    guesses: Histogram
    longest_game: Record
    longest_streak: Record

    @classmethod
    def of(cls, block: Block) -> Tally:
        """The tally of a block that has at least one row."""
        column = block.columns
        margins = Histogram.of(column["p1_matches"] - column["p2_matches"])
        streaks = np.maximum(column["p1_longest_streak"], column["p2_longest_streak"])
        guesses = Histogram.of(column["guesses"])
        counts = margins.counts.tolist()
        tie = -margins.lowest
        losses = sum(counts[: max(tie, 0)])
        wins = sum(counts[max(tie + 1, 0) :])
        matches = int(column["p1_matches"].sum(dtype=np.int64))
        return cls(
            outcomes=Outcomes(wins, block.height - wins - losses, losses),
            matches=matches,
            opposing_matches=matches - margins.sum,
            total_guesses=guesses.sum,
            stalemates=int(np.count_nonzero(column["stalemate"])),
            margins=margins,
            guesses=guesses,
            longest_game=Record.of(block, column["guesses"]),
            longest_streak=Record.of(block, streaks),
        )

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            Outcomes(*map(operator.add, self.outcomes, other.outcomes)),
            self.matches + other.matches,
            self.opposing_matches + other.opposing_matches,
            self.total_guesses + other.total_guesses,
            self.stalemates + other.stalemates,
            self.margins + other.margins,
            self.guesses + other.guesses,
            min(self.longest_game, other.longest_game, key=Record.rank),
            min(self.longest_streak, other.longest_streak, key=Record.rank),
        )

    def to_dict(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, Histogram):
                return {"lowest": value.lowest, "counts": value.counts.tolist()}
            return value._asdict() if isinstance(value, Outcomes | Record) else value

        return {name: plain(value) for name, value in vars(self).items()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Tally:
        """Unknown names are passed over; a missing one raises KeyError."""
        values = {each.name: stored[each.name] for each in fields(cls)}
        for name in "margins", "guesses":
            values[name] = Histogram(stored[name]["lowest"], np.array(stored[name]["counts"]))
        for name, kind in (
            ("outcomes", Outcomes),
            ("longest_game", Record),
            ("longest_streak", Record),
        ):
            values[name] = kind(*(stored[name][key] for key in kind._fields))
        return cls(**values)

    def flipped(self) -> Tally:
        """The same games from the other side."""
        return replace(
            self,
            outcomes=self.outcomes.flipped(),
            matches=self.opposing_matches,
            opposing_matches=self.matches,
            margins=-self.margins,
        )

    @property
    def games(self) -> int:
        return self.outcomes.games


def total(tallies: Iterable[Tally]) -> Tally:
    return functools.reduce(operator.add, tallies)


class Tallies(dict[tuple[str, str], Tally]):
    """A tally for each seating, by the labels of Player 1 and Player 2."""

    def add(self, p1: str, p2: str, tally: Tally) -> None:
        self[p1, p2] = self[p1, p2] + tally if (p1, p2) in self else tally
