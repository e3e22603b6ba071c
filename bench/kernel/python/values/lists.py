"""Containers that a call makes and changes. They lie in its scratch memory."""

from bench.kernel.jit.code import I1, I64, POINTER, VOID, Word
from bench.kernel.python.branches import split
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.values.conversions import signed, whole
from bench.kernel.python.values.storage import ContainerHeader, convert, llvm_types, store_item
from bench.kernel.python.values.value_types import (
    ITERATORS,
    Array,
    Items,
    RecordKind,
    Refusal,
    Site,
    Type,
    Value,
    constant,
)

_FIRST_ROOM = 16
STATE = "it changes what outlives a call, which compiles only as notes=N"
IMPURE = "the compiler lets no generator or key change a list; write a for loop"


def _bytes_of(emitter: Emitter, item_type: Type) -> int:
    return max(8, emitter.bits // 8) * len(llvm_types(emitter, item_type))


def new_items(emitter: Emitter, python_class: type, values: list[Value]) -> Value:
    code = emitter.code
    items_type = Items(python_class, frozenset([Site(python_class, emitter.path)]))
    header = emitter.allocate_small(8 * len(ContainerHeader))
    for field in ContainerHeader:
        code.store(code.offset(header, field), code.constant(0))
    if item_type := emitter.inference.item_type(items_type, *(value.type for value in values)):
        data = emitter.allocate_small(_FIRST_ROOM * _bytes_of(emitter, item_type))
        code.store(code.offset(header, ContainerHeader.ROOM), code.constant(_FIRST_ROOM))
        code.store(code.offset(header, ContainerHeader.DATA), data)
    items = Value(items_type, (header,))
    for value in values:
        append(emitter, items, value)
    return items


def append(emitter: Emitter, items: Value, value: Value) -> Value:
    item_type = _prepare_to_store(emitter, items, value)
    code = emitter.code
    length_at, room_at, data_at = (code.offset(items.word, field) for field in ContainerHeader)
    length = code.load(length_at, I64)
    item_bytes = _bytes_of(emitter, item_type)
    is_full = length.eq(code.load(room_at, I64))
    with code.when(is_full, likely=False):
        room = 2 * length + _FIRST_ROOM
        new_data = emitter.allocate(room * item_bytes)
        with code.when(length, likely=False):
            _copy(new_data, code.load(data_at, POINTER), length * item_bytes)
        code.store(room_at, room)
        code.store(data_at, new_data)
    store_item(emitter, code.load(data_at, POINTER), length, convert(emitter, value, item_type))
    code.store(length_at, length + 1)
    return constant(None)


def _copy(target: Word, source: Word, size: Word) -> None:
    is_volatile = target.code.constant(0, I1)
    target.code.call("llvm.memmove.p0.p0.i64", VOID, target, source, size, is_volatile)


def put(emitter: Emitter, items: Value, index: Word, value: Value) -> Value:
    """`items[index] = value`, at an index that is known to be in range."""
    code = emitter.code
    emitter.speculatable = False
    if isinstance(items.type, Array) and items.type.is_notes:
        if emitter.generator_path:
            raise Refusal(IMPURE)
        _refuse_if_a_generator_waits(emitter)
        note = split(emitter, lambda option: signed(emitter, whole(emitter, option)), value)
        code.store(code.offset(items.word, index, emitter.whole), note.word)
    else:
        item_type = _prepare_to_store(emitter, items, value)
        data = code.load(code.offset(items.word, ContainerHeader.DATA), POINTER)
        store_item(emitter, data, index, convert(emitter, value, item_type))
    return constant(None)


def shorten(emitter: Emitter, items: Value, length: Word) -> Value:
    items_type = _check_changeable(emitter, items)
    _bail_out_if_being_read(emitter, items.word, items_type)
    emitter.inference.item_type(items_type)
    emitter.code.store(items.word, length)
    return constant(None)


def _prepare_to_store(emitter: Emitter, items: Value, value: Value) -> Type:
    """Check that a value may go into a container. Returns the type of the items, with it."""
    items_type = _check_changeable(emitter, items)
    if value.holds(*ITERATORS, RecordKind.CLOSURE):
        raise Refusal("the compiler cannot keep an iterator or an inner function in a list")
    _bail_out_if_being_read(emitter, items.word, items_type)
    item_type = emitter.inference.item_type(items_type, value.type)
    assert item_type
    return item_type


def _check_changeable(emitter: Emitter, items: Value) -> Items:
    """Only the call that made a container may change it; and a generator only its own."""
    if not isinstance(items.type, Items) or any(site.constant_id for site in items.type.sites):
        raise Refusal(STATE)
    generator = emitter.generator_path
    if any(site.path[: len(generator)] != generator for site in items.type.sites):
        raise Refusal(IMPURE)
    _refuse_if_a_generator_waits(emitter)
    return items.type


def _refuse_if_a_generator_waits(emitter: Emitter) -> None:
    """Refuse a change after which Python would make a generator's next item, as in max()'s key."""
    for depth, frame in enumerate(emitter.frames):
        is_by_the_user = not all(call.is_library for call in emitter.frames[depth:])
        if is_by_the_user and frame.live_values(RecordKind.GENERATOR):
            raise Refusal(IMPURE)


def _bail_out_if_being_read(emitter: Emitter, header: Word, items_type: Items) -> None:
    """Leave to Python what a loop makes of a list that changes under it."""
    address = header.cast("ptrtoint", I64)
    for frame in emitter.frames:
        for reader in frame.live_values(RecordKind.LOOP, *ITERATORS):
            for part in reader.parts():
                if isinstance(part.type, Items) and part.type.sites & items_type.sites:
                    emitter.bail_out_if(part.word.cast("ptrtoint", I64).eq(address))
