"""The fingerprints that files of earlier releases have. Any change here would disown those files.

They miss slots, the methods of enums and much else, so they count only against such a file.
"""

import contextlib
import dis
import enum
import functools
import hashlib
import pickle
from collections.abc import Iterable
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from strategies.fingerprints.reach import cell_contents
from strategies.origins import is_users_class, is_users_file
from strategies.source_text import code_objects, source_of
from strategies.strategy import Strategy


def names_used(function: FunctionType) -> list[str]:
    """Every global and attribute name in the function."""
    return sorted({name for code in code_objects(function.__code__) for name in code.co_names})


def globals_read(function: FunctionType) -> dict[str, object]:
    names = {
        instruction.argval
        for code in code_objects(function.__code__)
        for instruction in dis.get_instructions(code)
        if instruction.opname == "LOAD_GLOBAL"
    }
    return {name: function.__globals__[name] for name in sorted(names & set(function.__globals__))}


class Fingerprint:
    def __init__(self, *values: object, names: Iterable[str] = ()) -> None:
        """Attributes of these `names` are followed from every object."""
        self.names_of_users: set[str] = set()
        self._everywhere = tuple(sorted(names))
        self._hash = hashlib.sha256()
        self._visited: dict[tuple[int, tuple[str, ...]], tuple[int, object]] = {}
        self._add(values, self._everywhere)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def _note(self, *facts: object) -> None:
        self._hash.update(repr(facts).encode())

    def _add(self, value: object, names: tuple[str, ...]) -> None:
        """`names` are the attributes that the function holding this value may read from it."""
        if value is None or isinstance(value, int | float | complex | str | bytes | range):
            self._note(type(value).__name__, value)
            return
        visit = (id(value), () if isinstance(value, FunctionType) else names)
        if visit in self._visited:
            self._note("again", self._visited[visit][0])
            return
        if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
            self._note(value.dtype.descr, value.shape)
            self._hash.update(value.tobytes())
        elif isinstance(value, tuple):
            self._note(len(value), getattr(value, "_fields", ()))
            for item in value:
                self._add(item, names)
        else:
            self._visited[visit] = (
                len(self._visited),
                value,
            )  # held, so that its id is not used again
            self._note(type(value).__name__)
            self._add(self._parts(value, names), self._names_in(value) or names)

    def _names_in(self, value: Any) -> tuple[str, ...]:
        own = names_used(value) if isinstance(value, FunctionType) else []
        if own and is_users_file(value.__code__.co_filename):
            self.names_of_users.update(own)
        return self._everywhere or tuple(own)

    def _parts(self, value: object, names: tuple[str, ...]) -> tuple[object, ...]:
        """The values that decide how this one behaves."""
        if isinstance(value, FunctionType):
            cells = tuple(map(cell_contents, value.__closure__ or ()))
            read = tuple(globals_read(value).items())
            return value.__code__, value.__defaults__, value.__kwdefaults__, cells, read
        if isinstance(value, CodeType):
            layout = value.co_argcount, value.co_varnames, value.co_freevars
            return value.co_code, value.co_exceptiontable, value.co_consts, value.co_names, layout
        if isinstance(value, list):
            return tuple(value)
        if isinstance(value, set | frozenset):
            return tuple(sorted(value, key=repr))
        if isinstance(value, dict):
            return tuple(value.items())
        if isinstance(value, functools.partial):
            return value.func, value.args, value.keywords
        if isinstance(value, Strategy):
            return value.first, value.second, value.params, value.lookup
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return (value.fget,)
        if isinstance(value, enum.Enum):
            return value.name, value.value
        if isinstance(value, enum.EnumType):
            return tuple(value.__members__.items())
        if isinstance(value, type) and is_users_class(value):
            members = [
                item for item in vars(value).items() if callable(item[1]) or item[0][-2:] != "__"
            ]
            return value.__bases__, tuple(members)
        if isinstance(value, ModuleType | type):
            return value.__name__, _attributes(vars(value), names)
        if hasattr(value, "__wrapped__"):  # a decorated function, numba's included
            return (value.__wrapped__,)
        if hasattr(value, "__dict__") and (is_users_class(type(value)) or not callable(value)):
            fields = tuple(vars(value)) if is_users_class(type(value)) else names
            return type(value), _attributes(vars(value), fields)
        with contextlib.suppress(Exception):
            return (pickle.dumps(value),)
        return (getattr(value, "__qualname__", ""),)


def _attributes(namespace: Any, names: tuple[str, ...]) -> tuple[tuple[str, Any], ...]:
    return tuple((name, namespace[name]) for name in names if name in namespace)


class _SourceFingerprint(Fingerprint):
    """Takes the user's functions by their source, and others' by their names."""

    whole = True

    def _parts(self, value: object, names: tuple[str, ...]) -> tuple[object, ...]:
        if isinstance(value, FunctionType) and not is_users_file(value.__code__.co_filename):
            return value.__qualname__, tuple(map(cell_contents, value.__closure__ or ()))
        if isinstance(value, CodeType):
            self.whole &= (source := source_of(value)) is not None
            return (source,)
        if isinstance(value, BuiltinFunctionType | np.ufunc) or (
            isinstance(value, type) and not is_users_class(value)
        ):
            return (value.__name__,)
        if isinstance(value, type):  # Python adds members of its own, other ones in each version
            return (
                tuple(
                    item
                    for item in vars(value).items()
                    if item[0] in names or item[0] == "__call__"
                ),
            )
        return super()._parts(value, names)


def old_fingerprints(strategy: Strategy, pairs: int) -> dict[str, str]:
    parts = strategy.first, strategy.second, strategy.params, strategy.lookup_table(pairs)
    values = (*parts, strategy.notes) if strategy.notes else parts
    by_code = Fingerprint(*values)
    by_source = _SourceFingerprint(*values, names=by_code.names_of_users)
    found = {"fingerprint": by_code.digest[:16]}
    return found | {"source_fingerprint": by_source.digest[:16]} if by_source.whole else found
