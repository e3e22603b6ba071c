"""Lists, tuples, arrays, ranges and their like: each has a length, and an item at an index."""

import functools
import operator
from typing import Any

import numpy as np
from llvmlite import ir

from bench.kernel.arguments import widened
from bench.kernel.jit.code import F64, I64, POINTER, Word
from bench.kernel.python import views
from bench.kernel.python.branches import split, switch
from bench.kernel.python.conversions import (
    as_index,
    fitted,
    natural,
    signed,
    small,
    truth_value,
    whole,
)
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import scalars
from bench.kernel.python.storage import load_item, look_up, materialise
from bench.kernel.python.value_types import (
    ITERATORS,
    REAL_CLASSES,
    TRUTH_CLASSES,
    UNBOUNDED,
    WHOLE_CLASSES,
    Array,
    Items,
    Number,
    RecordKind,
    Refusal,
    Value,
    name_of,
    tuple_of,
    unusable,
)

TABLES = (list, tuple, dict, frozenset, np.ndarray)


def is_tuple(value: Value) -> bool:
    return value.is_a(RecordKind.TUPLE)


def length(emitter: Emitter, sequence: Value) -> Word:
    sequence = materialise(emitter, sequence)
    if isinstance(sequence.type, Items):
        return look_up(emitter, sequence.word, I64)
    if isinstance(sequence.type, Array):
        return sequence.words[1]
    if is_tuple(sequence):
        return emitter.code.constant(len(sequence.fields))
    if sequence.is_a(RecordKind.EACH):
        return whole(emitter, sequence.fields[0]).count().to(I64)
    if sequence.is_a(RecordKind.RANGE) or sequence.is_a(RecordKind.SEEN_AT):
        return small(emitter, sequence.fields[-1])
    if sequence.is_a(*ITERATORS):
        first, *others = (length_of(emitter, each).word.to(I64) for each in _sources(sequence))
        for other in others:
            first = first.apply("smin", other)
        return first
    if sequence.python_class is type(None) or isinstance(sequence.type, Number):
        raise Refusal(f"a {name_of(sequence)} has no items", mistake=True)
    raise unusable(sequence, f"the compiler cannot look into a {name_of(sequence)}")


def _length_width(sequence: Value) -> int:
    return (
        40
        if isinstance(sequence.type, Array | Items)
        else 8
        if sequence.is_a(RecordKind.EACH)
        else UNBOUNDED
    )


def length_of(emitter: Emitter, sequence: Value) -> Value:
    return split(
        emitter, lambda each: natural(emitter, length(emitter, each), _length_width(each)), sequence
    )


def _sources(iterator: Value) -> list[Value]:
    return iterator.fields if iterator.is_a(RecordKind.ZIP) else iterator.fields[:1]


def item(emitter: Emitter, sequence: Value, index: Word) -> Value:
    """At an index that is known to be in range. A dict gives its keys."""
    return split(emitter, lambda each: _item(emitter, materialise(emitter, each), index), sequence)


def entry(emitter: Emitter, items: Value, index: Word) -> Value:
    assert isinstance(items.type, Items)
    if (value_type := emitter.inference.item_type(items.type)) is None:
        raise emitter.bail_out()  # nothing is ever put into it
    return load_item(
        emitter, look_up(emitter, emitter.code.offset(items.word, 16), POINTER), index, value_type
    )


def _item(emitter: Emitter, sequence: Value, index: Word) -> Value:
    if isinstance(sequence.type, Items):
        found = entry(emitter, sequence, index)
        return materialise(emitter, found).fields[0] if sequence.python_class is dict else found
    if isinstance(sequence.type, Array):
        return _array_item(emitter, sequence, index)
    length(emitter, sequence)  # refuses what is no sequence
    fields = sequence.fields
    if is_tuple(sequence):
        if not fields:
            raise emitter.bail_out()
        return switch(
            emitter, index, {at: functools.partial(_same, field) for at, field in enumerate(fields)}
        )
    if sequence.is_a(RecordKind.RANGE):
        return signed(emitter, small(emitter, fields[0]) + index * small(emitter, fields[1]))
    if sequence.is_a(RecordKind.EACH):
        return emitter.call(scalars.nth_card, fields[0], natural(emitter, index))
    if sequence.is_a(RecordKind.SEEN_AT):
        return views.seen_at(emitter, sequence, index)
    if sequence.is_a(RecordKind.REVERSED):
        return item(emitter, fields[0], length(emitter, sequence) - 1 - index)
    if sequence.is_a(RecordKind.ENUMERATE):
        return tuple_of(
            signed(emitter, small(emitter, fields[1]) + index),
            item(emitter, fields[0], index),
        )
    if sequence.is_a(RecordKind.ENTRIES) or sequence.is_a(RecordKind.VALUES):
        found = entry(emitter, materialise(emitter, fields[0]), index)
        return found if sequence.is_a(RecordKind.ENTRIES) else materialise(emitter, found).fields[1]
    items = [item(emitter, each, index) for each in fields]
    return tuple_of(*items) if sequence.is_a(RecordKind.ZIP) else items[0]


def _same(value: Value) -> Value:
    return value


def _stored_type(emitter: Emitter, kind: type) -> Any:
    if kind is int:
        return emitter.whole
    return F64 if kind in REAL_CLASSES else ir.IntType(8 * widened(np.zeros(0, kind)).itemsize)


def _array_item(emitter: Emitter, array: Value, index: Word) -> Value:
    address, _, *sizes = array.words
    assert isinstance(array.type, Array)
    kind = array.type.item_class
    if sizes:  # a lookup has fewer than 2 ** 31 numbers, and a vector multiplies 32 bits at once
        index = (index & 2**32 - 1) * (functools.reduce(operator.mul, sizes) & 2**32 - 1)
    address = emitter.code.offset(address, index, _stored_type(emitter, kind))
    if sizes:
        return Value(Array(kind, len(sizes)), (address, *sizes))
    word = look_up(emitter, address, _stored_type(emitter, kind))
    if kind in REAL_CLASSES:
        return Value(Number(kind), (word,))
    if kind in TRUTH_CLASSES:
        return truth_value(word.ne(0), kind)
    return fitted(emitter, word.to(emitter.whole, signed=True), None, kind)


def checked_index(emitter: Emitter, sequence: Value, index: Value) -> Word:
    if (
        sequence.python_class is np.ndarray
        and materialise(emitter, index).python_class not in WHOLE_CLASSES
    ):
        raise Refusal("the compiler indexes an array only by whole numbers")
    at = as_index(emitter, index)
    size = length(emitter, sequence)
    if not materialise(emitter, index).number.natural:
        at = (at < 0).choose(at + size, at)
    emitter.bail_out_if(~at.below(size))
    return at


def check_iterable(emitter: Emitter, sequence: Value) -> None:
    if sequence.python_class is frozenset:
        raise Refusal("the compiler has a set only for `in` and len(); use a list")
    length(emitter, sequence)  # refuses what is no sequence
