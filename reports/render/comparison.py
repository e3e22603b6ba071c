"""A comparison as text."""

from reports.stats.sequential import ComparisonFigures, elo
from reports.wording import counted, interval, percent, wrap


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


def render_comparison(result: ComparisonFigures) -> str:
    leader, score, outcomes = result.a, result.score, result.outcomes
    if score.value < 0.5:
        leader, score, outcomes = result.b, score.complement(), outcomes.flipped()
    level = f"{100 * result.confidence:.10g}%"
    value, low, high = map(elo, score)
    if low is not None and high is not None:
        rating = f"{value:+.1f} ({level} interval {low:+.1f} to {high:+.1f})"
    elif low is not None:
        rating = f"at least {low:+.1f} ({level} confidence)"
    else:
        rating = "not bounded by so few games"
    lines = [
        ("" if result.complete else "PARTIAL: interrupted. ") + _sentence(result),
        "",
        f"Score of {leader}: {percent(score.value)} ({level} interval {interval(score)})",
        f"Elo lead of {leader}: {rating}",
        f"{leader} won {outcomes.wins:,}, tied {outcomes.ties:,} and lost {outcomes.losses:,}.",
        f"It took {counted(result.games, 'game')}, half in each seat "
        f"({counted(result.pairs, 'pair')}, seed {result.seed}).",
    ]
    return "\n".join(map(wrap, lines))
