"""The report as one HTML page that needs nothing else, or as a notebook's output."""

import html
import re

from reports.labels import printable
from reports.render.document import Block, Chart, Document, Heading, Table, Text, one_line
from reports.version import VERSION

_MOST_OPEN_ROWS = 15
_INTERVAL = re.compile(r"(?<=[\d%]) (?=\()")  # it goes below its value
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1rem; color: #555; margin: 0 }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .4rem; border-bottom: 1px solid #ddd }
.answer { font-size: 1.5rem; font-weight: 600; line-height: 1.3; margin: .4rem 0 }
figure { margin: .8rem 0 }
figcaption, .note { color: #555; font-size: .9rem }
svg { width: 100%; max-width: 52rem; height: auto }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums;
        margin: .5rem 0 1rem; overflow-wrap: normal }
th, td { padding: .2rem .45rem; text-align: right; border-bottom: 1px solid #e4e4e4 }
th { vertical-align: bottom }
td { white-space: nowrap }
.l { text-align: left; white-space: normal }
h3 { font-size: 1rem; margin: 1.2rem 0 0 }
summary { cursor: pointer; font-weight: 600 }
pre { background: #f4f4f4; padding: .6rem; white-space: pre-wrap }
@media (max-width: 40rem) {
  .answer { font-size: 1.2rem }
  table { font-size: .75rem }
  th, td { padding: .2rem .25rem }
}
"""


def _text(text: str) -> str:
    """A text, escaped for HTML.

    A notebook would set what stands between two dollars as mathematics.
    """
    return html.escape(printable(text)).replace("$", "<span>$</span>")


def _table(table: Table, foldable: bool, heading: str) -> str:
    """A table as HTML. It does not repeat the `heading` that it stands under.

    Long tables start folded. Cells need no end tags, and big runs have many cells.
    """

    def cell(tag: str, column: int, text: str) -> str:
        if column not in table.left:
            return f"<{tag}>" + _INTERVAL.sub("<br>", _text(text))
        text = _text(text.replace("\n", " ")).replace(":", ":<wbr>").replace(",", ",<wbr>")
        return f"<{tag} class=l>{text}"

    if not table.rows:
        return ""
    headed = [("th", list(map(one_line, table.headers)))] if any(table.headers) else []
    rows = [
        "<tr>" + "".join(cell(tag, column, text) for column, text in enumerate(cells))
        for tag, cells in [*headed, *(("td", row) for row in table.rows)]
    ]
    markup = f'<div class="wide"><table>{"".join(rows)}</table></div>'
    title = "" if table.title == heading else _text(table.title)
    if foldable and len(table.rows) > _MOST_OPEN_ROWS:
        summary = title or f"Show all {len(table.rows):,} rows"
        return f"<details><summary>{summary}</summary>{markup}</details>"
    return f"<h3>{title}</h3>{markup}" if title else markup


def _chart(chart: Chart) -> str:
    from reports.render.drawing import inline_svg

    return (
        f'<figure><div role="img" aria-label="{html.escape(printable(chart.caption))}">'
        f"{inline_svg(chart.draw)}</div><figcaption>{_text(chart.caption)}</figcaption></figure>"
    )


def _block(block: Block, foldable: bool = False, heading: str = "") -> str:
    if isinstance(block, Text):
        return f'<p class="{block.role}">{_text(block.text)}</p>'
    if isinstance(block, Heading):
        return f"<h2>{_text(block.text)}</h2>"
    if isinstance(block, Table):
        return _table(block, foldable, heading)
    if isinstance(block, Chart):
        return _chart(block)
    lines = "\n".join(map(_text, block.text.split("\n")))
    return f"<p>{_text(block.caption)}:</p><pre>{lines}</pre>"


def render_fragment(document: Document) -> str:
    """A document as HTML with no style of its own, so that a notebook's applies."""
    return "\n".join(_block(block) for block in document if not isinstance(block, Chart))


def render_page(document: Document, title: str) -> str:
    """A document as a whole HTML page. The first table is never folded."""
    first = next((block for block in document if isinstance(block, Table) and block.rows), None)
    parts = []
    heading = ""
    for block in document:
        parts.append(_block(block, block is not first, heading))
        heading = block.text if isinstance(block, Heading) else heading
    body = "\n".join(parts)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="generator" content="concentration-bench {VERSION}">'
        f"<title>{html.escape(printable(title))}</title><style>{_STYLE}</style></head>\n"
        f"<body>\n<h1>{_text(title)}</h1>\n{body}\n</body></html>\n"
    )
