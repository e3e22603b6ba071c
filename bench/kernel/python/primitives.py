"""The functions and methods that the compiler knows. Any other must be the user's own Python."""

import functools
import math
import operator
from collections.abc import Callable

import numpy as np

from bench.kernel.jit.code import I1, Word
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers, iterables, scalars
from bench.kernel.python.marker_code import MARKERS
from bench.kernel.python.values import arithmetic, conversions, operators, sequences, views
from bench.kernel.python.values.conversions import as_index, float_value, natural, real, signed
from bench.kernel.python.values.storage import materialise
from bench.kernel.python.values.value_types import (
    ITERATORS,
    REAL_CLASSES,
    Array,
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
    words = [real(emitter, argument) for argument in arguments]
    return float_value(arithmetic.c_function(emitter, name, *words))


def _towards(direction: str, emitter: Emitter, number: Value, /) -> Value:
    python_class = materialise(emitter, number).python_class
    if python_class in (int, bool):
        return conversions.cast(emitter, int, number)
    if python_class not in REAL_CLASSES:
        raise Refusal(f"the compiler has no {direction}() for a {name_of(number)}")
    return conversions.truncated(emitter, real(emitter, number).apply(direction))


def _cast(python_class: type, emitter: Emitter, value: Value, /) -> Value:
    if operators.foldable(value):
        return operators.fold(emitter, python_class, value)
    if python_class is bool:
        return operators.truth(emitter, value)
    return conversions.cast(emitter, python_class, value)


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
    if len(bounds) == 1:
        bounds = (constant(0), *bounds)
    if len(bounds) == 2:
        bounds = (*bounds, constant(1))
    start, stop, step = (as_index(emitter, bound) for bound in bounds)
    emitter.bail_out_if(step.eq(0) | ~_are_moderate(start, stop, step))
    distance = stop - start + step
    direction = (step > 0).choose(step.like(1), -1)
    steps = (distance - direction) / step
    fields = signed(emitter, start), signed(emitter, step), natural(emitter, steps.apply("smax", 0))
    return record(RecordKind.RANGE, *fields)


def _are_moderate(*words: Word) -> Word:
    """Whether all are within 2 ** 61 of zero, so that a sum of three cannot overflow."""
    shifted: Word = functools.reduce(operator.or_, (word + 2**61 for word in words))
    return shifted.below(2**62)


def _enumerate(emitter: Emitter, items: Value, /, start: Value | None = None) -> Value:
    sequences.check_iterable(emitter, items)
    first = as_index(emitter, start or constant(0))
    emitter.bail_out_if(~_are_moderate(first))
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
    if not materialise(emitter, number).number.natural:
        bits = arithmetic.magnitude(bits)
    return natural(emitter, bits.count(), width=8)


def _bit_length(emitter: Emitter, number: Value, /) -> Value:
    bits = arithmetic.magnitude(conversions.whole(emitter, number))
    zero_is_undefined = emitter.code.constant(0, I1)
    leading_zeros = bits.apply("ctlz", zero_is_undefined)
    return natural(emitter, emitter.bits - leading_zeros, width=8)


def _bin(emitter: Emitter, number: Value, /) -> Value:
    bits = conversions.whole(emitter, _cards(emitter, number))
    return record(RecordKind.BIN, signed(emitter, bits))


def _count_ones(emitter: Emitter, digits: Value, digit: Value, /) -> Value:
    if digit.type != constant("1").type:
        raise Refusal('of bin() the compiler knows only .count("1")')
    [number] = digits.fields
    return _bit_count(emitter, number)


def _place_of_extreme(highest: bool, emitter: Emitter, row: Value, /) -> Value:
    value_type = materialise(emitter, row).type
    if not isinstance(value_type, Array) or value_type.is_notes or value_type.axes != 1:
        raise Refusal("the compiler has argmax() and argmin() only for an array of one axis")
    return emitter.call(iterables.place_of_extreme, constant(highest), row)


def _dict_view(kind: RecordKind, emitter: Emitter, table: Value, /) -> Value:
    return record(kind, table)


class Primitive:
    """Writes the code of a call. It takes the emitter, and then arguments that have no options."""

    def __init__(self, write: Callable[..., Value], *first_arguments: object) -> None:
        self.write = functools.partial(write, *first_arguments)


Implementation = Primitive | Callable[..., object]
"""A Primitive, or a function of the library."""

FUNCTIONS: dict[object, Implementation] = {
    **{getattr(math, name): Primitive(_c_function, name) for name in _OF_ONE_FLOAT},
    **{getattr(math, name): Primitive(_c_function, name) for name in _OF_TWO_FLOATS},
    **{target: Primitive(_cast, target) for target in (int, float, bool)},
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
"""By the function; or by its code, if the snapshot copies it."""
TAKE_GENERATORS = (sum, min, max, any, all, sorted, list, tuple)

METHODS: dict[type | RecordKind, dict[str, Implementation]] = {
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
"""By the class of their owner, which they take first."""

KNOWN = FUNCTIONS | {marker: Primitive(write) for marker, write in MARKERS.items()}


def method(owner: Value, name: str) -> Implementation:
    methods = METHODS.get(_owner_class(owner, name), {})
    if name not in methods:
        raise Refusal(f"the compiler has no {name}() for a {name_of(owner)}")
    return methods[name]


def _owner_class(owner: Value, name: str) -> type | RecordKind:
    if owner.is_a(RecordKind.BIN):
        return RecordKind.BIN
    if operators.is_number(owner) and hasattr(owner.python_class, name):
        return int
    if isinstance(owner.type, Array) and owner.type.is_notes:  # they keep their length
        return tuple
    return operators.sequence_class(owner) or owner.python_class
