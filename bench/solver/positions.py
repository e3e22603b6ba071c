"""The positions of the solver's chain, and the ways in which a guess leads from one to another."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from bench.solver.symbolic import Kind

UNSEEN = 1 << Kind.UNSEEN
SINGLE = 1 << Kind.SINGLE
PAIRED = 1 << Kind.PAIRED
MATCH = 1 << Kind.MATCH


class Position(NamedTuple):
    """The pairs on the table, by how many of their cards have been seen: none, one or both."""

    hidden: int
    half_seen: int
    known: int

    def moved(self, stage: int, further: int) -> "Position":
        """With one pair gone from a stage to a later one; stage 3 is off the table."""
        counts = [*self, 0]
        counts[stage] -= 1
        counts[further] += 1
        return Position(*counts[:3])


Change = tuple[Position, bool, float]
"""A position after a guess, whether the guess matched, and the chance of both."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a guess leads to."""

    changes: tuple[Change, ...] = ()
    idle: float = 0.0
    """The chance of a miss that leaves the position as it was.

    It showed nothing new, or at full capacity it pushed out as many singles as it showed.
    """
    passes: bool = False

    @classmethod
    def of(cls, position: Position, ways: Iterable[Change], capacity: int | None) -> "Outcome":
        """`ways` are those of a guess in `position`, before any card is forgotten."""
        chances: dict[tuple[Position, bool], float] = defaultdict(float)
        for shown, matched, chance in ways:
            for after, share in _within(capacity, shown):
                chances[after, matched] += chance * share
        idle = chances.pop((position, False), 0.0)
        return cls(tuple((*key, chance) for key, chance in chances.items()), idle)


def _within(capacity: int | None, position: Position) -> list[tuple[Position, float]]:
    """What is left of a position once the oldest cards are forgotten, with the chances.

    Players who take every pair know at most one: the second card of the last guess, and an older
    card. Cards are picked at random, so any of the older cards is as likely to be that one.
    """
    remembered = position.half_seen + 2 * position.known
    if capacity is None or remembered <= capacity:
        return [(position, 1.0)]
    left = sum(position)
    only_singles = Position(left - capacity, capacity, 0)
    older = remembered - 2
    forgotten = remembered - capacity
    if not position.known or forgotten >= older:
        return [(only_singles, 1.0)]
    with_the_pair = Position(left - capacity + 1, capacity - 2, 1)
    return [(only_singles, forgotten / older), (with_the_pair, 1 - forgotten / older)]


def second_cards(
    position: Position, first: int, stage: int, chosen: int
) -> list[tuple[int, Position, bool]]:
    """For each way to turn the second card: how many cards, the new position, and if it matches."""
    partner = MATCH if stage == 2 or (stage == 1 and first == UNSEEN) else UNSEEN
    others = position.moved(stage, 3)
    missed = position.moved(stage, stage + 1) if first == UNSEEN else position
    ways = [
        (partner, 1, others, True),
        (UNSEEN, 2 * others.hidden, missed.moved(0, 1), False),
        (UNSEEN, others.half_seen, missed.moved(1, 2), False),
        (SINGLE, others.half_seen, missed, False),
        (PAIRED, 2 * others.known, missed, False),
    ]
    return [
        (count, after, matched) for kind, count, after, matched in ways if kind & chosen and count
    ]


def tidy_positions(left: int, capacity: int | None) -> list[Position]:
    """Those of players who take every pair and match. A miss never leads to a later one."""
    room = 2 * left if capacity is None else capacity
    with_a_pair = [
        Position(left - 1 - singles, singles, 1) for singles in range(min(left, room - 1))
    ]
    without = [Position(left - singles, singles, 0) for singles in range(min(left, room), -1, -1)]
    return with_a_pair + without
