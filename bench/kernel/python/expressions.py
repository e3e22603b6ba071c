"""The value on the right of an assignment, for each of numba's kinds of expression."""

import functools
import operator
from collections.abc import Callable
from types import CodeType

from numba.core import ir

from bench.kernel.python.blocks import operation_of, reads
from bench.kernel.python.branches import split
from bench.kernel.python.emitter import Emitter
from bench.kernel.python.scope import NO_VALUE, Scope, is_temporary
from bench.kernel.python.values import lists, loops, operators, sequences, subscripts
from bench.kernel.python.values.storage import materialise
from bench.kernel.python.values.value_types import (
    InnerFunction,
    RecordKind,
    Refusal,
    Value,
    constant,
    record,
    tuple_of,
)


class Evaluation:
    """Writes the code of one assignment's right side."""

    def __init__(self, emitter: Emitter, scope: Scope, assignment: ir.Assign) -> None:
        self._emitter = emitter
        self._scope = scope
        self._read = scope.read
        self._source = assignment.value
        self._target: str = assignment.target.name

    def value(self) -> Value:
        source = self._source
        scope = self._scope
        if isinstance(source, ir.Var):
            is_borrowed = source.unversioned_name in scope.blocks.borrowed
            may_be_unbound = is_temporary(source.name) or is_borrowed
            return scope.peek(source.name) if may_be_unbound else scope.read(source)
        if isinstance(source, ir.Arg):
            return scope.arguments[int(source.index)]
        if isinstance(source, ir.Const):
            return _literal(source.value)
        if isinstance(source, ir.FreeVar):
            return scope.captured[int(source.index)]
        if isinstance(source, ir.Global):
            return self._global(source)
        if not isinstance(source, ir.Expr) or source.op not in _OPERATIONS:
            raise Refusal("the compiler has no expression of this kind")
        return _OPERATIONS[source.op](self, source)

    def _global(self, source: ir.Global) -> Value:
        name = source.name
        namespace = self._scope.namespace
        if name not in self._scope.code.co_names:  # numba's own: `bool` of a condition, `slice`
            return constant(source.value)
        if name not in namespace or (name == "slice" and namespace[name] is not slice):
            raise Refusal(f"the compiler finds no {name}")
        return constant(namespace[name])

    def _binary(self, expression: ir.Expr) -> Value:
        left = self._read(expression.lhs)
        right = self._read(expression.rhs)
        return operators.binary(self._emitter, expression.fn, left, right)

    def _binary_in_place(self, expression: ir.Expr) -> Value:
        left = self._read(expression.lhs)
        right = self._read(expression.rhs)
        return operators.binary(self._emitter, expression.immutable_fn, left, right, in_place=True)

    def _unary(self, expression: ir.Expr) -> Value:
        return operators.unary(self._emitter, expression.fn, self._read(expression.value))

    def _unchanged(self, expression: ir.Expr) -> Value:
        return self._read(expression.value)

    def _unbound(self, expression: ir.Expr) -> Value:
        return NO_VALUE

    def _attribute(self, expression: ir.Expr) -> Value:
        return subscripts.attribute(self._emitter, self._read(expression.value), expression.attr)

    def _subscript(self, expression: ir.Expr) -> Value:
        items = self._read(expression.value)
        return subscripts.subscript(self._emitter, items, self._read(expression.index))

    def _literal_subscript(self, expression: ir.Expr) -> Value:
        items = self._read(expression.value)
        return subscripts.subscript(self._emitter, items, _literal(expression.index))

    def _uses(self) -> list[ir.Inst]:
        """The statements of this block that read the result."""
        return [statement for statement in self._scope.rest if reads(statement, self._target)]

    def _tuple(self, expression: ir.Expr) -> Value:
        if any(operation_of(use) == "make_function" for use in self._uses()):
            # These are a closure's variables, which need not be bound yet.
            return tuple_of(*(self._scope.peek(variable.name) for variable in expression.items))
        return tuple_of(*self._scope.read_all(expression.items))

    def _list(self, expression: ir.Expr) -> Value:
        items = self._scope.read_all(expression.items)
        if not (self._is_only_looked_into() and operators.foldable(*items)):
            return lists.new_items(self._emitter, list, items)
        values = [item.constant for item in items]
        return constant(self._emitter.inference.derived(expression, repr(values), lambda: values))

    def _is_only_looked_into(self) -> bool:
        """Whether the result's one use is a subscript or an `in`, so that it can be a constant."""
        uses = self._uses()
        if not (uses and is_temporary(self._target)):
            return False
        operation = operation_of(uses[0])
        is_in = operation == "binop" and uses[0].value.fn is operator.contains
        return is_in or operation == "getitem"

    def _set(self, expression: ir.Expr) -> Value:
        """A frozenset among the code's constants, as in `card in {1, 2}`."""
        items = self._scope.read_all(expression.items)
        if not operators.foldable(*items):
            raise Refusal("the compiler has only sets of numbers, texts and tuples of them")
        values = frozenset(item.constant for item in items)
        return constant(self._emitter.inference.derived(expression, set, lambda: values))

    def _dict(self, expression: ir.Expr) -> Value:
        table = lists.new_items(self._emitter, dict, [])
        for key, value in expression.items:
            subscripts.assign(self._emitter, table, self._read(key), self._read(value))
        return table

    def _unpack(self, expression: ir.Expr) -> Value:
        """The right side of `a, b = items`, as a tuple."""

        def unpack(emitter: Emitter, items: Value) -> Value:
            materialised = materialise(emitter, items)
            if sequences.is_tuple(materialised) and len(materialised.fields) == expression.count:
                return materialised
            sequences.check_iterable(emitter, items)
            emitter.bail_out_if(sequences.length(emitter, items).ne(expression.count))
            indices = map(emitter.code.constant, range(expression.count))
            return tuple_of(*(sequences.item(emitter, items, index) for index in indices))

        return self._on_operand(unpack, expression)

    def _on_operand(self, write: Callable[[Emitter, Value], Value], expression: ir.Expr) -> Value:
        operand = self._read(expression.value)
        return split(self._emitter, functools.partial(write, self._emitter), operand)

    def _start_loop(self, expression: ir.Expr) -> Value:
        return self._on_operand(loops.start_loop, expression)

    def _advance(self, expression: ir.Expr) -> Value:
        return self._on_operand(loops.advance, expression)

    def _item_of_step(self, expression: ir.Expr) -> Value:
        return self._on_operand(loops.item_of_step, expression)

    def _has_item(self, expression: ir.Expr) -> Value:
        return split(self._emitter, loops.has_item, self._read(expression.value))

    def _closure(self, expression: ir.Expr) -> Value:
        scope = self._scope
        code = expression.code
        if not isinstance(code, CodeType):
            code = scope.read(code).constant
        if isinstance(expression.defaults, ir.Var):
            defaults = scope.read(expression.defaults)
        else:
            defaults = tuple_of(*scope.read_all(expression.defaults or ()))
        captured = scope.variables[expression.closure.name].fields if expression.closure else []
        function = InnerFunction(code, scope.namespace, id(scope.namespace))
        return record(RecordKind.CLOSURE, defaults, *captured, function=function)

    def _call(self, expression: ir.Expr) -> Value:
        keywords = {name: self._read(variable) for name, variable in expression.kws}
        function = self._read(expression.func)
        return self._emitter.call(function, *self._scope.read_all(expression.args), **keywords)


_OPERATIONS: dict[str, Callable[[Evaluation, ir.Expr], Value]] = {
    "binop": Evaluation._binary,
    "inplace_binop": Evaluation._binary_in_place,
    "unary": Evaluation._unary,
    "cast": Evaluation._unchanged,
    "undef": Evaluation._unbound,
    "null": Evaluation._unbound,
    "getattr": Evaluation._attribute,
    "getitem": Evaluation._subscript,
    "static_getitem": Evaluation._literal_subscript,
    "build_tuple": Evaluation._tuple,
    "build_list": Evaluation._list,
    "build_set": Evaluation._set,
    "build_map": Evaluation._dict,
    "exhaust_iter": Evaluation._unpack,
    "getiter": Evaluation._start_loop,
    "iternext": Evaluation._advance,
    "pair_first": Evaluation._item_of_step,
    "pair_second": Evaluation._has_item,
    "make_function": Evaluation._closure,
    "call": Evaluation._call,
}
"""By numba's name for it, all that compiles."""


def _literal(value: object) -> Value:
    if isinstance(value, slice):
        bounds = value.start, value.stop, value.step
        return record(RecordKind.SLICE, *map(constant, bounds))
    return constant(value)
