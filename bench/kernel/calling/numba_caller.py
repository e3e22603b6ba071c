"""The chooser that calls numba's machine code, with no Python in between."""

from llvmlite import ir

from bench.kernel.calling.callers import Call, write_callers
from bench.kernel.jit import native
from bench.kernel.jit.code import I1, I64, POINTER, Memory, Word
from bench.kernel.lanes.layout import POSITION_BITS, Form
from groundwork.notices import Notify
from strategies import PASS, View


def load_numba_caller(form: Form, notify: Notify) -> native.Loaded:
    return native.load(("numba", form), lambda _: write_callers(form, _call_numba), notify)


def _words(call: Call, values: list[Word | int]) -> Word:
    """The address of the values, laid out as by `arguments.pack`."""
    address = call.code.reserve(ir.ArrayType(I64, len(values)))
    words = Memory(address, ("i8", len(values)))
    for index, value in enumerate(values):
        if isinstance(value, Word) and (value.is_real or value.type == POINTER):
            call.code.store(words[index].pointer, value)
        else:
            words[index].set(value)
    return address


def _seen_at(call: Call) -> Word:
    places = call.form.places
    times = call.view.times().get(places) >> POSITION_BITS
    is_remembered = call.view.remembered().seen_as(I1, places)
    address = call.code.reserve(ir.ArrayType(I64, places))
    call.code.store(address, is_remembered.choose(times, -1).to(I64, signed=True))
    return address


def _call_numba(call: Call) -> None:
    seat = call.seat
    fields: list[Word | int] = []
    for name in View._fields:
        field = [_seen_at(call), call.cards] if name == "seen_at" else call.field(name)
        fields += field if isinstance(field, list) else [field]
    view = _words(call, fields)
    arguments = seat.arguments.follow("i8").pointer
    note_bytes = seat.note_bytes.get()
    notes = _words(call, [seat.notes.follow("u1")[call.lane * note_bytes].pointer, note_bytes >> 3])
    answer = call.marked(
        lambda: call.code.call_address(call.callee, view, arguments, notes, result=I64)
    )
    offer = answer & call.view.table()
    if call.card == 0:
        passing = call.view.can_pass().choose(call.view.singles() | 2**call.form.nowhere, 0)
        offer = answer.eq(PASS).choose(passing, offer)
    call.offer([offer])
