"""The report as plain text, 80 columns wide, to be pasted as it is."""

import itertools

from reports.labels import printable
from reports.render.document import Document, Role, Table, Text, Verbatim
from reports.wording import WIDTH, wrap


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
