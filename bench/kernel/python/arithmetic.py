"""Operators on numbers, with the meaning that Python, or numpy for its scalars, gives them."""

import operator
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from bench.kernel.jit.code import F64, I64, Word
from bench.kernel.python.branches import choose
from bench.kernel.python.conversions import (
    check_fits,
    fitted,
    low_bits,
    real,
    rounded,
    signed,
    truth_value,
    whole,
    width_of,
)
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import scalars
from bench.kernel.python.storage import (
    materialise,
)
from bench.kernel.python.value_types import (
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
COMPARISONS: dict[Operator, Operator] = {operator.eq: Word.eq, operator.ne: Word.ne} | {
    each: each for each in (operator.lt, operator.le, operator.gt, operator.ge)
}
_BITWISE = (operator.and_, operator.or_, operator.xor)
_SHRINKING = (operator.and_, operator.mod, operator.floordiv, operator.rshift)


def _narrow_result(emitter: Emitter, action: Operator, one: Value, other: Value) -> Value | None:
    """Where Python's integers are known to stay within the machine's."""
    widths = (width_of(one), width_of(other))
    a, b = (low_bits(emitter, each)[0] for each in (one, other))
    naturals = all(
        each.number.natural or each.python_class in TRUTH_CLASSES for each in (one, other)
    )
    width = sum(widths) + 1 if action is operator.mul else max(widths) + 1
    if action not in (operator.add, operator.sub, operator.mul) or width > 62:
        return None
    return Value(Number(int, True, naturals and action is not operator.sub, width), (action(a, b),))


def result_class(action: Operator, *values: Value) -> type:
    """Ask Python and numpy themselves."""
    try:
        with warnings.catch_warnings(action="ignore"):
            kind = number_class(action(*(value.python_class(1) for value in values)))
    except TypeError:
        names = " and ".join(map(name_of, values))
        raise Refusal(f"this operator does not work on {names}", mistake=True) from None
    if kind is None:
        raise Refusal("the compiler has no numbers of this type; use float64 or int64")
    return kind


def unary(emitter: Emitter, action: Operator, value: Value) -> Value:
    kind = result_class(action, value)
    if kind in REAL_CLASSES:
        word = value.word
        negated = Word(emitter.code, emitter.code.builder.fneg(word.value))
        results = {operator.neg: negated, abs: word.apply("fabs")}
        return Value(value.type, (results.get(action, word),))
    if kind in TRUTH_CLASSES:
        return truth_value(~value.word, kind) if action is operator.invert else value
    bits, lost = low_bits(emitter, value)
    if action is operator.invert or action is operator.pos:
        bits = ~bits if action is operator.invert else bits
        return fitted(emitter, bits, None if value.number.exact else lost, kind)
    lost = lost | bits.eq(2 ** (emitter.bits - 1))
    if action is operator.neg:
        return fitted(emitter, 0 - bits, lost, kind)
    emitter.bail_out_if(lost)
    return fitted(emitter, (bits < 0).choose(0 - bits, bits), None, kind, is_natural=True)


def binary(emitter: Emitter, action: Operator, left: Value, right: Value) -> Value:
    """Of two numbers, either of which may be a constant."""
    one = materialise(emitter, left)
    other = materialise(emitter, right)
    kind = result_class(action, one, other)
    all_whole = one.python_class not in REAL_CLASSES and other.python_class not in REAL_CLASSES
    if action in COMPARISONS:
        if all_whole:
            return truth_value(
                COMPARISONS[action](whole(emitter, one), whole(emitter, other)), kind
            )
        common = result_class(operator.add, one, other)
        words = [rounded(real(emitter, each, exactly=True), common) for each in (one, other)]
        return truth_value(COMPARISONS[action](*words), kind)
    if kind in TRUTH_CLASSES:  # numpy adds and multiplies truth values as "or" and "and"
        logic = {operator.add: operator.or_, operator.mul: operator.and_}.get(action, action)
        return truth_value(logic(one.word, other.word), kind)
    if kind is np.float32 and action in (operator.pow, operator.floordiv, operator.mod):
        raise Refusal("the compiler has no **, // or % for float32; write float() around it")
    if kind in REAL_CLASSES:
        divisor = right.constant if right.is_constant else 0
        exactly = all_whole and not (type(divisor) is int and divisor.bit_count() == 1)
        a, b = (rounded(real(emitter, each, exactly), kind) for each in (left, right))
        return Value(Number(kind), (rounded(_real_result(emitter, action, a, b), kind),))
    for each in one, other:
        check_fits(emitter, each, kind)
    if action is operator.pow:
        return _power(emitter, left, right, kind)
    if (
        action is operator.mod
        and right.is_constant
        and int(right.constant).bit_count() == 1
        and right.constant > 0
    ):
        action = operator.and_
        other = materialise(emitter, constant(int(right.constant) - 1))
    if kind is int and (result := _narrow_result(emitter, action, one, other)):
        return result
    result = _whole_result(emitter, action, one, other, kind)
    if kind is int and result.number.natural and action in _SHRINKING:
        limits = (
            [one]
            if action in (operator.floordiv, operator.rshift)
            else [other]
            if action is operator.mod
            else [one, other]
        )
        width = min((width_of(each) for each in limits if each.number.natural), default=UNBOUNDED)
        return Value(Number(int, natural=True, width=width), result.words)
    return result


def _real_result(emitter: Emitter, action: Operator, a: Word, b: Word) -> Word:
    if action is operator.pow:
        return c_function(emitter, "pow", a, b)
    if action in (operator.truediv, operator.floordiv, operator.mod):
        emitter.bail_out_if(b.eq(0.0))
    if action in (operator.floordiv, operator.mod):
        both = emitter.call(
            scalars.float_divmod, Value(Number(float), (a,)), Value(Number(float), (b,))
        )
        return real(emitter, both.fields[action is operator.mod])
    result: Word = action(a, b)
    return result


def c_function(emitter: Emitter, name: str, *arguments: Word) -> Word:
    """Python raises, or goes complex, only where the C library's result is not finite."""
    if name == "sqrt":
        result = arguments[0].apply(name)
    else:
        emitter.speculatable = False
        result = emitter.code.call(name, F64, *arguments)
        emitter.module.globals[name].attributes.add("nobuiltin")  # LLVM's repasses round otherwise
    emitter.bail_out_if(~(result.apply("fabs") < float("inf")))
    return result


def _power(emitter: Emitter, base: Value, exponent: Value, kind: type) -> Value:
    if kind is int and exponent.is_constant and 2 <= exponent.constant <= 4:
        product = base
        for _ in range(exponent.constant - 1):
            product = binary(emitter, operator.mul, product, base)
        return product
    plain = [
        fitted(emitter, *low_bits(emitter, base), int),
        signed(emitter, whole(emitter, exponent)),
    ]
    if kind is int:
        doubling = base.is_constant and base.constant == 2
        return (
            emitter.call(scalars.power_of_two, plain[1])
            if doubling
            else emitter.call(scalars.power, *plain)
        )
    return fitted(
        emitter, low_bits(emitter, emitter.call(scalars.natural_power, *plain))[0], None, kind
    )


def _whole_result(
    emitter: Emitter, action: Operator, one: Value, other: Value, kind: type
) -> Value:
    a, a_lost = low_bits(emitter, one)
    b, b_lost = low_bits(emitter, other)
    naturals = [each.number.natural or each.python_class in TRUTH_CLASSES for each in (one, other)]
    lost = a_lost | b_lost
    if action in _BITWISE:
        is_natural = any(naturals) if action is operator.and_ else all(naturals)
        if is_natural or (one.number.exact and other.number.exact):
            return fitted(emitter, action(a, b), None, kind, is_natural)
        if action is operator.and_:
            lost = lost & (a_lost | (a < 0)) & (b_lost | (b < 0))
        return fitted(emitter, action(a, b), lost, kind)
    if action is operator.add:
        return fitted(emitter, a + b, lost | ((a ^ a + b) & (b ^ a + b) < 0), kind)
    if action is operator.sub:
        return fitted(emitter, a - b, lost | ((a ^ b) & (a ^ a - b) < 0), kind)
    if action is operator.mul:
        product = emitter.code.builder.smul_with_overflow(a.value, b.value)
        return fitted(
            emitter,
            a * b,
            lost | Word(emitter.code, emitter.code.builder.extract_value(product, 1)),
            kind,
        )
    if action in (operator.lshift, operator.rshift):
        emitter.bail_out_if(b_lost | (b < 0))
        steps = (b < emitter.bits).choose(b, emitter.bits - 1)
        if action is operator.rshift:
            return fitted(emitter, whole(emitter, one).signed_shift(steps), None, kind, naturals[0])
        shifted = (b < emitter.bits).choose(a << steps, 0)
        return fitted(emitter, shifted, a_lost | shifted.signed_shift(steps).ne(a), kind)
    emitter.bail_out_if(lost | b.eq(0) | a.eq(2 ** (emitter.bits - 1)))
    quotient = _quotient(emitter, a, b)
    remainder = a - quotient * b
    down = remainder.ne(0) & (remainder ^ b < 0)  # the machine rounds towards zero
    if action is operator.floordiv:
        return fitted(emitter, quotient - down.to(emitter.whole), None, kind, all(naturals))
    return fitted(emitter, down.choose(remainder + b, remainder), None, kind, naturals[1])


def _quotient(emitter: Emitter, a: Word, b: Word) -> Word:
    if emitter.bits == 64:
        return a / b

    def short() -> Value:
        return signed(emitter, a.to(I64) / b.to(I64))

    def long() -> Value:
        # LLVM writes out a division of more than 128 bits, but for 128 it calls a library that
        # is not there. The hidden zero keeps it from finding out that 128 would do.
        kind = ir.IntType(192)
        zero = emitter.code.constant(0).hidden().to(kind) << 128
        return signed(emitter, (a.to(kind, signed=True) ^ zero) / b.to(kind, signed=True))

    return choose(emitter, (a + 2**62 | b + 2**62).below(2**63), short, long).word
