"""What a tournament says to the teacher and to the class."""

import math

from groundwork.labels import AGENTS, RunsAs
from groundwork.wording import WIDTH, counted, interval, percent
from reports.render.document import (
    Chart,
    Document,
    Heading,
    Role,
    Screen,
    Table,
    Text,
    Verbatim,
    drawing,
)
from reports.render.summary import findings, paper, screen, totals
from reports.render.summary.two import TwoPlayersPieces
from reports.stats.commands.tournament import Entrant, Status, TournamentFigures


def _marks(entrant: Entrant, is_alike: bool) -> str:
    marks = {"same": is_alike, "notes": bool(entrant.notes)}
    marks |= {way: entrant.runs_as == way for way in (RunsAs.PYTHON, *AGENTS)}
    return ", ".join(mark for mark, applies in marks.items() if applies)


def _standings(result: TournamentFigures, width: float) -> Document:
    """The standings and their legend.

    The files get a list of their own where they would not fit in `width`.
    """
    entrants = {entrant.strategy: entrant for entrant in result.entrants}
    rows = []
    for label, _, score, *_ in result.ranking:
        rank = result.ranks[label]
        level = "=" if label in result.level_with_next else ""
        rows.append(
            [
                f"{rank:{len(str(len(result.ranking)))}}. {label}",
                percent(score.value),
                interval(score),
                level,
                _marks(entrants[label], bool(result.plays_like(label))),
                entrants[label].file or "",
            ]
        )
    ranked = [entrant for entrant in result.entrants if not entrant.reason]
    slow = any(entrant.runs_as == RunsAs.PYTHON for entrant in ranked)
    slow_games = f"{result.slow_games:,} games a pairing"
    unlimited = ", which --recall does not limit" if result.recall else ""
    legend = [
        (result.level_with_next, "=: not shown to differ from the next; their intervals overlap."),
        (
            result.alike,
            "same: those of one rank made the same moves in every game tried. Simple strategies "
            "often do.",
        ),
        (
            any(entrant.notes for entrant in ranked),
            "notes: it keeps notes, which recall does not limit.",
        ),
        (slow, f"python: it is not compiled, and played {slow_games}."),
        *(
            (
                any(entrant.runs_as == way for entrant in ranked),
                f"{way}: it remembers for itself{unlimited}, and played {slow_games}.",
            )
            for way in AGENTS
        ),
    ]
    notes = [Text(words, Role.MORE) for applies, words in legend if applies]
    headers = ["Entrant", "Score", "95% interval", "Next", "Marks", "File"]
    columns = zip(headers, *rows, strict=True)
    if sum(2 + max(map(len, column)) for column in columns) <= width:
        return [Table("Standings", headers, rows, left=(0, 3, 4, 5)), *notes]
    files = "\n".join(f"{row[0].partition('.')[0]}. {row[-1]}" for row in rows if row[-1])
    table = Table("Standings", headers[:-1], [row[:-1] for row in rows], left=(0, 3, 4))
    return [table, *notes, Verbatim("Their files", files)]


def _name(entrant: Entrant) -> str:
    return " as ".join(filter(None, [entrant.file, entrant.strategy]))


def _opening(result: TournamentFigures) -> Document:
    out = len(result.with_status(Status.OUT))
    skipped = len(result.with_status(Status.SKIPPED))
    if not result.tallies:
        entrants = counted(len(result.entrants) - skipped, "entrant")
        return [Text(f"There are no standings: {out} of {entrants} are out.", Role.ANSWER)]
    count = f"{counted(len(result.ranking), 'entrant')} ranked, {out} out"
    if unplayed := len(result.with_status(Status.UNPLAYED)):
        count += f", {unplayed} with no games yet"
    count += f", {counted(skipped, 'file')} skipped." if skipped else "."
    shared = result.recall_in_words
    return [
        findings.answer(result, TwoPlayersPieces(result).headline()),
        Text(f"{count} {findings.scope(result)}{shared}", Role.MORE),
        *findings.no_best(result.model.round_robin),
    ]


def _skipped(result: TournamentFigures) -> Document:
    rows = [
        [str(entrant.file), str(entrant.reason)] for entrant in result.with_status(Status.SKIPPED)
    ]
    return [Verbatim("Skipped", "\n".join(map(": ".join, rows)), wraps=True)] if rows else []


def _why_out(entrant: Entrant) -> Document:
    reason = Verbatim(f"Out: {_name(entrant)}", str(entrant.reason), wraps=True)
    return [reason, Verbatim("To see its game", entrant.replay)] if entrant.replay else [reason]


def on_screen(result: TournamentFigures) -> Screen:
    """A tournament in the terminal. That is for the teacher, so it has each reason in full."""
    short = result.in_short
    out = [block for entrant in short.with_status(Status.OUT) for block in _why_out(entrant)]
    answer = _opening(short)
    details = [*out, *_skipped(result)]
    if not result.tallies:
        return Screen(answer, details=details)
    if result.full:
        details = [*screen.every_table(result), *details]
        answer += findings.caveats(result)
    else:
        details.append(Text(" ".join(findings.check(result)), Role.NOTE))
    return Screen(answer, [_standings(short, WIDTH)], details)


def chart(result: TournamentFigures) -> Chart:
    if result.tallies:
        return paper.standings_chart(TwoPlayersPieces(result.in_short))
    entrants = len(result.entrants) - len(result.with_status(Status.SKIPPED))
    out = len(result.with_status(Status.OUT)) / max(entrants, 1)
    return Chart(drawing("shares", {"out": out, "without an opponent": 1 - out}, "Entrants"), "")


def _not_ranked(result: TournamentFigures) -> Document:
    """Tables of the entrants that are out, and of the skipped files.

    A reason may quote a student's code, so the class reads only of its kind.
    """
    out = [[_name(entrant), entrant.failing.value] for entrant in result.with_status(Status.OUT)]
    skipped = [
        [str(entrant.file), str(entrant.reason)] for entrant in result.with_status(Status.SKIPPED)
    ]
    lists = [
        Table("Out", ["Entry", "Why"], out, left=(0, 1)),
        Table("Skipped", ["File", "Why"], skipped, left=(0, 1)),
    ]
    return [table for table in lists if table.rows]


def on_paper(result: TournamentFigures) -> Document:
    short = result.in_short
    if not result.tallies:
        return [*_opening(short), *_not_ranked(short)]
    pieces = TwoPlayersPieces(short)
    return [
        *_opening(short),
        *_standings(short, math.inf),
        chart(result),
        *_not_ranked(short),
        Heading("Head to head"),
        paper.matrix_chart(pieces),
        pieces.win_rates(),
        Text(pieces.method, Role.NOTE),
        Heading("Matches, guesses and streaks"),
        totals.in_brief(short),
        *findings.reproduce(result),
    ]
