"""The View in compiled code: a lane of the state, whose fields become values as they are read."""

from collections.abc import Callable
from typing import TypeVar

from bench.kernel.jit.code import I1, I32, I64, Memory, Word
from bench.kernel.lanes.layout import POSITION_BITS
from bench.kernel.lanes.views import LaneView
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.values.conversions import (
    float_value,
    low_bits,
    natural,
    signed,
    truth_value,
)
from bench.kernel.python.values.storage import look_up
from bench.kernel.python.values.value_types import (
    Address,
    RecordKind,
    Value,
    constant,
    record,
    tuple_of,
)

Found = TypeVar("Found")


def new_view(emitter: Emitter, state: Word, lane: Word, card: int) -> Value:
    state_address = Value(Address(), (state,))
    return record(RecordKind.VIEW, state_address, natural(emitter, lane), constant(card))


def _read(emitter: Emitter, view: Value, method: Callable[[LaneView], Found]) -> Found:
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
    if isinstance(found, list):
        return tuple_of(*(natural(emitter, word) for word in found))
    if not isinstance(found, Word):
        return constant(found)
    if found.is_real:
        return float_value(found)
    return truth_value(found) if found.type == I1 else natural(emitter, found)


def seen_at(emitter: Emitter, view: Value, position: Word) -> Value:
    """`view.seen_at[position]`."""
    stamps = _read(emitter, view, LaneView.times)
    time = look_up(emitter, stamps[position].pointer, I32) >> POSITION_BITS
    remembered = _read(emitter, view, LaneView.remembered)
    is_remembered = (remembered >> position.to(emitter.whole)) & 1
    return signed(emitter, is_remembered.eq(0).choose(-1, time))


def seen_at_an_end(emitter: Emitter, view: Value, cards: Value, last: bool) -> Value:
    """The one of these remembered cards that was seen last, or first: that of the extreme stamp."""
    emitter.speculatable = False
    places = emitter.form.places
    candidates = low_bits(emitter, cards).bits & _read(emitter, view, LaneView.remembered)
    all_stamps = _read(emitter, view, LaneView.times).get(places)
    stamps = candidates.seen_as(I1, places).choose(all_stamps, 0 if last else -1)
    extreme = "umax" if last else "umin"
    stamp = emitter.code.call(f"llvm.vector.reduce.{extreme}.v{places}i32", I32, stamps)
    position = (stamp & (places - 1)).to(emitter.whole)
    return natural(emitter, (1 << position) & candidates)
