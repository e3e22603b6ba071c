"""Intervals and tests, as pure functions of counts. docs/statistics.md gives the methods."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

ERROR_RATE = 0.05
FALSE_ALARM_RATE = 1e-7
"""Of a check that refuses a result."""
Z_95 = NormalDist().inv_cdf(1 - ERROR_RATE / 2)


class Outcomes(NamedTuple):
    wins: int
    ties: int
    losses: int

    @property
    def games(self) -> int:
        return sum(self)

    @property
    def score(self) -> float:
        return (self.wins + self.ties / 2) / self.games

    def plus(self, other: "Outcomes") -> "Outcomes":
        return Outcomes(self.wins + other.wins, self.ties + other.ties, self.losses + other.losses)

    def flipped(self) -> "Outcomes":
        return Outcomes(self.losses, self.ties, self.wins)


class Estimate(NamedTuple):
    """A value and its interval."""

    value: float
    low: float
    high: float

    def complement(self) -> "Estimate":
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)

    def less(self, other: "Estimate") -> "Estimate":
        """The difference of two that come from independent games."""
        difference = self.value - other.value
        below = math.hypot(self.value - self.low, other.high - other.value)
        above = math.hypot(self.high - self.value, other.value - other.low)
        return Estimate(difference, difference - below, difference + above)

    def negated(self) -> "Estimate":
        return Estimate(-self.value, -self.high, -self.low)


def normal_from_t(t: float, freedom: int) -> float:
    """Wallace's approximation: the normal deviate that is as rare as a value of Student's t."""
    return (8 * freedom + 1) / (8 * freedom + 3) * math.sqrt(freedom * math.log1p(t**2 / freedom))


def t_95(freedom: int) -> float:
    """The t that `normal_from_t` turns into the end of a 95% interval."""
    normal = Z_95 * (8 * freedom + 3) / (8 * freedom + 1)
    return math.sqrt(freedom * math.expm1(normal**2 / freedom))


def rate(count: int, games: int) -> Estimate:
    """A proportion with Wilson's 95% interval, which keeps a width at 0% and 100%."""
    centre = (count + Z_95**2 / 2) / (games + Z_95**2)
    radius = Z_95 * math.sqrt(count * (games - count) / games + Z_95**2 / 4) / (games + Z_95**2)
    low = centre - radius if count else 0.0
    high = centre + radius if count < games else 1.0
    return Estimate(count / games, low, high)


def mean_score(samples: Sequence[Outcomes]) -> Estimate:
    """The mean of independent samples' scores, with an adjusted Wald 95% interval.

    About two wins and two losses are added, shared among the samples, so that a clean sweep
    does not look certain. A few games say little of their spread, so for that each sample gets
    two of each.
    """
    extra = Z_95**2 / 2 / len(samples)
    centre = 0.0
    variance = 0.0
    for wins, ties, losses in samples:
        games = wins + ties + losses
        padded = (wins + 2 + ties / 2) / (games + 4)
        spread = (wins + 2) * (1 - padded) ** 2 + (losses + 2) * padded**2
        spread += ties * (padded - 0.5) ** 2
        centre += (wins + extra + ties / 2) / (games + 2 * extra)
        variance += min(spread / (games + 3), 0.25) / (games + 2 * extra)
    value = sum(sample.score for sample in samples) / len(samples)
    radius = Z_95 * math.sqrt(variance)
    low = (centre - radius) / len(samples)
    high = (centre + radius) / len(samples)
    return Estimate(value, max(0.0, min(low, value)), min(1.0, max(high, value)))


def p_value(seatings: Sequence[Outcomes]) -> float:
    """The two-sided p-value for a mean score of a half: a sign test, with seatings equal."""
    lead = sum((side.wins - side.losses) / side.games for side in seatings)
    variance = sum(max(side.wins + side.losses, 1) / side.games**2 for side in seatings)
    continuity = 1 / min(side.games for side in seatings)
    return math.erfc(max(abs(lead) - continuity, 0) / math.sqrt(2 * variance))


def most_wins_within_chance(wins: Sequence[int]) -> bool:
    """Whether a sign test fails to tell the two highest of some counts of wins apart."""
    most, next_most, *_ = sorted(wins, reverse=True)
    return not most or p_value([Outcomes(most, 0, next_most)]) > ERROR_RATE


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust so that the chance of any false alarm among all the tests is the stated one."""
    adjusted = [1.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def is_beyond_chance(gap: float, variance: float, span: float, games: int, tests: int = 1) -> bool:
    """Whether a mean is so far from its expected value that chance cannot be the cause.

    Bernstein's inequality holds for any number of games, of any distribution within the `span`.
    """
    rarity = math.log(2 * tests / FALSE_ALARM_RATE)
    return abs(gap) > math.sqrt(2 * variance * rarity / games) + 2 * span * rarity / (3 * games)
