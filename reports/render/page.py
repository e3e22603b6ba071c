"""The report as one HTML page that needs nothing else."""

import html

from reports.labels import printable
from reports.render import charts, findings, tables
from reports.render.tables import Table
from reports.stats.inference import mean_score
from reports.stats.summary import SummaryFigures
from reports.stats.sweeps import find_sweeps
from reports.version import VERSION

_MOST_STRATEGIES, _MOST_PAIRINGS, _MOST_PANELS, _MOST_OPEN_ROWS = 48, 15, 6, 15
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1rem; color: #555; margin: 0 }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .4rem; border-bottom: 1px solid #ddd }
.answer { font-size: 1.5rem; font-weight: 600; line-height: 1.3; margin: .4rem 0 }
figure { margin: .8rem 0 }
figcaption, .note { color: #555; font-size: .9rem }
svg { width: 100%; min-width: 36rem; height: auto }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-size: .85rem; font-variant-numeric: tabular-nums;
        margin: .5rem 0 1rem; overflow-wrap: normal }
th, td { padding: .2rem .45rem; text-align: right; border-bottom: 1px solid #e4e4e4 }
th { vertical-align: bottom }
td { white-space: nowrap }
.l { text-align: left }
summary { cursor: pointer; font-weight: 600 }
pre { background: #f4f4f4; padding: .6rem; white-space: pre-wrap }
"""


def _text(text: str) -> str:
    return html.escape(printable(text))


def _paragraph(text: str, kind: str = "") -> str:
    return f'<p class="{kind}">{_text(text)}</p>'


def _heading(text: str) -> str:
    return f"<h2>{_text(text)}</h2>"


def _figure(svg: str, caption: str) -> str:
    return (
        f'<figure><div class="wide" role="img" aria-label="{_text(caption)}">{svg}</div>'
        f"<figcaption>{_text(caption)}</figcaption></figure>"
    )


def _table(table: Table) -> str:
    """Long tables start folded. Cells need no end tags, and big runs have many cells."""

    def row(tag: str, cells: list[str]) -> str:
        starts = [f"<{tag} class=l>" if i in table.left else f"<{tag}>" for i in range(len(cells))]
        texts = (_text(cell).replace("% (", "%<br>(") for cell in cells)  # an interval goes below
        return "<tr>" + "".join(map(str.__add__, starts, texts))

    if not table.rows:
        return ""
    rows = [row("th", [tables.one_line(header) for header in table.headers])]
    rows += [row("td", cells) for cells in table.rows]
    state = " open" if len(table.rows) <= _MOST_OPEN_ROWS else ""
    return (
        f"<details{state}><summary>{_text(table.title)}: table</summary>"
        f'<div class="wide"><table>{"".join(rows)}</table></div></details>'
    )


def _sampled(shown: int, available: int, things: str) -> str:
    return f" Shown: {shown} of {available} {things}, evenly spaced." if shown < available else ""


def _strategies(summary: SummaryFigures) -> list[str]:
    opponent = summary.common_opponent
    ranking = [standing for standing in summary.ranking if standing.strategy != opponent]
    shown = charts.spread(ranking, _MOST_STRATEGIES)
    sample = _sampled(len(shown), len(ranking), "strategies")
    against = f"Score against {opponent or 'all the others'}"
    dots = charts.intervals([(each.strategy, each.score) for each in shown], against[:80], True)
    return [
        _heading("Standings"),
        _figure(dots, f"{against}, with 95% intervals. A dot may hide a narrow one.{sample}"),
        _table(tables.gauntlet(summary, opponent) if opponent else tables.standings(summary)),
        _heading("Head to head"),
        _figure(
            charts.heat_map(summary, [each.strategy for each in shown]),
            f"Purple: the row's strategy is ahead. Orange: it is behind. Grey: no pairing.{sample}",
        ),
    ]


def _distributions(summary: SummaryFigures) -> list[str]:
    pairings = charts.spread(summary.head_to_head, _MOST_PANELS)
    panels = list(map(charts.panel, pairings)) or [(("Player 1", "Player 2"), summary.overall)]
    caption = "Blue: A won. Orange: B won. Each row has its own scale of guesses."
    caption += _sampled(len(pairings), len(summary.head_to_head), "pairings")
    return [
        _heading("Margins and lengths of games"),
        _figure(charts.distributions(panels, summary.pairs), caption),
    ]


def _seat_advantage(summary: SummaryFigures) -> list[str]:
    parts = [_heading("Player 1's advantage"), _paragraph(findings.seat_advantage(summary))]
    if summary.p1_score:
        balanced = [pairing for pairing in summary.head_to_head if pairing.balanced]
        shown = charts.spread(balanced, _MOST_PAIRINGS)
        scores = [(f"{each.a} v {each.b}", mean_score(each.p1_outcomes)) for each in shown]
        if len(balanced) > 1:
            scores.insert(0, ("All pairings", summary.p1_score))
        caption = "Player 1's score over both seatings. One 95% interval in 20 misses by chance."
        caption += _sampled(len(shown), len(balanced), "pairings")
        parts.append(_figure(charts.intervals(scores, "Player 1's score", False), caption))
    return [*parts, _table(tables.seat_advantage(summary))]


def _sweeps(summary: SummaryFigures) -> list[str]:
    parts = []
    for sweep in find_sweeps(summary):
        caption = "The band is the 95% interval; with many games it is thinner than the line."
        caption += _sampled(min(len(sweep.curves), charts.MOST_CURVES), len(sweep.curves), "curves")
        if summary.common_opponent:
            caption += " Where the opponent is on the curve, it is put at 50% against itself."
        parts.append(_heading(f"{sweep.strategy} by {sweep.key}"))
        parts.append(_figure(charts.curves(sweep, summary.common_opponent), caption))
    return parts


def _reproduce(summary: SummaryFigures) -> list[str]:
    parts = [_heading("Reproduce"), *map(_paragraph, findings.check(summary))]
    for caption, command in findings.commands(summary):
        parts.append(f"{_paragraph(caption + ':')}<pre>{_text(command)}</pre>")
    return parts


def render_page(summary: SummaryFigures) -> str:
    parts = ["<h1>Memory: results</h1>", _paragraph(findings.headline(summary), "answer")]
    parts.append(_paragraph(findings.scope(summary)))
    if summary.head_to_head:
        parts += [_paragraph(findings.seat_advantage(summary)), _paragraph(findings.METHOD, "note")]
    with charts.style():
        if any(not pairing.mirror for pairing in summary.head_to_head):
            parts += _strategies(summary)
        parts.append(_table(tables.win_rates(summary)))
        parts += _distributions(summary) + _seat_advantage(summary) + _sweeps(summary)
    statistics = (tables.by_seat, tables.by_pairing, tables.by_seating, tables.exact_seatings)
    parts += [_heading("The seven statistics"), *(_table(table(summary)) for table in statistics)]
    body = "\n".join(parts + _reproduce(summary))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="generator" content="concentration-bench {VERSION}">'
        f"<title>Memory: results</title><style>{_STYLE}</style></head>\n"
        f"<body>\n{body}\n</body></html>\n"
    )
