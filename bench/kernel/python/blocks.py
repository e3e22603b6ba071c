"""A function's bytecode as numba reads it: blocks of simple statements, in an order to follow."""

import dis
import functools
import warnings
from types import CellType, CodeType, FunctionType
from typing import Any, NamedTuple

from numba.core import analysis, bytecode, interpreter, ir

from bench.kernel.python.sequences import STATE
from bench.kernel.python.shapes import Refusal

GENERATOR = "<genexpr>"
_NOT_COMPILED = {
    "STORE_GLOBAL": STATE,
    "STORE_ATTR": STATE,
    "DELETE_GLOBAL": STATE,
    "IMPORT_NAME": "it cannot import inside a function; move the import to the top of the file",
    "YIELD_VALUE": "it has no `yield`; build a list and return that",
    "SET_ADD": "it has no { } around a loop; write set([ ])",
    "UNPACK_EX": "it has no * before an =; use a slice",
    "BEFORE_WITH": "it has no `with`",
    "DELETE_FAST": "it has no `del` of a name, and no `except ... as`",
}


class Blocks(NamedTuple):
    statements: dict[int, list[Any]]
    """By label. Each block comes after all that jump to it, but for the ends of loops."""
    live: dict[int, list[str]]
    """The variables that may be read, from the start of each block on."""
    loops: set[int]
    borrowed: set[str]
    """Variables that a comprehension saves and restores, bound or not."""


class _Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def _remove_unused_temporaries(self) -> None:
        """numba's own also merges a temporary into a variable, which loses the value of a `:=`."""
        unused = self.assigner.unused_dests
        self.current_block.body = [
            each
            for each in self.current_block.body
            if not (isinstance(each, ir.Assign) and each.target.name in unused)
        ]


@functools.lru_cache(maxsize=4096)
def read_blocks(code: CodeType, filename: str) -> Blocks:
    """Equal code may come from two files, so `filename` is part of the cache's key."""
    instructions = list(dis.get_instructions(code))
    for each in instructions:
        outer = each.opname == "STORE_DEREF" and each.argval in code.co_freevars
        in_expression = each.opname == "YIELD_VALUE" and code.co_name == GENERATOR
        if outer or (each.opname in _NOT_COMPILED and not in_expression):
            refusal = Refusal(_NOT_COMPILED.get(each.opname, STATE))
            refusal.place = filename, getattr(each.positions, "lineno", 0) or code.co_firstlineno
            raise refusal
    # Names are looked up later, so numba is given none.
    bare = FunctionType(
        code, {"__name__": "bare"}, closure=tuple(CellType(0) for _ in code.co_freevars)
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            identity = bytecode.FunctionIdentity.from_function(bare)
            blocks = _Interpreter(identity).interpret(bytecode.ByteCode(identity)).blocks
    except Exception as error:
        refusal = Refusal("numba cannot read a construct of this function; write it more plainly")
        refusal.place = filename, getattr(getattr(error, "loc", None), "line", code.co_firstlineno)
        raise refusal from None
    uses = analysis.compute_use_defs(blocks)
    order = _in_order(blocks, min(blocks), set())
    return Blocks(
        {label: blocks[label].body for label in order},
        _live(blocks, uses),
        {
            target
            for label in order
            for target in blocks[label].terminator.get_targets()
            if order.index(target) <= order.index(label)
        },
        {each.argval for each in instructions if each.opname == "LOAD_FAST_AND_CLEAR"},
    )


def _in_order(blocks: dict[int, Any], label: int, seen: set[int]) -> list[int]:
    """Reverse postorder."""
    seen.add(label)
    later: list[int] = []
    for target in sorted(blocks[label].terminator.get_targets(), reverse=True):
        if target not in seen:
            later = _in_order(blocks, target, seen) + later
    return [label, *later]


def _live(blocks: dict[int, Any], uses: Any) -> dict[int, list[str]]:
    """numba's own map leaves out a variable where it cannot be bound; here that must show."""
    live, changed = {label: set(uses.usemap[label]) for label in blocks}, True
    while changed:
        changed = False
        for label, block in blocks.items():
            later = set().union(*(live[target] for target in block.terminator.get_targets()))
            if fresh := later - uses.defmap[label] - live[label]:
                live[label], changed = live[label] | fresh, True
    return {label: sorted(names) for label, names in live.items()}


def reads(statement: Any, name: str) -> bool:
    source = statement.value if isinstance(statement, ir.Assign) else statement
    variables = [source] if isinstance(source, ir.Var) else getattr(source, "list_vars", list)()
    return any(each.name == name for each in variables)
