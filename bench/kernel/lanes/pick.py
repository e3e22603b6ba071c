"""A uniform pick from the set of each lane, and the search for that card's mates.

In vectors, the sets are transposed into planes, plane i holding byte i of every set. From there
each step handles 32 or 64 lanes in one instruction. With vectors of only 32 bytes it is quicker to
go lane by lane with x86's `pdep`, on the processors where that is fast.
"""

import itertools
import operator

from bench.kernel.jit.code import I8, I64, Memory, Word
from bench.kernel.lanes.lanes import Lanes, as_condition
from bench.kernel.lanes.layout import Upkeep


def planes_of(words: Word) -> list[Word]:
    """Transpose a 64-bit word for each lane. Any way is right; these two suit x86's shuffles."""
    flat = words.seen_as(I8, 8 * words.width)
    if (
        words.width == 64
    ):  # Gather the planes of eight lanes; then part even words from odd, thrice.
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
    width, half = rows[0].width, len(rows) // 2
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
    byte, skipped, position = planes[0], rank.like(0), rank.like(0)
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


def _pick_in_vectors(lanes: Lanes, card: int) -> None:
    state, width = lanes.state, lanes.bytes
    for lane in lanes.by_bytes():
        sets = [state.offers[word][lane].get(width) for word in range(lanes.form.words)]
        planes = [plane for words in sets for plane in planes_of(words)]
        if card == 0:
            state.passing[lane].set(as_condition(planes[-1] < 0))
            planes[-1], sets[-1] = planes[-1] & 0x7F, sets[-1] & 2**63 - 1
        totals = list(itertools.accumulate((plane.count() for plane in planes), operator.add))
        sizes = totals[-1].to(I64)
        if lanes.processor.wide_vectors:  # counting again is quicker than widening the bytes
            sizes = sum((words.count() for words in sets[1:]), sets[0].count())
        draws = state.word[lane].get(width) >> 32 * card & 2**32 - 1
        rank = planes_of(draws * sizes)[4]  # draw * size >> 32
        state.turned[card][0][lane].set(_position(planes, totals, rank))
    with lanes.code.when(lanes.keeps(Upkeep.HINTED) | int(card == 0)):
        for each in lanes.one_by_one(16):
            lanes.find_mates(each, card, state.turned[card][0][each].get())


def _pick_by_deposit(lanes: Lanes, card: int, with_passes: bool, with_mates: bool) -> None:
    code, state = lanes.code, lanes.state
    draws = Memory(state.word.pointer, ("u4", (64, 2)))
    for lane in lanes.one_by_one():
        sets = [state.offers[word][lane].get() for word in range(lanes.form.words)]
        if with_passes:
            state.passing[lane].set(sets[-1].signed_shift(63))
            sets[-1] = sets[-1] & 2**63 - 1
        sizes = [words.count() for words in sets]
        rank, words, skipped = draws[lane][card].get().to(I64) * sum(sizes) >> 32, sets[0], None
        if len(sets) == 2:
            low = rank < sizes[0]
            words, skipped = low.choose(*sets), low.choose(rank.like(0), 64)
            rank = low.choose(rank, rank - sizes[0])
        chosen = code.call("llvm.x86.bmi.pdep.64", I64, 1 << rank, words)
        position = (chosen | 2**63).lowest_index()  # an empty set gives the very last
        position = position if skipped is None else position + skipped
        state.turned[card][0][lane].set(position)
        if with_mates:
            lanes.find_mates(lane, card, position)


def pick(lanes: Lanes, card: int) -> None:
    """Reads `offers` and `word`; writes `turned`, and for the first card `passing`.

    The second card's mates are left out where no memory needs them.
    """
    if lanes.processor.wide_vectors or not lanes.processor.fast_deposit:
        return _pick_in_vectors(lanes, card)
    needed = lanes.keeps(Upkeep.HINTED if card else Upkeep.PASSES)
    with lanes.code.either(needed) as (then, otherwise):
        with then:
            _pick_by_deposit(lanes, card, with_passes=card == 0, with_mates=True)
        with otherwise:
            _pick_by_deposit(lanes, card, with_passes=False, with_mates=card == 0)
