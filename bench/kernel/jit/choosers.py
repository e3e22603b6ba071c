"""Wrap a strategy's two functions in loops over the lanes.

A View is built from the state for every call. Once the strategy is inlined, LLVM drops the
fields that it does not read, and turns a simple strategy's branches into vector selects.

`turns` says whose lanes a loop answers for: 1 or 2, or 3 for both in a mirror. Player 2's loop
writes the second row of `offers`, and any other the first.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from bench.game.chance import Stream
from bench.game.rules import Rules
from bench.kernel.jit.machinery import I64, ZERO, bit, intrinsic, kernel, select, use_widest_vectors
from bench.kernel.lanes.dealing import U64, mix, stream_offset
from bench.kernel.lanes.layout import LANES, State
from strategies import PASS, View

_COIN = stream_offset(Stream.COIN)
_CARDS = 2**62 - 1  # drops NOWHERE, and tells LLVM that a set cannot be PASS
_COLUMNS = Rules.columns
VIEW_TYPE = numba.typeof(View())
Chooser = Callable[[State, int, int], None]


@kernel
def view_of(state: State, lane: int, face_up: int, mate: int) -> View:
    """The mover's View. `face_up` and its `mate` are empty sets before the first card."""
    known, hinted = state.known[lane] & _CARDS, state.hinted[lane]
    table, singles = state.table[lane] & _CARDS & ~face_up, known & ~hinted
    return View(
        table=table,
        unseen=table & ~known,
        singles=singles & ~face_up,
        pairs=known & hinted & ~face_up,
        match=known & mate,
        face_up=face_up,
        face_up_was_unseen=face_up & ~known != 0,
        last_guess=(bit(state.last[0, lane]) | bit(state.last[1, lane])) & _CARDS,
        my_last_guess=(bit(state.my_last[0, lane]) | bit(state.my_last[1, lane])) & _CARDS,
        my_score=state.my_score[lane] + 0,  # adding widens the byte to a signed integer
        their_score=state.their_score[lane] + 0,
        columns=_COLUMNS,
        can_pass=singles & (singles - 1) != 0,
        opponent_passed=state.passed[lane] != 0,
        coin=float(mix(state.clock[lane] + _COIN) >> U64(11)) * 2.0**-53,
    )


def first_chooser(function: Any, argument_types: list[Any]) -> Chooser:
    answer, unpack = _guarded(function, argument_types), _unpacker(argument_types)

    def choose_first(state: State, turns: int, address: int) -> None:
        """Writes `offers`: cards on the table, or for a legal pass the singles and the sign bit."""
        use_widest_vectors()
        arguments = unpack(address)
        for lane in range(LANES):
            view = view_of(state, lane, ZERO, ZERO)
            cards = answer(view, arguments) if state.turn[lane] & turns else 0
            passes = (cards == PASS) & view.can_pass
            state.offers[~turns & 1, lane] = select(passes, view.singles | PASS, cards & view.table)

    return choose_first


def second_chooser(function: Any, argument_types: list[Any]) -> Chooser:
    answer, unpack = _guarded(function, argument_types), _unpacker(argument_types)

    def choose_second(state: State, turns: int, address: int) -> None:
        """Writes `offers`: cards on the table."""
        use_widest_vectors()
        arguments = unpack(address)
        for lane in range(LANES):
            view = view_of(state, lane, state.face_up[lane], state.mate[lane])
            cards = answer(view, arguments) if state.asked[lane] & turns else 0
            state.offers[~turns & 1, lane] = cards & view.table

    return choose_second


def _guarded(function: Any, argument_types: list[Any]) -> Callable[..., int]:
    """Call the strategy. An exception, or an answer that is no integer, gives the empty set.

    That is a fault, and the reference engine then replays the game to say what went wrong.
    """
    given = (VIEW_TYPE, *argument_types)
    signature = numba.typeof(function).get_call_type(function.typingctx, given, {})
    compiled = function.overloads[signature.args]

    @intrinsic
    def answer(typing: Any, view: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
            values = [args[0], *cgutils.unpack_tuple(builder, args[1])]
            values += [context.get_dummy_value()] * (len(signature.args) - len(values))
            context.add_linking_libs([compiled.library])
            status, result = context.call_internal_no_propagate(
                builder, compiled.fndesc, signature, values
            )
            valid = builder.not_(builder.or_(status.is_error, status.is_none))
            kind = signature.return_type
            kind = kind.type if isinstance(kind, types.Optional) else kind
            if not isinstance(kind, types.Integer):
                return I64(0)
            return builder.select(valid, context.cast(builder, result, kind, types.int64), I64(0))

        return types.int64(view, arguments), emit

    return answer


def _unpacker(argument_types: list[Any]) -> Callable[[int], tuple[Any, ...]]:
    """Read the strategy's arguments from the 64-bit words that `engine.pack_arguments` wrote."""
    result = types.Tuple(argument_types)

    @intrinsic
    def unpack(typing: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            start, offsets = builder.inttoptr(args[0], I64.as_pointer()), iter(range(2**16))

            def next_word() -> Any:
                return builder.load(builder.gep(start, [I64(next(offsets))]))

            def next_argument(kind: Any) -> Any:
                if not isinstance(kind, types.Array):
                    return builder.bitcast(next_word(), context.get_value_type(kind))
                array = context.make_array(kind)(context, builder)
                return populate_array(
                    array,
                    data=builder.inttoptr(next_word(), array.data.type),
                    shape=[next_word() for _ in range(kind.ndim)],
                    strides=[next_word() for _ in range(kind.ndim)],
                    itemsize=context.get_abi_sizeof(context.get_data_type(kind.dtype)),
                    meminfo=None,
                )._getvalue()

            return context.make_tuple(builder, result, [next_argument(k) for k in argument_types])

        return result(types.int64), emit

    return unpack
