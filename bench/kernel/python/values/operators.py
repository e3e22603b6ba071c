"""Operators on any values: each goes to the code for their types."""

import functools
import itertools
import operator
import warnings

import numpy as np
from numpy.typing import NDArray

from bench.kernel.jit.code import I1, Word
from bench.kernel.python.branches import choose, split
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers, iterables
from bench.kernel.python.snapshot import NUMPY_CLASSES, Object, Partial
from bench.kernel.python.values import arithmetic, conversions, sequences
from bench.kernel.python.values.arithmetic import Operator
from bench.kernel.python.values.conversions import truth_value
from bench.kernel.python.values.sequences import is_tuple
from bench.kernel.python.values.storage import convert, materialise
from bench.kernel.python.values.value_types import (
    ITERATORS,
    REAL_CLASSES,
    Number,
    RecordKind,
    Refusal,
    Value,
    constant,
    name_of,
    number_class,
    tuple_of,
    unusable,
)

_GROWING = (operator.pow, operator.lshift)
_EQUALITY = (operator.eq, operator.ne)
_MOST_FOLDED_BITS = 4096
_SHORT = 6


def fold(emitter: Emitter, action: Operator, *values: Value) -> Value:
    """Constant folding: Python itself applies the action, while compiling."""
    try:
        with warnings.catch_warnings(action="ignore"):
            result = action(*(value.constant for value in values))
    except TypeError as error:
        raise Refusal(str(error), mistake=True) from None
    except Exception:
        raise emitter.bail_out() from None
    if type(result) is int and result.bit_length() > _MOST_FOLDED_BITS:
        raise Refusal("this number is too large for the compiler")
    return constant(emitter.inference.interned(result))


def _is_simple(thing: object) -> bool:
    if type(thing) is tuple:
        return all(map(_is_simple, thing))
    return thing is None or type(thing) is str or bool(number_class(thing))


def foldable(*values: Value) -> bool:
    return all(value.is_constant and _is_simple(value.constant) for value in values)


def is_number(value: Value) -> bool:
    if value.is_constant:
        return number_class(value.constant) is not None
    return isinstance(value.type, Number)


def _is_plain_object(value: Value) -> bool:
    return value.is_constant and isinstance(value.constant, Object) and value.constant.is_plain


def sequence_class(value: Value) -> type | None:
    """list, tuple or ndarray, for a value that Python has as one of these; or else None."""
    if value.is_a(RecordKind.EACH, RecordKind.SEEN_AT):
        return tuple
    return value.python_class if value.python_class in (list, tuple, np.ndarray) else None


def truth(emitter: Emitter, value: Value) -> Value:
    """`bool(value)`."""

    def of(option: Value) -> Value:
        if foldable(option):
            return fold(emitter, bool, option)
        if _is_plain_object(option):
            return constant(True)
        if option.python_class is np.ndarray or option.is_a(*ITERATORS):
            raise Refusal(f"the compiler cannot tell the truth of a {name_of(option)}")
        if not isinstance(option.type, Number):
            return truth_value(sequences.length(emitter, option).ne(0))
        word = option.word
        if not option.number.exact:
            emitter.bail_out_if(conversions.low_bits(emitter, option).lost & word.eq(0))
        return truth_value(word.ne(0.0 if option.python_class in REAL_CLASSES else 0))

    return split(emitter, of, value)


def condition(emitter: Emitter, value: Value) -> Word:
    return convert(emitter, truth(emitter, value), Number(bool)).word


def negated(emitter: Emitter, value: Value) -> Value:
    known = truth(emitter, value)
    return constant(not known.constant) if known.is_constant else truth_value(~known.word)


def unary(emitter: Emitter, action: Operator, value: Value) -> Value:
    def of(option: Value) -> Value:
        if foldable(option):
            return fold(emitter, action, option)
        if not is_number(option):
            raise _no_operator(option)
        return arithmetic.unary(emitter, action, option)

    return negated(emitter, value) if action is operator.not_ else split(emitter, of, value)


def binary(
    emitter: Emitter, action: Operator, left: Value, right: Value, in_place: bool = False
) -> Value:
    return split(emitter, functools.partial(_binary, emitter, action, in_place), left, right)


def _binary(emitter: Emitter, action: Operator, in_place: bool, left: Value, right: Value) -> Value:
    if action in (operator.is_, operator.is_not):
        identical = _identical(emitter, left, right)
        return identical if action is operator.is_ else negated(emitter, identical)
    if action is operator.contains:
        return _contains(emitter, left, right)
    if is_number(left) and is_number(right):
        if foldable(left, right) and not _is_huge(action, right):
            return fold(emitter, action, left, right)
        return arithmetic.binary(emitter, action, left, right)
    if {left.python_class, right.python_class} & NUMPY_CLASSES:  # numpy would make an array
        raise _no_operator(left, right)
    if action in arithmetic.COMPARISONS:
        return _compare(emitter, action, left, right)
    return _combine_sequences(emitter, action, left, right, in_place)


def _is_huge(action: Operator, right: Value) -> bool:
    return action in _GROWING and bool(right.constant > _MOST_FOLDED_BITS)


def _no_operator(*operands: Value) -> Refusal:
    """The refusal of an operator. With None among the operands, Python would fail too."""
    names = " and ".join(map(name_of, operands))
    mistake = any(operand.python_class is type(None) for operand in operands)
    return Refusal(f"the compiler has no such operator for {names}", mistake)


def _combine_sequences(
    emitter: Emitter, action: Operator, left: Value, right: Value, in_place: bool
) -> Value:
    """`+`, `+=` and `*` of lists and tuples."""
    python_class = sequence_class(left)
    if python_class is list and in_place:
        if action is operator.add and sequence_class(right) in (list, tuple):
            return emitter.call(iterables.extend_by, left, right)
    elif action is operator.add and _are_alike_sequences(left, right):
        if both := _as_fixed_tuples(emitter, left, right):
            return tuple_of(*itertools.chain(*both))
        return emitter.call(iterables.joined, constant(python_class), left, right)
    elif action is operator.mul:
        items, times = (left, right) if python_class else (right, left)
        if sequence_class(items) in (list, tuple) and times.python_class in (int, bool):
            return emitter.call(iterables.repeated, constant(sequence_class(items)), items, times)
    raise _no_operator(left, right)


def _are_alike_sequences(left: Value, right: Value) -> bool:
    python_class = sequence_class(left)
    return python_class in (list, tuple) and python_class is sequence_class(right)


def _as_fixed_tuples(
    emitter: Emitter, left: Value, right: Value
) -> tuple[list[Value], list[Value]] | None:
    """The items of both, if their number is known while compiling."""
    one = materialise(emitter, left)
    if not is_tuple(one):
        return None
    other = materialise(emitter, right)
    return (one.fields, other.fields) if is_tuple(other) else None


def _compare(emitter: Emitter, action: Operator, left: Value, right: Value) -> Value:
    """A comparison in which at least one side is no number."""
    if foldable(left, right):
        return fold(emitter, action, left, right)
    if _are_alike_sequences(left, right):
        if both := _as_fixed_tuples(emitter, left, right):
            return _compare_tuples(emitter, action, *both)
        return emitter.call(iterables.compare, constant(action), left, right)
    if action in _EQUALITY and _has_plain_equality(left) and _has_plain_equality(right):
        are_equal = left.type == right.type  # only one and the same constant object is
        return constant(are_equal if action is operator.eq else not are_equal)
    raise _no_operator(left, right)


def _has_plain_equality(value: Value) -> bool:
    is_plain = foldable(value) or _is_plain_object(value) or is_number(value)
    return is_plain or sequence_class(value) in (list, tuple)


def _compare_tuples(
    emitter: Emitter, action: Operator, one: list[Value], other: list[Value]
) -> Value:
    if not one or not other:
        return constant(action(len(one), len(other)))
    return choose(
        emitter,
        same(emitter, one[0], other[0]),
        lambda: _compare_tuples(emitter, action, one[1:], other[1:]),
        lambda: decide(emitter, action, one[0], other[0]),
    )


def decide(emitter: Emitter, action: Operator, one: Value, other: Value) -> Value:
    """The comparison of two sequences, from their lengths or from their first unequal items."""
    result = binary(emitter, action, one, other)
    return truth(emitter, result) if action in _EQUALITY else result


def same(emitter: Emitter, one: Value, other: Value) -> Word:
    """`==`, as containers compare their items.

    They take a NaN as equal to that very NaN, which machine code cannot tell; so it bails out.
    """

    def of(left: Value, right: Value) -> Value:
        for value in left, right:
            if value.python_class in REAL_CLASSES:
                number = conversions.real(emitter, value)
                emitter.bail_out_if(number.ne(number))
        return binary(emitter, operator.eq, left, right)

    return condition(emitter, split(emitter, of, one, other))


def _identical(emitter: Emitter, left: Value, right: Value) -> Value:
    if left.python_class is bool and right.python_class is bool:
        return binary(emitter, operator.eq, left, right)
    if _is_one_of_a_kind(left) or _is_one_of_a_kind(right):
        return constant(left.is_constant and left.type == right.type)
    raise Refusal("the compiler has `is` only for None, True, False and objects; write ==")


def _is_one_of_a_kind(value: Value) -> bool:
    if value.is_constant and isinstance(value.constant, Object):
        return not isinstance(value.constant, Partial)  # a method is made anew each time
    return value.python_class in (bool, type(None), type)


def _contains(emitter: Emitter, items: Value, wanted: Value) -> Value:
    if foldable(items, wanted):
        return fold(emitter, operator.contains, items, wanted)
    if items.python_class is range and wanted.python_class is int:
        return emitter.call(containers.in_range, *materialise(emitter, items).fields, wanted)
    if items.python_class in (dict, frozenset):
        _checked_key(emitter, wanted)
    elif sequence_class(items) not in (list, tuple):
        raise unusable(items, f"the compiler has no `in` for a {name_of(items)}")
    few = items.fields if is_tuple(items) else None
    if items.is_constant and len(items.constant) <= _SHORT:
        few = [constant(item) for item in items.constant]
    if few is None:
        return binary(emitter, operator.ge, _find(emitter, items, wanted), constant(0))
    found = emitter.code.constant(0, I1)
    for item in few:
        found = found | same(emitter, item, wanted)
    return truth_value(found)


def _checked_key(emitter: Emitter, key: Value) -> Value:
    """The key, unless a search by == might find another than one by its hash does."""
    materialised = materialise(emitter, key)
    if is_tuple(materialised):
        for field in materialised.fields:
            split(emitter, functools.partial(_checked_key, emitter), field)
        return key
    is_plain = is_number(key) or foldable(key) or _is_plain_object(key)
    if key.python_class is np.float32 or not is_plain:
        raise Refusal(f"the compiler takes no {name_of(key)} as a key")
    return key


def find_key(emitter: Emitter, table: Value, key: Value) -> Value:
    return _find(emitter, table, _checked_key(emitter, key))


def _find(emitter: Emitter, items: Value, wanted: Value) -> Value:
    """The index of an item, or -1. Constant whole numbers close together take only one step."""
    keys = list(items.constant) if items.is_constant else []
    all_whole = keys and all(type(key) is int for key in keys)
    is_whole = is_number(wanted) and wanted.python_class not in REAL_CLASSES
    if not (is_whole and all_whole and max(keys) - min(keys) < 2**16):
        return emitter.call(iterables.find, items, wanted)
    lowest = min(keys)

    def places() -> NDArray[np.int32]:
        table = np.full(max(keys) - lowest + 1, -1, np.int32)
        for place, key in reversed(list(enumerate(keys))):
            table[key - lowest] = place
        return table

    table = emitter.inference.derived(items.constant, "places", places)
    return emitter.call(containers.find_by_table, constant(table), constant(lowest), wanted)
