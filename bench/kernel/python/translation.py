"""Follow one call of a function, statement by statement, and write its code in place."""

import contextlib
import operator
import os
from collections import defaultdict
from types import CodeType
from typing import Any

from numba.core import ir

from bench.kernel.python import operators, sequences
from bench.kernel.python.arithmetic import small
from bench.kernel.python.blocks import GENERATOR, Unreadable, read_blocks, reads
from bench.kernel.python.emitter import Edge, Emitter
from bench.kernel.python.library import containers
from bench.kernel.python.shapes import (
    Closure,
    Either,
    Items,
    Refusal,
    TooComplex,
    Unreachable,
    Value,
    constant,
    record,
)
from bench.kernel.python.snapshot import UNBOUND

MOST_STATEMENTS = 40_000
"""In all writings together, which keeps compiling to a few seconds."""
_UNBOUND = constant(UNBOUND)
_LIBRARY = os.path.dirname(containers.__file__)


def is_of_the_library(code: CodeType) -> bool:
    return os.path.dirname(code.co_filename) == _LIBRARY


class Translation:
    def __init__(
        self, e: Emitter, code: CodeType, namespace: dict[str, Any], captured: list[Value]
    ) -> None:
        self.e = e
        self.code = code
        self.namespace = namespace
        self.captured = captured
        self.path = (*e.path, code)
        self.is_library = is_of_the_library(code)
        try:
            self.blocks = read_blocks(code, code.co_filename)
        except Unreadable as error:
            refusal = Refusal(str(error))
            refusal.place = e.known.snapshot.place(code, error.line)
            raise refusal from None
        self.edges: dict[int | None, list[Edge]] = defaultdict(list)
        """By the label that they lead to; None for those that return."""
        self.loops: dict[int, tuple[Any, Value]] = {}
        self.variables: dict[str, Value] = {}

    def run(self, arguments: list[Value]) -> Value:
        self.arguments = arguments
        if self.code.co_name != GENERATOR:
            return self._run()
        # All its items are made at once. That is the same, if making them changes nothing else.
        e = self.e
        outer = self.e.lazy
        e.path = e.lazy = self.path
        try:
            self.yielded = sequences.new_items(e, list, [])
            self._run()
        finally:
            e.lazy = outer
        return record(sequences.GENERATOR, self.yielded)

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
        e = self.e
        shape = None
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
        self.e.place = self.e.known.snapshot.place(self.code, statement.loc.line) or self.e.place

    def _follow(self, label: int, statements: list[Any]) -> None:
        e = self.e
        if isinstance(statements[-1], ir.Raise):  # what its message is made of does not matter
            self._note_line(statements[-1])
            raise e.give_up()
        for index, statement in enumerate(statements):
            e.path = (*self.path, label, index)
            self.rest = statements[index + 1 :]
            self._note_line(statement)
            e.statements += 1
            e.known.statements += 1
            if e.known.statements > MOST_STATEMENTS:
                raise TooComplex("it is too large for the compiler, once its calls are written out")
            self._statement(statement)

    def _statement(self, statement: Any) -> None:
        e = self.e
        builder = self.e.code.builder
        if isinstance(statement, ir.Assign):
            self._bind(
                statement.target.name, self._evaluate(statement.value, statement.target.name)
            )
        elif isinstance(statement, ir.SetItem):
            operators.assign(
                e, *map(self._read, (statement.target, statement.index, statement.value))
            )
        elif isinstance(statement, ir.Return):
            value = self._read(statement.value)
            self.edges[None].append((builder.block, value))
        elif isinstance(statement, ir.Jump):
            self._leave(builder.block, statement.target)
        elif isinstance(statement, ir.Branch):
            truth = operators.truth(e, self._read(statement.cond))
            targets = statement.get_targets()
            if truth.is_constant:
                return self._leave(builder.block, targets[not truth.shape.value])
            blocks = e.code.block(), e.code.block()
            builder.cbranch(truth.words[0].value, *blocks)
            for block, target in zip(blocks, targets, strict=True):
                self._leave(block, target)
        elif not isinstance(statement, ir.PopBlock):
            raise Refusal("the compiler has no statement of this kind")
        return None

    def _bind(self, name: str, value: Value) -> None:
        if not self.is_library:
            self._check_iterator(name, value)
        if name in self.code.co_cellvars and self._is_captured(name):
            raise Refusal(f"{name} changes after an inner function has captured it; pass it in")
        self.variables[name] = value

    def _check_iterator(self, name: str, value: Value) -> None:
        if not name.startswith(("$", ".", "implicit")) and value.holds(*sequences.ITERATORS):
            raise Refusal(f"the compiler keeps no iterator, as {name} is; write list() around it")
        if value.is_a(sequences.GENERATOR) and not self._goes_straight_to_a_call(name):
            raise Refusal("the compiler takes a generator only in sum(), any() and such; use [ ]")

    def _goes_straight_to_a_call(self, name: str) -> bool:
        """With nothing run before that, which could change what a generator reads."""
        for statement in self.rest:
            if not (isinstance(statement, ir.Assign) and statement.target.name.startswith("$")):
                return False
            operation = getattr(statement.value, "op", "")
            if operation == "call":
                return [argument.name for argument in statement.value.args] == [name]
            if operation not in ("", "build_tuple", "getattr", "make_function"):
                return False
        return False

    def _is_live(self, name: str) -> bool:
        targets = self.rest[-1].get_targets() if self.rest else []
        read_later = any(name in self.blocks.live[label] for label in targets)
        return read_later or any(reads(statement, name) for statement in self.rest)

    def live_values(self, *kinds: Any) -> list[Value]:
        variables = self.variables.items()
        return [value for name, value in variables if value.holds(*kinds) and self._is_live(name)]

    def _is_captured(self, name: str) -> bool:
        """By a closure that may still be called."""
        return any(
            self._is_live(holder)
            for holder, value in self.variables.items()
            for part in value.parts()
            if sequences.is_closure(part) and name in part.kind.code.co_freevars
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
            return _literal(source.value)
        if isinstance(source, ir.FreeVar):
            return self.captured[int(source.index)]
        if isinstance(source, ir.Yield):
            return self._yield(self._read(source.value))
        if isinstance(source, ir.Global):
            return self._global(source)
        if not isinstance(source, ir.Expr) or not hasattr(self, f"_{source.op}"):
            raise Refusal("the compiler has no expression of this kind")
        self.target = target
        result: Value = getattr(self, f"_{source.op}")(source)
        return result

    def _yield(self, value: Value) -> Value:
        if any(
            isinstance(part.shape, Items) and part.kind in (list, dict) for part in value.parts()
        ):
            raise Refusal("the compiler has no generator of lists, and no list as a key; use [ ]")
        return sequences.append(self.e, self.yielded, value)

    def _global(self, source: Any) -> Value:
        """numba also writes globals of its own: `bool` for a condition, and `slice`."""
        name = source.name
        if name not in self.code.co_names:
            return constant(source.value)
        if name not in self.namespace or (name == "slice" and self.namespace[name] is not slice):
            raise Refusal(f"the compiler finds no {name}")
        return constant(self.namespace[name])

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
        return operators.subscript(self.e, self._read(x.value), _literal(x.index))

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

    def _build_list(self, x: Any) -> Value:
        items = self._all(x.items)
        if self._only_read(items):
            values = [item.shape.value for item in items]
            return constant(self.e.derived(x, repr(values), lambda: values))
        return sequences.new_items(self.e, list, items)

    def _build_set(self, x: Any) -> Value:
        """numba's word for a frozenset among the code's constants, as in `card in {1, 2}`."""
        items = self._all(x.items)
        if not operators.foldable(*items):
            raise Refusal("the compiler has only sets of numbers, texts and tuples of them")
        values = frozenset(item.shape.value for item in items)
        return constant(self.e.derived(x, "set", lambda: values))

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
            sequences.check_iterable(e, items)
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
        keywords = {name: self._read(value) for name, value in x.kws}
        return self.e.call(self._read(x.func), *self._all(x.args), **keywords)


def _literal(value: Any) -> Value:
    if isinstance(value, slice):
        return record(slice, constant(value.start), constant(value.stop), constant(value.step))
    return constant(value)
