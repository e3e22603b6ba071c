"""The totals of a tally, as JSON has them."""

from collections.abc import Sequence

from groundwork.labels import player_names
from reports.columns import seat_keys
from reports.stats.frames import Figures
from reports.stats.tally import Tally


def most_wins(tally: Tally, names: Sequence[str]) -> str:
    """The name of the seat that won most games, or `tie`."""
    wins = tally.wins
    most = max(wins)
    return names[wins.index(most)] if wins.count(most) == 1 else "tie"


def for_each(sides: Sequence[str], key: str, values: Sequence[float]) -> Figures:
    return {f"{side}_{key}": value for side, value in zip(sides, values, strict=True)}


def totals_by_seat(tally: Tally) -> Figures:
    seats = len(tally.matches)
    return totals_of(tally, seat_keys(seats), player_names(seats))


def totals_of(tally: Tally, sides: Sequence[str], names: Sequence[str]) -> Figures:
    """The totals. Keys start with the `sides`, and `most_wins` is among the `names`."""
    return {
        "games": tally.games,
        **for_each(sides, "mean_matches", tally.mean_matches),
        "most_guesses": tally.guesses.highest,
        "fewest_guesses": tally.guesses.lowest,
        "mean_guesses": tally.mean_guesses,
        "longest_streak": tally.longest_streak.value,
        **for_each(sides, "wins", tally.wins),
        "ties": tally.games - sum(tally.wins),
        "most_wins": most_wins(tally, names),
        "stalemates": tally.stalemates,
        "stalemate_rate": tally.stalemates / tally.games,
    }
