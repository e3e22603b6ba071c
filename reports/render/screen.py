"""What a summary says in a terminal or a notebook: on one screen, or in full."""

import functools
from collections.abc import Callable, Sequence

from reports.render import findings, tables
from reports.render.document import Block, Document, Role, Table, Text, Verbatim, spaced
from reports.render.terminal import render_text
from reports.stats.inference import ERROR_RATE, p_value
from reports.stats.pairings import Pairing
from reports.stats.summary import SummaryFigures, most_wins
from reports.wording import counted, percent

MOST_LINES = 45
_ROOM_FOR_NAMES = 32  # on a pairing's line; longer ones go by their ranks


def _results(summary: SummaryFigures, most: int) -> list[Table]:
    """The standings and the pairings, in about `most` rows."""
    mirrors = spaced(tables.self_play(summary), max(2, most // 3 if summary.rivalries else most))
    most -= len(mirrors.rows)
    if opponent := summary.common_opponent:
        return [spaced(tables.gauntlet(summary, opponent), max(2, most)), mirrors]
    standings = tables.standings(summary)
    rows = standings.rows if summary.rivalries else []
    if len(rows) > (shown := max(2, most - 3)):
        standings = standings._replace(title=f"Standings (the first {shown} of {len(rows)})")
    pairings = [pairing for pairing in summary.head_to_head if not pairing.mirror]
    title = "Head to head"
    if len(pairings) > (room := max(1, most - len(rows[:shown]))):
        title = f"The closest {room} of {len(pairings):,} pairings"
        pairings = sorted(pairings, key=lambda pairing: pairing.score_of(pairing.leader).value)[
            :room
        ]
    names = {}
    if max((len(pairing.a + pairing.b) for pairing in pairings), default=0) > _ROOM_FOR_NAMES:
        names = {
            standing.strategy: f"#{rank}"
            for rank, standing in enumerate(summary.ranking[:shown], 1)
        }
        rows = [
            [f"{rank} {name}", *rest]
            for rank, (name, *rest) in zip(names.values(), rows, strict=False)
        ]
    return [
        standings._replace(rows=rows[:shown]),
        tables.pairing_lines(summary, pairings, title, names),
        mirrors,
    ]


def ending(summary: SummaryFigures, *advice: str) -> Document:
    notes = [*findings.check(summary), *advice]
    return [Text(" ".join(notes), Role.NOTE)] if notes else []


def on_one_screen(
    opening: Document, results: Callable[[int], Sequence[Block]], closing: Document
) -> Document:
    """Leave out commands and rows until all fits. `results` gives about so many rows."""
    for most in range(MOST_LINES - 15, 3, -1):
        document = [*opening, *results(most), *closing]
        if render_text(document).count("\n") < MOST_LINES:
            break
        closing = [block for block in closing if not isinstance(block, Verbatim)]
    return document


def brief(summary: SummaryFigures) -> Document:
    """A summary on one screen. Faults come on top of that."""
    seats = (
        [Text(findings.seat_advantage(summary))] if summary.p1_score and summary.rivalries else []
    )
    advice = (
        ["A score counts a tie as half a win.", "--full shows more."]
        if summary.head_to_head
        else []
    )
    closing = [
        tables.by_seat(summary),
        *seats,
        *findings.replays(summary),
        *ending(summary, *advice),
    ]
    results = functools.partial(_results, summary)
    return on_one_screen(findings.opening(summary), results, closing) + findings.faulty(summary)


def _pairing(summary: SummaryFigures, pairing: Pairing) -> Document:
    tally = pairing.tally
    names = tables.side_names(pairing)
    exact = summary.exact_for(pairing)
    winner = most_wins(tally, names)
    margin = tally.mean_margin
    mean = f"{tally.mean_guesses:,.2f}"
    mean += f" (exact {exact.guesses:,.2f})" if exact else ""
    length = (
        f"Guesses: fewest {tally.guesses.lowest:,}, mean {mean}, most {tally.guesses.highest:,}. "
        f"Longest streak: {tally.longest_streak.value}."
    )
    if tally.stalemates:
        length += f" Stalemates: {percent(tally.stalemates / tally.games)}"
        length += f" (exact {percent(exact.stalemate)})." if exact else "."
    chance = p_value([tally.outcomes]) if pairing.p_value is None else pairing.p_value
    caveat = " (within chance)" if winner != "tie" and chance > ERROR_RATE else ""
    outcome = (
        f"{counted(tally.games, 'game')}. Won most: {winner}{caveat}. "
        f"Mean margin of {names[margin < 0]}: {abs(margin):.2f}."
    )
    return [tables.one_pairing(summary, pairing), Text(f"{outcome} {length}", Role.MORE)]


def in_full(summary: SummaryFigures) -> Document:
    return [*findings.opening(summary), *every_table(summary)]


def every_table(summary: SummaryFigures) -> Document:
    """All that follows the opening."""
    document = findings.faulty(summary)
    if opponent := summary.common_opponent:
        document.append(tables.gauntlet(summary, opponent))
    elif summary.rivalries:
        document.append(tables.standings(summary))
    for pairing in summary.head_to_head:
        document += _pairing(summary, pairing)
    if summary.p1_score:
        document.append(Text(findings.seat_advantage(summary)))
        if len(summary.head_to_head) > 1:
            document.append(tables.seat_advantage(summary)._replace(title=""))
    document.append(tables.by_seat(summary))
    if len(summary.tallies) > 1:
        document += [tables.by_seating(summary), tables.exact_seatings(summary)]
    method = [findings.METHOD] if summary.head_to_head else []
    return [*document, *findings.replays(summary), *ending(summary, *method)]
