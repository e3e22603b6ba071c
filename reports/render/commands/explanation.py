"""What `explain` says."""

from groundwork.labels import name_in
from groundwork.version import VERSION
from groundwork.wording import counted, interval, percent
from reports.render.commands import advice, habits, maps
from reports.render.document import Chart, Document, Heading, Role, Screen, Text, Verbatim, drawing
from reports.render.summary import findings
from reports.stats.commands.explanation import ExplanationFigures, Side
from reports.stats.commands.habits import comparable

_MOST_HEADER_LETTERS = 24


def _headline(result: ExplanationFigures) -> str:
    sides = {side.name: result.habits_of(side) for side in result.sides}
    if len(sides) == 2:
        return habits.difference_in_words(sides)
    [(name, own)] = sides.items()
    commonest = max(comparable([own])[1:], key=lambda habit: own[habit].value)
    return f"The commonest habit: {habits.how_often(name, commonest, own)}."


def _outcome(result: ExplanationFigures) -> str:
    summary = result.summary
    if summary.players == 1:
        return findings.pieces_of(summary).headline()
    own, other = result.sides
    score = result.score_of(own)
    said = f"scores {percent(score.value)} (95% interval {interval(score)})"
    fair_share = f" A fair share is {percent(1 / summary.players)}." if summary.players > 2 else ""
    if own.strategy == other.strategy:
        return f"{own.strategy} has every seat, and Player 1 {said}.{fair_share}"
    copies = f"{summary.players - 1} copies of " if summary.players > 2 else ""
    seats = {seat + 1 for seats in own.seats.values() for seat in seats}
    where = f", as Player {min(seats)}," if len(seats) == 1 else ""
    return f"{own.name}{where} {said} against {copies}{other.name}.{fair_share}"


def _headers(sides: list[Side]) -> list[str]:
    """Names that fit above a column."""
    for names in [side.name for side in sides], [name_in(side.name) for side in sides]:
        if len(set(names)) == len(sides) and max(map(len, names)) <= _MOST_HEADER_LETTERS:
            return names
    return list("AB"[: len(sides)])


def _tables(result: ExplanationFigures) -> Document:
    headed = dict(zip(_headers(result.sides), result.sides, strict=True))
    sides = {header: result.habits_of(side) for header, side in headed.items()}
    notes = [f"{header} is {side.name}." for header, side in headed.items() if header != side.name]
    if result.summary.players > 2:
        notes.append("Each column is for one player.")
    if any(map(result.is_agent, result.sides)):
        notes.append("An agent keeps its own memory, so only what it turned is known.")
    remarks = [Text(note, Role.MORE) for note in notes]
    return [habits.side_by_side(sides), *remarks, habits.meanings(sides)]


def _opening(result: ExplanationFigures) -> Document:
    summary = result.summary
    games = counted(summary.overall.games, "game")
    return [
        findings.answer(summary, _headline(result)),
        Text(_outcome(result), Role.MORE),
        Text(f"{games}, {summary.table.in_words}, seed {summary.seed}.", Role.MORE),
        *findings.stalemates_in(summary.model.lineups),
    ]


def _advice(result: ExplanationFigures) -> Document:
    if result.advice is None or result.against is None:
        return []
    heading = Heading("What to change")
    return [heading, *advice.describe(result.advice, result.strategy, result.against)]


def on_screen(result: ExplanationFigures) -> Screen:
    return Screen(_opening(result), [_advice(result), _tables(result)])


def chart(result: ExplanationFigures) -> Chart:
    by_side = {side.name: result.habits_of(side) for side in result.sides}
    shown = comparable(by_side.values())
    sides = {
        name: {habits.WORDS[habit].name: own[habit] for habit in shown}
        for name, own in by_side.items()
    }
    caption = "How often a player shows each habit in a game, with 95% intervals."
    return Chart(drawing("habit_bars", sides), caption)


def _progress(result: ExplanationFigures) -> Document:
    band = "The band is its 95% interval."
    if result.summary.players == 1:
        curves = {side.name: dict(enumerate(result.guesses_so_far(side))) for side in result.sides}
        draw = drawing("progress", curves, "Mean guesses so far")
        caption = f"The mean number of guesses until each pair is taken. {band}"
        return [Heading("How the table is cleared"), Chart(draw, caption)]
    own, other = result.sides
    rival = other.name if result.summary.players == 2 else "the mean of the others"
    caption = f"The matches of {own.name}, less those of {rival}, on average. {band}"
    if result.summary.overall.stalemates:
        caption += " A game that ends in stalemate keeps its last lead."
    draw = drawing("progress", {own.name: dict(enumerate(result.lead()))}, "Mean lead, in matches")
    return [Heading("How the lead develops"), Chart(draw, caption)]


def _choices(result: ExplanationFigures) -> Document:
    """A position is what a player remembers, so an agent has no map."""
    mapped = [side for side in result.sides if not result.is_agent(side)]
    if not mapped:
        return []
    panels = {side.name: result.choices_of(side) for side in mapped}
    caption = (
        f"The commonest choice in each position, paler where others are made too. {maps.A_SINGLE} "
        "Guesses that take a remembered match are left out, and white positions had no others."
    )
    return [Heading("What it does, and when"), maps.chart(panels, caption)]


def on_paper(result: ExplanationFigures) -> Document:
    summary = result.summary
    return [
        *_opening(result),
        *_tables(result),
        chart(result),
        *_advice(result),
        *_progress(result),
        *_choices(result),
        Heading("Reproduce"),
        *map(Text, findings.check(summary)),
        Verbatim(f"These results, with concentration-bench {VERSION}", summary.command),
    ]
