"""Subscripts and attributes, on any values."""

import functools
import operator

import numpy as np

from bench.kernel.python.branches import split
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers, iterables
from bench.kernel.python.snapshot import Object, Property
from bench.kernel.python.values import lists, sequences, views
from bench.kernel.python.values.conversions import natural
from bench.kernel.python.values.lists import STATE
from bench.kernel.python.values.operators import fold, foldable, is_number, sequence_class
from bench.kernel.python.values.sequences import TABLES, is_tuple
from bench.kernel.python.values.storage import materialise
from bench.kernel.python.values.value_types import (
    RecordKind,
    Refusal,
    Value,
    constant,
    name_of,
    record,
    tuple_of,
    unusable,
)
from strategies import View


def subscript(emitter: Emitter, items: Value, index: Value) -> Value:
    """`items[index]`."""
    return split(emitter, functools.partial(_subscript, emitter), items, index)


def _subscript(emitter: Emitter, items: Value, index: Value) -> Value:
    python_class = sequence_class(items)
    if items.is_constant and items.python_class in (list, tuple, dict) and foldable(index):
        return fold(emitter, operator.getitem, items, index)
    if items.python_class is dict:
        return emitter.call(containers.value_of, items, index)
    if python_class is None:
        raise unusable(items, f"the compiler cannot index a {name_of(items)}")
    if python_class is np.ndarray:
        return _array_subscript(emitter, items, index)
    if index.is_a(RecordKind.SLICE):
        if is_tuple(items) and foldable(*index.fields):
            bounds = slice(*(bound.constant for bound in index.fields))
            return tuple_of(*items.fields[bounds])
        return emitter.call(iterables.sliced, constant(python_class), items, *index.fields)
    if is_tuple(items) and foldable(index):
        places = constant(range(len(items.fields)))
        place = fold(emitter, operator.getitem, places, index)
        return items.fields[int(place.constant)]
    return _item_at(emitter, items, index)


def _array_subscript(emitter: Emitter, array: Value, index: Value) -> Value:
    """`array[i, j]` is `array[i][j]`."""
    indices = materialise(emitter, index)
    for axis_index in indices.fields if is_tuple(indices) else [index]:
        array = split(emitter, functools.partial(_item_at, emitter), array, axis_index)
    return array


def _item_at(emitter: Emitter, items: Value, index: Value) -> Value:
    return sequences.item(emitter, items, sequences.checked_index(emitter, items, index))


def assign(emitter: Emitter, items: Value, index: Value, value: Value) -> Value:
    """`items[index] = value`."""

    def of(target: Value, place: Value) -> Value:
        if target.is_constant or target.python_class is np.ndarray:
            raise Refusal(STATE)
        if target.python_class is dict:
            return emitter.call(containers.set_value, target, place, value)
        if target.python_class is not list or not is_number(place):
            raise Refusal(f"the compiler cannot assign to this part of a {name_of(target)}")
        return lists.put(emitter, target, sequences.checked_index(emitter, target, place), value)

    return split(emitter, of, items, index)


def attribute(emitter: Emitter, owner: Value, name: str) -> Value:
    return split(emitter, lambda option: _attribute(emitter, option, name), owner)


def _attribute(emitter: Emitter, owner: Value, name: str) -> Value:
    if owner.is_a(RecordKind.VIEW) and name in View._fields:
        return views.field(emitter, owner, name)
    if owner.python_class is np.ndarray and name == "shape":
        _, *sizes = materialise(emitter, owner).words
        return tuple_of(*(natural(emitter, size) for size in sizes))
    if owner.is_constant and isinstance(owner.constant, Object):
        found = owner.constant.attributes.get(name)
        if isinstance(found, Property):
            return emitter.call(constant(found.getter), owner)
        if name in owner.constant.attributes and name != "__call__":
            return constant(found)
    if _has_method(owner, name):
        return record(RecordKind.METHOD, constant(name), owner)
    reason = f"the compiler has no .{name} for {name_of(owner)}"
    if owner.python_class is type(None):
        raise Refusal(reason, mistake=True)
    raise unusable(owner, reason)


def _has_method(owner: Value, name: str) -> bool:
    """Whether Python has it. If the compiler has not, it refuses only the call."""
    python_class = sequence_class(owner) or owner.python_class
    if owner.is_a(RecordKind.BIN):
        python_class = str
    is_known = is_number(owner) or python_class in (str, *TABLES)
    return is_known and callable(getattr(python_class, name, None))
