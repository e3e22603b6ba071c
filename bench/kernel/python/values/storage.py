"""Values in machine words and in memory.

Nothing here branches, so its code may be added to a block that is to end in a jump.
"""

import enum
from collections.abc import Callable, Collection, Hashable

import numpy as np
from llvmlite import ir

from bench.kernel.arguments import widened
from bench.kernel.jit.code import F64, I1, I32, I64, POINTER, Word, as_bytes
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.values.value_types import (
    REAL_CLASSES,
    TRUTH_CLASSES,
    Address,
    Array,
    Constant,
    Items,
    Number,
    RecordType,
    Site,
    Type,
    Union,
    Value,
    constant,
    family,
    words_of,
)


class ContainerHeader(enum.IntEnum):
    """The offsets of what lies at the address of a value of the type Items."""

    LENGTH = 0
    ROOM = 8
    DATA = 16


def llvm_types(emitter: Emitter, value_type: Type) -> list[ir.Type]:
    """The machine's type for each word of a value."""
    match value_type:
        case Constant():
            return []
        case Number() if value_type.python_class in REAL_CLASSES:
            return [F64]
        case Number() if value_type.python_class in TRUTH_CLASSES:
            return [I1]
        case Number():
            return [emitter.whole] if value_type.exact else [emitter.whole, I1]
        case RecordType():
            return _all_llvm_types(emitter, value_type.fields)
        case Items() | Address():
            return [POINTER]
        case Array():
            return [POINTER, *[I64] * value_type.axes]
        case Union():
            return [I32, *_all_llvm_types(emitter, value_type.options)]


def _all_llvm_types(emitter: Emitter, types: tuple[Type, ...]) -> list[ir.Type]:
    return [llvm_type for part in types for llvm_type in llvm_types(emitter, part)]


def materialise(emitter: Emitter, value: Value) -> Value:
    """Put a constant into machine words, if it can be. Any other value stays as it is."""
    value_type = emitter.inference.runtime_type(value.type)
    if value_type is value.type:
        return value
    known = value.constant
    code = emitter.code
    match value_type:
        case Number():
            llvm_type = llvm_types(emitter, value_type)[0]
            word = code.constant(float(known) if llvm_type is F64 else known, llvm_type)
            overflowed = () if value_type.exact else (code.constant(1, I1),)
            return Value(value_type, (word, *overflowed))
        case Array():
            data = _global(emitter, (Array, id(known)), lambda: as_bytes(widened(known)))
            return Value(value_type, (data, *map(code.constant, known.shape)))
        case Items():
            [site] = value_type.sites
            header = _global(emitter, site, lambda: _table_header(emitter, site, known))
            return Value(value_type, (header,))
    return Value(value_type)


def _global(emitter: Emitter, key: Hashable, content: Callable[[], ir.Constant]) -> Word:
    """The address of constant data, which is written once for each key."""
    if key not in emitter.globals:
        emitter.globals[key] = emitter.code.data(content()).value
    return Word(emitter.code, emitter.globals[key])


def _table_header(emitter: Emitter, site: Site, table: Collection[object]) -> ir.Constant:
    data = _global(emitter, (ContainerHeader.DATA, site), lambda: _table_data(emitter, site, table))
    length = I64(len(table))
    return ir.Constant.literal_struct([length, length, data.value])


def _table_data(emitter: Emitter, site: Site, table: Collection[object]) -> ir.Constant:
    item_type = emitter.inference.types.get(site, Constant(None))
    struct = ir.LiteralStructType(llvm_types(emitter, item_type))
    structs = []
    for entry in emitter.inference.entries(table):
        item = convert(emitter, constant(entry), item_type)
        structs.append(ir.Constant(struct, [word.value for word in item.words]))
    return ir.Constant(ir.ArrayType(struct, len(structs)), structs)


def harmless_address(emitter: Emitter) -> Word:
    """An address that may always be read."""
    return _global(emitter, harmless_address, lambda: as_bytes(np.zeros(2)))


def blank(emitter: Emitter, value_type: Type) -> Value:
    """A value whose words are all zero."""
    zeros = [llvm_type(None) for llvm_type in llvm_types(emitter, value_type)]
    return Value(value_type, tuple(Word(emitter.code, zero) for zero in zeros))


def convert(emitter: Emitter, value: Value, wider: Type) -> Value:
    """The value in a type that its own has been joined into."""
    if value.type == wider:
        return value
    value = materialise(emitter, value)
    if isinstance(wider, Union):
        return _into_union(emitter, value, wider)
    if family(value.type) != family(wider):  # it has just widened, so this pass is in vain
        emitter.inference.widened = True
        return blank(emitter, wider)
    if isinstance(wider, RecordType):
        fields = [
            convert(emitter, field, field_type)
            for field, field_type in zip(value.fields, wider.fields, strict=True)
        ]
        return Value(wider, words_of(fields))
    padding = blank(emitter, wider).words[len(value.words) :]
    return Value(wider, (*value.words, *padding))


def _into_union(emitter: Emitter, value: Value, union: Union) -> Value:
    if isinstance(value.type, Union):
        tag = value.word
    else:
        tag = emitter.code.constant(emitter.inference.tag(value.type), I32)
    by_family = {family(option.type): option for option in value.options}
    options = []
    for option_type in union.options:
        own = by_family.get(family(option_type))
        options.append(convert(emitter, own, option_type) if own else blank(emitter, option_type))
    return Value(union, (tag, *words_of(options)))


def look_up(emitter: Emitter, address: Word, llvm_type: ir.Type) -> Word:
    """Load a word from an address that is good only on the path that has checked it."""
    word = emitter.code.load(address, llvm_type)
    emitter.lookups.add(word.value)
    return word


def load_item(emitter: Emitter, data: Word, index: Word, item_type: Type) -> Value:
    word_types = llvm_types(emitter, item_type)
    addresses = _word_addresses(emitter, data, index, word_types)
    words = [
        look_up(emitter, address, llvm_type)
        for address, llvm_type in zip(addresses, word_types, strict=True)
    ]
    return Value(item_type, tuple(words))


def store_item(emitter: Emitter, data: Word, index: Word, item: Value) -> None:
    addresses = _word_addresses(emitter, data, index, llvm_types(emitter, item.type))
    for address, word in zip(addresses, item.words, strict=False):
        emitter.code.store(address, word)


def _word_addresses(
    emitter: Emitter, data: Word, index: Word, word_types: list[ir.Type]
) -> list[Word]:
    struct = ir.LiteralStructType(word_types)
    addresses = []
    for number in range(len(word_types)):
        steps = [index.value, I32(number)]
        address = emitter.code.builder.gep(data.value, steps, inbounds=True, source_etype=struct)
        addresses.append(Word(emitter.code, address))
    return addresses
