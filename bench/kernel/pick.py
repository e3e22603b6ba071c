"""A uniform pick from each of 32 sets at once, in LLVM's portable vector instructions.

The sets are transposed into eight planes, plane i holding byte i of every set. From there each
step handles all 32 lanes in one byte-wide instruction. LLVM maps them to AVX2, SSE or NEON. The
usual scalar way, `pdep`, exists only on x86 and takes up to 300 cycles on AMD before Zen 3.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from bench.kernel.layout import LANES
from bench.kernel.machinery import I8, I16, I32, array_data, intrinsic

WIDTH = 32
Vector = Any


class _Bytes:
    """Emits operations on vectors of WIDTH bytes."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    @staticmethod
    def constant(value: int, element: Any = I8) -> Vector:
        return ir.Constant(ir.VectorType(element, WIDTH), [value] * WIDTH)

    def load(self, data: Any, index: int, element: Any, width: int) -> Vector:
        return self.builder.load(self._address(data, index, ir.VectorType(element, width)), align=1)

    def store(self, vector: Vector, data: Any, index: int) -> None:
        self.builder.store(vector, self._address(data, index, vector.type), align=1)

    def _address(self, data: Any, index: int, vector_type: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(data, [I32(index)]), vector_type.as_pointer())

    def shuffle(self, left: Vector, right: Vector, order: list[int]) -> Vector:
        mask = ir.Constant(ir.VectorType(I32, len(order)), order)
        return self.builder.shuffle_vector(left, right, mask)

    def count(self, vector: Vector) -> Vector:
        signature = ir.FunctionType(vector.type, [vector.type])
        ctpop = cgutils.get_or_insert_function(self.builder.module, signature, "llvm.ctpop.v32i8")
        return self.builder.call(ctpop, [vector])

    def planes(self, offers: Any, start: int) -> list[Vector]:
        """Transpose by four rounds of interleaving, each within 16-byte halves as AVX2 needs."""
        halves = [
            self.builder.or_(self.load(offers, at, I8, 16), self.load(offers, LANES + at, I8, 16))
            for at in range(start, start + WIDTH, 2)
        ]
        rows = [self.shuffle(halves[i], halves[i + 8], list(range(WIDTH))) for i in range(8)]
        low = [half + i + side for half in (0, 16) for i in range(8) for side in (0, WIDTH)]
        for _ in range(4):
            rows = [
                self.shuffle(rows[i], rows[i + 4], [index + skip for index in low])
                for i in range(4)
                for skip in (0, 8)
            ]
        return rows

    def rank(self, draws: Vector, sizes: Vector) -> Vector:
        """`draw * size >> 32`, from 16-bit products, which have twice the lanes of 32-bit ones."""
        b = self.builder
        narrow, wide = ir.VectorType(I16, WIDTH), ir.VectorType(I32, WIDTH)
        sixteen = self.constant(16, I32)

        def high_product(left: Vector, right: Vector) -> Vector:
            return b.trunc(b.lshr(b.mul(b.zext(left, wide), b.zext(right, wide)), sixteen), narrow)

        low, high = b.trunc(draws, narrow), b.trunc(b.lshr(draws, sixteen), narrow)
        sizes = b.zext(sizes, narrow)
        fraction = b.mul(high, sizes)
        carry = b.icmp_unsigned("<", b.add(fraction, high_product(low, sizes)), fraction)
        rank = b.add(high_product(high, sizes), b.zext(carry, narrow))
        return b.trunc(rank, ir.VectorType(I8, WIDTH))

    def pick(self, planes: list[Vector], draws: Vector) -> Vector:
        """The position of the set bit with the drawn rank; 63 where the set is empty."""
        b = self.builder
        totals = [self.count(planes[0])]
        for plane in planes[1:]:
            totals.append(b.add(totals[-1], self.count(plane)))
        rank = self.rank(draws, totals[-1])

        # Find the byte that holds the bit.
        byte, skipped, position = planes[0], self.constant(0), self.constant(0)
        for plane, total in zip(planes[1:], totals, strict=False):
            before = b.icmp_signed(">", total, rank)
            byte, skipped = b.select(before, byte, plane), b.select(before, skipped, total)
            position = b.add(position, b.sext(before, byte.type))
        position = b.shl(b.add(position, self.constant(7)), self.constant(3))
        rank = b.sub(rank, skipped)

        # Then halve that byte three times.
        for bits in (4, 2, 1):
            low = b.and_(byte, self.constant(2**bits - 1))
            size = self.count(low)
            within = b.icmp_signed(">", size, rank)
            byte = b.select(within, low, b.lshr(byte, self.constant(bits)))
            rank = b.sub(rank, b.select(within, self.constant(0), size))
            position = b.or_(position, b.select(within, self.constant(0), self.constant(bits)))
        return position


@intrinsic
def pick(typing: Any, offers: Any, draws: Any, positions: Any, signs: Any) -> Any:
    """In each lane, pick from the union of the two `offers` by `draws`, into `positions`.

    The sign bit is no card. It goes to `signs` as 0 or 1, unless that is None.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vectors = _Bytes(builder)

        def data(index: int) -> Any:
            return array_data(context, builder, signature.args[index], args[index])

        for start in range(0, LANES, WIDTH):
            planes = vectors.planes(data(0), start)
            if signs != types.none:
                vectors.store(builder.lshr(planes[7], vectors.constant(7)), data(3), start)
                planes[7] = builder.and_(planes[7], vectors.constant(0x7F))
            picked = vectors.pick(planes, vectors.load(data(1), start, I32, WIDTH))
            vectors.store(picked, data(2), start)
        return context.get_dummy_value()

    return types.none(offers, draws, positions, signs), emit
