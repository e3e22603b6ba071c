"""A summary's tables as text cells, for the terminal, Markdown and HTML alike."""

from collections.abc import Mapping, Sequence

from reports.labels import Seating, player_names, versus
from reports.render.document import Table
from reports.render.findings import seats_within_chance, verdict
from reports.rows import seat_keys
from reports.stats.inference import Estimate, mean_score, rate
from reports.stats.pairings import Pairing
from reports.stats.summary import SummaryFigures, most_wins
from reports.stats.sweeps import spelled_out
from reports.stats.tally import Tallies, Tally
from reports.wording import interval, percent


def estimated(summary: SummaryFigures, estimate: Estimate) -> list[str]:
    decimals = summary.decimals
    return [percent(estimate.value, decimals), interval(estimate, decimals)]


def _exact_score(summary: SummaryFigures, pairing: Pairing, label: str) -> list[str]:
    """A cell for the "Exact" column, where the summary has one."""
    if not (exact := summary.exact_for(pairing)):
        return ["-"] if summary.exact else []
    wins = exact.p1_win if label == pairing.a else exact.p2_win
    return [percent(wins + exact.tie / 2, summary.decimals)]


def names_shown(summary: SummaryFigures) -> dict[str, str]:
    """The ranked labels, in a sweep's order and with its values. Two strategies are no sweep."""
    labels = [
        standing.strategy
        for standing in summary.ranking
        if standing.strategy != summary.common_opponent
    ]
    return (
        spelled_out(summary, labels)
        if len(summary.ranking) > 2
        else {label: label for label in labels}
    )


def standings(summary: SummaryFigures) -> Table:
    names = names_shown(summary)
    rows = [
        [
            names.get(standing.strategy, standing.strategy),
            *estimated(summary, standing.score),
            f"{standing.games:,}",
        ]
        for standing in summary.ranking
    ]
    return Table("Standings", ["Strategy", "Score", "95% interval", "Games"], rows)


def gauntlet(summary: SummaryFigures, opponent: str) -> Table:
    rows = []
    for label, name in names_shown(summary).items():
        [pairing] = summary.counted[label]
        word = {label: "better", opponent: "worse"}.get(pairing.better or "", "not shown")
        outcomes = (
            pairing.tally.outcomes if label == pairing.a else pairing.tally.outcomes.flipped()
        )
        rates = [percent(count / outcomes.games, 1) for count in outcomes[::2]]
        score = estimated(summary, pairing.score_of(label))
        rows.append([name, *score, *(_exact_score(summary, pairing, label) or rates), word])
    headers = [
        "Strategy",
        "Score",
        "95% interval",
        *(["Exact"] if summary.exact else ["Wins", "Losses"]),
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
    for label, name in spelled_out(summary, mirrors).items():
        pairing = mirrors[label]
        tally = mirrors[label].tally
        score = estimated(summary, mean_score(pairing.p1_outcomes))
        rates = [percent(wins / tally.games, 1) for wins in tally.wins]
        shown = _exact_score(summary, pairing, label) or rates
        rows.append([name, *score, *shown, f"{tally.mean_guesses:,.1f}"])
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
        margin = tally.mean_margin
        rows.append(
            [
                pairing.a,
                pairing.b,
                {pairing.a: "A is better", pairing.b: "B is better"}.get(
                    pairing.better or "", verdict(pairing)
                ),
                *(f"{value} ({bounds})" for value, bounds in rates),
                f"{margin:+.2f}",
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


def by_seat(summary: SummaryFigures) -> Table:
    """The seven statistics over all games."""
    figures = summary.statistics
    overall = summary.overall
    names = list(player_names(summary.players))
    first_seating = next(iter(summary.tallies))
    if len(summary.tallies) == 1 and first_seating != tuple(names):
        names = [f"{name} ({label})" for name, label in zip(names, first_seating, strict=True)]
    by_chance = figures["most_wins"] != "tie" and seats_within_chance(summary)
    matches = zip(names, overall.mean_matches, strict=True)
    wins = (" to " if summary.players == 2 else " / ").join(f"{won:,}" for won in overall.wins)
    rows = [
        ["Total games", f"{figures['games']:,}"],
        *([f"Mean matches, {name}", f"{mean:.2f}"] for name, mean in matches),
        ["Most guesses in a game", f"{figures['most_guesses']:,}"],
        ["Fewest guesses in a game", f"{figures['fewest_guesses']:,}"],
        ["Mean guesses", f"{figures['mean_guesses']:,.2f}"],
        ["Longest streak", f"{figures['longest_streak']}"],
        ["Won most games", figures["most_wins"] + (" (within chance)" if by_chance else "")],
    ]
    if summary.players == 2:
        rows.append(["Wins, Player 1 to Player 2", f"{wins}, with {figures['ties']:,} tied"])
    elif summary.players > 2:
        rows += [["Wins, by seat", wins], ["Shared wins", f"{figures['ties']:,}"]]
    if figures["stalemates"]:
        rows.append(["Stalemates", percent(figures["stalemate_rate"], summary.decimals)])
    title = "All games" if summary.players == 1 else "All games, by seat"
    return Table(title, ["", ""], rows, left=(0, 1))


def _seven_statistics(
    summary: SummaryFigures,
    title: str,
    sides: Sequence[str],
    tallies: Mapping[Seating, Tally],
) -> Table:
    stalemates = bool(summary.overall.stalemates)
    rows = [
        [
            versus(labels),
            f"{tally.games:,}",
            *(f"{mean:.2f}" for mean in tally.mean_matches),
            f"{tally.guesses.lowest}",
            f"{tally.mean_guesses:.1f}",
            f"{tally.guesses.highest}",
            f"{tally.longest_streak.value}",
            most_wins(tally, sides),
            *([percent(tally.stalemates / tally.games, 1)] if stalemates else []),
        ]
        for labels, tally in tallies.items()
    ]
    seated = " v ".join(sides) if len(sides) <= 3 else f"{sides[0]} to {sides[-1]}"
    headers = [seated, "Games", *(f"Mean matches\n{side}" for side in sides)]
    headers += ["Guesses\nMin", "Guesses\nMean", "Guesses\nMax", "Top\nstreak", "Won\nmost"]
    return Table(title, [*headers, "Stale-\nmates"] if stalemates else headers, rows)


def by_seating(summary: SummaryFigures) -> Table:
    sides = [key.upper() for key in seat_keys(summary.players)]
    return _seven_statistics(summary, "Each seating", sides, summary.tallies)


def by_pairing(summary: SummaryFigures) -> Table:
    tallies = Tallies({(pairing.a, pairing.b): pairing.tally for pairing in summary.head_to_head})
    return _seven_statistics(summary, "Each pairing, by strategy", ("A", "B"), tallies)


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
