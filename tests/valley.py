"""A strategy of four parameters whose best score against `memory` is known: that of `memory`.

It blunders the more often the further its parameters are from (0.3, 7.5, 3, 12).
"""

from strategies import Strategy

BEST_SCORE = 0.5


def distance(a, b, c, d):
    x = a - 0.3
    y = (b - 7.5) / 10
    return (x + y) ** 2 + 3 * (x - y) ** 2 + ((c - 3) / 7) ** 2 + abs(d - 12) / 40


def first(view, a, b, c, d):
    return view.pairs or view.unseen


def second(view, a, b, c, d):
    blunders = view.coin < 0.5 * distance(a, b, c, d)
    return view.table if blunders else view.match or view.unseen


valley = Strategy("valley", first, second, params={"a": 0.0, "b": 0.0, "c": 0, "d": 0})
