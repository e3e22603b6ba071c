"""Follow one call of a function, statement by statement, and write its code in place."""

import builtins
import contextlib
import operator
from collections import defaultdict
from dataclasses import dataclass, field
from types import CodeType
from typing import Any

from numba.core import ir

from bench.kernel.python import operators, sequences
from bench.kernel.python.arithmetic import small
from bench.kernel.python.blocks import GENERATOR, read_blocks, reads
from bench.kernel.python.emitter import Edge, Emitter
from bench.kernel.python.library import containers, markers
from bench.kernel.python.shapes import (
    UNBOUND,
    Either,
    Refusal,
    Unreachable,
    Value,
    constant,
    record,
)
from strategies.origins import is_users_file

MOST_STATEMENTS = 200_000
_UNBOUND = constant(UNBOUND)
# A try block is compiled as if it were none. Whatever would raise in it doubts, and Python decides.
_TRY_MARKERS = ("mark_try_block", "end_try_block", "exception_check")


@dataclass(frozen=True)
class Closure:
    """The kind of a record that holds a function's defaults, and then its captured variables."""

    code: CodeType
    namespace: dict[str, Any] = field(compare=False, repr=False)
    namespace_id: int


class Translation:
    def __init__(
        self, e: Emitter, code: CodeType, namespace: dict[str, Any], captured: list[Value]
    ) -> None:
        self.e, self.code, self.namespace, self.captured = e, code, namespace, captured
        self.blocks, self.path = read_blocks(code, code.co_filename), (*e.path, code)
        self.edges: dict[int | None, list[Edge]] = defaultdict(list)
        """By the label that they lead to; None for those that return."""
        self.loops: dict[int, tuple[Any, Value]] = {}
        self.variables: dict[str, Value] = {}
        self.own_lines = is_users_file(code.co_filename)

    def run(self, arguments: list[Value]) -> Value:
        self.arguments = arguments
        if self.code.co_name != GENERATOR:
            return self._run()
        # All its items are made at once. That is the same, if making them changes nothing else.
        e, outer = self.e, self.e.lazy
        e.path = e.lazy = self.path
        try:
            self.yielded = sequences.new_items(e, list, [])
            self._run()
        finally:
            e.lazy = outer
        return record(map, self.yielded)

    def _run(self) -> Value:
        e = self.e
        self._leave(e.code.builder.block, next(iter(self.blocks.statements)))
        for label, statements in self.blocks.statements.items():
            if edges := self.edges[label]:
                self._enter(label, edges)
                with contextlib.suppress(Unreachable):
                    try:
                        self._follow(label, statements)
                    except Refusal as refusal:
                        e.refuse(refusal)
        return e.merge(self.edges[None])

    def _enter(self, label: int, edges: list[Edge]) -> None:
        e, shape = self.e, None
        if label in self.blocks.loops:
            shape = e.widen((self.path, label), e.join_all(value.shape for _, value in edges))
        merged = e.merge(edges, shape)
        self.variables = dict(zip(self.blocks.live[label], merged.fields, strict=True))
        if shape:
            self.loops[label] = e.code.builder.block, merged
            self._note_line(self.blocks.statements[label][0])
            e.burn_fuel()

    def _leave(self, block: Any, label: int) -> None:
        values = record(
            "variables", *(self.variables.get(name, _UNBOUND) for name in self.blocks.live[label])
        )
        if label in self.loops:
            self.e.widen((self.path, label), values.shape)
            self.e.jump((block, values), *self.loops[label])
        else:
            self.edges[label].append((block, values))

    def _note_line(self, statement: Any) -> None:
        if self.own_lines or not self.e.place[1]:
            self.e.place = self.code.co_filename, statement.loc.line

    def _follow(self, label: int, statements: list[Any]) -> None:
        e = self.e
        if isinstance(statements[-1], ir.Raise):  # what its message is made of does not matter
            self._note_line(statements[-1])
            raise e.give_up()
        for index, statement in enumerate(statements):
            e.path, e.statements, self.rest = (
                (*self.path, label, index),
                e.statements + 1,
                statements[index + 1 :],
            )
            self._note_line(statement)
            if e.statements > MOST_STATEMENTS:
                raise Refusal("it is too large once its calls are written out; use loops")
            self._statement(statement)

    def _statement(self, statement: Any) -> None:
        e, builder = self.e, self.e.code.builder
        if isinstance(statement, ir.Assign):
            self._bind(
                statement.target.name, self._evaluate(statement.value, statement.target.name)
            )
        elif isinstance(statement, ir.SetItem):
            operators.assign(
                e, *map(self._read, (statement.target, statement.index, statement.value))
            )
        elif isinstance(statement, ir.DelItem):
            operators.delete(e, self._read(statement.target), self._read(statement.index))
        elif isinstance(statement, ir.Return):
            value = self._read(statement.value)
            self.edges[None].append((builder.block, value))
        elif isinstance(statement, ir.Jump):
            self._leave(builder.block, statement.target)
        elif isinstance(statement, ir.Branch):
            truth, targets = operators.truth(e, self._read(statement.cond)), statement.get_targets()
            if truth.is_constant:
                return self._leave(builder.block, targets[not truth.shape.value])
            blocks = e.code.block(), e.code.block()
            builder.cbranch(truth.words[0].value, *blocks)
            for block, target in zip(blocks, targets, strict=True):
                self._leave(block, target)
        elif not isinstance(statement, ir.PopBlock):
            raise Refusal("it has no statement of this kind")
        return None

    def _bind(self, name: str, value: Value) -> None:
        named = self.own_lines and not name.startswith(("$", ".", "implicit"))
        if named and any(value.is_a(kind) for kind in sequences.USED_UP):
            raise Refusal(f"{name} would be an iterator; write list() around its value")
        if name in self.code.co_cellvars and self._is_captured(name):
            raise Refusal(f"{name} changes after an inner function has captured it; pass it in")
        self.variables[name] = value

    def _is_captured(self, name: str) -> bool:
        """By a closure that may still be called."""
        later = {each for label in self.rest[-1].get_targets() for each in self.blocks.live[label]}
        return any(
            holder in later or any(reads(statement, holder) for statement in self.rest)
            for holder, value in self.variables.items()
            if _captures(value.shape, name)
        )

    def _read(self, variable: Any) -> Value:
        value = self.variables.get(variable.name, _UNBOUND)
        if value.shape == _UNBOUND.shape:
            raise self.e.give_up()
        if isinstance(value.shape, Either) and _UNBOUND.shape in value.shape.options:
            self.e.doubt(value.words[0].eq(self.e.tag(_UNBOUND.shape)))
            bound = [each for each in value.fields if each.shape != _UNBOUND.shape]
            shape = Either(tuple(each.shape for each in bound))
            return Value(shape, value.words) if bound[1:] else bound[0]
        return value

    def _evaluate(self, source: Any, target: str) -> Value:
        if isinstance(source, ir.Var):
            if source.name.startswith("$") or source.unversioned_name in self.blocks.borrowed:
                return self.variables.get(source.name, _UNBOUND)
            return self._read(source)
        if isinstance(source, ir.Arg):
            return self.arguments[int(source.index)]
        if isinstance(source, ir.Const):
            return constant(source.value)
        if isinstance(source, ir.FreeVar):
            return self.captured[int(source.index)]
        if isinstance(source, ir.Yield):
            return sequences.append(self.e, self.yielded, self._read(source.value))
        if isinstance(source, ir.Global):
            return self._global(source)
        if not isinstance(source, ir.Expr) or not hasattr(self, f"_{source.op}"):
            raise Refusal("it has no expression of this kind")
        self.target = target
        result: Value = getattr(self, f"_{source.op}")(source)
        return result

    def _global(self, source: Any) -> Value:
        """numba also writes globals of its own, such as `bool` for a condition."""
        name, own = source.name, source.name in self.code.co_names
        if not own and name in _TRY_MARKERS:
            return constant(markers.never)
        if own and name in self.namespace:
            return constant(self.namespace[name])
        if own and not hasattr(builtins, name):
            raise Refusal(f"{name} is not defined", mistake=True)
        return constant(getattr(builtins, name, source.value))

    def _all(self, variables: Any) -> list[Value]:
        return [self._read(each) for each in variables]

    # A method for each of numba's kinds of expression.

    def _binop(self, x: Any) -> Value:
        return operators.binary(self.e, x.fn, self._read(x.lhs), self._read(x.rhs))

    def _inplace_binop(self, x: Any) -> Value:
        return operators.binary(
            self.e, x.immutable_fn, self._read(x.lhs), self._read(x.rhs), in_place=True
        )

    def _unary(self, x: Any) -> Value:
        return operators.unary(self.e, x.fn, self._read(x.value))

    def _cast(self, x: Any) -> Value:
        return self._read(x.value)

    def _undef(self, x: Any) -> Value:
        return _UNBOUND

    _null = _undef

    def _getattr(self, x: Any) -> Value:
        return operators.attribute(self.e, self._read(x.value), x.attr)

    def _getitem(self, x: Any) -> Value:
        return operators.subscript(self.e, self._read(x.value), self._read(x.index))

    def _static_getitem(self, x: Any) -> Value:
        return operators.subscript(self.e, self._read(x.value), constant(x.index))

    def _build_tuple(self, x: Any) -> Value:
        for_closure = any(
            getattr(getattr(each, "value", None), "op", "") == "make_function"
            and reads(each, self.target)
            for each in self.rest
        )
        items = (
            [self.variables.get(each.name, _UNBOUND) for each in x.items]
            if for_closure
            else self._all(x.items)
        )
        return record(tuple, *items)

    def _only_read(self, items: list[Value]) -> bool:
        """Whether a literal is all constants, and the very next use only looks into it."""
        use: Any = next(
            (getattr(each, "value", None) for each in self.rest if reads(each, self.target)), None
        )
        op = getattr(use, "op", "")
        looks = op == "getitem" or (op == "binop" and use.fn is operator.contains)
        return self.target.startswith("$") and looks and operators.foldable(*items)

    def _build_list(self, x: Any, kind: type = list) -> Value:
        items = self._all(x.items)
        if self._only_read(items):
            return constant(
                self.e.derived(x, repr(items), lambda: kind(each.shape.value for each in items))
            )
        if kind is set:
            return self.e.call(containers.set_, record(tuple, *items))
        return sequences.new_items(self.e, list, items)

    def _build_set(self, x: Any) -> Value:
        return self._build_list(x, set)

    def _build_map(self, x: Any) -> Value:
        table = sequences.new_items(self.e, dict, [])
        for key, value in x.items:
            operators.assign(self.e, table, self._read(key), self._read(value))
        return table

    def _exhaust_iter(self, x: Any) -> Value:
        e = self.e

        def unpack(items: Value) -> Value:
            if sequences.is_tuple(solid := e.solid(items)) and len(solid.fields) == x.count:
                return solid
            sequences.check_order(e, items)
            e.doubt(sequences.length(e, items).ne(x.count))
            return record(
                tuple, *(sequences.item(e, items, e.code.constant(at)) for at in range(x.count))
            )

        return e.split(unpack, self._read(x.value))

    def _getiter(self, x: Any) -> Value:
        return self.e.split(lambda each: sequences.start_loop(self.e, each), self._read(x.value))

    def _iternext(self, x: Any) -> Value:
        return self.e.split(lambda each: sequences.advance(self.e, each), self._read(x.value))

    def _pair_first(self, x: Any) -> Value:
        e = self.e

        def next_item(step: Value) -> Value:
            if step.is_a(tuple):
                return step.fields[0]
            sequence, index, more = step.fields
            return e.if_only(more.words[0], lambda: sequences.item(e, sequence, small(e, index)))

        return e.split(next_item, self._read(x.value))

    def _pair_second(self, x: Any) -> Value:
        return self.e.split(lambda step: step.fields[-1], self._read(x.value))

    def _make_function(self, x: Any) -> Value:
        code = x.code if isinstance(x.code, CodeType) else self._read(x.code).shape.value
        defaults = (
            self._read(x.defaults)
            if isinstance(x.defaults, ir.Var)
            else record(tuple, *self._all(x.defaults or ()))
        )
        captured = self.variables[x.closure.name].fields if x.closure else []
        return record(Closure(code, self.namespace, id(self.namespace)), defaults, *captured)

    def _call(self, x: Any) -> Value:
        if x.varkwarg:
            raise Refusal("it has no ** in a call")
        function, arguments = self._read(x.func), self._all(x.args)
        keywords = {name: self._read(value) for name, value in x.kws}
        if x.vararg:
            rest = self._read(x.vararg)
            if rest.is_constant and isinstance(rest.shape.value, tuple | list):
                rest = record(tuple, *map(constant, rest.shape.value))
            if not sequences.is_tuple(rest):
                raise Refusal("a * in a call needs a tuple")
            arguments += rest.fields
        return self.e.call(function, *arguments, **keywords)


def _captures(shape: Any, name: str) -> bool:
    kind = getattr(shape, "kind", None)
    if isinstance(kind, Closure) and name in kind.code.co_freevars:
        return True
    return any(
        _captures(each, name)
        for each in (*getattr(shape, "fields", ()), *getattr(shape, "options", ()))
    )
