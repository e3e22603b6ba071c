"""Functions of any sequence. `length` and `item` also read a set, where order does not matter."""

import sys
from typing import Any

from bench.kernel.python.library.markers import (
    NOTHING,
    append,
    check_order,
    item,
    kind_of,
    length,
    new,
)
from bench.kernel.python.library.scalars import isfinite

_COMPENSATED_SUM = sys.version_info >= (3, 12)


def copy_as(kind: type, items: Any) -> Any:
    copy = new(kind)
    for index in range(length(items)):
        append(copy, item(items, index))
    return copy


def list_(items: Any = ()) -> Any:
    check_order(items)
    return copy_as(list, items)


def tuple_(items: Any = ()) -> Any:
    check_order(items)
    return copy_as(tuple, items)


def sum_(items: Any, start: Any = 0) -> Any:
    total, error = start, 0.0
    for index in range(length(items)):
        term = item(items, index)
        if kind_of(items) is set and kind_of(term) is float:
            raise ValueError  # its rounding would depend on the order
        if _COMPENSATED_SUM and kind_of(total) is float and kind_of(term) is float:
            large, little = (total, term) if abs(total) >= abs(term) else (term, total)
            error += large - (total + term) + little
        total = total + term
    return (
        total + error
        if _COMPENSATED_SUM and kind_of(total) is float and error and isfinite(error)
        else total
    )


def product(items: Any, start: Any = 1) -> Any:
    for each in items:
        start = start * each
    return start


def _extreme(highest: bool, items: Any, key: Any, default: Any) -> Any:
    if not length(items):
        if default is NOTHING:
            raise ValueError
        return default
    if key is not None:
        check_order(items)
    best = item(items, 0)
    best_key = best if key is None else key(best)
    for index in range(1, length(items)):
        each = item(items, index)
        each_key = each if key is None else key(each)
        if each_key > best_key if highest else each_key < best_key:
            best, best_key = each, each_key
    return best


def min_(*items: Any, key: Any = None, default: Any = NOTHING) -> Any:
    if len(items) == 2 and key is None:
        return items[1] if items[1] < items[0] else items[0]
    return _extreme(False, items[0] if len(items) == 1 else items, key, default)


def max_(*items: Any, key: Any = None, default: Any = NOTHING) -> Any:
    if len(items) == 2 and key is None:
        return items[1] if items[1] > items[0] else items[0]
    return _extreme(True, items[0] if len(items) == 1 else items, key, default)


def any_(items: Any) -> bool:
    found = False
    for index in range(length(items)):
        found |= bool(item(items, index))
    return found


def all_(items: Any) -> bool:
    return not any_([not item(items, index) for index in range(length(items))])


def find(items: Any, wanted: Any) -> int:
    for index in range(length(items)):
        if item(items, index) == wanted:
            return index
    return -1


def index_(items: Any, wanted: Any) -> int:
    if (index := find(items, wanted)) < 0:
        raise ValueError
    return index


def count_(items: Any, wanted: Any) -> int:
    return sum_([1 for each in items if each == wanted])  # type: ignore[no-any-return]


def compare(action: Any, one: Any, other: Any) -> Any:
    """Two lists or tuples: their first unequal items decide, or else their lengths."""
    for index in range(min(length(one), length(other))):
        if item(one, index) != item(other, index):
            return action(item(one, index), item(other, index))
    return action(length(one), length(other))


def joined(kind: type, one: Any, other: Any) -> Any:
    return extend_by(copy_as(kind, one), other)


def repeated(kind: type, items: Any, times: int) -> Any:
    result = new(kind)
    for _ in range(times):
        extend_by(result, items)
    return result


def sliced(kind: type, items: Any, start: Any, stop: Any, step: Any) -> Any:
    size, step, result = length(items), 1 if step is None else step, new(kind)
    first, last = (0, size) if step > 0 else (size - 1, -1)
    low, high = min(first, last), max(first, last)
    first = first if start is None else min(max(start + size * (start < 0), low), high)
    last = last if stop is None else min(max(stop + size * (stop < 0), low), high)
    for index in range(first, last, step):
        append(result, item(items, index))
    return result


def map_(function: Any, items: Any) -> Any:
    return (function(each) for each in items)


def filter_(function: Any, items: Any) -> Any:
    return (each for each in items if (each if function is None else function(each)))


def next_(items: Any, default: Any = NOTHING) -> Any:
    if kind_of(items) not in (map, zip, enumerate, reversed):
        raise TypeError
    if length(items):
        return item(items, 0)
    if default is NOTHING:
        raise StopIteration
    return default


def factorial(n: int) -> int:
    if n < 0:
        raise ValueError
    return int(product(range(1, n + 1)))


def extend_by(items: Any, more: Any) -> Any:
    check_order(more)
    for index in range(length(more)):
        append(items, item(more, index))
    return items


def reduce(function: Any, items: Any, initial: Any = NOTHING) -> Any:
    rest = list_(items)
    total = rest[0] if initial is NOTHING else initial
    for index in range(initial is NOTHING, length(rest)):
        total = function(total, rest[index])
    return total


def bisect_right(items: Any, value: Any) -> int:
    low, high = 0, length(items)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if value < items[middle] else (middle + 1, high)
    return low


def bisect_left(items: Any, value: Any) -> int:
    low, high = 0, length(items)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if items[middle] < value else (low, middle)
    return low
