"""What is known of a value while compiling, and the machine words that hold the rest."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bench.kernel.jit.code import Word
from bench.kernel.python.snapshot import NUMPY_KINDS, Object, Place

WHOLE_KINDS = (int, *(np.dtype(f"{sign}{size}").type for sign in "iu" for size in (1, 2, 4, 8)))
TRUTH_KINDS = (bool, np.bool_)
REAL_KINDS = (float, np.float32, np.float64)
UNBOUNDED = 1000
NARROW = 30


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
    value: Any

    def _key(self) -> Any:
        if isinstance(self.value, float | np.generic):
            return type(self.value), repr(self.value)  # tells -0.0 from 0.0
        return (
            (type(self.value), self.value) if isinstance(self.value, int | str) else id(self.value)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constant) and (
            self.value is other.value or self._key() == other._key()
        )

    def __hash__(self) -> int:
        return hash(self._key())


@dataclass(frozen=True)
class Number:
    """A whole number that is not `exact` has a second word: whether it has lost its high bits.

    Its low bits are right even then, which is all that `&` needs.
    """

    kind: type
    exact: bool = True
    natural: bool = False
    """Exact, and never negative."""
    width: int = UNBOUNDED
    """It is from -2 ** width up to below 2 ** width. Sums of narrow numbers cannot overflow."""


@dataclass(frozen=True)
class Record:
    """A fixed number of values: a tuple, a closure, or a lazy sequence such as a range."""

    kind: Any
    fields: tuple[Type, ...]


@dataclass(frozen=True)
class Closure:
    """The kind of a record that holds a function's defaults, and then its captured variables."""

    code: CodeType
    namespace: dict[str, Any] = dataclasses.field(compare=False, repr=False)
    namespace_id: int


@dataclass(frozen=True)
class Items:
    """The address of a list's length, room and items. `sites` may have made it."""

    kind: type
    sites: frozenset[Hashable]


@dataclass(frozen=True)
class Array:
    """The address of numbers, and the size along each axis. Only notes have the kind `int`."""

    kind: type
    axes: int


@dataclass(frozen=True)
class Union:
    """A tag, and the words of each option."""

    options: tuple[Type, ...]


Type: TypeAlias = Constant | Number | Record | Items | Array | Union


class Value(NamedTuple):
    type: Any
    words: tuple[Word, ...] = ()

    @property
    def is_constant(self) -> bool:
        return isinstance(self.type, Constant)

    @property
    def kind(self) -> Any:
        """Its type in Python, for a value that has no options."""
        if isinstance(self.type, Array):
            return list if self.type.kind is int else np.ndarray
        return type(self.type.value) if self.is_constant else self.type.kind

    def is_a(self, kind: Any) -> bool:
        return isinstance(self.type, Record) and self.type.kind == kind

    @property
    def fields(self) -> list[Value]:
        """Of a record, or the options of a Union."""
        is_union = isinstance(self.type, Union)
        values = []
        start = int(is_union)
        for value_type in self.type.options if is_union else self.type.fields:
            values.append(
                Value(value_type, self.words[start : (start := start + size(value_type))])
            )
        return values

    def parts(self) -> Iterator[Value]:
        """Itself, and its fields and options at every depth."""
        yield self
        if isinstance(self.type, Record | Union):
            for field in self.fields:
                yield from field.parts()

    def holds(self, *kinds: Any) -> bool:
        return any(part.is_a(kind) for part in self.parts() for kind in kinds)


def constant(value: Any) -> Value:
    return Value(Constant(value))


def record(kind: Any, *fields: Value) -> Value:
    words = tuple(word for field in fields for word in field.words)
    return Value(Record(kind, tuple(field.type for field in fields)), words)


def size(value_type: Type) -> int:
    match value_type:
        case Number():
            return 1 if value_type.exact else 2
        case Record():
            return sum(map(size, value_type.fields))
        case Array():
            return 1 + value_type.axes
        case Union():
            return 1 + sum(map(size, value_type.options))
    return int(isinstance(value_type, Items))


def family(value_type: Type) -> Hashable:
    """Types of one family join into one; those of several become options."""
    match value_type:
        case Number() | Items():
            return type(value_type), value_type.kind
        case Record():
            return value_type.kind, len(value_type.fields)
    return value_type


def number_kind(value: Any) -> type | None:
    kind = np.dtype(value.dtype.str).type if isinstance(value, np.generic) else type(value)
    return kind if kind in NUMPY_KINDS or kind in (bool, int, float) else None


def name_of(value: Value) -> str:
    """For messages."""
    if value.is_constant and isinstance(value.type.value, Object):
        return value.type.value.name
    if value.is_constant and hasattr(value.type.value, "__name__"):
        return str(value.type.value.__name__)
    kind = value.kind
    return str(getattr(kind, "__name__", kind if isinstance(kind, str) else "function"))


def unusable(value: Value, reason: str) -> Refusal:
    """For that reason, unless the snapshot has a better one."""
    thing = value.type.value if value.is_constant else None
    return Refusal((isinstance(thing, Object) and thing.obstacle) or reason)
