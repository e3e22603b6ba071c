"""A block of threads with the memory that they share. A CPU runs them one after another."""

from collections.abc import Iterator

import numpy as np
from llvmlite import ir
from numpy.typing import DTypeLike

from bench.kernel.gpu.launches import THREADS
from bench.kernel.jit.code import I8, I32, I64, POINTER, VOID, Code, Memory, Word

_SHARED_SPACE = 3
_BANK_BYTES = 4


class Blocks:
    def __init__(self, code: Code, count: Word, on_a_gpu: bool) -> None:
        self._code = code
        self._count = count
        self._on_a_gpu = on_a_gpu
        if on_a_gpu:
            code.function.calling_convention = "ptx_kernel"

    def each_block(self) -> Iterator[Word]:
        return (
            iter([self._register("ctaid")]) if self._on_a_gpu else self._code.loop(0, self._count)
        )

    def each_thread(self) -> Iterator[Word]:
        """All of a block's threads finish this loop before any goes on."""
        if not self._on_a_gpu:
            yield from self._code.loop(0, THREADS)
            return
        yield self._register("tid")
        self._code.call("llvm.nvvm.barrier0", VOID)

    def _register(self, name: str) -> Word:
        return self._code.call(f"llvm.nvvm.read.ptx.sreg.{name}.x", I32).to(I64)

    def shared(self, dtype: DTypeLike) -> Memory:
        """Room that is quick to reach, and holds anything at first."""
        code = self._code
        if not self._on_a_gpu:
            return code.on_the_stack(dtype)
        name = code.module.get_unique_name("shared")
        bytes_type = ir.ArrayType(I8, np.dtype(dtype).itemsize)
        variable = ir.GlobalVariable(code.module, bytes_type, name, _SHARED_SPACE)
        variable.linkage = "internal"
        variable.initializer = ir.Constant(bytes_type, ir.Undefined)
        variable.align = 8
        return Memory(Word(code, code.builder.addrspacecast(variable, POINTER)), dtype)


class ThreadBytes:
    """A thread's own bytes of shared memory. They lie in one bank, so that no thread waits."""

    def __init__(self, blocks: Blocks, thread: Word, size: int) -> None:
        self._words = blocks.shared(("u1", (-(-size // _BANK_BYTES), THREADS, _BANK_BYTES)))
        self._thread = thread

    def __getitem__(self, index: Word | int) -> Memory:
        return self._words[index >> 2][self._thread][index & _BANK_BYTES - 1]
