"""Follow one call of a function, statement by statement, and write its code in place."""

import contextlib
import functools
import operator
import os
from collections import defaultdict
from types import CodeType
from typing import Any

from numba.core import ir

from bench.kernel.python import lists, loops, operators, sequences, subscripts
from bench.kernel.python.blocks import GENERATOR, Unreadable, read_blocks, reads
from bench.kernel.python.branches import Edge, jump, merge, split
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.library import containers
from bench.kernel.python.snapshot import UNBOUND
from bench.kernel.python.storage import materialise
from bench.kernel.python.value_types import (
    ITERATORS,
    InnerFunction,
    Items,
    RecordKind,
    Refusal,
    TooComplex,
    Union,
    Unreachable,
    Value,
    constant,
    record,
    tuple_of,
)

MOST_STATEMENTS = 40_000
"""In all passes together, which keeps compiling to a few seconds."""
_UNBOUND = constant(UNBOUND)
_LIBRARY = os.path.dirname(containers.__file__)


def is_of_the_library(code: CodeType) -> bool:
    return os.path.dirname(code.co_filename) == _LIBRARY


class Translation:
    def __init__(
        self, emitter: Emitter, code: CodeType, namespace: dict[str, Any], captured: list[Value]
    ) -> None:
        self.emitter = emitter
        self.code = code
        self.namespace = namespace
        self.captured = captured
        self.path = (*emitter.path, code)
        self.is_library = is_of_the_library(code)
        try:
            self.blocks = read_blocks(code, code.co_filename)
        except Unreadable as error:
            refusal = Refusal(str(error))
            refusal.place = emitter.compilation.snapshot.place(code, error.line)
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
        emitter = self.emitter
        outer = self.emitter.generator_path
        emitter.path = emitter.generator_path = self.path
        try:
            self.yielded = lists.new_items(emitter, list, [])
            self._run()
        finally:
            emitter.generator_path = outer
        return record(RecordKind.GENERATOR, self.yielded)

    def _run(self) -> Value:
        emitter = self.emitter
        self._leave(emitter.code.builder.block, next(iter(self.blocks.statements)))
        for label, statements in self.blocks.statements.items():
            if edges := self.edges[label]:
                self._enter(label, edges)
                with contextlib.suppress(Unreachable):
                    try:
                        self._follow(label, statements)
                    except Refusal as refusal:
                        emitter.refuse(refusal)
        return merge(emitter, self.edges[None])

    def _enter(self, label: int, edges: list[Edge]) -> None:
        emitter = self.emitter
        value_type = None
        if label in self.blocks.loops:
            value_type = emitter.inference.widen(
                (self.path, label), emitter.inference.join_all(value.type for _, value in edges)
            )
        merged = merge(emitter, edges, value_type)
        self.variables = dict(zip(self.blocks.live[label], merged.fields, strict=True))
        if value_type:
            self.loops[label] = emitter.code.builder.block, merged
            self._note_line(self.blocks.statements[label][0])
            emitter.burn_fuel()

    def _leave(self, block: Any, label: int) -> None:
        values = record(
            RecordKind.VARIABLES,
            *(self.variables.get(name, _UNBOUND) for name in self.blocks.live[label]),
        )
        if label in self.loops:
            self.emitter.inference.widen((self.path, label), values.type)
            jump(self.emitter, Edge(block, values), *self.loops[label])
        else:
            self.edges[label].append(Edge(block, values))

    def _note_line(self, statement: Any) -> None:
        self.emitter.place = (
            self.emitter.compilation.snapshot.place(self.code, statement.loc.line)
            or self.emitter.place
        )

    def _follow(self, label: int, statements: list[Any]) -> None:
        emitter = self.emitter
        if isinstance(statements[-1], ir.Raise):  # what its message is made of does not matter
            self._note_line(statements[-1])
            raise emitter.bail_out()
        for index, statement in enumerate(statements):
            emitter.path = (*self.path, label, index)
            self.rest = statements[index + 1 :]
            self._note_line(statement)
            emitter.statements += 1
            emitter.compilation.statements += 1
            if emitter.compilation.statements > MOST_STATEMENTS:
                raise TooComplex("it is too large for the compiler, once its calls are written out")
            self._statement(statement)

    def _statement(self, statement: Any) -> None:
        emitter = self.emitter
        builder = self.emitter.code.builder
        if isinstance(statement, ir.Assign):
            self._bind(
                statement.target.name, self._evaluate(statement.value, statement.target.name)
            )
        elif isinstance(statement, ir.SetItem):
            subscripts.assign(
                emitter, *map(self._read, (statement.target, statement.index, statement.value))
            )
        elif isinstance(statement, ir.Return):
            value = self._read(statement.value)
            self.edges[None].append(Edge(builder.block, value))
        elif isinstance(statement, ir.Jump):
            self._leave(builder.block, statement.target)
        elif isinstance(statement, ir.Branch):
            truth = operators.truth(emitter, self._read(statement.cond))
            targets = statement.get_targets()
            if truth.is_constant:
                return self._leave(builder.block, targets[not truth.constant])
            blocks = emitter.code.block(), emitter.code.block()
            builder.cbranch(truth.word.value, *blocks)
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
        if not name.startswith(("$", ".", "implicit")) and value.holds(*ITERATORS):
            raise Refusal(f"the compiler keeps no iterator, as {name} is; write list() around it")
        if value.is_a(RecordKind.GENERATOR) and not self._goes_straight_to_a_call(name):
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

    def live_values(self, *kinds: RecordKind) -> list[Value]:
        variables = self.variables.items()
        return [value for name, value in variables if value.holds(*kinds) and self._is_live(name)]

    def _is_captured(self, name: str) -> bool:
        """By a closure that may still be called."""
        return any(
            self._is_live(holder)
            for holder, value in self.variables.items()
            for part in value.parts()
            if part.inner_function and name in part.inner_function.code.co_freevars
        )

    def _read(self, variable: Any) -> Value:
        value = self.variables.get(variable.name, _UNBOUND)
        if value.type == _UNBOUND.type:
            raise self.emitter.bail_out()
        if isinstance(value.type, Union) and _UNBOUND.type in value.type.options:
            self.emitter.bail_out_if(value.word.eq(self.emitter.inference.tag(_UNBOUND.type)))
            bound = [each for each in value.options if each.type != _UNBOUND.type]
            value_type = Union(tuple(each.type for each in bound))
            return Value(value_type, value.words) if bound[1:] else bound[0]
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
            isinstance(part.type, Items) and part.python_class in (list, dict)
            for part in value.parts()
        ):
            raise Refusal("the compiler has no generator of lists, and no list as a key; use [ ]")
        return lists.append(self.emitter, self.yielded, value)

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
        return operators.binary(self.emitter, x.fn, self._read(x.lhs), self._read(x.rhs))

    def _inplace_binop(self, x: Any) -> Value:
        return operators.binary(
            self.emitter, x.immutable_fn, self._read(x.lhs), self._read(x.rhs), in_place=True
        )

    def _unary(self, x: Any) -> Value:
        return operators.unary(self.emitter, x.fn, self._read(x.value))

    def _cast(self, x: Any) -> Value:
        return self._read(x.value)

    def _undef(self, x: Any) -> Value:
        return _UNBOUND

    _null = _undef

    def _getattr(self, x: Any) -> Value:
        return subscripts.attribute(self.emitter, self._read(x.value), x.attr)

    def _getitem(self, x: Any) -> Value:
        return subscripts.subscript(self.emitter, self._read(x.value), self._read(x.index))

    def _static_getitem(self, x: Any) -> Value:
        return subscripts.subscript(self.emitter, self._read(x.value), _literal(x.index))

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
        return tuple_of(*items)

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
            values = [item.constant for item in items]
            return constant(self.emitter.inference.derived(x, repr(values), lambda: values))
        return lists.new_items(self.emitter, list, items)

    def _build_set(self, x: Any) -> Value:
        """numba's word for a frozenset among the code's constants, as in `card in {1, 2}`."""
        items = self._all(x.items)
        if not operators.foldable(*items):
            raise Refusal("the compiler has only sets of numbers, texts and tuples of them")
        values = frozenset(item.constant for item in items)
        return constant(self.emitter.inference.derived(x, "set", lambda: values))

    def _build_map(self, x: Any) -> Value:
        table = lists.new_items(self.emitter, dict, [])
        for key, value in x.items:
            subscripts.assign(self.emitter, table, self._read(key), self._read(value))
        return table

    def _exhaust_iter(self, x: Any) -> Value:
        emitter = self.emitter

        def unpack(items: Value) -> Value:
            if (
                sequences.is_tuple(materialised := materialise(emitter, items))
                and len(materialised.fields) == x.count
            ):
                return materialised
            sequences.check_iterable(emitter, items)
            emitter.bail_out_if(sequences.length(emitter, items).ne(x.count))
            return tuple_of(
                *(
                    sequences.item(emitter, items, emitter.code.constant(at))
                    for at in range(x.count)
                ),
            )

        return split(emitter, unpack, self._read(x.value))

    def _getiter(self, x: Any) -> Value:
        return split(
            self.emitter, lambda each: loops.start_loop(self.emitter, each), self._read(x.value)
        )

    def _iternext(self, x: Any) -> Value:
        return split(
            self.emitter, lambda each: loops.advance(self.emitter, each), self._read(x.value)
        )

    def _pair_first(self, x: Any) -> Value:
        step = self._read(x.value)
        return split(self.emitter, functools.partial(loops.item_of_step, self.emitter), step)

    def _pair_second(self, x: Any) -> Value:
        return split(self.emitter, loops.has_item, self._read(x.value))

    def _make_function(self, x: Any) -> Value:
        code = x.code if isinstance(x.code, CodeType) else self._read(x.code).constant
        defaults = (
            self._read(x.defaults)
            if isinstance(x.defaults, ir.Var)
            else tuple_of(*self._all(x.defaults or ()))
        )
        captured = self.variables[x.closure.name].fields if x.closure else []
        function = InnerFunction(code, self.namespace, id(self.namespace))
        return record(RecordKind.CLOSURE, defaults, *captured, function=function)

    def _call(self, x: Any) -> Value:
        keywords = {name: self._read(value) for name, value in x.kws}
        return self.emitter.call(self._read(x.func), *self._all(x.args), **keywords)


def _literal(value: Any) -> Value:
    if isinstance(value, slice):
        return record(
            RecordKind.SLICE, constant(value.start), constant(value.stop), constant(value.step)
        )
    return constant(value)
