"""Habits in words and tables, for `explain` and for a tournament's feedback."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from reports.render.document import Table
from reports.stats.commands.habits import Habit, Habits, main_difference, worth_showing
from reports.stats.inference import Estimate


class _Words(NamedTuple):
    name: str
    meaning: str
    deed: str
    """What a player did, to be followed by how often."""


WORDS = {
    Habit.MATCHES: _Words("Matches", "It took a pair", "took a pair"),
    Habit.LUCKY_MATCHES: _Words(
        "Lucky matches",
        "It matched, with a second card that it did not remember",
        "matched by luck",
    ),
    Habit.GIFTS: _Words(
        "Gifts",
        "It missed, and its new second card gave away a pair",
        "gave a pair away with its second card",
    ),
    Habit.PAIRS_IGNORED: _Words(
        "Pairs ignored",
        "It remembered a pair, but began elsewhere or passed",
        "ignored a pair that it remembered",
    ),
    Habit.MATCHES_DECLINED: _Words(
        "Matches declined",
        "It remembered its first card's match, but turned another",
        "remembered the match of its first card but turned another",
    ),
    Habit.MATCHES_FORGOTTEN: _Words(
        "Matches forgotten",
        "Its first card's match had been shown, but it forgot",
        "forgot the match of its first card",
    ),
    Habit.PASSES: _Words("Passes", "It turned two singles, to show nothing new", "passed"),
    Habit.SHOWN_MATCHES_MISSED: _Words(
        "Matches missed",
        "Its first card's match had been shown, but it missed",
        "did not turn a match that had been shown",
    ),
}


def _mean(value: float) -> str:
    return "<0.01" if 0 < value < 0.005 else f"{value:,.2f}"


def how_often(name: str, habit: Habit, habits: Habits) -> str:
    return f"{name} {WORDS[habit].deed} {_mean(habits[habit].value)} times a game"


def difference_in_words(sides: Mapping[str, Habits]) -> str:
    """A sentence on the largest difference between two sides, given by their names."""
    habit = main_difference(*sides.values())
    if habit is None:
        return f"No difference in habits is shown between {' and '.join(sides)}."
    less, more = sorted(sides, key=lambda name: sides[name][habit].value)
    rarely = sides[less][habit].value
    contrast = f"did so {_mean(rarely)} times" if rarely else "never did"
    return f"The main difference: {how_often(more, habit, sides[more])}, and {less} {contrast}."


def _cell(estimate: Estimate | None) -> str:
    if estimate is None:
        return "unknown"
    if not estimate.value:
        return "never"
    reach = max(estimate.high - estimate.value, estimate.value - estimate.low)
    return f"{_mean(estimate.value)} ±{math.ceil(100 * reach) / 100:,.2f}"


def side_by_side(sides: Mapping[str, Habits]) -> Table:
    """The names head the columns, so they should be short."""
    rows = [
        [WORDS[habit].name, *(_cell(habits.get(habit)) for habits in sides.values())]
        for habit in worth_showing(sides.values())
    ]
    return Table("Habits: times a game, with 95% intervals", ["Habit", *sides], rows)


def meanings(sides: Mapping[str, Habits]) -> Table:
    rows = [
        [WORDS[habit].name, WORDS[habit].meaning]
        for habit in worth_showing(sides.values())[1:]
        if any(habit in habits and habits[habit].value for habits in sides.values())
    ]
    return Table("What they mean", ["", ""], rows, left=(0, 1))
