"""Numbers and lists as people read them."""

import math
import shlex
import textwrap
from collections.abc import Mapping, Sequence

from reports.labels import printable, split_label

WIDTH = 80


def wrap(text: str, indent: str = "") -> str:
    """Fit text to the terminal's usual width, without breaking a label."""
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 3) -> str:
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most + 1 else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def percent(share: float, places: int = 2) -> str:
    """Shows 0% and 100% only for none and for all."""
    text, step = f"{100 * share:.{places}f}", 10.0**-places
    if float(text) == 0 and share > 0:
        return f"<{step:.{places}f}%"
    if float(text) == 100 and share < 1:
        return f">{100 - step:.{places}f}%"
    return f"{text}%"


def interval(estimate: tuple[float, float, float], places: int = 2) -> str:
    """Rounded outwards, so that the printed interval holds the true one."""
    scale = 10**places
    low, high = math.floor(estimate[1] * 100 * scale), math.ceil(estimate[2] * 100 * scale)
    return f"{low / scale:.{places}f}-{high / scale:.{places}f}%"


def replay_command(
    seed: int | None, pairs: int, p1: str, p2: str, game: int | None, load_flags: Mapping[str, str]
) -> str:
    """`load_flags` has, by name, what the command needs to find a loaded strategy."""
    words = [f"bench replay {shlex.join([p1, p2])} --seed {seed} --game {game}"]
    words += [f"--pairs {pairs}"] if pairs != 26 else []
    words += [load_flags.get(split_label(label)[0], "") for label in (p1, p2)]
    return " ".join(filter(None, dict.fromkeys(words)))
