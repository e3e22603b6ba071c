"""The card helpers for `@numba.njit` code, where a set is a 64-bit integer.

numba imports this before it first compiles, through an entry point of the package.
"""

from collections.abc import Callable

import numpy as np
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from strategies import cards as helpers
from strategies.view import Cards, View, count, lowest

_PLACES = 63  # the last bit is the sign


def register() -> None:
    """Do nothing: importing this module has registered the card helpers with numba."""


def _stands_for(
    helper: Callable[..., object],
) -> Callable[[Callable[..., object]], Callable[..., object]]:
    """A decorator by which numba compiles a function wherever `helper` is called."""

    def decorate(function: Callable[..., object]) -> Callable[..., object]:
        overload(helper, strict=False)(lambda *_, **__: function)
        return function

    return decorate


def _count_bits(typing_context: object, number: object) -> object:
    return types.int64(types.int64), lambda _, builder, __, given: builder.ctpop(given[0])


def _whole_number(typing_context: object, number: object) -> object:
    """A number as an int64. Like `operator.index`, it takes no float."""
    if isinstance(number, types.Integer | types.Boolean):
        return types.int64(types.int64), lambda _, __, ___, given: given[0]
    return None


_bit_count = intrinsic(_count_bits)
_index = intrinsic(_whole_number)
register_jitable(lowest)


@_stands_for(count)
def _count(cards: Cards) -> object:
    return _bit_count(_index(abs(cards)))


@_stands_for(helpers.each)
def _each(cards: Cards) -> list[Cards]:
    rest = _index(cards)
    if rest < 0:
        raise ValueError("this set has no end, as ~ makes it; write each(cards & view.table)")
    found = [0] * count(rest)
    for index in range(len(found)):
        found[index] = lowest(rest)
        rest &= rest - 1
    return found


@_stands_for(helpers.at)
def _at(position: int) -> object:
    if position < 0:
        raise ValueError("positions count from 0, so there is no card at a negative one")
    return 1 << _index(position) if position < _PLACES else 0


@_stands_for(helpers.position)
def _position(card: Cards) -> int:
    if card <= 0 or count(card) != 1:
        raise ValueError("position() takes a set of exactly one card, such as each() gives")
    return count(_index(card) - 1)


@_stands_for(helpers.neighbours)
def _neighbours(view: View, cards: Cards) -> object:
    chosen = _index(cards)
    left_edge = 0
    for place in range(0, _PLACES, view.columns):
        left_edge |= 1 << place
    beside = (chosen << 1) & ~left_edge | (chosen & ~left_edge) >> 1
    row = min(view.columns, _PLACES)  # the machine has no longer shifts
    return view.table & (beside | chosen << row | chosen >> row)


@_stands_for(helpers.seen_at_an_end)
def _seen_at_an_end(view: View, cards: Cards, last: bool) -> Cards:
    rest = _index(cards) & (view.singles | view.pairs)
    found = 0
    found_time = np.int64(0)
    while rest:
        card = lowest(rest)
        time = view.seen_at[count(card - 1)]
        if not found or (time > found_time if last else time < found_time):
            found = card
            found_time = np.int64(time)
        rest ^= card
    return found


register_jitable(helpers.newest)
register_jitable(helpers.oldest)
