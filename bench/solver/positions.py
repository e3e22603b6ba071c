"""The positions of the solver's chain, and the ways in which a guess leads from one to another."""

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


@dataclass(frozen=True, eq=False)
class Outcome:
    """What a guess leads to. `changes` has each new position, if it matched, and its chance."""

    changes: tuple[tuple[Position, bool, float], ...] = ()
    idle: float = 0.0
    """The chance of a miss that shows nothing new."""
    passes: bool = False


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
