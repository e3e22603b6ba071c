"""The functions and methods that the compiler knows. Any other must be the user's own Python."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from bench.kernel.jit.code import I1
from bench.kernel.python import arithmetic, conversions, lists, operators, sequences, views
from bench.kernel.python.conversions import as_index, natural, real, signed, small, truth_value
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers, iterables, markers, scalars
from bench.kernel.python.storage import materialise
from bench.kernel.python.value_types import (
    ITERATORS,
    REAL_CLASSES,
    Array,
    Number,
    RecordKind,
    Refusal,
    Value,
    constant,
    name_of,
    record,
)
from strategies.cards import each, seen_at_an_end

_OF_ONE_FLOAT = ("sqrt", "exp", "log", "log2", "log10", "sin", "cos", "atan", "tanh", "fabs")
_OF_TWO_FLOATS = ("atan2", "pow", "fmod", "copysign")
TEXT_METHODS = ("lower", "upper", "strip", "startswith", "endswith")
"""Python itself runs these, on constants, while compiling."""


def _c_function(name: str, emitter: Emitter, /, *arguments: Value) -> Value:
    if name == "log" and len(arguments) == 2:
        return emitter.call(scalars.log, *arguments)
    if len(arguments) != (2 if name in _OF_TWO_FLOATS else 1):
        raise Refusal(f"the compiler has no {name}() for these arguments")
    result = arithmetic.c_function(
        emitter, name, *(real(emitter, argument) for argument in arguments)
    )
    return Value(Number(float), (result,))


def _towards(direction: str, emitter: Emitter, number: Value, /) -> Value:
    kind = materialise(emitter, number).python_class
    if kind in (int, bool):
        return conversions.cast(emitter, int, number)
    if kind not in REAL_CLASSES:
        raise Refusal(f"the compiler has no {direction}() for a {name_of(number)}")
    return conversions.truncated(emitter, real(emitter, number).apply(direction))


def _cast(kind: type, emitter: Emitter, value: Value, /) -> Value:
    if operators.foldable(value):
        return operators.fold(emitter, kind, value)
    return (
        operators.truth(emitter, value) if kind is bool else conversions.cast(emitter, kind, value)
    )


def _abs(emitter: Emitter, number: Value, /) -> Value:
    return operators.unary(emitter, abs, number)


def _index(emitter: Emitter, number: Value, /) -> Value:
    conversions.check_has_index(emitter, number)
    return _cast(int, emitter, number)


def _len(emitter: Emitter, items: Value, /) -> Value:
    if items.is_a(*ITERATORS):
        raise Refusal(f"the compiler has no len() for a {name_of(items)}")
    if operators.foldable(items) or (items.is_constant and items.python_class in sequences.TABLES):
        return operators.fold(emitter, len, items)
    if sequences.is_tuple(items):
        return constant(len(items.fields))
    return sequences.length_of(emitter, items)


def _range(emitter: Emitter, /, *bounds: Value) -> Value:
    if not 1 <= len(bounds) <= 3:
        raise Refusal("range() takes one to three arguments", mistake=True)
    given = (constant(0), *bounds) if len(bounds) == 1 else bounds
    start, stop, step = (as_index(emitter, bound) for bound in (*given, constant(1))[:3])
    emitter.bail_out_if(step.eq(0) | ~((start + 2**61 | stop + 2**61 | step + 2**61).below(2**62)))
    steps = (stop - start + step - (step > 0).choose(step.like(1), -1)) / step
    return record(
        RecordKind.RANGE,
        signed(emitter, start),
        signed(emitter, step),
        natural(emitter, steps.apply("smax", 0)),
    )


def _enumerate(emitter: Emitter, items: Value, /, start: Value | None = None) -> Value:
    sequences.check_iterable(emitter, items)
    first = as_index(emitter, start or constant(0))
    emitter.bail_out_if(~(first + 2**61).below(2**62))
    return record(RecordKind.ENUMERATE, items, signed(emitter, first))


def _zip(emitter: Emitter, first: Value, /, *others: Value) -> Value:
    for items in first, *others:
        sequences.check_iterable(emitter, items)
    return record(RecordKind.ZIP, first, *others)


def _reversed(emitter: Emitter, items: Value, /) -> Value:
    if not (operators.sequence_class(items) or items.python_class is range):
        raise Refusal(f"the compiler has no reversed() for a {name_of(items)}")
    return record(RecordKind.REVERSED, items)


def _slice(emitter: Emitter, start: Value, stop: Value, step: Value | None = None, /) -> Value:
    return record(RecordKind.SLICE, start, stop, step or constant(None))


def _cards(emitter: Emitter, cards: Value) -> Value:
    if materialise(emitter, cards).python_class not in (int, np.int64):
        raise Refusal(f"a {name_of(cards)} is no set of cards", mistake=True)
    return cards


def _each(emitter: Emitter, cards: Value) -> Value:
    bits = conversions.whole(emitter, _cards(emitter, cards))
    emitter.bail_out_if(bits < 0)
    return record(RecordKind.EACH, natural(emitter, bits))


def _seen_at_an_end(emitter: Emitter, view: Value, cards: Value, last: Value, /) -> Value:
    if not (view.is_a(RecordKind.VIEW) and last.is_constant and last.python_class is bool):
        raise Refusal("newest() and oldest() take the View itself first")
    if emitter.bits > 64 and materialise(emitter, cards).python_class is not int:
        raise Refusal("numpy's numbers are too small for the sets of this table")
    return views.seen_at_an_end(emitter, view, _cards(emitter, cards), last.constant)


def _bit_count(emitter: Emitter, number: Value, /) -> Value:
    bits = conversions.whole(emitter, number)
    size = (
        bits if materialise(emitter, number).number.natural else (bits < 0).choose(0 - bits, bits)
    )
    return natural(emitter, size.count(), 8)


def _bit_length(emitter: Emitter, number: Value, /) -> Value:
    bits = conversions.whole(emitter, number)
    leading_zeros = (bits < 0).choose(0 - bits, bits).apply("ctlz", emitter.code.constant(0, I1))
    return natural(emitter, emitter.bits - leading_zeros, 8)


def _bin(emitter: Emitter, number: Value, /) -> Value:
    return record(
        RecordKind.BIN, signed(emitter, conversions.whole(emitter, _cards(emitter, number)))
    )


def _count_ones(emitter: Emitter, digits: Value, digit: Value, /) -> Value:
    if digit.type != constant("1").type:
        raise Refusal('of bin() the compiler knows only .count("1")')
    return _bit_count(emitter, digits.fields[0])


def _place_of_extreme(highest: bool, emitter: Emitter, row: Value, /) -> Value:
    value_type = materialise(emitter, row).type
    if not isinstance(value_type, Array) or value_type.is_notes or value_type.axes != 1:
        raise Refusal("the compiler has argmax() and argmin() only for an array of one axis")
    return emitter.call(iterables.place_of_extreme, constant(highest), row)


def _dict_view(kind: RecordKind, emitter: Emitter, table: Value, /) -> Value:
    return record(kind, table)


class Primitive:
    """Writes the code of a call. It takes the emitter, and then arguments that have no options."""

    def __init__(self, write: Callable[..., Value], *first_arguments: Any) -> None:
        self.write = functools.partial(write, *first_arguments)


FUNCTIONS: dict[Any, Any] = {
    **{getattr(math, name): Primitive(_c_function, name) for name in _OF_ONE_FLOAT},
    **{getattr(math, name): Primitive(_c_function, name) for name in _OF_TWO_FLOATS},
    **{kind: Primitive(_cast, kind) for kind in (int, float, bool)},
    math.floor: Primitive(_towards, "floor"),
    math.ceil: Primitive(_towards, "ceil"),
    math.gcd: scalars.gcd,
    math.comb: scalars.comb,
    operator.index: Primitive(_index),
    abs: Primitive(_abs),
    bin: Primitive(_bin),
    round: scalars.round_,
    pow: scalars.pow_,
    divmod: scalars.divmod_,
    len: Primitive(_len),
    range: Primitive(_range),
    slice: Primitive(_slice),
    enumerate: Primitive(_enumerate),
    zip: Primitive(_zip),
    reversed: Primitive(_reversed),
    list: iterables.list_,
    tuple: iterables.tuple_,
    sum: iterables.sum_,
    min: iterables.min_,
    max: iterables.max_,
    any: iterables.any_,
    all: iterables.all_,
    sorted: containers.sorted_,
    np.argmax: Primitive(_place_of_extreme, True),
    np.argmin: Primitive(_place_of_extreme, False),
    each.__code__: Primitive(_each),
    seen_at_an_end.__code__: Primitive(_seen_at_an_end),
}
"""For each, a Primitive or a function of the library."""
TAKE_GENERATORS = (sum, min, max, any, all, sorted, list, tuple)

METHODS: dict[Any, dict[str, Any]] = {
    int: {"bit_count": Primitive(_bit_count), "bit_length": Primitive(_bit_length)},
    RecordKind.BIN: {"count": Primitive(_count_ones)},
    tuple: {"index": iterables.index_, "count": iterables.count_},
    list: {
        "index": iterables.index_,
        "count": iterables.count_,
        "copy": iterables.list_,
        "append": containers.append_,
        "extend": containers.extend,
        "insert": containers.insert,
        "pop": containers.pop,
        "remove": containers.remove,
        "reverse": containers.reverse,
        "sort": containers.sort,
    },
    dict: {
        "get": containers.get,
        "keys": Primitive(_dict_view, RecordKind.KEYS),
        "values": Primitive(_dict_view, RecordKind.VALUES),
        "items": Primitive(_dict_view, RecordKind.ENTRIES),
        "__setitem__": containers.set_value,  # numba's word for a step of a comprehension
    },
    np.ndarray: {"argmax": FUNCTIONS[np.argmax], "argmin": FUNCTIONS[np.argmin]},
}
"""By the kind of the owner, which each takes first."""

_MARKERS: dict[Any, Callable[..., Value]] = {
    markers.length: sequences.length_of,
    markers.item: lambda emitter, items, place: sequences.item(
        emitter, items, small(emitter, place)
    ),
    markers.entry: lambda emitter, table, place: sequences.entry(
        emitter, materialise(emitter, table), small(emitter, place)
    ),
    markers.new: lambda emitter, kind: lists.new_items(emitter, kind.constant, []),
    markers.append: lists.append,
    markers.put: lambda emitter, items, place, value: lists.put(
        emitter, items, small(emitter, place), value
    ),
    markers.shorten: lambda emitter, items, size: lists.shorten(
        emitter, items, small(emitter, size)
    ),
    markers.find_key: operators.find_key,
    markers.same: lambda emitter, one, other: truth_value(operators.same(emitter, one, other)),
    markers.operate: lambda emitter, action, *operands: operators.decide(
        emitter, action.constant, *operands
    ),
    markers.kind_of: lambda emitter, value: constant(value.python_class),
    markers.is_real: lambda emitter, value: constant(value.python_class in REAL_CLASSES),
    markers.rint: lambda emitter, number: Value(
        Number(float), (real(emitter, number).apply("rint"),)
    ),
    markers.as_int64: lambda emitter, number: conversions.cast(emitter, np.int64, number),
}
KNOWN = FUNCTIONS | {marker: Primitive(write) for marker, write in _MARKERS.items()}


def method(emitter: Emitter, owner: Value, name: str) -> Any:
    """The Primitive or function that takes `owner` first."""
    kind: type | RecordKind = operators.sequence_class(owner) or owner.python_class
    if owner.is_a(RecordKind.BIN):
        kind = RecordKind.BIN
    elif operators.is_number(owner) and hasattr(owner.python_class, name):
        kind = int
    elif isinstance(owner.type, Array) and kind is list:  # notes keep their length
        kind = tuple
    if name not in METHODS.get(kind, {}):
        raise Refusal(f"the compiler has no {name}() for a {name_of(owner)}")
    return METHODS[kind][name]
