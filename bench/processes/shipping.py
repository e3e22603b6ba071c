"""Send a job to another process, with the user's own code by value: it may have no file."""

import contextlib
import decimal
import functools
import io
import linecache
import pickle
import random
import sys
from collections.abc import Callable, Iterable
from types import CodeType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from strategies import Strategy
from strategies.fingerprints.reach import Reach
from strategies.hashing import hashes_alike_everywhere, hashes_are_fixed, sets_only_searched
from strategies.homes import at_home

_CACHED_FUNCTION = type(functools.cache(len))


class CannotShip(Exception):
    """Something that a strategy holds has no faithful copy."""


class _Parcel(NamedTuple):
    """What a copy needs of its process, and then the copy."""

    recursion_limit: int
    numpy_errors: Any
    decimal_context: decimal.Context
    sources: dict[str, Any]
    """The entries of `linecache` that are not files, such as a notebook's cells."""
    content: Any


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        for index, generator in enumerate(_shared_generators()):
            if value is generator:  # as in `from random import choice`; a copy is never seeded
                return _shared_generator, (index,)
        if isinstance(value, CodeType) and value.co_filename:  # cloudpickle would drop that
            return _from_file, (value.replace(co_filename=""), value.co_filename)
        if isinstance(value, _CACHED_FUNCTION):  # by name, it would not be found
            return _cached, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, np.lib.npyio.NpzFile):  # it holds its file open
            archive = io.BytesIO()
            arrays: dict[str, Any] = dict(value)
            np.savez(archive, **arrays)
            return np.load, (io.BytesIO(archive.getvalue()),)
        return super().reducer_override(value)


class _OrderKeepingPickler(_Pickler):
    def __init__(self, stream: io.BytesIO, in_any_order: set[int]) -> None:
        """`in_any_order` has the ids of sets whose order makes no difference."""
        super().__init__(stream)
        self._in_any_order = in_any_order
        self._sets: list[object] = []
        """Held, so that no id is used again."""

    def persistent_id(self, value: Any) -> tuple[int, type, list[Any]] | None:
        """The one hook that sees every set. A copy is filled anew, so its order can differ."""
        if type(value) in (set, frozenset) and id(value) not in self._in_any_order:
            self._sets.append(value)
            return id(value), type(value), _order_of_filling(value)
        return None


def _order_of_filling(original: set[object] | frozenset[object]) -> list[object]:
    """The members, so that a copy has the original's order. One that is by chance gets fixed."""
    members = list(original)
    if not (hashes_are_fixed() or all(map(hashes_alike_everywhere, members))):
        return sorted(members, key=repr)
    for filling in sorted(members, key=repr), members:
        if list(type(original)(filling)) == members:
            return filling
    raise CannotShip("a copy of one of its sets would be in another order")


class _Unpickler(pickle.Unpickler):
    def __init__(self, payload: bytes) -> None:
        super().__init__(io.BytesIO(payload))
        self._sets: dict[int, Any] = {}

    def persistent_load(self, shipped: tuple[int, type, list[object]]) -> object:
        identity, kind, members = shipped
        return self._sets.setdefault(identity, kind(members))


def _shared_generators() -> list[object]:
    """The objects whose methods are the functions of `random` and `numpy.random`."""
    functions: list[Any] = [random.choice, np.random.choice]
    return [function.__self__ for function in functions]


def _shared_generator(index: int) -> object:
    return _shared_generators()[index]


def _from_file(code: CodeType, filename: str) -> CodeType:
    return code.replace(co_filename=filename)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pack(content: Any, strategies: Iterable[Strategy], runs_python: bool) -> bytes:
    """`strategies` are those in `content`. Only Python can tell the order of a set.

    Raises:
        CannotShip: With the cause.
    """
    sources = {name: entry for name, entry in linecache.cache.items() if entry[1:2] == (None,)}
    parcel = _Parcel(sys.getrecursionlimit(), np.geterr(), decimal.getcontext(), sources, content)
    functions = [part for one in strategies for part in one.code]
    stream = io.BytesIO()
    with at_home(None), contextlib.ExitStack() as stack:
        reach = Reach(functions)
        pickler = _Pickler(stream)
        if runs_python:
            pickler = _OrderKeepingPickler(stream, sets_only_searched(reach.functions))
        for module in reach.modules:
            with contextlib.suppress(ValueError):  # one not in sys.modules goes by value anyway
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            pickler.dump(parcel)
        except Exception as error:  # any object may refuse, in its own way
            raise CannotShip(str(error)) from None
    return stream.getvalue()


def unpack(payload: bytes) -> Any:
    """Raises CannotShip if the content cannot be rebuilt in this process."""
    try:
        parcel: _Parcel = _Unpickler(payload).load()
    except Exception as error:
        raise CannotShip(str(error)) from None
    sys.setrecursionlimit(max(sys.getrecursionlimit(), parcel.recursion_limit))
    np.seterr(**parcel.numpy_errors)
    decimal.setcontext(parcel.decimal_context)
    linecache.cache.update(parcel.sources)
    return parcel.content
