"""The iterator of a `for` loop."""

from bench.kernel.jit.code import I64
from bench.kernel.python.branches import if_only
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.values.conversions import natural, small, truth_value, whole
from bench.kernel.python.values.sequences import check_iterable, item, length
from bench.kernel.python.values.value_types import Address, RecordKind, Value, record, tuple_of


def start_loop(emitter: Emitter, sequence: Value) -> Value:
    """A loop's iterator. It keeps an index; or for `each`, the cards that are still to come."""
    if sequence.is_a(RecordKind.LOOP):
        return sequence
    check_iterable(emitter, sequence)
    emitter.speculatable = False
    if sequence.is_a(RecordKind.EACH):
        [cards] = sequence.fields
        start = whole(emitter, cards)
    else:
        start = emitter.code.constant(0)
    progress = emitter.code.reserve(start.type)
    emitter.code.store(progress, start)
    return record(RecordKind.LOOP, sequence, Value(Address(), (progress,)))


def advance(emitter: Emitter, iterator: Value) -> Value:
    """One step of a loop, for `item_of_step` and `has_item`."""
    code = emitter.code
    sequence, progress = iterator.fields
    if sequence.is_a(RecordKind.EACH):
        cards = code.load(progress.word, emitter.whole)
        code.store(progress.word, cards & (cards - 1))
        lowest_card = cards & (0 - cards)
        return tuple_of(natural(emitter, lowest_card), truth_value(cards.ne(0)))
    index = code.load(progress.word, I64)
    is_in_range = index < length(emitter, sequence)
    code.store(progress.word, index + 1)
    return record(RecordKind.STEP, sequence, natural(emitter, index), truth_value(is_in_range))


def item_of_step(emitter: Emitter, step: Value) -> Value:
    if not step.is_a(RecordKind.STEP):
        card, _ = step.fields
        return card
    sequence, index, is_in_range = step.fields
    return if_only(
        emitter, is_in_range.word, lambda: item(emitter, sequence, small(emitter, index))
    )


def has_item(step: Value) -> Value:
    *_, found = step.fields
    return found
