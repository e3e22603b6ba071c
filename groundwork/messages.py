"""Messages in parts, so that each front end can spell the options and the quoted code its way.

Parts are joined with `+`, as in `"Leave out " + Option("seed") + "."`. An f-string would keep only
their text.
"""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

_FLAG_NAMES = {"goal": "for"}  # Python does not allow that keyword


class _Joinable:
    def __add__(self, other: "Part") -> "Message":
        return Message([*parts_of(self), *parts_of(other)])

    def __radd__(self, other: str) -> "Message":
        return Message([*parts_of(other), *parts_of(self)])


@dataclass(frozen=True)
class Option(_Joinable):
    """An option by its keyword, perhaps with a value. True and False are those of a switch."""

    keyword: str
    value: object = None

    @property
    def flag(self) -> str:
        name = _FLAG_NAMES.get(self.keyword, self.keyword).replace("_", "-")
        return f"--no-{name}" if self.value is False else f"--{name}"

    @property
    def words(self) -> list[str]:
        """As a command line has it."""
        is_bare = self.value is None or isinstance(self.value, bool)
        return [self.flag] if is_bare else [self.flag, str(self.value)]

    def for_python(self) -> str:
        if self.value is None:
            return f"`{self.keyword}`"
        value = os.fspath(self.value) if isinstance(self.value, os.PathLike) else self.value
        return f"{self.keyword}={value!r}"

    def __str__(self) -> str:
        return " ".join(self.words)


@dataclass(frozen=True)
class Quote(_Joinable):
    """A line of a user's file, with its code if that is known."""

    file: str
    line: int | None
    code: str = ""

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.code}" if self.code else place


Part = str | Option | Quote


class Message(_Joinable, str):
    """Text as the terminal shows it, which remembers its parts."""

    parts: tuple[Part, ...]

    def __new__(cls, parts: Iterable[Part]) -> Self:
        kept = tuple(parts)
        message = super().__new__(cls, "".join(map(str, kept)))
        message.parts = kept
        return message

    def __str__(self) -> str:
        """Itself, so that `str(error)` keeps the parts."""
        return self

    def __reduce__(self) -> tuple[Callable[[Iterable[Part]], Self], tuple[tuple[Part, ...]]]:
        return type(self), (self.parts,)


def parts_of(text: object) -> tuple[Part, ...]:
    if isinstance(text, Message):
        return text.parts
    return (text if isinstance(text, Option | Quote) else str(text),)


def joined(separator: str, texts: Iterable[Part]) -> Message:
    """Like `separator.join`, but it keeps their parts, and leaves out those that are empty."""
    parts = [part for text in texts if text for part in (separator, *parts_of(text))]
    return Message(parts[1:])


def with_keywords(text: str) -> str:
    """A message as a caller in Python needs it: `games=10` for `--games 10`."""
    parts = parts_of(text)
    return "".join(part.for_python() if isinstance(part, Option) else str(part) for part in parts)
