"""The View in compiled code: a lane of the state, whose fields become values as they are read."""

from collections.abc import Callable
from typing import Any

from bench.kernel.jit.code import I1, I32, I64, Memory, Word
from bench.kernel.lanes.views import LaneView
from bench.kernel.python.arithmetic import low_bits, natural, signed, truth_value
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.shapes import Items, Number, Value, constant, record

VIEW = "View"
SEEN_AT = "seen_at"


def new_view(e: Emitter, state: Word, lane: Word, card: int) -> Value:
    return record(
        VIEW, Value(Items(object, frozenset()), (state,)), natural(e, lane), constant(card)
    )


def _read(e: Emitter, view: Value, method: Callable[[LaneView], Any]) -> Any:
    """What a method of the lane's View gives. The kernel will keep up what that reads."""
    state, lane, card = view.fields
    memory = Memory(state.words[0], e.form.state)
    lane_view = LaneView(e.form, memory, lane.words[0].to(I64), card.shape.value)
    found = method(lane_view)
    e.upkeep |= lane_view.upkeep
    return found


def field(e: Emitter, view: Value, name: str) -> Value:
    if name == SEEN_AT:
        state = Memory(view.words[0], e.form.state)
        return record(SEEN_AT, view, natural(e, 2 * state.pairs.get()))
    found = _read(e, view, getattr(LaneView, name))
    if not isinstance(found, Word):
        return constant(found)
    if found.is_real:
        return Value(Number(float), (found,))
    return truth_value(found) if found.type == I1 else natural(e, found)


def seen_at(e: Emitter, times: Value, position: Word) -> Value:
    view = times.fields[0]
    time = e.look_up(_read(e, view, LaneView.times)[position].pointer, I32) >> 7
    is_remembered = _read(e, view, LaneView.remembered) >> position.to(e.whole) & 1
    return signed(e, is_remembered.eq(0).choose(-1, time))


def seen_at_an_end(e: Emitter, view: Value, cards: Value, last: bool) -> Value:
    """The one of these remembered cards that was seen last, or first: a maximum over one line."""
    e.straight = False
    places = e.form.places
    bits = low_bits(e, cards)[0] & _read(e, view, LaneView.remembered)
    all_times = _read(e, view, LaneView.times).get(places)
    times = bits.seen_as(I1, places).choose(all_times, 0 if last else -1)
    end = e.code.call(f"llvm.vector.reduce.{'umax' if last else 'umin'}.v{places}i32", I32, times)
    return natural(e, 1 << (end & places - 1).to(e.whole) & bits)
