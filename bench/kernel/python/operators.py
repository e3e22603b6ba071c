"""Operators, subscripts and attributes, on any values: each goes to the code for their kinds."""

import operator
import warnings
from typing import Any

import numpy as np

from bench.kernel.jit.code import I1, Word
from bench.kernel.python import arithmetic, sequences, views
from bench.kernel.python.arithmetic import Operator, natural, truth_value
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers, iterables
from bench.kernel.python.sequences import STATE, TABLES, is_tuple
from bench.kernel.python.shapes import (
    REAL_KINDS,
    Number,
    Refusal,
    Value,
    constant,
    name_of,
    number_kind,
    record,
    unusable,
)
from bench.kernel.python.snapshot import NUMPY_KINDS, Object, Partial, Property
from strategies import View

_GROWING = (operator.pow, operator.lshift)
_EQUALITY = (operator.eq, operator.ne)
_MOST_FOLDED_BITS = 4096
_SHORT = 6


def fold(e: Emitter, action: Operator, *values: Value) -> Value:
    """Python itself works out what is constant."""
    try:
        with warnings.catch_warnings(action="ignore"):
            result = action(*(value.shape.value for value in values))
    except TypeError as error:
        raise Refusal(str(error), mistake=True) from None
    except Exception:
        raise e.give_up() from None
    if type(result) is int and result.bit_length() > _MOST_FOLDED_BITS:
        raise Refusal("this number is too large for the compiler")
    return constant(e.same(result))


def _is_simple(thing: Any) -> bool:
    if type(thing) is tuple:
        return all(map(_is_simple, thing))
    return thing is None or type(thing) is str or bool(number_kind(thing))


def foldable(*values: Value) -> bool:
    return all(value.is_constant and _is_simple(value.shape.value) for value in values)


def is_number(value: Value) -> bool:
    return isinstance(value.shape, Number) or bool(
        value.is_constant and number_kind(value.shape.value)
    )


def _is_plain_object(value: Value) -> bool:
    return (
        value.is_constant and isinstance(value.shape.value, Object) and value.shape.value.is_plain
    )


def sequence_kind(value: Value) -> type | None:
    if value.is_a("each") or value.is_a(views.SEEN_AT):
        return tuple
    return value.kind if value.kind in (list, tuple, np.ndarray) else None


def truth(e: Emitter, value: Value) -> Value:
    def of(option: Value) -> Value:
        if foldable(option):
            return fold(e, bool, option)
        if _is_plain_object(option):
            return constant(True)
        if option.kind is np.ndarray or option.kind in sequences.ITERATORS:
            raise Refusal(f"the compiler cannot tell the truth of a {name_of(option)}")
        if not isinstance(option.shape, Number):
            return truth_value(sequences.length(e, option).ne(0))
        word = option.words[0]
        if not option.shape.exact:
            e.doubt(option.words[1] & word.eq(0))
        return truth_value(word.ne(0.0 if option.kind in REAL_KINDS else 0))

    return e.split(of, value)


def condition(e: Emitter, value: Value) -> Word:
    return e.convert(truth(e, value), Number(bool)).words[0]


def negated(e: Emitter, value: Value) -> Value:
    known = truth(e, value)
    return constant(not known.shape.value) if known.is_constant else truth_value(~known.words[0])


def unary(e: Emitter, action: Operator, value: Value) -> Value:
    def of(option: Value) -> Value:
        if foldable(option):
            return fold(e, action, option)
        if not is_number(option):
            raise _no_operator(option)
        return arithmetic.unary(e, action, option)

    return negated(e, value) if action is operator.not_ else e.split(of, value)


def binary(
    e: Emitter, action: Operator, left: Value, right: Value, in_place: bool = False
) -> Value:
    return e.split(lambda one, other: _binary(e, action, one, other, in_place), left, right)


def _binary(e: Emitter, action: Operator, left: Value, right: Value, in_place: bool) -> Value:
    if action in (operator.is_, operator.is_not):
        identical = _identical(e, left, right)
        return identical if action is operator.is_ else negated(e, identical)
    if action is operator.contains:
        return _contains(e, left, right)
    if is_number(left) and is_number(right):
        if foldable(left, right) and not _is_huge(action, right):
            return fold(e, action, left, right)
        return arithmetic.binary(e, action, left, right)
    if left.kind in NUMPY_KINDS or right.kind in NUMPY_KINDS:  # numpy would make an array
        raise _no_operator(left, right)
    if action in arithmetic.COMPARISONS:
        return _compare(e, action, left, right)
    return _combine_sequences(e, action, left, right, in_place)


def _is_huge(action: Operator, right: Value) -> bool:
    return action in _GROWING and bool(right.shape.value > _MOST_FOLDED_BITS)


def _no_operator(*operands: Value) -> Refusal:
    """With None among numbers and lists, Python would fail too."""
    names = " and ".join(map(name_of, operands))
    mistake = any(operand.kind is type(None) for operand in operands)
    return Refusal(f"the compiler has no such operator for {names}", mistake)


def _combine_sequences(
    e: Emitter, action: Operator, left: Value, right: Value, in_place: bool
) -> Value:
    kind = sequence_kind(left)
    if kind is list and in_place:
        if action is operator.add and sequence_kind(right) in (list, tuple):
            return e.call(iterables.extend_by, left, right)
    elif action is operator.add and kind in (list, tuple) and kind is sequence_kind(right):
        if is_tuple(one := e.solid(left)) and is_tuple(other := e.solid(right)):
            return record(tuple, *one.fields, *other.fields)
        return e.call(iterables.joined, constant(kind), left, right)
    elif action is operator.mul:
        items, times = (left, right) if kind else (right, left)
        if sequence_kind(items) in (list, tuple) and times.kind in (int, bool):
            return e.call(iterables.repeated, constant(sequence_kind(items)), items, times)
    raise _no_operator(left, right)


def _compare(e: Emitter, action: Operator, left: Value, right: Value) -> Value:
    kind = sequence_kind(left)
    if foldable(left, right):
        return fold(e, action, left, right)
    if kind in (list, tuple) and kind is sequence_kind(right):
        if is_tuple(one := e.solid(left)) and is_tuple(other := e.solid(right)):
            return _compare_tuples(e, action, one.fields, other.fields)
        return e.call(iterables.compare, constant(action), left, right)
    if action in _EQUALITY and _has_plain_equality(left) and _has_plain_equality(right):
        return constant((left.shape == right.shape) == (action is operator.eq))  # of two kinds
    raise _no_operator(left, right)


def _has_plain_equality(value: Value) -> bool:
    is_plain = foldable(value) or _is_plain_object(value) or is_number(value)
    return is_plain or sequence_kind(value) in (list, tuple)


def _compare_tuples(e: Emitter, action: Operator, one: list[Value], other: list[Value]) -> Value:
    if not one or not other:
        return constant(action(len(one), len(other)))
    return e.choose(
        same(e, one[0], other[0]),
        lambda: _compare_tuples(e, action, one[1:], other[1:]),
        lambda: decide(e, action, one[0], other[0]),
    )


def decide(e: Emitter, action: Operator, one: Value, other: Value) -> Value:
    """The comparison of two sequences, from their lengths or from their first unequal items."""
    result = binary(e, action, one, other)
    return truth(e, result) if action in _EQUALITY else result


def same(e: Emitter, one: Value, other: Value) -> Word:
    """Containers take a NaN as equal to that very NaN, which machine code cannot tell."""

    def of(left: Value, right: Value) -> Value:
        for value in left, right:
            if value.kind in REAL_KINDS:
                number = arithmetic.real(e, value)
                e.doubt(number.ne(number))
        return binary(e, operator.eq, left, right)

    return condition(e, e.split(of, one, other))


def _identical(e: Emitter, left: Value, right: Value) -> Value:
    if left.kind is bool and right.kind is bool:
        return binary(e, operator.eq, left, right)
    if _is_one_of_a_kind(left) or _is_one_of_a_kind(right):
        return constant(left.is_constant and left.shape == right.shape)
    raise Refusal("the compiler has `is` only for None, True, False and objects; write ==")


def _is_one_of_a_kind(value: Value) -> bool:
    if value.is_constant and isinstance(value.shape.value, Object):
        return not isinstance(value.shape.value, Partial)  # a method is made anew each time
    return value.kind in (bool, type(None), type)


def _contains(e: Emitter, items: Value, wanted: Value) -> Value:
    if foldable(items, wanted):
        return fold(e, operator.contains, items, wanted)
    if items.kind is range and wanted.kind is int:
        return e.call(containers.in_range, *e.solid(items).fields, wanted)
    if items.kind in (dict, frozenset):
        _checked_key(e, wanted)
    elif sequence_kind(items) not in (list, tuple):
        raise unusable(items, f"the compiler has no `in` for a {name_of(items)}")
    few = items.fields if is_tuple(items) else None
    if items.is_constant and len(items.shape.value) <= _SHORT:
        few = [constant(item) for item in items.shape.value]
    if few is None:
        return binary(e, operator.ge, _find(e, items, wanted), constant(0))
    found = e.code.constant(0, I1)
    for item in few:
        found = found | same(e, item, wanted)
    return truth_value(found)


def _checked_key(e: Emitter, key: Value) -> Value:
    """A search by == must find just what one by its hash does."""
    if is_tuple(solid := e.solid(key)):
        for field in solid.fields:
            e.split(lambda option: _checked_key(e, option), field)
    elif key.kind is np.float32 or not (is_number(key) or foldable(key) or _is_plain_object(key)):
        raise Refusal(f"the compiler takes no {name_of(key)} as a key")
    return key


def find_key(e: Emitter, table: Value, key: Value) -> Value:
    return _find(e, table, _checked_key(e, key))


def _find(e: Emitter, items: Value, wanted: Value) -> Value:
    """Constant whole numbers that lie close together are found in one step."""
    keys = list(items.shape.value) if items.is_constant else []
    all_whole = keys and all(type(key) is int for key in keys)
    is_whole = is_number(wanted) and wanted.kind not in REAL_KINDS
    if not (is_whole and all_whole and max(keys) - min(keys) < 2**16):
        return e.call(iterables.find, items, wanted)
    lowest = min(keys)

    def places() -> Any:
        table = np.full(max(keys) - lowest + 1, -1, np.int32)
        for place, key in reversed(list(enumerate(keys))):
            table[key - lowest] = place
        return table

    table = e.derived(items.shape.value, "places", places)
    return e.call(containers.find_by_table, constant(table), constant(lowest), wanted)


def subscript(e: Emitter, items: Value, index: Value) -> Value:
    return e.split(lambda one, other: _subscript(e, one, other), items, index)


def _subscript(e: Emitter, items: Value, index: Value) -> Value:
    kind = sequence_kind(items)
    if items.is_constant and items.kind in (list, tuple, dict) and foldable(index):
        return fold(e, operator.getitem, items, index)
    if items.kind is dict:
        return e.call(containers.value_of, items, index)
    if kind is None:
        raise unusable(items, f"the compiler cannot index a {name_of(items)}")
    if index.is_a(slice) and kind is not np.ndarray:
        if is_tuple(items) and foldable(*index.fields):
            return record(tuple, *items.fields[slice(*(end.shape.value for end in index.fields))])
        return e.call(iterables.sliced, constant(kind), items, *index.fields)
    if kind is np.ndarray and is_tuple(indices := e.solid(index)):
        for field in indices.fields:
            items = e.split(lambda array, place: _item_at(e, array, place), items, field)
        return items
    if is_tuple(items) and foldable(index):
        places = constant(range(len(items.fields)))
        return items.fields[int(fold(e, operator.getitem, places, index).shape.value)]
    return _item_at(e, items, index)


def _item_at(e: Emitter, items: Value, index: Value) -> Value:
    return sequences.item(e, items, sequences.checked_index(e, items, index))


def assign(e: Emitter, items: Value, index: Value, value: Value) -> Value:
    def of(target: Value, place: Value) -> Value:
        if target.is_constant or target.kind is np.ndarray:
            raise Refusal(STATE)
        if target.kind is dict:
            return e.call(containers.set_value, target, place, value)
        if target.kind is not list or not is_number(place):
            raise Refusal(f"the compiler cannot assign to this part of a {name_of(target)}")
        return sequences.put(e, target, sequences.checked_index(e, target, place), value)

    return e.split(of, items, index)


def attribute(e: Emitter, owner: Value, name: str) -> Value:
    return e.split(lambda option: _attribute(e, option, name), owner)


def _attribute(e: Emitter, owner: Value, name: str) -> Value:
    if owner.is_a(views.VIEW) and name in View._fields:
        return views.field(e, owner, name)
    if owner.kind is np.ndarray and name == "shape":
        return record(tuple, *(natural(e, size) for size in e.solid(owner).words[1:]))
    if owner.is_constant and isinstance(owner.shape.value, Object):
        attributes = owner.shape.value.attributes
        if name in attributes and name != "__call__":
            found = attributes[name]
            is_property = isinstance(found, Property)
            return e.call(constant(found.getter), owner) if is_property else constant(found)
    kind = str if owner.is_a("bin") else sequence_kind(owner) or owner.kind
    has_methods = is_number(owner) or kind is str or kind in TABLES
    if has_methods and callable(getattr(kind, name, None)):
        return record("method", constant(name), owner)
    reason = f"the compiler has no .{name} for {name_of(owner)}"
    raise Refusal(reason, mistake=True) if owner.kind is type(None) else unusable(owner, reason)
