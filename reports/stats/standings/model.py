"""The one model of standings: lineups, a ranking, and a verdict for each two strategies."""

from __future__ import annotations

import abc
import itertools
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from groundwork.labels import Seating, player_names, sort_key
from groundwork.rules import Rules
from reports.stats.frames import Figures
from reports.stats.inference import ERROR_RATE, Estimate, holm
from reports.stats.standings.cycles import RoundRobin
from reports.stats.standings.shares import Sample
from reports.stats.tally import Tally, total


class Lineup:
    """The strategies at one table, and their games in every order of seating."""

    def __init__(self, seatings: Mapping[Seating, Tally]) -> None:
        self.seatings = seatings
        self.labels = tuple(sorted(next(iter(seatings)), key=sort_key))
        self.copies = Counter(self.labels)

    @property
    def is_self_play(self) -> bool:
        return len(self.copies) == 1

    @property
    def orders(self) -> int:
        """In how many ways it can be seated."""
        alike = math.prod(map(math.factorial, self.copies.values()))
        return math.factorial(len(self.labels)) // alike

    @property
    def is_balanced(self) -> bool:
        """Whether every order was played, so that the seat can be told from the strategy."""
        return len(self.seatings) == self.orders

    @cached_property
    def tally(self) -> Tally:
        """That of two players has them in the order of `labels`. Any other is by seat."""
        return total(
            tally.flipped() if len(seating) == 2 and seating != self.labels else tally
            for seating, tally in self.seatings.items()
        )

    @cached_property
    def sample(self) -> Sample:
        return Sample.of_lineup(self.seatings)

    def seats_of(self, label: str) -> list[tuple[Tally, int]]:
        """Each seat that a strategy had, with the games of that seating."""
        return [
            (tally, seat)
            for seating, tally in self.seatings.items()
            for seat, seated in enumerate(seating)
            if seated == label
        ]


def lineups_in(tallies: Mapping[Seating, Tally]) -> list[Lineup]:
    by_labels: dict[Seating, dict[Seating, Tally]] = defaultdict(dict)
    for seating, tally in tallies.items():
        by_labels[tuple(sorted(seating))][seating] = tally
    return list(map(Lineup, by_labels.values()))


def games_in(lineups: Iterable[Lineup]) -> int:
    return sum(tally.games for lineup in lineups for tally in lineup.seatings.values())


class Standing(NamedTuple):
    strategy: str
    games: int
    estimate: Estimate
    """Its score; or alone, its guesses."""
    mean_matches: float
    wins: int
    seats_played: int
    """A game counts once for each seat that the strategy had in it."""


class Pairing(NamedTuple):
    """Two strategies, compared."""

    a: str
    b: str
    lineups: Sequence[Lineup]
    estimate: Estimate
    """How `a` does against `b`. Above `even`, it does better."""
    even: float
    p_value: float | None
    """Adjusted for the number of pairings; None where there is no verdict to give."""

    def seen_by(self, label: str) -> Estimate:
        if label == self.a:
            return self.estimate
        return Estimate(*(2 * self.even + end for end in self.estimate.negated()))

    def opponent_of(self, label: str) -> str:
        return self.b if label == self.a else self.a

    @property
    def leader(self) -> str:
        return self.a if self.estimate.value >= self.even else self.b

    @property
    def lead(self) -> Estimate:
        return self.seen_by(self.leader)

    @property
    def better(self) -> str | None:
        return self.leader if self.p_value is not None and self.p_value <= ERROR_RATE else None


Counted = dict[str, list[Lineup]]
"""By label, the lineups behind a strategy's standing."""
Meetings = dict[tuple[str, str], list[Lineup]]
"""By two labels, the lineups on which they are compared."""


def by_member(lineups: Iterable[Lineup]) -> Counted:
    own = defaultdict(list)
    for lineup in lineups:
        for label in lineup.copies:
            own[label].append(lineup)
    return dict(own)


def by_meeting(lineups: Iterable[Lineup]) -> Meetings:
    shared = defaultdict(list)
    for lineup in lineups:
        for labels in itertools.combinations(lineup.copies, 2):
            shared[labels].append(lineup)
    return dict(shared)


class Estimator(abc.ABC):
    """The statistics of one number of players. docs/statistics.md has the methods."""

    measure = "score"
    """What the standings rank by, as JSON names it."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    @property
    def fair_share(self) -> float | None:
        """The score of each of some equal players."""
        return 1 / self.rules.players

    @abc.abstractmethod
    def counted(self, standings: Standings) -> Counted: ...

    @abc.abstractmethod
    def estimate(self, label: str, lineups: Sequence[Lineup]) -> Estimate: ...

    def merit(self, estimate: Estimate) -> float:
        return estimate.value

    def mean_matches(self, label: str, lineups: Sequence[Lineup]) -> float:
        seats = [own for lineup in lineups for own in lineup.seats_of(label)]
        return sum(tally.matches[seat] for tally, seat in seats) / sum(
            tally.games for tally, _ in seats
        )

    @abc.abstractmethod
    def meetings(self, standings: Standings) -> Meetings: ...

    @abc.abstractmethod
    def compare(self, a: str, b: str, lineups: Sequence[Lineup]) -> Pairing:
        """With a p-value that is not yet adjusted."""

    def adjusted(self, p_values: list[float], strategies: int) -> list[float]:
        return holm(p_values)

    def between(self, standings: Standings, a: str, b: str) -> Pairing:
        return standings.pairings[a, b]

    def p1_score(self, lineups: Sequence[Lineup]) -> Estimate | None:
        """Player 1's score over those of the lineups in which skill cancels out."""
        return None

    def further_figures(self, standings: Standings, standing: Standing) -> Figures:
        """What JSON says of a standing beside its estimate."""
        return {}

    @abc.abstractmethod
    def pairing_figures(self, standings: Standings) -> list[Figures]: ...


class Standings:
    """What the games at one table show of the strategies that played them."""

    def __init__(
        self,
        tallies: Mapping[Seating, Tally],
        estimator: Estimator,
        faulty: Collection[str] = (),
        against: Sequence[str] = (),
        alike: Iterable[Sequence[str]] = (),
    ) -> None:
        self.alike = {label: sorted(group, key=sort_key) for group in alike for label in group}
        """By label, all that make the same moves as it does, if there is another."""
        self.pool = [label for label in against if label not in faulty] if len(against) > 1 else []
        """Several opponents, against whom the others are scored."""
        self.estimator = estimator
        self.faulty = faulty
        self.lineups = lineups_in(tallies)
        unknown = player_names(estimator.rules.players)
        self.named = [lineup for lineup in self.lineups if lineup.labels != unknown]
        self.mixed = [lineup for lineup in self.named if not lineup.is_self_play]
        self.self_play = [lineup for lineup in self.named if lineup.is_self_play]

    def without_a_fault(self, lineups: Iterable[Lineup]) -> list[Lineup]:
        return [lineup for lineup in lineups if lineup.copies.keys().isdisjoint(self.faulty)]

    @cached_property
    def counted(self) -> Counted:
        """It is empty where the games rank nobody."""
        if not self.pool:
            return self.estimator.counted(self)
        sound = by_member(self.without_a_fault(self.mixed))
        return {label: self.against_the_pool.get(label, own) for label, own in sound.items()}

    @cached_property
    def against_the_pool(self) -> Counted:
        """By label, its lineups with each opponent but itself, if it has played them all."""
        copies = self.estimator.rules.players - 1
        found = {}
        for label, own in by_member(self.without_a_fault(self.mixed)).items():
            others = [opponent for opponent in self.pool if opponent != label]
            met = [one for other in others for one in own if one.copies[other] == copies]
            if others and len(met) == len(others):
                found[label] = met
        return found

    @cached_property
    def counted_mixed(self) -> list[Lineup]:
        """The lineups of different strategies that count towards the standings."""
        counted = {lineup for lineups in self.counted.values() for lineup in lineups}
        return [lineup for lineup in self.mixed if lineup in counted]

    @cached_property
    def ranking(self) -> list[Standing]:
        """Best first. Self-play counts only where there is nothing else."""
        counted = self.counted or by_member(self.without_a_fault(self.self_play))
        standings = [
            self._standing(label, counted[label]) for label in sorted(counted, key=sort_key)
        ]
        merits = {one.strategy: self.estimator.merit(one.estimate) for one in standings}
        shared = {
            label: statistics.fmean(map(merits.__getitem__, group))
            for label, group in self.alike.items()
        }
        merits |= shared
        return sorted(standings, key=lambda standing: -merits[standing.strategy])

    def _standing(self, label: str, lineups: list[Lineup]) -> Standing:
        seats = [own for lineup in lineups for own in lineup.seats_of(label)]
        estimate = self.estimator.estimate(label, lineups)
        if label in self.pool and label in self.against_the_pool:  # against itself, a fair share
            share = 1 / self.estimator.rules.players
            estimate = Estimate(
                *((end * len(lineups) + share) / len(self.pool) for end in estimate)
            )
        return Standing(
            label,
            games_in(lineups),
            estimate,
            self.estimator.mean_matches(label, lineups),
            wins=sum(tally.wins[seat] for tally, seat in seats),
            seats_played=sum(tally.games for tally, _ in seats),
        )

    @cached_property
    def by_label(self) -> dict[str, Standing]:
        """Best first."""
        return {standing.strategy: standing for standing in self.ranking}

    @cached_property
    def pairings(self) -> dict[tuple[str, str], Pairing]:
        """By `a` and `b`."""
        estimator = self.estimator
        found = [
            estimator.compare(*labels, own) for labels, own in estimator.meetings(self).items()
        ]
        found = [
            pairing._replace(p_value=1.0) if pairing.b in self.alike.get(pairing.a, ()) else pairing
            for pairing in found
        ]
        tested = [pairing.p_value for pairing in found if pairing.p_value is not None]
        adjusted = iter(estimator.adjusted(tested, len(self.counted)))
        return {
            (pairing.a, pairing.b): pairing._replace(
                p_value=None if pairing.p_value is None else next(adjusted)
            )
            for pairing in found
        }

    def between(self, one: str, other: str) -> Pairing:
        a, b = sorted((one, other), key=sort_key)
        return self.estimator.between(self, a, b)

    @cached_property
    def beats_next(self) -> dict[str, bool]:
        """For all but the last of the ranking, if each two neighbours have been compared."""
        neighbours = itertools.pairwise(self.by_label)
        return {one: self.between(one, other).better == one for one, other in neighbours}

    @cached_property
    def counted_pairings(self) -> list[Pairing]:
        counted = {lineup for lineups in self.counted.values() for lineup in lineups}
        return [
            pairing for pairing in self.pairings.values() if counted.issuperset(pairing.lineups)
        ]

    @cached_property
    def common_opponent(self) -> str | None:
        """The strategy whose copies each of several others met, if that is all that counts."""
        other_seats = self.estimator.rules.players - 1
        opponents = [
            {label for label, copies in lineup.copies.items() if copies == other_seats}
            for lineup in self.counted_mixed
        ]
        shared = set.intersection(*opponents) if len(opponents) > 1 and not self.pool else set()
        return shared.pop() if shared else None

    @property
    def challengers(self) -> list[str]:
        """The ranked labels in the order of a sweep, without those that were only opponents."""
        if self.pool:
            return sorted(self.against_the_pool, key=sort_key)
        return sorted(self.by_label.keys() - {self.common_opponent}, key=sort_key)

    @property
    def all_met_alike(self) -> bool:
        """Whether the strategies had the same company, so that their standings can be compared."""
        lineups = self.counted_mixed
        if len(lineups) < 2 or self.common_opponent or self.pool:
            return True
        players = self.estimator.rules.players
        no_copies = all(len(lineup.copies) == players for lineup in lineups)
        return no_copies and len(lineups) >= math.comb(len(self.ranking), players)

    @cached_property
    def round_robin(self) -> RoundRobin | None:
        labels = list(self.by_label)
        if self.estimator.rules.players != 2 or len(labels) < 3:
            return None
        pairings = [
            pairing
            for pairing in self.pairings.values()
            if pairing.p_value is not None and self.by_label.keys() >= {pairing.a, pairing.b}
        ]
        if len(pairings) < math.comb(len(labels), 2):
            return None
        scores = {(one.a, one.b): one.estimate.value for one in pairings}
        verdicts = {(one.better, one.opponent_of(one.better)) for one in pairings if one.better}
        return RoundRobin(labels, scores, verdicts)

    @property
    def seats_changed(self) -> bool:
        """Whether different strategies took turns in the seats."""
        return any(len(lineup.seatings) > 1 for lineup in self.counted_mixed)
