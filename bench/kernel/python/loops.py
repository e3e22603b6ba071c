"""The iterator of a `for` loop."""

from bench.kernel.jit.code import I64
from bench.kernel.python.conversions import natural, truth_value, whole
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.sequences import check_iterable, length
from bench.kernel.python.value_types import Address, RecordKind, Value, record, tuple_of


def start_loop(emitter: Emitter, sequence: Value) -> Value:
    """The iterator is the sequence, and the address of an index or of the cards still to come."""
    if sequence.is_a(RecordKind.LOOP):
        return sequence
    check_iterable(emitter, sequence)
    emitter.speculatable = False
    start = (
        whole(emitter, sequence.fields[0])
        if sequence.is_a(RecordKind.EACH)
        else emitter.code.constant(0)
    )
    emitter.code.store(address := emitter.code.reserve(start.type), start)
    return record(RecordKind.LOOP, sequence, Value(Address(), (address,)))


def advance(emitter: Emitter, iterator: Value) -> Value:
    """The next item, if there is one, and whether there is."""
    sequence = iterator.fields[0]
    (address,) = iterator.fields[1].words
    if sequence.is_a(RecordKind.EACH):
        rest = emitter.code.load(address, emitter.whole)
        emitter.code.store(address, rest & rest - 1)
        return tuple_of(natural(emitter, rest & 0 - rest), truth_value(rest.ne(0)))
    index = emitter.code.load(address, I64)
    more = index < length(emitter, sequence)
    emitter.code.store(address, index + 1)
    return record(RecordKind.STEP, sequence, natural(emitter, index), truth_value(more))
