"""The functions and methods that the compiler knows. Any other must be the user's own Python."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from bench.kernel.jit.code import I1
from bench.kernel.python import arithmetic, operators, sequences, views
from bench.kernel.python.arithmetic import as_index, natural, real, signed, small, truth_value
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers, iterables, markers, scalars
from bench.kernel.python.shapes import (
    REAL_KINDS,
    Array,
    Number,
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


def _c_function(name: str, e: Emitter, /, *arguments: Value) -> Value:
    if name == "log" and len(arguments) == 2:
        return e.call(scalars.log, *arguments)
    if len(arguments) != (2 if name in _OF_TWO_FLOATS else 1):
        raise Refusal(f"the compiler has no {name}() for these arguments")
    result = arithmetic.c_function(e, name, *(real(e, argument) for argument in arguments))
    return Value(Number(float), (result,))


def _towards(direction: str, e: Emitter, number: Value, /) -> Value:
    kind = e.solid(number).kind
    if kind in (int, bool):
        return arithmetic.cast(e, int, number)
    if kind not in REAL_KINDS:
        raise Refusal(f"the compiler has no {direction}() for a {name_of(number)}")
    return arithmetic.truncated(e, real(e, number).apply(direction))


def _cast(kind: type, e: Emitter, value: Value, /) -> Value:
    if operators.foldable(value):
        return operators.fold(e, kind, value)
    return operators.truth(e, value) if kind is bool else arithmetic.cast(e, kind, value)


def _abs(e: Emitter, number: Value, /) -> Value:
    return operators.unary(e, abs, number)


def _index(e: Emitter, number: Value, /) -> Value:
    arithmetic.check_has_index(e, number)
    return _cast(int, e, number)


def _len(e: Emitter, items: Value, /) -> Value:
    if items.kind in sequences.ITERATORS:
        raise Refusal(f"the compiler has no len() for a {name_of(items)}")
    if operators.foldable(items) or (items.is_constant and items.kind in sequences.TABLES):
        return operators.fold(e, len, items)
    if sequences.is_tuple(items):
        return constant(len(items.fields))
    return sequences.length_of(e, items)


def _range(e: Emitter, /, *bounds: Value) -> Value:
    if not 1 <= len(bounds) <= 3:
        raise Refusal("range() takes one to three arguments", mistake=True)
    given = (constant(0), *bounds) if len(bounds) == 1 else bounds
    start, stop, step = (as_index(e, bound) for bound in (*given, constant(1))[:3])
    e.doubt(step.eq(0) | ~((start + 2**61 | stop + 2**61 | step + 2**61).below(2**62)))
    steps = (stop - start + step - (step > 0).choose(step.like(1), -1)) / step
    return record(range, signed(e, start), signed(e, step), natural(e, steps.apply("smax", 0)))


def _enumerate(e: Emitter, items: Value, /, start: Value | None = None) -> Value:
    sequences.check_iterable(e, items)
    first = as_index(e, start or constant(0))
    e.doubt(~(first + 2**61).below(2**62))
    return record(enumerate, items, signed(e, first))


def _zip(e: Emitter, first: Value, /, *others: Value) -> Value:
    for items in first, *others:
        sequences.check_iterable(e, items)
    return record(zip, first, *others)


def _reversed(e: Emitter, items: Value, /) -> Value:
    if not (operators.sequence_kind(items) or items.kind is range):
        raise Refusal(f"the compiler has no reversed() for a {name_of(items)}")
    return record(reversed, items)


def _slice(e: Emitter, start: Value, stop: Value, step: Value | None = None, /) -> Value:
    return record(slice, start, stop, step or constant(None))


def _cards(e: Emitter, cards: Value) -> Value:
    if e.solid(cards).kind not in (int, np.int64):
        raise Refusal(f"a {name_of(cards)} is no set of cards", mistake=True)
    return cards


def _each(e: Emitter, cards: Value) -> Value:
    bits = arithmetic.whole(e, _cards(e, cards))
    e.doubt(bits < 0)
    return record("each", natural(e, bits))


def _seen_at_an_end(e: Emitter, view: Value, cards: Value, last: Value, /) -> Value:
    if not (view.is_a(views.VIEW) and last.is_constant and last.kind is bool):
        raise Refusal("newest() and oldest() take the View itself first")
    if e.bits > 64 and e.solid(cards).kind is not int:
        raise Refusal("numpy's numbers are too small for the sets of this table")
    return views.seen_at_an_end(e, view, _cards(e, cards), last.shape.value)


def _bit_count(e: Emitter, number: Value, /) -> Value:
    bits = arithmetic.whole(e, number)
    size = bits if e.solid(number).shape.natural else (bits < 0).choose(0 - bits, bits)
    return natural(e, size.count(), 8)


def _bit_length(e: Emitter, number: Value, /) -> Value:
    bits = arithmetic.whole(e, number)
    leading_zeros = (bits < 0).choose(0 - bits, bits).apply("ctlz", e.code.constant(0, I1))
    return natural(e, e.bits - leading_zeros, 8)


def _bin(e: Emitter, number: Value, /) -> Value:
    return record("bin", signed(e, arithmetic.whole(e, _cards(e, number))))


def _count_ones(e: Emitter, digits: Value, digit: Value, /) -> Value:
    if digit.shape != constant("1").shape:
        raise Refusal('of bin() the compiler knows only .count("1")')
    return _bit_count(e, digits.fields[0])


def _place_of_extreme(highest: bool, e: Emitter, row: Value, /) -> Value:
    shape = e.solid(row).shape
    if row.kind is not np.ndarray or shape.axes != 1:
        raise Refusal("the compiler has argmax() and argmin() only for an array of one axis")
    return e.call(iterables.place_of_extreme, constant(highest), row)


def _dict_view(kind: str, e: Emitter, table: Value, /) -> Value:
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
    "bin": {"count": Primitive(_count_ones)},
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
        "keys": Primitive(_dict_view, sequences.KEYS),
        "values": Primitive(_dict_view, sequences.VALUES),
        "items": Primitive(_dict_view, sequences.ENTRIES),
        "__setitem__": containers.set_value,  # numba's word for a step of a comprehension
    },
    np.ndarray: {"argmax": FUNCTIONS[np.argmax], "argmin": FUNCTIONS[np.argmin]},
}
"""By the kind of the owner, which each takes first."""

_MARKERS: dict[Any, Callable[..., Value]] = {
    markers.length: sequences.length_of,
    markers.item: lambda e, items, place: sequences.item(e, items, small(e, place)),
    markers.entry: lambda e, table, place: sequences.entry(e, e.solid(table), small(e, place)),
    markers.new: lambda e, kind: sequences.new_items(e, kind.shape.value, []),
    markers.append: sequences.append,
    markers.put: lambda e, items, place, value: sequences.put(e, items, small(e, place), value),
    markers.shorten: lambda e, items, size: sequences.shorten(e, items, small(e, size)),
    markers.find_key: operators.find_key,
    markers.same: lambda e, one, other: truth_value(operators.same(e, one, other)),
    markers.operate: lambda e, action, *operands: operators.decide(
        e, action.shape.value, *operands
    ),
    markers.kind_of: lambda e, value: constant(
        value.kind if isinstance(value.kind, type) else None
    ),
    markers.is_real: lambda e, value: constant(value.kind in REAL_KINDS),
    markers.rint: lambda e, number: Value(Number(float), (real(e, number).apply("rint"),)),
    markers.as_int64: lambda e, number: arithmetic.cast(e, np.int64, number),
}
KNOWN = FUNCTIONS | {marker: Primitive(write) for marker, write in _MARKERS.items()}


def method(e: Emitter, owner: Value, name: str) -> Any:
    """The Primitive or function that takes `owner` first."""
    kind = operators.sequence_kind(owner) or owner.kind
    if operators.is_number(owner) and hasattr(owner.kind, name):
        kind = int
    elif isinstance(owner.shape, Array) and kind is list:  # notes keep their length
        kind = tuple
    if name not in METHODS.get(kind, {}):
        raise Refusal(f"the compiler has no {name}() for a {name_of(owner)}")
    return METHODS[kind][name]
