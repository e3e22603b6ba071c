"""Labels as reports see them: text to be sorted, taken apart, and kept harmless."""

import enum
import functools
import re
import unicodedata

Seating = tuple[str, ...]
"""The label in each seat. Player 1 is in seat 0, and starts."""

BUILT_IN_NAMES = frozenset(
    ["random", "unseen-first", "random-then-memory", "memory", "zwick-paterson", "optimal"]
)

BLIND_TO_THE_SCORE = BUILT_IN_NAMES - {"optimal"}

PAIRED = "@paired"
"""It ends the label of a player whose games have the same chance as those of any other such."""

_SETTING = re.compile(r"(\w+)=(-?[0-9]+(?:\.[0-9]+)?)")
_SPEC = re.compile(r"\w[\w.-]*(:[\w=.,-]+)?")
_CONTROL = re.compile(r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"'*[\s=+\-@]")


class RunsAs(enum.StrEnum):
    """What runs a strategy's two functions. An agent has none."""

    COMPILED = "compiled"
    NUMBA = "numba"
    PYTHON = "python"
    AGENT = "agent"
    POLICY = "policy"


AGENTS = RunsAs.AGENT, RunsAs.POLICY
"""Those that see faces, and remember for themselves."""


@functools.lru_cache(maxsize=4096)
def split_label(label: str) -> tuple[str, tuple[tuple[str, float], ...]]:
    """The name and settings of a label. It also sorts labels: by name, then key and value."""
    label = label.removesuffix(PAIRED)
    name, colon, rest = label.partition(":")
    settings = [_SETTING.fullmatch(setting) for setting in rest.split(",")]
    if not colon or not all(settings):
        return label, ()
    return name, tuple((found[1], float(found[2])) for found in settings if found)


def name_in(label: str) -> str:
    """The strategy's name, without its settings."""
    name, _ = split_label(label)
    return name


def versus(seating: Seating) -> str:
    """A seating as messages and tables name it."""
    return " v ".join(seating)


def player_name(seat: int) -> str:
    return f"Player {seat + 1}"


@functools.cache
def player_names(seats: int) -> Seating:
    """What the seats are called. They are also the labels in a file that names no strategies."""
    return tuple(map(player_name, range(seats)))


def sort_key(label: str) -> tuple[object, ...]:
    return *split_label(label), label


def printable(text: str) -> str:
    """Spell out control characters, so that text from a file cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char)[0] in "CZ" and char != " " else char
        for char in text
    )


def without_controls(text: str) -> str:
    """Spell out what could steer a terminal, but keep tabs, line ends and every script's spaces."""
    return _CONTROL.sub(lambda found: printable(found[0]), text)


def encodable(text: str) -> str:
    """Spell out lone surrogates, which stand for the bytes of a file's name that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def as_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    A CSV file may be printed too, so it has no control characters.
    """
    text = without_controls(text)
    return f"'{text}" if _FORMULA.match(text) else text


def as_read(text: str) -> str:
    """A label from a file: without its guard, and in lower case if it has the form of a spec."""
    if text.startswith("'") and _FORMULA.match(text):
        return text[1:]
    return text.lower() if _SPEC.fullmatch(text) else text
