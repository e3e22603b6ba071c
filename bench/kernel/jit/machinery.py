"""The numba machinery: decorators, and the few operations that plain numba cannot express."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic

from bench.kernel.lanes.layout import LANES, STATE, State

Function = TypeVar("Function", bound=Callable[..., Any])
STATE_TYPE = numba.from_dtype(STATE)
I8, I32, I64 = (ir.IntType(bits) for bits in (8, 32, 64))
# For a literal 0, numba would compile a second copy of the function that it is passed to.
ZERO: Any = np.int64(0)
# Nothing calls these functions from Python, and leaving out the wrappers compiles faster.
NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a piece of the kernel, to be inlined into its caller."""
    options = {"forceinline": True, "boundscheck": False, "error_model": "numpy", "_nrt": False}
    return cast(Function, numba.njit(**options, **NO_WRAPPERS)(function))


def sequence(function: Function) -> Function:
    """A piece that mostly calls others. numba pastes it in, and so compiles those only once."""
    return cast(Function, numba.njit(inline="always")(function))


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function by the LLVM instructions that it becomes."""
    return cast(Callable[..., Any], _intrinsic(function))


def array_data(context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    return context.make_array(array_type)(context, builder, array).data


def splat(builder: Any, value: Any, width: int) -> Any:
    """A vector with `value` in every element."""
    empty = ir.Constant(ir.VectorType(value.type, width), None)
    zeros = ir.Constant(ir.VectorType(I32, width), None)
    return builder.shuffle_vector(builder.insert_element(empty, value, I32(0)), empty, zeros)


@intrinsic
def pointer(typing: Any, address: Any, dtype: Any) -> Any:
    """An address as a pointer to numbers of a numpy type, which can be indexed."""
    result = types.CPointer(dtype.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(result))

    return result(types.int64, dtype), emit


@intrinsic
def as_halves(typing: Any, words: Any) -> Any:
    """An array of 64-bit words as a pointer to their halves, the low one first."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(array_data(context, builder, words, args[0]), I32.as_pointer())

    return types.CPointer(types.uint32)(words), emit


@intrinsic
def call(typing: Any, address: Any, *arguments: Any) -> Any:
    """Call compiled code by its address, so that the engine compiles once for all strategies."""
    packed = types.StarArgTuple.from_types([types.unliteral(each) for each in arguments])

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = cgutils.unpack_tuple(builder, args[1])
        function = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(builder.inttoptr(args[0], function.as_pointer()), values)
        return context.get_dummy_value()

    return types.none(types.int64, packed), emit


@intrinsic
def above(typing: Any, array: Any, bound: Any) -> Any:
    """The set of the indices at which an array of 64 signed integers exceeds `bound`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(args[1].type, 64)
        data = builder.bitcast(array_data(context, builder, array, args[0]), vector.as_pointer())
        exceeds = builder.icmp_signed(">", builder.load(data, align=1), splat(builder, args[1], 64))
        return builder.bitcast(exceeds, I64)

    return types.int64(array, array.dtype), emit


@intrinsic
def wide_product(typing: Any, left: Any, right: Any) -> Any:
    """The high and the low word of the product of two unsigned words."""
    result = types.UniTuple(types.uint64, 2)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(factor, wide) for factor in args))
        words = builder.trunc(builder.lshr(product, wide(64)), I64), builder.trunc(product, I64)
        return context.make_tuple(builder, result, words)

    return result(types.uint64, types.uint64), emit


@intrinsic
def popcount(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, args: builder.ctpop(args[0])


@intrinsic
def lowest_index(typing: Any, bits: Any) -> Any:
    """The index of the lowest bit of a non-empty set."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.true_bit)

    return types.int64(types.int64), emit


@intrinsic
def select(typing: Any, condition: Any, then: Any, otherwise: Any) -> Any:
    """`then if condition else otherwise`, in the type of `then`, with both always evaluated.

    A branch would let LLVM move loads and stores under it, and masked ones are slow.
    """
    result = types.unliteral(then)
    return result(types.boolean, result, result), lambda _, builder, __, args: builder.select(*args)


@intrinsic
def use_widest_vectors(typing: Any) -> Any:
    """For the calling function. Left alone, LLVM keeps to 32 bytes on Intel's processors."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # llvmlite's own `add` knows no attribute that has a value.
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')
        return context.get_dummy_value()

    return types.none(), emit


@sequence
def lanes(state: State) -> range:
    """Every lane. Given a constant, LLVM would unroll short loops before it vectorises them."""
    use_widest_vectors()
    return range(state.lanes & LANES)


@kernel
def bit(position: int) -> int:
    """The set of one position."""
    return 1 << position
