"""The compiler's types and values.

A value's type is all that is known of it while compiling. Its machine words hold the rest:

    Type       Words
    Constant   none
    Number     the number; and if it may have overflowed, whether it has
    RecordType     those of each field
    Items      an address
    Array      an address, and the size along each axis
    Address    an address
    Union      a tag, and those of each option
"""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bench.kernel.jit.code import Word
from bench.kernel.python.snapshot import NUMPY_CLASSES, Object, Place

PythonClass: TypeAlias = type
Path: TypeAlias = tuple[Hashable, ...]
"""The calls, statements and cases that lead to a spot in the code. Every pass finds the same."""

WHOLE_CLASSES = (int, *(np.dtype(f"{sign}{size}").type for sign in "iu" for size in (1, 2, 4, 8)))
TRUTH_CLASSES = (bool, np.bool_)
REAL_CLASSES = (float, np.float32, np.float64)
UNBOUNDED = 1000
"""The width of a number of which nothing is known."""


class Refusal(Exception):
    """Python must run this strategy. A `mistake` would fail in Python too."""

    def __init__(self, reason: str, mistake: bool = False) -> None:
        super().__init__(reason)
        self.mistake = mistake
        self.place: Place | None = None


class TooComplex(Exception):
    """Compiling would take too long. Unlike a Refusal, it ends the attempt at once."""


class Unreachable(Exception):
    """The code being written can never go on from here."""


@dataclass(frozen=True, eq=False)
class Constant:
    """A Python object that is known while compiling."""

    value: object

    def _key(self) -> object:
        if isinstance(self.value, float | np.generic):
            return type(self.value), repr(self.value)  # tells -0.0 from 0.0
        if isinstance(self.value, int | str):
            return type(self.value), self.value
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


@dataclass(frozen=True)
class Number:
    """A truth value, a whole number or a float, of Python or of numpy."""

    python_class: PythonClass
    exact: bool = True
    """It cannot have overflowed. If it has, its low bits are still right, as `&` needs them."""
    natural: bool = False
    """It is exact, and never negative."""
    width: int = UNBOUNDED
    """It is from -2 ** width up to below 2 ** width. Sums of narrow numbers cannot overflow."""


class RecordKind(enum.Enum):
    """What a record stands for. The value names it in messages; the comment lists its fields."""

    TUPLE = "tuple"  # the items
    RANGE = "range"  # start, step, length
    SLICE = "slice"  # start, stop, step
    EACH = "each"  # the set of cards
    BIN = "bin"  # the number
    VIEW = "View"  # the kernel's state, the lane, which card of the guess
    SEEN_AT = "seen_at"  # the View, the length
    METHOD = "method"  # its name, its owner
    CLOSURE = "function"  # a tuple of the defaults, then each captured variable
    ENUMERATE = "enumerate"  # the sequence, the first number
    ZIP = "zip"  # the sequences
    REVERSED = "reversed"  # the sequence
    GENERATOR = "generator"  # a list of all that it yields
    KEYS = "dict_keys"  # the dict
    VALUES = "dict_values"  # the dict
    ENTRIES = "dict_items"  # the dict
    LOOP = "loop"  # the sequence, the address of how far the loop has got
    STEP = "next"  # the sequence, the index, whether that is in range
    VARIABLES = "variables"  # those that are live at a jump


ITERATORS = (
    RecordKind.ENUMERATE,
    RecordKind.ZIP,
    RecordKind.REVERSED,
    RecordKind.GENERATOR,
    RecordKind.KEYS,
    RecordKind.VALUES,
    RecordKind.ENTRIES,
)
"""Python reads these lazily, so they compile only where they are used at once, and not kept."""
_RECORD_CLASSES: dict[RecordKind, PythonClass] = {RecordKind.TUPLE: tuple, RecordKind.RANGE: range}
"""The records that mix with constants and lists of the same class."""


@dataclass(frozen=True)
class InnerFunction:
    """The code of a closure, and the global names that it sees."""

    code: CodeType
    namespace: dict[str, object] = dataclasses.field(compare=False, repr=False)
    namespace_id: int


@dataclass(frozen=True)
class RecordType:
    """A fixed number of values."""

    kind: RecordKind
    fields: tuple[Type, ...]
    function: InnerFunction | None = None
    """Set for a closure."""


class Site(NamedTuple):
    """Where a container comes from: the code that makes it, or else the id of a constant."""

    python_class: PythonClass
    path: Path = ()
    constant_id: int | None = None


@dataclass(frozen=True)
class Items:
    """A list, tuple, dict or set of any length, from one of `sites`."""

    python_class: PythonClass
    sites: frozenset[Site]


@dataclass(frozen=True)
class Array:
    """A numpy array of numbers of one class; or, if that is `int`, a strategy's notes."""

    item_class: PythonClass
    axes: int

    @property
    def is_notes(self) -> bool:
        return self.item_class is int


@dataclass(frozen=True)
class Address:
    """A pointer of the compiler's own, which a strategy never sees."""


@dataclass(frozen=True)
class Union:
    """A value whose type depends on the way that the code has taken."""

    options: tuple[Type, ...]


Type: TypeAlias = Constant | Number | RecordType | Items | Array | Address | Union


class Value(NamedTuple):
    """A type and its machine words. A property that suits only some types fails on the others."""

    type: Type
    words: tuple[Word, ...] = ()

    @property
    def word(self) -> Word:
        """The first word: a number's bits, an address, or a union's tag."""
        return self.words[0]

    @property
    def is_constant(self) -> bool:
        return isinstance(self.type, Constant)

    @property
    def constant(self) -> Any:
        assert isinstance(self.type, Constant)
        return self.type.value

    @property
    def number(self) -> Number:
        assert isinstance(self.type, Number)
        return self.type

    @property
    def python_class(self) -> PythonClass:
        """Its class in Python; `object` where only its record's kind tells what it is."""
        match self.type:
            case Constant():
                return type(self.type.value)
            case Number() | Items():
                return self.type.python_class
            case Array():
                return list if self.type.is_notes else np.ndarray
            case RecordType():
                return _RECORD_CLASSES.get(self.type.kind, object)
        raise AssertionError(f"{self.type} has no one class")

    @property
    def inner_function(self) -> InnerFunction | None:
        return self.type.function if isinstance(self.type, RecordType) else None

    @property
    def fields(self) -> list[Value]:
        assert isinstance(self.type, RecordType)
        return _share_out(self.type.fields, self.words)

    @property
    def options(self) -> list[Value]:
        """A union's options. Any other value is its own only option."""
        if isinstance(self.type, Union):
            return _share_out(self.type.options, self.words[1:])
        return [self]

    def is_a(self, *kinds: RecordKind) -> bool:
        return isinstance(self.type, RecordType) and self.type.kind in kinds

    def parts(self) -> Iterator[Value]:
        """Itself, and its fields and options at every depth."""
        yield self
        if isinstance(self.type, RecordType | Union):
            for part in self.fields if isinstance(self.type, RecordType) else self.options:
                yield from part.parts()

    def holds(self, *kinds: RecordKind) -> bool:
        return any(part.is_a(*kinds) for part in self.parts())


def _share_out(types: Iterable[Type], words: tuple[Word, ...]) -> list[Value]:
    values = []
    start = 0
    for value_type in types:
        stop = start + _word_count(value_type)
        values.append(Value(value_type, words[start:stop]))
        start = stop
    return values


def _word_count(value_type: Type) -> int:
    match value_type:
        case Constant():
            return 0
        case Number():
            return 1 if value_type.exact else 2
        case RecordType():
            return sum(map(_word_count, value_type.fields))
        case Items() | Address():
            return 1
        case Array():
            return 1 + value_type.axes
        case Union():
            return 1 + sum(map(_word_count, value_type.options))


def words_of(values: Iterable[Value]) -> tuple[Word, ...]:
    return tuple(word for value in values for word in value.words)


def constant(value: object) -> Value:
    return Value(Constant(value))


def record(kind: RecordKind, *fields: Value, function: InnerFunction | None = None) -> Value:
    field_types = tuple(field.type for field in fields)
    return Value(RecordType(kind, field_types, function), words_of(fields))


def tuple_of(*items: Value) -> Value:
    return record(RecordKind.TUPLE, *items)


def family(value_type: Type) -> Hashable:
    """What types must share to be joined into one. Those of several families make a union."""
    match value_type:
        case Number() | Items():
            return type(value_type), value_type.python_class
        case RecordType():
            return value_type.kind, value_type.function, len(value_type.fields)
    return value_type


def number_class(value: object) -> PythonClass | None:
    """The class of a number that the compiler has; None for anything else."""
    found = np.dtype(value.dtype.str).type if isinstance(value, np.generic) else type(value)
    return found if found in NUMPY_CLASSES or found in (bool, int, float) else None


def name_of(value: Value) -> str:
    """What a message calls a value."""
    if isinstance(value.type, RecordType):
        return value.type.kind.value
    if value.is_constant and isinstance(value.constant, Object):
        return value.constant.name
    if value.is_constant and hasattr(value.constant, "__name__"):
        return str(value.constant.__name__)
    return value.python_class.__name__


def unusable(value: Value, reason: str) -> Refusal:
    """A refusal of a value, for that reason unless the snapshot has a better one."""
    if value.is_constant and isinstance(value.constant, Object):
        return Refusal(value.constant.reason or reason)
    return Refusal(reason)
