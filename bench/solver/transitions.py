"""How often a coached player's moves led from one of its positions to the next, in played games."""

import math
from typing import NamedTuple

import numpy as np

from bench.solver.decisions import MOVES, Decisions, Numbers, Phase, States, state_shape

_MOST_UNSORTED = 2**20


def added_up(keys: Numbers, counts: Numbers) -> tuple[Numbers, Numbers]:
    """Each key once and in order, with the sum of its counts."""
    order = keys.argsort(kind="stable")  # which is quick on runs that are in order already
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(counts[order], starts)


class Level(NamedTuple):
    """The transitions from the states with one number of pairs left."""

    states: States
    moves: Numbers
    following: States
    counts: Numbers


class Transitions:
    """Each is counted under a key: its flat index among all states, moves and next states."""

    def __init__(self, pairs: int) -> None:
        self.pairs = pairs
        self.guesses = 0
        self._shape = state_shape(pairs)
        self._states = math.prod(self._shape)
        self._keys = np.zeros(0, np.int64)
        self._counts = np.zeros(0, np.int64)
        self._unsorted: list[Numbers] = []
        self._waiting = 0

    def add(self, decisions: Decisions) -> None:
        made = decisions.states * MOVES + decisions.moves
        self._unsorted.append(made * self._states + decisions.following)
        self._waiting += len(made)
        self.guesses += decisions.guesses
        if self._waiting > _MOST_UNSORTED:
            self._sort()

    def _sort(self) -> None:
        if self._waiting:
            keys, counts = np.unique(np.concatenate(self._unsorted), return_counts=True)
            self._keys, self._counts = added_up(
                np.r_[self._keys, keys], np.r_[self._counts, counts]
            )
        self._unsorted = []
        self._waiting = 0

    def level(self, left: int) -> Level:
        self._sort()
        span = math.prod(self._shape[1:]) * MOVES * self._states
        part = slice(*self._keys.searchsorted([left * span, (left + 1) * span]))
        fields = np.unravel_index(self._keys[part], (*self._shape, MOVES, *self._shape))
        return Level(States(*fields[:4]), fields[4], States(*fields[5:]), self._counts[part])

    def visits(self) -> Numbers:
        """[pairs left, singles, the opponent has just passed, matches, move]: how often."""
        self._sort()
        visits = np.bincount(self._keys // self._states, self._counts, self._states * MOVES)
        return visits.astype(np.int64).reshape(*self._shape, MOVES)[:, :, : Phase.ENDED]
