"""Operators on numbers, with the meaning that Python, or numpy for its scalars, gives them."""

import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from bench.kernel.jit.code import F64, I64, Word
from bench.kernel.python.branches import choose
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import scalars
from bench.kernel.python.values.conversions import (
    check_fits,
    fitted,
    float_value,
    is_natural,
    low_bits,
    real,
    rounded,
    signed,
    truth_value,
    whole,
    width_of,
)
from bench.kernel.python.values.storage import materialise
from bench.kernel.python.values.value_types import (
    REAL_CLASSES,
    TRUTH_CLASSES,
    UNBOUNDED,
    Number,
    Refusal,
    Value,
    constant,
    name_of,
    number_class,
)

Operator = Callable[..., Any]
COMPARISONS: dict[Operator, Operator] = {
    operator.eq: Word.eq,
    operator.ne: Word.ne,
    operator.lt: operator.lt,
    operator.le: operator.le,
    operator.gt: operator.gt,
    operator.ge: operator.ge,
}
"""For each of Python's, that of words."""
_BITWISE = (operator.and_, operator.or_, operator.xor)
_ON_TRUTHS: dict[Operator, Operator] = {operator.add: operator.or_, operator.mul: operator.and_}
"""numpy adds and multiplies truth values as "or" and "and"."""
_WIDEST_SAFE = 62


def result_class(action: Operator, *values: Value) -> type:
    """The class of an operator's result, found by asking Python and numpy themselves."""
    examples = [value.python_class(1) for value in values]
    try:
        with warnings.catch_warnings(action="ignore"):
            python_class = number_class(action(*examples))
    except TypeError:
        names = " and ".join(map(name_of, values))
        raise Refusal(f"this operator does not work on {names}", mistake=True) from None
    if python_class is None:
        raise Refusal("the compiler has no numbers of this type; use float64 or int64")
    return python_class


def _lowest(emitter: Emitter) -> int:
    """The bits of the one number that has no negative."""
    return 1 << (emitter.bits - 1)


def unary(emitter: Emitter, action: Operator, value: Value) -> Value:
    """`-`, `+`, `~` or `abs` of a number that is no constant."""
    python_class = result_class(action, value)
    if python_class in REAL_CLASSES:
        return Value(value.type, (_real_unary(emitter, action, value.word),))
    if python_class in TRUTH_CLASSES:
        return truth_value(~value.word, python_class) if action is operator.invert else value
    bits, lost = low_bits(emitter, value)
    if action in (operator.invert, operator.pos):
        bits = ~bits if action is operator.invert else bits
        return fitted(emitter, bits, None if value.number.exact else lost, python_class)
    lost = lost | bits.eq(_lowest(emitter))
    if action is operator.neg:
        return fitted(emitter, 0 - bits, lost, python_class)
    emitter.bail_out_if(lost)
    return fitted(emitter, magnitude(bits), None, python_class, natural=True)


def _real_unary(emitter: Emitter, action: Operator, word: Word) -> Word:
    if action is operator.neg:
        return Word(emitter.code, emitter.code.builder.fneg(word.value))
    return word.apply("fabs") if action is abs else word


def magnitude(bits: Word) -> Word:
    return (bits < 0).choose(0 - bits, bits)


def binary(emitter: Emitter, action: Operator, left: Value, right: Value) -> Value:
    """An operator on two numbers, either of which may be a constant."""
    one = materialise(emitter, left)
    other = materialise(emitter, right)
    python_class = result_class(action, one, other)
    if action in COMPARISONS:
        return truth_value(_compare(emitter, action, one, other), python_class)
    if python_class in TRUTH_CLASSES:
        logic = _ON_TRUTHS.get(action, action)
        return truth_value(logic(one.word, other.word), python_class)
    if python_class in REAL_CLASSES:
        return _real_binary(emitter, action, left, right, python_class)
    check_fits(emitter, one, python_class)
    check_fits(emitter, other, python_class)
    if action is operator.pow:
        return _power(emitter, left, right, python_class)
    if action is operator.mod and right.is_constant and _is_power_of_two(int(right.constant)):
        action = operator.and_
        other = materialise(emitter, constant(int(right.constant) - 1))
    if python_class is not int:
        return _whole_binary(emitter, action, one, other, python_class)
    if narrow := _narrow_binary(emitter, action, one, other):
        return narrow
    return _narrowed(_whole_binary(emitter, action, one, other, int), action, one, other)


def _is_power_of_two(number: int) -> bool:
    return number > 0 and number.bit_count() == 1


def _are_whole(*values: Value) -> bool:
    return not any(value.python_class in REAL_CLASSES for value in values)


def _compare(emitter: Emitter, action: Operator, one: Value, other: Value) -> Word:
    if _are_whole(one, other):
        words = [whole(emitter, value) for value in (one, other)]
    else:
        common = result_class(operator.add, one, other)
        words = [rounded(real(emitter, value, exactly=True), common) for value in (one, other)]
    result: Word = COMPARISONS[action](*words)
    return result


# Floats.


def _real_binary(
    emitter: Emitter, action: Operator, left: Value, right: Value, python_class: type
) -> Value:
    if python_class is np.float32 and action in (operator.pow, operator.floordiv, operator.mod):
        raise Refusal("the compiler has no **, // or % for float32; write float() around it")
    # Python rounds a quotient of whole numbers only once. Rounding them first gives the same
    # only if the divisor is a power of two.
    has_constant_divisor = right.is_constant and right.python_class is int
    only_scales = has_constant_divisor and _is_power_of_two(abs(right.constant))
    exactly = _are_whole(left, right) and not only_scales
    a = rounded(real(emitter, left, exactly), python_class)
    b = rounded(real(emitter, right, exactly), python_class)
    result = _real_result(emitter, action, a, b)
    return float_value(rounded(result, python_class), python_class)


def _real_result(emitter: Emitter, action: Operator, a: Word, b: Word) -> Word:
    if action is operator.pow:
        return c_function(emitter, "pow", a, b)
    if action in (operator.truediv, operator.floordiv, operator.mod):
        emitter.bail_out_if(b.eq(0.0))
    if action in (operator.floordiv, operator.mod):
        both = emitter.call(scalars.float_divmod, float_value(a), float_value(b))
        quotient, remainder = both.fields
        return real(emitter, remainder if action is operator.mod else quotient)
    result: Word = action(a, b)
    return result


def c_function(emitter: Emitter, name: str, *arguments: Word) -> Word:
    """A call of the C library's function, as `math` makes it.

    Python raises, or goes complex, only where the result is not finite; so there it bails out.
    """
    if name in ("sqrt", "fabs", "copysign"):  # every processor gives the same
        result = arguments[0].apply(name, *arguments[1:])
    else:
        emitter.speculatable = False
        result = emitter.code.call(name, F64, *arguments)
        # LLVM's rewritings of such calls round otherwise.
        emitter.module.globals[name].attributes.add("nobuiltin")
    is_finite = result.apply("fabs") < float("inf")
    emitter.bail_out_if(~is_finite)
    return result


# Whole numbers.


def _power(emitter: Emitter, base: Value, exponent: Value, python_class: type) -> Value:
    if python_class is int and exponent.is_constant and 2 <= exponent.constant <= 4:
        product = base
        for _ in range(exponent.constant - 1):
            product = binary(emitter, operator.mul, product, base)
        return product
    base_as_int = fitted(emitter, *low_bits(emitter, base), int)
    exponent_as_int = signed(emitter, whole(emitter, exponent))
    if python_class is not int:
        power = emitter.call(scalars.natural_power, base_as_int, exponent_as_int)
        return fitted(emitter, low_bits(emitter, power).bits, None, python_class)
    if base.is_constant and base.constant == 2:
        return emitter.call(scalars.power_of_two, exponent_as_int)
    return emitter.call(scalars.power, base_as_int, exponent_as_int)


def _narrow_binary(emitter: Emitter, action: Operator, one: Value, other: Value) -> Value | None:
    """A sum, difference or product that cannot overflow, so needs no check; or else None."""
    widths = width_of(one), width_of(other)
    width = 1 + (sum(widths) if action is operator.mul else max(widths))
    if action not in (operator.add, operator.sub, operator.mul) or width > _WIDEST_SAFE:
        return None
    word = action(low_bits(emitter, one).bits, low_bits(emitter, other).bits)
    natural = is_natural(one) and is_natural(other) and action is not operator.sub
    return Value(Number(int, natural=natural, width=width), (word,))


def _narrowed(result: Value, action: Operator, one: Value, other: Value) -> Value:
    """The result of an operator, with the width of an operand that it cannot exceed."""
    limits: dict[Operator, list[Value]] = {
        operator.and_: [one, other],
        operator.mod: [other],
        operator.floordiv: [one],
        operator.rshift: [one],
    }
    if not result.number.natural or action not in limits:
        return result
    widths = [width_of(limit) for limit in limits[action] if limit.number.natural]
    return Value(Number(int, natural=True, width=min(widths, default=UNBOUNDED)), result.words)


def _whole_binary(
    emitter: Emitter, action: Operator, one: Value, other: Value, python_class: type
) -> Value:
    if action in _BITWISE:
        return _bitwise(emitter, action, one, other, python_class)
    if action in (operator.lshift, operator.rshift):
        return _shift(emitter, action, one, other, python_class)
    if action in (operator.floordiv, operator.mod):
        return _divide(emitter, action, one, other, python_class)
    a, a_lost = low_bits(emitter, one)
    b, b_lost = low_bits(emitter, other)
    lost = a_lost | b_lost
    result = action(a, b)
    if action is operator.add:  # its sign is that of neither
        overflows = ((a ^ result) & (b ^ result)) < 0
    elif action is operator.sub:  # their signs differ, and it has not that of `a`
        overflows = ((a ^ b) & (a ^ result)) < 0
    else:
        checked = emitter.code.builder.smul_with_overflow(a.value, b.value)
        overflows = Word(emitter.code, emitter.code.builder.extract_value(checked, 1))
    return fitted(emitter, result, lost | overflows, python_class)


def _bitwise(
    emitter: Emitter, action: Operator, one: Value, other: Value, python_class: type
) -> Value:
    a, a_lost = low_bits(emitter, one)
    b, b_lost = low_bits(emitter, other)
    naturals = is_natural(one), is_natural(other)
    natural = any(naturals) if action is operator.and_ else all(naturals)
    if natural or (one.number.exact and other.number.exact):
        return fitted(emitter, action(a, b), None, python_class, natural)
    lost = a_lost | b_lost
    if action is operator.and_:  # a number without high bits clears those of the other
        lost = lost & (a_lost | (a < 0)) & (b_lost | (b < 0))
    return fitted(emitter, action(a, b), lost, python_class)


def _shift(
    emitter: Emitter, action: Operator, one: Value, other: Value, python_class: type
) -> Value:
    a, a_lost = low_bits(emitter, one)
    b, b_lost = low_bits(emitter, other)
    emitter.bail_out_if(b_lost | (b < 0))
    is_within_the_word = b < emitter.bits
    steps = is_within_the_word.choose(b, emitter.bits - 1)
    if action is operator.rshift:
        shifted = whole(emitter, one).signed_shift(steps)
        return fitted(emitter, shifted, None, python_class, is_natural(one))
    shifted = is_within_the_word.choose(a << steps, 0)
    overflows = shifted.signed_shift(steps).ne(a)
    return fitted(emitter, shifted, a_lost | overflows, python_class)


def _divide(
    emitter: Emitter, action: Operator, one: Value, other: Value, python_class: type
) -> Value:
    """`//` or `%`. The machine rounds towards zero, and Python rounds down."""
    a, a_lost = low_bits(emitter, one)
    b, b_lost = low_bits(emitter, other)
    emitter.bail_out_if(a_lost | b_lost | b.eq(0) | a.eq(_lowest(emitter)))
    quotient = _quotient(emitter, a, b)
    remainder = a - quotient * b
    was_rounded_up = remainder.ne(0) & ((remainder ^ b) < 0)
    if action is operator.floordiv:
        floor = quotient - was_rounded_up.to(emitter.whole)
        return fitted(emitter, floor, None, python_class, is_natural(one) and is_natural(other))
    remainder = was_rounded_up.choose(remainder + b, remainder)
    return fitted(emitter, remainder, None, python_class, is_natural(other))


def _quotient(emitter: Emitter, a: Word, b: Word) -> Word:
    if emitter.bits == 64:
        return a / b

    def short() -> Value:
        return signed(emitter, a.to(I64) / b.to(I64))

    def long() -> Value:
        # LLVM writes out a division of more than 128 bits, but for 128 it calls a library that
        # is not there. The hidden zero keeps it from finding out that 128 would do.
        wide = ir.IntType(192)
        zero = emitter.code.constant(0).hidden().to(wide) << 128
        return signed(emitter, (a.to(wide, signed=True) ^ zero) / b.to(wide, signed=True))

    both_are_short = ((a + 2**62) | (b + 2**62)).below(2**63)
    return choose(emitter, both_are_short, short, long).word
