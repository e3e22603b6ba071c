"""A uniform pick from the set of each lane, in vector instructions.

The sets are transposed into eight planes, plane i holding byte i of every set. From there each
step handles 32 or 64 lanes in one byte-wide instruction. The usual scalar way, `pdep`, exists
only on x86 and takes up to 300 cycles on AMD before Zen 3.
"""

import itertools
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from bench.kernel.jit.machinery import I8, I64, array_data, intrinsic
from bench.kernel.lanes.layout import LANES
from bench.kernel.lanes.vectors import Vector, Vectors


def _planes(v: Vectors, words: Vector) -> list[Vector]:
    """Transpose a 64-bit word for each lane. Any way is right; these two suit x86's shuffles."""
    flat = v.builder.bitcast(words, ir.VectorType(I8, 8 * v.width))
    if v.wide:  # Gather the planes of eight lanes at a time; then part even words from odd, thrice.
        by_plane = [8 * lane + plane for plane in range(8) for lane in range(8)]
        rows = [v.shuffle(flat, flat, (64 * row + at for at in by_plane)) for row in range(8)]
        rows = [v.builder.bitcast(row, ir.VectorType(I64, 8)) for row in rows]
        for _ in range(3):
            rows = [
                v.shuffle(rows[row], rows[row + 1], range(odd, 16, 2))
                for odd in (0, 1)
                for row in (0, 2, 4, 6)
            ]
        return [v.builder.bitcast(row, ir.VectorType(I8, 64)) for row in rows]
    # Four rounds of interleaving, none of which crosses the middle of a vector.
    halves = [*range(16), *range(128, 144)]
    rows = [v.shuffle(flat, flat, (16 * row + at for at in halves)) for row in range(8)]
    low = [half + at + side for half in (0, 16) for at in range(8) for side in (0, 32)]
    for _ in range(4):
        rows = [
            v.shuffle(rows[row], rows[row + 4], (at + skip for at in low))
            for row in range(4)
            for skip in (0, 8)
        ]
    return rows


def _position(v: Vectors, planes: list[Vector], totals: list[Vector], rank: Vector) -> Vector:
    """The position of the set bit with that rank; 63 where the set is empty."""
    b = v.builder

    # Find the byte that holds the bit.
    byte, skipped, position = planes[0], v.constant(0), v.constant(0)
    for index in range(1, 8):
        before = b.icmp_signed(">", totals[index - 1], rank)
        byte = b.select(before, byte, planes[index])
        skipped = b.select(before, skipped, totals[index - 1])
        position = b.select(before, position, v.constant(8 * index))
    rank = b.sub(rank, skipped)

    # Then halve that byte three times.
    for bits in (4, 2, 1):
        low = b.and_(byte, v.constant(2**bits - 1))
        size = v.count(low)
        within = b.icmp_signed(">", size, rank)
        byte = b.select(within, low, b.lshr(byte, v.constant(bits)))
        rank = b.sub(rank, b.select(within, v.constant(0), size))
        position = b.or_(position, b.select(within, v.constant(0), v.constant(bits)))
    return position


def _pick(v: Vectors, sets: Vector, draws: Vector) -> tuple[Vector, Vector]:
    """The position that each 32-bit draw picks, and each set's sign bit, which is no card."""
    b, planes = v.builder, _planes(v, sets)
    signs = b.lshr(planes[7], v.constant(7))
    planes[7] = b.and_(planes[7], v.constant(0x7F))
    totals = list(itertools.accumulate(map(v.count, planes), b.add))
    if v.wide:  # counting whole words again is quicker than widening the bytes
        sizes = v.count(b.and_(sets, v.constant(2**63 - 1, I64)))
    else:
        sizes = b.zext(totals[7], sets.type)
    rank = _planes(v, b.mul(draws, sizes))[4]  # draw * size >> 32
    return _position(v, planes, totals, rank), signs


def _picker(card: int) -> Callable[..., None]:
    @intrinsic
    def pick(typing: Any, offers: Any, words: Any, positions: Any, passing: Any) -> Any:
        """In each lane, pick from the union of the two `offers` by this card's half of `words`.

        The sign bit of the offer goes to `passing` as 0 or 1, unless that is None.
        """

        def emit(context: Any, b: Any, signature: Any, args: Any) -> Any:
            v = Vectors(b)

            def data(index: int) -> Any:
                return array_data(context, b, signature.args[index], args[index])

            for start in range(0, LANES, v.width):
                sets = b.or_(v.load(data(0), start, I64), v.load(data(0), LANES + start, I64))
                draws = b.lshr(v.load(data(1), start, I64), v.constant(32 * card, I64))
                picked, signs = _pick(v, sets, b.and_(draws, v.constant(2**32 - 1, I64)))
                v.store(picked, data(2), start)
                if passing != types.none:
                    v.store(signs, data(3), start)
            return context.get_dummy_value()

        return types.none(offers, words, positions, passing), emit

    return pick


pick_first, pick_second = _picker(0), _picker(1)
