"""Functions of any sequence."""

import math
import sys
from collections.abc import Sequence
from operator import index
from typing import Any

from bench.kernel.python.library.markers import (
    NOTHING,
    Item,
    append,
    as_int64,
    class_of,
    item,
    length,
    new,
    operate,
    same,
)

_COMPENSATED_SUM = sys.version_info >= (3, 12)


def copy_as(kind: type, items: Sequence[Item]) -> Any:
    return extend_by(new(kind), items)


def extend_by(items: Sequence[Item], more: Sequence[Item]) -> Any:
    for value in more:
        append(items, value)
    return items


def list_(items: Any = (), /) -> Any:
    return copy_as(list, items)


def tuple_(items: Any = (), /) -> Any:
    return copy_as(tuple, items)


def sum_(items: Sequence[float], /) -> Any:
    """From 3.12 on, Python carries the rounding error along while it adds its own floats."""
    total: Any = 0
    error = 0.0
    for term in items:
        if _COMPENSATED_SUM and class_of(total) is float and class_of(term) is float:
            large, little = (total, term) if abs(total) >= abs(term) else (term, total)
            error += large - (total + term) + little
        elif _COMPENSATED_SUM and _rounds_by_version(total, term):
            raise ValueError
        total = total + term
    if _COMPENSATED_SUM and class_of(total) is float and 0 < abs(error) < math.inf:
        return total + error
    return total


def _rounds_by_version(total: Any, term: Any) -> bool:
    if class_of(total) is float:
        return class_of(term) is not int or term != 0
    return class_of(total) is int and class_of(term) is float and abs(total) >= 2**31


def _extreme(highest: bool, items: Sequence[Item], key: Any, default: Any) -> Any:
    if not length(items):
        if default is NOTHING:
            raise ValueError
        return default
    numbered = enumerate(items)  # while an iterator is live, a key that changes the list bails out
    best = item(items, 0)
    best_key = best if key is None else key(best)
    for place in range(1, length(items)):
        _, value = item(numbered, place)
        value_key = value if key is None else key(value)
        if value_key > best_key if highest else value_key < best_key:
            best = value
            best_key = value_key
    return best


def min_(*items: Any, key: Any = None, default: Any = NOTHING) -> Any:
    if len(items) != 1 and default is not NOTHING:
        raise TypeError
    if len(items) == 2 and key is None:
        return items[1] if items[1] < items[0] else items[0]
    return _extreme(False, items[0] if len(items) == 1 else items, key, default)


def max_(*items: Any, key: Any = None, default: Any = NOTHING) -> Any:
    if len(items) != 1 and default is not NOTHING:
        raise TypeError
    if len(items) == 2 and key is None:
        return items[1] if items[1] > items[0] else items[0]
    return _extreme(True, items[0] if len(items) == 1 else items, key, default)


def any_(items: Sequence[Item], /) -> bool:
    found = False
    for value in items:
        found |= bool(value)
    return found


def all_(items: Sequence[Item], /) -> bool:
    found = True
    for value in items:
        found &= bool(value)
    return found


def find(items: Sequence[Item], wanted: Item) -> int:
    for place in range(length(items)):
        if same(item(items, place), wanted):
            return place
    return -1


def index_(items: Sequence[Item], wanted: Item, /) -> int:
    if (place := find(items, wanted)) < 0:
        raise ValueError
    return place


def count_(items: Sequence[Item], wanted: Item, /) -> int:
    found = 0
    for value in items:
        found += same(value, wanted)
    return found


def compare(action: Any, one: Sequence[Item], other: Sequence[Item]) -> Any:
    """Two lists or tuples: their first unequal items decide, or else their lengths."""
    for place in range(min(length(one), length(other))):
        if not same(item(one, place), item(other, place)):
            return operate(action, item(one, place), item(other, place))
    return operate(action, length(one), length(other))


def joined(kind: type, one: Sequence[Item], other: Sequence[Item]) -> Any:
    return extend_by(copy_as(kind, one), other)


def repeated(kind: type, items: Sequence[Item], times: int) -> Any:
    result = new(kind)
    for _ in range(times):
        extend_by(result, items)
    return result


def _bound(given: int | None, default: int, size: int, lowest: int, highest: int) -> int:
    if given is None:
        return default
    return min(max(index(given) + size * (index(given) < 0), lowest), highest)


def sliced(
    kind: type, items: Sequence[Item], start: int | None, stop: int | None, step: int | None
) -> Any:
    size = length(items)
    step = 1 if step is None else index(step)
    first, last = (0, size) if step > 0 else (size - 1, -1)
    lowest = min(first, last)
    highest = max(first, last)
    first = _bound(start, first, size, lowest, highest)
    last = _bound(stop, last, size, lowest, highest)
    result = new(kind)
    for place in range(first, last, step):
        append(result, item(items, place))
    return result


def place_of_extreme(highest: bool, row: Sequence[float]) -> Any:
    """numpy's argmax or argmin, of an array of one axis."""
    best = 0
    for place in range(length(row)):
        if not same(row[place], row[best]) and (row[place] > row[best]) == highest:
            best = place
    if not length(row):
        raise ValueError
    return as_int64(best)
