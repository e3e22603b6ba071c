"""The course of games: who takes each pair in turn, and what a player does in each position."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from groundwork.rules import Rules
from reports.guesses import Facts, Guesses, tabulated
from reports.moves import Choice
from reports.stats.commands.habits import Habit, habits_of
from reports.stats.moments import Moments


def choice_in(guess: Facts) -> Choice:
    if guess.passed:
        return Choice.PASS
    if {Habit.PAIRS_IGNORED, Habit.MATCHES_DECLINED} & set(habits_of(guess)):
        return Choice.LEAVES_A_MATCH
    if guess.knew_match_of_first:
        return Choice.TAKES_A_MATCH
    if guess.knew_first:
        return Choice.KNOWN_FIRST
    return Choice.UNSEEN_THEN_KNOWN if guess.knew_second else Choice.TWO_UNSEEN


_CHOICES = tabulated(choice_in)
_MATCHED = tabulated(lambda guess: guess.matched).view(np.bool_)


@dataclass(frozen=True, eq=False)
class Course:
    """What the guesses of some games add up to.

    Attributes:
        so_far: For each number of pairs taken, from 0, each seat's matches so far; for a player
            alone, its guesses. After a stalemate they stay as they are.
        choices: [seat, pairs left, singles, Choice]: the number of guesses.
    """

    so_far: Moments
    choices: NDArray[np.int64]

    @classmethod
    def of(cls, guesses: Guesses, rules: Rules) -> Course:
        stages = rules.pairs + 1
        counted = guesses.records
        if rules.players > 1:
            counted = counted.compress(_MATCHED.take(guesses["facts"]))
        taken_after = stages - counted["pairs_left"].astype(np.intp)
        gains = _counts(
            (counted["row"], counted["seat"], taken_after),
            (len(guesses.layouts), rules.players, stages),
        )
        choices = _CHOICES.take(guesses["facts"])
        by_position = _counts(
            (guesses["seat"], guesses["pairs_left"], guesses["singles"], choices),
            (rules.players, stages, stages, len(Choice)),
        )
        return cls(Moments.of(gains.cumsum(axis=2)), by_position)

    def __add__(self, other: Course) -> Course:
        return Course(self.so_far + other.so_far, self.choices + other.choices)


def _counts(cells: tuple[NDArray[np.integer], ...], shape: tuple[int, ...]) -> NDArray[np.int64]:
    """How often each cell of an array of that shape is named."""
    flat = np.ravel_multi_index(cells, shape)
    return np.bincount(flat, minlength=np.prod(shape)).reshape(shape)
