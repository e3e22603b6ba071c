"""The totals of a summary: its games, matches, guesses, longest streak and wins."""

from collections.abc import Mapping, Sequence

from groundwork.labels import Seating, player_names, versus
from groundwork.wording import percent
from reports.columns import seat_keys
from reports.render.document import Table
from reports.stats.inference import ERROR_RATE, most_wins_within_chance, p_value, rate
from reports.stats.summary import SummaryFigures
from reports.stats.tally import Tally
from reports.stats.totals import most_wins

_MOST_NAMED = 4


def seats_within_chance(summary: SummaryFigures) -> bool:
    """Whether the seat that won most games may have done so by luck."""
    if summary.players != 2:
        return summary.players > 2 and most_wins_within_chance(summary.overall.wins)
    score = summary.p1_score
    level = score is None or score.low <= 0.5 <= score.high
    return level and p_value([summary.overall.outcomes]) > ERROR_RATE


def _table(
    summary: SummaryFigures, title: str, matches: list[list[str]], wins: list[list[str]]
) -> Table:
    figures = summary.statistics
    rows = [
        ["Total games", f"{figures['games']:,}"],
        *matches,
        ["Most guesses in a game", f"{figures['most_guesses']:,}"],
        ["Fewest guesses in a game", f"{figures['fewest_guesses']:,}"],
        ["Mean guesses", f"{figures['mean_guesses']:,.2f}"],
        ["Longest streak", f"{figures['longest_streak']}"],
        *wins,
    ]
    if figures["stalemates"]:
        rows.append(["Stalemates", percent(figures["stalemate_rate"], summary.decimals)])
    return Table(title, ["", ""], rows, left=(0, 1))


def by_seat(summary: SummaryFigures) -> Table:
    figures = summary.statistics
    overall = summary.overall
    names = list(player_names(summary.players))
    first_seating = next(iter(summary.tallies))
    if len(summary.tallies) == 1 and first_seating != tuple(names):
        names = [f"{name} ({label})" for name, label in zip(names, first_seating, strict=True)]
    means = zip(names, overall.mean_matches, strict=True)
    matches = [[f"Mean matches, {name}", f"{mean:.2f}"] for name, mean in means]

    by_chance = figures["most_wins"] != "tie" and seats_within_chance(summary)
    wins = [["Won most games", figures["most_wins"] + (" (within chance)" if by_chance else "")]]
    counts = (" to " if summary.players == 2 else " / ").join(f"{won:,}" for won in overall.wins)
    if summary.players == 2:
        wins.append(["Wins, Player 1 to Player 2", f"{counts}, with {figures['ties']:,} tied"])
    elif summary.players > 2:
        wins += [["Wins, by seat", counts], ["Shared wins", f"{figures['ties']:,}"]]
    title = "All games" if summary.players == 1 else "All games, by seat"
    return _table(summary, title, matches, wins)


def _who_won_most(summary: SummaryFigures) -> list[list[str]]:
    """It goes by the share of its own games that each won, as some may have played more."""
    model = summary.model
    rates = {label: rate(one.wins, one.seats_played) for label, one in model.by_label.items()}
    rates = {label: own for label, own in rates.items() if label not in model.pool} or rates
    top, *others = sorted(rates, key=lambda label: -rates[label].value)
    if others and rates[top].value == rates[others[0]].value:
        return [["Won most games", "tie"]]
    by_chance = any(rates[top].low <= rates[other].high for other in others)
    if len(model.counted_pairings) == 1 and others:
        by_chance = model.counted_pairings[0].better is None
    standing = model.by_label[top]
    return [
        ["Won most games", top + (" (within chance)" if by_chance else "")],
        ["Its wins", f"{standing.wins:,} of {standing.seats_played:,}"],
    ]


def by_strategy(summary: SummaryFigures) -> Table:
    means = {one.strategy: one.mean_matches for one in summary.ranking}
    matches = [[f"Mean matches, {label}", f"{mean:.2f}"] for label, mean in means.items()]
    if len(means) > _MOST_NAMED:  # the standings have each one's
        matches = [["Mean matches", f"{min(means.values()):.2f} to {max(means.values()):.2f}"]]
    return _table(summary, "All games, by strategy", matches, _who_won_most(summary))


def in_brief(summary: SummaryFigures) -> Table:
    """By seat only where a seat stands for a player."""
    return by_strategy(summary) if summary.model.seats_changed else by_seat(summary)


def in_full(summary: SummaryFigures) -> list[Table]:
    seats = by_seat(summary)
    if not summary.model.seats_changed:
        return [seats]
    strategies = by_strategy(summary)
    is_shared = [row in strategies.rows and row[0] != "Won most games" for row in seats.rows]
    own = [row for row, shared in zip(seats.rows, is_shared, strict=True) if not shared]
    return [strategies, seats._replace(rows=own)]


def _a_row_each(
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
    words = 0, len(headers) - 1
    return Table(title, [*headers, "Stale-\nmates"] if stalemates else headers, rows, left=words)


def by_seating(summary: SummaryFigures) -> Table:
    sides = [key.upper() for key in seat_keys(summary.players)]
    return _a_row_each(summary, "Each seating", sides, summary.tallies)


def by_pairing(summary: SummaryFigures) -> Table:
    tallies = {lineup.labels: lineup.tally for lineup in summary.model.named}
    return _a_row_each(summary, "Each pairing, by strategy", ("A", "B"), tallies)
