"""Follow one call of a function, block by block, and write its code in place."""

from collections import defaultdict
from typing import NamedTuple

from llvmlite.ir import Block
from numba.core import ir

from bench.kernel.python.blocks import GENERATOR
from bench.kernel.python.branches import Edge, jump, merge
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.expressions import Evaluation
from bench.kernel.python.scope import Scope
from bench.kernel.python.values import lists, operators, subscripts
from bench.kernel.python.values.value_types import (
    Items,
    RecordKind,
    Refusal,
    TooComplex,
    Unreachable,
    Value,
    record,
)

MOST_STATEMENTS = 40_000
"""In all passes together, which keeps compiling to a few seconds."""


class _LoopHead(NamedTuple):
    block: Block
    variables: Value


class Translation:
    """Writes the code of one call. Blocks have numba's labels."""

    def __init__(self, emitter: Emitter, scope: Scope) -> None:
        self._emitter = emitter
        self._scope = scope
        self._blocks = scope.blocks
        self._path = (*emitter.path, scope.code)
        self._edges: dict[int, list[Edge]] = defaultdict(list)
        """By the label that they lead to. Each brings the variables that are live there."""
        self._returns: list[Edge] = []
        self._loop_heads: dict[int, _LoopHead] = {}

    def result(self) -> Value:
        """Write the call, and return what it returns."""
        if self._scope.code.co_name == GENERATOR:
            return self._generator()
        return self._follow_blocks()

    def _generator(self) -> Value:
        """Make all its items at once. That is the same, if making them changes nothing else."""
        emitter = self._emitter
        outer_path = emitter.generator_path
        emitter.path = self._path
        emitter.generator_path = self._path
        try:
            self._yielded = lists.new_items(emitter, list, [])
            self._follow_blocks()
        finally:
            emitter.generator_path = outer_path
        return record(RecordKind.GENERATOR, self._yielded)

    def _follow_blocks(self) -> Value:
        emitter = self._emitter
        first_label = next(iter(self._blocks.statements))
        self._leave(emitter.code.builder.block, first_label)
        for label, statements in self._blocks.statements.items():
            if not self._edges[label]:
                continue
            self._enter(label)
            try:
                self._follow(label, statements)
            except Refusal as refusal:
                emitter.refuse(refusal)
            except Unreachable:
                pass
        return merge(emitter, self._returns)

    def _enter(self, label: int) -> None:
        emitter = self._emitter
        edges = self._edges[label]
        if label in self._blocks.loops:
            arriving = emitter.inference.join_all(edge.value.type for edge in edges)
            loop_type = emitter.inference.widen((self._path, label), arriving)
            variables = merge(emitter, edges, loop_type)
            self._loop_heads[label] = _LoopHead(emitter.code.builder.block, variables)
            self._note_line(self._blocks.statements[label][0])
            emitter.burn_fuel()
        else:
            variables = merge(emitter, edges)
        self._scope.variables = dict(zip(self._blocks.live[label], variables.fields, strict=True))

    def _leave(self, block: Block, label: int) -> None:
        """Let an unfinished block lead to a label."""
        variables = record(RecordKind.VARIABLES, *map(self._scope.peek, self._blocks.live[label]))
        edge = Edge(block, variables)
        if head := self._loop_heads.get(label):
            self._emitter.inference.widen((self._path, label), variables.type)
            jump(self._emitter, edge, head.block, head.variables)
        else:
            self._edges[label].append(edge)

    def _note_line(self, statement: ir.Inst) -> None:
        """In the library, the place stays that of the user's call."""
        emitter = self._emitter
        place = emitter.compilation.snapshot.place(self._scope.code, statement.loc.line)
        emitter.place = place or emitter.place

    def _follow(self, label: int, statements: list[ir.Inst]) -> None:
        emitter = self._emitter
        if isinstance(statements[-1], ir.Raise):  # what its message is made of does not matter
            self._note_line(statements[-1])
            raise emitter.bail_out()
        for index, statement in enumerate(statements):
            emitter.path = (*self._path, label, index)
            self._scope.rest = statements[index + 1 :]
            self._note_line(statement)
            emitter.statements += 1
            emitter.compilation.statements += 1
            if emitter.compilation.statements > MOST_STATEMENTS:
                raise TooComplex("it is too large for the compiler, once its calls are written out")
            self._statement(statement)

    def _statement(self, statement: ir.Inst) -> None:
        emitter = self._emitter
        scope = self._scope
        if isinstance(statement, ir.Assign):
            scope.bind(statement.target.name, self._assigned_value(statement))
        elif isinstance(statement, ir.SetItem):
            operands = scope.read_all([statement.target, statement.index, statement.value])
            subscripts.assign(emitter, *operands)
        elif isinstance(statement, ir.Return):
            value = scope.read(statement.value)
            self._returns.append(Edge(emitter.code.builder.block, value))
        elif isinstance(statement, ir.Jump):
            self._leave(emitter.code.builder.block, statement.target)
        elif isinstance(statement, ir.Branch):
            self._branch(statement)
        elif not isinstance(statement, ir.PopBlock):
            raise Refusal("the compiler has no statement of this kind")

    def _assigned_value(self, assignment: ir.Assign) -> Value:
        if isinstance(assignment.value, ir.Yield):
            return self._yield(self._scope.read(assignment.value.value))
        return Evaluation(self._emitter, self._scope, assignment).value()

    def _yield(self, value: Value) -> Value:
        for part in value.parts():
            if isinstance(part.type, Items) and part.python_class in (list, dict):
                raise Refusal(
                    "the compiler has no generator of lists, and no list as a key; use [ ]"
                )
        return lists.append(self._emitter, self._yielded, value)

    def _branch(self, branch: ir.Branch) -> None:
        code = self._emitter.code
        truth = operators.truth(self._emitter, self._scope.read(branch.cond))
        if truth.is_constant:
            self._leave(code.builder.block, branch.truebr if truth.constant else branch.falsebr)
            return
        then = code.block()
        otherwise = code.block()
        code.builder.cbranch(truth.word.value, then, otherwise)
        self._leave(then, branch.truebr)
        self._leave(otherwise, branch.falsebr)
