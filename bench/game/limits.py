"""The limits of size, and the checks that refuse what is past them."""

import numbers
import os
import secrets

from bench.errors import InputError

MAX_PAIRS = 128
MAX_GAMES = 10**13
MAX_PAIRINGS = 20_000
MAX_SEED = 10**15 - 1  # a spreadsheet keeps 15 digits
MAX_THREADS = 1024


def whole_number(flag: str, value: object, low: int, high: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, numbers.Integral) and low <= int(value) <= high:
        return int(value)
    raise InputError(f"{flag} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def checked_games(games: int, flag: str = "--games") -> int:
    return whole_number(flag, games, 1, MAX_GAMES)


def checked_seed(seed: int | None) -> int:
    """The seed, or a new one that is short enough to retype."""
    return secrets.randbelow(10**9) if seed is None else whole_number("--seed", seed, 0, MAX_SEED)


def checked_threads(threads: int | None) -> int:
    """The number of threads; by default, one for each core that this process may use."""
    if threads is not None:
        return whole_number("--threads", threads, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
