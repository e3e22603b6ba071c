"""The estimator for three or more players. Each lineup weighs the same."""

import math
from collections.abc import Sequence

from reports.stats.frames import Figures, with_interval
from reports.stats.inference import ERROR_RATE, Estimate
from reports.stats.standings.model import (
    Counted,
    Estimator,
    Lineup,
    Meetings,
    Pairing,
    Standing,
    Standings,
    by_meeting,
    by_member,
    games_in,
)
from reports.stats.standings.shares import Sample


def _sample_of(lineups: Sequence[Lineup]) -> Sample:
    return Sample.joined([lineup.sample for lineup in lineups])


def _balanced_if_any(lineups: Sequence[Lineup]) -> Sequence[Lineup]:
    return [lineup for lineup in lineups if lineup.is_balanced] or lineups


class Group(Estimator):
    def counted(self, standings: Standings) -> Counted:
        return by_member(standings.without_a_fault(standings.mixed))

    def estimate(self, label: str, lineups: Sequence[Lineup]) -> Estimate:
        sample = _sample_of(lineups)
        return sample.mean_score(sample.seats_of(label)).estimate

    def mean_matches(self, label: str, lineups: Sequence[Lineup]) -> float:
        sample = _sample_of(lineups)
        return sample.mean_matches(sample.seats_of(label))

    def meetings(self, standings: Standings) -> Meetings:
        return by_meeting(standings.counted_mixed)

    def compare(self, a: str, b: str, lineups: Sequence[Lineup]) -> Pairing:
        """By the score of `a` less that of `b`, in the games that both played."""
        lineups = _balanced_if_any(lineups)
        sample = _sample_of(lineups)
        difference, p_value = sample.mean_score(sample.seats_of(a) - sample.seats_of(b))
        return Pairing(a, b, lineups, difference, 0, p_value if lineups[0].is_balanced else None)

    def p1_score(self, lineups: Sequence[Lineup]) -> Estimate | None:
        seats = Seats(lineups) if lineups else None
        return seats.scores[0] if seats and seats.skill_cancels else None

    def further_figures(self, standings: Standings, standing: Standing) -> Figures:
        return {"mean_matches": standing.mean_matches}

    def pairing_figures(self, standings: Standings) -> list[Figures]:
        return [
            {
                "a": pairing.a,
                "b": pairing.b,
                "better": pairing.better,
                "games": games_in(pairing.lineups),
                **with_interval("score_difference", pairing.estimate),
                "p_value": pairing.p_value,
            }
            for pairing in standings.pairings.values()
        ]


class Seats:
    """What each seat gets of a game: in the lineups that played every order, if any did."""

    def __init__(self, lineups: Sequence[Lineup]) -> None:
        lineups = _balanced_if_any(lineups)
        self.skill_cancels = lineups[0].is_balanced
        """Whether it shows the seats alone, and not also who sat in them."""
        self._sample = sample = _sample_of(lineups)
        seats = [sample.seat(seat) for seat in range(len(lineups[0].labels))]
        self.scores = [sample.mean_score(seat).estimate for seat in seats]
        self.mean_matches = [sample.mean_matches(seat) for seat in seats]

    @property
    def best_first(self) -> list[int]:
        return sorted(range(len(self.scores)), key=lambda seat: -self.scores[seat].value)

    def differ(self, one: int, other: int) -> bool:
        """Whether two seats' scores differ beyond chance, even if they were picked afterwards."""
        sample = self._sample
        finding = sample.mean_score(sample.seat(one) - sample.seat(other))
        return finding.p_value * math.comb(len(self.scores), 2) <= ERROR_RATE

    def figures(self) -> list[Figures]:
        return [
            {
                "seat": seat + 1,
                **with_interval("score", score),
                "mean_matches": self.mean_matches[seat],
            }
            for seat, score in enumerate(self.scores)
        ]
