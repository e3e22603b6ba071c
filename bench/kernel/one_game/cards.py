"""The shuffle and the pick of `game.chance`, for one game; and its sets of cards."""

import math
from typing import Protocol

from llvmlite import ir

from bench.game.chance import GAMMA, Stream, stream_offset, swap_groups
from bench.kernel.jit.code import I32, I64, Memory, Variable, Word
from bench.kernel.lanes.lanes import mix, whole_set
from bench.kernel.lanes.layout import Form
from groundwork.rules import Rules

_PRODUCT = ir.IntType(128)


class ByteArray(Protocol):
    """A byte for each card, wherever it lies."""

    def __getitem__(self, index: Word | int) -> Memory: ...


class CardSet:
    """A set of cards in the state's one lane."""

    def __init__(self, form: Form, words: Memory) -> None:
        self._form = form
        self._words = words

    def get(self) -> Word:
        return whole_set(self._form, lambda word: self._words[word][0])

    def set(self, cards: Word) -> None:
        for word in range(self._form.words):
            self._words[word][0].set(cards >> 64 * word)


def only(form: Form, position: Word) -> Word:
    """The set of one position."""
    return 1 << position.to(ir.IntType(form.places))


def deal(rules: Rules, key: Word, places: ByteArray, mates: ByteArray) -> None:
    """Writes `places`, where each card lies; and `mates`, by position that of the next mate."""
    clock = Variable(key + stream_offset(Stream.DEAL))
    for sizes in swap_groups(rules.cards):
        digits = _unbiased_word(clock, math.prod(sizes))
        for size in sizes:
            other = (digits.to(_PRODUCT) * size >> 64).to(I32)
            digits = digits * size
            places[size - 1].set(places[other].get())
            places[other].set(size - 1)
    for first in range(0, rules.cards, rules.alike):
        ring = [places[first + card].get() for card in range(rules.alike)]
        for place, next_place in zip(ring, [*ring[1:], ring[0]], strict=True):
            mates[place].set(next_place)


def _unbiased_word(clock: Variable, outcomes: int) -> Word:
    """The next word that favours no outcome."""

    def is_biased() -> Word:
        word.set(mix(clock.get()))
        clock.set(clock.get() + GAMMA)
        return (word.get() * outcomes).below(2**64 % outcomes)

    word = Variable(clock.get())
    with word.pointer.code.repeat(is_biased):
        pass
    return word.get()


def pick(cards: Word, draw: Word) -> Word:
    """The position of the card that a 32-bit draw picks; from an empty set, "nowhere".

    Each step keeps the half of the positions that has the card.
    """
    rank = (draw * cards.count().to(I64) >> 32).to(I32)
    position = rank.like(0)
    width = cards.type.width
    while width := width // 2:
        size = ir.IntType(max(width, 32))
        lower = cards.to(size)
        in_lower = (lower & 2**width - 1).count().to(I32)
        goes_up = ~rank.below(in_lower)
        cards = goes_up.choose((cards >> width).to(size), lower).unpredictable()
        rank = goes_up.choose(rank - in_lower, rank).unpredictable()
        position = goes_up.choose(position + width, position).unpredictable()
    return position
