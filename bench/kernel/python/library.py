"""Python's built-in functions and methods, written in the Python that the kernel compiles.

These are compiled into strategies, and never called. Raising is a doubt: Python then decides.
"""

import math
import sys
from typing import Any

import numpy as np

NOTHING: Any = object()
_COMPENSATED_SUM = sys.version_info >= (3, 12)


def primitive(name: str) -> Any:
    """A marker, under which `primitives` files the code."""
    return type(name, (), {})


length, item, entry = primitive("length"), primitive("item"), primitive("entry")
new, append, put = primitive("new"), primitive("append"), primitive("put")
shorten, kind_of, element_kind = (
    primitive("shorten"),
    primitive("kind_of"),
    primitive("element_kind"),
)
rint, multiply_add, find_key = primitive("rint"), primitive("multiply_add"), primitive("find_key")
check_order = primitive("check_order")


def never() -> bool:
    return False


# Numbers.


def natural_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError
    result = 1
    while exponent:
        result *= base if exponent & 1 else 1
        base, exponent = base * base, exponent >> 1
    return result


def power(base: int, exponent: int) -> Any:
    return natural_power(base, exponent) if exponent >= 0 else float(base) ** float(exponent)


def power_of_two(exponent: int) -> Any:
    return 1 << exponent if exponent >= 0 else 2.0 ** float(exponent)


def float_divmod(a: float, b: float) -> tuple[float, float]:
    """Python's remainder has the divisor's sign, and its quotient is the whole number to match."""
    remainder = math.fmod(a, b)
    quotient = (a - remainder) / b
    if remainder == 0:
        remainder = math.copysign(0.0, b)
    elif (remainder < 0) != (b < 0):
        remainder, quotient = remainder + b, quotient - 1.0
    return rint(quotient) if quotient else math.copysign(0.0, a / b), remainder


def round_(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return (
            int(rint(number)) if issubclass(kind_of(number), (float, np.floating)) else int(number)
        )
    if not 0 <= ndigits <= 15 or kind_of(number) is np.float32:
        raise ValueError
    if not issubclass(kind_of(number), float):
        return +number
    scale = float(natural_power(10, ndigits))
    scaled = float(number) * scale
    nearest = rint(scaled)
    if not abs(scaled) < 2.0**52:
        raise ValueError
    if kind_of(number) is float and abs(scaled - nearest) == 0.5:  # a tie, or rounded into one?
        error = multiply_add(number, scale, -scaled)
        nearest = scaled + math.copysign(0.5, error) if error else nearest
    return kind_of(number)(nearest / scale)


def divmod_(a: Any, b: Any) -> Any:
    return a // b, a % b


def log(number: Any, base: Any) -> float:
    return math.log(number) / math.log(base)


def gcd(a: int, b: int) -> int:
    a, b = abs(a | 0), abs(b | 0)
    while b:
        a, b = b, a % b
    return int(a)


def isqrt(number: int) -> int:
    number = int(number | 0)
    root = int(math.sqrt(number))
    return root - (root * root > number)


def comb(n: int, k: int) -> int:
    if n < 0 or k < 0:
        raise ValueError
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        ways = ways * (int(n) - taken) // (taken + 1)
    return ways


def factorial(n: int) -> int:
    if n < 0:
        raise ValueError
    return int(product(range(1, n + 1)))


def isnan(number: float) -> bool:
    return float(number) != float(number)


def isinf(number: float) -> bool:
    return abs(float(number)) == math.inf


def isfinite(number: float) -> bool:
    return abs(float(number)) < math.inf


def isclose(a: float, b: float, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    if not (isfinite(a) and isfinite(b)) or rel_tol < 0 or abs_tol < 0:
        raise ValueError
    return bool(abs(float(a) - float(b)) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def degrees(angle: float) -> float:
    return float(angle) * (180 / math.pi)


def radians(angle: float) -> float:
    return float(angle) * (math.pi / 180)


def nth_card(cards: int, index: int) -> int:
    for _ in range(index):
        cards &= cards - 1
    return cards & -cards


# Any sequence. `length` and `item` also read a set, whose order does not matter to these.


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


def sorted_(items: Any, key: Any = None, reverse: bool = False) -> Any:
    if key is not None:
        check_order(items)
    result = copy_as(list, items)
    sort(result, key, reverse)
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


# Lists.


def extend_by(items: Any, more: Any) -> Any:
    check_order(more)
    for index in range(length(more)):
        append(items, item(more, index))
    return items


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


# Sets and dicts, searched item by item.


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


def entries(table: Any) -> Any:
    return [entry(table, index) for index in range(length(table))]


def values(table: Any) -> Any:
    return [entry(table, index)[1] for index in range(length(table))]


def find_by_table(indices: Any, lowest: int, key: int) -> int:
    offset = int(key) - lowest
    return int(indices[offset]) if 0 <= offset < len(indices) else -1


def in_range(start: int, step: int, size: int, number: int) -> bool:
    return (number - start) % step == 0 and 0 <= (number - start) // step < size


# numpy's arrays, of one axis.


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
