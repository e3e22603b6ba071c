"""Games of one player: who needs the fewest guesses. docs/statistics.md has the method.

The lengths of games are skewed, so means are compared by their logarithms.
"""

import itertools
import math
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from groundwork.labels import Seating, player_names, sort_key
from groundwork.rules import Rules
from reports.stats.frames import Figures, with_interval
from reports.stats.inference import ERROR_RATE, Estimate, normal_from_t, t_95
from reports.stats.tally import Tallies, Tally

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


class Solo:
    """What the games of players alone show."""

    def __init__(
        self, tallies: Tallies[Seating], rules: Rules, faulty: Collection[str] = ()
    ) -> None:
        self._rules = rules
        unranked = {*player_names(1), *faulty}
        ranked = [(label, tally) for (label,), tally in tallies.items() if label not in unranked]
        self.tallies = dict(sorted(ranked, key=lambda item: item[1].mean_guesses))
        """By label, fewest guesses first."""
        self._lengths = {label: Lengths.of(tally) for label, tally in self.tallies.items()}

    @cached_property
    def standings(self) -> dict[str, Estimate]:
        """The mean guesses by label, fewest first."""
        return {label: lengths.estimate(self._rules) for label, lengths in self._lengths.items()}

    def _p_value(self, one: str, other: str) -> float:
        """Adjusted for all the pairs of strategies, by Bonferroni's method."""
        pairs = math.comb(len(self._lengths), 2)
        return min(1.0, pairs * p_value(self._lengths[one], self._lengths[other]))

    def better(self, one: str, other: str) -> str | None:
        """Which of the two is shown to need fewer guesses."""
        if self._p_value(one, other) > ERROR_RATE:
            return None
        return min(one, other, key=lambda label: self._lengths[label].mean)

    @cached_property
    def beats_next(self) -> dict[str, bool]:
        """For all but the last of the standings, whether it is shown to be better than the next."""
        neighbours = itertools.pairwise(self.standings)
        return {one: self.better(one, other) == one for one, other in neighbours}

    def standing_figures(self) -> list[Figures]:
        verdicts = {True: "better than the next", False: "no difference shown", None: None}
        return [
            {
                "strategy": label,
                "games": self._lengths[label].games,
                **with_interval("mean_guesses", estimate),
                "verdict": verdicts[self.beats_next.get(label)],
            }
            for label, estimate in self.standings.items()
        ]

    def pairing_figures(self) -> list[Figures]:
        if len(self.standings) <= MOST_IN_ALL_PAIRINGS:
            pairings = list(itertools.combinations(sorted(self.standings, key=sort_key), 2))
        else:
            pairings = list(itertools.pairwise(self.standings))
        rows = []
        for pairing in pairings:
            a, b = sorted(pairing, key=sort_key)
            difference = self._lengths[a].mean - self._lengths[b].mean
            verdict = {"better": self.better(a, b), "p_value": self._p_value(a, b)}
            rows.append({"a": a, "b": b, "guesses_difference": difference, **verdict})
        return rows
