"""The View of one lane's mover. A field is worked out from the state only where it is read."""

import functools
import operator
from collections.abc import Sequence

from llvmlite import ir

from bench.game.chance import Stream, stream_offset
from bench.game.coaching import DIE_FACES
from bench.kernel.jit.code import F64, I1, I64, Memory, Word
from bench.kernel.lanes.lanes import in_force, mix, of_the_mover, whole_set
from bench.kernel.lanes.layout import Form, Upkeep
from bench.kernel.lanes.rows import guesses_of
from groundwork.rules import NO_EXTRA_TURN

Field = Word | list[Word] | int
"""What a method of the LaneView gives for a field."""


def highest(numbers: Sequence[Word]) -> Word:
    return functools.reduce(lambda one, other: one.apply("umax", other), numbers)


class LaneView:
    """The kernel's one source of Views: for compiled code, numba, Python and the audit.

    It has a method for each field but `seen_at`, which `times` and `remembered` make. Each writes
    the field's code, and returns its Word, a list of Words for a tuple, or else a constant.
    """

    def __init__(self, form: Form, state: Memory, lane: Word, card: int) -> None:
        self.upkeep = Upkeep(0)
        """What the kernel must keep up for the fields that have been read."""
        self._form = form
        self._state = state
        self._lane = lane
        self._seats = [state.seats[seat] for seat in range(form.seats)]
        self._is_second = card == 1
        self._set_type = ir.IntType(form.places)

    def _set(self, words: Memory) -> Word:
        return whole_set(self._form, lambda word: words[word][self._lane])

    def _bit(self, positions: Memory) -> Word:
        """The set of one position; empty for "nowhere"."""
        return 1 << positions[self._lane].get().to(self._set_type) & self._form.every_card

    def _known(self) -> Word:
        self.upkeep |= Upkeep.KNOWN
        return self._set(self._state.memory[0])

    def hinted(self) -> Word:
        """The cards that match a remembered one."""
        self.upkeep |= Upkeep.HINTED
        sets = (self._set(self._state.memory[1 + row]) for row in range(self._form.mates))
        return functools.reduce(operator.or_, sets)

    def _mover(self) -> Word:
        return self._state.mover[self._lane].get()

    def _scores(self) -> list[Word]:
        self.upkeep |= Upkeep.SCORES
        return [seat.score[self._lane].get() for seat in self._seats]

    def _last(self, owner: Memory) -> Word:
        self.upkeep |= Upkeep.LAST_GUESSES
        return self._bit(owner.last[0]) | self._bit(owner.last[1])

    def _turned(self, row: int) -> Word:
        if not self._is_second:
            return self._lane.code.constant(0, self._set_type)
        return 1 << self._state.turned[0][row][self._lane].get().to(self._set_type)

    def remembered(self) -> Word:
        return self._known() & ~self._turned(0)

    def times(self) -> Memory:
        """By position, the stamp of when the card was last shown."""
        self.upkeep |= Upkeep.SEEN_AT
        if self._form.lanes == 1:  # a state that is indexed as it runs cannot lie in registers
            return self._state.stamps.follow("i4")
        return self._state.seen_at[self._lane]

    def table(self) -> Word:
        return self._set(self._state.table) & ~self._turned(0)

    def unseen(self) -> Word:
        return self.table() & ~self._known()

    def singles(self) -> Word:
        return self.remembered() & ~self.hinted()

    def pairs(self) -> Word:
        return self.remembered() & self.hinted()

    def match(self) -> Word:
        mates = (self._turned(1 + row) for row in range(self._form.mates))
        return self._known() & functools.reduce(operator.or_, mates)

    def face_up(self) -> Word:
        return self._turned(0)

    def face_up_was_unseen(self) -> Word:
        return (self._turned(0) & ~self._known()).ne(0)

    def last_guess(self) -> Word:
        return self._last(self._state)

    def my_last_guess(self) -> Word:
        return of_the_mover(self._mover(), [self._last(seat) for seat in self._seats])

    def my_score(self) -> Word:
        return of_the_mover(self._mover(), self._scores())

    def their_score(self) -> Word:
        scores = self._scores()
        nothing = scores[0].like(0)
        by_seat = [
            highest(scores[:seat] + scores[seat + 1 :] or [nothing]) for seat in range(len(scores))
        ]
        return of_the_mover(self._mover(), by_seat)

    def columns(self) -> int:
        return self._form.columns

    def can_pass(self) -> Word:
        if self._form.seats == 1:
            return self._lane.code.constant(False, I1)
        singles = self._known() & ~self.hinted()
        return (singles & (singles - 1)).ne(0)

    def opponent_passed(self) -> Word:
        return self._state.passes[self._lane].get().ne(0)

    def coin(self) -> Word:
        clock = self._state.clock[self._lane].get() + self._state.tick.get()
        bits = mix(clock + stream_offset(Stream.COIN)) >> 11
        return bits.cast("sitofp", F64) * 2.0**-53

    def die(self) -> Word:
        """As `die_of` makes it from the coin."""
        return (self.coin() * float(DIE_FACES**2)).cast("fptosi", I64) & DIE_FACES - 1

    def by_rank(self) -> bool:
        return self._form.mates > 1

    def extra_turn(self) -> Word:
        return ~in_force(self._state, NO_EXTRA_TURN)

    def guesses(self) -> Word:
        return guesses_of(self._state, self._lane)

    def players(self) -> int:
        return self._form.seats

    def scores(self) -> list[Word]:
        by_seat = self._scores()
        mover = self._mover()
        return [
            of_the_mover(mover, by_seat[turn:] + by_seat[:turn]) for turn in range(len(by_seat))
        ]
