"""The shuffle of `game.chance`, for 64 decks at once.

Within one deck a shuffle is a chain of indexed swaps. Across decks a swap becomes a comparison:
that is quadratic work, but each instruction serves 32 or 64 decks.
"""

from llvmlite import ir

from bench.game.chance import GAMMA, SWAPS_PER_WORD, Stream, stream_offset
from bench.kernel.jit.code import I8, I64, Variable, Word
from bench.kernel.lanes.lanes import Lanes, mix
from bench.kernel.lanes.layout import ALL_LANES
from bench.kernel.lanes.pick import interleave, planes_of

_DEAL = stream_offset(Stream.DEAL)
_HALF = 2**32 - 1
_AT_ONCE = 4


def deal_ahead(lanes: Lanes) -> None:
    """Writes `next_keys` and `next_deals`, for the 64 games from `dealt` on."""
    code = lanes.code
    state = lanes.state
    cards = 2 * state.pairs.get()
    first = state.first_game.get() + state.dealt.get()
    for lane in lanes.by_words():
        games = code.constant(list(range(lanes.words))) + (first + lane)
        state.next_keys[lane].set(mix(games * GAMMA + state.key.get()))
    in_vectors = lanes.processor.wide_vectors  # narrower ones lose to plain multiplication
    for deck in code.each_bit(
        _draw_swaps(lanes, cards) if in_vectors else code.constant(ALL_LANES)
    ):
        _draw_swaps_of_one_deck(lanes, deck, cards)
    for lane in code.loop(0, 64, lanes.bytes):
        for beyond in range(_AT_ONCE):
            state.swaps[cards + beyond][lane].set(lanes.form.nowhere, lanes.bytes)
        _follow_swaps(lanes, lane, cards)
        _find_next_mates(lanes, lane, cards)
        _transpose(lanes, lane, cards)


def _draw_swaps(lanes: Lanes, cards: Word) -> Word:
    """Writes `swaps`. Returns the decks that may have a word which the shuffle passes over."""
    code = lanes.code
    state = lanes.state
    doubtful = Variable(lanes.code.constant(0))
    for card in code.loop(0, cards, SWAPS_PER_WORD):
        group = card >> 3
        sizes = [state.swap_sizes[card + step].get() & _HALF for step in range(SWAPS_PER_WORD)]
        floor = state.swap_floors[group].get() >> 32
        for lane in code.loop(0, 64, lanes.words):
            word = mix(state.next_keys[lane].get(lanes.words) + (group * GAMMA + _DEAL))
            low = word
            high = word >> 32
            eight = word.like(0)
            for step, size in enumerate(sizes):  # a 64-bit product, in halves
                low = (low & _HALF) * (low.like(size) & _HALF)
                high = (high & _HALF) * (low.like(size) & _HALF) + (low >> 32)
                eight = eight | high >> 32 << 8 * step
            state.side_word[lane].set(eight)
            doubtful.set(doubtful.get() | (high & _HALF <= floor).as_mask() << lane)
        for start in lanes.by_bytes():
            for step, plane in enumerate(planes_of(lanes, state.side_word[start].get(lanes.bytes))):
                state.swaps[card + step][start].set(plane)
    return doubtful.get()


def _draw_swaps_of_one_deck(lanes: Lanes, deck: Word, cards: Word) -> None:
    """Word by word, passing over those that would be biased."""
    code = lanes.code
    state = lanes.state
    double = ir.IntType(128)
    clock = Variable(state.next_keys[deck].get() + _DEAL)
    card = Variable(code.constant(0))
    with code.repeat(lambda: card.get() < cards):
        digits = mix(clock.get())
        start = card.get()
        for step in range(SWAPS_PER_WORD):
            product = digits.to(double) * state.swap_sizes[start + step].get().to(double)
            state.swaps[start + step][deck].set(product >> 64)
            digits = product.to(I64)
        card.set(start + SWAPS_PER_WORD)
        with code.when(digits.below(state.swap_floors[start >> 3].get()), likely=False):
            card.set(start.hidden())  # as a branch, it lets the next word start at once
        clock.set(clock.get() + GAMMA)


def _follow_swaps(lanes: Lanes, lane: Word, cards: Word) -> None:
    """Writes `cards`. A place starts with its own swap's card; a later swap may take that away."""
    code = lanes.code
    state = lanes.state
    width = lanes.bytes
    for place in code.loop(0, cards, _AT_ONCE):
        swaps = [state.swaps[place + step][lane].get(width) for step in range(_AT_ONCE)]
        held = [Variable(swaps[0])]
        index = Variable(place.to(I8).spread(width))

        def swap(taken: Word, held: list[Variable] = held, index: Variable = index) -> None:
            index.set(index.get() + 1)
            for card in held:
                card.set(card.get().eq(taken).choose(index.get(), card.get()))

        for taken in swaps[1:]:
            swap(taken)
            held.append(Variable(taken))
        for later in code.loop(place + _AT_ONCE, cards, unroll=2):
            swap(state.swaps[later][lane].get(width))
        for step, card in enumerate(held):
            state.cards[place + step][lane].set(card.get())


def _find_next_mates(lanes: Lanes, lane: Word, cards: Word) -> None:
    """Overwrites `swaps`: for each place, that of the next card in its ring of matching cards."""
    code = lanes.code
    state = lanes.state
    width = lanes.bytes
    ring = lanes.form.mates
    for place in code.loop(0, cards, _AT_ONCE):
        own = [state.cards[place + step][lane].get(width) for step in range(_AT_ONCE)]
        wanted = [card & ~ring | card + 1 & ring for card in own]
        index, *found = (Variable(own[0].like(0)) for _ in range(1 + _AT_ONCE))
        for other in code.loop(0, cards, unroll=2):
            there = state.cards[other][lane].get(width)
            for card, mate in zip(wanted, found, strict=True):
                mate.set(card.eq(there).choose(index.get(), mate.get()))
            index.set(index.get() + 1)
        for step, mate in enumerate(found):
            state.swaps[place + step][lane].set(mate.get())


def _transpose(lanes: Lanes, lane: Word, cards: Word) -> None:
    """Writes `next_deals`, a deck to a cache line. Places past the last get harmless numbers."""
    state = lanes.state
    for place in lanes.code.loop(0, cards, 16):
        rows = [state.swaps[place + step][lane].get(lanes.bytes) for step in range(16)]
        for deck, pieces in enumerate(interleave(rows)):
            for piece in range(0, lanes.bytes, 16):
                sixteen = pieces.shuffle(range(piece, piece + 16))
                state.next_deals[lane + piece + deck][place].set(sixteen)
