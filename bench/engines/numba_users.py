"""Find the strategies that run numba's code, and see that they can."""

import sys
from collections.abc import Iterable
from typing import Any

from bench.errors import InputError
from groundwork.messages import Option
from groundwork.rules import Rules
from strategies import BUILT_IN, Spec, Strategy
from strategies.fingerprints.reach import Reach
from strategies.origins import is_njit

MOST_PAIRS = 31


def prepare_numba_users(candidates: Iterable[Strategy]) -> set[Strategy]:
    """Prepare and return the strategies that may run numba's code, if only in a helper."""
    if "numba" not in sys.modules:
        return set()
    found = {
        strategy: objects
        for strategy in set(candidates).difference(BUILT_IN)
        if (objects := Reach([strategy.first, strategy.second]).numba_objects)
    }
    for objects in found.values():
        import strategies.numba_cards  # noqa: F401

        for function in filter(is_njit, objects):
            if function.py_func.__module__ not in sys.modules:
                _do_without_a_module(function)
    for strategy in found:
        for function in filter(is_njit, (strategy.first, strategy.second)):
            _keep_what_is_compiled(function)
    return set(found)


def _do_without_a_module(function: Any) -> None:
    """Let numba compile a function of a loaded file.

    A loaded file is not in sys.modules, where numba seeks it for recursion and `cache=True`.
    """
    from numba.core.caching import NullCache

    function.py_func.__module__ = None
    function._cache = NullCache()


def _keep_what_is_compiled(function: Any) -> None:
    from bench.kernel.calling.numba_store import Store

    function._cache = Store(function)


def check_fits_numba(spec: Spec, rules: Rules) -> None:
    if not spec.strategy.is_numba:
        return
    limit = f"{spec.strategy.name} is @numba.njit, whose whole numbers have 64 bits"
    remedy = "or remove @numba.njit from `first` and `second`"
    if rules.pairs > MOST_PAIRS:
        raise InputError(
            f"{limit}: enough for a set of cards on a table of {MOST_PAIRS} pairs, but not of "
            f"{rules.pairs}. Give a smaller " + Option("pairs") + f", {remedy}."
        )
    arguments = spec.arguments(rules.pairs)
    if any(isinstance(value, int) and value.bit_length() > 63 for value in arguments):
        raise InputError(f"{limit}: too few for {spec.label}. Give smaller numbers, {remedy}.")
