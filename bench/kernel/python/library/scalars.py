"""Functions of numbers."""

import math
import sys
from typing import Any

import numpy as np

from bench.kernel.python.library.markers import kind_of, multiply_add, rint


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
    if kind_of(number) is int and ndigits < 0:
        tens, rest = divmod(number, unit := natural_power(10, -ndigits))
        return (tens + (2 * rest + tens % 2 > unit)) * unit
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


def pow_(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if exp < 0:
        raise ValueError
    result, base = 1 % (mod | 0), (base | 0) % mod
    while exp:
        result = result * base % mod if exp & 1 else result
        base, exp = base * base % mod, exp >> 1
    return result


def hash_(number: int) -> int:
    residue = abs(int(number | 0)) % sys.hash_info.modulus
    return residue if number >= 0 else -2 if residue == 1 else -residue


def ldexp(number: float, exponent: int) -> float:
    if not (abs(exponent | 0) < 1000 and isfinite(result := float(number) * 2.0**exponent)):
        raise ValueError
    return float(result)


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
