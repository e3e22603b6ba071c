"""The totals of a summary: its games, matches, guesses, longest streak and wins."""

from collections.abc import Mapping, Sequence

from reports.labels import Seating, player_names, versus
from reports.render.document import Table
from reports.render.findings import seats_within_chance
from reports.rows import seat_keys
from reports.stats.summary import SummaryFigures, most_wins
from reports.stats.tally import Tallies, Tally
from reports.wording import percent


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
