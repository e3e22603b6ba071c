"""Tell whether code may depend on the hashes of strings, which differ from process to process."""

import dis
import itertools
import numbers
import sys
from collections.abc import Iterable
from types import CodeType, FunctionType

from strategies.source_text import code_objects

FIXED_HASHES = {"PYTHONHASHSEED": "0"}
"""For the environment of every process in which a user's code plays."""
_MAKE_SETS = {"set", "frozenset", "hash", "__hash__", "keys"}  # `a.keys() - b` is a set


def hashes_are_fixed() -> bool:
    return not sys.flags.hash_randomization


def hashes_alike_everywhere(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(hashes_alike_everywhere, value))
    return isinstance(value, numbers.Number)


def uses_hashes(outer: CodeType) -> bool:
    for code in code_objects(outer):
        if _MAKE_SETS.intersection(code.co_names):
            return True
        for step, following in itertools.pairwise(dis.get_instructions(code)):
            is_constant_set = isinstance(step.argval, frozenset)
            if step.opname == "BUILD_SET" or (is_constant_set and following.opname == "GET_ITER"):
                return True
    return False


def sets_only_searched(functions: Iterable[FunctionType]) -> set[int]:
    """The ids of the global and constant sets that only follow `in`, so their order is unseen."""
    searched: set[int] = set()
    used: set[int] = set()
    for function in functions:
        for code in code_objects(function.__code__):
            for step, following in itertools.pairwise(dis.get_instructions(code)):
                is_global = step.opname == "LOAD_GLOBAL"
                value = function.__globals__.get(step.argval) if is_global else step.argval
                if isinstance(value, set | frozenset):
                    (searched if following.opname == "CONTAINS_OP" else used).add(id(value))
    return searched - used
