"""The layout of a summary in a terminal or a notebook: briefly, or in full."""

from collections.abc import Mapping, Sequence

from groundwork.labels import name_in
from reports.render.document import Block, Document, Role, Screen, Table, Text, spaced
from reports.render.media.terminal import answer_last, height
from reports.render.summary import findings, totals
from reports.render.summary.findings import pieces_of
from reports.render.summary.pieces import Pieces
from reports.stats.standings.model import Pairing
from reports.stats.summary import SummaryFigures

MOST_LINES = 45
_MOST_ROWS = MOST_LINES - 15
_ROOM_FOR_NAMES = 32  # on a pairing's line; longer ones go by their ranks
_MOST_SEATINGS_OF_A_GROUP = 120


def _results(pieces: Pieces, most: int) -> list[Table]:
    """The tables of a brief report, in about `most` rows."""
    mirrors = spaced(pieces.self_play(), max(2, most // 3 if pieces.model.counted else most))
    return [*_standings_and_pairings(pieces, most - len(mirrors.rows)), mirrors, pieces.seats()]


def _fit(pairings: Sequence[Pairing], names: Mapping[str, str]) -> bool:
    spelled = (names.get(one.a, one.a) + names.get(one.b, one.b) for one in pairings)
    return all(len(both) <= _ROOM_FOR_NAMES for both in spelled)


def _brief_names(labels: Sequence[str]) -> dict[str, str]:
    """The strategies' names, if those tell the labels apart."""
    names = {label: name_in(label) for label in labels}
    return names if len(set(names.values())) == len(labels) else {}


def _standings_and_pairings(pieces: Pieces, most: int) -> list[Table]:
    model = pieces.model
    if opponent := model.common_opponent:
        return [spaced(pieces.gauntlet(opponent), max(2, most))]
    if not model.mixed:
        return [pieces.shorter(pieces.standings(), most)]
    standings = pieces.shorter(pieces.standings(), max(2, most - 3))
    pairings = list(model.pairings.values())
    if len(pairings) > (room := max(1, most - len(standings.rows))):
        pairings = sorted(pairings, key=lambda pairing: pairing.lead.value)[:room]
    names: dict[str, str] = {}
    if not model.pool and not _fit(pairings, names):
        names = _brief_names(
            list({label for seating in pieces.summary.tallies for label in seating})
        )
    if not model.pool and not _fit(pairings, names):
        names = {label: f"#{rank}" for rank, (label, *_) in enumerate(standings.rows, 1)}
        rows = [[f"{names[label]} {label}", *rest] for label, *rest in standings.rows]
        standings = standings._replace(rows=rows)
    lines = pieces.pairing_lines(pairings, names)
    if len(pairings) < len(model.pairings):
        closest = f"The closest {len(pairings)} of {len(model.pairings):,} pairings"
        lines = lines._replace(title=closest + pieces.pairings_unit)
    return [standings, lines]


def _sections(results: Sequence[Table]) -> list[Document]:
    return [[table] for table in results if table.rows]


def _is_remark(block: Block) -> bool:
    return isinstance(block, Text) and block.role is Role.PLAIN


def brief(summary: SummaryFigures) -> Screen:
    """Leave out remarks, then rows until all fits. Faults come on top of that."""
    pieces = pieces_of(summary)
    has_more = len(summary.tallies) > 1 or pieces.model.named
    advice = [pieces.score_in_short, "--full shows more."] if has_more else []
    details = [
        totals.in_brief(summary),
        *pieces.remarks(),
        *findings.ending(summary, *advice),
    ]
    no_remarks: Document = [block for block in details if not _is_remark(block)]
    attempts = [(details, _MOST_ROWS)]
    attempts += [(no_remarks, rows) for rows in range(_MOST_ROWS, 3, -1)]
    answer = findings.opening(summary)
    for kept, rows in attempts:
        screen = Screen(answer, _sections(_results(pieces, rows)), kept)
        if height(answer_last(screen)) <= MOST_LINES:
            break
    return screen._replace(details=[*screen.details, *findings.faulty(summary)])


def in_full(summary: SummaryFigures) -> Screen:
    pieces = pieces_of(summary)
    results = _sections([pieces.standings_in_full()])
    return Screen(findings.opening(summary), results, every_table(summary))


def all_totals(pieces: Pieces, on_paper: bool) -> Document:
    summary = pieces.summary
    by_seating = totals.by_seating(summary)
    if summary.players > 2:
        by_seating = spaced(by_seating, _MOST_SEATINGS_OF_A_GROUP)
    several = [by_seating] if len(summary.tallies) > 1 else []
    return [*totals.in_full(summary), *several, *pieces.further_totals(on_paper)]


def every_table(summary: SummaryFigures) -> Document:
    """All but the answer and the standings."""
    pieces = pieces_of(summary)
    return [
        *findings.faulty(summary),
        *pieces.lineups_in_full(),
        *pieces.seats_in_full(),
        *all_totals(pieces, on_paper=False),
        *findings.replays(summary),
        *findings.ending(summary, pieces.method if pieces.model.named else ""),
    ]
