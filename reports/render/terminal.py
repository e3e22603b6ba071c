"""The report as plain text, to be pasted as it is."""

import itertools

from reports.labels import printable
from reports.render.document import Document, Role, Screen, Table, Text, Verbatim
from reports.wording import WIDTH, wrap

LAST_LINES = 22
"""What a terminal of 24 lines still shows, with a prompt below."""
_MOST_LEADERS = 3


def render_table(table: Table) -> str:
    """A table as lines of text.

    A first cell that leaves no room for the numbers gets a line of its own.
    """
    groups, _, names = zip(*(header.rpartition("\n") for header in table.headers), strict=True)
    rows = [list(names), *([printable(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    spans = [
        (group, [column for column, _ in members])
        for group, members in itertools.groupby(enumerate(groups), key=lambda item: item[1])
    ]
    for group, columns in spans:
        widths[columns[0]] += max(0, len(group) + 1 - sum(widths[i] + 1 for i in columns))
    roomy = sum(widths) + 2 * len(widths) <= WIDTH
    indent, gap = ("  ", 2) if roomy or len(widths) < 6 else ("", 1)
    widths[0] = max(0, min(widths[0], WIDTH - len(indent) - sum(w + gap for w in widths[1:])))

    lines = [wrap(table.title)] if table.title else []
    if any(groups):
        spanning = (g.rjust(sum(widths[i] + gap for i in columns) - gap) for g, columns in spans)
        lines.append(indent + (" " * gap).join(spanning))
    for row in rows if any(names) else rows[1:]:
        if len(row[0]) > widths[0]:
            lines.append(wrap(row[0], indent))
            row[0] = ""
        cells = (
            cell.ljust(width) if column in table.left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        lines.append(indent + (" " * gap).join(cells))
    return "\n".join(line.rstrip() for line in lines)


def render_text(document: Document) -> str:
    text = ""
    previous = None
    for block in document:
        if isinstance(block, Text):
            text += ("\n" if block.role is Role.MORE else "\n\n") + wrap(
                block.text, "  " if block.role is Role.MORE and isinstance(previous, Table) else ""
            )
        elif isinstance(block, Table) and block.rows:
            text += ("\n\n" if block.title else "\n") + render_table(block)
        elif isinstance(block, Verbatim):
            lines = [
                wrap(line, "  ") if block.wraps else f"  {printable(line)}"
                for line in block.text.split("\n")
            ]
            gap = "\n" if isinstance(previous, Verbatim) else "\n\n"
            text += gap + "\n".join([wrap(f"{block.caption}:"), *lines])
        previous = previous if isinstance(block, Text) and block.role is Role.MORE else block
    return text.lstrip("\n")


def height(document: Document) -> int:
    return render_text(document).count("\n") + 1


def _best_few(leaders: Table, answer: Document) -> Document:
    """As many of the leaders as can be seen together with the answer."""
    for count in range(min(_MOST_LEADERS, len(leaders.rows) - 1), 0, -1):
        title = f"The best {count} of {len(leaders.rows):,}"
        table = leaders._replace(title=title, rows=leaders.rows[:count])
        if height([table, *answer]) <= LAST_LINES:
            return [table]
    return []


def answer_last(screen: Screen) -> Document:
    document = [*screen.details, *itertools.chain(*reversed(screen.results))]
    if screen.leaders and height([*screen.results[0], *screen.answer]) > LAST_LINES:
        document += _best_few(screen.leaders, screen.answer)
    return document + screen.answer
