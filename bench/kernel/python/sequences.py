"""Lists, tuples, arrays, ranges and their like: each has a length, and an item at an index."""

import functools
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir

from bench.kernel.arguments import widened
from bench.kernel.jit.code import F64, I1, I64, POINTER, VOID, Word
from bench.kernel.python import views
from bench.kernel.python.arithmetic import (
    as_index,
    fitted,
    natural,
    signed,
    small,
    truth_value,
    whole,
)
from bench.kernel.python.branches import split, switch
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import scalars
from bench.kernel.python.storage import (
    convert,
    llvm_types,
    load_item,
    look_up,
    materialise,
    store_item,
)
from bench.kernel.python.value_types import (
    ITERATORS,
    REAL_CLASSES,
    TRUTH_CLASSES,
    UNBOUNDED,
    WHOLE_CLASSES,
    Address,
    Array,
    Items,
    Number,
    RecordKind,
    Refusal,
    Site,
    Value,
    constant,
    name_of,
    record,
    tuple_of,
    unusable,
)

TABLES = (list, tuple, dict, frozenset, np.ndarray)
STATE = "it changes what outlives a call, which compiles only as notes=N"
IMPURE = "the compiler lets no generator or key change a list; write a for loop"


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


def new_items(emitter: Emitter, kind: type, values: list[Value]) -> Value:
    items_type = Items(kind, frozenset([Site(kind, emitter.path)]))
    items = Value(items_type, (emitter.allocate(emitter.code.constant(24)),))
    for offset in 0, 8, 16:
        emitter.code.store(emitter.code.offset(items.word, offset), emitter.code.constant(0))
    if values:
        emitter.inference.item_type(items_type, *(each.type for each in values))
    for value in values:
        append(emitter, items, value)
    return items


def _refuse_if_lazy(emitter: Emitter, sites: Iterable[Site]) -> None:
    if any(site.path[: len(emitter.generator_path)] != emitter.generator_path for site in sites):
        raise Refusal(IMPURE)


def _refuse_if_a_generator_waits(emitter: Emitter) -> None:
    """As in the key of max(): Python would make the generator's next item after this change."""
    for depth, frame in enumerate(emitter.frames):
        if frame.live_values(RecordKind.GENERATOR) and not all(
            call.is_library for call in emitter.frames[depth:]
        ):
            raise Refusal(IMPURE)


def _changeable(emitter: Emitter, items: Value, *stored: Value) -> Any:
    """The type of the items, once these are among them."""
    if not isinstance(items.type, Items) or any(site.constant_id for site in items.type.sites):
        raise Refusal(STATE)
    _refuse_if_lazy(emitter, items.type.sites)
    _refuse_if_a_generator_waits(emitter)
    for value in stored:
        if value.holds(*ITERATORS) or any(part.is_a(RecordKind.CLOSURE) for part in value.parts()):
            raise Refusal("the compiler cannot keep an iterator or an inner function in a list")
    _bail_out_if_being_read(emitter, items)
    return emitter.inference.item_type(items.type, *(each.type for each in stored))


def _bail_out_if_being_read(emitter: Emitter, items: Value) -> None:
    """What a loop makes of a list that changes under it is left to Python."""
    assert isinstance(items.type, Items)
    address = items.word.cast("ptrtoint", I64)
    for frame in emitter.frames:
        for reader in frame.live_values(RecordKind.LOOP, *ITERATORS):
            for part in reader.parts():
                if isinstance(part.type, Items) and part.type.sites & items.type.sites:
                    emitter.bail_out_if(part.word.cast("ptrtoint", I64).eq(address))


def append(emitter: Emitter, items: Value, value: Value) -> Value:
    value_type = _changeable(emitter, items, value)
    code = emitter.code
    header = items.word
    used, room, data = (code.offset(header, offset) for offset in (0, 8, 16))
    count = code.load(used, I64)
    item_bytes = max(8, emitter.bits // 8) * len(llvm_types(emitter, value_type))
    with code.when(count.eq(code.load(room, I64)), likely=False):
        moved = emitter.allocate((2 * count + 16) * item_bytes)
        code.call(
            "llvm.memmove.p0.p0.i64",
            VOID,
            moved,
            code.load(data, POINTER),
            count * item_bytes,
            code.constant(0, I1),
        )
        code.store(room, 2 * count + 16)
        code.store(data, moved)
    store_item(emitter, code.load(data, POINTER), count, convert(emitter, value, value_type))
    code.store(used, count + 1)
    return constant(None)


def put(emitter: Emitter, items: Value, index: Word, value: Value) -> Value:
    """At an index that is known to be in range."""
    emitter.speculatable = False
    if isinstance(items.type, Array) and items.type.is_notes:
        _refuse_if_lazy(emitter, [Site(list)])
        _refuse_if_a_generator_waits(emitter)
        bits = split(emitter, lambda each: signed(emitter, whole(emitter, each)), value).word
        emitter.code.store(emitter.code.offset(items.word, index, emitter.whole), bits)
    else:
        value_type = _changeable(emitter, items, value)
        data = emitter.code.load(emitter.code.offset(items.word, 16), POINTER)
        store_item(emitter, data, index, convert(emitter, value, value_type))
    return constant(None)


def shorten(emitter: Emitter, items: Value, size: Word) -> Value:
    _changeable(emitter, items)
    emitter.code.store(items.word, size)
    return constant(None)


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


def check_iterable(emitter: Emitter, sequence: Value) -> None:
    if sequence.python_class is frozenset:
        raise Refusal("the compiler has a set only for `in` and len(); use a list")
    length(emitter, sequence)  # refuses what is no sequence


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
