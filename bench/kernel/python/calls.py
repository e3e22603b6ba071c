"""Calls. Every one is written out in place, except that recursion gets a function of its own."""

import functools
import inspect
from collections.abc import Hashable
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from llvmlite import ir

from bench.kernel.jit.code import I64, POINTER, Code
from bench.kernel.python import operators, primitives
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.shapes import (
    UNBOUND,
    Refusal,
    Unreachable,
    Value,
    constant,
    name_of,
    record,
)
from bench.kernel.python.translation import Closure, Translation
from strategies.fingerprint import cell_contents
from strategies.origins import is_users_file

DEEPEST = 200
"""Python allows about five times as much, so it decides what is deeper."""
_CHANCE = (
    "random",
    "_random",
    "numpy.random",
    "secrets",
    "uuid",
    "time",
    "datetime",
    "os",
    "posix",
    "nt",
)


def call(e: Emitter, function: Any, /, *arguments: Value, **keywords: Value) -> Value:
    function = function if isinstance(function, Value) else constant(function)
    return e.split(lambda each: _call(e, each, list(arguments), keywords), function)


def _call(e: Emitter, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    if function.is_a("method"):
        name, owner = function.fields
        if operators.foldable(owner, *arguments) and not keywords:
            return operators.fold(
                e, lambda it, *rest: getattr(it, name.shape.value)(*rest), owner, *arguments
            )
        return call(e, primitives.method(e, owner, name.shape.value), owner, *arguments, **keywords)
    if function.is_a("bound"):
        return call(e, *function.fields, *arguments, **keywords)
    if isinstance(closure := function.kind, Closure):
        given_defaults, *captured = function.fields
        bound = _bind(closure.code, e.solid(given_defaults).fields, {}, arguments, keywords)
        return _inline(e, closure.code, closure.namespace, captured, bound)
    if not function.is_constant or not callable(thing := function.shape.value):
        raise Refusal(f"a {name_of(function)} cannot be called", mistake=True)
    if isinstance(thing, Hashable) and (primitive := primitives.PRIMITIVES.get(thing)):
        return _primitive(e, primitive, function, arguments, keywords)
    thing = primitives.IN_PYTHON.get(thing, thing) if isinstance(thing, Hashable) else thing
    _refuse_chance(thing)
    if isinstance(thing, FunctionType) and not str(thing.__module__).startswith("numpy"):
        defaults = [constant(each) for each in thing.__defaults__ or ()]
        named = {key: constant(each) for key, each in (thing.__kwdefaults__ or {}).items()}
        bound = _bind(thing.__code__, defaults, named, arguments, keywords)
        captured = [constant(cell_contents(cell, UNBOUND)) for cell in thing.__closure__ or ()]
        return _inline(e, thing.__code__, thing.__globals__, captured, bound)
    if isinstance(thing, MethodType):
        return call(e, thing.__func__, constant(thing.__self__), *arguments, **keywords)
    if isinstance(thing, functools.partial):
        given = {key: constant(each) for key, each in thing.keywords.items()}
        return call(e, thing.func, *map(constant, thing.args), *arguments, **given | keywords)
    if hasattr(thing, "py_func"):
        raise Refusal(
            f"only numba can run {name_of(function)}(), and it takes the whole strategy if both "
            "`first` and `second` are @numba.njit"
        )
    if isinstance(thing, type) and issubclass(thing, tuple) and hasattr(thing, "_fields"):
        maker: Any = thing.__new__
        defaults = [constant(each) for each in maker.__defaults__ or ()]
        return record(
            thing, *_bind(maker.__code__, defaults, {}, [function, *arguments], keywords)[1:]
        )
    method = inspect.getattr_static(type(thing), "__call__", None)
    if isinstance(method, FunctionType) and is_users_file(method.__code__.co_filename):
        return call(e, method, function, *arguments, **keywords)
    raise Refusal(f"it cannot use {name_of(function)}")


def _refuse_chance(thing: Any) -> None:
    owner = getattr(thing, "__self__", None)
    for each in thing, owner, type(owner):
        module = (
            each.__name__ if inspect.ismodule(each) else getattr(each, "__module__", None) or ""
        )
        if any(module == name or module.startswith(f"{name}.") for name in _CHANCE):
            raise Refusal(
                f"{getattr(thing, '__name__', 'this')}() would make a seed's games differ from run "
                "to run; take chance from view.coin, as in `if view.coin < 0.3`"
            )


def _primitive(
    e: Emitter, primitive: Any, function: Value, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    try:
        inspect.signature(primitive).bind(e, *arguments, **keywords)
    except TypeError:
        raise Refusal(f"it has no {name_of(function)}() for these arguments") from None

    def apply(*values: Value) -> Value:
        named = dict(zip(keywords, values[len(arguments) :], strict=True))
        result: Value = primitive(e, *values[: len(arguments)], **named)
        return result

    return e.split(apply, *arguments, *keywords.values())


def _bind(
    code: CodeType,
    defaults: list[Value],
    named_defaults: dict[str, Value],
    arguments: list[Value],
    keywords: dict[str, Value],
) -> list[Value]:
    """The arguments in the order of the signature, as numba numbers them."""
    cells = tuple(CellType() for _ in code.co_freevars)
    stand_in = FunctionType(code, {}, None, tuple(defaults), cells)
    stand_in.__kwdefaults__ = named_defaults
    if code.co_flags & inspect.CO_VARKEYWORDS:
        raise Refusal("it has no functions that take **")
    signature = inspect.signature(stand_in)
    try:
        bound = signature.bind(*arguments, **keywords)
    except TypeError as error:
        own = is_users_file(code.co_filename)
        raise Refusal(
            f"{code.co_name.rstrip('_')}() is not given the right arguments: {error}", own
        ) from None
    bound.apply_defaults()
    return [
        each if isinstance(each, Value) else record(tuple, *each)
        for each in bound.arguments.values()
    ]


def _inline(
    e: Emitter, code: CodeType, namespace: dict[str, Any], captured: list[Value], bound: list[Value]
) -> Value:
    path, place, callers = e.path, e.place, e.callers
    try:
        if len(callers) > 40:
            raise Refusal("its calls are nested too deeply")
        if code in callers and is_users_file(code.co_filename):
            return _recurse(e, code, namespace, record(tuple, record(tuple, *captured), *bound))
        e.callers = (*callers, code)
        return Translation(e, code, namespace, captured).run(bound)
    finally:
        e.path, e.place, e.callers = path, place, callers


def _recurse(e: Emitter, code: CodeType, namespace: dict[str, Any], given: Value) -> Value:
    """The function returns 0, or the place at which it doubted."""
    if e.lazy:
        raise Refusal("it has no recursion within a generator; put [ ] around that")
    key = "recursion", code, id(namespace)
    taken = e.widen(key, given.shape)
    if key not in e.written:
        _write_function(e, key, code, namespace)
    if (result := e.known.shapes.get((key, "result"))) is None:
        raise e.give_up()  # so far, it never returns
    arguments, answer = (
        e.code.reserve(ir.LiteralStructType(e.types(each))) for each in (taken, result)
    )
    e.store(arguments, 0, e.convert(given, taken))
    e.burn_fuel()
    depth = e.spend(1, 1, DEEPEST)
    e.doubt(e.code.call(e.written[key], I64, e.frame, arguments, answer).ne(0))
    e.code.store(e.slot(1), depth)
    return e.load(answer, 0, result)


def _write_function(e: Emitter, key: Any, code: CodeType, namespace: dict[str, Any]) -> None:
    outer = e.code, e.frame, e.doubts, e.path, e.callers
    e.written[key] = name = f"recursion{len(e.written)}"
    function = Code(e.module, name, [POINTER] * 3, I64)
    frame, arguments, answer = function.arguments
    e.enter(function, frame)
    e.path, e.callers = (key,), (code,)
    try:
        captured, *bound = e.load(arguments, 0, e.known.shapes[key]).fields
        result = Translation(e, code, namespace, captured.fields).run(bound)
        e.store(answer, 0, e.convert(result, e.widen((key, "result"), result.shape)))
        function.builder.ret(I64(0))
    except Unreachable:
        pass
    finally:
        for block, place in e.doubts:
            ir.IRBuilder(block).ret(I64(place))
        e.code, e.frame, e.doubts, e.path, e.callers = outer
