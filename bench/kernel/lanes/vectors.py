"""Emit LLVM's portable vector instructions, for the two steps that no plain loop vectorises."""

from collections.abc import Iterable
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from bench.kernel.jit import native
from bench.kernel.jit.machinery import I8, I32

Vector = Any


class Vectors:
    """A vector serves `width` lanes: 64 where AVX-512 can shuffle and count bytes, else 32."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder
        self.wide = native.has_wide_vectors()
        self.width = 64 if self.wide else 32

    def constant(self, value: int, element: Any = I8) -> Vector:
        return ir.Constant(ir.VectorType(element, self.width), [value] * self.width)

    def load(self, data: Any, index: int, element: Any = I8) -> Vector:
        kind = ir.VectorType(element, self.width)
        return self.builder.load(self._address(data, index, kind), align=1)

    def store(self, vector: Vector, data: Any, index: int) -> None:
        self.builder.store(vector, self._address(data, index, vector.type), align=1)

    def _address(self, data: Any, index: int, kind: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(data, [I32(index)]), kind.as_pointer())

    def shuffle(self, left: Vector, right: Vector, order: Iterable[int]) -> Vector:
        indices = list(order)
        mask = ir.Constant(ir.VectorType(I32, len(indices)), indices)
        return self.builder.shuffle_vector(left, right, mask)

    def count(self, vector: Vector) -> Vector:
        """The number of set bits in each element."""
        name = f"llvm.ctpop.v{vector.type.count}{vector.type.element}"
        signature = ir.FunctionType(vector.type, [vector.type])
        ctpop = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(ctpop, [vector])
