"""Who meets whom in a run, and how a lineup's games are shared among its orders of seating."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bench.engines.job import named_specs
from bench.errors import InputError
from bench.game.limits import MAX_PAIRINGS, MAX_SEATINGS
from groundwork.labels import Seating, sort_key
from groundwork.messages import Option
from groundwork.rules import Matchup, Rules
from groundwork.wording import counted
from strategies import Catalog, Spec
from strategies.catalog import SpecLike


def orders_of(seating: Seating) -> list[Seating]:
    """Every way to seat the same players, starting with this one.

    Rotations follow one another, so that the first few orders give all players all the seats.
    """
    first, *others = seating
    rounds = ((first, *order) for order in itertools.permutations(others))
    rotations = (order[start:] + order[:start] for order in rounds for start in range(len(order)))
    return list(dict.fromkeys(rotations))


def lineup_of(matchup: Matchup) -> Matchup:
    """Who plays at that table, whatever their seats."""
    return Matchup(matchup.rules, tuple(sorted(matchup.seating)))


def matchups_of(lineup: Matchup) -> list[Matchup]:
    return [Matchup(lineup.rules, seating) for seating in orders_of(lineup.seating)]


def in_each_seat(label: str, opponent: str | None, players: int) -> list[Seating]:
    """Against copies of an opponent, the first seat first."""
    seats = range(players)
    return [tuple(label if seat == own else str(opponent) for seat in seats) for own in seats]


def self_play(labels: Iterable[str], players: int) -> list[Seating]:
    return [(label,) * players for label in labels]


def _against_a_pool(labels: list[str], pool: Sequence[str], players: int) -> Iterator[Seating]:
    """Each label against copies of each opponent but itself. Two opponents meet just once."""
    order = list(dict.fromkeys([*labels, *pool]))
    for label, opponent in itertools.product(labels, pool):
        is_named_first = order.index(label) < order.index(opponent)
        if players > 2 and label != opponent:
            yield label, *[opponent] * (players - 1)
        elif is_named_first:
            yield label, opponent
        elif label != opponent and not (label in pool and opponent in labels):
            yield opponent, label


def line_up(labels: list[str], players: int, pool: Sequence[str], mirror: bool) -> list[Seating]:
    """The lineups of some different labels. Two are in the order in which they were named."""
    everyone = list(dict.fromkeys([*labels, *pool]))
    if players == 1 or len(everyone) == 1:
        return self_play(everyone, players)
    mirrors = self_play(everyone, players) if mirror else []
    if pool:
        rivalries = _against_a_pool(labels, pool, players)
    elif players == 2:
        rivalries = itertools.combinations(labels, 2)
    else:
        return [*_every_set(labels, players), *mirrors]
    lineups = [*itertools.islice(rivalries, MAX_PAIRINGS + 1), *mirrors]
    if len(lineups) > MAX_PAIRINGS:
        raise InputError(
            f"{len(everyone):,} strategies make more than {MAX_PAIRINGS:,} pairings, the limit. "
            "Give fewer, or have each meet just one with " + Option("against") + "."
        )
    return lineups


def _every_set(labels: list[str], players: int) -> Iterable[Seating]:
    lineups = math.comb(len(labels), players)
    if not lineups:
        raise InputError(
            f"{len(labels)} strategies are too few for {players} seats. Name {players} or more; "
            f"or exactly {players}, with repeats; or have each meet {players - 1} copies of one, "
            "like " + Option("against", "memory") + "."
        )
    most = MAX_SEATINGS // math.factorial(players)
    if lineups > most:
        raise InputError(
            f"{len(labels):,} strategies make {counted(lineups, 'lineup')} of {players}, and the "
            f"limit is {most:,}. Give fewer, or have each meet copies of one with "
            + Option("against")
            + "."
        )
    return itertools.combinations(labels, players)


@dataclass(frozen=True)
class Meeting:
    """The flags that decide who meets whom."""

    players: int
    pool: Sequence[str]
    mirror: bool
    self_play: bool
    fixed_seats: bool

    def __post_init__(self) -> None:
        if self.pool and self.self_play:
            raise InputError(
                Option("self_play", True)
                + " plays each spec against itself alone. Leave out "
                + Option("against")
                + "."
            )
        if self.pool and self.players == 1:
            raise InputError(
                "A player alone has no opponent. Leave out "
                + Option("against")
                + ", and name it with the others."
            )

    @property
    def _may_name_a_lineup(self) -> bool:
        if self.pool or self.self_play or self.players == 1:
            return False
        return self.fixed_seats or self.players > 2

    def specs(self, catalog: Catalog, written: list[SpecLike]) -> list[Spec]:
        """The specs as named. They may repeat where there is just one for each seat."""
        if self._may_name_a_lineup:
            expanded = (spec for one in written for spec in catalog.expand(one))
            seated = list(itertools.islice(expanded, self.players + 1))
            if len(seated) == self.players:
                return seated
        return named_specs(catalog, written)

    def lineups(self, labels: list[str]) -> list[Seating]:
        if self.self_play:
            return self_play(labels, self.players)
        different = list(dict.fromkeys(labels))
        if len(labels) > len(different):
            mirrors = self_play(different, self.players) if self.mirror else []
            return list(dict.fromkeys([tuple(labels), *mirrors]))
        is_one_order = self.fixed_seats and self.players > 2 and not self.pool
        if is_one_order and len(labels) not in (1, self.players):
            raise InputError(
                Option("fixed_seats", True)
                + f" takes a spec for each of the {self.players} seats, in order, but there are "
                f"{len(labels)}. Name {self.players}, which may repeat."
            )
        return line_up(labels, self.players, self.pool, self.mirror)


def share_games(
    rules: Rules, lineups: list[Seating], games: int, fixed_seats: bool = False
) -> dict[Matchup, int]:
    """How many games each seating gets, in the order of the labels. The first get any remainder."""
    quotas = {}
    for named in sorted(lineups, key=lambda lineup: sorted(map(sort_key, lineup))):
        orders = [named] if fixed_seats else orders_of(tuple(sorted(named, key=sort_key)))
        even_share, remainder = divmod(games, len(orders))
        for index, seating in enumerate(orders):
            quotas[seating] = even_share + (index < remainder)
    return {Matchup(rules, seating): quota for seating, quota in quotas.items() if quota}
