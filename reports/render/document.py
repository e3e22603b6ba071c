"""What a report says, as blocks that the terminal, Markdown and HTML each lay out."""

from __future__ import annotations

import enum
import importlib
import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from reports.render.charts.sheets import Sheet
    from reports.watched_game import WatchedGame

MOST_CURVES = 18
Item = TypeVar("Item")


class Role(enum.StrEnum):
    """What a paragraph is for. The value is its class in HTML."""

    PLAIN = ""
    ANSWER = "answer"  # the verdict
    NOTE = "note"  # small print
    MORE = "more"  # it follows without a gap


class Text(NamedTuple):
    text: str
    role: Role = Role.PLAIN


class Heading(NamedTuple):
    """A section's title. Only a page has room for these."""

    text: str


class Table(NamedTuple):
    """`left` lists the columns that hold words; the others hold numbers.

    A header `group\\nname` spans its neighbours of the same group.
    """

    title: str
    headers: Sequence[str]
    rows: list[list[str]]
    left: Sequence[int] = (0,)


class Verbatim(NamedTuple):
    """A message; or a command, which is never wrapped, so that it can be copied."""

    caption: str
    text: str
    wraps: bool = False


class Scale(NamedTuple):
    """What a chart's numbers are."""

    title: str
    even: float | None
    """The value that is neither ahead nor behind. Without one, less is better."""
    is_share: bool = True


GUESSES_SCALE = Scale("Mean guesses to clear the table", None, is_share=False)


class Chart(NamedTuple):
    """A figure and its caption. It is drawn only where it is shown."""

    draw: Callable[[Sheet], None]
    caption: str


class Game(NamedTuple):
    """A game to step through. Only a page can show it."""

    watched: WatchedGame


Block = Text | Heading | Table | Verbatim | Chart | Game
Document = list[Block]


class Screen(NamedTuple):
    """A short report. A terminal ends with the answer, and a notebook begins with it.

    Attributes:
        answer: the verdict, and what it rests on.
        results: the sections behind it, the most telling first.
        details: everything else.
    """

    answer: Document
    results: Sequence[Document] = ()
    details: Sequence[Block] = ()

    def answer_first(self) -> Document:
        return [*self.answer, *itertools.chain(*self.results), *self.details]


def spread(items: Sequence[Item], most: int, things: str) -> tuple[list[Item], str]:
    """At most `most` items, with the first and the last; and a sentence if that is not all."""
    if len(items) <= most:
        return list(items), ""
    shown = [items[round(index * (len(items) - 1) / (most - 1))] for index in range(most)]
    return shown, f" Shown: {most} of {len(items)} {things}, evenly spaced."


def spaced(table: Table, most: int) -> Table:
    """A table with at most `most` of its rows. Its title says so, if that is not all."""
    rows, sample = spread(table.rows, most, "rows")
    return table._replace(title=f"{table.title}.{sample}", rows=rows) if sample else table


def drawing(kind: str, *arguments: object) -> Callable[[Sheet], None]:
    """A call of a function in `charts`, put off because matplotlib takes long to import."""

    def draw(sheet: Sheet) -> None:
        charts = importlib.import_module("reports.render.charts")
        getattr(charts, kind)(sheet, *arguments)

    return draw


def one_line(header: str) -> str:
    return header.replace("-\n", "").replace("\n", " ")
