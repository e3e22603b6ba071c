"""Walk all that a strategy's functions can reach, from the live objects and not from files."""

import contextlib
import dataclasses
import dis
import enum
import functools
import hashlib
import importlib.util
import inspect
import os
import random
import re
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from strategies.fingerprints.stored_fields import stored_fields
from strategies.origins import is_users_class, is_users_file, is_users_module
from strategies.source_text import code_objects
from strategies.strategy import Strategy

_SCALARS = frozenset([type(None), bool, int, float, complex, str, bytes])
_READ_ANY_ATTRIBUTE = {"getattr", "attrgetter", "vars", "__dict__", "eval", "exec"}
_READ_ANY_GLOBAL = {"globals", "eval", "exec"}
_LIBRARIES = sys.stdlib_module_names | {"strategies", "numpy", "numba", ""}
_OF_IPYTHON = {"In", "Out", "exit", "quit", "get_ipython", "_dh", "_ih", "_oh"}
_NO_VARIABLES: dict[str, str] = {}
"""The environment, of which no value is followed: it may hold a secret."""
_METHOD_KINDS = (staticmethod, classmethod)
_NUMBA_OPTIONS = ("fastmath", "error_model", "forceobj", "parallel")

Parts = tuple[object, ...]


def cell_contents(cell: CellType, empty: object = None) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return empty


class Reach:
    """A walk over all that a strategy's functions can reach.

    Libraries count by name alone, but the objects that they have made count whole.
    """

    def __init__(self, functions: Iterable[object], *values: object) -> None:
        functions = list(functions)
        self.facts: list[Any] = []
        """Plain values and code objects, which together decide what the functions do."""
        self.modules: set[ModuleType] = set()
        self.functions: list[FunctionType] = []
        """Both are the user's own."""
        self.numba_objects: list[Any] = []
        self.generators: list[object] = []
        """Those of random numbers that have a state."""
        self.sets: list[set[Any] | frozenset[Any]] = []
        self._packages = set(map(package_of, functions)) - _LIBRARIES
        self._waiting: deque[Any] = deque([functions, values])
        self._visited: dict[int, tuple[int, object]] = {}
        """By id: a number, and the object, whose id must not be used again."""
        self.names: set[str] = set()
        self._namespaces: list[tuple[Any, set[str]]] = []
        while self._waiting:
            while self._waiting:
                self._visit(self._waiting.popleft())
            self._open_namespaces()

    @property
    def objects(self) -> list[object]:
        """All that it has met, but for plain values."""
        return [value for _, value in self._visited.values()]

    @property
    def variables(self) -> set[str]:
        """The variables of the environment that the functions may read."""
        reads_any = any(namespace is _NO_VARIABLES for namespace, _ in self._namespaces)
        return self.names & set(os.environ) if reads_any else set()

    def _visit(self, value: object) -> None:
        if type(value) in _SCALARS or _is_flat_tuple(value):
            self.facts.append(value)
        elif id(value) in self._visited:
            self.facts.append(["again", self._visited[id(value)][0]])
        elif isinstance(value, CodeType):
            self.facts.append(value)
        else:
            self._visited[id(value)] = len(self._visited), value
            parts = self._parts(value)
            self.facts.append([len(parts)])
            self._waiting.extend(parts)

    def _open_namespaces(self) -> None:
        """Follow the names in the user's modules that have been reached.

        Any function may read from a module that another has passed to it.
        """
        for number, (namespace, taken) in enumerate(self._namespaces):
            wanted = self.names & namespace.keys()
            if self.names & _READ_ANY_ATTRIBUTE:
                wanted |= _own_names(namespace)
            for name in sorted(wanted - taken):
                self._waiting.extend((number, name, namespace[name]))
            taken |= wanted

    def _parts(self, value: Any) -> Parts:
        kind = type(value)
        if kind in (list, tuple):
            return kind.__name__, *value
        if kind in (set, frozenset):
            self.sets.append(value)
            return "set", *sorted(value, key=repr)
        if kind is dict:
            return "dict", *value, *value.values()
        if kind is FunctionType:
            return self._parts_of_function(value)
        if isinstance(value, ModuleType):
            return self._parts_of_module(value)
        if isinstance(value, type):
            return self._parts_of_class(value)
        if value is os.environ:
            self._namespaces.append((_NO_VARIABLES, set()))  # stored fingerprints count it
            return ("environ",)
        if package_of(kind) == "numba":
            self.numba_objects.append(value)
            return _parts_of_numbas(value)
        if _is_generator(value):
            if not isinstance(value, random.SystemRandom):
                self.generators.append(value)
            return (kind,)  # games repeat only if it is seeded anew
        return _parts_of_object(value)

    def is_own(self, thing: Any) -> bool:
        """Whether a module, class or function is the user's own.

        An installed package counts as the user's own if the strategy comes from it.
        """
        if package_of(thing) in self._packages:
            return True
        if isinstance(thing, ModuleType):
            return is_users_module(thing)
        if isinstance(thing, type):
            return is_users_class(thing)
        return isinstance(thing, FunctionType) and is_users_file(thing.__code__.co_filename)

    def _note_module(self, module: ModuleType | None) -> None:
        if module is not None and is_users_module(module):
            self.modules.add(module)

    def _parts_of_function(self, function: FunctionType) -> Parts:
        captured = [cell_contents(cell) for cell in function.__closure__ or ()]
        if not self.is_own(function):
            return function.__qualname__, captured
        self._note_module(sys.modules.get(function.__module__))
        self.functions.append(function)
        code = function.__code__
        self.names.update(_names_in(code))
        global_names = set(_operands(code, "LOAD_GLOBAL", "LOAD_NAME"))
        if global_names & _READ_ANY_GLOBAL:
            global_names |= _own_names(function.__globals__)
        namespace = function.__globals__
        read = {name: namespace[name] for name in sorted(global_names & namespace.keys())}
        imported = [_text_of_module(name) for name in _operands(code, "IMPORT_NAME")]
        defaults = function.__defaults__, function.__kwdefaults__
        return code, defaults, captured, read, imported, dict(vars(function))

    def _parts_of_module(self, module: ModuleType) -> Parts:
        self._note_module(module)
        if self.is_own(module):
            self._namespaces.append((vars(module), set()))
        return (module.__name__, os.environ) if module is os else (module.__name__,)

    def _parts_of_class(self, kind: type) -> Parts:
        if not self.is_own(kind):
            return (kind.__name__,)
        self._note_module(sys.modules.get(kind.__module__))
        members = {name: member for name, member in vars(kind).items() if _is_written(kind, name)}
        generated: object = None
        if isinstance(kind, enum.EnumType):
            generated = dict(kind.__members__)
        elif dataclasses.is_dataclass(kind):
            generated = [_parts_of_field(field) for field in dataclasses.fields(kind)]
        return kind.__name__, type(kind), list(kind.__bases__), members, generated


def _is_flat_tuple(value: object) -> bool:
    return type(value) is tuple and _SCALARS.issuperset(map(type, value))


def _is_generator(value: object) -> bool:
    of_numpy = str(type(value).__module__).startswith("numpy.random")
    return of_numpy or isinstance(value, random.Random)


def package_of(thing: object) -> str:
    if isinstance(thing, FunctionType):  # its own `__module__` may be that of what it wraps
        name = thing.__globals__.get("__name__")
    elif isinstance(thing, ModuleType):
        name = thing.__name__
    else:
        name = getattr(thing, "__module__", None)
    return str(name or "").partition(".")[0]


def _operands(outer: CodeType, *opnames: str) -> Iterator[str]:
    for code in code_objects(outer):
        for instruction in dis.get_instructions(code):
            if instruction.opname in opnames:
                yield instruction.argval


def _names_in(outer: CodeType) -> Iterator[str]:
    """The names that a function's code uses.

    Its texts count too, as they may name an attribute or a variable of the environment.
    """
    for code in code_objects(outer):
        yield from code.co_names
        yield from (constant for constant in code.co_consts if isinstance(constant, str))


def _own_names(namespace: dict[str, Any]) -> set[str]:
    """A namespace without the names that Python and IPython put there."""
    return {name for name in namespace if not re.match(r"__|_i*\d*$", name)} - _OF_IPYTHON


def _text_of_module(name: str) -> bytes | None:
    """The text of a user's module that a function imports, whether or not it has done so yet."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        found = importlib.util.find_spec(name.partition(".")[0])
        if found and found.origin and is_users_file(found.origin):
            return Path(found.origin).read_bytes()
    return None


def _is_written(kind: type, name: str) -> bool:
    """Whether the user wrote a class's member. Python adds its own, and others in each version."""
    member = vars(kind)[name]
    function = getattr(member, "__func__", member) if type(member) in _METHOD_KINDS else member
    if isinstance(function, FunctionType):
        code = getattr(inspect.unwrap(function), "__code__", function.__code__)
        is_generated = code.co_filename == "<string>" and name.startswith("__")
        is_inherited = package_of(function) in sys.stdlib_module_names
        return not (is_generated or is_inherited or name.startswith("__annotate"))
    if isinstance(kind, enum.EnumType) and name in kind.__members__:
        return False
    return not (name.startswith("_") and name.endswith("_"))


def _parts_of_field(field: dataclasses.Field[object]) -> Parts:
    defaults = field.default, field.default_factory
    given = [default for default in defaults if default is not dataclasses.MISSING]
    return field.name, field.compare, given


def _parts_of_numbas(value: Any) -> Parts:
    if not hasattr(value, "py_func"):
        return (value.__wrapped__,) if hasattr(value, "__wrapped__") else _parts_of_object(value)
    options = [repr(value.targetoptions.get(name)) for name in _NUMBA_OPTIONS]
    declared = [] if value._can_compile else value.nopython_signatures
    return value.py_func, options, str(declared), str(value.locals)


def _parts_of_object(value: Any) -> Parts:
    kind = type(value)
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        content = hashlib.sha256(value.tobytes()).digest()
        return kind, str(value.dtype.descr), value.shape, content, getattr(value, "mask", None)
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, functools.cached_property):
        return (value.func,)
    if kind in _METHOD_KINDS or kind is type(functools.cache(len)):
        return kind, value.__wrapped__
    if isinstance(value, enum.Enum):
        own = {name: field for name, field in vars(value).items() if not name.endswith("_")}
        return kind, value.name, value.value, own
    return kind, _state_of(value)


def _state_of(value: Any) -> Any:
    """What pickle would keep, which has slots and the insides of other libraries' objects."""
    if is_users_class(type(value)):  # its own methods for pickling may leave something out
        base = next(base for base in type(value).__mro__ if not is_users_class(base))
        if base in (object, tuple):
            return object.__getstate__(value), [*tuple.__iter__(value)] if base is tuple else None
    if isinstance(value, MappingProxyType | np.lib.npyio.NpzFile):
        return dict(value)
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # any object may refuse, in its own way
        return getattr(value, "__dict__", None)
    if isinstance(recipe, str):
        return recipe
    parts = [*recipe[1:3], *(list(items or ()) for items in recipe[3:5])]
    if isinstance(value, Strategy):
        parts[1] = stored_fields(value)
    return parts
