"""The View in compiled code: a lane of the state, whose fields become values as they are read."""

from collections.abc import Callable
from typing import Any

from bench.kernel.jit.code import I1, I32, I64, Memory, Word
from bench.kernel.lanes.views import LaneView
from bench.kernel.python.conversions import low_bits, natural, signed, truth_value
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.storage import look_up
from bench.kernel.python.value_types import Address, Number, RecordKind, Value, constant, record


def new_view(emitter: Emitter, state: Word, lane: Word, card: int) -> Value:
    return record(
        RecordKind.VIEW, Value(Address(), (state,)), natural(emitter, lane), constant(card)
    )


def _read(emitter: Emitter, view: Value, method: Callable[[LaneView], Any]) -> Any:
    """What a method of the lane's View gives. The kernel will keep up what that reads."""
    state, lane, card = view.fields
    memory = Memory(state.word, emitter.form.state)
    lane_view = LaneView(emitter.form, memory, lane.word.to(I64), card.constant)
    found = method(lane_view)
    emitter.upkeep |= lane_view.upkeep
    return found


def field(emitter: Emitter, view: Value, name: str) -> Value:
    if name == "seen_at":
        state = Memory(view.word, emitter.form.state)
        return record(RecordKind.SEEN_AT, view, natural(emitter, 2 * state.pairs.get()))
    found = _read(emitter, view, getattr(LaneView, name))
    if not isinstance(found, Word):
        return constant(found)
    if found.is_real:
        return Value(Number(float), (found,))
    return truth_value(found) if found.type == I1 else natural(emitter, found)


def seen_at(emitter: Emitter, times: Value, position: Word) -> Value:
    view = times.fields[0]
    time = look_up(emitter, _read(emitter, view, LaneView.times)[position].pointer, I32) >> 7
    is_remembered = _read(emitter, view, LaneView.remembered) >> position.to(emitter.whole) & 1
    return signed(emitter, is_remembered.eq(0).choose(-1, time))


def seen_at_an_end(emitter: Emitter, view: Value, cards: Value, last: bool) -> Value:
    """The one of these remembered cards that was seen last, or first: a maximum over one line."""
    emitter.speculatable = False
    places = emitter.form.places
    bits = low_bits(emitter, cards)[0] & _read(emitter, view, LaneView.remembered)
    all_times = _read(emitter, view, LaneView.times).get(places)
    times = bits.seen_as(I1, places).choose(all_times, 0 if last else -1)
    end = emitter.code.call(
        f"llvm.vector.reduce.{'umax' if last else 'umin'}.v{places}i32", I32, times
    )
    return natural(emitter, 1 << (end & places - 1).to(emitter.whole) & bits)
