"""What a search seeks: the games that a candidate plays, and what they say of it."""

import math
from collections.abc import Sequence

from bench.running.lineups import in_each_seat
from groundwork.labels import Seating
from groundwork.rules import Rules
from reports.stats.inference import Estimate
from reports.stats.standings import estimator_for
from reports.stats.standings.alone import Lengths
from reports.stats.standings.model import Lineup
from reports.stats.tally import Tallies


class Objective:
    """The highest score against copies of each opponent."""

    def __init__(self, rules: Rules, opponents: Sequence[str]) -> None:
        self.rules = rules
        self.opponents = opponents
        self.seatings = rules.players * max(len(opponents), 1)
        """How many a candidate plays."""

    def seatings_of(self, label: str) -> list[Seating]:
        """Against the copies of each opponent: the candidate in each seat."""
        return [seating for other in self.opponents for seating in self._against(label, other)]

    def _against(self, label: str, opponent: str) -> list[Seating]:
        return in_each_seat(label, opponent, self.rules.players)

    def estimate(self, label: str, tallies: Tallies[Seating]) -> Estimate:
        """What is reported of a candidate, given the games of all its seatings."""
        lineups = [
            Lineup({seating: tallies[seating] for seating in self._against(label, other)})
            for other in self.opponents
        ]
        return estimator_for(self.rules).estimate(label, lineups)

    def merit(self, estimate: Estimate) -> Estimate:
        """The same on a scale where more is better, and a thousandth is next to nothing."""
        return estimate

    def variance(self, label: str, tallies: Tallies[Seating]) -> float | None:
        """That of one game. None for a score, whose mean sets a limit to it."""
        return None


class FewestGuesses(Objective):
    def seatings_of(self, label: str) -> list[Seating]:
        return [(label,)]

    def estimate(self, label: str, tallies: Tallies[Seating]) -> Estimate:
        return Lengths.of(tallies[(label,)]).estimate(self.rules)

    def merit(self, estimate: Estimate) -> Estimate:
        return Estimate(*map(math.log, estimate)).negated()

    def variance(self, label: str, tallies: Tallies[Seating]) -> float:
        lengths = Lengths.of(tallies[(label,)])
        return lengths.squares / max(lengths.games - 1, 1)


def objective_for(rules: Rules, opponents: Sequence[str]) -> Objective:
    return (FewestGuesses if rules.players == 1 else Objective)(rules, opponents)
