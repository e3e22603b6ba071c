"""Operators, subscripts and attributes, on any values: each goes to the code for their kinds."""

import enum
import inspect
import operator
import warnings
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from bench.kernel.jit.code import I1, Word
from bench.kernel.python import arithmetic, sequences, views
from bench.kernel.python.arithmetic import Operator, natural, truth_value
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import arrays, containers, iterables
from bench.kernel.python.sequences import STATE, is_tuple
from bench.kernel.python.shapes import (
    REAL_KINDS,
    Array,
    Items,
    Number,
    Refusal,
    Value,
    constant,
    name_of,
    number_kind,
    record,
)
from strategies import View

_IMMUTABLE = (
    type,
    int,
    float,
    str,
    bytes,
    tuple,
    frozenset,
    range,
    np.generic,
    enum.Enum,
    type(None),
)
_GROWING = (operator.pow, operator.lshift)
_EQUALITY = (operator.eq, operator.ne)
_SHORT = 6


def fold(e: Emitter, action: Operator, *values: Value) -> Value:
    """Python itself works out what is constant."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return constant(e.same(action(*(each.shape.value for each in values))))
    except (TypeError, AttributeError) as error:
        raise Refusal(str(error), mistake=True) from None
    except Exception:
        raise e.give_up() from None


def foldable(*values: Value) -> bool:
    return all(each.is_constant and isinstance(each.shape.value, _IMMUTABLE) for each in values)


def is_number(e: Emitter, value: Value) -> bool:
    return isinstance(value.shape, Number) or bool(
        value.is_constant and number_kind(value.shape.value)
    )


def sequence_kind(value: Value) -> type | None:
    if value.is_a("each") or value.is_a(views.SEEN_AT) or value.is_a(views.VIEW):
        return tuple
    kinds = (list, tuple, np.ndarray) if isinstance(value.kind, type) else ()
    return next((kind for kind in kinds if issubclass(value.kind, kind)), None)


def truth(e: Emitter, value: Value) -> Value:
    def of(each: Value) -> Value:
        if each.kind is np.ndarray or each.kind in sequences.USED_UP:
            raise Refusal(f"it cannot tell the truth of a {name_of(each)}; use any() or all()")
        if each.is_constant:
            return fold(e, bool, each)
        if not isinstance(each.shape, Number):
            return truth_value(sequences.length(e, each).ne(0))
        word = each.words[0]
        if not each.shape.exact:
            e.doubt(each.words[1] & word.eq(0))
        return truth_value(word.ne(0.0 if each.kind in REAL_KINDS else 0))

    return e.split(of, value)


def condition(e: Emitter, value: Value) -> Word:
    return e.convert(truth(e, value), Number(bool)).words[0]


def negated(e: Emitter, value: Value) -> Value:
    known = truth(e, value)
    return constant(not known.shape.value) if known.is_constant else truth_value(~known.words[0])


def unary(e: Emitter, action: Operator, value: Value) -> Value:
    def of(each: Value) -> Value:
        if foldable(each):
            return fold(e, action, each)
        if each.kind is np.ndarray:
            return e.call(arrays.each_of, constant(action), each)
        if not is_number(e, each):
            raise Refusal(f"this operator does not work on a {name_of(each)}", mistake=True)
        return arithmetic.unary(e, action, each)

    return negated(e, value) if action is operator.not_ else e.split(of, value)


def binary(
    e: Emitter, action: Operator, left: Value, right: Value, in_place: bool = False
) -> Value:
    return e.split(lambda one, other: _binary(e, action, one, other, in_place), left, right)


def _binary(e: Emitter, action: Operator, left: Value, right: Value, in_place: bool) -> Value:
    if action in (operator.is_, operator.is_not):
        same = _identical(e, left, right)
        return same if action is operator.is_ else negated(e, same)
    if action is operator.contains:
        return _contains(e, left, right)
    numbers = is_number(e, left) and is_number(e, right)
    if foldable(left, right) and not (numbers and action in _GROWING and right.shape.value > 4096):
        return fold(e, action, left, right)
    if numbers:
        return arithmetic.binary(e, action, left, right)
    kinds = sequence_kind(left), sequence_kind(right)
    if np.ndarray in kinds:
        if action is operator.matmul:
            return e.call(arrays.dot, left, right)
        if all(
            kind is np.ndarray or is_number(e, each)
            for kind, each in zip(kinds, (left, right), strict=True)
        ):
            changes = in_place and kinds[0] is np.ndarray
            return e.call(
                arrays.pairwise_in_place if changes else arrays.pairwise,
                constant(action),
                left,
                right,
            )
    elif kinds[0] is list and in_place:
        if action is operator.add:
            return e.call(iterables.extend_by, left, right)
    elif kinds[0] and kinds[0] is kinds[1] and action in arithmetic.COMPARISONS:
        if is_tuple(one := e.solid(left)) and is_tuple(other := e.solid(right)):
            return _compare_tuples(e, action, one.fields, other.fields)
        return e.call(iterables.compare, constant(action), left, right)
    elif kinds[0] and kinds[0] is kinds[1] and action is operator.add:
        if is_tuple(one := e.solid(left)) and is_tuple(other := e.solid(right)):
            return record(tuple, *one.fields, *other.fields)
        return e.call(iterables.joined, constant(kinds[0]), left, right)
    elif action is operator.mul and any(kinds) and not all(kinds):
        items, times = (left, right) if kinds[0] else (right, left)
        return e.call(iterables.repeated, constant(kinds[0] or kinds[1]), items, times)
    elif action in _EQUALITY and all(_has_plain_equality(e, each) for each in (left, right)):
        if left.is_constant and right.is_constant:
            return fold(e, action, left, right)
        return constant(action is operator.ne)  # they are of different kinds
    simple = all(
        is_number(e, each)
        or sequence_kind(each) in (list, tuple)
        or each.shape == constant(None).shape
        for each in (left, right)
    )
    raise Refusal(
        f"it has no such operator for {name_of(left)} and {name_of(right)}", simple and not in_place
    )


def _has_plain_equality(e: Emitter, value: Value) -> bool:
    if value.is_constant:
        return (
            isinstance(value.shape.value, (*_IMMUTABLE, list, type, FunctionType))
            and value.kind is not frozenset
        )
    return is_number(e, value) or sequence_kind(value) is not None


def _compare_tuples(e: Emitter, action: Operator, one: list[Value], other: list[Value]) -> Value:
    if not one or not other:
        return constant(action(len(one), len(other)))
    return e.choose(
        condition(e, binary(e, operator.eq, one[0], other[0])),
        lambda: _compare_tuples(e, action, one[1:], other[1:]),
        lambda: (
            constant(action is operator.ne)
            if action in _EQUALITY
            else binary(e, action, one[0], other[0])
        ),
    )


def _identical(e: Emitter, left: Value, right: Value) -> Value:
    if left.is_constant and right.is_constant:
        return constant(left.shape.value is right.shape.value)
    for one, other in (left, right), (right, left):
        if one.kind is bool and other.kind is bool:
            return arithmetic.binary(e, operator.eq, one, other)
        if one.kind is bool or (one.is_constant and e.general(one.shape) is one.shape):
            return constant(False)
    raise Refusal("`is` does not compare numbers or lists; write ==")


def _contains(e: Emitter, items: Value, wanted: Value) -> Value:
    if items.is_constant and foldable(wanted):
        return fold(e, operator.contains, items, wanted)
    if is_number(e, items):
        raise Refusal("a number has no items", mistake=True)
    if items.is_a(range) and e.solid(wanted).kind is int:
        return e.call(containers.in_range, *items.fields, wanted)
    few = items.fields if is_tuple(items) else None
    if (
        items.is_constant
        and type(items.shape.value) in (list, tuple, set, frozenset, dict)
        and len(items.shape.value) <= _SHORT
    ):
        few = [constant(each) for each in items.shape.value]
    if few is None:
        if items.kind is np.ndarray:
            sequences.element_kind(e, items)
        return binary(e, operator.ge, find_key(e, items, wanted), constant(0))
    found = e.code.constant(0, I1)
    for each in few:
        found = found | condition(e, binary(e, operator.eq, each, wanted))
    return truth_value(found)


def find_key(e: Emitter, items: Value, key: Value) -> Value:
    """Constant whole numbers that lie close together are found in one step."""
    keys = (
        list(items.shape.value)
        if items.is_constant and items.kind in (list, tuple, set, frozenset, dict)
        else []
    )
    whole_key = is_number(e, key) and e.solid(key).kind not in REAL_KINDS
    if not (
        whole_key
        and keys
        and all(type(each) is int for each in keys)
        and max(keys) - min(keys) < 2**16
    ):
        return e.call(iterables.find, items, key)

    lowest = min(keys)

    def indices() -> Any:
        table = np.full(max(keys) - lowest + 1, -1, np.int32)
        for index, each in reversed(list(enumerate(keys))):
            table[each - lowest] = index
        return table

    table = e.derived(items.shape.value, "indices", indices)
    return e.call(containers.find_by_table, constant(table), constant(lowest), key)


def subscript(e: Emitter, items: Value, index: Value) -> Value:
    return e.split(lambda one, other: _subscript(e, one, other), items, index)


def _subscript(e: Emitter, items: Value, index: Value) -> Value:
    kind = sequence_kind(items)
    if items.is_constant and foldable(index) and (kind or items.kind in (dict, str, range)):
        if kind is np.ndarray:  # a row is a new object each time
            row = e.derived(
                items.shape.value,
                repr(index.shape.value),
                lambda: fold(e, operator.getitem, items, index),
            )
            return Value(row.shape)
        return fold(e, operator.getitem, items, index)
    if items.kind is dict:
        return e.call(containers.value_of, items, index)
    if not (kind or items.kind is range):
        simple = is_number(e, items) or items.kind in (set, type(None), *sequences.USED_UP)
        raise Refusal(f"it cannot index a {name_of(items)}", mistake=simple)
    if index.is_a(slice):
        if kind is np.ndarray and isinstance(items.shape, Items):
            raise Refusal("it cannot slice an array that it has built; use a list")
        if kind is np.ndarray:
            return e.frozen(e.call(iterables.sliced, constant(kind), items, *index.fields))
        if is_tuple(items) and foldable(*index.fields):
            return record(tuple, *items.fields[slice(*(each.shape.value for each in index.fields))])
        return e.call(iterables.sliced, constant(kind or tuple), items, *index.fields)
    if kind is np.ndarray and is_tuple(indices := e.solid(index)):
        for at, each in enumerate(indices.fields):
            if each.is_a(slice) and indices.fields[at + 1 :]:
                rest = record(tuple, *indices.fields[at + 1 :])
                return e.frozen(e.call(arrays.column, subscript(e, items, each), rest))
            if not (each.is_a(slice) or not isinstance(each.shape, Items | Array)):
                raise Refusal("it takes one array of indices at a time")
            items = subscript(e, items, each)
        return items
    if kind is np.ndarray and index.kind is np.ndarray:
        return e.call(arrays.picked, items, index)
    if is_tuple(items) and foldable(index):
        at = int(fold(e, operator.getitem, constant(range(len(items.fields))), index).shape.value)
        return items.fields[at]
    return sequences.item(e, items, sequences.checked_index(e, items, index))


def assign(e: Emitter, items: Value, index: Value, value: Value) -> Value:
    def of(target: Value, at: Value) -> Value:
        if target.is_constant or (isinstance(target.shape, Array) and target.kind is not list):
            raise Refusal(STATE)
        if target.kind is dict:
            return e.call(containers.set_value, target, at, value)
        if target.kind is np.ndarray and is_tuple(indices := e.solid(at)) and indices.fields:
            *outer, last = indices.fields
            return assign(e, subscript(e, target, record(tuple, *outer)), last, value)
        if target.kind not in (list, np.ndarray) or not is_number(e, at):
            raise Refusal(f"it cannot assign to this part of a {name_of(target)}")
        place = sequences.checked_index(e, target, at)
        if target.kind is np.ndarray:
            return e.call(arrays.set_element, target, natural(e, place), value)
        return sequences.put(e, target, place, value)

    return e.split(of, items, index)


def delete(e: Emitter, items: Value, index: Value) -> Value:
    def of(target: Value, at: Value) -> Value:
        if target.kind is not dict and not (target.kind is list and is_number(e, at)):
            raise Refusal(f"it cannot delete this part of a {name_of(target)}")
        return e.call(containers.pop_key if target.kind is dict else containers.pop, target, at)

    return e.split(of, items, index)


def attribute(e: Emitter, owner: Value, name: str) -> Value:
    return e.split(lambda each: _attribute(e, each, name), owner)


def _attribute(e: Emitter, owner: Value, name: str) -> Value:
    if owner.is_a(views.VIEW):
        if name in View._fields:
            return views.field(e, owner, name)
        owner = views.as_tuple(e, owner)
    if is_tuple(owner) and name in getattr(owner.kind, "_fields", ()):
        return owner.fields[int(owner.kind._fields.index(name))]
    if owner.kind is np.ndarray and name in ("shape", "size", "ndim") and not owner.is_constant:
        if name == "ndim":
            return constant(sequences.axes(e, owner))
        if isinstance(owner.shape, Array):
            shape = record(tuple, *(natural(e, size) for size in owner.words[1:]))
        else:
            shape = e.call(arrays.shape_of, owner)
        return shape if name == "shape" else e.call(iterables.product, shape)
    kind = sequence_kind(owner) if isinstance(owner.kind, str) else owner.kind
    if not owner.is_constant and isinstance(kind, type) and not hasattr(kind, name):
        raise Refusal(f"Unknown attribute {name!r}", mistake=True)
    if isinstance(owner.kind, type) and owner.kind not in (np.iinfo, np.finfo):
        found = inspect.getattr_static(owner.kind, name, None)
        if isinstance(found, property) and isinstance(found.fget, FunctionType):
            return e.call(found.fget, owner)
        if not owner.is_constant and isinstance(found, FunctionType) and name != "_replace":
            return record("bound", constant(found), owner)
    if owner.is_constant:
        thing = owner.shape.value
        if (
            isinstance(thing, ModuleType)
            or not inspect.isbuiltin(getattr(thing, name, None))
            or isinstance(thing, type)
        ):
            return Value(
                e.derived(
                    thing, f".{name}", lambda: fold(e, lambda it: getattr(it, name), owner)
                ).shape
            )
    return record("method", constant(name), owner)
