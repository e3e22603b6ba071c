"""What a summary of one player says: who needs the fewest guesses."""

import functools

from groundwork.wording import bounds, counted, listed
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
from reports.render.summary import findings, screen, totals
from reports.stats.inference import Estimate
from reports.stats.summary import SummaryFigures
from reports.stats.sweeps import Sweep, find_sweeps, is_one_sweep

METHOD = "Intervals are 95%. Verdicts together have at most a 5% chance of any false alarm."
_MOST_STRATEGIES = 48
_MOST_PANELS = 6


def _needs(guesses: Estimate) -> str:
    return f"{guesses.value:,.2f} on average (95% interval {bounds(guesses)})"


def headline(summary: SummaryFigures) -> str:
    solo = summary.solo
    if not solo.standings and summary.faulty:
        return "There are no standings: every strategy had a fault."
    if not solo.standings:
        return f"The table is cleared in {summary.overall.mean_guesses:,.2f} guesses on average."
    top, *others = solo.standings
    guesses = solo.standings[top]
    if not others:
        return (
            f"{top} clears the table in {guesses.value:,.2f} guesses on average "
            f"(95% interval {bounds(guesses)})."
        )
    level = [other for other in others if solo.better(top, other) is None]
    if not level:
        return f"{top} needs the fewest guesses: {_needs(guesses)}."
    if level == others:
        return (
            f"No difference is shown from {top}, which took the fewest guesses: {_needs(guesses)}."
        )
    return (
        f"{top} took the fewest guesses: {_needs(guesses)}. It beats {len(others) - len(level)} "
        f"of {counted(len(others), 'other')}. No difference is shown from {listed(level)}."
    )


def _opening(summary: SummaryFigures) -> Document:
    return [findings.answer(summary, headline(summary)), Text(findings.scope(summary), Role.MORE)]


def standings(summary: SummaryFigures) -> Table:
    solo = summary.solo
    verdicts = {True: "yes", False: "not shown", None: ""}
    rows = []
    for label, guesses in solo.standings.items():
        tally = solo.tallies[label]
        row = [label, f"{guesses.value:,.2f}", bounds(guesses)]
        if summary.exact:
            exact = summary.exact.get((label,))
            row.append(f"{exact.guesses:,.2f}" if exact else "-")
        row += [f"{tally.guesses.lowest:,}", f"{tally.guesses.highest:,}"]
        rows.append([*row, verdicts[solo.beats_next.get(label)]])
    exact_header = ["Exact"] if summary.exact else []
    verdict_header = "Beats next?" if solo.beats_next else ""
    headers = ["Strategy", "Mean", "95% interval", *exact_header, "Fewest", "Most", verdict_header]
    return Table("Guesses to clear the table", headers, rows, left=(0, len(headers) - 1))


def _some_standings(summary: SummaryFigures, most: int) -> list[Table]:
    table = standings(summary)
    if len(table.rows) <= most:
        return [table]
    rows = [row[:-1] for row in table.rows]  # the next one is not shown
    return [spaced(Table(table.title, table.headers[:-1], rows), most)]


def _leaders(summary: SummaryFigures) -> Table | None:
    return standings(summary) if summary.solo.standings else None


def brief(summary: SummaryFigures) -> Screen:
    advice = ["--full shows more."] if len(summary.tallies) > 1 else []
    details = [
        totals.by_seat(summary),
        *findings.replays(summary),
        *screen.ending(summary, *advice),
    ]
    results = functools.partial(_some_standings, summary)
    return screen.shortened(summary, _opening(summary), results, details, _leaders(summary))


def in_full(summary: SummaryFigures) -> Screen:
    details = [
        *findings.faulty(summary),
        totals.by_seat(summary),
        *([totals.by_seating(summary)] if len(summary.tallies) > 1 else []),
        *findings.replays(summary),
        *screen.ending(summary, METHOD),
    ]
    results = screen.sections([standings(summary)])
    return Screen(_opening(summary), results, details, _leaders(summary))


def _sweep_chart(sweep: Sweep) -> Chart:
    shown, sample = spread(list(sweep.curves), MOST_CURVES, "curves")
    lines = {name: sweep.curves[name] for name in shown}
    caption = f"The band is the 95% interval; with many games it is thinner than the line.{sample}"
    return Chart(drawing("guess_curves", lines, f"{sweep.key} of {sweep.strategy}"), caption)


def _standings_chart(summary: SummaryFigures) -> Chart:
    guesses = list(summary.solo.standings.items())
    shown, sample = spread(guesses, _MOST_STRATEGIES, "strategies")
    caption = f"Mean guesses, with 95% intervals. A dot may hide a narrow one.{sample}"
    return Chart(drawing("guess_intervals", shown), caption)


def _lengths_chart(summary: SummaryFigures) -> Chart:
    tallies = summary.solo.tallies or {"All games": summary.overall}
    shown, sample = spread(list(tallies.items()), _MOST_PANELS, "strategies")
    return Chart(drawing("lengths", shown), f"Each row has its own scale of guesses.{sample}")


def main_chart(summary: SummaryFigures) -> Chart:
    """The curve of a sweep; else the standings; else how long the games were."""
    guesses = summary.solo.standings
    if len(guesses) < 2:
        return _lengths_chart(summary)
    sweeps = find_sweeps(summary, guesses)
    if sweeps and is_one_sweep(guesses):
        return _sweep_chart(sweeps[0])
    return _standings_chart(summary)


def on_paper(summary: SummaryFigures) -> Document:
    guesses = summary.solo.standings
    document = [*_opening(summary), *findings.faulty(summary)]
    if guesses:
        document.append(Text(METHOD, Role.NOTE))
        for sweep in find_sweeps(summary, guesses):
            document += [Heading(f"{sweep.strategy} by {sweep.key}"), _sweep_chart(sweep)]
        dots = [_standings_chart(summary)] if len(guesses) > 1 else []
        document += [Heading("Standings"), *dots, standings(summary)]
    document += [Heading("Lengths of games"), _lengths_chart(summary)]
    statistics = totals.by_seat(summary), totals.by_seating(summary)
    return [
        *document,
        Heading("Matches, guesses and streaks"),
        *statistics,
        *findings.reproduce(summary),
    ]
