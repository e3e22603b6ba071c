"""The code that each marker of the library stands for. `library/markers.py` says what they mean."""

from collections.abc import Callable

import numpy as np

from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import markers
from bench.kernel.python.values import lists, operators, sequences
from bench.kernel.python.values.conversions import cast, float_value, real, small, truth_value
from bench.kernel.python.values.value_types import REAL_CLASSES, Value, constant


def _item(emitter: Emitter, items: Value, index: Value) -> Value:
    return sequences.item(emitter, items, small(emitter, index))


def _entry(emitter: Emitter, table: Value, index: Value) -> Value:
    return sequences.entry(emitter, table, small(emitter, index))


def _new(emitter: Emitter, python_class: Value) -> Value:
    return lists.new_items(emitter, python_class.constant, [])


def _put(emitter: Emitter, items: Value, index: Value, value: Value) -> Value:
    return lists.put(emitter, items, small(emitter, index), value)


def _shorten(emitter: Emitter, items: Value, length: Value) -> Value:
    return lists.shorten(emitter, items, small(emitter, length))


def _same(emitter: Emitter, one: Value, other: Value) -> Value:
    return truth_value(operators.same(emitter, one, other))


def _operate(emitter: Emitter, action: Value, left: Value, right: Value) -> Value:
    return operators.decide(emitter, action.constant, left, right)


def _class_of(emitter: Emitter, value: Value) -> Value:
    return constant(value.python_class)


def _is_real(emitter: Emitter, value: Value) -> Value:
    return constant(value.python_class in REAL_CLASSES)


def _rint(emitter: Emitter, number: Value) -> Value:
    return float_value(real(emitter, number).apply("rint"))


def _as_int64(emitter: Emitter, number: Value) -> Value:
    return cast(emitter, np.int64, number)


MARKERS: dict[object, Callable[..., Value]] = {
    markers.length: sequences.length_of,
    markers.item: _item,
    markers.entry: _entry,
    markers.new: _new,
    markers.append: lists.append,
    markers.put: _put,
    markers.shorten: _shorten,
    markers.find_key: operators.find_key,
    markers.same: _same,
    markers.operate: _operate,
    markers.class_of: _class_of,
    markers.is_real: _is_real,
    markers.rint: _rint,
    markers.as_int64: _as_int64,
}
