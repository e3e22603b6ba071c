"""Make a user's plain Python acceptable to numba, without touching the original objects.

Each function is copied with new globals, in which its helpers are compiled too and its constant
tables are in forms that numba can read.
"""

import builtins
import operator
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.imputils import lower_constant
from numba.extending import models, overload, overload_method, register_model, typeof_impl

from bench.kernel.jit.machinery import NO_WRAPPERS, popcount
from strategies.fingerprint import globals_read, names_used

# numba has its own versions of these libraries' functions.
_NATIVE_LIBRARIES = ("cmath", "math", "numba", "numpy", "operator", "random")


class Undefined:
    """Stands for a name that the user's code has not defined."""


class Translator:
    def __init__(self) -> None:
        self._functions: dict[FunctionType, Any] = {}

    def translate(self, value: Any, names: list[str]) -> Any:
        """`names` are the attributes that the function holding this value may read from it."""
        if numba.extending.is_jitted(value):
            value = value.py_func
        if isinstance(value, FunctionType) and not _is_native(value.__module__):
            return self._functions.get(value) or self._function(value)
        if isinstance(value, ModuleType) and not _is_native(value.__name__):
            return self._module(value, names)
        if isinstance(value, dict) and value:
            return _ConstantDict.of(value) or value
        if isinstance(value, set | frozenset):
            value = list(value)
        if isinstance(value, list | range) and (array := _as_array(value)) is not None:
            return array
        if type(value) in (list, tuple):
            return self._tuple(value, names)
        return value

    def _tuple(self, items: Any, names: list[str]) -> Any:
        translated = tuple(self.translate(item, names) for item in items)
        try:
            indexable = isinstance(numba.typeof(translated), types.UniTuple)
        except (ValueError, numba.core.errors.NumbaError):
            return translated
        if indexable and len(items) <= 100:
            return translated
        # numba cannot index a long tuple, or one of mixed types, by a variable.
        if len(items) > 100 and (array := _as_array(items)) is not None:
            return array
        rows = [_as_array(item) if isinstance(item, list | tuple) else None for item in items]
        return translated if any(row is None for row in rows) else tuple(rows)

    def _module(self, module: ModuleType, names: list[str]) -> ModuleType:
        copy = ModuleType(module.__name__)
        for name in set(names) & set(vars(module)):
            value = vars(module)[name]
            # Leaving the name out ends the descent where modules import each other.
            rest = [other for other in names if other != name]
            setattr(copy, name, self.translate(value, rest))
        return copy

    def _function(self, function: FunctionType) -> Any:
        # Printing from 64 games at once would help nobody, so make it a compile error.
        namespace = {
            "__name__": function.__module__,
            "__builtins__": builtins,
            "print": object(),
        }
        names = names_used(function)
        # numba names the line for a global that it cannot type, but not for a missing one.
        namespace |= dict.fromkeys(set(names) - set(vars(builtins)), Undefined())
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, namespace, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        compiled = numba.njit(boundscheck=True, forceinline=True, **NO_WRAPPERS)(copy)
        self._functions[function] = compiled  # before its globals, which may lead back to it
        for name, value in globals_read(function).items():
            namespace[name] = self.translate(value, names)
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.translate(original.cell_contents, names)
        return compiled


def _is_native(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in _NATIVE_LIBRARIES


def _as_array(items: Any) -> Any:
    try:
        array = np.array(items)
    except (ValueError, TypeError, OverflowError):
        return None
    return array if array.dtype.kind in "bif" else None


class _ConstantDict(types.Dummy):  # type: ignore[misc]
    """A dict of numbers, as both a value and its own numba type. numba reads no global dict."""

    @classmethod
    def of(cls, items: dict[Any, Any]) -> "_ConstantDict | None":
        keys, values = _as_array(list(items)), _as_array(list(items.values()))
        if keys is None or values is None or keys.ndim > 1:
            return None
        constant = cls(f"dict({keys.tolist()}, {values.tolist()})")
        order = keys.argsort()
        constant.columns = keys[order], values[order]
        return constant


register_model(_ConstantDict)(models.OpaqueModel)
typeof_impl.register(_ConstantDict)(lambda value, context: value)
lower_constant(_ConstantDict)(lambda context, builder, kind, value: context.get_dummy_value())


def _dict_contains(table: Any, key: Any) -> Any:
    if not isinstance(table, _ConstantDict):
        return None
    keys, _ = table.columns
    return lambda table, key: keys[min(np.searchsorted(keys, key), len(keys) - 1)] == key


def _dict_item(table: Any, key: Any) -> Any:
    if not isinstance(table, _ConstantDict):
        return None
    keys, values = table.columns

    def item(table: Any, key: Any) -> Any:
        if key not in table:
            raise KeyError
        return values[np.searchsorted(keys, key)]

    return item


def _dict_get(table: Any, key: Any, default: Any = None) -> Any:
    return lambda table, key, default=None: table[key] if key in table else default  # noqa: SIM401


def _bit_count(number: Any) -> Any:
    return lambda number: popcount(abs(number))


overload_method(types.Integer, "bit_count", strict=False)(_bit_count)
overload(operator.contains, strict=False)(_dict_contains)
overload(operator.getitem, strict=False)(_dict_item)
overload_method(_ConstantDict, "get", strict=False)(_dict_get)
