"""Numbers as values and as machine words, and from one class to another."""

import contextlib
from typing import Any

import numpy as np
from llvmlite import ir

from bench.kernel.jit.code import F64, I1, I32, I64, Word
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.storage import (
    materialise,
)
from bench.kernel.python.value_types import (
    REAL_CLASSES,
    TRUTH_CLASSES,
    UNBOUNDED,
    WHOLE_CLASSES,
    Number,
    Refusal,
    Value,
    name_of,
    number_class,
)


def truth_value(word: Word, kind: type = bool) -> Value:
    return Value(Number(kind), (word,))


def natural(emitter: Emitter, word: Word, width: int = UNBOUNDED) -> Value:
    width = min(width, word.type.width) if word.type.width < 64 else width
    return Value(Number(int, natural=True, width=width), (word.to(emitter.whole),))


def signed(emitter: Emitter, word: Word, kind: type = int) -> Value:
    return Value(Number(kind), (word.to(emitter.whole, signed=True),))


def width_of(value: Value) -> int:
    return 1 if value.python_class in TRUTH_CLASSES else int(value.number.width)


def low_bits(emitter: Emitter, value: Value) -> tuple[Word, Word]:
    """A whole number's low bits, and whether it has others that they do not imply."""
    value = materialise(emitter, value)
    if not isinstance(value.type, Number) or value.python_class in REAL_CLASSES:
        raise Refusal(f"the compiler needs a number here, not a {name_of(value)}", mistake=True)
    return value.word.to(emitter.whole), (*value.words, emitter.code.constant(0, I1))[1]


def whole(emitter: Emitter, value: Value) -> Word:
    bits, lost = low_bits(emitter, value)
    if not materialise(emitter, value).number.exact:
        emitter.bail_out_if(lost)
    return bits


def small(emitter: Emitter, value: Value) -> Word:
    """As 64 bits: an index, a count or a bound."""
    bits = whole(emitter, value)
    if emitter.bits > 64 and width_of(materialise(emitter, value)) > 63:
        emitter.bail_out_if(bits.to(I64).to(emitter.whole, signed=True).ne(bits))
    return bits.to(I64)


def check_has_index(emitter: Emitter, value: Value) -> None:
    """numpy's truth values count as numbers, but have no `__index__`."""
    if materialise(emitter, value).python_class not in (bool, *WHOLE_CLASSES):
        raise Refusal(f"the compiler needs a whole number here, not a {name_of(value)}", True)


def as_index(emitter: Emitter, value: Value) -> Word:
    check_has_index(emitter, value)
    return small(emitter, value)


def real(emitter: Emitter, value: Value, exactly: bool = False) -> Word:
    if value.is_constant and not exactly and number_class(value.constant):
        with contextlib.suppress(OverflowError):
            return emitter.code.constant(float(value.constant), F64)
    value = materialise(emitter, value)
    if value.python_class in REAL_CLASSES:
        return value.word
    bits = small(emitter, value)
    if width_of(value) < 32:  # only these have a vector instruction everywhere
        return bits.to(I32).cast("sitofp", F64)
    if exactly:
        emitter.bail_out_if(~(bits + 2**53).below(2**54 + 1))
    return bits.cast("sitofp", F64)


def rounded(word: Word, kind: type) -> Word:
    return word.cast("fptrunc", ir.FloatType()).cast("fpext", F64) if kind is np.float32 else word


def truncated(emitter: Emitter, word: Word) -> Value:
    """`int` of a float."""
    emitter.bail_out_if(~(word.apply("fabs") < 2.0**63))
    return signed(emitter, word.cast("fptosi", I64))


def fitted(
    emitter: Emitter, bits: Word, lost: Word | None, kind: type, is_natural: bool = False
) -> Value:
    """A result of that kind. numpy's integers wrap, so they have no high bits to lose."""
    if kind is not int:
        limits: Any = np.iinfo(kind)
        bits = bits.to(ir.IntType(limits.bits)).to(emitter.whole, signed=limits.min < 0)
        lost = bits < 0 if limits.max >= 2 ** (emitter.bits - 1) else None
        is_natural = limits.min == 0 and lost is None
    if lost is None:
        return Value(Number(kind, natural=is_natural), (bits,))
    return Value(Number(kind, exact=False), (bits, lost))


def check_fits(emitter: Emitter, value: Value, kind: type) -> None:
    """numpy raises at a Python integer that its type cannot hold."""
    if kind is not int and value.python_class is int:
        limits = np.iinfo(kind)
        bits = whole(emitter, value)
        emitter.bail_out_if(
            (bits < limits.min) | (bits > min(limits.max, 2 ** (emitter.bits - 1) - 1))
        )


def cast(emitter: Emitter, kind: type, value: Value) -> Value:
    """`int(x)`, `float(x)` and their like."""
    number = materialise(emitter, value)
    if not isinstance(number.type, Number):
        raise Refusal(f"the compiler has no {kind.__name__}() for a {name_of(value)}")
    if kind in REAL_CLASSES:
        return Value(Number(kind), (rounded(real(emitter, value), kind),))
    assert kind in WHOLE_CLASSES
    if number.python_class in REAL_CLASSES:
        number = truncated(emitter, number.word)
    check_fits(emitter, number, kind)
    bits, lost = low_bits(emitter, number)
    is_natural = number.number.natural or number.python_class in TRUTH_CLASSES
    if kind is int and number.number.exact:
        return Value(Number(int, True, is_natural, width_of(number)), (bits,))
    return fitted(emitter, bits, None if number.number.exact else lost, kind, is_natural)
