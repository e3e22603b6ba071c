"""Have numba compile a user's function behind one plain signature, which the kernel can call."""

import contextlib
import functools
from collections.abc import Iterator, Sequence

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.ccallback import CFunc
from numba.core.dispatcher import Dispatcher
from numba.core.types import Type as NumbaType
from numba.core.typing import Signature
from numba.extending import intrinsic, overload

import strategies.numba_cards  # noqa: F401
from bench.game.arguments import numba_notes, numba_view
from bench.kernel.calling.numba_store import Store, only_stored
from bench.kernel.seats import Callee
from groundwork.rules import Rules
from strategies import Spec, View

_WORDS = types.CPointer(types.int64)
_SIGNATURE = types.int64(_WORDS, _WORDS, _WORDS)
"""From the addresses of the View, the arguments and the notes, to the answer; or to 0."""


def load_callees(spec: Spec, rules: Rules, may_compile: bool) -> bool:
    """Whether both functions are ready. Code that numba refuses is a fault in its first game."""
    functions = spec.strategy.first, spec.strategy.second
    with contextlib.suppress(Exception), contextlib.nullcontext() if may_compile else only_stored():
        return all(callee_of(function, spec, rules) for function in functions)
    return False


def callee_of(function: Dispatcher, spec: Spec, rules: Rules) -> Callee:
    arguments = tuple(map(numba.typeof, spec.arguments(rules.pairs)))
    notes = (numba.typeof(numba_notes(1)),) if spec.strategy.notes else ()
    return _compile(function, rules.players, types.Tuple(arguments), types.Tuple(notes))


@functools.lru_cache(maxsize=256)
def _compile(
    function: Dispatcher, players: int, arguments_type: NumbaType, notes_type: NumbaType
) -> Callee:
    view_type = numba.typeof(numba_view(View(scores=(0,) * players)))

    def ask(view: object, arguments: object, notes: object) -> object:
        rest = _unpack(arguments, arguments_type) + _unpack(notes, notes_type)
        given = (_unpack(view, view_type),) + rest  # noqa: RUF005 (numba cannot read a * here)
        try:
            return _as_cards(function(*given))
        except Exception:
            return 0

    compiled = CFunc(ask, (_SIGNATURE.args, _SIGNATURE.return_type), locals={}, options={})
    store = compiled._cache = Store(function, repr((view_type, arguments_type, notes_type)))
    compiled.compile()
    code = store.stored or compiled.inspect_llvm().encode()
    return Callee(compiled.address, b"_random_state" in code, compiled)


def _as_cards(answer: object) -> object:
    """In numba's code: the answer as an int64, or 0 if it is no set of cards."""
    raise NotImplementedError


def _as_cards_by_type(answer: object) -> object:
    if isinstance(answer, types.Optional) and isinstance(answer.type, types.Integer):
        return lambda answer: 0 if answer is None else _as_cards(answer | answer)
    if isinstance(answer, types.Integer) and answer.signed:
        return lambda answer: np.int64(answer)
    if isinstance(answer, types.Integer):  # its top bit is no PASS
        return lambda answer: np.int64(answer) & (2**63 - 1)
    return lambda answer: 0


overload(_as_cards, strict=False)(_as_cards_by_type)


def _unpack_words(typing_context: object, words: NumbaType, wanted: NumbaType) -> object:
    """A tuple of the `wanted` type, from words that are laid out as by `arguments.pack`."""
    tuple_type = wanted.instance_type

    def write(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, given: Sequence[ir.Value]
    ) -> ir.Value:
        indices = (context.get_constant(types.int64, index) for index in range(2**16))
        unread = (builder.load(builder.gep(given[0], [index])) for index in indices)
        return _read(context, builder, tuple_type, unread)

    return tuple_type(words, wanted), write


def _read(
    context: BaseContext, builder: ir.IRBuilder, item_type: NumbaType, unread: Iterator[ir.Value]
) -> ir.Value:
    if isinstance(item_type, types.BaseTuple):
        items = [_read(context, builder, part, unread) for part in item_type]
        return context.make_tuple(builder, item_type, items)
    word = next(unread)
    if isinstance(item_type, types.Float):
        return builder.bitcast(word, context.get_value_type(item_type))
    if not isinstance(item_type, types.Array):
        return context.cast(builder, word, types.int64, item_type)
    shape = [next(unread) for _ in range(item_type.ndim)]
    item_bytes = context.get_abi_sizeof(context.get_data_type(item_type.dtype))
    strides = [context.get_constant(types.intp, item_bytes)]
    for size in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    array = context.make_array(item_type)(context, builder)
    data = builder.inttoptr(word, array.data.type)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=item_bytes, meminfo=None
    )
    return array._getvalue()


_unpack = intrinsic(_unpack_words)
