"""A strategy's parameters, lookup and answer, in the forms that machine code takes."""

import numbers
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from strategies import PASS, View

AddressOf = Callable[[NDArray[np.generic]], int]
"""Where the machine code finds an array."""


def address_here(array: NDArray[np.generic]) -> int:
    return array.ctypes.data


def widened(array: NDArray[np.generic]) -> NDArray[np.generic]:
    """An array as vectors can gather it: in the machine's byte order, with 4 or 8 bytes an item."""
    if array.dtype.kind == "f":
        return np.ascontiguousarray(array, np.float64)
    return np.ascontiguousarray(
        array.astype(np.int32 if np.can_cast(array.dtype, np.int32) else np.int64)
    )


def pack(arguments: tuple[Any, ...], address_of: AddressOf = address_here) -> NDArray[np.int64]:
    """A word for each parameter; for a lookup, its address and its shape."""
    words: list[int] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            words += [address_of(argument), *argument.shape]
        elif isinstance(argument, float):
            words += struct.unpack("q", struct.pack("d", argument))
        else:
            words.append(argument)
    return np.array(words, np.int64)


def offer_of(answer: object, view: View, card: int, top_bit: int) -> int:
    """The cards to pick from; for a pass, the singles less 2 ** top_bit; 0 for a fault."""
    if isinstance(answer, bool) or not isinstance(answer, int | numbers.Integral):
        return 0
    cards = int(answer)
    if cards == PASS:
        return view.singles - (1 << top_bit) if card == 0 and view.can_pass else 0
    return cards & view.table
