"""A uniform pick from the set of each lane, and the search for that card's mates.

The sets are transposed into planes, plane i holding byte i of every set. From there
each step handles 32 or 64 lanes in one instruction.
"""

import itertools
import operator

from bench.game.chance import GAMMA
from bench.kernel.jit.code import I8, I16, I32, I64, Word
from bench.kernel.lanes.lanes import Lanes, as_condition, mix
from bench.kernel.lanes.layout import LANES, Upkeep


def planes_of(words: Word) -> list[Word]:
    """Transpose a 64-bit word for each lane. Any way is right; these two suit x86's shuffles."""
    flat = words.seen_as(I8, 8 * words.width)
    if words.width == 64:
        # Gather the planes of eight lanes; then part even words from odd, thrice.
        by_plane = [8 * lane + plane for plane in range(8) for lane in range(8)]
        rows = [flat.shuffle(64 * row + at for at in by_plane).seen_as(I64, 8) for row in range(8)]
        for _ in range(3):
            rows = [
                rows[row].shuffle(range(odd, 16, 2), rows[row + 1])
                for odd in (0, 1)
                for row in (0, 2, 4, 6)
            ]
        return [row.seen_as(I8, 64) for row in rows]
    halves = [*range(16), *range(128, 144)]
    return interleave([flat.shuffle(16 * row + at for at in halves) for row in range(8)])


def interleave(rows: list[Word]) -> list[Word]:
    """Four rounds, none of which leaves a piece of 16 bytes. They transpose 16 rows."""
    width = rows[0].width
    half = len(rows) // 2
    low = [
        piece + at + side for piece in range(0, width, 16) for at in range(8) for side in (0, width)
    ]
    for _ in range(4):
        rows = [
            rows[row].shuffle((at + skip for at in low), rows[row + half])
            for row in range(half)
            for skip in (0, 8)
        ]
    return rows


def _position(planes: list[Word], totals: list[Word], rank: Word) -> Word:
    """The position of the set bit with that rank; the very last where the set is empty."""
    byte = planes[0]
    skipped = rank.like(0)
    position = rank.like(0)
    for index in range(1, len(planes)):
        before = totals[index - 1] > rank
        byte = before.choose(byte, planes[index])
        skipped = before.choose(skipped, totals[index - 1])
        position = before.choose(position, 8 * index)
    rank = rank - skipped
    for bits in 4, 2, 1:  # halve that byte three times
        low = byte & 2**bits - 1
        size = low.count()
        within = size > rank
        byte = within.choose(low, byte >> bits)
        rank = within.choose(rank, rank - size)
        position = within.choose(position, position | bits)
    return position


def _ranks(lanes: Lanes, lane: int, card: int, sizes: Word) -> Word:
    """`draw * size >> 32`, from the draw's halves: a vector holds twice as many of those."""
    width = lanes.bytes // 2
    ranks = []
    for half, order in enumerate(_unpacked(lanes.bytes)):
        size = sizes.shuffle(order).to(I16)
        low, high = (
            lanes.state.draws[2 * card + part][lane + half * width].get(width) for part in (0, 1)
        )
        carried = _high_product(low, size)
        ranks.append(_high_product(high, size) + (high * size + carried).below(carried).to(I16))
    places = [*itertools.chain(*_unpacked(lanes.bytes))]
    evens = (2 * places.index(each) for each in range(lanes.bytes))
    return ranks[0].seen_as(I8, lanes.bytes).shuffle(evens, ranks[1].seen_as(I8, lanes.bytes))


def _high_product(one: Word, other: Word) -> Word:
    return (one.to(I32) * other.to(I32) >> 16).to(I16)


def _unpacked(width: int) -> list[list[int]]:
    """The two orders in which x86 widens a vector's bytes without leaving a piece of 16."""
    return [
        [piece + skip + at for piece in range(0, width, 16) for at in range(8)] for skip in (0, 8)
    ]


def draw_picks(lanes: Lanes) -> None:
    """Takes `next_word`: into `word`, or for 32-byte vectors in quarters into `draws`."""
    state = lanes.state
    if lanes.processor.wide_vectors:
        return state.word.set(state.next_word.get(LANES))
    low = [piece + at + side for piece in (0, 8) for at in range(4) for side in (0, 16)]
    for lane in range(0, LANES, 16):
        start = lane // 32 * 32 + lane % 32 // 2
        rows = [
            state.next_word[start + 2 * row]
            .get(2)
            .shuffle(range(4), state.next_word[start + 2 * row + 16].get(2))
            .seen_as(I16, 16)
            for row in range(4)
        ]
        for _ in range(3):
            rows = [
                rows[row].shuffle((at + skip for at in low), rows[row + 2])
                for row in (0, 1)
                for skip in (0, 4)
            ]
        for quarter, row in enumerate(rows):
            state.draws[quarter][lane].set(row)


def pick(lanes: Lanes, card: int) -> None:
    """Reads `offers` and the draws; writes `turned`, and at first `passing` and `next_word`.

    The second card's mates are left out where no memory needs them.
    """
    state = lanes.state
    width = lanes.bytes
    for lane in lanes.by_bytes():
        sets = [state.offers[word][lane].get(width) for word in range(lanes.form.words)]
        planes = [plane for words in sets for plane in planes_of(words)]
        if card == 0:
            state.passing[lane].set(as_condition(planes[-1] < 0))
            planes[-1] = planes[-1] & 0x7F
            sets[-1] = sets[-1] & 2**63 - 1
        totals = list(itertools.accumulate((plane.count() for plane in planes), operator.add))
        if lanes.processor.wide_vectors:  # counting again is quicker than widening the bytes
            sizes = sum((words.count() for words in sets[1:]), sets[0].count())
            rank = planes_of((state.word[lane].get(width) >> 32 * card & 2**32 - 1) * sizes)[4]
        else:
            rank = _ranks(lanes, lane, card, totals[-1])
        state.turned[card][0][lane].set(_position(planes, totals, rank))
    tick = state.tick.get() + GAMMA
    with lanes.code.when(lanes.keeps(Upkeep.HINTED) | int(card == 0)):
        for lane in range(0, LANES, lanes.words):
            for each in range(lane, lane + lanes.words):
                lanes.find_mates(each, card, state.turned[card][0][each].get())
            if card == 0:  # the search leaves the vector units idle
                state.next_word[lane].set(mix(state.clock[lane].get(lanes.words) + tick))
