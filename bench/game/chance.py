"""Every random number of a game, as a function of its identity.

This file defines which game an identity stands for, so its results must never change.
The kernel computes the same numbers in its own way.
"""

import bisect
import enum
import functools
import hashlib
import itertools
import math
from typing import NamedTuple

from groundwork.labels import PAIRED, Seating
from groundwork.rules import Matchup, Rules

GAMMA = 0x9E3779B97F4A7C15
MULTIPLIERS = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
STREAM_LENGTH = 2**32
SWAPS_PER_WORD = 8
_WORD = 2**64
_HALF = 2**32


@enum.unique
class Stream(enum.IntEnum):
    """A use of chance. Each reads its own words, so that no use disturbs another."""

    PICKS = 0
    COIN = 1
    FORGET_P1 = 2
    FORGET_P2 = 3
    DEAL = 4
    SLIP = 5
    SLIP_TO = 6
    GENERATORS = 7
    FORGET_P3 = 8
    FORGET_P4 = 9
    FORGET_P5 = 10
    FORGET_P6 = 11


def stream_offset(stream: Stream) -> int:
    """What to add to a key, to read the same index of another stream."""
    return stream * STREAM_LENGTH * GAMMA % _WORD


def forgetting_stream(seat: int) -> Stream:
    return Stream[f"FORGET_P{seat + 1}"]


class Identity(NamedTuple):
    """What fixes a game, move for move."""

    seed: int
    rules: Rules
    seating: Seating
    game: int

    @property
    def matchup(self) -> Matchup:
        return Matchup(self.rules, self.seating)


def word(key: int, index: int) -> int:
    """The 64-bit word at `index` of the SplitMix64 sequence that starts at `key`."""
    z = (key + index * GAMMA) % _WORD
    z = (z ^ z >> 30) * MULTIPLIERS[0] % _WORD
    z = (z ^ z >> 27) * MULTIPLIERS[1] % _WORD
    return z ^ z >> 31


def as_keyed(seating: Seating) -> list[str]:
    """Its labels, as far as chance depends on them."""
    return [PAIRED if label.endswith(PAIRED) else label for label in seating]


def seating_key(seed: int, rules: Rules, seating: Seating) -> int:
    """The start of the sequence that has a key for each game of a seating."""
    text = "\n".join([str(seed), rules.identity, *as_keyed(seating)])
    digest = hashlib.blake2b(text.encode(), digest_size=8)
    return int.from_bytes(digest.digest(), "little")


def generator_seed(game_key: int) -> int:
    """The seed of `random` and `numpy.random` in a game, for a strategy that uses them."""
    return word(game_key, Stream.GENERATORS * STREAM_LENGTH)


def swap_groups(cards: int) -> list[range]:
    """The numbers of choices in a shuffle's swaps, in groups that share one random word."""
    sizes = range(1, cards + 1)
    return [sizes[start : start + SWAPS_PER_WORD] for start in range(0, cards, SWAPS_PER_WORD)]


@functools.lru_cache(maxsize=16)
def lifetime_bounds(forget: float, longest: int) -> list[int]:
    """A card outlives as many guesses as there are bounds at or below its 32-bit draw.

    Repeated multiplication rounds alike on every machine; `pow` and `log` need not.
    """
    bounds: list[int] = []
    surviving = 1.0
    while len(bounds) < longest and (alive := int((surviving := surviving * (1 - forget)) * _HALF)):
        bounds.append(_HALF - alive)
    return bounds


def slip_bound(slip: float) -> int:
    """A pick slips if its 32-bit draw is below this."""
    return int(slip * _HALF)


class Chance:
    """The random numbers of one game. `guess` counts from 0, and `card` is 0 or 1 within it."""

    def __init__(self, identity: Identity) -> None:
        self.identity = identity
        self._key = word(
            seating_key(identity.seed, identity.rules, identity.seating), identity.game
        )

    def _word(self, stream: int, index: int) -> int:
        return word(self._key, stream * STREAM_LENGTH + index)

    def _half(self, stream: int, index: int, half: int) -> int:
        return self._word(stream, index) >> 32 * half & _HALF - 1

    def swaps(self, cards: int) -> list[int]:
        """For each i, an exactly uniform index from 0 to i: the swaps of a Fisher-Yates shuffle."""
        words = (self._word(Stream.DEAL, index) for index in itertools.count())
        swaps = []
        for sizes in swap_groups(cards):
            # The few words that would favour some outcomes are passed over (Lemire's method).
            outcomes = math.prod(sizes)
            digits = next(word for word in words if word * outcomes % _WORD >= _WORD % outcomes)
            for size in sizes:
                swap, digits = divmod(digits * size, _WORD)
                swaps.append(swap)
        return swaps

    def pick(self, guess: int, card: int, candidates: int) -> int:
        return self._half(Stream.PICKS, guess, card) * candidates // _HALF

    def slips(self, guess: int, card: int, slip: float) -> bool:
        return self._half(Stream.SLIP, guess, card) < slip_bound(slip)

    def slip_to(self, guess: int, card: int, neighbours: int) -> int:
        return self._half(Stream.SLIP_TO, guess, card) * neighbours // _HALF

    def seed_for_generators(self) -> int:
        return generator_seed(self._key)

    def coin(self, guess: int) -> float:
        return (self._word(Stream.COIN, guess) >> 11) / 2**53

    def lifetime(self, seat: int, guess: int, card: int, bounds: list[int]) -> int:
        """How many rounds of forgetting a card seen in this guess survives, this guess's first."""
        return bisect.bisect_right(bounds, self._half(forgetting_stream(seat), guess, card))
