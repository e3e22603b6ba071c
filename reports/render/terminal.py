"""The report as plain text, 80 columns wide, to be pasted as it is."""

import itertools

from reports.labels import printable
from reports.render import findings, tables
from reports.render.tables import Table
from reports.stats.pairings import Pairing
from reports.stats.summary import SummaryFigures, most_wins
from reports.wording import WIDTH, counted, percent, wrap

MOST_IN_DETAIL = 15
CLOSEST_SHOWN = 8


def render_table(table: Table) -> str:
    """A header `group\\nname` spans its neighbours of the same group.

    A first cell that leaves no room for the numbers gets a line of its own.
    """
    groups, _, names = zip(*(header.rpartition("\n") for header in table.headers), strict=True)
    rows = [list(names), *([printable(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    spans = [
        (group, [column for column, _ in members])
        for group, members in itertools.groupby(enumerate(groups), key=lambda item: item[1])
    ]
    for group, columns in spans:
        widths[columns[0]] += max(0, len(group) + 1 - sum(widths[i] + 1 for i in columns))
    roomy = sum(widths) + 2 * len(widths) <= WIDTH
    indent, gap = ("  ", 2) if roomy or len(widths) < 6 else ("", 1)
    widths[0] = max(0, min(widths[0], WIDTH - len(indent) - sum(w + gap for w in widths[1:])))

    lines = [wrap(table.title)] if table.title else []
    if any(groups):
        spanning = (g.rjust(sum(widths[i] + gap for i in columns) - gap) for g, columns in spans)
        lines.append(indent + (" " * gap).join(spanning))
    for row in rows:
        if len(row[0]) > widths[0]:
            lines.append(wrap(row[0], indent))
            row[0] = ""
        cells = (
            cell.ljust(width) if column in table.left else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        lines.append(indent + (" " * gap).join(cells))
    return "\n".join(line.rstrip() for line in lines)


def _pairing(summary: SummaryFigures, pairing: Pairing) -> str:
    tally, names, exact = pairing.tally, tables.side_names(pairing), summary.exact_for(pairing)
    winner = most_wins(tally, names)
    margin = (tally.matches - tally.opposing_matches) / tally.games
    mean = f"{tally.total_guesses / tally.games:,.2f}"
    mean += f" (exact {exact.guesses:,.2f})" if exact else ""
    length = (
        f"Guesses: fewest {tally.guesses.lowest:,}, mean {mean}, most {tally.guesses.highest:,}. "
        f"Longest streak: {tally.longest_streak.value}."
    )
    if tally.stalemates:
        length += f" Stalemates: {percent(tally.stalemates / tally.games)}"
        length += f" (exact {percent(exact.stalemate)})." if exact else "."
    ahead = names[margin < 0]
    outcome = (
        f"{counted(tally.games, 'game')}. Won most: {winner}"
        + (", by" if ahead == winner else f". {ahead} leads by")
        + f" a mean margin of {abs(margin):.2f}."
    )
    table = render_table(tables.one_pairing(summary, pairing))
    return "\n".join([table, wrap(outcome, "  "), wrap(length, "  ")])


def render_summary(summary: SummaryFigures) -> str:
    pairings, opponent = summary.head_to_head, summary.common_opponent
    in_detail = len(pairings) <= (5 if opponent else MOST_IN_DETAIL)
    parts = [wrap(findings.headline(summary)) + "\n" + wrap(findings.scope(summary))]
    if opponent:
        parts.append(render_table(tables.gauntlet(summary, opponent)))
    elif len(summary.ranking) > 1:
        parts.append(render_table(tables.standings(summary)))
    if in_detail:
        parts += [_pairing(summary, pairing) for pairing in pairings]
    elif not opponent:
        parts.append(render_table(tables.closest(summary, CLOSEST_SHOWN)))
    if summary.p1_score:
        parts.append(wrap(findings.seat_advantage(summary)))
        if in_detail and len(pairings) > 1:
            parts[-1] += "\n" + render_table(tables.seat_advantage(summary)._replace(title=""))
    parts.append(render_table(tables.by_seat(summary)))
    if in_detail and len(summary.tallies) > 1:
        parts.append(render_table(tables.by_seating(summary)))
        if summary.exact:
            parts.append(render_table(tables.exact_seatings(summary)))
    if replays := findings.replays(summary):
        # Commands are never wrapped, so that they can be copied.
        parts.append("\n".join(f"{caption}:\n  {printable(text)}" for caption, text in replays))
    notes = ([findings.METHOD] if pairings else []) + findings.check(summary)
    if not in_detail:
        notes.append("For every pairing and seating, add --report report.html (or .md, .csv).")
    if notes:
        parts.append(wrap(" ".join(notes)))
    return "\n\n".join(parts)
