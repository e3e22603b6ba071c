"""The estimator for a player alone: who needs the fewest guesses.

The lengths of games are skewed, so means are compared by their logarithms.
"""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from groundwork.labels import sort_key
from groundwork.rules import Rules
from reports.stats.frames import Figures
from reports.stats.inference import Estimate, normal_from_t, t_95
from reports.stats.standings.model import (
    Counted,
    Estimator,
    Lineup,
    Meetings,
    Pairing,
    Standing,
    Standings,
    by_member,
)
from reports.stats.tally import Tally

MOST_IN_ALL_PAIRINGS = 200
"""With more strategies, only neighbours in the standings are listed as pairings."""


class Lengths(NamedTuple):
    """The guesses that some games took."""

    games: int
    mean: float
    squares: float
    """The sum of the squared deviations from the mean."""

    @classmethod
    def of(cls, tally: Tally) -> "Lengths":
        mean = tally.mean_guesses
        squares = tally.guesses.counts * (tally.guesses.values - mean) ** 2
        return cls(tally.games, mean, float(squares.sum()))

    @property
    def error(self) -> float:
        """The mean's standard error. The added 1 keeps a few equal games from looking certain."""
        return math.sqrt((self.squares + 1) / (self.games - 1) / self.games)

    def estimate(self, rules: Rules) -> Estimate:
        """The mean and its 95% interval. One game tells no more than the rules do."""
        fewest = float(rules.pairs)
        most = float(max(rules.guess_limit, self.mean))
        if self.games == 1:
            return Estimate(self.mean, fewest, most)
        factor = math.exp(t_95(self.games - 1) * self.error / self.mean)
        return Estimate(self.mean, max(self.mean / factor, fewest), min(self.mean * factor, most))


def p_value(one: Lengths, other: Lengths) -> float:
    """The two-sided p-value for equal means, by Welch's test with the smaller sample's freedom."""
    freedom = min(one.games, other.games) - 1
    if not freedom:
        return 1.0
    t = math.log(one.mean / other.mean) / math.hypot(one.error / one.mean, other.error / other.mean)
    return math.erfc(normal_from_t(t, freedom) / math.sqrt(2))


class Alone(Estimator):
    measure = "mean_guesses"

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._lengths = functools.cache(lambda lineup: Lengths.of(lineup.tally))
        self._guesses = functools.cache(lambda lineup: self._lengths(lineup).estimate(rules))

    @property
    def fair_share(self) -> None:
        return None

    def counted(self, standings: Standings) -> Counted:
        return by_member(standings.without_a_fault(standings.named))

    def estimate(self, label: str, lineups: Sequence[Lineup]) -> Estimate:
        [lineup] = lineups
        return self._guesses(lineup)

    def merit(self, estimate: Estimate) -> float:
        return -estimate.value

    def meetings(self, standings: Standings) -> Meetings:
        labels = standings.by_label
        pairs: Iterable[Sequence[str]] = itertools.combinations(sorted(labels, key=sort_key), 2)
        if len(labels) > MOST_IN_ALL_PAIRINGS:
            pairs = (sorted(pair, key=sort_key) for pair in itertools.pairwise(labels))
        return {(a, b): [*standings.counted[a], *standings.counted[b]] for a, b in pairs}

    def between(self, standings: Standings, a: str, b: str) -> Pairing:
        """Any two, and without comparing all the others."""
        pairing = self.compare(a, b, [*standings.counted[a], *standings.counted[b]])
        assert pairing.p_value is not None
        [adjusted] = self.adjusted([pairing.p_value], len(standings.counted))
        return pairing._replace(p_value=adjusted)

    def compare(self, a: str, b: str, lineups: Sequence[Lineup]) -> Pairing:
        """By the guesses that `a` saves."""
        own, other = lineups
        saved = self._guesses(other).less(self._guesses(own))
        return Pairing(a, b, lineups, saved, 0, p_value(self._lengths(own), self._lengths(other)))

    def adjusted(self, p_values: list[float], strategies: int) -> list[float]:
        """For all the pairs of strategies, by Bonferroni's method."""
        return [min(1.0, math.comb(strategies, 2) * chance) for chance in p_values]

    def further_figures(self, standings: Standings, standing: Standing) -> Figures:
        verdicts = {True: "better than the next", False: "no difference shown", None: None}
        return {"verdict": verdicts[standings.beats_next.get(standing.strategy)]}

    def pairing_figures(self, standings: Standings) -> list[Figures]:
        return [
            {
                "a": pairing.a,
                "b": pairing.b,
                "guesses_difference": 0 - pairing.estimate.value,
                "better": pairing.better,
                "p_value": pairing.p_value,
            }
            for pairing in standings.pairings.values()
        ]
