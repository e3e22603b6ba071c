"""A strategy's notes and View, as Python's functions get them and as numba's do."""

import numbers
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from strategies import View


class Notes(list[int]):
    """A list that keeps its length, and holds whole numbers only."""

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            self._keep_length()
        if not isinstance(value, numbers.Integral) and type(value).__name__ != "bool":
            raise TypeError(f"notes hold whole numbers only, not {value!r}")
        super().__setitem__(index, int(value))

    def _keep_length(self, *arguments: object, **options: object) -> NoReturn:
        raise TypeError("notes keep their length and order; assign to one, as in notes[0] = 7")

    append = extend = insert = pop = remove = clear = sort = reverse = _keep_length
    __delitem__ = __iadd__ = __imul__ = _keep_length


def numba_view(view: View) -> View:
    """The View as numba takes it: `seen_at` is an array, of one type on a table of any size."""
    times: Any = np.array(view.seen_at, np.int64)
    times.flags.writeable = False
    return view._replace(seen_at=times)


def numba_notes(count: int) -> NDArray[np.int64]:
    return np.zeros(count, np.int64)
