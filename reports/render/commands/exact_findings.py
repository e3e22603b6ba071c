"""What exact results show, in sentences. With several tables, it is the largest that counts."""

from groundwork.labels import Seating
from groundwork.wording import counted, listed, percent
from reports.render.document import Document, Role, Text
from reports.render.summary import findings
from reports.stats.commands.exact import ExactFigures, ExactPairing, order_of, over_both_seats

DECIMALS = 4


def _alone(results: ExactFigures) -> str:
    guesses = {label: exact.guesses for (label,), exact in results.values.items()}
    fewest = min(guesses.values())
    best = [label for label, mean in guesses.items() if order_of(mean - fewest) == 0]
    needs = f"{listed(best)} {'needs' if len(best) == 1 else 'need'}"
    if len(best) == len(guesses):
        return f"{needs} {fewest:,.4f} guesses on average."
    return f"{needs} the fewest guesses: {fewest:,.4f} on average."


def _self_play(results: ExactFigures) -> str:
    scores = {p1: exact.p1_score for (p1, p2), exact in results.values.items() if p1 == p2}
    if not scores:
        return "There is no verdict: no pairing could be solved in both seatings."
    lowest, highest = (percent(end(scores.values()), DECIMALS) for end in (min, max))
    span = lowest if lowest == highest else f"from {lowest} to {highest}"
    return f"In self-play of {listed(list(scores), 2)}, Player 1 scores {span}."


def _duel(results: ExactFigures, pairing: ExactPairing) -> str:
    if not (better := pairing.better):
        text = f"{pairing.a} and {pairing.b} are level: each scores 50% over both seats."
    else:
        worse = pairing.b if better == pairing.a else pairing.a
        own = pairing.seen_by(better)
        text = (
            f"{better} beats {worse}: over both seats it scores {percent(own.p1_score, DECIMALS)}, "
            f"with a mean margin of {own.p1_margin:.4f} matches."
        )
    if len(results.tables) == 1:
        return text
    alike = sum(
        (other.a, other.b, other.better) == (pairing.a, pairing.b, better)
        for values in results.tables.values()
        for other in over_both_seats(values)
    )
    return f"{text} The verdict is the same on {alike} of the {len(results.tables)} tables."


def _round_robin(results: ExactFigures, pairings: list[ExactPairing]) -> str:
    if not any(pairing.better for pairing in pairings):
        return "Every pairing is level over both seats."
    if not results.ranking:
        return "There are no standings, as only some of the pairings could be solved."
    top, *others = results.ranking
    beaten = sum(pairing.better == top for pairing in pairings)
    if beaten == len(others):
        return f"{top} is the strongest: it beats each of the other {beaten} strategies."
    level = [
        label for label in others if order_of(results.ranking[top] - results.ranking[label]) == 0
    ]
    shared = f", level with {listed(level)}" if level else ""
    return (
        f"{top} has the highest score{shared}. It beats {beaten} of "
        f"{counted(len(others), 'opponent')}."
    )


def _headline(results: ExactFigures) -> str:
    if results.players == 1:
        return _alone(results)
    pairings = over_both_seats(results.values)
    if not pairings:
        return _self_play(results)
    if len(pairings) == 1:
        return _duel(results, pairings[0])
    if results.against and results.ranking:
        top, score = next(iter(results.ranking.items()))
        deed = "scores" if len(results.ranking) == 1 else "has the highest score,"
        return f"Against {listed(results.against)}, {top} {deed} {percent(score, DECIMALS)}."
    return _round_robin(results, pairings)


def table_in_words(results: ExactFigures) -> str:
    words = results.table.in_words
    if len(results.tables) == 1:
        return words
    most = counted(results.table.pairs, "pair")
    return words.replace(most, f"{min(results.tables)} to {most}")


def opening(results: ExactFigures) -> Document:
    headline = _headline(results)
    if len(results.tables) > 1:
        headline = f"With {counted(results.table.pairs, 'pair')}: {headline}"
    starts = " Player 1 (P1) starts." if results.players > 1 else ""
    scope = f"Exact results with {table_in_words(results)}.{starts}"
    shares: dict[Seating, float] = {
        (pairing.a, pairing.b): pairing.values.stalemate
        for pairing in over_both_seats(results.values)
    }
    mirrors = {
        seats: one.stalemate for seats, one in results.values.items() if len(set(seats)) == 1
    }
    return [
        Text(headline, Role.ANSWER),
        Text(scope, Role.MORE),
        *findings.many_stalemates(mirrors | shares),
        *findings.no_best(results.round_robin),
    ]
