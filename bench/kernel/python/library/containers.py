"""Methods of lists, and of sets and dicts, which are searched item by item."""

from typing import Any

from bench.kernel.python.library.iterables import copy_as, extend_by, find, index_
from bench.kernel.python.library.markers import (
    NOTHING,
    append,
    check_order,
    entry,
    find_key,
    item,
    length,
    new,
    put,
    shorten,
)


def extend(items: Any, more: Any) -> None:
    extend_by(items, more)


def pop(items: Any, index: int = -1) -> Any:
    taken = items[index]
    for later in range(index % length(items) + 1, length(items)):
        put(items, later - 1, item(items, later))
    shorten(items)
    return taken


def insert(items: Any, index: int, value: Any) -> None:
    size = length(items)
    index = min(max(index + size * (index < 0), 0), size)
    append(items, value)
    for later in range(size, index, -1):
        put(items, later, item(items, later - 1))
    put(items, index, value)


def remove(items: Any, wanted: Any) -> None:
    pop(items, index_(items, wanted))


def reverse(items: Any) -> None:
    for index in range(length(items) // 2):
        items[index], items[~index] = items[~index], items[index]


def sort(items: Any, key: Any = None, reverse: bool = False) -> None:
    """By insertion, which is stable as Python's sort is. A NaN would make the two differ."""
    keys = [each if key is None else key(each) for each in items]
    for index in range(length(items)):
        moved, moved_key = items[index], keys[index]
        if moved_key != moved_key:
            raise ValueError
        while index and (keys[index - 1] < moved_key if reverse else moved_key < keys[index - 1]):
            items[index], keys[index] = items[index - 1], keys[index - 1]
            index -= 1
        items[index], keys[index] = moved, moved_key


def add(items: Any, value: Any) -> None:
    if find(items, value) < 0:
        append(items, value)


def update(items: Any, more: Any) -> None:
    for index in range(length(more)):
        add(items, item(more, index))


def set_(items: Any = ()) -> Any:
    result = new(set)
    update(result, items)
    return result


def get(table: Any, key: Any, default: Any = None) -> Any:
    index = find_key(table, key)
    return default if index < 0 else entry(table, index)[1]


def value_of(table: Any, key: Any) -> Any:
    if (index := find_key(table, key)) < 0:
        raise KeyError
    return entry(table, index)[1]


def set_value(table: Any, key: Any, value: Any) -> None:
    if (index := find(table, key)) < 0:
        append(table, (key, value))
    else:
        put(table, index, (item(table, index), value))


def setdefault(table: Any, key: Any, default: Any = None) -> Any:
    if find(table, key) < 0:
        append(table, (key, default))
    return value_of(table, key)


def pop_key(table: Any, key: Any, default: Any = NOTHING) -> Any:
    if (index := find(table, key)) < 0:
        if default is NOTHING:
            raise KeyError
        return default
    taken = entry(table, index)[1]
    for later in range(index + 1, length(table)):
        put(table, later - 1, entry(table, later))
    shorten(table)
    return taken


def entries(table: Any) -> Any:
    return [entry(table, index) for index in range(length(table))]


def values(table: Any) -> Any:
    return [entry(table, index)[1] for index in range(length(table))]


def find_by_table(indices: Any, lowest: int, key: int) -> int:
    offset = int(key) - lowest
    return int(indices[offset]) if 0 <= offset < len(indices) else -1


def in_range(start: int, step: int, size: int, number: int) -> bool:
    return (number - start) % step == 0 and 0 <= (number - start) // step < size


def sorted_(items: Any, key: Any = None, reverse: bool = False) -> Any:
    if key is not None:
        check_order(items)
    result = copy_as(list, items)
    sort(result, key, reverse)
    return result
