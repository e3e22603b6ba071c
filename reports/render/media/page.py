"""The report as one HTML page that needs nothing else, or as a notebook's output."""

import html
import importlib.resources
import re

from groundwork.labels import printable
from groundwork.version import VERSION
from reports.render.document import (
    Block,
    Chart,
    Document,
    Game,
    Heading,
    Role,
    Table,
    Text,
    one_line,
)
from reports.render.media.game_page import render_frame, script_policy

_MOST_OPEN_ROWS = 15
_INTERVAL = re.compile(r"(?<=[\d%]) (?=\()")  # it goes below its value
_BEFORE_A_SETTING = re.compile(r"(?<=[:,])(?=[a-z])")  # a long label may break there
_AFTER_A_HEADLINE = re.compile(r"(?<=\.) |(?<=:) (?=it )")
_STATED_INTERVAL = re.compile(r" \(([\d.]+% interval [^)]*)\)")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_PHONE_LETTERS = 50


def _text(text: str) -> str:
    """A text, escaped for HTML.

    A notebook would set what stands between two dollars as mathematics.
    """
    return html.escape(printable(text)).replace("$", "<span>$</span>")


def _for_phones(table: Table) -> str:
    """The attributes of a table that is too wide for a phone. They hold its headers."""
    widths = []
    for header, *cells in zip(table.headers, *table.rows, strict=True):
        lines = [line for cell in cells for line in _INTERVAL.split(cell)]
        widths.append(2 + max(map(len, [*lines, *one_line(header).split()])))
    if sum(widths) <= _PHONE_LETTERS or len(widths) < 4:
        return ""
    variables = ";".join(
        f"--header{column}:'{_for_css(one_line(header))}'"
        for column, header in enumerate(table.headers, 1)
    )
    return f' class="stacked" style="{variables}"'


def _for_css(text: str) -> str:
    return re.sub("[^A-Za-z0-9 ]", lambda found: f"\\{ord(found[0]):06x} ", printable(text))


def _headline(text: str) -> str:
    """Its first clause, with the interval and all that follows under it."""
    first, *rest = _AFTER_A_HEADLINE.split(text, maxsplit=1)
    rest = [re.sub("^it ", "It ", words) for words in rest]
    if found := _STATED_INTERVAL.search(first):
        first = first.replace(found[0], "", 1)
        rest.insert(0, f"{found[1]}.")
    below = f'<p class="more">{_text(" ".join(rest))}</p>' if rest else ""
    return f'<p class="answer">{_text(first.removesuffix(":").removesuffix("."))}.</p>{below}'


def _style(document: Document) -> str:
    columns = max((len(block.headers) for block in document if isinstance(block, Table)), default=0)
    shares = "".join(
        f".stacked tr > :nth-child({column}) {{ --header: var(--header{column}) }}\n"
        for column in range(1, columns + 1)
    )
    sheet = importlib.resources.files("reports.render.media").joinpath("page.css")
    return sheet.read_text("utf-8") + shares


def _table(table: Table, foldable: bool, heading: str) -> str:
    """A table as HTML. It does not repeat the `heading` that it stands under.

    Long tables start folded. Cells need no end tags, and big runs have many cells.
    """

    def cell(tag: str, column: int, text: str) -> str:
        if column not in table.left:
            return f"<{tag}>" + _INTERVAL.sub("<br>", _text(text))
        text = _BEFORE_A_SETTING.sub("<wbr>", _text(text.replace("\n", " ")))
        return f"<{tag} class=l>{text}"

    if not table.rows:
        return ""
    headed = [("th", list(map(one_line, table.headers)))] if any(table.headers) else []
    rows = [
        "<tr>" + "".join(cell(tag, column, text) for column, text in enumerate(cells))
        for tag, cells in [*headed, *(("td", row) for row in table.rows)]
    ]
    markup = f'<div class="wide"><table{_for_phones(table)}>{"".join(rows)}</table></div>'
    title = "" if table.title == heading else _text(table.title)
    if foldable and len(table.rows) > _MOST_OPEN_ROWS:
        summary = title or f"Show all {len(table.rows):,} rows"
        return f"<details><summary>{summary}</summary>{markup}</details>"
    return f"<h3>{title}</h3>{markup}" if title else markup


def _chart(chart: Chart) -> str:
    from reports.render.media.drawing import inline_svgs

    label = html.escape(printable(chart.caption))
    pictures = "".join(
        f'<div class="{screen}" role="img" aria-label="{label}">{svg}</div>'
        for screen, svg in inline_svgs(chart).items()
    )
    return f"<figure>{pictures}<figcaption>{_text(chart.caption)}</figcaption></figure>"


def _block(block: Block, foldable: bool = False, heading: str = "") -> str:
    if isinstance(block, Text):
        return f'<p class="{block.role}">{_text(block.text)}</p>'
    if isinstance(block, Heading):
        return f"<h2>{_text(block.text)}</h2>"
    if isinstance(block, Table):
        return _table(block, foldable, heading)
    if isinstance(block, Chart):
        return _chart(block)
    if isinstance(block, Game):
        return render_frame(block.watched)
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
        if isinstance(block, Text) and block.role is Role.ANSWER:
            parts.append(_headline(block.text))
        else:
            parts.append(_block(block, block is not first, heading))
        heading = block.text if isinstance(block, Heading) else heading
    body = "\n".join(parts)
    has_a_game = any(isinstance(block, Game) for block in document)
    policy = f"{_POLICY}; {script_policy()}" if has_a_game else _POLICY
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f'<meta name="generator" content="concentration-bench {VERSION}">'
        f"<title>{html.escape(printable(title))}</title><style>{_style(document)}</style></head>\n"
        f"<body>\n<h1>{_text(title)}</h1>\n{body}\n</body></html>\n"
    )
