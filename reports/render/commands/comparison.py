"""What a comparison says."""

from groundwork.wording import counted, interval, percent
from reports.render.document import Chart, Document, Role, Scale, Screen, Table, Text, drawing
from reports.render.summary.findings import checked
from reports.stats.commands.sequential import ComparisonFigures, elo


def _sentence(result: ComparisonFigures) -> str:
    if result.better:
        return (
            f"{result.better} is better than {result.b if result.better == result.a else result.a}."
        )
    if result.within_margin:
        return (
            f"No difference between {result.a} and {result.b}: "
            f"the score is within {result.margin:g} of a half."
        )
    advice = " Raise --max-games or --margin." if result.complete else ""
    return f"Undecided: neither {result.a} nor {result.b} is shown to be better.{advice}"


def chart(result: ComparisonFigures) -> Chart:
    title = f"Score, with its {100 * result.confidence:.10g}% interval"
    scores = [(result.a, result.score), (result.b, result.score.complement())]
    return Chart(drawing("intervals", scores, Scale(title, 0.5), False), f"{title}.")


def describe(result: ComparisonFigures) -> Screen:
    leader = result.a
    score = result.score
    outcomes = result.outcomes
    if score.value < 0.5:
        leader = result.b
        score = score.complement()
        outcomes = outcomes.flipped()
    level = f"{100 * result.confidence:.10g}%"
    value, low, high = map(elo, score)
    if low is not None and high is not None:
        rating = f"{value:+.1f} ({level} interval {low:+.1f} to {high:+.1f})"
    elif low is not None:
        rating = f"at least {low:+.1f} ({level} confidence)"
    else:
        rating = "not bounded by so few games"
    lines = [
        f"Score of {leader}: {percent(score.value)} ({level} interval {interval(score)})",
        f"Elo lead of {leader}: {rating}",
        f"{leader} won {outcomes.wins:,}, tied {outcomes.ties:,} and lost {outcomes.losses:,}.",
    ]
    scope = (
        f"It took {counted(result.games, 'game')}, half in each seat "
        f"({result.table.in_words}, seed {result.seed})."
    )
    partial = "" if result.complete else "PARTIAL: interrupted. "
    answer: Document = [Text(partial + _sentence(result), Role.ANSWER), Text(scope, Role.MORE)]
    figures: Document = [Text(lines[0]), *(Text(line, Role.MORE) for line in lines[1:])]
    checks = [Text(sentence, Role.NOTE) for sentence in checked(0, result.checked_views)]
    return Screen(answer, [figures], checks)


def with_table(result: ComparisonFigures) -> Document:
    sides = (
        (result.a, result.score, result.outcomes),
        (result.b, result.score.complement(), result.outcomes.flipped()),
    )
    rows = [
        [label, percent(score.value), interval(score), *(f"{n:,}" for n in outcomes)]
        for label, score, outcomes in sides
    ]
    headers = [
        "Strategy",
        "Score",
        f"{100 * result.confidence:.10g}% interval",
        "Wins",
        "Ties",
        "Losses",
    ]
    return [*describe(result).answer_first(), Table("Scores", headers, rows), chart(result)]
