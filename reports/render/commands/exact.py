"""What exact results say."""

from collections import defaultdict

from groundwork.labels import sort_key, versus
from groundwork.wording import listed, percent
from reports.render.commands.exact_findings import DECIMALS, opening
from reports.render.document import (
    GUESSES_SCALE,
    MOST_CURVES,
    Chart,
    Document,
    Scale,
    Screen,
    Table,
    drawing,
    spread,
)
from reports.stats.commands.exact import Exact, ExactFigures, over_both_seats
from reports.stats.inference import Estimate


def _chance(chance: float) -> str:
    return f"{100 * chance:.1e}%" if 0 < chance < 5e-7 else percent(chance, DECIMALS)


def _by_seating(results: ExactFigures) -> dict[str, dict[int, Exact]]:
    found: dict[str, dict[int, Exact]] = defaultdict(dict)
    for pairs, values in results.tables.items():
        for seating, exact in values.items():
            found[versus(seating)][pairs] = exact
    return found


def _guesses_chart(results: ExactFigures) -> Chart:
    by_label = _by_seating(results)
    several = len(results.tables) > 1
    shown, sample = spread(list(by_label), MOST_CURVES if several else 36, "strategies")
    guesses = {
        label: {pairs: Estimate(*[exact.guesses] * 3) for pairs, exact in by_label[label].items()}
        for label in shown
    }
    if several:
        draw = drawing("curves", guesses, "Pairs on the table", GUESSES_SCALE)
    else:
        draw = drawing(
            "intervals", [(label, *guesses[label].values()) for label in shown], GUESSES_SCALE, True
        )
    return Chart(draw, f"Mean guesses to clear the table, exactly.{sample}")


def _describe_alone(results: ExactFigures) -> Screen:
    by_label = _by_seating(results)
    if len(results.tables) > 1:
        tables = [
            Table(
                label,
                ["Pairs", "Mean guesses"],
                [[str(pairs), f"{exact.guesses:,.4f}"] for pairs, exact in values.items()],
            )
            for label, values in by_label.items()
        ]
    else:
        fewest_first = sorted(results.values.items(), key=lambda item: item[1].guesses)
        rows = [[label, f"{exact.guesses:,.4f}"] for (label,), exact in fewest_first]
        tables = [Table("Guesses to clear the table", ["Strategy", "Mean guesses"], rows)]
    return Screen(opening(results), [[chart(results), *tables]])


def _chart_against(results: ExactFigures) -> Chart:
    curves: dict[str, dict[int, Estimate]] = defaultdict(dict)
    for pairs in results.tables:
        for label, score in results.scores_against(pairs).items():
            curves[label][pairs] = Estimate(score, score, score)
    scale = Scale(f"Score against {listed(results.against)}", 0.5)
    several = len(results.tables) > 1
    shown, sample = spread(
        sorted(curves, key=sort_key), MOST_CURVES if several else 36, "strategies"
    )
    draw = drawing("curves", {label: curves[label] for label in shown}, "Pairs on the table", scale)
    if not several:
        draw = drawing("intervals", [(one, *curves[one].values()) for one in shown], scale, False)
    return Chart(draw, f"{scale.title}, exactly, over both seats.{sample}")


def chart(results: ExactFigures) -> Chart:
    if results.players == 1:
        return _guesses_chart(results)
    if results.against and results.ranking:
        return _chart_against(results)
    seatings = _by_seating(results)
    title = "Player 1's score"
    several = len(results.tables) > 1
    shown, sample = spread(list(seatings), MOST_CURVES if several else 36, "seatings")
    scores, guesses = (
        {
            name: {
                pairs: Estimate(*[getattr(exact, key)] * 3)
                for pairs, exact in seatings[name].items()
            }
            for name in shown
        }
        for key in ("p1_score", "guesses")
    )
    if several:
        draw = drawing("curves", scores, "Pairs on the table", Scale(title, 0.5), guesses)
    else:
        draw = drawing(
            "intervals",
            [(name, *scores[name].values()) for name in shown],
            Scale(title, 0.5),
            False,
        )
    return Chart(draw, f"{title}, exactly. The first named is Player 1.{sample}")


def _pairings(results: ExactFigures) -> Table:
    """Those of the largest table; or if there is only one, that on every table."""
    several = len(results.tables) > 1
    is_duel = len(over_both_seats(results.values)) == 1
    rows = []
    for pairs in results.tables if is_duel else [results.table.pairs]:
        for pairing in over_both_seats(results.tables[pairs]):
            size = [str(pairs)] if several else []
            is_behind = pairing.better == pairing.b and not several
            sides = (pairing.b, pairing.a) if is_behind else (pairing.a, pairing.b)
            own = pairing.seen_by(sides[0])
            rows.append([versus(sides), *size, _chance(own.p1_score), f"{own.p1_margin:+z.4f}"])
    headers = ["A v B", *(["Pairs"] if several else []), "A's score", "A's mean margin"]
    return Table("Over both seats", headers, rows)


def _standings(results: ExactFigures) -> Table | None:
    rows = [[label, _chance(score)] for label, score in results.ranking.items()]
    fewest = 2 if results.against else 3
    return Table("Standings", ["Strategy", "Score"], rows) if len(rows) >= fewest else None


def describe(results: ExactFigures) -> Screen:
    if results.players == 1:
        return _describe_alone(results)
    answer = opening(results)
    standings = _standings(results)
    sections: list[Document] = [[standings]] if standings else []
    sections.append([_pairings(results), chart(results)])
    stalemates = any(
        exact.stalemate for values in results.tables.values() for exact in values.values()
    )
    chance_headers = ["P1 wins", "Tie", "P2 wins"]
    mean_headers = [
        "Matches\nP1",
        "Matches\nP2",
        "Guesses",
        *(["Stale-\nmates"] if stalemates else []),
    ]

    def chances(exact: Exact) -> list[str]:
        return list(map(_chance, exact[:3]))

    def means(exact: Exact) -> list[str]:
        return [
            *(f"{mean:.4f}" for mean in exact[3:6]),
            *([percent(exact.stalemate)] if stalemates else []),
        ]

    if len(results.tables) > 1:
        headers = ["Pairs", *chance_headers, *mean_headers]
        tables = [
            Table(
                name,
                headers,
                [[str(pairs), *chances(exact), *means(exact)] for pairs, exact in values.items()],
            )
            for name, values in _by_seating(results).items()
        ]
        return Screen(answer, sections, tables)
    named = [(versus(seating), exact) for seating, exact in results.values.items()]
    tables = [
        Table(
            "Chances",
            ["P1 v P2", *chance_headers],
            [[name, *chances(exact)] for name, exact in named],
        ),
        Table(
            "Means", ["P1 v P2", *mean_headers], [[name, *means(exact)] for name, exact in named]
        ),
    ]
    return Screen(answer, sections, tables)
