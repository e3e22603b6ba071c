"""The layout of a summary on a page, where there is room for every table and for charts."""

from groundwork.labels import name_in
from groundwork.wording import number
from reports.render.document import (
    MOST_CURVES,
    Block,
    Chart,
    Document,
    Heading,
    Role,
    Table,
    Text,
    drawing,
    spread,
)
from reports.render.summary import findings
from reports.render.summary.findings import pieces_of
from reports.render.summary.pieces import Pieces
from reports.render.summary.screen import all_totals
from reports.stats.inference import Estimate
from reports.stats.summary import SummaryFigures
from reports.stats.sweeps import Grid, Sweep, find_grids, find_sweeps

_MOST_STRATEGIES = 48
_AXIS_TITLES = {
    "capacity": "Cards remembered (capacity)",
    "forget": "Chance to forget a card, each guess",
    "slip": "Chance of a slip",
}


def standings_chart(pieces: Pieces) -> Chart:
    if duel := pieces.duel_chart():
        return duel
    model = pieces.model
    labels = model.challengers if model.common_opponent or model.pool else list(model.by_label)
    shown, sample = spread(labels, _MOST_STRATEGIES, "strategies")
    scale = pieces.scale
    draw = drawing(
        "intervals", [(label, model.by_label[label].estimate) for label in shown], scale, True
    )
    line = f" The dashed line shows that {pieces.fair_share}." if pieces.fair_share else ""
    caption = f"{scale.title}. A dot may hide its narrow 95% interval.{line}{sample}"
    return Chart(draw, caption)


def matrix_chart(pieces: Pieces) -> Chart:
    ranks = {label: rank for rank, label in enumerate(pieces.model.by_label, 1)}
    labels, sample = spread(list(ranks), _MOST_STRATEGIES, "strategies")
    index = {label: place for place, label in enumerate(labels)}
    leads = {
        (index[one], index[other]): pairing.seen_by(one)
        for (a, b), pairing in pieces.model.pairings.items()
        for one, other in ((a, b), (b, a))
        if one in index and other in index
    }
    scale = pieces.lead_scale
    draw = drawing("head_to_head", leads, {label: ranks[label] for label in labels}, scale)
    caption = (
        f"{scale.title}, against each of the others, best first. Blue: it is ahead. Orange: it is "
        f"behind. White: no difference is shown. Hatched: they were not compared.{sample}"
    )
    return Chart(draw, caption)


def _grid_chart(pieces: Pieces, grid: Grid) -> Chart:
    rows, columns = (sorted(set(values)) for values in zip(*grid.scores, strict=True))
    cells = {(rows.index(y), columns.index(x)): score for (y, x), score in grid.scores.items()}
    row_key, column_key = grid.keys
    values = {row_key: list(map(number, rows)), column_key: list(map(number, columns))}
    scale = pieces.scale
    colours = "The deepest blue is the fewest."
    if scale.even is not None:
        even = f"{100 * scale.even:.3g}%"
        colours = f"Blue is above {even}, orange is below, and white is not shown to be either."
        if max(score.high for score in cells.values()) < scale.even:
            colours = f"All are below {even}, and the deepest orange is the lowest."
        elif min(score.low for score in cells.values()) > scale.even:
            colours = f"All are above {even}, and the deepest blue is the highest."
    unit = ", in percent" if scale.is_share else ""
    gaps = " Hatched settings did not play." if len(cells) < len(rows) * len(columns) else ""
    return Chart(
        drawing("two_parameters", cells, values, scale), f"{scale.title}{unit}. {colours}{gaps}"
    )


def _sweep_chart(pieces: Pieces, sweep: Sweep) -> Chart:
    model = pieces.model
    shown, sample = spread(list(sweep.curves), MOST_CURVES, "curves")
    caption = f"The band is the 95% interval; with many games it is thinner than the line.{sample}"
    if model.common_opponent:
        caption += " Where the opponent is on the curve, it is put on the dashed line."
    guesses = None
    if not model.counted:
        means = {one.labels[0]: Estimate(*[one.tally.mean_guesses] * 3) for one in model.self_play}
        guesses = next(
            {name: other.curves[name] for name in shown}
            for other in find_sweeps(pieces.summary, means)
            if (other.strategy, other.key) == (sweep.strategy, sweep.key)
        )
    lines = {name: sweep.curves[name] for name in shown}
    title = _AXIS_TITLES.get(sweep.key, sweep.key)
    return Chart(drawing("curves", lines, title, pieces.scale, guesses, len(lines) > 1), caption)


def _sweeps(pieces: Pieces) -> Document:
    blocks: Document = []
    for grid in find_grids(pieces.summary):
        heading = Heading(f"{grid.strategy} by {' and '.join(grid.keys)}")
        blocks += [heading, _grid_chart(pieces, grid)]
    for sweep in find_sweeps(pieces.summary):
        blocks += [Heading(f"{sweep.strategy} by {sweep.key}"), _sweep_chart(pieces, sweep)]
    return blocks


def main_chart(summary: SummaryFigures) -> Chart:
    """A summary's one figure: of its sweep; else of the standings; else of how the games went."""
    pieces = pieces_of(summary)
    model = pieces.model
    swept = [block for block in _sweeps(pieces) if isinstance(block, Chart)]
    names = {name_in(label) for label in model.challengers if label not in model.pool}
    if swept and len(names) == 1 and len(model.ranking) > 2:
        return swept[0]
    return (
        standings_chart(pieces) if pieces.shows_the_standings else pieces.chart_without_a_ranking()
    )


def _section(title: str, *blocks: Block | None) -> Document:
    """Nothing, if there is nothing to show."""
    shown = [
        block for block in blocks if block and not (isinstance(block, Table) and not block.rows)
    ]
    return [Heading(title), *shown] if shown else []


def on_paper(summary: SummaryFigures) -> Document:
    pieces = pieces_of(summary)
    model = pieces.model
    has_dots = pieces.shows_the_standings and not find_grids(summary)
    has_a_matrix = len(model.counted_pairings) > 1 and not (model.common_opponent or model.pool)
    return [
        *findings.opening(summary),
        *findings.faulty(summary),
        *([Text(pieces.method, Role.NOTE)] if model.named else []),
        *_sweeps(pieces),
        *_section(
            "Standings", standings_chart(pieces) if has_dots else None, pieces.standings_in_full()
        ),
        *_section(
            "Head to head",
            matrix_chart(pieces) if has_a_matrix else None,
            *pieces.lineups_on_paper(),
        ),
        *_section(pieces.spread_title, pieces.spread_chart()),
        *_section(pieces.seats_title, pieces.seat_chart(), *pieces.seats_in_full()),
        *_section("Matches, guesses and streaks", *all_totals(pieces, on_paper=True)),
        *findings.reproduce(summary),
    ]
