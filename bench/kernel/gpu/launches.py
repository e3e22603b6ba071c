"""What a launch is given, and the totals to which it adds its games."""

from typing import NamedTuple

import numpy as np

from groundwork.rules import Rules
from reports.columns import STATISTICS, Column, Total, adding_up

ENTRY = "play"
THREADS = 128
"""In a block. Their decks must fit in 48 KB of shared memory."""
MOST_GAMES = 2**26
"""In a batch. Its rows and counts then fit in 32 bits."""
MOST_BROKEN = 500
ROW_BITS = 32
GAME_FUEL = 2**20
"""Turns of strategies' loops in one game. A GPU that also draws a screen allows about 2 seconds."""
LIST_BYTES = 2**14
"""A thread's scratch memory."""


class Launch(NamedTuple):
    """The kernel's arguments. A row is a game's index in its batch."""

    blocks: int
    key: int
    first_game: int
    """Of the batch."""
    start: int
    stop: int
    """These two bound the rows to play."""
    first_kept: int
    height: int
    """Rows are written from `first_kept` on, to arrays that have room for so many."""
    results: int
    """The address of those arrays' addresses."""
    seats: int
    """The address of the seats' settings."""
    totals: int


def field_of(statistic: Column, total: Total) -> str:
    return f"{statistic.name} {total.name}"


def histogram_fields() -> list[str]:
    """The fields of the totals in which each game counts once."""
    own = [field_of(statistic, Total.HISTOGRAM) for statistic in adding_up(Total.HISTOGRAM)]
    return ["leaders", "margins", *own]


def totals_type(rules: Rules) -> np.dtype[np.void]:
    """The parts of a Tally, and the games that broke off, which are in none of them.

    Margins count from minus the pairs. A record has its value above ROW_BITS, and below them the
    row's complement, so that the highest number is the earliest game with the highest value.
    """
    sizes = {"leaders": 2**rules.players, "margins": 2 * rules.pairs + 1}
    for statistic in STATISTICS.values():
        by_total = {
            Total.SUM: rules.players if statistic.by_seat else 1,
            Total.HISTOGRAM: rules.guess_limit + 1,
            Total.RECORD: 1,
        }
        sizes |= {field_of(statistic, total): by_total[total] for total in statistic.totals}
    sizes |= {"broken": 1, "broken_rows": MOST_BROKEN}
    return np.dtype([(name, "i8", (size,)) for name, size in sizes.items()])
