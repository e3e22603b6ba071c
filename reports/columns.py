"""The columns of a row, each declared once. Files, results and tallies all follow from these."""

import enum
import functools
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from groundwork.rules import STANDARD, Rules


class Total(enum.Flag):
    """How a statistic adds up over games."""

    SUM = enum.auto()
    HISTOGRAM = enum.auto()
    RECORD = enum.auto()
    """The highest value in any seat, and a game that had it."""


class Column(NamedTuple):
    """A column; or with `by_seat`, one for each seat, like p1_matches.

    Attributes:
        type: As engines hold it; int16 is for counts of pairs. Files widen all integers to 64 bits.
        totals: Only a statistic has any: something that a game is played to find out.
        first_format: The oldest format of files that has it.
    """

    name: str
    type: type[np.generic]
    by_seat: bool = False
    totals: Total = Total(0)
    first_format: int = 1

    def names(self, seats: int) -> list[str]:
        if not self.by_seat:
            return [self.name]
        return [f"{key}_{self.name}" if self.name else key for key in seat_keys(seats)]


def seat_keys(seats: int) -> list[str]:
    """What files and JSON call the seats: p1, p2 and so on."""
    return [f"p{seat + 1}" for seat in range(seats)]


MATCHES = Column("matches", np.int16, by_seat=True, totals=Total.SUM)
GUESSES = Column("guesses", np.int32, totals=Total.HISTOGRAM | Total.RECORD)
LONGEST_STREAK = Column("longest_streak", np.int16, by_seat=True, totals=Total.RECORD)
STALEMATE = Column("stalemate", np.bool_, totals=Total.SUM)
_RULES = Column("rules", np.str_, first_format=2)
_PLAYERS = Column("players", np.int64, first_format=3)

COLUMNS = (
    Column("seed", np.int64),
    Column("pairs", np.int64),
    Column("", np.str_, by_seat=True),  # the labels
    Column("game", np.int64),
    MATCHES,
    GUESSES,
    LONGEST_STREAK,
    Column("winner", np.int64),
    Column("winner_label", np.str_),
    STALEMATE,
    _RULES,
    _PLAYERS,
    Column("columns", np.int64, first_format=3),
)
"""In the order of the files. A new one goes last, with a new format."""
STATISTICS = {column.name: column for column in COLUMNS if column.totals}
NEWEST_FORMAT = max(column.first_format for column in COLUMNS)


def format_for(rules: Rules, statistics: Collection[str] = STATISTICS) -> int:
    """The oldest format that has a column for all that there is to say of some games."""
    needed = [STATISTICS[name] for name in statistics]
    if rules.label != STANDARD:
        needed.append(_RULES)
    if not rules.is_classic:
        needed.append(_PLAYERS)
    return max(column.first_format for column in needed)


@functools.cache
def statistic_names(seats: int) -> tuple[str, ...]:
    return tuple(name for column in STATISTICS.values() for name in column.names(seats))


@functools.cache
def adding_up(total: Total) -> tuple[Column, ...]:
    return tuple(statistic for statistic in STATISTICS.values() if total in statistic.totals)
