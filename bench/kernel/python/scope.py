"""The variables of one call, as the compiler follows its statements."""

import os
from collections.abc import Iterable
from types import CodeType

from numba.core import ir

from bench.kernel.python.blocks import Blocks, Unreadable, operation_of, read_blocks, reads
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers
from bench.kernel.python.snapshot import UNBOUND
from bench.kernel.python.values.value_types import (
    ITERATORS,
    RecordKind,
    Refusal,
    Union,
    Value,
    constant,
)

NO_VALUE = constant(UNBOUND)
"""What a variable holds before it is bound."""
_LIBRARY = os.path.dirname(containers.__file__)
_NOT_THE_USERS = ("$", ".", "implicit")
"""How the names begin that numba and Python give to variables of their own."""
_RUN_NOTHING = ("", "build_tuple", "getattr", "make_function")


def is_of_the_library(code: CodeType) -> bool:
    return os.path.dirname(code.co_filename) == _LIBRARY


def is_temporary(name: str) -> bool:
    """Whether numba has made up the variable, for a part of an expression."""
    return name.startswith("$")


class Scope:
    """What each name of a call stands for, at the statement being written."""

    def __init__(
        self,
        emitter: Emitter,
        code: CodeType,
        namespace: dict[str, object],
        captured: list[Value],
        arguments: list[Value],
    ) -> None:
        self._emitter = emitter
        self.code = code
        self.namespace = namespace
        self.captured = captured
        self.arguments = arguments
        self.is_library = is_of_the_library(code)
        self.blocks = _read_blocks(emitter, code)
        self.variables: dict[str, Value] = {}
        self.rest: list[ir.Inst] = []
        """The statements that follow in this block."""

    def peek(self, name: str) -> Value:
        """A variable's value, even if it is not bound."""
        return self.variables.get(name, NO_VALUE)

    def read(self, variable: ir.Var) -> Value:
        """A variable's value. The code bails out where it is not bound."""
        emitter = self._emitter
        value = self.peek(variable.name)
        bound = [option for option in value.options if option.type != NO_VALUE.type]
        if not bound:
            raise emitter.bail_out()
        if len(bound) == len(value.options):
            return value
        emitter.bail_out_if(value.word.eq(emitter.inference.tag(NO_VALUE.type)))
        if len(bound) == 1:
            return bound[0]
        return Value(Union(tuple(option.type for option in bound)), value.words)

    def read_all(self, variables: Iterable[ir.Var]) -> list[Value]:
        return [self.read(variable) for variable in variables]

    def bind(self, name: str, value: Value) -> None:
        if not self.is_library:
            self._check_iterator(name, value)
        if name in self.code.co_cellvars and self._is_captured(name):
            raise Refusal(f"{name} changes after an inner function has captured it; pass it in")
        self.variables[name] = value

    def _check_iterator(self, name: str, value: Value) -> None:
        if not name.startswith(_NOT_THE_USERS) and value.holds(*ITERATORS):
            raise Refusal(f"the compiler keeps no iterator, as {name} is; write list() around it")
        if value.is_a(RecordKind.GENERATOR) and not self._goes_straight_to_a_call(name):
            raise Refusal("the compiler takes a generator only in sum(), any() and such; use [ ]")

    def _goes_straight_to_a_call(self, name: str) -> bool:
        """Whether a call takes it alone, before anything runs that could change what it reads."""
        for statement in self.rest:
            if not (isinstance(statement, ir.Assign) and is_temporary(statement.target.name)):
                return False
            if operation_of(statement) == "call":
                return [argument.name for argument in statement.value.args] == [name]
            if operation_of(statement) not in _RUN_NOTHING:
                return False
        return False

    def _is_live(self, name: str) -> bool:
        targets = self.rest[-1].get_targets() if self.rest else []
        is_read_later = any(name in self.blocks.live[label] for label in targets)
        return is_read_later or any(reads(statement, name) for statement in self.rest)

    def live_values(self, *kinds: RecordKind) -> list[Value]:
        variables = self.variables.items()
        return [value for name, value in variables if value.holds(*kinds) and self._is_live(name)]

    def _is_captured(self, name: str) -> bool:
        """Whether a closure that may still be called has captured the variable."""
        return any(
            part.inner_function and name in part.inner_function.code.co_freevars
            for holder in self.live_values(RecordKind.CLOSURE)
            for part in holder.parts()
        )


def _read_blocks(emitter: Emitter, code: CodeType) -> Blocks:
    try:
        return read_blocks(code, code.co_filename)
    except Unreadable as error:
        refusal = Refusal(str(error))
        refusal.place = emitter.compilation.snapshot.place(code, error.line)
        raise refusal from None
