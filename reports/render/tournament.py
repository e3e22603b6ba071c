"""What a tournament says to the teacher and to the class."""

from reports.render import findings, paper, screen, tables
from reports.render.document import Chart, Document, Heading, Table, Text, Verbatim, drawing
from reports.stats.tournament import Entrant, TournamentFigures
from reports.wording import counted, interval, percent


def _marks(entrant: Entrant) -> str:
    marks = {"notes": entrant.notes, "python": entrant.runs_as == "python"}
    return ", ".join(mark for mark, applies in marks.items() if applies)


def _standings(result: TournamentFigures) -> Document:
    entrants, rows = {each.strategy: each for each in result.entrants}, []
    for rank, (label, _, score) in enumerate(result.ranking, 1):
        level = "=" if label in result.level_with_next else ""
        rows.append(
            [
                f"{rank:{len(str(len(result.ranking)))}}. {label}",
                percent(score.value),
                interval(score),
                level,
                _marks(entrants[label]),
            ]
        )
    ranked = [each for each in result.entrants if not each.reason]
    slow = any(each.runs_as == "python" for each in ranked)
    legend = [
        (result.level_with_next, "=: not shown to differ from the next; their intervals overlap."),
        (any(each.notes for each in ranked), "notes: it keeps notes, which recall does not limit."),
        (slow, f"python: it is not compiled, and played {result.slow_games:,} games a pairing."),
    ]
    table = Table(
        "Standings", ["Entrant", "Score", "95% interval", "Next", "Marks"], rows, left=(0, 3, 4)
    )
    return [table, *(Text(words, "more") for applies, words in legend if applies)]


def _name(entrant: Entrant) -> str:
    return " as ".join(filter(None, [entrant.file, entrant.strategy]))


def _opening(result: TournamentFigures) -> Document:
    out = [each for each in result.entrants if each.reason]
    count = f"{counted(len(result.ranking), 'entrant')} ranked, {len(out)} out."
    if not result.tallies:
        return [
            Text(
                f"There are no standings: {len(out)} of {counted(len(result.entrants), 'entrant')} "
                f"are out.",
                "answer",
            )
        ]
    return [
        Text(findings.headline(result), "answer"),
        Text(f"{count} {findings.scope(result)}", "more"),
        *_standings(result),
    ]


def _out(result: TournamentFigures) -> Document:
    out = [each for each in result.entrants if each.reason]
    return (
        [
            Heading("Out"),
            *(Verbatim(f"Out: {_name(each)}", str(each.reason), wraps=True) for each in out),
        ]
        if out
        else []
    )


def on_screen(result: TournamentFigures) -> Document:
    if not result.tallies:
        return _opening(result) + _out(result)
    more = (
        screen.in_full(result)[2:]
        if result.full
        else [Text(" ".join(findings.check(result)), "note")]
    )
    return _opening(result) + _out(result) + more


def chart(result: TournamentFigures) -> Chart:
    if result.tallies:
        return paper.standings_chart(result)
    out = sum(bool(each.reason) for each in result.entrants) / max(len(result.entrants), 1)
    return Chart(drawing("shares", {"out": out, "without an opponent": 1 - out}, "Entrants"), "")


def on_paper(result: TournamentFigures) -> Document:
    if not result.tallies:
        return on_screen(result)
    pairings: Document = [
        Heading("Head to head"),
        paper.matrix_chart(result),
        tables.win_rates(result),
    ]
    return [
        *_opening(result),
        chart(result),
        *_out(result),
        *pairings,
        Text(findings.METHOD, "note"),
        Heading("The seven statistics"),
        tables.by_seat(result),
        *findings.reproduce(result),
    ]
