"""Functions of numbers."""

import math
from operator import index
from typing import Any

from bench.kernel.python.library.markers import is_real, rint


def natural_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError
    result = 1
    while exponent:
        result *= base if exponent & 1 else 1
        base = base * base
        exponent = exponent >> 1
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
        remainder = remainder + b
        quotient = quotient - 1.0
    return rint(quotient) if quotient else math.copysign(0.0, a / b), remainder


def round_(number: Any, /) -> int:
    return int(rint(number)) if is_real(number) else index(number)


def pow_(base: float, exponent: float, /) -> Any:
    return base**exponent


def divmod_(a: float, b: float, /) -> Any:
    return a // b, a % b


def log(number: float, base: float, /) -> float:
    return math.log(number) / math.log(base)


def gcd(a: int, b: int, /) -> int:
    a = abs(index(a))
    b = abs(index(b))
    while b:
        a, b = b, a % b
    return a


def comb(n: int, k: int, /) -> int:
    n = index(n)
    k = index(k)
    if n < 0 or k < 0:
        raise ValueError
    ways = int(k <= n)
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) // (taken + 1)
    return ways


def nth_card(cards: int, place: int) -> int:
    for _ in range(place):
        cards &= cards - 1
    return cards & -cards
