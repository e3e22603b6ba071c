"""What is believed of a player's memory, and how time changes it. numba compiles these loops.

For each kind of card there is a belief: for each subset of its copies, the chance that just those
are remembered. Different kinds are taken to be independent.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np

from groundwork.rules import MAX_PAIRS
from reports.flips import MOST_ALIKE

MOST_CARDS = 2 * MAX_PAIRS
LONGEST_LAG = 20
"""Older cards count as of this lag."""
SUBSETS = 2**MOST_ALIKE
NOT_SHOWN = -1

Record: TypeAlias = Any
"""An item of an array of the type that its name says. numba passes it by its address."""
Function = TypeVar("Function", bound=Callable[..., object])

MIND = np.dtype(
    [
        ("beliefs", "f8", (MAX_PAIRS, SUBSETS)),
        ("aside", "f8", (MAX_PAIRS, SUBSETS)),  # other beliefs, while two orders are weighed
        ("kinds", "i8"),  # how many have been shown
        ("shown", "i8", MAX_PAIRS),  # by kind: the copies that were shown and lie face down
        ("shown_in", "i8", MAX_PAIRS * MOST_ALIKE),  # by card: the last step that showed it
        ("card_at", "i8", MOST_CARDS),  # by place, if it has been shown
    ],
    align=True,
)


def compiled(function: Function) -> Function:
    """These loops allocate nothing, so numba need not count references."""
    speed = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(function, nogil=True, no_cfunc_wrapper=True, **speed))


@compiled
def kind_of(card: int) -> int:
    return card // MOST_ALIKE


@compiled
def bit_of(card: int) -> int:
    return 1 << card % MOST_ALIKE


@compiled
def is_shown(mind: Record, card: int) -> bool:
    return bool(mind.shown[kind_of(card)] & bit_of(card))


@compiled
def clear(mind: Record, cards: int) -> None:
    for kind in range(cards // 2):
        mind.shown[kind] = 0
        for subset in range(SUBSETS):
            mind.beliefs[kind, subset] = subset == 0
    for place in range(cards):
        mind.card_at[place] = NOT_SHOWN
    mind.kinds = 0


@compiled
def remembered(mind: Record, card: int) -> float:
    kind = kind_of(card)
    chance = 0.0
    for subset in range(mind.shown[kind] + 1):
        if subset & bit_of(card):
            chance += mind.beliefs[kind, subset]
    return chance


@compiled
def lose(mind: Record, card: int, chance: float) -> None:
    kind = kind_of(card)
    for subset in range(mind.shown[kind] + 1):
        if subset & bit_of(card):
            lost = chance * mind.beliefs[kind, subset]
            mind.beliefs[kind, subset] -= lost
            mind.beliefs[kind, subset ^ bit_of(card)] += lost


@compiled
def show(mind: Record, card: int, place: int, step: int) -> None:
    kind = kind_of(card)
    mind.kinds = max(mind.kinds, kind + 1)
    mind.shown[kind] |= bit_of(card)
    mind.shown_in[card] = step
    mind.card_at[place] = card
    for subset in range(mind.shown[kind] + 1):
        if subset & bit_of(card):
            mind.beliefs[kind, subset] += mind.beliefs[kind, subset ^ bit_of(card)]
            mind.beliefs[kind, subset ^ bit_of(card)] = 0.0


@compiled
def take(mind: Record, card: int) -> None:
    lose(mind, card, 1.0)
    mind.shown[kind_of(card)] &= ~bit_of(card)


@compiled
def set_aside(mind: Record) -> None:
    for kind in range(mind.kinds):
        for subset in range(mind.shown[kind] + 1):
            mind.aside[kind, subset] = mind.beliefs[kind, subset]


@compiled
def swap(mind: Record) -> None:
    for kind in range(mind.kinds):
        for subset in range(mind.shown[kind] + 1):
            belief = mind.beliefs[kind, subset]
            mind.beliefs[kind, subset] = mind.aside[kind, subset]
            mind.aside[kind, subset] = belief


@compiled
def mix(mind: Record, share: float) -> None:
    """Keep this share of the beliefs, and take the rest from those that were set aside."""
    for kind in range(mind.kinds):
        for subset in range(mind.shown[kind] + 1):
            aside = mind.aside[kind, subset]
            mind.beliefs[kind, subset] = aside + share * (mind.beliefs[kind, subset] - aside)
