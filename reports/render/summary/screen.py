"""What a summary says in a terminal or a notebook: briefly, or in full."""

import functools
from collections.abc import Callable, Sequence

from groundwork.wording import counted, percent
from reports.render.document import Block, Document, Role, Screen, Table, Text, Verbatim, spaced
from reports.render.media.terminal import answer_last, height
from reports.render.summary import findings, tables, totals
from reports.stats.inference import ERROR_RATE, p_value
from reports.stats.standings.two import Pairing
from reports.stats.summary import SummaryFigures, most_wins

MOST_LINES = 45
_ROOM_FOR_NAMES = 32  # on a pairing's line; longer ones go by their ranks


def _results(summary: SummaryFigures, most: int) -> list[Table]:
    """The standings and the pairings, in about `most` rows."""
    mirrors = spaced(tables.self_play(summary), max(2, most // 3 if summary.rivalries else most))
    most -= len(mirrors.rows)
    if opponent := summary.common_opponent:
        return [spaced(tables.gauntlet(summary, opponent), max(2, most)), mirrors]
    standings = tables.standings(summary)
    rows = standings.rows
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


def sections(results: Sequence[Table]) -> list[Document]:
    """A section for each table that has rows."""
    return [[table] for table in results if table.rows]


def shortened(
    summary: SummaryFigures,
    answer: Document,
    results: Callable[[int], Sequence[Table]],
    details: Document,
    leaders: Table | None,
) -> Screen:
    """Leave out commands, then remarks, then rows until all fits. Faults come on top of that.

    `results` gives about so many rows.
    """
    most_rows = MOST_LINES - 15
    no_commands: Document = [block for block in details if not isinstance(block, Verbatim)]
    no_remarks: Document = [block for block in no_commands if not _is_remark(block)]
    attempts = [(details, most_rows), (no_commands, most_rows)]
    attempts += [(no_remarks, rows) for rows in range(most_rows, 3, -1)]
    for kept, rows in attempts:
        screen = Screen(answer, sections(results(rows)), kept, leaders)
        if height(answer_last(screen)) <= MOST_LINES:
            break
    return screen._replace(details=[*screen.details, *findings.faulty(summary)])


def _is_remark(block: Block) -> bool:
    return isinstance(block, Text) and block.role is Role.PLAIN


def leaders(summary: SummaryFigures) -> Table | None:
    if not summary.rivalries:
        return None
    return without(tables.standings(summary), summary.common_opponent)


def without(standings: Table, opponent: str | None) -> Table:
    """The standings less the opponent that all the others met, whose score means another thing."""
    return standings._replace(rows=[row for row in standings.rows if row[0] != opponent])


def _margin_of_a_duel(summary: SummaryFigures) -> Document:
    if len(summary.head_to_head) != 1:
        return []
    [pairing] = summary.head_to_head
    return [Text(findings.mean_margin(summary, pairing, tables.side_names(pairing)))]


def brief(summary: SummaryFigures) -> Screen:
    seats = (
        [Text(findings.seat_advantage(summary))] if summary.p1_score and summary.rivalries else []
    )
    advice = (
        ["A score counts a tie as half a win.", "--full shows more."]
        if summary.head_to_head
        else []
    )
    details = [
        totals.in_brief(summary),
        *_margin_of_a_duel(summary),
        *seats,
        *findings.replays(summary),
        *ending(summary, *advice),
    ]
    results = functools.partial(_results, summary)
    return shortened(summary, findings.opening(summary), results, details, leaders(summary))


def _pairing(summary: SummaryFigures, pairing: Pairing) -> Document:
    tally = pairing.tally
    names = tables.side_names(pairing)
    exact = summary.exact_for(pairing)
    winner = most_wins(tally, names)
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
    margin = findings.mean_margin(summary, pairing, names)
    outcome = f"{counted(tally.games, 'game')}. Won most: {winner}{caveat}. {margin}"
    return [tables.one_pairing(summary, pairing), Text(f"{outcome} {length}", Role.MORE)]


def in_full(summary: SummaryFigures) -> Screen:
    standings = []
    if opponent := summary.common_opponent:
        standings = [tables.gauntlet(summary, opponent)]
    elif summary.rivalries:
        standings = [tables.standings(summary)]
    answer = findings.opening(summary)
    return Screen(answer, sections(standings), every_table(summary), leaders(summary))


def every_table(summary: SummaryFigures) -> Document:
    """All but the answer and the standings."""
    document = findings.faulty(summary)
    for pairing in summary.head_to_head:
        document += _pairing(summary, pairing)
    if summary.p1_score:
        document.append(Text(findings.seat_advantage(summary)))
        if len(summary.head_to_head) > 1:
            document.append(tables.seat_advantage(summary)._replace(title=""))
    document += totals.in_full(summary)
    if len(summary.tallies) > 1:
        document += [totals.by_seating(summary), tables.exact_seatings(summary)]
    method = [findings.METHOD] if summary.head_to_head else []
    return [*document, *findings.replays(summary), *ending(summary, *method)]
