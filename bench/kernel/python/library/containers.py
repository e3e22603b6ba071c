"""Methods of lists, and of dicts, which are searched item by item."""

from operator import index
from typing import Any

from bench.kernel.python.library.iterables import copy_as, extend_by, index_
from bench.kernel.python.library.markers import (
    Item,
    append,
    entry,
    find_key,
    item,
    length,
    put,
    same,
    shorten,
)


def append_(items: list[Item], value: Item, /) -> None:
    append(items, value)


def extend(items: list[Item], more: list[Item], /) -> None:
    extend_by(items, more)


def pop(items: list[Item], place: int = -1, /) -> Any:
    taken = items[place]
    for later in range(index(place) % length(items) + 1, length(items)):
        put(items, later - 1, item(items, later))
    shorten(items, length(items) - 1)
    return taken


def insert(items: list[Item], place: int, value: Item, /) -> None:
    size = length(items)
    place = index(place)
    place = min(max(place + size * (place < 0), 0), size)
    append(items, value)
    for later in range(size, place, -1):
        put(items, later, item(items, later - 1))
    put(items, place, value)


def remove(items: list[Item], wanted: Item, /) -> None:
    pop(items, index_(items, wanted))


def reverse(items: list[Item], /) -> None:
    for place in range(length(items) // 2):
        items[place], items[~place] = items[~place], items[place]


def sorted_(items: list[Item], /, *, key: Any = None, reverse: bool = False) -> Any:
    """By insertion, which is stable as Python's sort is."""
    result = copy_as(list, items)
    # A generator, so that `key` may change nothing.
    keys = list(value if key is None else key(value) for value in result)  # noqa: C400
    falling = index(reverse) != 0
    for place in range(length(result)):
        moved = result[place]
        moved_key = keys[place]
        same(moved_key, moved_key)  # it bails out at a NaN, where two ways to sort differ
        while place and (keys[place - 1] < moved_key if falling else moved_key < keys[place - 1]):
            result[place] = result[place - 1]
            keys[place] = keys[place - 1]
            place -= 1
        result[place] = moved
        keys[place] = moved_key
    return result


def sort(items: list[Item], /, *, key: Any = None, reverse: bool = False) -> None:
    """As in Python, the list looks empty to `key`."""
    unsorted = copy_as(list, items)
    shorten(items, 0)
    extend_by(items, sorted_(unsorted, key=key, reverse=reverse))


def get(table: Any, key: Any, default: Any = None, /) -> Any:
    place = find_key(table, key)
    return default if place < 0 else entry(table, place)[1]


def value_of(table: Any, key: Any) -> Any:
    if (place := find_key(table, key)) < 0:
        raise KeyError
    return entry(table, place)[1]


def set_value(table: Any, key: Any, value: Item, /) -> None:
    if (place := find_key(table, key)) < 0:
        append(table, (key, value))
    else:
        put(table, place, (item(table, place), value))


def find_by_table(places: Any, lowest: int, key: int) -> int:
    offset = int(key) - lowest
    return int(places[offset]) if 0 <= offset < len(places) else -1


def in_range(start: int, step: int, size: int, number: int) -> bool:
    return (number - start) % step == 0 and 0 <= (number - start) // step < size
