"""From the games wanted to a plan of batches. The plan depends on neither threads nor timing."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from groundwork.rules import Matchup

Wanted = Mapping[Matchup, Iterable[range]]
"""The games to play of each matchup."""
BatchSize = Callable[[Matchup, int], int]
"""The size of a matchup's batch that starts at a given game."""


class Batch(NamedTuple):
    """Games of one matchup that are played in one go."""

    matchup: Matchup
    games: range


def from_the_start(quotas: Mapping[Matchup, int]) -> Wanted:
    return {matchup: [range(quota)] for matchup, quota in quotas.items()}


def plan_batches(
    wanted: Wanted,
    size: BatchSize,
    still_wanted: Callable[[Batch], bool],
) -> Iterator[Batch]:
    """Batches that cover the wanted games, one for each matchup in turn.

    A matchup ends early at the first batch that is not `still_wanted` when its turn comes.
    """

    def batches_of(matchup: Matchup) -> Iterator[Batch]:
        for games in wanted[matchup]:
            while games:
                cut = size(matchup, games.start)
                yield Batch(matchup, games[:cut])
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
