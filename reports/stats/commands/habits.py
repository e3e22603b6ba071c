"""Habits: kinds of guess that explain a score, counted for each seat of each game."""

import enum
from collections.abc import Collection, Iterable

import numpy as np

from groundwork.rules import Rules
from reports.guesses import Facts, Guesses, tabulated
from reports.stats.inference import Estimate
from reports.stats.moments import Moments, Weighted, means


class Habit(enum.StrEnum):
    """The value is its key in JSON."""

    MATCHES = "matches"
    LUCKY_MATCHES = "lucky_matches"
    GIFTS = "gifts"
    PAIRS_IGNORED = "pairs_ignored"
    MATCHES_DECLINED = "matches_declined"
    MATCHES_FORGOTTEN = "matches_forgotten"
    PASSES = "passes"
    SHOWN_MATCHES_MISSED = "shown_matches_missed"


VISIBLE = Habit.MATCHES, Habit.PASSES, Habit.SHOWN_MATCHES_MISSED
"""Those that a spectator can see. The others depend on what the player remembered."""

Habits = dict[Habit, Estimate]
"""How often each is shown in a game, on average. An agent has only the visible ones."""


def habits_of(guess: Facts) -> list[Habit]:
    """The habits that one guess shows."""
    opened_with_a_pair = guess.knew_first and guess.knew_match_of_first
    took_known_match = guess.matched and guess.knew_second
    shown = {
        Habit.MATCHES: guess.matched,
        Habit.LUCKY_MATCHES: guess.matched and not guess.knew_second,
        Habit.GIFTS: not guess.matched and not guess.knew_second and guess.knew_match_of_second,
        Habit.PAIRS_IGNORED: guess.knew_a_pair and not opened_with_a_pair,
        Habit.MATCHES_DECLINED: guess.knew_match_of_first and not took_known_match,
        Habit.MATCHES_FORGOTTEN: guess.match_was_shown and not guess.knew_match_of_first,
        Habit.PASSES: guess.passed,
        Habit.SHOWN_MATCHES_MISSED: guess.match_was_shown and not guess.matched,
    }
    return [habit for habit in Habit if shown[habit]]


def _as_bits(guess: Facts) -> int:
    shown = habits_of(guess)
    return sum(1 << bit for bit, habit in enumerate(Habit) if habit in shown)


_HABIT_BITS = tabulated(_as_bits)


def tally_habits(guesses: Guesses, seats: int) -> Moments:
    """The counts are in the order of `Habit`."""
    games = len(guesses.layouts)
    movers = guesses["row"] * seats + guesses["seat"]
    bits = _HABIT_BITS.take(guesses["facts"])
    counts = [
        np.bincount(movers.compress(bits & 1 << bit != 0), minlength=games * seats)
        for bit in range(len(Habit))
    ]
    return Moments.of(np.stack(counts, axis=1).reshape(games, seats, len(Habit)))


def mean_habits(parts: Iterable[Weighted], rules: Rules, is_agent: bool = False) -> Habits:
    parts = list(parts)
    habits = dict(zip(Habit, means(parts, 0.0, float(rules.guess_limit)), strict=True))
    for habit in Habit.MATCHES, Habit.LUCKY_MATCHES:
        habits[habit] = habits[habit]._replace(high=min(habits[habit].high, float(rules.pairs)))
    return {habit: habits[habit] for habit in VISIBLE} if is_agent else habits


def worth_showing(sides: Collection[Habits]) -> list[Habit]:
    """Where every side's memory is known, other habits tell why it missed a shown match."""
    if all(Habit.MATCHES_FORGOTTEN in side for side in sides):
        return [habit for habit in Habit if habit is not Habit.SHOWN_MATCHES_MISSED]
    return [habit for habit in Habit if any(habit in side for side in sides)]


def comparable(sides: Collection[Habits]) -> list[Habit]:
    return [habit for habit in worth_showing(sides) if all(habit in side for side in sides)]


def main_difference(one: Habits, other: Habits) -> Habit | None:
    """The habit with the largest gap, of those whose intervals do not overlap.

    Matches are left out: they are the outcome, not a reason for it. So are gifts, if the side
    that is behind forgets more and gives fewer, since a gift needs a remembered card.
    """
    behind, ahead = sorted([one, other], key=lambda side: side[Habit.MATCHES].value)
    gaps = {
        habit: behind[habit].value - ahead[habit].value
        for habit in comparable([one, other])
        if one[habit].low > other[habit].high or other[habit].low > one[habit].high
    }
    gaps.pop(Habit.MATCHES, None)
    if gaps.get(Habit.GIFTS, 0) < 0 < gaps.get(Habit.MATCHES_FORGOTTEN, 0):
        del gaps[Habit.GIFTS]
    return max(gaps, key=lambda habit: abs(gaps[habit]), default=None)
