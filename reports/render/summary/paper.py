"""What a summary says on a page, where there is room for every table and for charts."""

from groundwork.wording import number
from reports.render.document import (
    MOST_CURVES,
    Chart,
    Document,
    Heading,
    Role,
    Text,
    drawing,
    spread,
)
from reports.render.summary import findings, tables, totals
from reports.stats.inference import Estimate, mean_score
from reports.stats.summary import SummaryFigures
from reports.stats.sweeps import Grid, Sweep, find_grids, find_sweeps

_MOST_STRATEGIES = 48
_MOST_PAIRINGS = 15
_MOST_PANELS = 6


def _score_title(summary: SummaryFigures) -> str:
    if not summary.rivalries:
        return "Player 1's score"
    if len(summary.ranking) == 2 and not summary.common_opponent:
        return "Score"
    return f"Score against {summary.common_opponent or 'all the others'}"


def standings_chart(summary: SummaryFigures) -> Chart:
    scores = {standing.strategy: standing.score for standing in summary.ranking}
    labels = tables.challengers(summary) if summary.common_opponent else list(scores)
    shown, sample = spread(labels, _MOST_STRATEGIES, "strategies")
    title = _score_title(summary)
    draw = drawing("intervals", [(label, scores[label]) for label in shown], title[:80], True)
    caption = f"{title}. A tie is half a win. A dot may hide its narrow 95% interval.{sample}"
    return Chart(draw, caption)


def matrix_chart(summary: SummaryFigures) -> Chart:
    ranks = {standing.strategy: rank for rank, standing in enumerate(summary.ranking, 1)}
    labels, sample = spread(list(ranks), _MOST_STRATEGIES, "strategies")
    index = {label: place for place, label in enumerate(labels)}
    scores = {
        (index[one], index[other]): pairing.score_of(one)
        for pairing in summary.head_to_head
        for one, other in ((pairing.a, pairing.b), (pairing.b, pairing.a))
        if one != other and one in index and other in index
    }
    draw = drawing("head_to_head", scores, {label: ranks[label] for label in labels})
    caption = (
        "Each row's score against each opponent, in percent, best first. Blue: it is ahead. "
        f"Orange: it is behind. White: no difference is shown. Hatched: they did not meet.{sample}"
    )
    return Chart(draw, caption)


def _grid_chart(summary: SummaryFigures, grid: Grid) -> Chart:
    rows, columns = (sorted(set(values)) for values in zip(*grid.scores, strict=True))
    cells = {(rows.index(y), columns.index(x)): score for (y, x), score in grid.scores.items()}
    row_key, column_key = grid.keys
    values = {row_key: list(map(number, rows)), column_key: list(map(number, columns))}
    title = _score_title(summary)
    colours = "Blue is above 50%, orange is below, and white is not shown to be either."
    if max(score.high for score in cells.values()) < 0.5:
        colours = "All are below 50%, and the deepest orange is the lowest."
    elif min(score.low for score in cells.values()) > 0.5:
        colours = "All are above 50%, and the deepest blue is the highest."
    gaps = " Hatched settings did not play." if len(cells) < len(rows) * len(columns) else ""
    caption = f"{title}, in percent. {colours}{gaps}"
    return Chart(drawing("two_parameters", cells, values, title), caption)


def _sweep_chart(summary: SummaryFigures, sweep: Sweep) -> Chart:
    shown, sample = spread(list(sweep.curves), MOST_CURVES, "curves")
    caption = f"The band is the 95% interval; with many games it is thinner than the line.{sample}"
    guesses = None
    if summary.common_opponent:
        caption += " Where the opponent is on the curve, it is put at 50% against itself."
    if not summary.rivalries:
        means = {
            pairing.a: pairing.tally.mean_guesses
            for pairing in summary.head_to_head
            if pairing.mirror
        }
        lengths = find_sweeps(
            summary, {label: Estimate(mean, mean, mean) for label, mean in means.items()}
        )
        guesses = next(
            {name: other.curves[name] for name in shown}
            for other in lengths
            if (other.strategy, other.key) == (sweep.strategy, sweep.key)
        )
    lines = {name: sweep.curves[name] for name in shown}
    title = f"{sweep.key} of {sweep.strategy}"
    return Chart(drawing("curves", lines, title, _score_title(summary), guesses), caption)


def _sweeps(summary: SummaryFigures) -> Document:
    blocks: Document = []
    for grid in find_grids(summary):
        blocks += [
            Heading(f"{grid.strategy} by {' and '.join(grid.keys)}"),
            _grid_chart(summary, grid),
        ]
    for sweep in find_sweeps(summary):
        blocks += [Heading(f"{sweep.strategy} by {sweep.key}"), _sweep_chart(summary, sweep)]
    return blocks


def _distributions(summary: SummaryFigures) -> Chart:
    pairings, sample = spread(summary.head_to_head, _MOST_PANELS, "pairings")
    panels = [
        (
            (f"{pairing.a} as Player 1", "Player 2") if pairing.mirror else (pairing.a, pairing.b),
            pairing.tally,
        )
        for pairing in pairings
    ] or [(("Player 1", "Player 2"), summary.overall)]
    caption = (
        "How the games ended, and how long they were. Blue: A won. Orange: B won. Each chart of "
        f"guesses has its own scale.{sample}"
    )
    return Chart(drawing("distributions", panels, summary.pairs), caption)


def _seat_chart(summary: SummaryFigures, overall: Estimate) -> Chart:
    balanced = [pairing for pairing in summary.head_to_head if pairing.balanced]
    shown, sample = spread(balanced, _MOST_PAIRINGS, "pairings")
    scores = [(f"{pairing.a} v {pairing.b}", mean_score(pairing.p1_outcomes)) for pairing in shown]
    if len(balanced) > 1:
        scores.insert(0, ("All pairings", overall))
    caption = (
        f"Player 1's score over both seatings. One 95% interval in 20 misses by chance.{sample}"
    )
    return Chart(drawing("intervals", scores, "Player 1's score", False), caption)


def main_chart(summary: SummaryFigures) -> Chart:
    """A summary's one figure: of its sweep; else of the standings; else of how the games went."""
    swept = [block for block in _sweeps(summary) if isinstance(block, Chart)]
    names = {
        standing.strategy.partition(":")[0]
        for standing in summary.ranking
        if standing.strategy != summary.common_opponent
    }
    if swept and len(names) == 1 and len(summary.ranking) > 2:
        return swept[0]
    if summary.rivalries:
        return standings_chart(summary)
    several = len(summary.head_to_head) > 1 and summary.p1_score
    return _seat_chart(summary, several) if several else _distributions(summary)


def on_paper(summary: SummaryFigures) -> Document:
    document = findings.opening(summary) + findings.faulty(summary)
    opponent = summary.common_opponent
    if summary.head_to_head:
        document.append(Text(findings.METHOD, Role.NOTE))
    document += _sweeps(summary)
    if summary.rivalries:
        dots = [] if find_grids(summary) else [standings_chart(summary)]
        table = tables.gauntlet(summary, opponent) if opponent else tables.standings(summary)
        document += [Heading("Standings"), *dots, table]
    if summary.head_to_head:
        document += [Heading("Head to head"), tables.self_play(summary)]
    if not opponent and len(summary.rivalries) > 1:
        document.append(matrix_chart(summary))
    document += [
        tables.win_rates(summary),
        Heading("Margins and lengths of games"),
        _distributions(summary),
    ]
    document += [Heading("Player 1's advantage"), Text(findings.seat_advantage(summary))]
    if summary.p1_score:
        document += [_seat_chart(summary, summary.p1_score), tables.seat_advantage(summary)]
    document += [Heading("Matches, guesses and streaks"), *totals.in_full(summary)]
    document += [totals.by_pairing(summary), totals.by_seating(summary)]
    document.append(tables.exact_seatings(summary))
    return document + findings.reproduce(summary)
