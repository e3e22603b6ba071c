"""What a summary of three or more players says: briefly, in full, and on a page."""

import functools

from reports.render.document import (
    MOST_CURVES,
    Chart,
    Document,
    Heading,
    Role,
    Screen,
    Table,
    Text,
    drawing,
    spaced,
    spread,
)
from reports.render.summary import findings, group_findings, group_tables, screen, totals
from reports.stats.inference import Estimate
from reports.stats.summary import SummaryFigures
from reports.stats.sweeps import Sweep, find_sweeps, is_one_sweep

_MOST_STRATEGIES = 48
_MOST_SEATINGS = 120
_ROOM_FOR_NAMES = 36  # on a rivalry's line; longer ones go by their ranks


def _standings_and_leads(summary: SummaryFigures, most: int | None) -> list[Table]:
    """The standings and the verdicts, in about `most` rows if there is a limit."""
    group = summary.group
    if not group.contests:
        return []
    most = most or len(group.standings) + len(group.rivalries) + 3
    if opponent := group.common_opponent:
        return [spaced(group_tables.gauntlet(summary, opponent), max(2, most))]
    standings = group_tables.standings(summary)
    rows = standings.rows[: max(2, most - 1)]
    if len(rows) < len(standings.rows):
        title = f"{standings.title}: the first {len(rows)} of {len(standings.rows)}"
        standings = standings._replace(title=title)
    rivalries = group.rivalries
    if len(rivalries) > (room := max(1, most - len(rows))):
        rivalries = sorted(rivalries, key=lambda rivalry: rivalry.lead.value)[:room]
    ranks = {}
    if max(len(rivalry.a + rivalry.b) for rivalry in rivalries) > _ROOM_FOR_NAMES:
        ranked = list(group.standings)[: len(rows)]
        ranks = {label: f"#{rank}" for rank, label in enumerate(ranked, 1)}
        rows = [[f"#{rank} {name}", *rest] for rank, (name, *rest) in enumerate(rows, 1)]
    leads = group_tables.rivalry_lines(summary, rivalries, ranks)
    if len(rivalries) < len(group.rivalries):
        title = f"{leads.title}: the closest {len(rivalries)} of {len(group.rivalries):,}"
        leads = leads._replace(title=title)
    return [standings._replace(rows=rows), leads]


def _self_play(summary: SummaryFigures) -> Table:
    """It has no rows where it would only repeat the table of the seats."""
    table = group_tables.self_play(summary)
    return table if len(summary.group.lineups) > 1 else table._replace(rows=[])


def _results(summary: SummaryFigures, most: int) -> list[Table]:
    mirrors = spaced(_self_play(summary), max(2, most // 3 if summary.group.contests else most))
    standings = _standings_and_leads(summary, max(1, most - len(mirrors.rows)))
    return [*standings, mirrors, group_tables.seats(summary)]


def _leaders(summary: SummaryFigures) -> Table | None:
    if not summary.group.contests:
        return None
    return screen.without(group_tables.standings(summary), summary.group.common_opponent)


def brief(summary: SummaryFigures) -> Screen:
    details = [
        totals.in_brief(summary),
        *findings.replays(summary),
        *screen.ending(summary, group_findings.SCORE, "--full shows more."),
    ]
    results = functools.partial(_results, summary)
    answer = group_findings.opening(summary)
    return screen.shortened(summary, answer, results, details, _leaders(summary))


def _seat_sentence(summary: SummaryFigures) -> Document:
    """None where the headline has said it."""
    return [Text(group_findings.seat_advantage(summary))] if summary.group.contests else []


def _each_lineup(summary: SummaryFigures) -> list[Table]:
    """None where the standings have said it all."""
    group = summary.group
    is_news = len(group.contests) > 1 and not group.common_opponent
    return [group_tables.lineups(summary)] if is_news else []


def _totals(summary: SummaryFigures) -> list[Table]:
    by_seating = [spaced(totals.by_seating(summary), _MOST_SEATINGS)]
    return [*totals.in_full(summary), *(by_seating if len(summary.tallies) > 1 else [])]


def in_full(summary: SummaryFigures) -> Screen:
    results = [
        *_standings_and_leads(summary, None),
        *_each_lineup(summary),
        _self_play(summary),
        group_tables.seats(summary),
    ]
    details = [
        *findings.faulty(summary),
        *_totals(summary),
        *findings.replays(summary),
        *screen.ending(summary, group_findings.METHOD),
        *_seat_sentence(summary),
    ]
    answer = group_findings.opening(summary)
    return Screen(answer, screen.sections(results), details, _leaders(summary))


def _score_title(summary: SummaryFigures) -> str:
    group = summary.group
    if opponent := group.common_opponent:
        return f"Score against {group.players - 1} of {opponent}"
    return f"Score at a table of {group.players}"


def _scores(summary: SummaryFigures) -> dict[str, Estimate]:
    """Each label's score. A gauntlet's opponent would have a fair share against itself."""
    group = summary.group
    scores = {label: share.score for label, share in group.standings.items()}
    if group.common_opponent:
        scores[group.common_opponent] = Estimate(*[group.fair_share] * 3)
    return scores


def _sweeps(summary: SummaryFigures) -> list[Sweep]:
    return find_sweeps(summary, _scores(summary)) if summary.group.contests else []


def _sweep_chart(summary: SummaryFigures, sweep: Sweep) -> Chart:
    shown, sample = spread(list(sweep.curves), MOST_CURVES, "curves")
    lines = {name: sweep.curves[name] for name in shown}
    titles = f"{sweep.key} of {sweep.strategy}", _score_title(summary)
    caption = f"The dashed line is a fair share, and the band the 95% interval.{sample}"
    if summary.group.common_opponent:
        caption += " Where the opponent is on the curve, it is put at a fair share."
    return Chart(drawing("curves", lines, *titles, None, summary.group.fair_share), caption)


def _standings_chart(summary: SummaryFigures) -> Chart:
    group = summary.group
    labels = group_tables.challengers(summary) if group.common_opponent else list(group.standings)
    shown, sample = spread(labels, _MOST_STRATEGIES, "strategies")
    scores = [(label, group.standings[label].score) for label in shown]
    title = _score_title(summary)
    caption = f"{title}, with 95% intervals. The dashed line is a fair share.{sample}"
    return Chart(drawing("intervals", scores, title[:80], True, group.fair_share), caption)


def _seat_chart(summary: SummaryFigures) -> Chart:
    table = group_tables.seats(summary)
    seats = zip(table.rows, summary.group.seats, strict=True)
    scores = [(name, share.score) for (name, *_), share in seats]
    return Chart(drawing("seats", scores), f"{table.title}, with 95% intervals.")


def main_chart(summary: SummaryFigures) -> Chart:
    """The curve of a sweep; else the standings; or the seats, if they are all that differs."""
    group = summary.group
    if not group.contests or len(summary.tallies) == 1:
        return _seat_chart(summary)
    sweeps = _sweeps(summary)
    if sweeps and is_one_sweep(group.standings.keys() - {group.common_opponent}):
        return _sweep_chart(summary, sweeps[0])
    return _standings_chart(summary)


def on_paper(summary: SummaryFigures) -> Document:
    document = [*group_findings.opening(summary), *findings.faulty(summary)]
    document.append(Text(group_findings.METHOD, Role.NOTE))
    for sweep in _sweeps(summary):
        document += [Heading(f"{sweep.strategy} by {sweep.key}"), _sweep_chart(summary, sweep)]
    if summary.group.contests:
        document += [Heading("Standings"), _standings_chart(summary)]
        document += [*_standings_and_leads(summary, None), *_each_lineup(summary)]
    document += [Heading("Score by seat"), *_seat_sentence(summary), _seat_chart(summary)]
    document += [group_tables.seats(summary), _self_play(summary)]
    lengths = drawing("lengths", [("All games", summary.overall)])
    document += [
        Heading("Lengths of games"),
        Chart(lengths, "The guesses of all players together."),
    ]
    document += [Heading("Matches, guesses and streaks"), *_totals(summary)]
    return document + findings.reproduce(summary)
