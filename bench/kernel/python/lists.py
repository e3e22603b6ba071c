"""Containers that a call makes and changes. They lie in its scratch memory."""

from collections.abc import Iterable
from typing import Any

from bench.kernel.jit.code import I1, I64, POINTER, VOID, Word
from bench.kernel.python.branches import split
from bench.kernel.python.conversions import signed, whole
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.storage import convert, llvm_types, store_item
from bench.kernel.python.value_types import (
    ITERATORS,
    Array,
    Items,
    RecordKind,
    Refusal,
    Site,
    Value,
    constant,
)

STATE = "it changes what outlives a call, which compiles only as notes=N"
IMPURE = "the compiler lets no generator or key change a list; write a for loop"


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
