"""Type inference, to a fixed point.

A loop's variables and a list's items start with the narrowest type, which widens as more of the
code is seen. The compiler makes pass after pass, until one has widened nothing.
"""

import dataclasses
import functools
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from bench.kernel.python.values.value_types import (
    REAL_CLASSES,
    TRUTH_CLASSES,
    UNBOUNDED,
    Array,
    Constant,
    Items,
    Number,
    PythonClass,
    RecordKind,
    RecordType,
    Site,
    TooComplex,
    Type,
    Union,
    family,
    number_class,
)

_MOST_OPTIONS = 16
_LONGEST_RECORD = 4
"""A longer constant tuple becomes a table in memory."""
_WIDTHS = (8, 30, UNBOUNDED)
"""Widths grow in big steps, or a loop's counter would take a pass for every bit."""

Derived = TypeVar("Derived")


class Inference:
    """The types found so far. They outlast a pass."""

    def __init__(self, bits: int) -> None:
        self._bits = bits
        self.widened = False
        """Whether this pass has widened a type, so that its code is in vain."""
        self.types: dict[Hashable, Type] = {}
        """Of the items from each Site, and of the variables at the head of each loop."""
        self._tags: dict[Hashable, int] = {}
        self._tables: dict[Site, object] = {}
        """The constant containers, which are kept so that no other object gets their ids."""
        self._derived: dict[Hashable, tuple[object, Any]] = {}

    def tag(self, option: Type) -> int:
        """The number that stands for an option in any union."""
        return self._tags.setdefault(family(option), len(self._tags))

    def runtime_type(self, value_type: Type) -> Type:
        """The type that a constant takes when it must live in machine words."""
        if not isinstance(value_type, Constant):
            return value_type
        value: Any = value_type.value
        if python_class := number_class(value):
            return self._number_type(python_class, value)
        is_array = isinstance(value, np.ndarray) and value.ndim
        if is_array and (item_class := number_class(value.dtype.type())):
            return Array(item_class, value.ndim)
        if type(value) is range:
            fields = value.start, value.step, len(value)
            return RecordType(RecordKind.RANGE, tuple(map(Constant, fields)))
        if type(value) is tuple and len(value) <= _LONGEST_RECORD:
            return RecordType(RecordKind.TUPLE, tuple(map(Constant, value)))
        if type(value) in (list, tuple, frozenset, dict):
            return self._table_type(value)
        return value_type

    def _number_type(self, python_class: PythonClass, number: int) -> Number:
        if python_class in (*REAL_CLASSES, *TRUTH_CLASSES):
            return Number(python_class)
        length = int(number).bit_length()
        fits = length < self._bits
        is_lowest = int(number) == -(2 ** (self._bits - 1))
        return Number(
            python_class,
            exact=fits or is_lowest,
            natural=fits and bool(number >= 0),
            width=length if python_class is int and length < 62 else UNBOUNDED,
        )

    def _table_type(self, table: Collection[object]) -> Items:
        site = Site(type(table), constant_id=id(table))
        if site not in self._tables:
            self._tables[site] = table
            if entries := self.entries(table):
                self.widen(site, self.join_all(map(Constant, entries)))
        return Items(type(table), frozenset([site]))

    def entries(self, table: Collection[object]) -> list[object]:
        """A constant container's items. Those of a dict are pairs of a key and its value."""
        items = table.items() if isinstance(table, dict) else table
        return self.derived(table, "entries", lambda: list(items))

    def derived(self, origin: object, how: Hashable, make: Callable[[], Derived]) -> Derived:
        """Something made from a constant, as the same object in every pass.

        Constants are told apart by identity, so a fresh copy would never reach a fixed point.
        """
        key = how, id(origin)
        if key not in self._derived:
            self._derived[key] = origin, make()
        result: Derived
        _, result = self._derived[key]
        return result

    def interned(self, value: object) -> object:
        """The one object for all equal tuples that constant folding makes."""
        if type(value) is not tuple:
            return value
        return self.derived(None, _identity_of(value), lambda: value)

    def join(self, one: Type, other: Type) -> Type:
        """The narrowest type that holds both."""
        if one == other:
            return one
        by_family: dict[Hashable, Type] = {}
        for side in one, other:
            for option in side.options if isinstance(side, Union) else [self.runtime_type(side)]:
                relative = by_family.get(family(option))
                joined = option if relative is None else self._join_relatives(relative, option)
                by_family[family(option)] = joined
        if len(by_family) > _MOST_OPTIONS:
            raise TooComplex("a variable or a list holds too many kinds of value for the compiler")
        options = sorted(by_family.values(), key=self.tag)
        return options[0] if len(options) == 1 else Union(tuple(options))

    def join_all(self, types: Iterable[Type]) -> Type:
        return functools.reduce(self.join, types)

    def _join_relatives(self, one: Type, other: Type) -> Type:
        if isinstance(one, Number) and isinstance(other, Number):
            return _join_numbers(one, other)
        if isinstance(one, RecordType) and isinstance(other, RecordType):
            return dataclasses.replace(one, fields=tuple(map(self.join, one.fields, other.fields)))
        if isinstance(one, Items) and isinstance(other, Items) and one != other:
            both = Items(one.python_class, one.sites | other.sites)
            self.item_type(both)
            return both
        return one

    def widen(self, key: Hashable, seen: Type) -> Type:
        """Make the type under a key hold one more, and return it."""
        before = self.types.get(key)
        after = seen if before is None else self.join(before, seen)
        self.types[key] = after
        self.widened |= after != before
        return after

    def item_type(self, items: Items, *stored: Type) -> Type | None:
        """The type of a container's items, once these are stored in it. None if it stays empty.

        Lists that may meet in one variable must lay out their items alike, so all sites get it.
        """
        known = dict.fromkeys(self.types[site] for site in items.sites if site in self.types)
        if not known and not stored:
            return None
        joined = self.join_all([*known, *stored])
        by_site = [self.widen(site, joined) for site in items.sites]
        return by_site[-1]


def _join_numbers(one: Number, other: Number) -> Number:
    width = max(one.width, other.width)
    if one.width != other.width:
        width = next(step for step in _WIDTHS if width <= step)
    return Number(one.python_class, one.exact and other.exact, one.natural and other.natural, width)


def _identity_of(value: object) -> Hashable:
    return tuple(map(_identity_of, value)) if type(value) is tuple else Constant(value)
