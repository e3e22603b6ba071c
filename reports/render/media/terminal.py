"""The report as text: plain, to be pasted as it is, or in pieces that have a style."""

import enum
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from groundwork.labels import printable
from groundwork.wording import WIDTH, wrap
from reports.render.document import Block, Document, Role, Screen, Table, Text, Verbatim

_WIDEST_PROSE = 100


class Style(enum.StrEnum):
    """The value is the style's name in rich. Each can be read on light and on dark."""

    PLAIN = ""
    ANSWER = "bold green"
    TITLE = "bold"
    SMALL_PRINT = "dim"
    COMMAND = "cyan"


_ROLE_STYLES = {Role.ANSWER: Style.ANSWER, Role.NOTE: Style.SMALL_PRINT}


class StyledLine(NamedTuple):
    text: str
    style: Style = Style.PLAIN


def _length(text: str) -> int:
    """In a terminal's cells, of which a Chinese letter takes two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _prose(text: str, width: int, indent: str = "") -> str:
    return wrap(text, indent, min(width, _WIDEST_PROSE))


def _padded(cell: str, width: int, is_left: bool) -> str:
    padding = " " * (width - _length(cell))
    return cell + padding if is_left else padding + cell


def _table_lines(table: Table, width: int) -> Iterator[StyledLine]:
    """A first cell that leaves no room for the numbers gets a line of its own."""
    groups, _, names = zip(*(header.rpartition("\n") for header in table.headers), strict=True)
    rows = [[printable(cell) for cell in row] for row in (names, *table.rows)]
    widths = [max(map(_length, column)) for column in zip(*rows, strict=True)]
    spans = [
        (group, [column for column, _ in members])
        for group, members in itertools.groupby(enumerate(groups), key=lambda item: item[1])
    ]
    for group, columns in spans:
        widths[columns[0]] += max(0, len(group) + 1 - sum(widths[i] + 1 for i in columns))
    roomy = sum(widths) + 2 * len(widths) <= width
    indent, gap = ("  ", 2) if roomy or len(widths) < 6 else ("", 1)
    widths[0] = max(0, min(widths[0], width - len(indent) - sum(w + gap for w in widths[1:])))

    if table.title:
        yield StyledLine(_prose(table.title, width), Style.TITLE)
    if any(groups):
        spanning = (g.rjust(sum(widths[i] + gap for i in columns) - gap) for g, columns in spans)
        yield StyledLine((indent + (" " * gap).join(spanning)).rstrip())
    for row in rows if any(names) else rows[1:]:
        if _length(row[0]) > widths[0]:
            yield StyledLine(_prose(row[0], width, indent))
            row[0] = ""
        cells = (
            _padded(cell, widths[column], column in table.left) for column, cell in enumerate(row)
        )
        yield StyledLine((indent + (" " * gap).join(cells)).rstrip())


def _verbatim_lines(block: Verbatim, width: int) -> Iterator[StyledLine]:
    yield StyledLine(_prose(f"{block.caption}:", width))
    for line in block.text.split("\n"):
        if block.wraps:
            yield StyledLine(_prose(line, width, "  "))
        else:
            style = Style.COMMAND if line.startswith("bench ") else Style.PLAIN
            yield StyledLine(f"  {printable(line)}", style)


def _lines(block: Block, previous: Block | None, width: int) -> list[StyledLine]:
    """A block, after an empty line unless it goes on from the one before."""
    if isinstance(block, Text):
        follows = block.role is Role.MORE
        indent = "  " if follows and isinstance(previous, Table) else ""
        style = _ROLE_STYLES.get(block.role, Style.PLAIN)
        lines = [StyledLine(_prose(block.text, width, indent), style)]
    elif isinstance(block, Table) and block.rows:
        follows = not block.title
        lines = list(_table_lines(block, width))
    elif isinstance(block, Verbatim):
        follows = isinstance(previous, Verbatim)
        lines = list(_verbatim_lines(block, width))
    else:
        return []
    return lines if follows else [StyledLine(""), *lines]


def render_pieces(document: Document, width: int = WIDTH) -> list[StyledLine]:
    """Each piece is one or more whole lines."""
    pieces = []
    previous = None
    for block in document:
        pieces += _lines(block, previous, width)
        previous = previous if isinstance(block, Text) and block.role is Role.MORE else block
    return list(itertools.dropwhile(lambda piece: not piece.text, pieces))


def render_text(document: Document, width: int = WIDTH) -> str:
    return "\n".join(piece.text for piece in render_pieces(document, width))


def height(document: Document, width: int = WIDTH) -> int:
    return render_text(document, width).count("\n") + 1


def answer_last(screen: Screen) -> Document:
    return [*screen.details, *itertools.chain(*reversed(screen.results)), *screen.answer]
