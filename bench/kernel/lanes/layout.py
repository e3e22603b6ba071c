"""The kernel's whole state: one record, so that every array is at a constant offset.

Arrays have one element for each lane, and a lane holds one game. Whatever fits in a byte is
kept in one, since a vector instruction then serves eight times as many lanes.
"""

from typing import Any

import numpy as np

from bench.game.chance import SWAPS_PER_WORD

LANES = 64
PLACES = 64
NOWHERE = 63
"""No card lies here. Picking from an empty set gives it, and it marks an empty slot."""
GUIDE_BITS = 12
FAULT = -1
"""The `guesses` of a game that a strategy broke off."""

State = Any
Seat = Any


def _record(*fields: tuple[Any, ...]) -> np.dtype[np.void]:
    """A record whose size is a multiple of a cache line, so that its arrays stay aligned."""
    padding = -np.dtype(list(fields)).itemsize % 64 or 64
    return np.dtype([*fields, ("padding", "u1", padding)], align=True)


SEAT = _record(
    # This player's own memory, used when either player's recall is limited.
    ("known", "i8", LANES),
    ("hinted", "i8", LANES),
    ("queue", "u1", (PLACES, LANES)),  # remembered positions, newest first
    ("carried", "u1", (2, LANES)),  # cards on their way down the queue, and then out of it
    ("carried_mate", "u1", (2, LANES)),
    ("lifetime_word", "u8", LANES),
    ("lost_after", "i2", (LANES, PLACES)),  # the guess after which each card is forgotten
    ("mate_lost_after", "i2", (LANES, PLACES)),  # the same, by its partner's position
    # Settings.
    ("choose_first", "i8"),  # addresses of the strategy's two compiled loops
    ("choose_second", "i8"),
    ("arguments", "i8"),  # address of its parameters and lookup
    ("capacity", "i8"),  # -1 for no limit
    ("lifetime_bounds", "i8"),  # address; 0 if the player never forgets
    ("lifetime_guide", "i8"),  # address of the shortest lifetime for each top GUIDE_BITS
)

STATE = _record(
    # Sets of cards, as the player to move knows them.
    ("table", "i8", LANES),
    ("known", "i8", LANES),  # remembered cards
    ("hinted", "i8", LANES),  # partners of remembered cards
    ("offers", "i8", (2, LANES)),  # each strategy's answer, or 0 off its turn; negative for a pass
    ("face_up", "i8", LANES),  # `first` as a set
    ("mate", "i8", LANES),  # `first_mate` as a set
    # Chance.
    ("clock", "u8", LANES),  # the game's key, advanced once a guess
    ("word", "u8", LANES),  # a half for each pick of this guess
    # This guess.
    ("turn", "u1", LANES),  # 1 or 2; 0 in an idle lane
    ("asked", "u1", LANES),  # `turn`, or 0 where `second` must not be called
    ("first", "u1", LANES),
    ("second", "u1", LANES),
    ("first_mate", "u1", LANES),
    ("second_mate", "u1", LANES),
    ("passing", "u1", LANES),
    # The game so far. "My" is the player to move.
    ("passed", "u1", LANES),
    ("last", "u1", (2, LANES)),
    ("my_last", "u1", (2, LANES)),
    ("their_last", "u1", (2, LANES)),
    ("my_score", "u1", LANES),
    ("their_score", "u1", LANES),
    ("streak", "u1", LANES),
    ("my_longest", "u1", LANES),
    ("their_longest", "u1", LANES),
    ("ended", "i1", LANES),  # an Ending, or 0
    ("guesses", "i2", LANES),
    ("row", "i8", LANES),  # the game's index in the batch
    ("partner", "u1", (PLACES, LANES)),  # the deal: each position's partner
    # The shuffle's workspace.
    ("swap_outcomes", "u8", PLACES // SWAPS_PER_WORD),  # of each group of swaps
    ("swap_floors", "u8", PLACES // SWAPS_PER_WORD),  # remainders below these would be biased
    ("places", "u1", PLACES),  # of each card; NOWHERE past the last
    ("p1", SEAT),
    ("p2", SEAT),
    # The batch.
    ("key", "u8"),
    ("first_game", "i8"),
    ("games", "i8"),
    ("pairs", "i8"),
    ("guess_limit", "i8"),
    ("lanes", "i8"),  # always LANES; see machinery.lanes
    ("mirror", "i8"),
    ("limited_recall", "i8"),  # address of the passes for it; 0 if both players' is perfect
    ("results", "i8"),  # address of int32[6, games], in the order of reports.rows.RESULTS
    ("moves", "i8"),  # address of uint8[games, guess_limit, 3]; 0 unless moves are wanted
    ("stop", "i8"),  # address of a byte that another thread sets to abandon the batch
)


def new_state() -> State:
    """A zeroed state, as an array of one record that starts on a cache line."""
    buffer = np.zeros(STATE.itemsize + 64, np.uint8)
    start = -buffer.ctypes.data % 64
    return buffer[start : start + STATE.itemsize].view(STATE)
