"""numpy's functions and methods."""

from typing import Any

import numpy as np

from bench.kernel.python.library.iterables import all_, any_, list_, sum_
from bench.kernel.python.library.markers import append, element_kind, kind_of, length, new, put
from bench.kernel.python.library.scalars import isnan


def array(items: Any, dtype: Any = None) -> Any:
    if not length(items):
        raise ValueError
    kind, result = element_kind(items if dtype is None else dtype), new(np.ndarray)
    for each in items:
        append(result, kind(each))
    return result


def full(shape: int, fill_value: Any, dtype: Any = None) -> Any:
    return array([fill_value] * shape, dtype)


def zeros(shape: int, dtype: Any = float) -> Any:
    return full(shape, 0, dtype)


def ones(shape: int, dtype: Any = float) -> Any:
    return full(shape, 1, dtype)


def arange(*bounds: int) -> Any:
    return array(range(*bounds))


def each_of(action: Any, items: Any) -> Any:
    return array([action(each) for each in items])


def pairwise(action: Any, one: Any, other: Any) -> Any:
    if kind_of(one) is not np.ndarray:
        return array([action(one, each) for each in other])
    if kind_of(other) is not np.ndarray:
        return array([action(each, other) for each in one])
    if length(one) != length(other):
        raise ValueError
    return array([action(one[index], other[index]) for index in range(length(one))])


def pairwise_in_place(action: Any, items: Any, other: Any) -> Any:
    results = pairwise(action, items, other)
    if element_kind(results) is not element_kind(items):
        raise TypeError
    for index in range(length(items)):
        put(items, index, results[index])
    return items


def set_element(items: Any, index: int, value: Any) -> None:
    put(items, index, element_kind(items)(value))


def column(table: Any, index: Any) -> Any:
    return array([row[index] for row in table])


def picked(items: Any, indices: Any) -> Any:
    if element_kind(indices) is np.bool_:
        if length(items) != length(indices):
            raise IndexError
        return array([items[index] for index in range(length(items)) if indices[index]])
    return array([items[index] for index in indices])


def array_sum(items: Any) -> Any:
    """Floats are added in numpy's order: eight running sums, and then the rest."""
    kind, size = element_kind(items), length(items)
    if not issubclass(kind, np.floating):
        wide = np.uint64 if issubclass(kind, np.unsignedinteger) else np.int64
        return sum_([wide(each) for each in items], wide(0))
    if size > 128:
        raise ValueError
    total, whole = kind(0), size - size % 8
    if whole:
        r = [sum_(items[start:whole:8], total) for start in range(8)]
        total = ((r[0] + r[1]) + (r[2] + r[3])) + ((r[4] + r[5]) + (r[6] + r[7]))
    return sum_(items[whole:], total)


def numpy_sum(items: Any) -> Any:
    return array_sum(list_(array(items)))


def mean(items: Any) -> Any:
    return numpy_sum(array(items, None if element_kind(items) is np.float32 else float)) / length(
        items
    )


def dot(one: Any, other: Any) -> Any:
    products = array(one) * array(other)
    if element_kind(products) is not np.int64 and element_kind(products) is not np.float64:
        raise TypeError
    return sum_(products)


def _place_of(highest: bool, items: Any) -> Any:
    best, kind = 0, element_kind(items)
    for index in range(length(items)):
        if isnan(each := kind(items[index])):
            return np.int64(index)
        if each > items[best] if highest else each < items[best]:
            best = index
    if not length(items):
        raise ValueError
    return np.int64(best)


def argmax(items: Any) -> Any:
    return _place_of(True, items)


def argmin(items: Any) -> Any:
    return _place_of(False, items)


def array_max(items: Any) -> Any:
    return element_kind(items)(items[argmax(items)])


def array_min(items: Any) -> Any:
    return element_kind(items)(items[argmin(items)])


def array_any(items: Any) -> Any:
    return np.bool_(any_(array(items)))


def array_all(items: Any) -> Any:
    return np.bool_(all_(array(items)))


def count_nonzero(items: Any) -> Any:
    return np.int64(length([1 for each in array(items) if each]))


def cumsum(items: Any) -> Any:
    total, sums = numpy_sum([items[0]]) * 0, []
    for each in items:
        sums.append(total := total + each)
    return array(sums)


def searchsorted(items: Any, value: Any, side: str = "left") -> Any:
    low, high = 0, length(items)
    while low < high:
        middle = (low + high) // 2
        before = items[middle] < value if side == "left" else items[middle] <= value
        low, high = (middle + 1, high) if before else (low, middle)
    return np.int64(low)


def minimum(a: Any, b: Any) -> Any:
    return array([a + b * 0, b + a * 0]).min()


def maximum(a: Any, b: Any) -> Any:
    return array([a + b * 0, b + a * 0]).max()


def clip(number: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(number, low), high)


def sign(number: Any) -> Any:
    return number if isnan(number) else element_kind([number])(int(number > 0) - int(number < 0))
