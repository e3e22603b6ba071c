"""Numbers as values and as machine words, and from one class to another."""

import contextlib
from typing import NamedTuple

import numpy as np
from llvmlite import ir

from bench.kernel.jit.code import F64, I1, I32, I64, Word
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.values.storage import materialise
from bench.kernel.python.values.value_types import (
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


class LowBits(NamedTuple):
    """A whole number, as far as the machine holds it."""

    bits: Word
    lost: Word
    """Whether it has overflowed: it has high bits that these do not imply."""


def truth_value(word: Word, python_class: type = bool) -> Value:
    return Value(Number(python_class), (word,))


def float_value(word: Word, python_class: type = float) -> Value:
    return Value(Number(python_class), (word,))


def natural(emitter: Emitter, word: Word, width: int = UNBOUNDED) -> Value:
    """The `int` of a word that is never negative."""
    if word.type.width < 64:
        width = min(width, word.type.width)
    return Value(Number(int, natural=True, width=width), (word.to(emitter.whole),))


def signed(emitter: Emitter, word: Word) -> Value:
    """The `int` of any word."""
    return Value(Number(int), (word.to(emitter.whole, signed=True),))


def width_of(value: Value) -> int:
    return 1 if value.python_class in TRUTH_CLASSES else value.number.width


def is_natural(value: Value) -> bool:
    return value.number.natural or value.python_class in TRUTH_CLASSES


def low_bits(emitter: Emitter, value: Value) -> LowBits:
    value = materialise(emitter, value)
    if not isinstance(value.type, Number) or value.python_class in REAL_CLASSES:
        raise Refusal(f"the compiler needs a number here, not a {name_of(value)}", mistake=True)
    lost = emitter.code.constant(0, I1) if value.number.exact else value.words[1]
    return LowBits(value.word.to(emitter.whole), lost)


def whole(emitter: Emitter, value: Value) -> Word:
    """A whole number's word. The code bails out if the number has overflowed."""
    bits, lost = low_bits(emitter, value)
    if not materialise(emitter, value).number.exact:
        emitter.bail_out_if(lost)
    return bits


def small(emitter: Emitter, value: Value) -> Word:
    """A whole number as 64 bits: an index, a count or a bound."""
    bits = whole(emitter, value)
    if emitter.bits > 64 and width_of(materialise(emitter, value)) > 63:
        there_and_back = bits.to(I64).to(emitter.whole, signed=True)
        emitter.bail_out_if(there_and_back.ne(bits))
    return bits.to(I64)


def check_has_index(emitter: Emitter, value: Value) -> None:
    """Refuse what has no `__index__`. numpy's truth values have none, though they are numbers."""
    if materialise(emitter, value).python_class not in (bool, *WHOLE_CLASSES):
        reason = f"the compiler needs a whole number here, not a {name_of(value)}"
        raise Refusal(reason, mistake=True)


def as_index(emitter: Emitter, value: Value) -> Word:
    check_has_index(emitter, value)
    return small(emitter, value)


def real(emitter: Emitter, value: Value, exactly: bool = False) -> Word:
    """Any number as a float. With `exactly`, the code bails out where that would round it."""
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
        fits_a_float = (bits + 2**53).below(2**54 + 1)
        emitter.bail_out_if(~fits_a_float)
    return bits.cast("sitofp", F64)


def rounded(word: Word, python_class: type) -> Word:
    """A float, with only the precision of that class."""
    if python_class is not np.float32:
        return word
    return word.cast("fptrunc", ir.FloatType()).cast("fpext", F64)


def truncated(emitter: Emitter, word: Word) -> Value:
    """`int` of a float."""
    is_in_range = word.apply("fabs") < 2.0**63
    emitter.bail_out_if(~is_in_range)
    return signed(emitter, word.cast("fptosi", I64))


def _limits(python_class: type[np.integer]) -> "np.iinfo[np.integer]":
    return np.iinfo(python_class)


def fitted(
    emitter: Emitter, bits: Word, lost: Word | None, python_class: type, natural: bool = False
) -> Value:
    """A whole number of that class. `lost` is None where it cannot have overflowed."""
    if python_class is not int:  # numpy's integers wrap, so they have no high bits to lose
        limits = _limits(python_class)
        bits = bits.to(ir.IntType(limits.bits)).to(emitter.whole, signed=limits.min < 0)
        reaches_the_sign_bit = limits.max >= 2 ** (emitter.bits - 1)
        lost = bits < 0 if reaches_the_sign_bit else None
        natural = limits.min == 0 and lost is None
    if lost is None:
        return Value(Number(python_class, natural=natural), (bits,))
    return Value(Number(python_class, exact=False), (bits, lost))


def check_fits(emitter: Emitter, value: Value, python_class: type) -> None:
    """Bail out at a Python integer that one of numpy's classes cannot hold, as numpy raises."""
    if python_class is not int and value.python_class is int:
        limits = _limits(python_class)
        highest = min(limits.max, 2 ** (emitter.bits - 1) - 1)
        bits = whole(emitter, value)
        emitter.bail_out_if((bits < limits.min) | (bits > highest))


def cast(emitter: Emitter, python_class: type, value: Value) -> Value:
    """`int(x)`, `float(x)` and their like."""
    source = materialise(emitter, value)
    if not isinstance(source.type, Number):
        raise Refusal(f"the compiler has no {python_class.__name__}() for a {name_of(value)}")
    if python_class in REAL_CLASSES:
        return float_value(rounded(real(emitter, value), python_class), python_class)
    assert python_class in WHOLE_CLASSES
    if source.python_class in REAL_CLASSES:
        source = truncated(emitter, source.word)
    check_fits(emitter, source, python_class)
    bits, lost = low_bits(emitter, source)
    if not source.number.exact:
        return fitted(emitter, bits, lost, python_class)
    if python_class is int:
        return Value(Number(int, natural=is_natural(source), width=width_of(source)), (bits,))
    return fitted(emitter, bits, None, python_class)
