"""Tallies: small summaries of rows that add, so that no job has to keep its rows."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from groundwork.labels import Seating
from groundwork.rules import Matchup, Rules
from reports.columns import (
    GUESSES,
    LONGEST_STREAK,
    MATCHES,
    STALEMATE,
    Total,
    adding_up,
)
from reports.rows import NO_GAME, Block, Integers
from reports.stats.inference import Estimate, Outcomes
from reports.stats.moments import Moments, Weighted, means


@dataclass(frozen=True, eq=False)
class Histogram:
    """`counts[i]` games had the value `lowest + i`. Neither end is zero."""

    lowest: int
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, values: Integers) -> Histogram:
        lowest = int(values.min())
        return cls(lowest, np.bincount(np.subtract(values, lowest, dtype=np.intp)))

    def __add__(self, other: Histogram) -> Histogram:
        lowest = min(self.lowest, other.lowest)
        counts = np.zeros(max(self.highest, other.highest) - lowest + 1, np.int64)
        for part in self, other:
            counts[part.lowest - lowest : part.highest - lowest + 1] += part.counts
        return Histogram(lowest, counts)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Histogram):
            return NotImplemented
        return self.lowest == other.lowest and np.array_equal(self.counts, other.counts)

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

    @property
    def squares(self) -> float:
        return float(self.counts @ self.values.astype(float) ** 2)

    def mean(self, farthest: float) -> Estimate:
        """With its 95% interval. No game can have a value that is farther from zero."""
        squares = self.counts @ self.values**2
        moments = Moments(int(self.counts.sum()), np.array([[self.sum]]), np.array([[[squares]]]))
        [mean] = means([Weighted(moments, [1.0])], -farthest, farthest, max(3, farthest))
        return mean


class Record(NamedTuple):
    """The highest value of something, and a game that reached it."""

    value: int
    seed: int | None
    game: int | None
    seating: Seating
    result: str
    """That game's, as `GameResult.spelled` gives it."""

    @classmethod
    def of(cls, block: Block, values: Integers) -> Record:
        if values.ndim == 2:
            values = values.max(axis=0)
        highest = values.max()
        rows = np.flatnonzero(values == highest)
        row = rows[block.games[rows].view(np.uint64).argmin()]  # unsigned, NO_GAME comes last
        if (game := int(block.games[row])) == NO_GAME:
            return cls(int(highest), block.seed, None, block.seating, "")
        return cls(int(highest), block.seed, game, block.seating, block.results.row(row).spelled())

    def rank(self) -> tuple[object, ...]:
        """The key that sorts records.

        Lowest is best. Of equal values the earliest game stands, in whatever order they came.
        """
        return -self.value, self.seed is None, self.game is None, self.seed, self.game, self.seating


@dataclass(frozen=True)
class Tally:
    """What some games add up to, by seat."""

    leaders: tuple[int, ...]
    """By set of seats, with a bit for each: the games in which just those had the most matches."""
    margins: Histogram
    """Player 1's matches, less the most that another player has."""
    sums: Mapping[str, tuple[int, ...]]
    histograms: Mapping[str, Histogram]
    records: Mapping[str, Record]
    """These three are by the names of the statistics that add up so. A sum is by seat, or one."""

    @classmethod
    def of(cls, block: Block) -> Tally:
        """The tally of a block that has at least one row."""
        results = block.results
        leaders = results.leaders()
        sets_of_seats = range(2 ** len(block.seating))
        best_of_the_others = results.matches[1:].max(axis=0, initial=0)
        arrays = results.arrays
        return cls(
            leaders=tuple(int(np.count_nonzero(leaders == seats)) for seats in sets_of_seats),
            margins=Histogram.of(results.matches[0] - best_of_the_others),
            sums={name: _sums_of(arrays[name]) for name in _having(Total.SUM, arrays)},
            histograms={
                name: Histogram.of(arrays[name]) for name in _having(Total.HISTOGRAM, arrays)
            },
            records={
                name: Record.of(block, arrays[name]) for name in _having(Total.RECORD, arrays)
            },
        )

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            leaders=_added(self.leaders, other.leaders),
            margins=self.margins + other.margins,
            sums=_merged(self.sums, other.sums, _added),
            histograms=_merged(self.histograms, other.histograms, operator.add),
            records=_merged(self.records, other.records, functools.partial(min, key=Record.rank)),
        )

    def flipped(self) -> Tally:
        """The same games of two players, as if they had changed seats."""
        neither, first, second, both = self.leaders
        sums = {name: by_seat[::-1] for name, by_seat in self.sums.items()}
        return replace(
            self, leaders=(neither, second, first, both), sums=sums, margins=-self.margins
        )

    @property
    def matches(self) -> tuple[int, ...]:
        return self.sums[MATCHES.name]

    @property
    def stalemates(self) -> int:
        return self.sums[STALEMATE.name][0]

    @property
    def guesses(self) -> Histogram:
        return self.histograms[GUESSES.name]

    @property
    def longest_game(self) -> Record:
        return self.records[GUESSES.name]

    @property
    def longest_streak(self) -> Record:
        return self.records[LONGEST_STREAK.name]

    @property
    def games(self) -> int:
        return sum(self.leaders)

    @property
    def wins(self) -> list[int]:
        """By seat, the games won outright."""
        return [self.leaders[1 << seat] for seat in range(len(self.matches))]

    @property
    def scores(self) -> list[float]:
        """By seat, the mean score. Those with the most matches share a score of 1."""
        shares = {
            seats: games / seats.bit_count() for seats, games in enumerate(self.leaders) if games
        }
        return [
            sum(share for seats, share in shares.items() if seats >> seat & 1) / self.games
            for seat in range(len(self.matches))
        ]

    @functools.cached_property
    def outcomes(self) -> Outcomes:
        """Player 1's wins, ties and losses."""
        wins = self.leaders[0b1]
        at_the_top = sum(self.leaders[1::2])  # every set that has seat 0
        return Outcomes(wins, at_the_top - wins, self.games - at_the_top)

    @property
    def mean_matches(self) -> list[float]:
        return [matches / self.games for matches in self.matches]

    @property
    def mean_guesses(self) -> float:
        return self.guesses.sum / self.games


def _having(total: Total, arrays: Mapping[str, Integers]) -> list[str]:
    return [statistic.name for statistic in adding_up(total) if statistic.name in arrays]


def _sums_of(values: Integers) -> tuple[int, ...]:
    if values.dtype == np.bool_ and values.ndim == 1:  # counting is several times quicker
        return (int(np.count_nonzero(values)),)
    return tuple(np.atleast_2d(values).sum(axis=1, dtype=np.int64).tolist())


def _added(one: tuple[int, ...], other: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(operator.add, one, other))


Part = TypeVar("Part")


def _merged(
    one: Mapping[str, Part], other: Mapping[str, Part], add: Callable[[Part, Part], Part]
) -> dict[str, Part]:
    """A statistic that only some of the games have is left out."""
    return {name: add(part, other[name]) for name, part in one.items() if name in other}


def total(tallies: Iterable[Tally]) -> Tally:
    return functools.reduce(operator.add, tallies)


Key = TypeVar("Key", Seating, Matchup)


class Tallies(dict[Key, Tally]):
    """A tally for each seating at one table, or for each matchup."""

    def add(self, key: Key, tally: Tally) -> None:
        self[key] = self[key] + tally if key in self else tally


def at_table(tallies: Tallies[Matchup], rules: Rules) -> Tallies[Seating]:
    own = (matchup for matchup in tallies if matchup.rules == rules)
    return Tallies((matchup.seating, tallies[matchup]) for matchup in own)
