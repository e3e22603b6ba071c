"""What a comparison on the same deals says."""

from groundwork.wording import bounds, counted, listed
from reports.render.document import Chart, Document, Role, Scale, Screen, Table, Text, drawing
from reports.render.subjects import Subject
from reports.render.summary.findings import checked
from reports.stats.commands.paired import PairedFigures
from reports.stats.inference import Estimate


def _unit(result: PairedFigures) -> str:
    return "guesses" if result.players == 1 else "points"


def _in_units(result: PairedFigures, difference: Estimate) -> Estimate:
    return difference if result.players == 1 else Estimate(*(100 * end for end in difference))


def _level(result: PairedFigures) -> str:
    return f"{100 * result.confidence:.10g}% interval"


def _company(result: PairedFigures) -> str:
    return f"against {listed(result.against)}" if result.against else "alone"


def _sentence(result: PairedFigures) -> str:
    a, b = result.a, result.b
    if result.better:
        return (
            f"{result.better} is better than {b if result.better == a else a} {_company(result)}."
        )
    if result.within_margin:
        margin = result.margin * (1 if result.players == 1 else 100)
        return f"No difference between {a} and {b}: they are within {margin:g} {_unit(result)}."
    advice = " Raise --max-games or --margin." if result.complete else ""
    return f"Undecided: neither {a} nor {b} is shown to be better.{advice}"


def _rows(result: PairedFigures) -> list[tuple[str, Estimate]]:
    parts = result.by_opponent if len(result.against) > 1 else {}
    whole = "The whole pool" if parts else listed(result.against) or "Nobody"
    rows = [*parts.items(), (whole, result.difference)]
    return [(name, _in_units(result, difference)) for name, difference in rows]


def _title(result: PairedFigures) -> str:
    measure = "Guesses" if result.players == 1 else "Score, in points,"
    return f"{measure} of {result.a} less {result.b}"


def chart(result: PairedFigures) -> Chart:
    scale = Scale(_title(result), 0, is_share=False)
    caption = f"{scale.title}, by opponent, with its {_level(result)}."
    return Chart(drawing("differences", _rows(result), scale, result.players == 1), caption)


def describe(result: PairedFigures) -> Screen:
    rows = [
        [name, f"{difference.value:+z,.2f}", bounds(difference, between=" to ")]
        for name, difference in _rows(result)
    ]
    table = Table(_title(result), ["Against", "Difference", _level(result)], rows)
    scope = (
        f"Each played {counted(result.games, 'game')}, on the same deals "
        f"({result.table.in_words}, seed {result.seed})."
    )
    partial = "" if result.complete else "PARTIAL: interrupted. "
    answer: Document = [Text(partial + _sentence(result), Role.ANSWER), Text(scope, Role.MORE)]
    checks = [Text(sentence, Role.NOTE) for sentence in checked(0, result.checked_views)]
    return Screen(answer, [[table, chart(result)]], checks)


def subject(result: PairedFigures) -> Subject:
    scope = f"{counted(result.games, 'game')} each, {result.table.in_words}, seed {result.seed}."
    title = f"Which is better {_company(result)}: {result.a} or {result.b}?"
    labels = result.a, result.b, *result.against
    partial = "" if result.complete else "PARTIAL. "
    return Subject(title, partial + scope, labels, result.descriptions)
