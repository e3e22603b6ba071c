"""A private copy of all that the compiler may read of a strategy, and a digest of that copy.

The compiler is given the copy alone, so it cannot depend on anything that the digest misses.
What has no exact copy becomes an Object without attributes, and any use of it is left to Python.
"""

import dis
import enum
import functools
import hashlib
import inspect
import sys
from collections import namedtuple
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, TypeVar

import numpy as np

from bench.kernel.python.library.markers import Marker
from strategies.fingerprints.reach import cell_contents
from strategies.origins import is_users_file
from strategies.source_text import code_objects

MOST_ITEMS = 10_000
MOST_OBJECTS = 500
MOST_ARRAY_NUMBERS = 2**18
"""In all of a strategy's constants. Containers and functions count as objects."""
TOO_LARGE = "its constants are too large to compile in; make the table a lookup"
UNBOUND = object()
NUMPY_CLASSES = frozenset(
    np.dtype(code).type
    for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]
)

_SCALARS = NUMPY_CLASSES | {type(None), bool, int, float, str}
_HEAP_TYPE = 1 << 9  # a flag that the classes written in C lack
_LIBRARIES = sys.stdlib_module_names | {"numpy", "numba"}
_TUPLE_FIELD = type(vars(namedtuple("Example", "field"))["field"])
_PLAIN_DESCRIPTORS = (FunctionType, staticmethod, classmethod, MemberDescriptorType, _TUPLE_FIELD)

Copy = TypeVar("Copy")
Place = tuple[int, int]
"""The number of a code object, and a line counted from its first. It survives moving the file."""


@dataclass(eq=False)
class Object:
    """A module, class or instance, with those of its attributes that some code names."""

    name: str
    is_plain: bool = False
    """It is true, and equal only to itself."""
    reason: str = ""
    """Why it cannot be used, if there is more to say than its name."""
    attributes: dict[str, object] = field(default_factory=dict, repr=False)


@dataclass(eq=False, kw_only=True)
class Function(Object):
    code: CodeType
    namespace: dict[str, object] = field(default_factory=dict, repr=False)
    """The globals and built-in names that it reads."""
    defaults: list[object] = field(default_factory=list, repr=False)
    keyword_defaults: dict[str, object] = field(default_factory=dict, repr=False)
    captured: list[object] = field(default_factory=list, repr=False)


@dataclass(eq=False, kw_only=True)
class Partial(Object):
    """A `functools.partial`, or a method with its owner."""

    function: object = field(repr=False)
    arguments: list[object] = field(repr=False)
    keywords: dict[str, object] = field(repr=False)


@dataclass(eq=False)
class Property:
    getter: object


class Snapshot:
    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._copies: dict[int, tuple[int, object, object]] = {}
        """By id: a number, the copy, and the original, whose id must not be used again."""
        self._codes: dict[tuple[str, CodeType], int] = {}
        self._owners: list[tuple[object, Object, set[str]]] = []
        self._attribute_names = {"__call__"}
        self._items = 0
        self._array_numbers = 0

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    def take(self, value: object) -> object:
        """The copy. One function may read an attribute of what another has passed to it."""
        copy = self._copy(value)
        while self._copy_attributes():
            pass
        return copy

    def place(self, code: CodeType, line: int | None) -> Place | None:
        """None outside the user's own code."""
        number = self._codes.get((code.co_filename, code))
        if number is None or not is_users_file(code.co_filename):
            return None
        return number, (line or code.co_firstlineno) - code.co_firstlineno

    def file_and_line(self, place: Place | None) -> tuple[str, int] | None:
        if place is None:
            return None
        filename, code = list(self._codes)[place[0]]
        return filename, code.co_firstlineno + place[1]

    def _note(self, *facts: object) -> None:
        self._hash.update(repr(facts).encode("utf-8", "backslashreplace"))

    def _copy(self, value: object) -> object:
        self._items += 1
        if _is_unchanging(value):
            self._note(type(value).__name__, _spelled_out(value))
            return value
        if id(value) in self._copies:
            number, copy, _ = self._copies[id(value)]
            self._note("again", number)
            return copy
        if self._is_too_large(value):
            return self._keep(value, Object(type(value).__name__, reason=TOO_LARGE))
        if type(value) in (tuple, list, dict, set, frozenset):
            return self._copy_container(value)
        if type(value) is np.ndarray and value.ndim and value.dtype.type in NUMPY_CLASSES:
            self._array_numbers += value.size
            self._note(value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest())
            return self._keep(value, value.copy())
        if type(value) is FunctionType and not _is_of_a_library(value):
            return self._copy_function(value)
        if type(value) is MethodType:
            return self._copy_partial(value, value.__func__, [value.__self__], {})
        if type(value) is functools.partial:
            return self._copy_partial(value, value.func, value.args, value.keywords)
        copy = self._keep(value, Object(_name_of(value), _is_plain(value), _why_not_plain(value)))
        if not isinstance(type(value).__getattribute__, FunctionType):
            self._owners.append((value, copy, set()))
        return copy

    def _is_too_large(self, value: Any) -> bool:
        if type(value) is np.ndarray and self._array_numbers + value.size > MOST_ARRAY_NUMBERS:
            return True
        is_container = type(value) in (tuple, list, dict, set, frozenset)
        items = self._items + (len(value) if is_container else 0)
        return items > MOST_ITEMS or len(self._copies) >= MOST_OBJECTS

    def _keep(self, value: object, copy: Copy) -> Copy:
        self._note(type(copy).__name__, *_facts(copy))
        number, _, _ = self._copies.get(id(value), (len(self._copies), None, None))
        self._copies[id(value)] = number, copy, value
        return copy

    def _copy_container(self, value: Any) -> object:
        unusable = self._keep(value, Object(type(value).__name__))  # what it finds inside itself
        self._note(len(value))
        if type(value) in (tuple, list):
            return self._keep(value, type(value)([self._copy(item) for item in value]))
        keys = [self._copy(key) for key in (value if type(value) is dict else _in_order(value))]
        if not all(map(_is_key, keys)):
            return unusable
        if type(value) is dict:
            return self._keep(value, dict(zip(keys, map(self._copy, value.values()), strict=True)))
        return self._keep(value, frozenset(keys))

    def _copy_function(self, value: Any) -> Function:
        copy = self._keep(value, Function(value.__name__, True, code=value.__code__))
        self._owners.append((value, copy, set()))
        visible = value.__builtins__ | value.__globals__
        names = sorted(self._read_code(value.__code__) & visible.keys())
        copy.namespace = self._copy_named({name: visible[name] for name in names})
        copy.keyword_defaults = self._copy_named(value.__kwdefaults__ or {})
        copy.defaults = self._copy_all(value.__defaults__ or ())
        cells = value.__closure__ or ()
        copy.captured = self._copy_all([cell_contents(cell, UNBOUND) for cell in cells])
        return copy

    def _copy_partial(
        self,
        value: object,
        function: object,
        arguments: Collection[object],
        keywords: dict[str, object],
    ) -> Partial:
        copy = self._keep(
            value, Partial(_name_of(function), function=None, arguments=[], keywords={})
        )
        copy.function = self._copy(function)
        copy.arguments = self._copy_all(arguments)
        copy.keywords = self._copy_named(keywords)
        return copy

    def _copy_all(self, values: Collection[object]) -> list[object]:
        self._note(len(values))
        return [self._copy(value) for value in values]

    def _copy_named(self, values: dict[str, object]) -> dict[str, object]:
        self._note(*values)
        return {name: self._copy(value) for name, value in values.items()}

    def _read_code(self, outer: CodeType) -> set[str]:
        """Take in a function's code, and return the global names in it."""
        global_names = set()
        for code in code_objects(outer):
            number = self._codes.setdefault((code.co_filename, code), len(self._codes))
            self._note(number, is_users_file(code.co_filename), *_meaning_of(code))
            for instruction in dis.get_instructions(code):
                if instruction.opname == "LOAD_GLOBAL":
                    global_names.add(instruction.argval)
                elif instruction.opname in ("LOAD_ATTR", "LOAD_METHOD"):
                    self._attribute_names.add(instruction.argval)
        return global_names

    def _copy_attributes(self) -> bool:
        """Returns whether any were new, as these may bring further objects and names."""
        any_new = False
        for number, (owner, copy, tried) in enumerate(list(self._owners)):
            for name in sorted(self._attribute_names - tried):
                any_new = True
                tried.add(name)
                if (found := _look_up(owner, name)) is not UNBOUND:
                    self._note("attribute", number, name, type(found) is Property)
                    if type(found) is Property:
                        copy.attributes[name] = Property(self._copy(found.getter))
                    else:
                        copy.attributes[name] = self._copy(found)
        return any_new


def _look_up(owner: object, name: str) -> object:
    """An attribute, without running any of the user's code; or UNBOUND."""
    if name == "__call__":  # Python seeks it in the class alone
        method = inspect.getattr_static(type(owner), name, None)
        return MethodType(method, owner) if type(method) is FunctionType else UNBOUND
    if type(owner) is ModuleType:
        return vars(owner).get(name, UNBOUND)
    if isinstance(owner, enum.EnumType) and name in owner.__members__:
        return owner.__members__[name]
    found = inspect.getattr_static(owner, name, UNBOUND)
    if type(found) is property and found is inspect.getattr_static(type(owner), name, None):
        return Property(found.fget)
    is_of_an_enum = name in ("name", "value") and found is vars(enum.Enum)[name]
    if is_of_an_enum or type(found) in _PLAIN_DESCRIPTORS:
        return getattr(owner, name, UNBOUND)
    return UNBOUND if hasattr(type(found), "__get__") else found


def _is_unchanging(value: object) -> bool:
    """Whether it needs no copy. A NaN does not count: containers tell them apart by identity."""
    if type(value) is range:
        return max(abs(value.start), abs(value.stop), abs(value.step)) < 2**61
    if type(value) in _SCALARS:
        return bool(value == value)
    if type(value) is BuiltinFunctionType:
        return type(value.__self__) is ModuleType
    if type(value) is type:
        return not value.__flags__ & _HEAP_TYPE
    return value is UNBOUND or value is np.argmax or value is np.argmin or type(value) is Marker


def _spelled_out(value: Any) -> object:
    if isinstance(value, np.generic):
        return value.tobytes()
    if callable(value) and type(value) is not Marker:
        return value.__module__, value.__qualname__
    return "unbound" if value is UNBOUND else value


def _facts(copy: object) -> tuple[object, ...]:
    return (copy.name, copy.is_plain, copy.reason) if isinstance(copy, Object) else ()


def _in_order(items: Iterable[object]) -> list[object]:
    """A set's own order would change the digest from run to run."""
    return sorted(items, key=lambda item: repr(item) if type(item) in _SCALARS else "")


def _is_key(copy: object) -> bool:
    """Whether a search by == finds just what one by its hash does."""
    if type(copy) is tuple:
        return all(map(_is_key, copy))
    if isinstance(copy, Object):
        return copy.is_plain
    return type(copy) in _SCALARS - {np.float32}


def _is_plain(value: object) -> bool:
    kind = type(value)
    special = ("__eq__", "__ne__", "__bool__", "__len__")
    return kind.__hash__ is not None and not any(
        name in vars(base) for base in kind.__mro__[:-1] for name in special
    )


def _is_of_a_library(function: FunctionType) -> bool:
    return str(function.__module__).partition(".")[0] in _LIBRARIES


def _name_of(value: Any) -> str:
    has_its_own = type(value) in (FunctionType, BuiltinFunctionType, ModuleType, np.ufunc)
    of_numpy = type(value) is type(np.argmax)
    return str(
        (value if has_its_own or of_numpy or isinstance(value, type) else type(value)).__name__
    )


def _why_not_plain(value: Any) -> str:
    if type(value).__name__ != "CPUDispatcher":
        return ""
    return (
        f"{value.__name__}() is numba's, which takes a strategy whole only if `first` and `second` "
        "are both @numba.njit"
    )


def _meaning_of(code: CodeType) -> tuple[object, ...]:
    """All of a code object but its file, its first line and the code inside it."""
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    lines = [(start, line and line - code.co_firstlineno) for start, _, line in code.co_lines()]
    constants = [_constant_of_code(constant) for constant in code.co_consts]
    return code.co_code, code.co_exceptiontable, names, signature, lines, constants


def _constant_of_code(constant: object) -> object:
    if isinstance(constant, frozenset):
        return "frozenset", sorted(map(repr, constant))
    return "code" if isinstance(constant, CodeType) else repr(constant)
