"""Intervals and tests for the scores of three or more players. docs/statistics.md has the method.

The scores of one game add up to 1, so they are not independent. Whatever is asked of them is
therefore first made one number for each game: a weighted sum of the seats' scores.
"""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwork.labels import Seating
from reports.stats.inference import Z_95, Estimate
from reports.stats.tally import Tally

Floats = NDArray[np.float64]


class Finding(NamedTuple):
    """An estimate, and the two-sided p-value for a true value of 0."""

    estimate: Estimate
    p_value: float


@functools.cache
def _scores_by_leaders(seats: int) -> Floats:
    """[set of leading seats, seat]: those with the most matches share a score of 1."""
    is_leader = np.arange(2**seats)[:, None] >> np.arange(seats) & 1
    scores: Floats = is_leader / np.maximum(is_leader.sum(axis=1, keepdims=True), 1)
    return scores


class Sample(NamedTuple):
    """The games of some seatings, and how much each seating counts.

    Attributes:
        labels: [seating, seat]
        leaders: [seating, set of seats]: the games in which just those had the most matches.
        matches: [seating, seat]: the sum over the games.
        weights: [seating]. Only their ratios matter.
    """

    labels: NDArray[np.object_]
    leaders: NDArray[np.int64]
    matches: NDArray[np.int64]
    weights: Floats

    @classmethod
    def of_lineup(cls, seatings: Mapping[Seating, Tally]) -> "Sample":
        """Each seating weighs the same, and together they weigh 1."""
        return cls(
            np.array(list(seatings), np.object_),
            np.array([tally.leaders for tally in seatings.values()], np.int64),
            np.array([tally.matches for tally in seatings.values()], np.int64),
            np.full(len(seatings), 1 / len(seatings)),
        )

    @classmethod
    def joined(cls, samples: Sequence["Sample"]) -> "Sample":
        return cls(*(np.concatenate(arrays) for arrays in zip(*samples, strict=True)))

    @property
    def games(self) -> int:
        return int(self.leaders.sum())

    def seats_of(self, label: str) -> Floats:
        """[seating, seat]: the weights that average over the seats which a strategy has."""
        is_own = self.labels == label
        weights: Floats = is_own / is_own.sum(axis=1, keepdims=True)
        return weights

    def seat(self, seat: int) -> Floats:
        """[seating, seat]: the weights that pick one seat."""
        weights = np.zeros(self.labels.shape)
        weights[:, seat] = 1
        return weights

    def _weight_of_a_game(self) -> Floats:
        """[seating]. Over all games they add up to 1."""
        weights: Floats = self.weights / self.weights.sum() / self.leaders.sum(axis=1)
        return weights

    def mean_matches(self, seats: Floats) -> float:
        return math.fsum(self._weight_of_a_game() * (seats * self.matches).sum(axis=1))

    def mean_score(self, seats: Floats) -> Finding:
        """The mean of the seats' scores, each times its weight in `seats`.

        The interval is Agresti and Coull's: about two games are added at each extreme, so that a
        few games, or a clean sweep, do not look certain.
        """
        lowest = float(seats.min())
        highest = float(seats.max())
        if lowest == highest:  # one strategy has every seat
            return Finding(Estimate(lowest, lowest, lowest), 1.0)
        values = np.einsum("as,ls->al", seats, _scores_by_leaders(seats.shape[1]))
        weight = self._weight_of_a_game()[:, None]
        mean = float((weight * self.leaders * values).sum())
        mean = min(max(mean, lowest), highest)  # against rounding
        games = 1 / float((weight**2 * self.leaders).sum())  # as many, were their weights equal
        added = Z_95**2 / 2
        centre = (games * mean + added * (lowest + highest)) / (games + 2 * added)
        squares = games**2 * float((weight**2 * self.leaders * (values - centre) ** 2).sum())
        squares += added * ((lowest - centre) ** 2 + (highest - centre) ** 2)
        padded = games + 2 * added
        error = math.sqrt(squares / (padded - 2) / padded)  # less 2, it holds even with one game
        low = max(lowest, min(mean, centre - Z_95 * error))
        high = min(highest, max(mean, centre + Z_95 * error))
        return Finding(Estimate(mean, low, high), math.erfc(abs(centre) / error / math.sqrt(2)))
