"""The kernel's whole state: one record, so that every array is at a constant offset.

Arrays have an element for each lane, and a lane holds one game. Whatever fits in a byte is kept
in one, since a vector instruction then serves eight times as many lanes.
"""

import enum
import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.game.chance import SWAPS_PER_WORD
from groundwork.rules import VARIANTS, Rules
from reports.columns import STATISTICS, Column
from reports.rows import Results
from strategies import Cards, View, at, neighbours

LANES = 64
ALL_LANES = -1
GUIDE_BITS = 13
POSITION_BITS = 7
"""A stamp in `seen_at` has a card's position in its low bits, and above them when it was seen."""
EPOCH = 128
"""Guesses between the chores. Within an epoch, a time fits in a byte."""
LATER = 255
"""As such a time: not in this epoch or the next."""
BROKEN = -1
"""The `guesses` of a game that the kernel could not finish."""
SCRATCH_BYTES = 2**22


KernelState = NDArray[np.void]
"""An array of one record, laid out as `Form.state`."""


class Upkeep(enum.IntFlag):
    """What the kernel keeps up only if a strategy reads it."""

    KNOWN = 1
    HINTED = 2
    LAST_GUESSES = 4
    SEEN_AT = 8
    SCORES = 16  # these are always kept, but a report asks who reads them


def result_type(statistic: Column) -> np.dtype[Any]:
    """On the kernel's tables, a count of pairs fits in a byte."""
    return np.dtype(np.int8 if statistic.type is np.int16 else statistic.type)


def empty_results(seats: int, games: int) -> Results:
    """Arrays for a kernel to fill."""
    arrays = {}
    for name, statistic in STATISTICS.items():
        shape = (seats, games) if statistic.by_seat else games
        arrays[name] = np.empty(shape, result_type(statistic))
    return Results(arrays)


def _record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """A record whose size is a multiple of a cache line, so that its arrays stay aligned."""
    padding = -np.dtype(list(fields)).itemsize % 64 or 64
    return np.dtype([*fields, ("padding", "u1", padding)], align=True)


COACHING = _record(
    ("moves", "i8"),  # address
    ("size", "i8"),  # of their axes of pairs, singles and matches
    ("trial_faces", "i8"),
    ("takes_pairs", "i8"),
    ("takes_matches", "i8"),
)


@dataclass(frozen=True)
class Form:
    """What the kernel's code takes as constant. It is compiled once for each Form."""

    words: int
    """The 64-bit words in a set of cards. The top bit is no card: it marks a pass."""
    mates: int
    """How many cards match each card."""
    seats: int
    columns: int
    """Only for strategies: as a constant, it lets `neighbours` compile to a few shifts."""
    lanes: int = LANES
    """The vector kernel's LANES, or 1."""

    @classmethod
    def of(cls, rules: Rules, lanes: int = LANES) -> "Form":
        words = 1 if rules.cards < 64 else 2
        return cls(words, rules.alike - 1, rules.players, rules.columns, lanes)

    @property
    def of_the_passes(self) -> tuple[int, ...]:
        """All that the passes depend on, so that every grid shares their code."""
        return self.words, self.mates, self.seats

    @property
    def places(self) -> int:
        return 64 * self.words

    @property
    def nowhere(self) -> int:
        """The position of no card. A pick from an empty set gives it, and it marks empty slots."""
        return self.places - 1

    @property
    def every_card(self) -> int:
        return (1 << self.nowhere) - 1

    def words_of(self, cards: Cards) -> NDArray[np.int64]:
        return np.frombuffer(cards.to_bytes(8 * self.words, "little"), "<i8")

    @functools.cached_property
    def seat(self) -> np.dtype[np.void]:
        """The layout of one seat within the state."""
        rows = 1 + self.mates
        lanes = self.lanes
        return _record(
            # This player's own memory, used when any player's recall is limited.
            ("memory", "i8", (rows, self.words, lanes)),
            ("lost", "i8", (rows, self.words, lanes)),  # forgotten in this guess
            ("pushed_out", "u1", (2, rows, lanes)),  # of the queue, in this guess
            ("last", "u1", (2, lanes)),  # this player's previous guess
            ("score", "u1", lanes),
            ("longest", "u1", lanes),
            # Settings.
            ("choose", "i8", 2),  # addresses of the strategy's two compiled loops
            ("arguments", "i8"),  # address of its parameters and lookup
            ("notes", "i8"),  # address of its notes, lane after lane
            ("note_bytes", "i8"),  # in a lane
            ("capacity", "i8"),  # -1 for no limit
            ("slip", "i8"),  # 32-bit draws below this slip
            ("lifetime_bounds", "i8"),  # address; 0 if the player never forgets
            ("lifetime_floors", "i8"),  # address of the shortest lifetime for each top GUIDE_BITS
            ("lifetime_guide", "i8"),  # the same in bytes; LATER where it is long or not certain
            ("callee", "i8", 2),  # addresses of the functions that `choose` calls, if it does
            ("forgetting_stream", "u8"),  # added to a clock, it reads this seat's own stream
            ("coaching", "i8"),  # address of a COACHING, or 0. With one, `choose` is the coach's
            ("own_choose", "i8", 2),  # and these are the strategy's
            ("queue", "u1", (self.places, rows, lanes)),  # remembered positions, newest first
            ("due", "u1", (lanes, rows, self.places)),  # when in the epoch each card is forgotten
            ("due_exactly", "i4", (lanes, self.places)),  # where `due` is LATER
        )

    @functools.cached_property
    def state(self) -> np.dtype[np.void]:
        """The layout of the whole state.

        Row 0 of a memory, or of a turned card, is the cards; each further row is their mates.
        """
        rows = 1 + self.mates
        lanes = self.lanes
        sets = (self.words, lanes)
        return _record(
            # Sets of cards, as the player to move knows them.
            ("table", "i8", sets),
            ("memory", "i8", (rows, *sets)),
            ("offers", "i8", sets),  # the mover's answer
            ("shown", "i8", (rows, *sets)),  # in this guess
            # Chance.
            ("clock", "u8", lanes),  # plus `tick`, this is the game's key advanced once a guess
            ("word", "u8", lanes),  # a half for each pick of this guess
            ("next_word", "u8", lanes),  # the same for the next guess
            ("draws", "u2", (4, lanes)),  # its quarters, in the order that `pick` needs
            ("side_word", "u8", lanes),  # the same, for forgetting or slipping
            # This guess. A condition is a byte of all ones or none.
            ("turned", "u1", (2, rows, lanes)),
            ("mover", "u1", lanes),  # the seat
            ("passing", "u1", lanes),
            ("matched", "u1", lanes),
            # The game so far.
            ("passes", "u1", lanes),  # in a row
            ("last", "u1", (2, lanes)),
            ("streak", "u1", lanes),
            ("started", "i4", lanes),  # `now`, as the game began
            ("row", "i4", lanes),  # the game's index in the batch
            ("deal", "u1", (lanes, self.places)),  # for each position, that of its next mate
            # Decks dealt ahead, and the shuffle's workspace.
            ("next_keys", "u8", lanes),
            ("next_deals", "u1", (lanes, self.places)),
            ("swaps", "u1", (self.places + SWAPS_PER_WORD, lanes)),
            ("cards", "u1", (self.places, lanes)),
            ("swap_sizes", "u8", self.places),
            ("swap_floors", "u8", self.places // SWAPS_PER_WORD),  # remainders below are biased
            ("seats", self.seat, (self.seats,)),
            ("seen_at", "i4", (lanes, self.places)),  # stamps
            ("neighbours", "i8", (self.places, self.words)),
            # The batch.
            ("now", "i8"),  # guesses since it began
            ("tick", "u8"),
            ("key", "u8"),
            ("first_game", "i8"),
            ("games", "i8"),
            ("dealt", "i8"),
            ("tolerated", "i8"),  # broken games, before the dealing stops
            ("pairs", "i8"),
            ("full_table", "i8", self.words),
            ("guess_limit", "i8"),
            ("variants", "i8", len(VARIANTS)),  # whether each is in force
            ("shared", "i8", 2),  # for each card, whether one call answers for all seats
            ("upkeep", "i8"),
            ("private", "i8"),  # whether any player's recall is limited
            ("slipping", "i8"),
            ("results", "i8", len(STATISTICS)),  # addresses of the arrays of Results
            ("recorder", "i8"),  # address of the pass that records each guess, or 0
            ("log", "i8"),  # address of the `log` that it writes to
            ("stop", "i8"),  # address of a byte that another thread sets to abandon the batch
            ("scratch", "i8"),  # address of SCRATCH_BYTES, for the lists that strategies build
            ("bailout_place", "i8"),  # where code that locates its bailouts writes
            ("lanes", "i8"),  # those that get games, a bit for each
            ("on_start", "i8"),  # address of a function that is told of each new row, or 0
            ("mark", "i8"),  # address of the Mark, for strategies that are not compiled
            # Only with one lane.
            ("stamps", "i8"),  # address of what stands for `seen_at`
            ("fuel", "i8"),  # the turns that strategies' loops may still take
            ("scratch_bytes", "i8"),
        )

    @functools.cached_property
    def log(self) -> np.dtype[np.void]:
        """The layout of what a batch keeps if it records its guesses."""
        return _record(
            ("shown_at", "i4", (LANES, self.places)),
            ("records", "i8"),  # address
            ("written", "i8"),  # records
            ("layouts", "i8"),  # address of copies of `cards`
            ("decks_kept", "i8"),
        )

    def new_state(self) -> KernelState:
        """A zeroed state, as an array of one record that starts on a cache line."""
        buffer = np.zeros(self.state.itemsize + 64, np.uint8)
        start = -buffer.ctypes.data % 64
        return buffer[start : start + self.state.itemsize].view(self.state)


def neighbour_sets(rules: Rules) -> NDArray[np.int64]:
    """[position, word]"""
    form = Form.of(rules)
    full = View(table=2**rules.cards - 1, columns=rules.columns)
    return np.array([form.words_of(neighbours(full, at(place))) for place in range(rules.cards)])
