"""The passes that keep what players remember. `bench.game.recall` is the readable form.

Memory is two sets: `known`, and `hinted`, the partners of the known cards. A remembered pair is
then a card in both. `hinted` may keep cards that have left the table; `known` never does.
"""

import numpy as np

from bench.game.chance import Stream
from bench.kernel.jit.machinery import (
    above,
    as_halves,
    bit,
    kernel,
    lanes,
    pointer,
    select,
    sequence,
)
from bench.kernel.lanes.dealing import mix, stream_offset
from bench.kernel.lanes.layout import GUIDE_BITS, NOWHERE, Seat, State
from bench.kernel.lanes.partners import find_partners

_FORGET_P1, _FORGET_P2 = stream_offset(Stream.FORGET_P1), stream_offset(Stream.FORGET_P2)
_NEVER = np.iinfo(np.int16).max


@kernel
def learn(memory: State | Seat, lane: int, turned: int, mates: int, table: int) -> None:
    memory.known[lane] = (memory.known[lane] | turned) & table
    memory.hinted[lane] |= mates


@kernel
def see_cards(state: State, privately: bool) -> None:
    """Takes matches off `table`, and adds missed cards to `known` and `hinted`."""
    for lane in lanes(state):
        second, mate = bit(state.second[lane]), state.mate[lane]
        turned, mates = state.face_up[lane] | second, mate | bit(state.second_mate[lane])
        table = state.table[lane] & ~select(second == mate, turned, 0)
        state.table[lane] = table
        if privately:
            learn(state.p1, lane, turned, mates, table)
            learn(state.p2, lane, turned, mates, table)
        else:
            learn(state, lane, turned, mates, table)


@kernel
def free_forgotten_slots(state: State, seat: Seat) -> None:
    """Empties the slots of `queue` whose cards are no longer `known`."""
    for slot in range(seat.capacity):
        for lane in lanes(state):
            held = seat.queue[slot, lane]
            seat.queue[slot, lane] = select(seat.known[lane] >> held & 1, held, NOWHERE)


@kernel
def keep_newest(state: State, seat: Seat) -> None:
    """Puts missed cards at the head of `queue`; what falls off its end leaves the seat's memory.

    A new card pushes the others down as far as the first empty slot.
    """
    for lane in lanes(state):
        missed = state.second[lane] != state.first_mate[lane]
        seat.carried[0, lane] = select(missed, state.first[lane], NOWHERE)
        seat.carried[1, lane] = select(missed, state.second[lane], NOWHERE)
    for slot in range(seat.capacity):
        for lane in lanes(state):
            held = seat.queue[slot, lane]
            untouched = (held != state.first[lane]) & (held != state.second[lane])
            held = select(untouched, held, NOWHERE)
            for card in range(2):
                carried = seat.carried[card, lane]
                seat.carried[card, lane] = select(carried != NOWHERE, held, NOWHERE)
                held = select(carried != NOWHERE, carried, held)
            seat.queue[slot, lane] = held
    for card in range(2):
        find_partners(state.partner, seat.carried[card], seat.carried_mate[card])
    for lane in lanes(state):
        seat.known[lane] &= ~(bit(seat.carried[0, lane]) | bit(seat.carried[1, lane]))
        seat.hinted[lane] &= ~(bit(seat.carried_mate[0, lane]) | bit(seat.carried_mate[1, lane]))


@kernel
def forget(state: State, seat: Seat, stream: np.uint64) -> None:
    """Gives the two turned cards new lifetimes, and drops the cards whose time is up."""
    bounds, guide = pointer(seat.lifetime_bounds, np.int64), pointer(seat.lifetime_guide, np.int16)
    for lane in lanes(state):
        seat.lifetime_word[lane] = mix(state.clock[lane] + stream)
    draws = as_halves(seat.lifetime_word)
    for lane in lanes(state):
        for card in range(2):
            draw = np.int64(draws[2 * lane + card])
            lifetime = np.int64(guide[draw >> 32 - GUIDE_BITS])
            while bounds[lifetime] <= draw:
                lifetime += 1
            lost_after = min(state.guesses[lane] + lifetime, _NEVER)
            position = state.second[lane] if card else state.first[lane]
            mate = state.second_mate[lane] if card else state.first_mate[lane]
            seat.lost_after[lane, position] = seat.mate_lost_after[lane, mate] = lost_after
    for lane in lanes(state):
        seat.known[lane] &= above(seat.lost_after[lane], state.guesses[lane])
        seat.hinted[lane] &= above(seat.mate_lost_after[lane], state.guesses[lane])


@sequence
def limit_recall(state: State, seat: Seat, stream: np.uint64) -> None:
    if seat.capacity >= 0:
        if seat.lifetime_bounds:
            free_forgotten_slots(state, seat)
        keep_newest(state, seat)
    if seat.lifetime_bounds:
        forget(state, seat, stream)


@kernel
def show_movers_memory(state: State) -> None:
    """Copies the memory of the player whose `turn` it is to where strategies read it."""
    for lane in lanes(state):
        p1_moves = state.turn[lane] == 1
        state.known[lane] = select(p1_moves, state.p1.known[lane], state.p2.known[lane])
        state.hinted[lane] = select(p1_moves, state.p1.hinted[lane], state.p2.hinted[lane])


def update_private_memories(state: State) -> None:
    """In place of `see_cards`, where recall is limited. It is compiled only if a run needs it."""
    see_cards(state, True)
    limit_recall(state, state.p1, _FORGET_P1)
    limit_recall(state, state.p2, _FORGET_P2)
    show_movers_memory(state)
