"""From the games wanted to a plan of batches. The plan depends on neither threads nor timing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from groundwork.labels import Seating

Wanted = Mapping[Seating, Iterable[range]]
"""The games to play of each seating."""
BatchSize = Callable[[Seating, int], int]
"""The size of a seating's batch that starts at a given game."""


class Batch(NamedTuple):
    """Games of one seating that are played in one go."""

    seating: Seating
    games: range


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
