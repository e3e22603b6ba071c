"""Games in which some seats belong to learners, and the row through which each is stepped.

A role is a seat, counted from that of the first learner.
"""

import functools
from typing import NamedTuple

import numpy as np

from groundwork.rules import Rules
from reports.columns import STATISTICS
from strategies.agents import SHOWN

SCORE, MATCHES_TAKEN = REWARDS = "score", "matches"
START = -1
IDLE = -2
"""These two are actions, beside the positions."""
NOBODY = -1


class Learner(NamedTuple):
    observe: str = SHOWN
    max_steps: int | None = None


class Lesson(NamedTuple):
    rules: Rules
    learners: tuple[Learner | None, ...]
    """By role; None for a strategy."""
    seat: int | None = 0
    """That of role 0. None draws it for each game; all the strategies must then be one."""
    reward: str = SCORE

    @property
    def roles(self) -> dict[int, Learner]:
        return {role: learner for role, learner in enumerate(self.learners) if learner}


@functools.cache
def row_type(rules: Rules) -> np.dtype[np.void]:
    roles = (rules.players,)
    results = [
        (name, "i8", roles if statistic.by_seat else (1,)) for name, statistic in STATISTICS.items()
    ]
    fields = [
        # The caller writes these.
        ("action", "i8"),
        ("seed", "i8"),
        ("keys", "u8", roles),  # of the seating, for each seat of role 0
        ("next_game", "i8"),
        # A step writes these.
        ("game", "i8"),
        ("seat", "i8"),  # of role 0
        ("mover", "i8"),  # a role; or NOBODY, once the game has ended
        ("steps", "i8", roles),
        ("paid", "f8", roles),  # all that it had earned when it last acted
        ("reward", "f8", roles),  # since then
        *results,
        ("over", "?"),
        ("cut_short", "?"),
        ("broken", "?"),
        ("illegal", "?", roles),  # its last action
        (
            "mask",
            "i1",
            (rules.cards,),
        ),  # all ones once no card is left, so that any policy has a move
        ("observations", "u1", (rules.players, rules.cards)),
    ]
    return np.dtype(fields, align=True)
