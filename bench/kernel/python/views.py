"""The View in compiled code. A field is worked out from the lanes only where it is read."""

import functools
import operator
from collections.abc import Callable

from bench.game.chance import Stream
from bench.game.rules import Rules
from bench.kernel.jit.code import F64, I1, I32, I64, Memory, Word
from bench.kernel.lanes.lanes import mix, stream_offset, whole_set
from bench.kernel.lanes.layout import Upkeep
from bench.kernel.python.arithmetic import low_bits, natural, signed, truth_value
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.shapes import Items, Number, Value, constant, record
from strategies import View

VIEW, SEEN_AT = "View", "seen_at"


def new_view(e: Emitter, state: Word, lane: Word, card: int) -> Value:
    return record(
        VIEW, Value(Items(object, frozenset()), (state,)), natural(e, lane), constant(card)
    )


def as_tuple(e: Emitter, view: Value) -> Value:
    return record(View, *(field(e, view, name) for name in View._fields))


def field(e: Emitter, view: Value, name: str) -> Value:
    found = getattr(_Lane(e, view), name)()
    if isinstance(found, Value):
        return found
    return truth_value(found) if found.type == I1 else natural(e, found)


def seen_at(e: Emitter, times: Value, position: Word) -> Value:
    lane = _Lane(e, times.fields[0])
    time = e.look_up(lane.times()[position].pointer, I32) >> 7
    return signed(e, (lane.remembered() >> position.to(e.whole) & 1).eq(0).choose(-1, time))


def seen_at_an_end(e: Emitter, view: Value, cards: Value, last: bool) -> Value:
    """The one of these remembered cards that was seen last, or first: a maximum over one line."""
    e.straight = False
    places, lane = e.form.places, _Lane(e, view)
    bits = low_bits(e, cards)[0] & lane.remembered()
    times = bits.seen_as(I1, places).choose(lane.times().get(places), 0 if last else -1)
    end = e.code.call(f"llvm.vector.reduce.{'umax' if last else 'umin'}.v{places}i32", I32, times)
    return natural(e, 1 << (end & places - 1).to(e.whole) & bits)


class _Lane:
    """A method for each field of the View."""

    def __init__(self, e: Emitter, view: Value) -> None:
        state, lane, card = view.fields
        self._e, self._view, self._second = e, view, card.shape.value
        self._state, self._lane = Memory(state.words[0], e.form.state), lane.words[0].to(I64)

    def _set(self, words: Memory) -> Word:
        return whole_set(self._e.form, lambda word: words[word][self._lane])

    def _bit(self, positions: Memory) -> Word:
        """Empty for "nowhere"."""
        return 1 << positions[self._lane].get().to(self._e.whole) & self._e.form.every_card

    def _known(self) -> Word:
        self._e.upkeep |= Upkeep.KNOWN
        return self._set(self._state.memory[0])

    def _hinted(self) -> Word:
        self._e.upkeep |= Upkeep.HINTED
        sets = (self._set(self._state.memory[1 + row]) for row in range(self._e.form.mates))
        return functools.reduce(operator.or_, sets)

    def _by_seat(self, mine: bool, read: Callable[[Memory], Word]) -> Word:
        one, two = read(self._state.seats[0]), read(self._state.seats[1])
        p2_moves = self._state.p2_moves[self._lane].get().ne(0)
        return p2_moves.choose(two, one) if mine else p2_moves.choose(one, two)

    def _last(self, owner: Memory) -> Word:
        self._e.upkeep |= Upkeep.LAST_GUESSES
        return self._bit(owner.last[0]) | self._bit(owner.last[1])

    def _turned(self, row: int) -> Word:
        if not self._second:
            return self._e.code.constant(0, self._e.whole)
        return 1 << self._state.turned[0][row][self._lane].get().to(self._e.whole)

    def remembered(self) -> Word:
        return self._known() & ~self._turned(0)

    def times(self) -> Memory:
        self._e.upkeep |= Upkeep.SEEN_AT
        return self._state.seen_at[self._lane]

    def table(self) -> Word:
        return self._set(self._state.table) & ~self._turned(0)

    def unseen(self) -> Word:
        return self.table() & ~self._known()

    def singles(self) -> Word:
        return self.remembered() & ~self._hinted()

    def pairs(self) -> Word:
        return self.remembered() & self._hinted()

    def match(self) -> Word:
        mates = (self._turned(1 + row) for row in range(self._e.form.mates))
        return self._known() & functools.reduce(operator.or_, mates)

    def face_up(self) -> Word:
        return self._turned(0)

    def face_up_was_unseen(self) -> Word:
        return (self._turned(0) & ~self._known()).ne(0)

    def last_guess(self) -> Word:
        return self._last(self._state)

    def my_last_guess(self) -> Word:
        return self._by_seat(True, self._last)

    def my_score(self) -> Word:
        return self._by_seat(True, lambda seat: seat.score[self._lane].get())

    def their_score(self) -> Word:
        return self._by_seat(False, lambda seat: seat.score[self._lane].get())

    def columns(self) -> Value:
        return constant(Rules.columns)

    def can_pass(self) -> Word:
        singles = self._known() & ~self._hinted()
        return (singles & singles - 1).ne(0)

    def opponent_passed(self) -> Word:
        return self._state.passed[self._lane].get().ne(0)

    def coin(self) -> Value:
        clock = self._state.clock[self._lane].get() + self._state.tick.get()
        bits = mix(clock + stream_offset(Stream.COIN)) >> 11
        return Value(Number(float), (bits.cast("sitofp", F64) * 2.0**-53,))

    def by_rank(self) -> Value:
        return constant(self._e.form.mates > 1)

    def extra_turn(self) -> Word:
        return self._state.extra_turn.get().ne(0)

    def guesses(self) -> Word:
        return self._state.now.get().to(I32) - self._state.started[self._lane].get()

    def seen_at(self) -> Value:
        return record(SEEN_AT, self._view, natural(self._e, 2 * self._state.pairs.get()))
