"""Tell whether code may depend on the hashes of strings, which differ from process to process."""

import dis
import itertools
import numbers
import sys
from types import CodeType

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
