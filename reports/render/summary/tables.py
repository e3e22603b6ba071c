"""A summary's tables as text cells, for the terminal, Markdown and HTML alike."""

from collections.abc import Mapping, Sequence

from groundwork.labels import sort_key, versus
from groundwork.wording import bounds, interval, percent
from reports.render.document import Table
from reports.render.summary.findings import verdict
from reports.stats.inference import Estimate, mean_score, rate
from reports.stats.standings.two import Pairing
from reports.stats.summary import SummaryFigures


def estimated(summary: SummaryFigures, estimate: Estimate) -> list[str]:
    decimals = summary.decimals
    return [percent(estimate.value, decimals), interval(estimate, decimals)]


def _exact_score(summary: SummaryFigures, pairing: Pairing, label: str) -> list[str]:
    """A cell for the "Exact" column, where the summary has one."""
    if not (exact := summary.exact_for(pairing)):
        return ["-"] if summary.exact else []
    wins = exact.p1_win if label == pairing.a else exact.p2_win
    return [percent(wins + exact.tie / 2, summary.decimals)]


def challengers(summary: SummaryFigures) -> list[str]:
    """The ranked labels in the order of a sweep, without a common opponent."""
    ranked = (standing.strategy for standing in summary.ranking)
    return sorted((label for label in ranked if label != summary.common_opponent), key=sort_key)


def standings(summary: SummaryFigures) -> Table:
    rows = [
        [
            standing.strategy,
            *estimated(summary, standing.score),
            f"{summary.takings[standing.strategy].mean_matches:.2f}",
            f"{standing.games:,}",
        ]
        for standing in summary.ranking
        if summary.rivalries
    ]
    return Table("Standings", ["Strategy", "Score", "95% interval", "Matches", "Games"], rows)


def gauntlet(summary: SummaryFigures, opponent: str) -> Table:
    rows = []
    for label in challengers(summary):
        [pairing] = summary.counted[label]
        word = {label: "better", opponent: "worse"}.get(pairing.better or "", "not shown")
        outcomes = (
            pairing.tally.outcomes if label == pairing.a else pairing.tally.outcomes.flipped()
        )
        wins = [percent(outcomes.wins / outcomes.games, 1)]
        score = estimated(summary, pairing.score_of(label))
        matches = f"{summary.takings[label].mean_matches:.2f}"
        rows.append(
            [label, *score, *(_exact_score(summary, pairing, label) or wins), matches, word]
        )
    headers = [
        "Strategy",
        "Score",
        "95% interval",
        "Exact" if summary.exact else "Wins",
        "Matches",
        "Verdict",
    ]
    return Table(f"Against {opponent}", headers, rows, left=(0, len(headers) - 1))


def pairing_lines(
    summary: SummaryFigures, pairings: Sequence[Pairing], title: str, names: Mapping[str, str]
) -> Table:
    """A table with a line for each pairing, its leader first."""
    rows = []
    for pairing in pairings:
        leader = pairing.leader
        outcomes = pairing.tally.outcomes
        wins, ties, losses = outcomes if leader == pairing.a else outcomes.flipped()
        rates = [percent(count / outcomes.games) for count in (ties, losses)]
        if exact := summary.exact_for(pairing):
            rates[0] = percent(min(exact.p1_win if leader == pairing.a else exact.p2_win, 1))
        elif summary.exact:
            rates[0] = "-"
        better = "yes" if pairing.better else "not shown" if len(pairing.seatings) == 2 else "-"
        won = estimated(summary, rate(wins, outcomes.games))
        rows.append(
            [
                " v ".join(
                    names.get(label, label) for label in (leader, pairing.opponent_of(leader))
                ),
                *won,
                *rates,
                better,
            ]
        )
    headers = [
        "A v B",
        "A wins",
        "95% interval",
        "Exact" if summary.exact else "Ties",
        "B wins",
        "A better?",
    ]
    return Table(title, headers, rows, left=(0, 5))


def self_play(summary: SummaryFigures) -> Table:
    mirrors = {pairing.a: pairing for pairing in summary.head_to_head if pairing.mirror}
    rows = []
    for label in sorted(mirrors, key=sort_key):
        pairing = mirrors[label]
        tally = mirrors[label].tally
        score = estimated(summary, mean_score(pairing.p1_outcomes))
        rates = [percent(wins / tally.games, 1) for wins in tally.wins]
        shown = _exact_score(summary, pairing, label) or rates
        rows.append([label, *score, *shown, f"{tally.mean_guesses:,.1f}"])
    rate_headers = ["Exact"] if summary.exact else ["P1 wins", "P2 wins"]
    return Table(
        "Self-play", ["Strategy", "P1 score", "95% interval", *rate_headers, "Guesses"], rows
    )


def side_names(pairing: Pairing) -> tuple[str, str]:
    return ("Player 1", "Player 2") if pairing.mirror else (pairing.a, pairing.b)


def one_pairing(summary: SummaryFigures, pairing: Pairing) -> Table:
    """Wins, losses and ties, a row each, so that every number stands beside its owner."""
    tally = pairing.tally
    a, b = side_names(pairing)
    wins, ties, losses = tally.outcomes
    rows = [
        [name, f"{count:,}", *estimated(summary, rate(count, tally.games)), matches]
        for name, count, matches in (
            (a, wins, f"{tally.mean_matches[0]:.2f}"),
            (b, losses, f"{tally.mean_matches[1]:.2f}"),
            ("tie", ties, ""),
        )
    ]
    headers = ["Winner", "Games", "Rate", "95% interval", "Mean matches"]
    if exact := summary.exact_for(pairing):
        headers = ["Winner", "Games", "Rate", "Exact", "95% interval", "Matches", "Exact"]
        values = (
            (exact.p1_win, exact.p1_matches),
            (exact.p2_win, exact.p2_matches),
            (exact.tie, None),
        )
        for row, (chance, mean) in zip(rows, values, strict=True):
            row.insert(headers.index("Exact"), percent(min(chance, 1), summary.decimals))
            row.append("" if mean is None else f"{mean:.2f}")
    return Table(f"{pairing.a} v {pairing.b}: {verdict(pairing)}", headers, rows)


def win_rates(summary: SummaryFigures) -> Table:
    rows = []
    for pairing in summary.head_to_head:
        tally = pairing.tally
        rates = [estimated(summary, rate(count, tally.games)) for count in tally.outcomes]
        margin = summary.margin_in(pairing)
        rows.append(
            [
                pairing.a,
                pairing.b,
                {pairing.a: "A is better", pairing.b: "B is better"}.get(
                    pairing.better or "", verdict(pairing)
                ),
                *(f"{value} ({ends})" for value, ends in rates),
                f"{margin.value:+.2f} ({bounds(margin, between=' to ')})",
                *_exact_score(summary, pairing, pairing.a),
            ]
        )
    exact = ["A's exact score"] if summary.exact else []
    headers = ["A", "B", "Verdict", "A wins", "Ties", "B wins", "A's mean margin", *exact]
    return Table("Head to head", headers, rows, left=(0, 1, 2))


def seat_advantage(summary: SummaryFigures) -> Table:
    rows = [
        [f"{pairing.a} v {pairing.b}", *estimated(summary, mean_score(pairing.p1_outcomes))]
        for pairing in summary.head_to_head
        if pairing.balanced
    ]
    return Table("Player 1's advantage", ["Pairing", "Player 1's score", "95% interval"], rows)


def exact_seatings(summary: SummaryFigures) -> Table:
    rows = [
        [
            versus(seating),
            percent(tally.outcomes.wins / tally.games),
            percent(min(exact.p1_win, 1)),
            f"{tally.mean_matches[0]:.2f}",
            f"{exact.p1_matches:.2f}",
            f"{tally.mean_guesses:.2f}",
            f"{exact.guesses:.2f}",
        ]
        for seating, tally in summary.tallies.items()
        if (exact := summary.exact.get(seating))
    ]
    groups = ("P1 wins", "P1 matches", "Guesses")
    headers = ["P1 v P2", *(f"{group}\n{kind}" for group in groups for kind in ("Run", "Exact"))]
    return Table("Each seating, beside its exact values", headers, rows)
