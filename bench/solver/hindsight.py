"""What a move does that the player's next position does not show.

Where recall differs or fades, turning a single may remind the opponent of it. The player's own
position is the same as before, so a model of its positions sees no harm; but the games then go
worse than the model expects. Such surprises are added up for each move, to correct its value.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.solver.decisions import MOVES, Decisions, state_shape

Values = NDArray[np.float64]

_DECISIONS_AHEAD = 6  # more would add more noise than they tell
_SMOOTHING = 2.0, 0.5
"""Such effects change slowly, so near positions share them: the spread in pairs, and in singles."""
_PRIOR_STAKE = 50  # as if this much had shown no effect
_KEPT = 0.7  # of what older plans showed


class Forecast(NamedTuple):
    """The scores that a model expects.

    Attributes:
        states: [pairs left, singles, Status, matches]
        moves: Those axes, and the move: the mean value of the next state. NaN where unknown.
    """

    states: Values
    moves: Values

    @property
    def stakes(self) -> Values:
        """An edge is worth little in a game that is all but decided."""
        stakes: Values = np.maximum(self.states * (1 - self.states), 0)
        return stakes


def _smoothed(sums: Values) -> Values:
    distances = np.subtract.outer(*[np.arange(len(sums))] * 2)
    by_pairs, by_singles = (np.exp(-0.5 * (distances / spread) ** 2) for spread in _SMOOTHING)
    sums = np.einsum("al,lsm->asm", by_pairs / by_pairs.sum(axis=0), sums)
    smoothed: Values = np.einsum("bs,asm->abm", by_singles / by_singles.sum(axis=0), sums)
    return smoothed


def _mean_over_moves(sums: Values, stakes: Values) -> Values:
    mean: Values = sums.sum(axis=2) / np.maximum(stakes.sum(axis=2), 1e-12)
    return mean[..., None]


class Hindsight:
    def __init__(self, pairs: int) -> None:
        self._shape = state_shape(pairs)
        self._surprises = np.zeros((pairs + 1, pairs + 1, MOVES))
        self._stakes = np.zeros_like(self._surprises)
        self.expect(Forecast(np.zeros(self._shape), np.full((*self._shape, MOVES), np.nan)))

    def expect(self, forecast: Forecast) -> None:
        """The games from now on are held against this forecast."""
        self._forecast = forecast
        self._stakes_by_state = forecast.stakes
        self._surprises *= _KEPT
        self._stakes *= _KEPT

    def add(self, decisions: Decisions) -> None:
        expected = self._forecast.moves.take(decisions.states * MOVES + decisions.moves)
        surprises = self._forecast.states.take(decisions.following) - expected
        surprises[np.isnan(surprises)] = 0
        so_far = surprises.cumsum()
        ends = np.flatnonzero(decisions.is_last)
        end_of_its_game = ends.repeat(np.diff(ends, prepend=-1))
        horizon = np.minimum(np.arange(len(so_far)) + _DECISIONS_AHEAD, end_of_its_game)
        cells = decisions.states // (self._shape[2] * self._shape[3]) * MOVES + decisions.moves
        for sums, addends in (
            (self._surprises, so_far.take(horizon) - so_far),
            (self._stakes, self._stakes_by_state.take(decisions.states)),
        ):
            sums += np.bincount(cells, addends, sums.size).reshape(sums.shape)

    def corrections(self) -> Values:
        """What to add to each move's value, on the axes of a Forecast's moves."""
        usual = _mean_over_moves(self._surprises, self._stakes)
        stakes = _smoothed(self._stakes)
        effects = _smoothed(self._surprises - usual * self._stakes) / (stakes + _PRIOR_STAKE)
        effects -= _mean_over_moves(effects * stakes, stakes)
        return effects[:, :, None, None] * self._stakes_by_state[..., None]
