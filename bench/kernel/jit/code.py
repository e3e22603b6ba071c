"""Write LLVM code with Python's operators. The kernel's passes and users' strategies share this."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numpy.typing import DTypeLike, NDArray

I1, I8, I16, I32, I64 = (ir.IntType(bits) for bits in (1, 8, 16, 32, 64))
F64 = ir.DoubleType()
POINTER = ir.PointerType()
VOID = ir.VoidType()

Operand: TypeAlias = "Word | float"
"""A word, or a Python number that takes the type of the word beside it."""
Branch: TypeAlias = AbstractContextManager[object]


def _operator(whole: str, real: str = "", swap: bool = False) -> Callable[[Word, Operand], Word]:
    def apply(self: Word, other: Operand) -> Word:
        operands = self.value, self.like(other).value
        emit = getattr(self.code.builder, real if self.is_real else whole)
        return Word(self.code, emit(*(operands[::-1] if swap else operands)))

    return apply


def _comparison(symbol: str, signed: bool = True) -> Callable[[Word, Operand], Word]:
    def compare(self: Word, other: Operand) -> Word:
        builder = self.code.builder
        emit = builder.icmp_signed if signed else builder.icmp_unsigned
        if self.is_real:  # only != holds of a NaN
            emit = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        return Word(self.code, emit(symbol, self.value, self.like(other).value))

    return compare


class Word:
    """A number, or a vector of them. Integers wrap; `<` is signed, and `>>` is not."""

    def __init__(self, code: Code, value: ir.Value) -> None:
        self.code = code
        self.value = value
        self.type = value.type
        self.width: int = self.type.count if isinstance(self.type, ir.VectorType) else 0
        self.element = self.type.element if self.width else self.type
        self.is_real = isinstance(self.element, ir.DoubleType | ir.FloatType)

    __add__ = __radd__ = _operator("add", "fadd")
    __mul__ = __rmul__ = _operator("mul", "fmul")
    __sub__ = _operator("sub", "fsub")
    __rsub__ = _operator("sub", "fsub", swap=True)
    __and__ = _operator("and_")
    __or__ = _operator("or_")
    __xor__ = _operator("xor")
    __lshift__ = _operator("shl")
    __rlshift__ = _operator("shl", swap=True)
    __rshift__ = _operator("lshr")
    signed_shift = _operator("ashr")
    __truediv__ = _operator("sdiv", "fdiv")
    remainder = _operator("srem")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    eq = _comparison("==")
    ne = _comparison("!=")
    below = _comparison("<", signed=False)

    def __invert__(self) -> Word:
        return self ^ -1

    def __bool__(self) -> bool:
        raise TypeError("a Word has no value until the code runs")

    def like(self, other: Operand) -> Word:
        """A Python number, or a scalar, in this word's type."""
        if not isinstance(other, Word):
            return self.code.constant(other, self.type)
        return other.spread(self.width) if self.width and not other.width else other

    def _shaped(self, element: ir.Type) -> ir.Type:
        return ir.VectorType(element, self.width) if self.width else element

    def cast(self, instruction: str, element: ir.Type) -> Word:
        emit = getattr(self.code.builder, instruction)
        return Word(self.code, emit(self.value, self._shaped(element)))

    def to(self, element: ir.Type, signed: bool = False) -> Word:
        """The same number in integers of another size."""
        widen = "sext" if signed else "zext"
        return self.cast("trunc" if element.width < self.element.width else widen, element)

    def seen_as(self, element: ir.Type, width: int = 0) -> Word:
        """The same bits in another type."""
        llvm_type = ir.VectorType(element, width) if width else element
        return Word(self.code, self.code.builder.bitcast(self.value, llvm_type))

    def as_mask(self) -> Word:
        """A vector of conditions as the bits of a 64-bit word."""
        # Hidden, or LLVM would join two such masks one bit at a time.
        return self.seen_as(ir.IntType(self.width)).to(I64).hidden()

    def hidden(self) -> Word:
        """The same 64 bits, through an empty instruction that the optimiser cannot see into."""
        signature = ir.FunctionType(I64, [I64])
        return Word(self.code, self.code.builder.asm(signature, "", "=r,0", [self.value], False))

    def spread(self, width: int) -> Word:
        empty = ir.Constant(ir.VectorType(self.type, width), None)
        vector = Word(self.code, self.code.builder.insert_element(empty, self.value, I32(0)))
        return vector.shuffle([0] * width)

    def shuffle(self, order: Iterable[int], other: Word | None = None) -> Word:
        """The elements at these indices, counting on into `other`."""
        indices = list(order)
        mask = ir.Constant(ir.VectorType(I32, len(indices)), indices)
        second = self if other is None else other
        return Word(self.code, self.code.builder.shuffle_vector(self.value, second.value, mask))

    def choose(self, then: Operand, otherwise: Operand) -> Word:
        """`then if self else otherwise`, without a branch."""
        typed = then if isinstance(then, Word) else otherwise
        assert isinstance(typed, Word)
        if self.width and not typed.width:
            typed = typed.spread(self.width)
        values = (typed.like(side).value for side in (then, otherwise))
        return Word(self.code, self.code.builder.select(self.value, *values))

    def unpredictable(self) -> Word:
        """Mark the result of `choose`, so that LLVM will not turn it back into a branch."""
        self.value.set_metadata("unpredictable", self.code.module.add_metadata([]))
        return self

    def apply(self, intrinsic: str, *others: Operand, result: ir.Type | None = None) -> Word:
        """One of LLVM's intrinsic functions."""
        size = "f64" if self.is_real else str(self.element)
        name = f"llvm.{intrinsic}.{f'v{self.width}' if self.width else ''}{size}"
        return self.code.call(name, result or self.type, self, *map(self.like, others))

    def count(self) -> Word:
        return self.apply("ctpop")

    def lowest_index(self) -> Word:
        """The index of the lowest bit of a word that is not zero."""
        return self.apply("cttz", self.code.constant(1, I1))


class Memory:
    """An address, and the numpy type of what lies there. Fields and indices lead inwards."""

    def __init__(self, pointer: Word, dtype: DTypeLike) -> None:
        self.pointer = pointer
        self.dtype = np.dtype(dtype)

    def _at(self, offset: Word | int, dtype: DTypeLike) -> Memory:
        return Memory(self.pointer.code.offset(self.pointer, offset), dtype)

    def __getattr__(self, name: str) -> Memory:
        assert self.dtype.fields
        dtype, offset, *_ = self.dtype.fields[name]
        return self._at(offset, dtype)

    def __getitem__(self, index: Word | int) -> Memory:
        item = np.dtype((self.dtype.base, self.dtype.shape[1:]))
        return self._at((index.to(I64) if isinstance(index, Word) else index) * item.itemsize, item)

    def _type(self, width: int) -> ir.Type:
        element = ir.IntType(8 * self.dtype.base.itemsize)
        return ir.VectorType(element, width) if width else element

    def get(self, width: int = 0) -> Word:
        """One number, or a vector of `width` from here on."""
        return self.pointer.code.load(self.pointer, self._type(width))

    def set(self, value: Word | int, width: int = 0) -> None:
        code = self.pointer.code
        word = value if isinstance(value, Word) else code.constant(value, self._type(width))
        code.store(self.pointer, word.to(self._type(0)))

    def update(self, operation: str, value: Word | int) -> Word:
        """One of LLVM's atomic operations, such as "add". Returns what was here before."""
        code = self.pointer.code
        word = value if isinstance(value, Word) else code.constant(value)
        operand = word.to(self._type(0)).value
        before = code.builder.atomic_rmw(operation, self.pointer.value, operand, "monotonic")
        return Word(code, before)

    def point_to(self, target: Memory) -> None:
        self.pointer.code.store(self.pointer, target.pointer)

    def follow(self, dtype: DTypeLike) -> Memory:
        """The array whose address lies here."""
        return Memory(self.pointer.code.load(self.pointer, POINTER), dtype)


class Variable:
    def __init__(self, initial: Word) -> None:
        self._code = initial.code
        self._like = initial
        self.pointer = self._code.reserve(initial.type)
        self.set(initial)

    def get(self) -> Word:
        return self._code.load(self.pointer, self._like.type)

    def set(self, value: Word | int) -> None:
        self._code.store(self.pointer, self._like.like(value))


class Code:
    """One function being written."""

    def __init__(
        self, module: ir.Module, name: str, arguments: Sequence[ir.Type], result: ir.Type = VOID
    ) -> None:
        self.module = module
        self.function = ir.Function(module, ir.FunctionType(result, arguments), name)
        # Left alone, LLVM keeps to 32 bytes on Intel. llvmlite's `add` knows no such attributes.
        for attribute in '"prefer-vector-width"="512"', '"min-legal-vector-width"="512"':
            set.add(self.function.attributes, attribute)
        self.function.attributes.add("nounwind")
        self.arguments = [Word(self, argument) for argument in self.function.args]
        self._entry = ir.IRBuilder(self.block())
        self.builder = ir.IRBuilder(self.block())
        self._entry.position_before(self._entry.branch(self.builder.block))

    def block(self) -> ir.Block:
        return self.function.append_basic_block()

    def constant(self, value: Any, llvm_type: ir.Type = I64) -> Word:
        """A number as a word, or a list of them as a vector."""
        if isinstance(value, list):
            return Word(self, ir.Constant(ir.VectorType(llvm_type, len(value)), value))
        element = llvm_type.element if isinstance(llvm_type, ir.VectorType) else llvm_type
        if isinstance(element, ir.IntType):
            value = int(value) % 2**element.width
        if element is not llvm_type:
            value = [value] * llvm_type.count if value else None
        return Word(self, ir.Constant(llvm_type, value))

    def data(self, content: ir.Constant) -> Word:
        """The address of something that never changes."""
        variable = ir.GlobalVariable(self.module, content.type, f"t{len(self.module.globals)}")
        variable.initializer = content
        variable.global_constant = True
        variable.linkage = "private"
        variable.align = 16
        variable.type = POINTER
        return Word(self, variable)

    def reserve(self, llvm_type: ir.Type) -> Word:
        slot = self._entry.alloca(llvm_type)
        slot.type = POINTER
        return Word(self, slot)

    def on_the_stack(self, dtype: DTypeLike) -> Memory:
        words = -(-np.dtype(dtype).itemsize // 8)
        return Memory(self.reserve(ir.ArrayType(I64, words)), dtype)

    def offset(self, pointer: Word, index: Word | int, llvm_type: ir.Type = I8) -> Word:
        steps = index.value if isinstance(index, Word) else I64(index)
        return Word(self, self.builder.gep(pointer.value, [steps], True, source_etype=llvm_type))

    def load(self, pointer: Word, llvm_type: ir.Type) -> Word:
        return Word(
            self, self.builder.load(pointer.value, typ=llvm_type, align=_alignment(llvm_type))
        )

    def store(self, pointer: Word, word: Word) -> None:
        self.builder.store(word.value, pointer.value, align=_alignment(word.type))

    def call(self, name: str, result: ir.Type, *arguments: Word) -> Word:
        function = self.module.globals.get(name) or ir.Function(
            self.module, ir.FunctionType(result, [argument.type for argument in arguments]), name
        )
        return Word(self, self.builder.call(function, [argument.value for argument in arguments]))

    def call_address(self, address: Memory, *arguments: Word, result: ir.Type = VOID) -> Word:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = self.builder.inttoptr(address.get().value, signature.as_pointer())
        return Word(self, self.builder.call(function, [argument.value for argument in arguments]))

    def when(self, condition: Word, likely: bool | None = None) -> Branch:
        """A `with` block that runs if the word is not zero."""
        branch: Branch = self.builder.if_then(condition.ne(0).value, likely)
        return branch

    def either(self, condition: Word) -> AbstractContextManager[tuple[Branch, Branch]]:
        """`with code.either(c) as (then, otherwise)`, and a `with` block for each."""
        branches: AbstractContextManager[tuple[Branch, Branch]]
        branches = self.builder.if_else(condition.ne(0).value)
        return branches

    @contextlib.contextmanager
    def repeat(self, condition: Callable[[], Word]) -> Iterator[None]:
        test = self.block()
        body = self.block()
        end = self.block()
        self.builder.branch(test)
        self.builder.position_at_end(test)
        self.builder.cbranch(condition().ne(0).value, body, end)
        self.builder.position_at_end(body)
        yield
        self.latch = self.builder.branch(test)
        self.builder.position_at_end(end)

    def loop(
        self, start: Operand, stop: Operand, step: Word | int = 1, unroll: int = 1
    ) -> Iterator[Word]:
        """`for index in code.loop(...)`. With `unroll`, the body is written that many times."""
        index = Variable(self.constant(0).like(start))
        with self.repeat(lambda: index.get() < stop):
            first = index.get()
            yield from (first + step * copy for copy in range(unroll))
            index.set(first + step * unroll)

    def each_bit(self, bits: Word) -> Iterator[Word]:
        """`for index in code.each_bit(mask)`."""
        rest = Variable(bits)
        with self.repeat(rest.get):
            left = rest.get()
            rest.set(left & left - 1)
            yield left.lowest_index().to(I64)


def as_bytes(array: NDArray[np.generic]) -> ir.Constant:
    return ir.Constant(ir.ArrayType(I8, array.nbytes), bytearray(array.tobytes()))


def _alignment(llvm_type: ir.Type) -> int:
    element = llvm_type.element if isinstance(llvm_type, ir.VectorType) else llvm_type
    return min(8, max(1, getattr(element, "width", 64) // 8))
