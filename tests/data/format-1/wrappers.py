"""Strategies that reach built-in ones, and one of their own."""

from strategies import Strategy
from strategies.builtin.optimal import OPTIMAL, ZWICK_PATERSON
from strategies.builtin.simple import MEMORY, RANDOM, RANDOM_THEN_MEMORY, UNSEEN_FIRST


def first(view):
    return ALL[view.guesses % 4].first(view)


def second(view):
    return inner.second(view)


ALL = RANDOM, UNSEEN_FIRST, RANDOM_THEN_MEMORY, MEMORY, ZWICK_PATERSON, OPTIMAL
inner = Strategy("inner", MEMORY.first, MEMORY.second)
wrapper = Strategy("wrapper", first, second)
