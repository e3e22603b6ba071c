"""What a strategy of `@numba.njit` functions is given, in place of what numba has no type for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from strategies import View


def numba_view(view: View) -> View:
    """The View as numba takes it: `seen_at` is an array, of one type on a table of any size."""
    times: Any = np.array(view.seen_at, np.int64)
    times.flags.writeable = False
    return view._replace(seen_at=times)


def numba_notes(count: int) -> NDArray[np.int64]:
    return np.zeros(count, np.int64)
