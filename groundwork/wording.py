"""Numbers and lists as people read them."""

import math
import textwrap
from collections.abc import Sequence
from decimal import Decimal

from groundwork.labels import printable

WIDTH = 80


def wrap(text: str, indent: str = "", width: int = WIDTH) -> str:
    """Fit text to a width, without breaking a label."""
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 3) -> str:
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def lineup_noun(players: int) -> tuple[str, str]:
    """What to call those who play one game: in the singular, and in the plural."""
    if players == 1:
        return "strategy", "strategies"
    return ("pairing", "pairings") if players == 2 else ("lineup", "lineups")


def numbers_of_players(counts: Sequence[int]) -> str:
    noun = "player" if list(counts) == [1] else "players"
    return f"{' or '.join(map(str, counts))} {noun}"


def number(value: float) -> str:
    """A number as a label spells it."""
    return format(Decimal(repr(value)).normalize(), "f") if value else "0"


def percent(share: float, places: int = 2) -> str:
    """Shows 0% and 100% only for none and for all."""
    text = f"{100 * share:.{places}f}"
    step = 10.0**-places
    if float(text) == 0 and share > 0:
        return f"<{step:.{places}f}%"
    if float(text) == 100 and share < 1:
        return f">{100 - step:.{places}f}%"
    return f"{text}%"


def interval(estimate: tuple[float, float, float], places: int = 2) -> str:
    """An interval in percent, rounded outwards so that the printed one holds the true one."""
    value, low, high = estimate
    return f"{bounds((100 * value, 100 * low, 100 * high), places)}%"


def bounds(estimate: tuple[float, float, float], places: int = 2, between: str = "-") -> str:
    """An interval of plain numbers, rounded outwards."""
    _, lowest, highest = estimate
    scale = 10**places
    low = math.floor(lowest * scale) / scale
    high = math.ceil(highest * scale) / scale
    return f"{low:,.{places}f}{between}{high:,.{places}f}"


def duration(seconds: float) -> str:
    for unit, size in ("day", 86400), ("hour", 3600), ("minute", 60):
        if seconds >= 2 * size:
            return counted(round(seconds / size), unit)
    return counted(math.ceil(seconds), "second")
