"""Games of three or more players: lineups, standings, verdicts and the score by seat."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from groundwork.labels import Seating, player_names, sort_key
from reports.stats.frames import Figures, with_interval
from reports.stats.inference import ERROR_RATE, Estimate, holm
from reports.stats.standings.shares import Floats, Sample
from reports.stats.tally import Tallies, Tally, total


class Lineup:
    """The strategies at one table, and their games in every order of seating."""

    def __init__(self, labels: Seating, seatings: dict[Seating, Tally]) -> None:
        self.labels = labels
        self.seatings = seatings
        self.copies = Counter(labels)
        self.sample = Sample.of_lineup(seatings)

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
        return total(self.seatings.values())

    def score_of(self, label: str) -> Estimate:
        return self.sample.mean_score(self.sample.seats_of(label)).estimate

    def score_in(self, seat: int) -> Estimate:
        return self.sample.mean_score(self.sample.seat(seat)).estimate


class Share(NamedTuple):
    """What a strategy or a seat gets of a game, on average."""

    games: int
    score: Estimate
    mean_matches: float

    @classmethod
    def of(cls, sample: Sample, seats: Floats) -> "Share":
        return cls(sample.games, sample.mean_score(seats).estimate, sample.mean_matches(seats))

    def figures(self) -> Figures:
        return {**with_interval("score", self.score), "mean_matches": self.mean_matches}


class Rivalry(NamedTuple):
    """Two strategies, in the games that both played."""

    a: str
    b: str
    games: int
    difference: Estimate
    """The score of `a` less that of `b`."""
    p_value: float | None
    """Adjusted for the number of rivalries; None where there is no verdict to give."""

    @property
    def leader(self) -> str:
        return self.a if self.difference.value >= 0 else self.b

    @property
    def lead(self) -> Estimate:
        return self.difference if self.leader == self.a else self.difference.negated()

    @property
    def better(self) -> str | None:
        return self.leader if self.p_value is not None and self.p_value <= ERROR_RATE else None

    def opponent_of(self, label: str) -> str:
        return self.b if label == self.a else self.a


class Group:
    """What the games of three or more players show. Each lineup weighs the same."""

    def __init__(
        self, tallies: Tallies[Seating], players: int, faulty: Collection[str] = ()
    ) -> None:
        self.players = players
        self.fair_share = 1 / players
        by_labels: dict[Seating, dict[Seating, Tally]] = defaultdict(dict)
        for seating, tally in tallies.items():
            by_labels[tuple(sorted(seating, key=sort_key))][seating] = tally
        self.lineups = [Lineup(labels, seatings) for labels, seatings in by_labels.items()]
        self.named = [lineup for lineup in self.lineups if lineup.labels != player_names(players)]
        sound = [lineup for lineup in self.named if lineup.copies.keys().isdisjoint(faulty)]
        self.self_play = [lineup for lineup in sound if lineup.is_self_play]
        self.contests = [lineup for lineup in sound if not lineup.is_self_play]
        """The lineups behind the standings."""

    @cached_property
    def standings(self) -> dict[str, Share]:
        """By label, best first. Self-play counts only where there is nothing else."""
        own_lineups = defaultdict(list)
        for lineup in self.contests or self.self_play:
            for label in lineup.copies:
                own_lineups[label].append(lineup)
        shares = {}
        for label in sorted(own_lineups, key=sort_key):
            sample = _sample_of(own_lineups[label])
            shares[label] = Share.of(sample, sample.seats_of(label))
        return dict(sorted(shares.items(), key=lambda item: -item[1].score.value))

    @cached_property
    def rivalries(self) -> list[Rivalry]:
        """Every two strategies that met, with their verdict."""
        shared_lineups = defaultdict(list)
        for lineup in self.contests:
            for labels in itertools.combinations(lineup.copies, 2):
                shared_lineups[labels].append(lineup)
        rivalries = [_rivalry(a, b, lineups) for (a, b), lineups in shared_lineups.items()]
        adjusted = iter(holm([one.p_value for one in rivalries if one.p_value is not None]))
        return [
            rivalry if rivalry.p_value is None else rivalry._replace(p_value=next(adjusted))
            for rivalry in rivalries
        ]

    @cached_property
    def common_opponent(self) -> str | None:
        """The strategy whose copies each of several others met, if that is all that was played."""
        opponents = {lineup.copies.most_common(1)[0] for lineup in self.contests}
        if len(self.contests) < 2 or len(opponents) > 1:
            return None
        [(label, copies)] = opponents
        return label if copies == self.players - 1 else None

    @property
    def all_met_alike(self) -> bool:
        """Whether the strategies had the same company, so that their standings can be compared."""
        if len(self.contests) < 2 or self.common_opponent:
            return True
        no_copies = all(len(lineup.copies) == self.players for lineup in self.contests)
        return no_copies and len(self.contests) == math.comb(len(self.standings), self.players)

    @cached_property
    def skill_cancels(self) -> bool:
        """Whether `seats` shows the seats alone, and not also who sat in them."""
        return any(lineup.is_balanced for lineup in self.lineups)

    @cached_property
    def _for_seats(self) -> Sample:
        return _sample_of(_balanced_among(self.lineups) or self.lineups)

    @cached_property
    def seats(self) -> list[Share]:
        if not self.lineups:
            return []
        sample = self._for_seats
        return [Share.of(sample, sample.seat(seat)) for seat in range(self.players)]

    @cached_property
    def seats_best_first(self) -> list[int]:
        return sorted(range(self.players), key=lambda seat: -self.seats[seat].score.value)

    def seats_differ(self, one: int, other: int) -> bool:
        """Whether two seats' scores differ beyond chance, even if they were picked afterwards."""
        sample = self._for_seats
        finding = sample.mean_score(sample.seat(one) - sample.seat(other))
        return finding.p_value * math.comb(self.players, 2) <= ERROR_RATE

    def standing_figures(self) -> list[Figures]:
        return [
            {"strategy": label, "games": share.games, **share.figures()}
            for label, share in self.standings.items()
        ]

    def pairing_figures(self) -> list[Figures]:
        return [
            {
                "a": rivalry.a,
                "b": rivalry.b,
                "better": rivalry.better,
                "games": rivalry.games,
                **with_interval("score_difference", rivalry.difference),
                "p_value": rivalry.p_value,
            }
            for rivalry in self.rivalries
        ]

    def seat_figures(self) -> list[Figures]:
        return [{"seat": number, **share.figures()} for number, share in enumerate(self.seats, 1)]


def _balanced_among(lineups: Sequence[Lineup]) -> list[Lineup]:
    return [lineup for lineup in lineups if lineup.is_balanced]


def _sample_of(lineups: Sequence[Lineup]) -> Sample:
    return Sample.joined([lineup.sample for lineup in lineups])


def _rivalry(a: str, b: str, lineups: Sequence[Lineup]) -> Rivalry:
    balanced = _balanced_among(lineups)
    sample = _sample_of(balanced or lineups)
    difference, p_value = sample.mean_score(sample.seats_of(a) - sample.seats_of(b))
    return Rivalry(a, b, sample.games, difference, p_value if balanced else None)
