"""The limits of size, and the checks that refuse what is past them."""

import contextlib
import math
import numbers
import os
import re
import secrets
from collections.abc import Iterable, Mapping
from decimal import Decimal
from pathlib import Path

from bench.errors import InputError
from groundwork.messages import Message, Option
from groundwork.rules import BY_RANK, MAX_COLUMNS, MAX_PAIRS, MAX_PLAYERS, Rules, label_chosen_by

Count = int | str
"""A number of games, which may be written like "100k"."""

Sizes = int | str | Iterable[int]
"""A number of pairs; or several, like `range(2, 41)` or "2..40"."""

MAX_GAMES = 10**13
MAX_PAIRINGS = 20_000
MAX_SEATINGS = 2 * MAX_PAIRINGS
MAX_SEED = 10**15 - 1  # a spreadsheet keeps 15 digits
MAX_THREADS = 1024
_COUNT = re.compile(r"(-?\d{1,3}(?:,\d{3})+|-?\d+(?:_\d+)*(?:\.\d+)?(?:e\+?\d{1,2})?)([kmb]?)")
_SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


def whole_number(option: str | Message, value: object, low: int, high: int) -> int:
    """`option` is a keyword, or else the words for what the value is."""
    if isinstance(value, numbers.Real) and value % 1 == 0:
        value = math.floor(value)
    if isinstance(value, numbers.Integral) and low <= int(value) <= high:
        return int(value)
    subject = option if isinstance(option, Message) else Option(option)
    raise InputError(subject + f" must be a whole number from {low:,} to {high:,}, not {value!r}.")


def read_count(text: str) -> int | None:
    """Reads 100000, 100_000, 100,000, 1e5 and 100k alike. None if it is no whole number."""
    found = _COUNT.fullmatch(text.strip().lower()[:100])
    # "100.000" is a hundred thousand in much of the world, so it is not taken as 100.
    if not found or re.fullmatch(r"\d+\.\d{3}", found[0]):
        return None
    number = Decimal(found[1].replace(",", "")) * _SUFFIXES[found[2]]
    return int(number) if number == int(number) else None


def checked_count(option: str, value: Count, low: int, high: int) -> int:
    count = read_count(value) if isinstance(value, str) else None
    return whole_number(option, value if count is None else count, low, high)


def is_range(pairs: object) -> bool:
    return ".." in pairs if isinstance(pairs, str) else isinstance(pairs, Iterable)


def refuse_range_of_pairs(pairs: object) -> None:
    if is_range(pairs):
        raise InputError(
            Option("pairs") + " takes one number here. `bench run` and `bench exact` take a range."
        )


def _parse_range(text: str) -> range:
    """The numbers of `26`, `2..40` or `2..40..2`."""
    if found := re.fullmatch(r"(\d{1,9})(?:\.\.(\d{1,9})(?:\.\.([1-9]\d{0,8}))?)?", text.strip()):
        low, high, step = found.groups()
        if numbers := range(int(low), int(high or low) + 1, int(step or 1)):
            return numbers
    raise InputError(
        Option("pairs") + f" takes a number, or a range from low to high like 2..40; not {text!r}."
    )


def checked_tables(
    pairs: Sizes, players: int, columns: int, variants: Mapping[str, object]
) -> list[Rules]:
    """One for each size, the smallest first."""
    if isinstance(pairs, str):
        pairs = _parse_range(pairs)
    given = pairs if isinstance(pairs, Iterable) else [pairs]
    if not (sizes := sorted({whole_number("pairs", size, 1, MAX_PAIRS) for size in given})):
        raise InputError(Option("pairs") + " is an empty range. Give one like range(2, 41).")
    if (
        len(sizes) > 1
        and checked_rules(2, players, columns, variants).by_rank
        and any(size % 2 for size in sizes)
    ):
        even = f"{sizes[0] + sizes[0] % 2}..{sizes[-1] + sizes[-1] % 2}..2"
        raise InputError(BY_RANK.option + " needs even tables. Try " + Option("pairs", even) + ".")
    return [checked_rules(size, players, columns, variants) for size in sizes]


def checked_rules(
    pairs: int, players: int, columns: int, variants: Mapping[str, object], needs_two: str = ""
) -> Rules:
    """`needs_two` names the command, if it is one for two players alone."""
    refuse_range_of_pairs(pairs)
    pairs = whole_number("pairs", pairs, 1, MAX_PAIRS)
    players = whole_number("players", players, 1, MAX_PLAYERS)
    columns = whole_number("columns", columns, 1, MAX_COLUMNS)
    try:
        rules = Rules(pairs, label_chosen_by(variants), players, columns)
    except ValueError as error:
        raise InputError(str(error)) from None
    if rules.by_rank and pairs % 2:
        cause = BY_RANK.option + " deals four cards of each rank, so " + Option("pairs")
        raise InputError(
            cause + f" must be even, not {pairs}. Try " + Option("pairs", pairs + 1) + "."
        )
    if needs_two and players != 2:
        raise InputError(
            f"{needs_two} needs two players. Leave out "
            + Option("players")
            + f", or compare strategies with `bench run --players {players}`."
        )
    return rules


def checked_games(games: Count) -> int:
    return checked_count("games", games, 1, MAX_GAMES)


def checked_seed(seed: int | None) -> int:
    """The seed, or a new one that is short enough to retype."""
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def checked_threads(threads: int | None) -> int:
    """The number of threads; by default, one for each core that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, cpu_quota()))


def cpu_quota(root: Path = Path("/")) -> float:
    """The cores that a container, or any control group above this process, allows."""
    quotas = [math.inf]
    groups = root / "sys/fs/cgroup"
    folders = [groups, groups / "cpu"]
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            own = Path(line.split(":", 2)[-1].lstrip("/"))
            folders += [base / path for base in folders[:2] for path in (own, *own.parents)]
    for folder in set(folders):
        for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:
            with contextlib.suppress(OSError, ValueError):  # "max" and -1 stand for no limit
                quota, period = map(
                    int, " ".join((folder / name).read_text() for name in names).split()
                )
                quotas += [quota / period] if quota > 0 else []
    return min(quotas)
