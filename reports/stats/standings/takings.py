"""What each strategy took of its games, whichever seat it had."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from groundwork.labels import Seating
from reports.stats.inference import Estimate, rate
from reports.stats.tally import Tally


class Takings(NamedTuple):
    """A game counts once for each seat that the strategy had in it."""

    games: int
    wins: int
    matches: int

    @classmethod
    def of(cls, label: str, seatings: Iterable[Mapping[Seating, Tally]]) -> "Takings":
        own_seats = [
            (tally, seat)
            for tallies in seatings
            for seating, tally in tallies.items()
            for seat, seated in enumerate(seating)
            if seated == label
        ]
        return cls(
            games=sum(tally.games for tally, _ in own_seats),
            wins=sum(tally.wins[seat] for tally, seat in own_seats),
            matches=sum(tally.matches[seat] for tally, seat in own_seats),
        )

    @property
    def mean_matches(self) -> float:
        return self.matches / self.games

    @property
    def win_rate(self) -> Estimate:
        return rate(self.wins, self.games)
