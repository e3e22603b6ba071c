"""Look up, in every lane at once, where a card's partner lies."""

from typing import Any

from llvmlite import ir
from numba import types

from bench.kernel.jit.machinery import I8, I32, I64, array_data, intrinsic
from bench.kernel.lanes.layout import LANES, PLACES
from bench.kernel.lanes.vectors import Vector, Vectors


def _by_halving(vectors: Vectors, partner: Any, positions: Any) -> Vector:
    """Each bit of the position chooses between rows, until one is left: 63 wide instructions."""
    b, position = vectors.builder, vectors.load(positions, 0)
    zero = vectors.constant(0)

    def among(start: int, size: int) -> Vector:
        if size == 1:
            return vectors.load(partner, start * LANES)
        half = size // 2
        upper = b.icmp_unsigned("!=", b.and_(position, vectors.constant(half)), zero)
        return b.select(upper, among(start + half, half), among(start, half))

    return among(0, PLACES)


def _one_by_one(b: Any, partner: Any, positions: Any, lanes: range) -> Vector:
    """Collected in a register: a vector load would have to wait for stores of single bytes."""
    found = ir.Constant(ir.VectorType(I8, len(lanes)), None)
    for index, lane in enumerate(lanes):
        row = b.mul(b.zext(b.load(b.gep(positions, [I32(lane)])), I64), I64(LANES))
        mate = b.load(b.gep(partner, [b.add(row, I64(lane))]))
        found = b.insert_element(found, mate, I32(index))
    return found


@intrinsic
def find_partners(typing: Any, partner: Any, positions: Any, mates: Any) -> Any:
    """In each lane, `mates[lane] = partner[positions[lane], lane]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = Vectors(builder)
        table, asked, found = (
            array_data(context, builder, *each) for each in zip(signature.args, args, strict=True)
        )
        if vectors.wide:
            vectors.store(_by_halving(vectors, table, asked), found, 0)
        else:
            for start in range(0, LANES, 16):
                lanes = range(start, start + 16)
                vectors.store(_one_by_one(builder, table, asked, lanes), found, start)
        return context.get_dummy_value()

    return types.none(partner, positions, mates), emit
