"""numpy's functions and methods."""

from typing import Any

import numpy as np

from bench.kernel.python.library.iterables import (
    all_,
    any_,
    bisect_left,
    bisect_right,
    list_,
    product,
    sum_,
)
from bench.kernel.python.library.markers import (
    append,
    axes,
    element_kind,
    kind_of,
    length,
    new,
    put,
)
from bench.kernel.python.library.scalars import isnan, round_


def array(items: Any, dtype: Any = None) -> Any:
    if not length(items):
        raise ValueError
    kind, result = element_kind(items if dtype is None else dtype), new(np.ndarray)
    for each in items:
        append(result, kind(each))
    return result


def asarray(items: Any, dtype: Any = None) -> Any:
    same = kind_of(items) is np.ndarray and (
        dtype is None or element_kind(dtype) is element_kind(flat(items))
    )
    return items if same else array(items, dtype)


def flat(items: Any) -> Any:
    return items if axes(items) == 1 else array([each for row in items for each in flat(row)])


def flatten(items: Any) -> Any:
    return array(flat(items))


def shape_of(items: Any) -> Any:
    """A * in place of the + would make a tuple whose length is not known while compiling."""
    return (length(items),) + (() if axes(items) == 1 else shape_of(items[0]))


def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    """With several axes, it is an array of arrays."""
    if not isinstance(shape, tuple):
        return array([fill_value] * shape, dtype)
    if len(shape) == 1:
        return full(shape[0], fill_value, dtype)
    if shape[0] <= 0:
        raise ValueError
    rows = new(np.ndarray)
    for _ in range(shape[0]):
        append(rows, full(shape[1:], fill_value, dtype))
    return rows


def zeros_like(items: Any) -> Any:
    return zeros(shape_of(items), element_kind(flat(items)))


def zeros(shape: Any, dtype: Any = float) -> Any:
    return full(shape, 0, dtype)


def ones(shape: Any, dtype: Any = float) -> Any:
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
    return array_sum(list_(flatten(items)))


def mean(items: Any) -> Any:
    items = flat(items)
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
    return _place_of(True, flat(items))


def argmin(items: Any) -> Any:
    return _place_of(False, flat(items))


def array_max(items: Any) -> Any:
    items = flat(items)
    return element_kind(items)(items[argmax(items)])


def array_min(items: Any) -> Any:
    items = flat(items)
    return element_kind(items)(items[argmin(items)])


def array_any(items: Any) -> Any:
    return np.bool_(any_(flatten(items)))


def array_all(items: Any) -> Any:
    return np.bool_(all_(flatten(items)))


def count_nonzero(items: Any) -> Any:
    return np.int64(length([1 for each in flatten(items) if each]))


def cumsum(items: Any) -> Any:
    total, sums = numpy_sum([items[0]]) * 0, []
    for each in items:
        sums.append(total := total + each)
    return array(sums)


def searchsorted(items: Any, value: Any, side: str = "left") -> Any:
    return np.int64(bisect_left(items, value) if side == "left" else bisect_right(items, value))


def _check_rising(items: Any) -> None:
    for index in range(1, length(items)):
        if not items[index - 1] < items[index]:
            raise ValueError


def digitize(number: Any, bins: Any) -> Any:
    _check_rising(bins)
    return searchsorted(bins, float(number), "right")


def interp(number: Any, xs: Any, ys: Any) -> Any:
    _check_rising(xs)
    if length(xs) != length(ys) or isnan(number):
        raise ValueError
    at = bisect_right(xs, number) - 1
    if not 0 <= at < length(xs) - 1:
        return np.float64(ys[max(at, 0)])
    slope = (float(ys[at + 1]) - float(ys[at])) / (float(xs[at + 1]) - float(xs[at]))
    return np.float64(slope * (float(number) - float(xs[at])) + float(ys[at]))


def argsort(items: Any, kind: Any = None) -> Any:
    """Only a stable sort has one answer where items are equal."""
    order = sorted(range(length(items)), key=lambda index: items[index])
    if kind != "stable":
        _check_rising([items[index] for index in order])
    return array(order)


def array_sorted(items: Any) -> Any:
    return array(sorted(array(items)))


def variance(items: Any) -> Any:
    deviations = flatten(items) - mean(items)
    return mean(deviations * deviations)


def std(items: Any) -> Any:
    return np.sqrt(variance(items))


def array_product(items: Any) -> Any:
    return product(flatten(items), kind_of(numpy_sum(items))(1))


def _element(items: Any, index: int, size: int) -> Any:
    if kind_of(items) is not np.ndarray:
        return items
    if length(items) != size:
        raise ValueError
    return items[index]


def where(condition: Any, then: Any, otherwise: Any) -> Any:
    if kind_of(condition) is not np.ndarray:
        return kind_of(np.add(then, otherwise))(then if condition else otherwise)
    size = length(condition)
    return array(
        [
            where(condition[at], _element(then, at, size), _element(otherwise, at, size))
            for at in range(size)
        ]
    )


def numpy_round(number: Any, decimals: int = 0) -> Any:
    if kind_of(number) is np.ndarray:
        return array([numpy_round(each, decimals) for each in number])
    return round_(array([number])[0], decimals)


def as_python(number: Any) -> Any:
    if isinstance(number, np.bool_):
        return bool(number)
    return float(number) if isinstance(number, np.floating) else int(number)


def square(number: Any) -> Any:
    return number * number


def both(one: Any, other: Any) -> bool:
    return bool(one and other)


def either(one: Any, other: Any) -> bool:
    return bool(one or other)


def minimum(a: Any, b: Any) -> Any:
    if kind_of(a) is np.ndarray or kind_of(b) is np.ndarray:
        return pairwise(minimum, a, b)
    kind = kind_of(np.add(a, b))
    return kind(a if a < b or isnan(a) else b)


def maximum(a: Any, b: Any) -> Any:
    if kind_of(a) is np.ndarray or kind_of(b) is np.ndarray:
        return pairwise(maximum, a, b)
    kind = kind_of(np.add(a, b))
    return kind(a if a > b or isnan(a) else b)


def clip(number: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(number, low), high)


def sign(number: Any) -> Any:
    if kind_of(number) is np.ndarray:
        return each_of(sign, number)
    return element_kind([number])(number if isnan(number) else int(number > 0) - int(number < 0))
