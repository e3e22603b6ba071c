"""The report as Markdown."""

import re

from reports.labels import printable
from reports.render import findings, tables
from reports.render.tables import Table
from reports.stats.summary import SummaryFigures


def _text(text: str) -> str:
    """Escape all that Markdown or the HTML within it would act on, bare links included."""
    escaped = re.sub(r"[\\`*_\[\]|#~$!@]|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _table(table: Table) -> str:
    rule = ["---" if column in table.left else "---:" for column in range(len(table.headers))]
    headers = [tables.one_line(header) for header in table.headers]
    rows = [[_text(cell) for cell in row] for row in (headers, *table.rows)]
    lines = [f"| {' | '.join(row)} |" for row in (rows[0], rule, *rows[1:])]
    return "\n".join([f"## {_text(table.title)}", "", *lines])


def render_markdown(summary: SummaryFigures) -> str:
    parts = ["# Memory: results", f"**{_text(findings.headline(summary))}**"]
    parts.append(_text(findings.scope(summary)))
    if summary.head_to_head:
        parts += [_text(findings.seat_advantage(summary)), findings.METHOD]
    parts += map(_table, tables.in_full(summary))
    parts += ["## Reproduce", *findings.check(summary)]
    for caption, command in findings.commands(summary):
        parts.append(f"{caption}:\n\n    {printable(command)}")
    return "\n\n".join(parts) + "\n"
