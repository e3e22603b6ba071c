"""The differences between two players' results in games with the same deals and chance."""

import math
from typing import NamedTuple

import numpy as np

from groundwork.rules import MAX_PLAYERS, Rules
from reports.rows import Integers, Results
from reports.stats.commands.sequential import BETS, lower_bound
from reports.stats.inference import Z_95, Estimate
from reports.stats.tally import Histogram

_PARTS_OF_A_WIN = math.lcm(*range(1, MAX_PLAYERS + 1))


def points_of(results: Results, seat: int) -> Integers:
    """By game, a seat's score in whole parts of a win; or alone, its guesses."""
    if len(results.matches) == 1:
        return results.guesses
    is_leader = results.matches == results.matches.max(axis=0)
    points: Integers = is_leader[seat] * (_PARTS_OF_A_WIN // is_leader.sum(axis=0, dtype=np.int8))
    return points


class Differences(NamedTuple):
    """One's points less the other's. Every seating must have equally many games."""

    points: Histogram
    rules: Rules

    @property
    def games(self) -> int:
        return int(self.points.counts.sum())

    @property
    def _unit(self) -> int:
        return 1 if self.rules.players == 1 else _PARTS_OF_A_WIN

    @property
    def mean(self) -> float:
        return self.points.sum / self._unit / self.games

    def sequence(self, confidence: float) -> Estimate:
        """The mean, with an interval that holds at every look.

        The less the games differ, the bolder the bets that pay, and so the narrower it is.
        """
        rules = self.rules
        lowest = float(rules.pairs - rules.guess_limit if rules.players == 1 else -1)
        occur = self.points.counts > 0
        counts = self.points.counts[occur].astype(float)

        def at_least(sign: int) -> float:
            values = sign * self.points.values[occur] / self._unit
            error_rate = (1 - confidence) / 2
            return lower_bound(
                values, counts, lowest, error_rate, lambda claim: BETS / max(claim - lowest, 1e-9)
            )

        return Estimate(self.mean, at_least(1), -at_least(-1))

    def of_scores(self) -> Estimate:
        """The mean, with a 95% interval for one look. Two games are added at each extreme."""
        added = Z_95**2
        games = self.games + added
        centre = self.mean * self.games / games
        variance = (self.points.squares / self._unit**2 + added) / games - centre**2
        radius = Z_95 * math.sqrt(variance / games)
        return Estimate(self.mean, min(centre - radius, self.mean), max(centre + radius, self.mean))
