"""Calls. Every one is written out in place."""

import inspect
from types import CellType, CodeType, FunctionType

from bench.kernel.python import primitives
from bench.kernel.python.branches import split
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.primitives import Primitive
from bench.kernel.python.scope import Scope, is_of_the_library
from bench.kernel.python.snapshot import Function, Object, Partial
from bench.kernel.python.translation import Translation
from bench.kernel.python.values import lists, operators, sequences
from bench.kernel.python.values.storage import materialise
from bench.kernel.python.values.value_types import (
    RecordKind,
    Refusal,
    Value,
    constant,
    name_of,
    tuple_of,
    unusable,
)

_DEEPEST = 40


def call(emitter: Emitter, function: object, /, *arguments: Value, **keywords: Value) -> Value:
    """Call a Value, a Primitive, or a function of the library."""
    if isinstance(function, Primitive):
        return _call_primitive(emitter, function, list(arguments), keywords)
    if not isinstance(function, Value):
        function = constant(emitter.compilation.library.take(function))
    return split(
        emitter, lambda callee: _call(emitter, callee, list(arguments), keywords), function
    )


def _call(
    emitter: Emitter, function: Value, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    callee = function.constant if function.is_constant else None
    if any(argument.is_a(RecordKind.GENERATOR) for argument in arguments):
        _check_takes_generators(emitter, callee)
    if function.is_a(RecordKind.METHOD):
        name, owner = function.fields
        return _call_method(emitter, owner, name.constant, arguments, keywords)
    if closure := function.inner_function:
        defaults, *captured = function.fields
        bound = _bind(closure.code, materialise(emitter, defaults).fields, {}, arguments, keywords)
        return _inline(emitter, closure.code, closure.namespace, captured, bound)
    key = callee.code if isinstance(callee, Function) else callee
    if function.python_class not in sequences.TABLES and key in primitives.KNOWN:
        return call(emitter, primitives.KNOWN[key], *arguments, **keywords)
    if isinstance(callee, Function):
        defaults_given = [constant(value) for value in callee.defaults]
        named = _constants(callee.keyword_defaults)
        bound = _bind(callee.code, defaults_given, named, arguments, keywords)
        captured = [constant(value) for value in callee.captured]
        return _inline(emitter, callee.code, callee.namespace, captured, bound)
    if isinstance(callee, Partial):
        arguments = [*map(constant, callee.arguments), *arguments]
        keywords = _constants(callee.keywords) | keywords
        return call(emitter, constant(callee.function), *arguments, **keywords)
    if isinstance(callee, Object) and not callee.reason:
        method = callee.attributes.get("__call__")
        if isinstance(method, Partial) and isinstance(method.function, Function):
            return call(emitter, constant(method), *arguments, **keywords)
    raise unusable(function, f"the compiler has no {name_of(function)}()")


def _constants(values: dict[str, object]) -> dict[str, Value]:
    return {name: constant(value) for name, value in values.items()}


def _check_takes_generators(emitter: Emitter, callee: object) -> None:
    """A generator's items have all been made already, which only some callees cannot tell."""
    in_the_library = isinstance(callee, Function) and is_of_the_library(callee.code)
    takes_it = any(callee is function for function in primitives.TAKE_GENERATORS)
    if not (takes_it or in_the_library or emitter.frames[-1].is_library):
        raise Refusal("the compiler takes a generator only in sum(), any() and such; use [ ]")


def _call_method(
    emitter: Emitter, owner: Value, name: str, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    is_of_text = owner.python_class is str and name in primitives.TEXT_METHODS
    if is_of_text and operators.foldable(*arguments) and not keywords:
        return operators.fold(emitter, getattr(str, name), owner, *arguments)
    is_a_key = emitter.frames[-1].is_library and owner.python_class is list
    if is_a_key and name not in ("count", "index"):
        raise Refusal(lists.IMPURE)
    return call(emitter, primitives.method(owner, name), owner, *arguments, **keywords)


def _call_primitive(
    emitter: Emitter, primitive: Primitive, arguments: list[Value], keywords: dict[str, Value]
) -> Value:
    try:
        inspect.signature(primitive.write).bind(emitter, *arguments, **keywords)
    except TypeError:
        raise Refusal("the compiler does not know this function with these arguments") from None

    def apply(*values: Value) -> Value:
        named = dict(zip(keywords, values[len(arguments) :], strict=True))
        return primitive.write(emitter, *values[: len(arguments)], **named)

    return split(emitter, apply, *arguments, *keywords.values())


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
        raise Refusal("the compiler has no functions that take **")
    try:
        bound = inspect.signature(stand_in).bind(*arguments, **keywords)
    except TypeError:
        name = code.co_name.rstrip("_")
        raise Refusal(f"the compiler has no {name}() for these arguments") from None
    bound.apply_defaults()
    return [
        value if isinstance(value, Value) else tuple_of(*value)
        for value in bound.arguments.values()
    ]


def _inline(
    emitter: Emitter,
    code: CodeType,
    namespace: dict[str, object],
    captured: list[Value],
    bound: list[Value],
) -> Value:
    if len(emitter.frames) > _DEEPEST:
        raise Refusal("its calls are nested too deeply for the compiler")
    if any(frame.code is code for frame in emitter.frames) and not is_of_the_library(code):
        raise Refusal("the compiler has no recursion; write a loop")
    path = emitter.path
    place = emitter.place
    scope = Scope(emitter, code, namespace, captured, bound)
    emitter.frames.append(scope)
    try:
        return Translation(emitter, scope).result()
    finally:
        emitter.frames.pop()
        emitter.path = path
        emitter.place = place
