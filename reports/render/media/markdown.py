"""The report as Markdown."""

import re

from groundwork.labels import printable
from reports.render.document import Document, Heading, Role, Table, Text, Verbatim, one_line


def _text(text: str) -> str:
    """Escape all that Markdown or the HTML within it would act on, bare links included."""
    escaped = re.sub(
        r"[\\`*_\[\]|#~$!@]|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text.replace("\n", " "))
    )
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _table(table: Table, heading: str) -> str:
    """A table as Markdown. It does not repeat the `heading` that it stands under."""
    rule = ["---" if column in table.left else "---:" for column in range(len(table.headers))]
    headers = [one_line(header) for header in table.headers]
    rows = [[_text(cell) for cell in row] for row in (headers, *table.rows)]
    lines = [f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:])]
    if table.title not in ("", heading):
        lines = [f"## {_text(table.title)}", "", *lines]
    return "\n".join(lines)


def render_markdown(document: Document, title: str) -> str:
    """A document as Markdown. Tables have headings of their own, and charts are left out."""
    parts = [f"# {_text(title)}"]
    unwritten = ""
    written = ""
    for block in document:
        if unwritten and isinstance(block, Text | Verbatim):
            parts.append(f"## {_text(unwritten)}")
            written = unwritten
        unwritten = block.text if isinstance(block, Heading) else ""
        if isinstance(block, Text):
            parts.append(
                f"**{_text(block.text)}**" if block.role is Role.ANSWER else _text(block.text)
            )
        elif isinstance(block, Table) and block.rows:
            parts.append(_table(block, written))
        elif isinstance(block, Verbatim):
            lines = (f"    {printable(line)}" for line in block.text.split("\n"))
            parts += [f"{_text(block.caption)}:", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"
