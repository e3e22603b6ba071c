"""The row of a game that has ended in a lane."""

from collections.abc import Mapping, Sequence

from bench.kernel.jit.code import I32, Memory, Word
from bench.kernel.lanes.layout import BROKEN, Form, result_type
from reports.columns import GUESSES, LONGEST_STREAK, MATCHES, STALEMATE, STATISTICS, Column

Row = Mapping[Column, Sequence[Word]]
"""For each statistic its one value, or one for each seat."""


def guesses_of(state: Memory, lane: Word | int) -> Word:
    return state.now.get().to(I32) - state.started[lane].get()


def is_broken(form: Form, state: Memory, lane: Word | int) -> Word:
    """Whether a strategy has offered no card, or the game has passed its limit."""
    first, second = (state.turned[card][0][lane].get() for card in (0, 1))
    is_too_long = guesses_of(state, lane) > state.guess_limit.get().to(I32)
    return first.apply("umax", second).eq(form.nowhere) | is_too_long


def row_of(form: Form, state: Memory, lane: Word | int) -> Row:
    seats = [state.seats[seat] for seat in range(form.seats)]
    return {
        MATCHES: [seat.score[lane].get() for seat in seats],
        GUESSES: [is_broken(form, state, lane).choose(BROKEN, guesses_of(state, lane))],
        LONGEST_STREAK: [seat.longest[lane].get() for seat in seats],
        STALEMATE: [state.passes[lane].get().eq(form.seats)],
    }


def store_row(row: Row, arrays: Memory, height: Word, index: Word) -> None:
    """`arrays` holds the addresses of the arrays of Results, which have room for `height` games."""
    for number, statistic in enumerate(STATISTICS.values()):
        array = arrays[number].follow(f"u{result_type(statistic).itemsize}")
        for seat, value in enumerate(row[statistic]):
            array[height * seat + index].set(value)
