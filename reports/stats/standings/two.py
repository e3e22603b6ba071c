"""From seatings to pairings, verdicts and standings."""

import functools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from groundwork.labels import Seating, player_names, sort_key
from reports.stats.inference import ERROR_RATE, Estimate, Outcomes, holm, mean_score, p_value
from reports.stats.tally import Tallies, Tally, total


@dataclass(eq=False)
class Pairing:
    """Two strategies and all their games. In a mirror, `a` is Player 1 and `b` is Player 2."""

    a: str
    b: str
    seatings: dict[Seating, Tally]
    p_value: float | None = None
    """Adjusted for the number of pairings; None where there is no verdict to give."""

    @property
    def mirror(self) -> bool:
        return self.a == self.b

    @property
    def balanced(self) -> bool:
        """Whether each side has gone first, so that the seat can be told from the strategy."""
        return self.mirror or len(self.seatings) == 2

    @functools.cached_property
    def sides(self) -> list[Tally]:
        """Each seating, as `a` saw it."""
        return [
            tally if starter == self.a else tally.flipped()
            for (starter, _), tally in self.seatings.items()
        ]

    @functools.cached_property
    def tally(self) -> Tally:
        return total(self.sides)

    def outcomes_of(self, label: str) -> list[Outcomes]:
        return [
            side.outcomes if label == self.a else side.outcomes.flipped() for side in self.sides
        ]

    @functools.cached_property
    def _scores(self) -> list[Estimate]:
        return [mean_score(self.outcomes_of(label)) for label in (self.a, self.b)]

    def score_of(self, label: str) -> Estimate:
        return self._scores[label != self.a]

    def opponent_of(self, label: str) -> str:
        return self.b if label == self.a else self.a

    @property
    def leader(self) -> str:
        return self.a if self.score_of(self.a).value >= 0.5 else self.b

    @property
    def better(self) -> str | None:
        return self.leader if self.p_value is not None and self.p_value <= ERROR_RATE else None

    @property
    def p1_outcomes(self) -> list[Outcomes]:
        return [tally.outcomes for tally in self.seatings.values()]


class Standing(NamedTuple):
    strategy: str
    games: int
    score: Estimate


def find_pairings(tallies: Tallies[Seating]) -> list[Pairing]:
    """The pairings of known strategies, in the order of `tallies`, with their verdicts."""
    by_labels: dict[tuple[str, str], Pairing] = {}
    for seating, tally in tallies.items():
        if seating != player_names(2):
            a, b = sorted(seating, key=sort_key)
            by_labels.setdefault((a, b), Pairing(a, b, {})).seatings[seating] = tally
    tested = [pairing for pairing in by_labels.values() if len(pairing.seatings) == 2]
    adjusted = holm([p_value(pairing.outcomes_of(pairing.a)) for pairing in tested])
    for pairing, p in zip(tested, adjusted, strict=True):
        pairing.p_value = p
    return list(by_labels.values())


def comparable(pairings: list[Pairing], faulty: Collection[str]) -> dict[str, list[Pairing]]:
    """For each strategy without a fault, its pairings with opponents that all the others met.

    One that has no such opponent, like that of a gauntlet, keeps all its pairings.
    """
    met: dict[str, dict[str, Pairing]] = defaultdict(dict)
    for pairing in pairings:
        if not pairing.mirror:
            met[pairing.a][pairing.b] = met[pairing.b][pairing.a] = pairing
    ranked = met.keys() - set(faulty)
    common = {label for label in met if ranked - {label} <= met[label].keys()}
    return {
        label: [pairing for other, pairing in own.items() if other in common] or list(own.values())
        for label, own in met.items()
        if label in ranked
    }


def find_standings(counted: dict[str, list[Pairing]]) -> list[Standing]:
    """The standings, best first. Each seating weighs the same."""
    standings = []
    for label, pairings in counted.items():
        samples = [sample for pairing in pairings for sample in pairing.outcomes_of(label)]
        standings.append(
            Standing(label, sum(sample.games for sample in samples), mean_score(samples))
        )
    return sorted(
        standings, key=lambda standing: (-standing.score.value, sort_key(standing.strategy))
    )


def common_opponent(pairings: list[Pairing]) -> str | None:
    """The one strategy that all the others met, if the pairings are a gauntlet."""
    rivalries = [{pairing.a, pairing.b} for pairing in pairings if not pairing.mirror]
    shared = set.intersection(*rivalries) if len(rivalries) > 1 else set()
    return shared.pop() if shared else None
