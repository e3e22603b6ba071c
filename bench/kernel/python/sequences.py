"""Lists, tuples, arrays, ranges and their like: each has a length, and an item at an index."""

import functools
import operator
from collections.abc import Hashable, Iterable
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
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import scalars
from bench.kernel.python.shapes import (
    REAL_KINDS,
    TRUTH_KINDS,
    UNBOUNDED,
    WHOLE_KINDS,
    Array,
    Closure,
    Items,
    Number,
    Refusal,
    Value,
    constant,
    name_of,
    record,
    unusable,
)

GENERATOR = "generator"
KEYS = "dict_keys"
VALUES = "dict_values"
ENTRIES = "dict_items"
ITERATORS = (enumerate, zip, reversed, GENERATOR, KEYS, VALUES, ENTRIES)
"""Python reads these lazily, so they compile only where they are used at once, and not kept."""
LOOP = "loop"
TABLES = (list, tuple, dict, frozenset, np.ndarray)
STATE = "it changes what outlives a call, which compiles only as notes=N"
IMPURE = "the compiler lets no generator or key change a list; write a for loop"


def is_tuple(value: Value) -> bool:
    return value.is_a(tuple)


def is_closure(value: Value) -> bool:
    return isinstance(getattr(value.shape, "kind", None), Closure)


def length(e: Emitter, sequence: Value) -> Word:
    sequence = e.solid(sequence)
    if isinstance(sequence.shape, Items):
        return e.look_up(sequence.words[0], I64)
    if isinstance(sequence.shape, Array):
        return sequence.words[1]
    if is_tuple(sequence):
        return e.code.constant(len(sequence.fields))
    if sequence.is_a("each"):
        return whole(e, sequence.fields[0]).count().to(I64)
    if sequence.is_a(range) or sequence.is_a(views.SEEN_AT):
        return small(e, sequence.fields[-1])
    if sequence.kind in ITERATORS:
        first, *others = (length_of(e, each).words[0].to(I64) for each in _sources(sequence))
        for other in others:
            first = first.apply("smin", other)
        return first
    if sequence.kind is type(None) or isinstance(sequence.shape, Number):
        raise Refusal(f"a {name_of(sequence)} has no items", mistake=True)
    raise unusable(sequence, f"the compiler cannot look into a {name_of(sequence)}")


def _length_width(sequence: Value) -> int:
    return (
        40
        if isinstance(sequence.shape, Array | Items)
        else 8
        if sequence.is_a("each")
        else UNBOUNDED
    )


def length_of(e: Emitter, sequence: Value) -> Value:
    return e.split(lambda each: natural(e, length(e, each), _length_width(each)), sequence)


def _sources(iterator: Value) -> list[Value]:
    return iterator.fields if iterator.kind is zip else iterator.fields[:1]


def item(e: Emitter, sequence: Value, index: Word) -> Value:
    """At an index that is known to be in range. A dict gives its keys."""
    return e.split(lambda each: _item(e, e.solid(each), index), sequence)


def entry(e: Emitter, items: Value, index: Word) -> Value:
    if (shape := e.item_shape(items.shape)) is None:
        raise e.give_up()  # nothing is ever put into it
    return e.load(e.look_up(e.code.offset(items.words[0], 16), POINTER), index, shape)


def _item(e: Emitter, sequence: Value, index: Word) -> Value:
    if isinstance(sequence.shape, Items):
        found = entry(e, sequence, index)
        return e.solid(found).fields[0] if sequence.kind is dict else found
    if isinstance(sequence.shape, Array):
        return _array_item(e, sequence, index)
    length(e, sequence)  # refuses what is no sequence
    fields = sequence.fields
    if is_tuple(sequence):
        if not fields:
            raise e.give_up()
        return e.cases(
            index, [(at, functools.partial(_same, each)) for at, each in enumerate(fields)]
        )
    if sequence.is_a(range):
        return signed(e, small(e, fields[0]) + index * small(e, fields[1]))
    if sequence.is_a("each"):
        return e.call(scalars.nth_card, fields[0], natural(e, index))
    if sequence.is_a(views.SEEN_AT):
        return views.seen_at(e, sequence, index)
    if sequence.is_a(reversed):
        return item(e, fields[0], length(e, sequence) - 1 - index)
    if sequence.is_a(enumerate):
        return record(tuple, signed(e, small(e, fields[1]) + index), item(e, fields[0], index))
    if sequence.is_a(ENTRIES) or sequence.is_a(VALUES):
        found = entry(e, e.solid(fields[0]), index)
        return found if sequence.is_a(ENTRIES) else e.solid(found).fields[1]
    items = [item(e, each, index) for each in fields]
    return record(tuple, *items) if sequence.is_a(zip) else items[0]


def _same(value: Value) -> Value:
    return value


def _stored_type(e: Emitter, kind: type) -> Any:
    if kind is int:
        return e.whole
    return F64 if kind in REAL_KINDS else ir.IntType(8 * widened(np.zeros(0, kind)).itemsize)


def _array_item(e: Emitter, array: Value, index: Word) -> Value:
    address, _, *sizes = array.words
    kind = array.shape.kind
    if sizes:  # a lookup has fewer than 2 ** 31 numbers, and a vector multiplies 32 bits at once
        index = (index & 2**32 - 1) * (functools.reduce(operator.mul, sizes) & 2**32 - 1)
    address = e.code.offset(address, index, _stored_type(e, kind))
    if sizes:
        return Value(Array(kind, len(sizes)), (address, *sizes))
    word = e.look_up(address, _stored_type(e, kind))
    if kind in REAL_KINDS:
        return Value(Number(kind), (word,))
    if kind in TRUTH_KINDS:
        return truth_value(word.ne(0), kind)
    return fitted(e, word.to(e.whole, signed=True), None, kind)


def checked_index(e: Emitter, sequence: Value, index: Value) -> Word:
    if sequence.kind is np.ndarray and e.solid(index).kind not in WHOLE_KINDS:
        raise Refusal("the compiler indexes an array only by whole numbers")
    at = as_index(e, index)
    size = length(e, sequence)
    if not e.solid(index).shape.natural:
        at = (at < 0).choose(at + size, at)
    e.doubt(~at.below(size))
    return at


def new_items(e: Emitter, kind: type, values: list[Value]) -> Value:
    items = Value(
        Items(kind, frozenset([("made", e.path, kind)])), (e.allocate(e.code.constant(24)),)
    )
    for offset in 0, 8, 16:
        e.code.store(e.code.offset(items.words[0], offset), e.code.constant(0))
    if values:
        e.item_shape(items.shape, *(each.shape for each in values))
    for value in values:
        append(e, items, value)
    return items


def _refuse_if_lazy(e: Emitter, sites: Iterable[Any]) -> None:
    if any(site[1][: len(e.lazy)] != e.lazy for site in sites):
        raise Refusal(IMPURE)


def _refuse_if_a_generator_waits(e: Emitter) -> None:
    """As in the key of max(): Python would make the generator's next item after this change."""
    for depth, frame in enumerate(e.frames):
        if frame.live_values(GENERATOR) and not all(call.is_library for call in e.frames[depth:]):
            raise Refusal(IMPURE)


def _changeable(e: Emitter, items: Value, *stored: Value) -> Any:
    """The shape of the items, once these are among them."""
    sites: frozenset[Hashable] = (
        items.shape.sites if isinstance(items.shape, Items) else frozenset()
    )
    if not sites or any(site in e.known.tables for site in sites):
        raise Refusal(STATE)
    _refuse_if_lazy(e, sites)
    _refuse_if_a_generator_waits(e)
    for value in stored:
        if value.holds(*ITERATORS) or any(is_closure(part) for part in value.parts()):
            raise Refusal("the compiler cannot keep an iterator or an inner function in a list")
    _doubt_if_being_read(e, items)
    return e.item_shape(items.shape, *(each.shape for each in stored))


def _doubt_if_being_read(e: Emitter, items: Value) -> None:
    """What a loop makes of a list that changes under it is left to Python."""
    address = items.words[0].cast("ptrtoint", I64)
    for frame in e.frames:
        for reader in frame.live_values(LOOP, *ITERATORS):
            for part in reader.parts():
                if isinstance(part.shape, Items) and part.shape.sites & items.shape.sites:
                    e.doubt(part.words[0].cast("ptrtoint", I64).eq(address))


def append(e: Emitter, items: Value, value: Value) -> Value:
    shape = _changeable(e, items, value)
    code = e.code
    header = items.words[0]
    used, room, data = (code.offset(header, offset) for offset in (0, 8, 16))
    count = code.load(used, I64)
    item_bytes = max(8, e.bits // 8) * len(e.types(shape))
    with code.when(count.eq(code.load(room, I64)), likely=False):
        moved = e.allocate((2 * count + 16) * item_bytes)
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
    e.store(code.load(data, POINTER), count, e.convert(value, shape))
    code.store(used, count + 1)
    return constant(None)


def put(e: Emitter, items: Value, index: Word, value: Value) -> Value:
    """At an index that is known to be in range."""
    e.straight = False
    if isinstance(items.shape, Array) and items.shape.kind is int:  # notes
        _refuse_if_lazy(e, [(None, ())])
        _refuse_if_a_generator_waits(e)
        bits = e.split(lambda each: signed(e, whole(e, each)), value).words[0]
        e.code.store(e.code.offset(items.words[0], index, e.whole), bits)
    else:
        shape = _changeable(e, items, value)
        data = e.code.load(e.code.offset(items.words[0], 16), POINTER)
        e.store(data, index, e.convert(value, shape))
    return constant(None)


def shorten(e: Emitter, items: Value, size: Word) -> Value:
    _changeable(e, items)
    e.code.store(items.words[0], size)
    return constant(None)


def start_loop(e: Emitter, sequence: Value) -> Value:
    """The iterator is the sequence, and the address of an index or of the cards still to come."""
    if sequence.is_a(LOOP):
        return sequence
    check_iterable(e, sequence)
    e.straight = False
    start = whole(e, sequence.fields[0]) if sequence.is_a("each") else e.code.constant(0)
    e.code.store(address := e.code.reserve(start.type), start)
    return record(LOOP, sequence, Value(Items(object, frozenset()), (address,)))


def check_iterable(e: Emitter, sequence: Value) -> None:
    if sequence.kind is frozenset:
        raise Refusal("the compiler has a set only for `in` and len(); use a list")
    length(e, sequence)  # refuses what is no sequence


def advance(e: Emitter, iterator: Value) -> Value:
    """The next item, if there is one, and whether there is."""
    sequence = iterator.fields[0]
    (address,) = iterator.fields[1].words
    if sequence.is_a("each"):
        rest = e.code.load(address, e.whole)
        e.code.store(address, rest & rest - 1)
        return record(tuple, natural(e, rest & 0 - rest), truth_value(rest.ne(0)))
    index = e.code.load(address, I64)
    more = index < length(e, sequence)
    e.code.store(address, index + 1)
    return record("next", sequence, natural(e, index), truth_value(more))
