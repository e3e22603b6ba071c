"""Subscripts and attributes, on any values."""

import operator

import numpy as np

from bench.kernel.python import lists, sequences, views
from bench.kernel.python.branches import split
from bench.kernel.python.conversions import natural
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers, iterables
from bench.kernel.python.lists import STATE
from bench.kernel.python.operators import fold, foldable, is_number, sequence_class
from bench.kernel.python.sequences import TABLES, is_tuple
from bench.kernel.python.snapshot import Object, Property
from bench.kernel.python.storage import materialise
from bench.kernel.python.value_types import (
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
    return split(emitter, lambda one, other: _subscript(emitter, one, other), items, index)


def _subscript(emitter: Emitter, items: Value, index: Value) -> Value:
    kind = sequence_class(items)
    if items.is_constant and items.python_class in (list, tuple, dict) and foldable(index):
        return fold(emitter, operator.getitem, items, index)
    if items.python_class is dict:
        return emitter.call(containers.value_of, items, index)
    if kind is None:
        raise unusable(items, f"the compiler cannot index a {name_of(items)}")
    if index.is_a(RecordKind.SLICE) and kind is not np.ndarray:
        if is_tuple(items) and foldable(*index.fields):
            return tuple_of(*items.fields[slice(*(end.constant for end in index.fields))])
        return emitter.call(iterables.sliced, constant(kind), items, *index.fields)
    if kind is np.ndarray and is_tuple(indices := materialise(emitter, index)):
        for field in indices.fields:
            items = split(
                emitter, lambda array, place: _item_at(emitter, array, place), items, field
            )
        return items
    if is_tuple(items) and foldable(index):
        places = constant(range(len(items.fields)))
        return items.fields[int(fold(emitter, operator.getitem, places, index).constant)]
    return _item_at(emitter, items, index)


def _item_at(emitter: Emitter, items: Value, index: Value) -> Value:
    return sequences.item(emitter, items, sequences.checked_index(emitter, items, index))


def assign(emitter: Emitter, items: Value, index: Value, value: Value) -> Value:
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
        return tuple_of(*(natural(emitter, size) for size in materialise(emitter, owner).words[1:]))
    if owner.is_constant and isinstance(owner.constant, Object):
        attributes = owner.constant.attributes
        if name in attributes and name != "__call__":
            found = attributes[name]
            is_property = isinstance(found, Property)
            return emitter.call(constant(found.getter), owner) if is_property else constant(found)
    kind = str if owner.is_a(RecordKind.BIN) else sequence_class(owner) or owner.python_class
    has_methods = is_number(owner) or kind is str or kind in TABLES
    if has_methods and callable(getattr(kind, name, None)):
        return record(RecordKind.METHOD, constant(name), owner)
    reason = f"the compiler has no .{name} for {name_of(owner)}"
    raise (
        Refusal(reason, mistake=True)
        if owner.python_class is type(None)
        else unusable(owner, reason)
    )
