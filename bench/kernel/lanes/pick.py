"""A uniform pick from the set of each lane, and the search for that card's mates.

The sets are transposed into planes, plane i holding byte i of every set. From there
each step handles 32 or 64 lanes in one instruction.
"""

import itertools
import operator

from bench.game.chance import GAMMA
from bench.kernel.jit.code import I8, I16, I32, I64, Word
from bench.kernel.lanes.lanes import Lanes, as_condition
from bench.kernel.lanes.layout import LANES, Upkeep

_PIECE_BYTES = 16
"""AVX2's quick shuffles keep within each piece of a vector that is this long."""


def planes_of(lanes: Lanes, words: Word) -> list[Word]:
    """Transpose a 64-bit word for each lane into eight planes.

    With three lanes a, b, c, and words of two bytes:

        a0 a1 | b0 b1 | c0 c1   ->   a0 b0 c0
                                     a1 b1 c1

    Any way to do so is right. Each of the three below suits one kind of processor.
    """
    flat = words.seen_as(I8, 8 * words.width)
    if not lanes.processor.is_x86:
        return _planes_by_unzipping(flat)
    return _planes_of_64_lanes(flat) if words.width == 64 else _planes_of_32_lanes(flat)


def _planes_by_unzipping(flat: Word) -> list[Word]:
    """Part the even bytes from the odd, three times over. NEON has an instruction for each."""
    planes = [flat]
    for _ in range(3):
        planes = [
            plane.shuffle(range(start, plane.width, 2)) for start in (0, 1) for plane in planes
        ]
    return planes


def _planes_of_64_lanes(flat: Word) -> list[Word]:
    """Two transposes of 8 by 8: of the bytes within each vector, and then of words across them.

    After the first, word i of a vector is plane i of its eight lanes. Each round of the second
    parts the even words of two rows from the odd. With four rows, which take two rounds:

        a0 a1 a2 a3        a0 a2 b0 b2        a0 b0 c0 d0
        b0 b1 b2 b3   ->   c0 c2 d0 d2   ->   a1 b1 c1 d1
        c0 c1 c2 c3        a1 a3 b1 b3        a2 b2 c2 d2
        d0 d1 d2 d3        c1 c3 d1 d3        a3 b3 c3 d3
    """
    by_plane = [8 * lane + plane for plane in range(8) for lane in range(8)]
    rows = [flat.shuffle(64 * row + byte for byte in by_plane) for row in range(8)]
    rows = [row.seen_as(I64, 8) for row in rows]
    for _ in range(3):
        neighbours = list(zip(rows[::2], rows[1::2], strict=True))
        evens = [one.shuffle(range(0, 16, 2), other) for one, other in neighbours]
        odds = [one.shuffle(range(1, 16, 2), other) for one, other in neighbours]
        rows = evens + odds
    return [row.seen_as(I8, 64) for row in rows]


def _planes_of_32_lanes(flat: Word) -> list[Word]:
    """Lanes 0 to 15 go through the rows' first pieces, and the others through the second.

    row 0:  lane 0, lane 1 | lane 16, lane 17
    row 1:  lane 2, lane 3 | lane 18, lane 19    and so on
    """
    both_pieces = [*range(16), *range(128, 144)]
    return interleave([flat.shuffle(16 * row + byte for byte in both_pieces) for row in range(8)])


def interleave(rows: list[Word]) -> list[Word]:
    """Transpose the rows, piece by piece.

    A round zips each row of the upper half with its fellow in the lower, and a piece of 2 ** n
    elements takes n rounds. With pieces of four:

        a0 a1 a2 a3        a0 c0 a1 c1        a0 b0 c0 d0
        b0 b1 b2 b3   ->   a2 c2 a3 c3   ->   a1 b1 c1 d1
        c0 c1 c2 c3        b0 d0 b1 d1        a2 b2 c2 d2
        d0 d1 d2 d3        b2 d2 b3 d3        a3 b3 c3 d3
    """
    width = rows[0].width
    piece = 8 * _PIECE_BYTES // rows[0].element.width
    zips = [
        [index for element in half for index in (element, element + width)]
        for half in _halves_of_pieces(width, piece)
    ]
    middle = len(rows) // 2
    for _ in range(piece.bit_length() - 1):
        fellows = zip(rows[:middle], rows[middle:], strict=True)
        rows = [upper.shuffle(order, lower) for upper, lower in fellows for order in zips]
    return rows


def _halves_of_pieces(width: int, piece: int) -> list[list[int]]:
    """The indices in the low half of each piece, and those in the high half.

    For 32 bytes they are 0-7 and 16-23; and 8-15 and 24-31. x86 widens bytes in these orders.
    """
    low = [index for index in range(width) if index % piece < piece // 2]
    high = [index + piece // 2 for index in low]
    return [low, high]


def _position(planes: list[Word], totals: list[Word], rank: Word) -> Word:
    """The position of the set bit with that rank, from 0; the very last if the set is empty.

    `totals` counts the bits up to the end of each plane. For rank 3 in {1, 4, 9, 10, 12}:

        totals 2, 5, 5...   skip plane 0    byte 00010110   rank 1   position 8
        low 4 bits have 2   keep them       byte     0110   rank 1   position 8
        low 2 bits have 1   skip them       byte       01   rank 0   position 10
        low bit has 1       keep it         byte        1   rank 0   position 10
    """
    byte = planes[0]
    skipped = rank.like(0)
    position = rank.like(0)
    for index in range(1, len(planes)):
        is_earlier = totals[index - 1] > rank
        byte = is_earlier.choose(byte, planes[index])
        skipped = is_earlier.choose(skipped, totals[index - 1])
        position = is_earlier.choose(position, 8 * index)
    rank = rank - skipped
    for bits in 4, 2, 1:
        low = byte & (2**bits - 1)
        size = low.count()
        is_low = size > rank
        byte = is_low.choose(low, byte >> bits)
        rank = is_low.choose(rank, rank - size)
        position = is_low.choose(position, position | bits)
    return position


def _ranks(lanes: Lanes, lane: int, card: int, sizes: Word) -> Word:
    """`draw * size >> 32` in each lane, from 16-bit halves, of which a vector holds twice as many.

    For the draw 0x3333_3334 and the size 5:

        low half    0x3334 * 5 = 0x1_0004    carries 1
        high half   0x3333 * 5 = 0x0_FFFF    with that, it overflows: the rank is 0 + 1

    The lanes are widened in two lots, 0-7 with 16-23 and 8-15 with 24-31. The last shuffle takes
    the low byte of each rank, back in the order of the lanes.
    """
    width = lanes.bytes // 2
    lots = _halves_of_pieces(lanes.bytes, _PIECE_BYTES)
    ranks = []
    for lot, order in enumerate(lots):
        size = sizes.shuffle(order).to(I16)
        low = lanes.state.draws[2 * card][lane + lot * width].get(width)
        high = lanes.state.draws[2 * card + 1][lane + lot * width].get(width)
        carried = _high_product(low, size)
        overflows = (high * size + carried).below(carried)
        rank = _high_product(high, size) + overflows.to(I16)
        ranks.append(rank.seen_as(I8, lanes.bytes))
    widened = list(itertools.chain(*lots))
    low_bytes = [2 * widened.index(index) for index in range(lanes.bytes)]
    return ranks[0].shuffle(low_bytes, ranks[1])


def _high_product(one: Word, other: Word) -> Word:
    return ((one.to(I32) * other.to(I32)) >> 16).to(I16)


def _wide_ranks(lanes: Lanes, lane: int, card: int, sets: list[Word]) -> Word:
    """The same with AVX-512, in 64-bit words: the rank is byte 4 of the product."""
    first, *others = [words.count() for words in sets]  # quicker than widening the bytes' counts
    draws = (lanes.state.word[lane].get(lanes.bytes) >> 32 * card) & (2**32 - 1)
    return planes_of(lanes, draws * sum(others, first))[4]


def draw_picks(lanes: Lanes) -> None:
    """Reads `next_word`; writes `word`, or for 32-byte vectors its quarters to `draws`.

    Each row below has the words of four lanes. Transposed, they are in the order of `_ranks`:

        row 0:  lane 0, lane 1 | lane 16, lane 17   ->   quarter 0 of lanes 0-7 | 16-23
        row 1:  lane 2, lane 3 | lane 18, lane 19        quarter 1 of lanes 0-7 | 16-23
    """
    state = lanes.state
    if lanes.processor.wide_vectors:
        state.word.set(state.next_word.get(LANES))
        return
    for lot, first_lane in enumerate([0, 8, 32, 40]):
        rows = []
        for lane in range(first_lane, first_lane + 8, 2):
            first_piece = state.next_word[lane].get(2)
            second_piece = state.next_word[lane + 16].get(2)
            rows.append(first_piece.shuffle(range(4), second_piece).seen_as(I16, 16))
        for quarter, row in enumerate(interleave(rows)):
            state.draws[quarter][16 * lot].set(row)


def pick(lanes: Lanes, card: int) -> None:
    """Reads `offers` and the draws; writes `turned`, and at first `passing` and `next_word`.

    The second card's mates are left out where no memory needs them.
    """
    state = lanes.state
    for lane in lanes.by_bytes():
        sets = [state.offers[word][lane].get(lanes.bytes) for word in range(lanes.form.words)]
        planes = [plane for words in sets for plane in planes_of(lanes, words)]
        if card == 0:  # the top bit marks a pass
            state.passing[lane].set(as_condition(planes[-1] < 0))
            planes[-1] = planes[-1] & 0x7F
            sets[-1] = sets[-1] & (2**63 - 1)
        totals = list(itertools.accumulate((plane.count() for plane in planes), operator.add))
        if lanes.processor.wide_vectors:
            rank = _wide_ranks(lanes, lane, card, sets)
        else:
            rank = _ranks(lanes, lane, card, totals[-1])
        state.turned[card][0][lane].set(_position(planes, totals, rank))
    tick = state.tick.get() + GAMMA
    with lanes.code.when(lanes.keeps(Upkeep.HINTED) | int(card == 0)):
        for first_lane in range(0, LANES, lanes.words):
            for lane in range(first_lane, first_lane + lanes.words):
                lanes.find_mates(lane, card, state.turned[card][0][lane].get())
            if card == 0:  # the search leaves the vector units idle
                lanes.draw_words(state.next_word, first_lane, tick)
