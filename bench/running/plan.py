"""From specs to a plan of batches. The plan depends on neither threads nor timing."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from bench.errors import InputError
from bench.game.limits import MAX_PAIRINGS
from reports.labels import Seating, sort_key

Wanted = Mapping[Seating, Iterable[range]]
"""The games to play of each seating."""
BatchSize = Callable[[Seating, int], int]
"""The size of a seating's batch that starts at a given game."""


class Batch(NamedTuple):
    """Games of one seating that are played in one go."""

    seating: Seating
    games: range


def orders_of(seating: Seating) -> list[Seating]:
    """Every way to seat the same players, starting with this one."""
    return list(dict.fromkeys(itertools.permutations(seating)))


def lineup_of(seating: Seating) -> Seating:
    """Who plays, whatever their seats."""
    return tuple(sorted(seating))


def pair_up(labels: list[str], against: str | None, mirror: bool) -> list[Seating]:
    """The pairings, each with its labels in the order in which they were named."""
    if against is not None and against not in labels:
        labels = [*labels, against]
    rivalries = (
        pairing
        for pairing in itertools.combinations(labels, 2)
        if against is None or against in pairing
    )
    mirrors = [(label, label) for label in labels if mirror or len(labels) == 1]
    pairings: list[Seating] = [*itertools.islice(rivalries, MAX_PAIRINGS + 1), *mirrors]
    if len(pairings) > MAX_PAIRINGS:
        raise InputError(
            f"{len(labels):,} strategies make more than {MAX_PAIRINGS:,} pairings, the limit. "
            "Give fewer, or have each meet just one with --against."
        )
    return pairings


def share_games(pairings: list[Seating], games: int, fixed_seats: bool) -> dict[Seating, int]:
    """How many games each seating gets, in the order of the labels."""
    quotas = {}
    for named in sorted(pairings, key=lambda pairing: sorted(map(sort_key, pairing))):
        a, b = sorted(named, key=sort_key)
        if fixed_seats or a == b:
            quotas[named] = games
        else:
            quotas[a, b] = (games + 1) // 2
            quotas[b, a] = games // 2
    return {seating: quota for seating, quota in quotas.items() if quota}


def from_the_start(quotas: Mapping[Seating, int]) -> Wanted:
    return {seating: [range(quota)] for seating, quota in quotas.items()}


def plan_batches(
    wanted: Wanted,
    size: BatchSize,
    still_wanted: Callable[[Batch], bool],
) -> Iterator[Batch]:
    """Batches that cover the wanted games, one for each seating in turn.

    A seating ends early at the first batch that is not `still_wanted` when its turn comes.
    """

    def batches_of(seating: Seating) -> Iterator[Batch]:
        for games in wanted[seating]:
            while games:
                cut = size(seating, games.start)
                yield Batch(seating, games[:cut])
                games = games[cut:]

    turns = deque(map(batches_of, wanted))
    while turns:
        if (batch := next(turns[0], None)) and still_wanted(batch):
            yield batch
            turns.rotate(-1)
        else:
            turns.popleft()


def missing(quota: int, stored: Iterable[range]) -> list[range]:
    """The games below `quota` that are in none of the stored ranges."""
    gaps = []
    reached = 0
    for games in sorted(stored, key=lambda games: games.start):
        gaps.append(range(reached, min(games.start, quota)))
        reached = max(reached, games.stop)
    return [gap for gap in (*gaps, range(reached, quota)) if gap]
