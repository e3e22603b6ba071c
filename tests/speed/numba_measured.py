"""`memory`, for numba to compile."""

import numba

from strategies import Strategy


@numba.njit
def first(view):
    return view.pairs or view.unseen


@numba.njit
def second(view):
    return view.match or view.unseen


jitted = Strategy("jitted", first, second)
