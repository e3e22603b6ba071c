"""A Python function and its arguments, laid out for the kernel to call with no step between."""

from collections.abc import Callable

import numpy as np

from strategies import View

CALLEE = np.dtype(
    [
        ("view_type", "i8"),
        ("int_type", "i8"),
        ("function", "i8"),
        ("settle", "i8"),
        ("settles_all", "i8"),
        ("count", "i8"),  # of the function's arguments, which start at `view`
        ("answer", "i8"),  # the two arguments of `settle` start here
        ("view", "i8"),
    ]
)


class PythonCallee:
    """`settle` turns an answer into an offer. The kernel does that for an `int` with a card."""

    def __init__(
        self,
        function: Callable[..., object],
        arguments: tuple[object, ...],
        settle: Callable[[object, View], int],
    ) -> None:
        self._held = [function, settle, *arguments]
        header = id(View), id(int), id(function), id(settle), 0, 1 + len(arguments), 0, 0
        self._words = np.array([*header, *map(id, arguments)], np.int64)
        self._fields = self._words[: len(header)].view(CALLEE)
        self.address: int = self._words.ctypes.data

    def settle_all(self, is_wanted: bool) -> None:
        self._fields["settles_all"] = is_wanted

    def replace_last_argument(self, argument: object) -> None:
        self._held[-1] = argument
        self._words[-1] = id(argument)
