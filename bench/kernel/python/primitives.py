"""The functions and methods that the kernel knows. Any other must be plain Python."""

import bisect
import builtins
import functools
import inspect
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from bench.kernel.jit.code import I1, I64
from bench.kernel.python import arithmetic, operators, sequences, views
from bench.kernel.python.arithmetic import natural, real, signed, small, truth_value, whole
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import arrays, containers, iterables, markers, scalars
from bench.kernel.python.shapes import (
    REAL_KINDS,
    TRUTH_KINDS,
    WHOLE_KINDS,
    Array,
    Number,
    Refusal,
    Value,
    constant,
    name_of,
    record,
)
from strategies.cards import each, seen_at_an_end

Primitive = Callable[..., Value]
"""Takes the emitter, and then arguments that have no options."""
_C_FUNCTIONS = (
    "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh "
    "asinh acosh atanh erf erfc pow fmod hypot cbrt copysign fabs nextafter"
)
_NUMPY_FUNCTIONS = (
    "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh "
    "hypot cbrt fabs copysign floor ceil trunc isnan isinf isfinite"
)
_NUMPY_OPERATORS = (
    "add subtract=sub multiply=mul divide=truediv floor_divide=floordiv mod power=pow abs "
    "negative=neg bitwise_and=and_ bitwise_or=or_ bitwise_xor=xor left_shift=lshift "
    "right_shift=rshift logical_not=not_"
)
_OPERATORS = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift lt le eq ne gt ge"
_LIBRARY = vars(scalars) | vars(iterables) | vars(containers) | vars(arrays)


def _float(word: Any, kind: type = float) -> Value:
    return Value(Number(kind), (arithmetic.rounded(word, kind),))


def _c_function(name: str, e: Emitter, *arguments: Value) -> Value:
    if name == "log" and len(arguments) == 2:
        return e.call(scalars.log, *arguments)
    if len(arguments) != 1 + (name in ("atan2", "pow", "fmod", "hypot", "copysign", "nextafter")):
        raise Refusal(f"it has no {name}() for these arguments")
    return _float(arithmetic.c_function(e, name, *(real(e, each) for each in arguments)))


def _numpy_function(function: Any, scalar: Any, e: Emitter, *values: Value) -> Value:
    """`scalar` does the same for Python's numbers."""
    if len(values) != function.nin:
        raise Refusal(f"it has no {function.__name__}() for these arguments")
    if any(map(operators.sequence_kind, values)):
        given = [
            e.call(arrays.array, each) if operators.sequence_kind(each) else each for each in values
        ]
        return e.call(arrays.pairwise if values[1:] else arrays.each_of, constant(function), *given)
    kind = arithmetic.result_kind(function, *map(e.solid, values))
    if kind not in TRUTH_KINDS:
        values = tuple(e.call(kind, each) for each in values)
    if scalar in (math.floor, math.ceil, math.trunc, round):  # numpy's keep the sign of a zero
        [value] = values
        return (
            _float(real(e, value).apply(function.__name__), kind) if kind in REAL_KINDS else value
        )
    return e.call(kind, e.call(scalar, *values))


def _of_constants(function: Any, e: Emitter, *values: Value) -> Value:
    if not operators.foldable(*values):
        raise Refusal(f"it has {function.__name__}() for constants only")
    known = e.derived(function, repr(values), lambda: operators.fold(e, function, *values))
    return Value(known.shape)


def _type(e: Emitter, value: Value) -> Value:
    if not operators.is_number(e, value):
        raise Refusal("it has type() for numbers only; use isinstance()")
    return constant(value.kind)


def _towards(direction: str, e: Emitter, value: Value) -> Value:
    if e.solid(value).kind not in REAL_KINDS:
        return arithmetic.cast(e, int, value)
    return arithmetic.truncated(e, real(e, value).apply(direction))


def _cast(kind: type, e: Emitter, value: Value) -> Value:
    if operators.foldable(value):
        return operators.fold(e, kind, value)
    if kind in TRUTH_KINDS:
        return truth_value(operators.condition(e, value), kind)
    return arithmetic.cast(e, kind, value)


def _len(e: Emitter, items: Value) -> Value:
    if items.is_constant:
        return operators.fold(e, len, items)
    if items.kind in sequences.USED_UP:
        raise Refusal(f"a {name_of(items)} has no len(); write list() around it", mistake=True)
    return (
        constant(len(items.fields)) if sequences.is_tuple(items) else sequences.length_of(e, items)
    )


def _range(e: Emitter, *bounds: Value) -> Value:
    if not 1 <= len(bounds) <= 3:
        raise Refusal("range() takes one to three arguments", mistake=True)
    given = (constant(0), *bounds) if len(bounds) == 1 else bounds
    start, stop, step = (small(e, each) for each in (*given, constant(1))[:3])
    e.doubt(step.eq(0) | ~((start + 2**61 | stop + 2**61 | step + 2**61).below(2**62)))
    steps = (stop - start + step - (step > 0).choose(step.like(1), -1)) / step
    return record(range, signed(e, start), signed(e, step), natural(e, steps.apply("smax", 0)))


def _iterator(kind: type, e: Emitter, *sources: Value) -> Value:
    for source in sources:
        sequences.check_order(e, source)
    if kind is reversed and (len(sources) != 1 or sources[0].kind in (set, *sequences.USED_UP)):
        raise Refusal("reversed() takes one list, tuple or range", mistake=True)
    return record(kind, *sources)


def _enumerate(e: Emitter, iterable: Value, start: Value | None = None) -> Value:
    return _iterator(enumerate, e, iterable, start or constant(0))


def _slice(e: Emitter, *bounds: Value) -> Value:
    return record(
        slice, *(*((constant(None), *bounds) if len(bounds) == 1 else bounds), constant(None))[:3]
    )


def _each(e: Emitter, chosen: Value) -> Value:
    bits = whole(e, chosen)
    e.doubt(bits < 0)
    return record("each", natural(e, bits))


def _kind(value: Value) -> Any:
    return operators.sequence_kind(value) or object if isinstance(value.kind, str) else value.kind


def _element_kind(e: Emitter, value: Value) -> Value:
    if value.is_constant and isinstance(value.shape.value, type | str | np.dtype):
        return constant(np.dtype(value.shape.value).type)
    return constant(sequences.element_kind(e, value))


def _is_subclass(e: Emitter, kind: Value, classes: Value) -> Value:
    if sequences.is_tuple(classes) and all(each.is_constant for each in classes.fields):
        classes = constant(tuple(each.shape.value for each in classes.fields))
    if not (kind.is_constant and classes.is_constant):
        raise Refusal("it needs constant classes here")
    return operators.fold(e, issubclass, kind, classes)


def _checked_order(e: Emitter, items: Value) -> Value:
    sequences.check_order(e, items)
    return constant(None)


def _seen_at_an_end(e: Emitter, view: Value, chosen: Value, last: Value) -> Value:
    if not view.is_a(views.VIEW):
        raise Refusal("newest() and oldest() take the View itself first")
    return views.seen_at_an_end(e, view, chosen, last.shape.value)


def _bit_count(e: Emitter, number: Value) -> Value:
    bits = whole(e, number)
    size = bits if e.solid(number).shape.natural else (bits < 0).choose(0 - bits, bits)
    return natural(e, size.count(), 8)


def _bit_length(e: Emitter, number: Value) -> Value:
    bits = whole(e, number)
    return natural(
        e, e.bits - (bits < 0).choose(0 - bits, bits).apply("ctlz", e.code.constant(0, I1)), 8
    )


def _count_ones(e: Emitter, digits: Value, digit: Value) -> Value:
    if digit.shape != constant("1").shape:
        raise Refusal('of bin() it knows only .count("1")')
    return _bit_count(e, digits.fields[0])


def _replace(e: Emitter, original: Value, **changes: Value) -> Value:
    fields = dict(zip(original.kind._fields, e.solid(original).fields, strict=True))
    if not set(changes) <= set(fields):
        raise Refusal("_replace() names an unknown field", mistake=True)
    return record(original.kind, *(fields | changes).values())


def _ravel(e: Emitter, items: Value) -> Value:
    """In numpy it shares its numbers with the array, so here it may only be read."""
    if not isinstance(e.solid(items).shape, Array):
        raise Refusal("it has no ravel() for an array that it has built; use flatten()")
    return e.frozen(e.call(arrays.flatten, items))


def _operator(action: Any, e: Emitter, *operands: Value) -> Value:
    if len(operands) != len(inspect.signature(action).parameters):
        raise Refusal(f"{action.__name__}() is not given the right arguments", mistake=True)
    if operands[1:]:
        return operators.binary(e, action, operands[0], operands[1])
    return operators.unary(e, action, *operands)


def _named(source: Any, names: str, among: dict[str, Any] = _LIBRARY) -> dict[Any, Any]:
    """The function of each name, by default the library's; `a=b` where that has another."""
    pairs = [(name.partition("=")[0], name.rpartition("=")[2]) for name in names.split()]
    return {
        name if source is None else getattr(source, name): among.get(own) or among[f"{own}_"]
        for name, own in pairs
    }


def _index(e: Emitter, index: Value) -> Any:
    return small(e, index).to(I64)


_UFUNCS = {
    **_named(np, _NUMPY_FUNCTIONS, vars(math)),
    **_named(np, _NUMPY_OPERATORS, vars(operator)),
    **_named(np, "square logical_and=both logical_or=either"),
    np.rint: round,
}
PRIMITIVES: dict[Any, Primitive] = {
    **{getattr(math, name): functools.partial(_c_function, name) for name in _C_FUNCTIONS.split()},
    math.gamma: functools.partial(_c_function, "tgamma"),
    math.lgamma: functools.partial(_c_function, "lgamma"),
    **{
        getattr(math, name): functools.partial(_towards, name)
        for name in ("floor", "ceil", "trunc")
    },
    **{kind: functools.partial(_cast, kind) for kind in (*WHOLE_KINDS, *TRUTH_KINDS, *REAL_KINDS)},
    **{
        getattr(operator, name): functools.partial(_operator, getattr(operator, name))
        for name in [*_OPERATORS.split(), "abs", "neg", "pos", "invert", "not_"]
    },
    **{
        function: functools.partial(_numpy_function, function, own)
        for function, own in _UFUNCS.items()
    },
    **{each: functools.partial(_of_constants, each) for each in (np.iinfo, np.finfo, ord)},
    abs: functools.partial(_operator, abs),
    type: _type,
    operator.index: lambda e, number: signed(e, whole(e, number)),
    len: _len,
    range: _range,
    slice: _slice,
    enumerate: _enumerate,
    zip: functools.partial(_iterator, zip),
    reversed: functools.partial(_iterator, reversed),
    dict: lambda e: sequences.new_items(e, dict, []),
    bin: lambda e, number: record("bin", signed(e, whole(e, number))),
    isinstance: lambda e, value, classes: _is_subclass(e, constant(_kind(value)), classes),
    issubclass: _is_subclass,
    each: _each,
    seen_at_an_end: _seen_at_an_end,
    markers.length: sequences.length_of,
    markers.item: lambda e, items, index: sequences.item(e, items, _index(e, index)),
    markers.entry: lambda e, items, index: sequences.entry(e, e.solid(items), _index(e, index)),
    markers.new: lambda e, kind: sequences.new_items(e, kind.shape.value, []),
    markers.append: sequences.append,
    markers.put: lambda e, items, index, value: sequences.put(e, items, _index(e, index), value),
    markers.shorten: sequences.shorten,
    markers.kind_of: lambda e, value: constant(_kind(value)),
    markers.element_kind: _element_kind,
    markers.find_key: operators.find_key,
    markers.rint: lambda e, number: _float(real(e, number).apply("rint")),
    markers.multiply_add: lambda e, a, b, c: _float(
        real(e, a).apply("fma", real(e, b), real(e, c))
    ),
    markers.axes: lambda e, items: constant(sequences.axes(e, items)),
    markers.check_order: _checked_order,
}
IN_PYTHON: dict[Any, Any] = {
    **_named(builtins, "round divmod list tuple set sum min max any all sorted map filter next"),
    **_named(builtins, "pow hash"),
    **_named(bisect, "bisect_left bisect_right"),
    **_named(functools, "reduce"),
    **_named(
        math,
        "gcd isqrt comb factorial prod=product isnan isinf isfinite isclose degrees radians ldexp",
    ),
    **_named(
        np,
        "array asarray zeros ones empty=zeros full arange sum=numpy_sum mean dot argmax "
        "argmin max=array_max min=array_min any=array_any all=array_all count_nonzero cumsum "
        "searchsorted minimum maximum clip sign amax=array_max amin=array_min where digitize "
        "interp argsort sort=array_sorted var=variance std prod=array_product round=numpy_round "
        "around=numpy_round zeros_like",
    ),
}
_METHODS: dict[Any, dict[str, Any]] = {
    list: _named(None, "append extend pop insert remove reverse sort index count copy=list"),
    tuple: _named(None, "index count") | {"_replace": _replace},
    set: _named(None, "add update"),
    dict: _named(
        None, "get items=entries values keys=list setdefault pop=pop_key __setitem__=set_value"
    ),
    np.ndarray: _named(
        None,
        "sum=numpy_sum mean dot argmax argmin max=array_max min=array_min any=array_any "
        "all=array_all cumsum copy=array astype=array flatten argsort var=variance std "
        "prod=array_product",
    )
    | {"ravel": _ravel},
    "bin": {"count": _count_ones},
}
PRIMITIVES |= {each: each for each in (_replace, _ravel, _count_ones, _bit_count, _bit_length)}


def method(e: Emitter, owner: Value, name: str) -> Any:
    """The function that takes `owner` first."""
    methods = _METHODS.get(operators.sequence_kind(owner) or owner.kind, {})
    if operators.is_number(e, owner):
        methods = {"bit_count": _bit_count, "bit_length": _bit_length, "item": arrays.as_python}
    elif isinstance(owner.shape, Array) and owner.kind is list:  # notes keep their length
        methods = _METHODS[tuple]
    if name not in methods:
        raise Refusal(f"it has no {name}() for a {name_of(owner)}")
    return methods[name]
