"""A function's bytecode as numba reads it: blocks of simple statements, in an order to follow."""

import dis
import functools
import inspect
import warnings
from types import CellType, CodeType, FunctionType
from typing import NamedTuple

from numba.core import analysis, bytecode, interpreter, ir

from bench.kernel.python.values.lists import STATE

GENERATOR = "<genexpr>"
INSTRUCTIONS = frozenset(
    [
        "RESUME",
        "NOP",
        "NOT_TAKEN",
        "EXTENDED_ARG",
        "COPY",
        "SWAP",
        "POP_TOP",
        "PUSH_NULL",
        "LOAD_CONST",
        "LOAD_SMALL_INT",
        "LOAD_COMMON_CONSTANT",
        "LOAD_GLOBAL",
        "LOAD_ATTR",
        "LOAD_METHOD",
        "LOAD_FAST",
        "LOAD_FAST_CHECK",
        "LOAD_FAST_AND_CLEAR",
        "LOAD_FAST_LOAD_FAST",
        "LOAD_FAST_BORROW",
        "LOAD_FAST_BORROW_LOAD_FAST_BORROW",
        "STORE_FAST",
        "STORE_FAST_LOAD_FAST",
        "STORE_FAST_STORE_FAST",
        "MAKE_CELL",
        "COPY_FREE_VARS",
        "LOAD_CLOSURE",
        "LOAD_DEREF",
        "STORE_DEREF",
        "MAKE_FUNCTION",
        "SET_FUNCTION_ATTRIBUTE",
        "PRECALL",
        "KW_NAMES",
        "CALL",
        "CALL_KW",
        "RETURN_VALUE",
        "RETURN_CONST",
        "UNARY_NEGATIVE",
        "UNARY_POSITIVE",
        "UNARY_INVERT",
        "UNARY_NOT",
        "INTRINSIC_UNARY_POSITIVE",
        "TO_BOOL",
        "BINARY_OP",
        "COMPARE_OP",
        "IS_OP",
        "CONTAINS_OP",
        "BINARY_SUBSCR",
        "BINARY_SLICE",
        "BUILD_SLICE",
        "STORE_SUBSCR",
        "BUILD_TUPLE",
        "BUILD_LIST",
        "LIST_APPEND",
        "LIST_EXTEND",
        "BUILD_MAP",
        "BUILD_CONST_KEY_MAP",
        "MAP_ADD",
        "UNPACK_SEQUENCE",
        "GET_ITER",
        "FOR_ITER",
        "END_FOR",
        "POP_ITER",
        "RETURN_GENERATOR",
        "YIELD_VALUE",
        "INTRINSIC_STOPITERATION_ERROR",
        "INTRINSIC_LIST_TO_TUPLE",
        "LOAD_ASSERTION_ERROR",
        "RAISE_VARARGS",
        "RERAISE",
        "FORMAT_VALUE",
        "FORMAT_SIMPLE",
        "BUILD_STRING",
    ]
)
"""All that compile, but for jumps, in any of the tested versions. Text only serves a `raise`."""
_WHAT_IS_MISSING = {
    "IMPORT_NAME": "import inside a function; move it to the top of the file",
    "PUSH_EXC_INFO": "`try` or `with`",
    "BUILD_SET": "sets that a call builds; use a list",
    "UNPACK_EX": "* before an =",
    "CALL_FUNCTION_EX": "* or ** in a call",
    "STORE_SLICE": "assignment to a slice",
    "DELETE_SUBSCR": "`del`",
}


class Unreadable(Exception):
    """Why a function cannot be compiled, and at which line."""

    def __init__(self, reason: str, line: int | None) -> None:
        super().__init__(reason)
        self.line = line


class Blocks(NamedTuple):
    """A function, ready to be followed."""

    statements: dict[int, list[ir.Inst]]
    """By label. Each block comes after all that jump to it, but for the ends of loops."""
    live: dict[int, list[str]]
    """The variables that may be read, from the start of each block on."""
    loops: set[int]
    """The labels at which loops begin."""
    borrowed: set[str]
    """Variables that a comprehension saves and restores, bound or not."""


class _NoBuiltIn:
    pass


class _Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def op_LOAD_COMMON_CONSTANT(self, inst: bytecode.ByteCodeInst, res: str, idx: int) -> None:
        """From 3.14 on, `any(x for ...)` is a loop in place if `any` is the built-in one.

        That test is made to fail, which leaves the plain call of earlier versions.
        """
        if callable(dis._common_constants[idx]):  # type: ignore[attr-defined]
            self.store(ir.Const(_NoBuiltIn, self.loc), res)
        else:
            super().op_LOAD_COMMON_CONSTANT(inst, res, idx)

    def op_LIST_TO_TUPLE(self, inst: bytecode.ByteCodeInst, const_list: str, res: str) -> None:
        """It ends the loop in place of `tuple(x for ...)`. Anywhere else it is refused."""
        self.store(ir.Expr("refused", self.loc), res)

    def _inject_call(self, func: object, gv_name: str, res_name: str | None = None) -> None:
        """numba's marks of a `try`, which a comprehension has too. What would raise bails out."""
        if res_name:
            self.store(ir.Const(False, self.loc), res_name, redefine=True)

    def _remove_unused_temporaries(self) -> None:
        """numba's own also merges a temporary into a variable, which loses the value of a `:=`."""
        unused = self.assigner.unused_dests
        self.current_block.body = [
            statement
            for statement in self.current_block.body
            if not (isinstance(statement, ir.Assign) and statement.target.name in unused)
        ]


@functools.lru_cache(maxsize=4096)
def read_blocks(code: CodeType, filename: str) -> Blocks:
    """A function's blocks. Equal code may come from two files, so the cache has `filename` too."""
    instructions = list(dis.get_instructions(code))
    _check_instructions(code, instructions)
    # Names are looked up later, so numba is given none.
    bare = FunctionType(
        code, {"__name__": "bare"}, closure=tuple(CellType(0) for _ in code.co_freevars)
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            identity = bytecode.FunctionIdentity.from_function(bare)
            blocks = _Interpreter(identity).interpret(bytecode.ByteCode(identity)).blocks
    except Exception as error:
        line = getattr(getattr(error, "loc", None), "line", None)
        raise Unreadable("the compiler cannot read a construct of this function", line) from None
    order = _in_order(blocks, min(blocks), set())
    statements = {label: blocks[label].body for label in order}
    loops = {
        target
        for label in order
        for target in blocks[label].terminator.get_targets()
        if order.index(target) <= order.index(label)
    }
    borrowed = {
        instruction.argval
        for instruction in instructions
        if instruction.opname == "LOAD_FAST_AND_CLEAR"
    }
    return Blocks(statements, _live(blocks), loops, borrowed)


def _check_instructions(code: CodeType, instructions: list[dis.Instruction]) -> None:
    if code.co_flags & inspect.CO_GENERATOR and code.co_name != GENERATOR:
        raise Unreadable("the compiler has no `yield`; build a list and return that", None)
    line = code.co_firstlineno
    for instruction in instructions:
        line = getattr(instruction.positions, "lineno", None) or line
        name = instruction.opname
        if name == "CALL_INTRINSIC_1":
            name = instruction.argrepr
        is_nonlocal = name == "STORE_DEREF" and instruction.argval in code.co_freevars
        if is_nonlocal or name in ("STORE_GLOBAL", "STORE_ATTR"):
            raise Unreadable(STATE, line)
        if name not in INSTRUCTIONS and not name.startswith(("JUMP_", "POP_JUMP_")):
            missing = _WHAT_IS_MISSING.get(name, "such construct")
            raise Unreadable(f"the compiler has no {missing}", line)


def _in_order(blocks: dict[int, ir.Block], label: int, seen: set[int]) -> list[int]:
    """Reverse postorder."""
    seen.add(label)
    later: list[int] = []
    for target in sorted(blocks[label].terminator.get_targets(), reverse=True):
        if target not in seen:
            later = _in_order(blocks, target, seen) + later
    return [label, *later]


def _live(blocks: dict[int, ir.Block]) -> dict[int, list[str]]:
    """The live variables. numba's own map leaves out those that cannot be bound; this has them."""
    uses = analysis.compute_use_defs(blocks)
    live = {label: set(uses.usemap[label]) for label in blocks}
    changed = True
    while changed:
        changed = False
        for label, block in blocks.items():
            later = set().union(*(live[target] for target in block.terminator.get_targets()))
            if fresh := later - uses.defmap[label] - live[label]:
                live[label] = live[label] | fresh
                changed = True
    return {label: sorted(names) for label, names in live.items()}


def reads(statement: ir.Inst, name: str) -> bool:
    source = statement.value if isinstance(statement, ir.Assign) else statement
    variables = [source] if isinstance(source, ir.Var) else getattr(source, "list_vars", list)()
    return any(variable.name == name for variable in variables)


def operation_of(statement: ir.Inst) -> str:
    """numba's name for the expression that a statement assigns; empty if it assigns none."""
    is_expression = isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr)
    return str(statement.value.op) if is_expression else ""
