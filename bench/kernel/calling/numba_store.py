"""Keep what numba makes of a user's functions, under a digest of all that they can reach.

numba's own cache misses an edit of a helper or a global. Where this one could, it keeps nothing.
"""

import contextlib
import copy
import io
import itertools
import os
import pickle
import secrets
import weakref
from collections.abc import Iterator
from contextvars import ContextVar
from types import BuiltinFunctionType, FunctionType, ModuleType

import numba
import numpy as np
from numba.core import bytecode, compiler, serialize
from numba.core.base import BaseContext
from numba.core.caching import NullCache
from numba.core.dispatcher import Dispatcher
from numba.core.environment import Environment
from numba.core.runtime import rtsys
from numba.core.typing.templates import builtin_registry

from bench.kernel.jit.cache import cached, stored_under
from groundwork.notices import no_notices
from strategies.fingerprints.digests import digest_of_bytecode
from strategies.fingerprints.reach import Reach, package_of
from strategies.origins import is_njit

_VERSIONED = {"builtins", "cmath", "math", "_operator", "operator", "random", "_random"}
_VERSIONED |= {"numpy", "numba", "strategies", "bench"}
"""The cache's key has the versions of these."""
_NAMED = ModuleType | FunctionType | BuiltinFunctionType | type

# These numbers are in the names of machine code, where two runs' functions must not meet.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))

_may_compile = ContextVar("may_compile", default=True)
_compiled_from: weakref.WeakKeyDictionary[Dispatcher, str | None] = weakref.WeakKeyDictionary()


def _is_followed(thing: object, reach: Reach) -> bool:
    """Whether the walk, or the version of a library, tells all that numba makes of it."""
    if is_njit(thing):  # with `cache=True`, it may be stale itself
        return isinstance(vars(thing)["_cache"], NullCache)
    if isinstance(thing, numba.types.Type):
        return True
    if package_of(type(thing)) == "numba":  # such as a jitclass or an intrinsic
        return False
    named = thing if isinstance(thing, _NAMED) else type(thing)
    return package_of(named) in _VERSIONED or reach.is_own(named)


def _is_extended() -> bool:
    """Whether anybody else has taught numba a function, which no walk would reach."""
    templates = *builtin_registry.functions, *builtin_registry.attributes
    overloads = (getattr(template, "_overload_func", None) for template in templates)
    return any(package_of(overload) not in _VERSIONED for overload in overloads if overload)


def _digest(reach: Reach) -> str | None:
    if not all(_is_followed(thing, reach) for thing in reach.objects):
        return None
    options = [repr(one.targetoptions) for one in filter(is_njit, reach.numba_objects)]
    places = [
        repr(list(one.__code__.co_lines())) + one.__code__.co_filename for one in reach.functions
    ]
    of_libraries = [
        (name, repr(value))
        for module in reach.objects
        if isinstance(module, ModuleType)
        for name in sorted(reach.names & vars(module).keys())
        if isinstance(value := vars(module)[name], int | float | str | tuple)
    ]
    return digest_of_bytecode([*reach.facts, options, places, of_libraries])


def key_of(function: Dispatcher) -> object:
    """None if what numba compiles for it now must not be kept."""
    reach = Reach([function])
    is_current = True
    for one in filter(is_njit, reach.numba_objects):  # its globals froze as it compiled
        digest = _digest(Reach([one]))
        if not one.overloads:
            _compiled_from[one] = digest
        is_current &= digest is not None and _compiled_from.get(one) == digest
    if not is_current or _is_extended():
        return None
    settings = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    return _digest(reach), settings, np.__version__


@contextlib.contextmanager
def only_stored() -> Iterator[None]:
    """Within this, what is not stored raises LookupError, and is not compiled."""
    token = _may_compile.set(False)
    try:
        yield
    finally:
        _may_compile.reset(token)


class Store(NullCache):  # type: ignore[misc]
    """In the place of numba's cache: of that function, or of a `wrapper` that calls it."""

    def __init__(self, function: Dispatcher, wrapper: object = None) -> None:
        self._function = weakref.ref(function)
        self._wrapper = wrapper
        self._key: object = None
        self.stored: bytes | None = None
        """What was last found or kept."""

    def load_overload(self, signature: object, context: BaseContext) -> object:
        key = key_of(self._function())
        self._key = key and (key, self._wrapper, repr(signature), context.codegen().magic_tuple())
        self.stored = stored_under(self._key) if self._key else None
        if self.stored is None and _may_compile.get():
            return None
        if self.stored is None:
            raise LookupError
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(self.stored))

    def save_overload(self, signature: object, result: compiler.CompileResult) -> None:
        holds_addresses = result.library.has_dynamic_globals or result.lifted
        if self._key and not holds_addresses:
            self.stored = cached(self._key, lambda: _without_globals(result), no_notices)


class _Pickler(serialize.NumbaPickler):  # type: ignore[misc]
    def reducer_override(self, thing: object) -> object:
        if isinstance(thing, Environment):
            rebuild, (_, *rest) = thing.__reduce__()
            return rebuild, ("builtins", *rest)
        return super().reducer_override(thing)


def _without_globals(result: compiler.CompileResult) -> bytes:
    """Machine code has no use for them, and a loaded file's module cannot be imported."""
    description = copy.copy(result.fndesc)
    description.global_dict = None
    content = io.BytesIO()
    _Pickler(content).dump(result._replace(fndesc=description)._reduce())
    return content.getvalue()
