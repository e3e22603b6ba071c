"""The value of each move, in a game that goes on as counted transitions did.

It is solved from the end backwards, for one number of pairs left at a time. Until a pair is taken
the score stays as it is, but a position may come round again; so each step solves equations.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.solver.decisions import MOVES, Decisions, Numbers, Phase, States, state_shape
from bench.solver.hindsight import Forecast, Hindsight, Values
from bench.solver.transitions import Level, Transitions, added_up
from reports.moves import Move

_POOLED_WEIGHT = 30
"""Most opponents play alike at every score, so what followed at the other scores counts as this
many transitions. It carries the scores that are seldom met, and hardly sways the common ones."""
_FEWEST_TRIES = 10
_DISCOUNT = 1 - 1e-7  # so that going round for ever is worth nothing
_TOLERANCE = 1e-9


class _Step(NamedTuple):
    """What follows each move, with one number of pairs left.

    A row stands for the singles and the status.

    Attributes:
        weight: [matches, row, move]: the number of transitions.
        leaving: The same axes: the sum of the values of those that take a pair or end the game.
        staying: [matches, row, move, next row]: the number of the others.
    """

    weight: Values
    leaving: Values
    staying: Values

    @property
    def moving_on(self) -> Values:
        """The weight of the transitions that do not come straight back to their row."""
        weight: Values = self.weight - np.einsum("srmr->srm", self.staying)
        return weight

    def times(self, factor: Values) -> "_Step":
        return _Step(self.weight * factor, self.leaving * factor, self.staying * factor[..., None])

    def plus(self, other: "_Step") -> "_Step":
        return _Step(*map(np.add, self, other))

    def as_chances(self) -> "_Step":
        return self.times(1 / np.maximum(self.weight, 1))


def _rows(states: States) -> Numbers:
    return states.singles * Phase.ENDED + states.status


def _sums(cells: tuple[Numbers, ...], weights: Values | Numbers, shape: tuple[int, ...]) -> Values:
    flat = np.ravel_multi_index(cells, shape)
    return np.bincount(flat, weights, np.prod(shape)).reshape(shape).astype(float)


def _at_each_score(level: Level, left: int, values: Values) -> _Step:
    states, moves, following, _ = level
    rows = Phase.ENDED * (states.singles.max() + 1)
    shape = len(values) - left, rows, MOVES
    cells = states.matches, _rows(states), moves
    stays = (following.left == left) & (following.status != Phase.ENDED)
    return _Step(
        _sums(cells, level.counts, shape),
        _sums(cells, level.counts * ~stays * values[following], shape),
        _sums((*cells, _rows(following) * stays), level.counts * stays, (*shape, rows)),
    )


def _pooled(level: Level, left: int, values: Values, own: _Step) -> _Step:
    """As if what followed at any score had followed at each."""
    states, moves, following, _ = level
    scores, rows, _ = own.weight.shape
    gains = following._replace(matches=following.matches - states.matches)
    shape = rows * MOVES, *values.shape
    keys = np.ravel_multi_index((_rows(states) * MOVES + moves, *gains), shape)
    leaves = (following.left != left) | (following.status == Phase.ENDED)
    keys, counts = added_up(keys[leaves], level.counts[leaves])
    cells, *place, gained = np.unravel_index(keys, shape)
    leaving = [
        np.bincount(cells, counts * values[*place, matches + gained], rows * MOVES)
        for matches in range(scores)
    ]
    return _Step(
        own.weight.sum(axis=0), np.reshape(leaving, own.weight.shape), own.staying.sum(axis=0)
    )


def _solved(step: _Step, is_open: NDArray[np.bool_]) -> tuple[Values, Values]:
    """The values of the moves, and of the best open one, by Howard's policy iteration."""
    scores, rows, _ = step.leaving.shape
    score, row = np.indices((scores, rows))
    staying = _DISCOUNT * step.staying
    best = is_open.argmax(axis=2)
    while True:
        equations = np.eye(rows) - staying[score, row, best]
        values = np.linalg.solve(equations, step.leaving[score, row, best][..., None])[..., 0]
        by_move = step.leaving + np.einsum("srmn,sn->srm", staying, values)
        options = np.where(is_open, by_move, -np.inf)
        improves = options.max(axis=2) > values + _TOLERANCE
        if not improves.any():
            return by_move, values
        best = np.where(improves, options.argmax(axis=2), best)


class Model:
    """What one player can expect against one opponent, from the games that it has been shown."""

    def __init__(self, pairs: int, allowed: Collection[int]) -> None:
        """The player is taken to make the best of the `allowed` moves in each position."""
        self.transitions = Transitions(pairs)
        self._hindsight = Hindsight(pairs)
        self._is_allowed = np.isin(range(MOVES), list(allowed))

    def add(self, decisions: Decisions) -> None:
        self.transitions.add(decisions)
        self._hindsight.add(decisions)

    def solve(self) -> Values:
        """The player's expected score after each move. NaN for one that was tried too seldom.

        The axes are [pairs left, singles, the opponent has just passed, matches, move].
        """
        pairs = self.transitions.pairs
        untaken, matches = np.indices((pairs + 1, pairs + 1))
        states = np.zeros(state_shape(pairs))
        states[:, 0, Phase.ENDED] = (1 + np.sign(2 * matches - (pairs - untaken))) / 2
        moves = np.full((*states.shape, MOVES), np.nan)
        corrections = self._hindsight.corrections()
        for left in range(1, pairs + 1):
            self._solve_level(left, Forecast(states, moves), corrections[left])
        self._hindsight.expect(Forecast(states, moves - corrections))
        return moves[:, :, : Phase.ENDED]

    def _solve_level(self, left: int, found: Forecast, corrections: Values) -> None:
        """Fill in `found`, which has the values for fewer pairs left."""
        level = self.transitions.level(left)
        if not len(level.counts):
            return
        own = _at_each_score(level, left, found.states)
        pooled = _pooled(level, left, found.states, own)
        weight = np.minimum(pooled.weight, _POOLED_WEIGHT)
        step = own.plus(pooled.as_chances().times(weight)).as_chances()
        scores, rows, _ = step.leaving.shape
        met = slice(rows // Phase.ENDED), slice(Phase.ENDED), slice(scores)
        by_row = corrections[met].reshape(rows, scores, MOVES).swapaxes(0, 1)
        step = step._replace(leaving=step.leaving + by_row * step.moving_on)

        is_tried = pooled.weight >= _FEWEST_TRIES
        is_open = np.tile(is_tried & self._is_allowed, (scores, 1, 1))
        # An opponent may wait in answer to a pass, and perhaps only at some scores.
        is_open[..., Move.PASS] &= own.moving_on[..., Move.PASS] > 0
        commonest = pooled.weight.argmax(axis=1)[:, None] == range(MOVES)
        is_open |= commonest & ~is_open.any(axis=2, keepdims=True)
        by_move, best = _solved(step, is_open)
        by_move = np.where(is_tried, by_move, np.nan).swapaxes(0, 1)
        found.moves[left][met] = by_move.reshape(-1, Phase.ENDED, scores, MOVES)
        found.states[left][met] = best.T.reshape(-1, Phase.ENDED, scores)
