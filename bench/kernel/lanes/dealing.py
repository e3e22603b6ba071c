"""Chance in the kernel, and the start of a game. `bench.game.chance` defines the same numbers."""

import numpy as np

from bench.game import chance
from bench.game.chance import SWAPS_PER_WORD
from bench.kernel.jit.machinery import bit, kernel, wide_product
from bench.kernel.lanes.layout import NOWHERE, Seat, State

# Every operand is uint64, since numba turns a mix with signed integers into floats.
U64 = np.uint64
GAMMA = U64(chance.GAMMA)
_MULTIPLIER_1, _MULTIPLIER_2 = map(U64, chance.MULTIPLIERS)


def stream_offset(stream: chance.Stream) -> np.uint64:
    """Added to a lane's clock, this reads the same index of another stream."""
    return U64(stream * chance.STREAM_LENGTH * chance.GAMMA % 2**64)


_DEAL = stream_offset(chance.Stream.DEAL)


@kernel
def mix(z: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    z = (z ^ z >> U64(30)) * _MULTIPLIER_1
    z = (z ^ z >> U64(27)) * _MULTIPLIER_2
    return z ^ z >> U64(31)


@kernel
def shuffle(state: State, lane: int, key: np.uint64) -> None:
    """A Fisher-Yates shuffle of every card's place. Writes the lane's `partner`."""
    places, cards, clock = state.places, 2 * state.pairs, key + _DEAL
    for group in range((cards + SWAPS_PER_WORD - 1) // SWAPS_PER_WORD):
        digits, clock = mix(clock), clock + GAMMA
        while digits * state.swap_outcomes[group] < state.swap_floors[group]:
            digits, clock = mix(clock), clock + GAMMA
        for step in range(SWAPS_PER_WORD):
            card = U64(group * SWAPS_PER_WORD + step)
            if card == U64(cards):
                break
            other, digits = wide_product(digits, card + U64(1))
            places[card] = places[other]
            places[other] = card
    # Four pairs are read before any is written: a read may have to wait for earlier writes.
    for pair in range(0, state.pairs, 4):
        at = places[2 * pair :]
        eight = at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7]
        for index in range(8):
            state.partner[eight[index], lane] = eight[index ^ 1]


@kernel
def clear_recall(seat: Seat, lane: int) -> None:
    seat.known[lane] = seat.hinted[lane] = 0
    for slot in range(seat.capacity):
        seat.queue[slot, lane] = NOWHERE


@kernel
def start_game(state: State, lane: int, row: int) -> None:
    """Deals game `row` of the batch into a lane, and resets all else that the lane holds."""
    key = mix(state.key + U64(state.first_game + row) * GAMMA)
    shuffle(state, lane, key)
    state.row[lane], state.clock[lane], state.turn[lane] = row, key, 1
    state.table[lane] = bit(2 * state.pairs) - 1
    state.known[lane] = state.hinted[lane] = 0
    state.my_score[lane] = state.their_score[lane] = state.guesses[lane] = 0
    state.my_longest[lane] = state.their_longest[lane] = state.streak[lane] = 0
    state.passed[lane] = 0
    for card in range(2):
        state.last[card, lane] = NOWHERE
        state.my_last[card, lane] = state.their_last[card, lane] = NOWHERE
    if state.limited_recall:
        clear_recall(state.p1, lane)
        clear_recall(state.p2, lane)
