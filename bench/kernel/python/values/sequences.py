"""Lists, tuples, arrays, ranges and their like: each has a length, and an item at an index."""

import functools
import operator

import numpy as np
from llvmlite import ir

from bench.kernel.arguments import widened
from bench.kernel.jit.code import F64, I64, POINTER, Word
from bench.kernel.python.branches import Case, split, switch
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import scalars
from bench.kernel.python.values import views
from bench.kernel.python.values.conversions import (
    as_index,
    fitted,
    float_value,
    natural,
    signed,
    small,
    truth_value,
    whole,
)
from bench.kernel.python.values.storage import ContainerHeader, load_item, look_up, materialise
from bench.kernel.python.values.value_types import (
    ITERATORS,
    REAL_CLASSES,
    TRUTH_CLASSES,
    UNBOUNDED,
    WHOLE_CLASSES,
    Array,
    Items,
    Number,
    RecordKind,
    RecordType,
    Refusal,
    Value,
    name_of,
    tuple_of,
    unusable,
)

TABLES = (list, tuple, dict, frozenset, np.ndarray)
_LOW_32_BITS = 2**32 - 1


def is_tuple(value: Value) -> bool:
    """Whether it is a tuple whose length is known while compiling."""
    return value.is_a(RecordKind.TUPLE)


def length(emitter: Emitter, sequence: Value) -> Word:
    sequence = materialise(emitter, sequence)
    if isinstance(sequence.type, Items):
        return look_up(emitter, sequence.word, I64)
    if isinstance(sequence.type, Array):
        _, rows, *_ = sequence.words
        return rows
    if is_tuple(sequence):
        return emitter.code.constant(len(sequence.fields))
    if sequence.is_a(RecordKind.EACH):
        [cards] = sequence.fields
        return whole(emitter, cards).count().to(I64)
    if sequence.is_a(RecordKind.RANGE, RecordKind.SEEN_AT):
        *_, size = sequence.fields
        return small(emitter, size)
    if sequence.is_a(*ITERATORS):
        return _iterator_length(emitter, sequence)
    if sequence.python_class is type(None) or isinstance(sequence.type, Number):
        raise Refusal(f"a {name_of(sequence)} has no items", mistake=True)
    raise unusable(sequence, f"the compiler cannot look into a {name_of(sequence)}")


def _iterator_length(emitter: Emitter, iterator: Value) -> Word:
    sources = iterator.fields if iterator.is_a(RecordKind.ZIP) else iterator.fields[:1]
    shortest, *others = [length_of(emitter, source).word.to(I64) for source in sources]
    for other in others:
        shortest = shortest.apply("smin", other)
    return shortest


def length_of(emitter: Emitter, sequence: Value) -> Value:
    """`length` as a value, also of a union."""

    def of(option: Value) -> Value:
        return natural(emitter, length(emitter, option), _width_of_length(option))

    return split(emitter, of, sequence)


def _width_of_length(sequence: Value) -> int:
    if isinstance(sequence.type, Array | Items):
        return 40
    return 8 if sequence.is_a(RecordKind.EACH) else UNBOUNDED


def item(emitter: Emitter, sequence: Value, index: Word) -> Value:
    """The item at an index that is known to be in range. A dict gives its keys."""
    return split(emitter, lambda option: _item(emitter, option, index), sequence)


def entry(emitter: Emitter, items: Value, index: Word) -> Value:
    """What a container stores at an index: its item, or a dict's key and value."""
    items = materialise(emitter, items)
    assert isinstance(items.type, Items)
    item_type = emitter.inference.item_type(items.type)
    if item_type is None:
        raise emitter.bail_out()  # nothing is ever put into it
    data = look_up(emitter, emitter.code.offset(items.word, ContainerHeader.DATA), POINTER)
    return load_item(emitter, data, index, item_type)


def _key_and_value(emitter: Emitter, table: Value, index: Word) -> list[Value]:
    return materialise(emitter, entry(emitter, table, index)).fields


def _item(emitter: Emitter, sequence: Value, index: Word) -> Value:
    sequence = materialise(emitter, sequence)
    if sequence.python_class is dict:
        key, _ = _key_and_value(emitter, sequence, index)
        return key
    if isinstance(sequence.type, Items):
        return entry(emitter, sequence, index)
    if isinstance(sequence.type, Array):
        return _array_item(emitter, sequence.type.item_class, sequence.words, index)
    length(emitter, sequence)  # refuses what is no sequence
    return _record_item(emitter, sequence, index)


def _record_item(emitter: Emitter, sequence: Value, index: Word) -> Value:
    assert isinstance(sequence.type, RecordType)
    match sequence.type.kind, sequence.fields:
        case RecordKind.TUPLE, []:
            raise emitter.bail_out()
        case RecordKind.TUPLE, items:
            return switch(emitter, index, dict(enumerate(map(_giving, items))))
        case RecordKind.RANGE, [start, step, _]:
            return signed(emitter, small(emitter, start) + index * small(emitter, step))
        case RecordKind.EACH, [cards]:
            return emitter.call(scalars.nth_card, cards, natural(emitter, index))
        case RecordKind.SEEN_AT, [view, _]:
            return views.seen_at(emitter, view, index)
        case RecordKind.REVERSED, [source]:
            return item(emitter, source, length(emitter, sequence) - 1 - index)
        case RecordKind.ENUMERATE, [source, first]:
            number = signed(emitter, small(emitter, first) + index)
            return tuple_of(number, item(emitter, source, index))
        case RecordKind.ZIP, sources:
            return tuple_of(*(item(emitter, source, index) for source in sources))
        case RecordKind.ENTRIES, [table]:
            return entry(emitter, table, index)
        case RecordKind.VALUES, [table]:
            _, value = _key_and_value(emitter, table, index)
            return value
        case RecordKind.KEYS | RecordKind.GENERATOR, [source]:
            return item(emitter, source, index)
    raise AssertionError(f"a {name_of(sequence)} has a length, but no items")


def _giving(value: Value) -> Case:
    return lambda: value


def _stored_type(emitter: Emitter, item_class: type) -> ir.Type:
    """The machine's type for the numbers of an array."""
    if item_class is int:
        return emitter.whole
    if item_class in REAL_CLASSES:
        return F64
    return ir.IntType(8 * widened(np.zeros(0, item_class)).itemsize)


def _array_item(emitter: Emitter, item_class: type, words: tuple[Word, ...], index: Word) -> Value:
    """A row of an array; or a number, if it has one axis."""
    data, _, *row_shape = words
    stored_type = _stored_type(emitter, item_class)
    if row_shape:
        # A lookup has fewer than 2 ** 31 numbers, and a vector multiplies 32 bits at once.
        short_index = index & _LOW_32_BITS
        row_size = functools.reduce(operator.mul, row_shape) & _LOW_32_BITS
        row = emitter.code.offset(data, short_index * row_size, stored_type)
        return Value(Array(item_class, len(row_shape)), (row, *row_shape))
    word = look_up(emitter, emitter.code.offset(data, index, stored_type), stored_type)
    if item_class in REAL_CLASSES:
        return float_value(word, item_class)
    if item_class in TRUTH_CLASSES:
        return truth_value(word.ne(0), item_class)
    return fitted(emitter, word.to(emitter.whole, signed=True), None, item_class)


def checked_index(emitter: Emitter, sequence: Value, index: Value) -> Word:
    """An index as counted from the start. The code bails out if it is out of range."""
    is_array = sequence.python_class is np.ndarray
    if is_array and materialise(emitter, index).python_class not in WHOLE_CLASSES:
        raise Refusal("the compiler indexes an array only by whole numbers")
    place = as_index(emitter, index)
    size = length(emitter, sequence)
    if not materialise(emitter, index).number.natural:
        place = (place < 0).choose(place + size, place)
    emitter.bail_out_if(~place.below(size))
    return place


def check_iterable(emitter: Emitter, sequence: Value) -> None:
    if sequence.python_class is frozenset:
        raise Refusal("the compiler has a set only for `in` and len(); use a list")
    length(emitter, sequence)  # refuses what is no sequence
