"""The game loop. A guess is a few short passes, each a branch-free loop over all the lanes."""

import numpy as np

from bench.kernel.jit.machinery import (
    ZERO,
    above,
    bit,
    call,
    kernel,
    lanes,
    lowest_index,
    pointer,
    select,
    sequence,
    use_widest_vectors,
)
from bench.kernel.lanes.dealing import GAMMA, mix, start_game
from bench.kernel.lanes.layout import FAULT, LANES, NOWHERE, State
from bench.kernel.lanes.memory import see_cards
from bench.kernel.lanes.partners import find_partners
from bench.kernel.lanes.pick import pick_first, pick_second

# How a game ended. The highest that applies stands.
OVERLONG, CLEARED, STALEMATE, ILLEGAL = 1, 2, 3, 4
U8 = np.uint8


@kernel
def draw(state: State) -> None:
    """Reads `clock`; writes `word`."""
    for lane in lanes(state):
        state.word[lane] = mix(state.clock[lane])


@sequence
def ask(state: State, p1_chooser: int, p2_chooser: int) -> None:
    """Each strategy writes `offers` in the lanes where it is to move."""
    if state.mirror:
        call(p1_chooser, state, 1 | 2, state.p1.arguments)
    else:
        call(p1_chooser, state, 1, state.p1.arguments)
        call(p2_chooser, state, 2, state.p2.arguments)


@sequence
def turn_first(state: State) -> None:
    """Picks from `offers`; writes `passing`, `asked`, and the card and its mate in both forms."""
    pick_first(state.offers, state.word, state.first, state.passing)
    for lane in lanes(state):
        chooses_again = (state.passing[lane] == 0) & (state.first[lane] != NOWHERE)
        state.asked[lane] = select(chooses_again, state.turn[lane], 0)
    find_partners(state.partner, state.first, state.first_mate)
    for lane in lanes(state):
        state.face_up[lane], state.mate[lane] = bit(state.first[lane]), bit(state.first_mate[lane])


@sequence
def turn_second(state: State) -> None:
    """Picks from `offers`, or a pass's other singles; writes `second` and `second_mate`."""
    if above(state.passing, 0):
        for lane in lanes(state):
            singles = state.known[lane] & ~state.hinted[lane] & ~state.face_up[lane]
            state.offers[0, lane] |= select(state.passing[lane], singles, 0)
    pick_second(state.offers, state.word, state.second, None)
    find_partners(state.partner, state.second, state.second_mate)


@kernel
def record_moves(state: State) -> None:
    """Writes this guess to `moves`, for comparison with the reference engine."""
    moves = pointer(state.moves, np.uint8)
    for lane in lanes(state):
        if state.turn[lane]:
            at = 3 * (state.row[lane] * state.guess_limit + state.guesses[lane])
            moves[at], moves[at + 1] = state.first[lane], state.second[lane]
            moves[at + 2] = state.passing[lane]


@kernel
def exchange_unless(matched: bool, mine: np.uint8, theirs: np.uint8) -> tuple[np.uint8, np.uint8]:
    """A miss hands over the turn, so "my" and "their" change places."""
    return select(matched, mine, theirs), select(matched, theirs, mine)


@kernel
def note_position(state: State, lane: int, matched: bool, card: int, position: np.uint8) -> None:
    state.last[card, lane] = position
    state.my_last[card, lane], state.their_last[card, lane] = exchange_unless(
        matched, position, state.their_last[card, lane]
    )


@kernel
def keep_score(state: State) -> None:
    """Reads this guess; writes the scores, the streaks, the last guesses and `turn`."""
    for lane in lanes(state):
        matched = state.second[lane] == state.first_mate[lane]
        streak = select(matched, U8(state.streak[lane] + 1), 0)
        state.streak[lane] = streak
        state.my_score[lane], state.their_score[lane] = exchange_unless(
            matched, U8(state.my_score[lane] + matched), state.their_score[lane]
        )
        state.my_longest[lane], state.their_longest[lane] = exchange_unless(
            matched, max(state.my_longest[lane], streak), state.their_longest[lane]
        )
        note_position(state, lane, matched, 0, state.first[lane])
        note_position(state, lane, matched, 1, state.second[lane])
        turn = state.turn[lane]
        state.turn[lane] = select(matched | (turn == 0), turn, turn ^ 3)


@kernel
def find_endings(state: State) -> None:
    """Counts the guess; writes `ended` and `passed`."""
    pairs, limit = U8(state.pairs), np.int16(state.guess_limit)
    use_widest_vectors()
    for lane in range(LANES):  # with `lanes`, LLVM would test at run time that no arrays overlap
        guesses = np.int16(state.guesses[lane] + 1)
        cleared = U8(state.my_score[lane] + state.their_score[lane]) == pairs
        illegal = (state.first[lane] == NOWHERE) | (state.second[lane] == NOWHERE)
        ended = select(guesses == limit, U8(OVERLONG), 0)
        ended = select(cleared, U8(CLEARED), ended)
        ended = select(state.passing[lane] & state.passed[lane], U8(STALEMATE), ended)
        ended = select(illegal, U8(ILLEGAL), ended)
        playing = state.turn[lane] != 0
        state.ended[lane] = select(playing, ended, 0)
        state.guesses[lane] = select(playing, guesses, 0)
        state.passed[lane] = state.passing[lane]


@sequence
def play_guess(state: State) -> None:
    """One guess in every lane."""
    draw(state)
    ask(state, state.p1.choose_first, state.p2.choose_first)
    turn_first(state)
    ask(state, state.p1.choose_second, state.p2.choose_second)
    turn_second(state)
    if state.moves:
        record_moves(state)
    keep_score(state)
    find_endings(state)
    if state.limited_recall:
        call(state.limited_recall, state)
    else:
        see_cards(state, False)  # both players know the same, so one memory serves
    for lane in lanes(state):
        state.clock[lane] += GAMMA


@kernel
def write_row(state: State, lane: int) -> bool:
    """Writes an ended game to `results`, and returns whether it was a fault."""
    results, games, row = pointer(state.results, np.int32), state.games, state.row[lane]
    mine, theirs = state.turn[lane] - 1, 2 - state.turn[lane]
    fault: bool = (state.ended[lane] == OVERLONG) | (state.ended[lane] == ILLEGAL)
    results[mine * games + row] = state.my_score[lane]
    results[theirs * games + row] = state.their_score[lane]
    results[2 * games + row] = FAULT if fault else state.guesses[lane]
    results[(3 + mine) * games + row] = state.my_longest[lane]
    results[(3 + theirs) * games + row] = state.their_longest[lane]
    results[5 * games + row] = state.ended[lane] == STALEMATE
    return fault


def play_batch(state: State) -> None:
    """Plays the batch, dealing the next game into a lane as soon as it is free.

    A fault stops the dealing. Games under way still finish, so the earliest fault is among them.
    """
    stop = pointer(state.stop, np.uint8)
    dealt, finished, wanted = ZERO, 0, state.games
    free = -1  # every lane
    while not stop[0]:
        while free:
            lane = lowest_index(free)
            free &= ~(1 << lane)
            if state.turn[lane]:
                finished += 1
                if write_row(state, lane):
                    wanted = dealt
            state.turn[lane] = 0
            if dealt < wanted:
                start_game(state, lane, dealt)
                dealt += 1
        if finished == wanted:
            return
        play_guess(state)
        free = above(state.ended, 0)
