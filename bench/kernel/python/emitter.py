"""Write code for values whose types are not yet all known.

A loop's variables and a list's items start with the narrowest type, which widens as more is seen.
The code is written again until nothing has widened.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, Protocol

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from bench.kernel.arguments import widened
from bench.kernel.jit.code import F64, I1, I8, I32, I64, POINTER, Code, Word
from bench.kernel.lanes.layout import SCRATCH_BYTES, Form, Upkeep
from bench.kernel.python.snapshot import UNBOUND, Place, Snapshot
from bench.kernel.python.value_types import (
    REAL_CLASSES,
    TRUTH_CLASSES,
    UNBOUNDED,
    Address,
    Array,
    Constant,
    Items,
    Number,
    Record,
    RecordKind,
    Refusal,
    Site,
    TooComplex,
    Type,
    Union,
    Unreachable,
    Value,
    constant,
    family,
    number_class,
    words_of,
)

FUEL = 2**22
"""Turns of loops in one call of a strategy. Then Python takes over."""
Edge = tuple[Any, Value]
"""An unfinished block, and the value that it brings to where it will jump."""
MOST_OPTIONS = 16


@dataclass
class Compilation:
    """What outlasts one pass over the code."""

    snapshot: Snapshot
    library: Snapshot = field(default_factory=Snapshot)
    statements: int = 0
    """Those followed so far, in all passes."""
    types: dict[Hashable, Type] = field(default_factory=dict)
    tags: dict[Hashable, int] = field(default_factory=dict)
    tables: dict[Hashable, Any] = field(default_factory=dict)
    """The constant containers, by site."""
    derived: dict[Hashable, Any] = field(default_factory=dict)
    places: list[Place | None] = field(default_factory=list)
    """Where the code may bail out. Their numbers count from 1."""


class Frame(Protocol):
    code: CodeType
    is_library: bool

    def live_values(self, *kinds: RecordKind) -> list[Value]:
        """Its variables that hold a record of one of these kinds, and may still be read."""


class Emitter:
    call: Callable[..., Value]
    """Calls a Value or a Python function. `calls` supplies it."""

    def __init__(self, module: Any, form: Form, compilation: Compilation) -> None:
        self.module = module
        self.form = form
        self.compilation = compilation
        self.bits = form.places
        self.whole = ir.IntType(form.places)
        self.widened = False
        self.speculatable = True
        self.upkeep = Upkeep(0)
        """`speculatable` code has no loop, call or store, so it may run in any lane, in vectors."""
        self.refusals: list[Refusal] = []
        self.path: tuple[Hashable, ...] = ()
        self.lazy: tuple[Hashable, ...] = ()
        """The path of the generator expression being written, if any."""
        self.place: Place | None = None
        self.frames: list[Frame] = []
        """The calls being written, outermost first."""
        self.written: dict[Hashable, Any] = {}
        self.statements = 0
        self.has_loops = False
        self.lookups: set[Any] = set()
        """The loads from tables, which are safe only where their indices have been checked."""

    def enter(self, code: Code, frame: Word) -> None:
        """`frame` holds the fuel, the bytes used and their address."""
        self.code = code
        self.frame = frame
        self.bailouts: list[tuple[Any, int]] = []

    def slot(self, index: int) -> Word:
        return self.code.offset(self.frame, 8 * index)

    # Bailouts.

    def bail_out_if(self, condition: Word) -> None:
        bailing_out = self.code.block()
        going_on = self.code.block()
        self.code.builder.cbranch(condition.value, bailing_out, going_on)
        self._note_bailout(bailing_out)
        self.code.builder.position_at_end(going_on)

    def bail_out(self) -> Unreachable:
        self._note_bailout(self.code.builder.block)
        return Unreachable()

    def _note_bailout(self, block: Any) -> None:
        if self.place not in self.compilation.places:
            self.compilation.places.append(self.place)
        self.bailouts.append((block, 1 + self.compilation.places.index(self.place)))

    def spend(self, slot: int, amount: Word | int, limit: int) -> Word:
        """Adds to a counter of the frame, and returns what it was."""
        self.speculatable = False
        before = self.code.load(self.slot(slot), I64)
        self.code.store(self.slot(slot), before + amount)
        self.bail_out_if(before + amount > limit)
        return before

    def burn_fuel(self) -> None:
        self.has_loops = True
        self.spend(0, 1, FUEL)

    def allocate(self, size: Word) -> Word:
        start = self.spend(1, size + 15 & -16, SCRATCH_BYTES)
        return self.code.offset(self.code.load(self.slot(2), POINTER), start)

    def refuse(self, refusal: Refusal) -> None:
        """It counts only if it is still there when no type widens any more."""
        refusal.place = refusal.place or self.place
        self.refusals.append(refusal)
        self.bail_out()

    # Types.

    def llvm_types(self, value_type: Type) -> list[Any]:
        match value_type:
            case Number() if value_type.python_class in REAL_CLASSES:
                return [F64]
            case Number() if value_type.python_class in TRUTH_CLASSES:
                return [I1]
            case Number():
                return [self.whole] if value_type.exact else [self.whole, I1]
            case Record():
                return [kind for each in value_type.fields for kind in self.llvm_types(each)]
            case Array():
                return [POINTER, *[I64] * value_type.axes]
            case Union():
                return [
                    I32,
                    *(kind for each in value_type.options for kind in self.llvm_types(each)),
                ]
        return [POINTER] if isinstance(value_type, Items | Address) else []

    def tag(self, value_type: Type) -> int:
        return self.compilation.tags.setdefault(family(value_type), len(self.compilation.tags))

    def runtime_type(self, value_type: Type) -> Type:
        """The type that a constant takes when it must live in machine words."""
        if not isinstance(value_type, Constant):
            return value_type
        value: Any = value_type.value
        if kind := number_class(value):
            if kind in (*REAL_CLASSES, *TRUTH_CLASSES):
                return Number(kind)
            exact = int(value).bit_length() < self.bits
            width = (
                int(value).bit_length()
                if kind is int and int(value).bit_length() < 62
                else UNBOUNDED
            )
            return Number(
                kind, exact or value == -(2 ** (self.bits - 1)), exact and bool(value >= 0), width
            )
        if (
            isinstance(value, np.ndarray)
            and value.ndim
            and (kind := number_class(value.dtype.type()))
        ):
            return Array(kind, value.ndim)
        if type(value) is range:
            return Record(
                RecordKind.RANGE, tuple(map(Constant, (value.start, value.step, len(value))))
            )
        if type(value) is tuple and len(value) <= 4:
            return Record(RecordKind.TUPLE, tuple(map(Constant, value)))
        if type(value) in (list, tuple, frozenset, dict):
            site = Site(type(value), constant_id=id(value))
            if site not in self.compilation.tables:
                self.compilation.tables[site] = value
                if entries := self._entries(value):
                    self.widen(site, self.join_all(Constant(each) for each in entries))
            return Items(type(value), frozenset([site]))
        return value_type

    def derived(self, value: Any, how: Hashable, make: Callable[[], Any]) -> Any:
        """Something made from a constant, which must be the same object in every pass."""
        if (key := (how, id(value))) not in self.compilation.derived:
            self.compilation.derived[key] = value, make()
        return self.compilation.derived[key][1]

    def same(self, value: Any) -> Any:
        """Likewise, the one object for all equal tuples that folding makes."""
        if type(value) is not tuple:
            return value
        return self.derived(None, _identity_of(value), lambda: value)

    def _entries(self, table: Any) -> Any:
        return self.derived(
            table, "entries", lambda: list(table.items() if type(table) is dict else table)
        )

    def join(self, one: Type, other: Type) -> Type:
        if one == other:
            return one
        options: dict[Hashable, Type] = {}
        for value_type in one, other:
            for option in (
                value_type.options
                if isinstance(value_type, Union)
                else [self.runtime_type(value_type)]
            ):
                key = family(option)
                options[key] = (
                    self._join_relatives(options[key], option) if key in options else option
                )
        if len(options) > MOST_OPTIONS:
            raise TooComplex("a variable or a list holds too many kinds of value for the compiler")
        joined = sorted(options.values(), key=self.tag)
        return joined[0] if len(joined) == 1 else Union(tuple(joined))

    def join_all(self, item_types: Iterable[Type]) -> Type:
        return functools.reduce(self.join, item_types)

    def _join_relatives(self, one: Any, other: Any) -> Any:
        if isinstance(one, Number):
            # Widths grow in big steps, or a loop's counter would be written again for every bit.
            width = max(one.width, other.width)
            if one.width != other.width:
                width = next(each for each in (8, 30, UNBOUNDED) if width <= each)
            return Number(
                one.python_class, one.exact and other.exact, one.natural and other.natural, width
            )
        if isinstance(one, Record):
            return Record(one.kind, tuple(map(self.join, one.fields, other.fields)), one.function)
        if isinstance(one, Items) and one != other:
            both = Items(one.python_class, one.sites | other.sites)
            self.item_type(both)
            return both
        return one

    def widen(self, key: Hashable, value_type: Type) -> Type:
        before = self.compilation.types.get(key)
        self.compilation.types[key] = after = (
            value_type if before is None else self.join(before, value_type)
        )
        self.widened |= after != before
        return after

    def item_type(self, items: Items, *stored: Type) -> Type | None:
        """Lists that may meet in one variable must lay out their items alike."""
        item_types = [
            self.compilation.types[site] for site in items.sites if site in self.compilation.types
        ]
        if not (item_types := [*dict.fromkeys(item_types), *stored]):
            return None
        joined = self.join_all(item_types)
        return [self.widen(site, joined) for site in items.sites][-1]

    # Values. None of this branches, so it may be added to a block that is to end in a jump.

    def materialise(self, value: Value) -> Value:
        """The value in machine words, if it is a constant that can be."""
        value_type = self.runtime_type(value.type)
        if value_type is value.type:
            return value
        thing = value.constant
        code = self.code
        if isinstance(value_type, Number):
            [kind, *lost] = self.llvm_types(value_type)
            word = code.constant(float(thing) if kind is F64 else thing, kind)
            return Value(value_type, (word, *(code.constant(1, I1) for _ in lost)))
        if isinstance(value_type, Array):
            data = self._global(("array", id(thing)), lambda: _as_bytes(widened(thing)))
            return Value(value_type, (data, *map(code.constant, thing.shape)))
        if isinstance(value_type, Items):
            [site] = value_type.sites
            return Value(value_type, (self._global(site, lambda: self._table(site, thing)),))
        return Value(value_type)

    def _global(self, key: Hashable, content: Callable[[], Any]) -> Word:
        if key not in self.written:
            initializer = content()
            variable = ir.GlobalVariable(
                self.module, initializer.type, f"t{len(self.module.globals)}"
            )
            variable.initializer = initializer
            variable.global_constant = True
            variable.linkage = "private"
            variable.align = 16
            variable.type = POINTER
            self.written[key] = variable
        return Word(self.code, self.written[key])

    def harmless(self) -> Word:
        """An address that may always be read."""
        return self._global("harmless", lambda: _as_bytes(np.zeros(2)))

    def _table(self, site: Hashable, table: Any) -> Any:
        def data() -> Any:
            value_type = self.compilation.types.get(site, Constant(None))
            rows = [self.convert(constant(each), value_type).words for each in self._entries(table)]
            item = ir.LiteralStructType(self.llvm_types(value_type))
            items = [ir.Constant(item, [word.value for word in row]) for row in rows]
            return ir.Constant(ir.ArrayType(item, len(rows)), items)

        length = I64(len(table))
        return ir.Constant.literal_struct(
            [length, length, self._global(("data", site), data).value]
        )

    def blank(self, value_type: Type) -> Value:
        return Value(
            value_type, tuple(Word(self.code, kind(None)) for kind in self.llvm_types(value_type))
        )

    def convert(self, value: Value, value_type: Type) -> Value:
        """To a type that its own has been joined into."""
        if value.type == value_type:
            return value
        value = self.materialise(value)
        if isinstance(value_type, Union):
            several = isinstance(value.type, Union)
            own = {family(each.type): each for each in value.options}
            tag = value.word if several else self.code.constant(self.tag(value.type), I32)
            options = [
                self.convert(own[family(each)], each) if family(each) in own else self.blank(each)
                for each in value_type.options
            ]
            return Value(value_type, (tag, *words_of(options)))
        if family(value.type) != family(value_type):  # it has just widened: this pass is in vain
            self.widened = True
            return self.blank(value_type)
        if isinstance(value_type, Record):
            return Value(value_type, words_of(map(self.convert, value.fields, value_type.fields)))
        return Value(value_type, (*value.words, *self.blank(value_type).words[len(value.words) :]))

    def load(self, address: Word, index: Word | int, value_type: Type) -> Value:
        kinds = self.llvm_types(value_type)
        words = map(self.look_up, self._addresses(address, index, kinds), kinds)
        return Value(value_type, tuple(words))

    def look_up(self, address: Word, kind: Any) -> Word:
        word = self.code.load(address, kind)
        self.lookups.add(word.value)
        return word

    def store(self, address: Word, index: Word | int, value: Value) -> None:
        places = self._addresses(address, index, self.llvm_types(value.type))
        for place, word in zip(places, value.words, strict=False):
            self.code.store(place, word)

    def _addresses(self, address: Word, index: Word | int, kinds: list[Any]) -> list[Word]:
        item = ir.LiteralStructType(kinds)
        at = self.code.constant(0).like(index).value
        gep = functools.partial(self.code.builder.gep, address.value, source_etype=item)
        return [Word(self.code, gep([at, I32(each)], True)) for each in range(len(kinds))]

    # Branches.

    def merge(self, edges: Sequence[Edge], value_type: Type | None = None) -> Value:
        """Join the edges in a new block. With `type`, more may be added to the result's phis."""
        builder = self.code.builder
        if not edges:
            raise Unreachable
        if len(edges) == 1 and value_type is None:
            builder.position_at_end(edges[0][0])
            return edges[0][1]
        value_type = value_type or self.join_all(value.type for _, value in edges)
        builder.position_at_end(block := self.code.block())
        merged = Value(
            value_type, tuple(Word(self.code, builder.phi(k)) for k in self.llvm_types(value_type))
        )
        for edge in edges:
            self.jump(edge, block, merged)
        builder.position_at_end(block)
        return merged

    def jump(self, edge: Edge, target: Any, merged: Value) -> None:
        self.code.builder.position_at_end(edge[0])
        for phi, word in zip(merged.words, self.convert(edge[1], merged.type).words, strict=False):
            phi.value.add_incoming(word.value, edge[0])
        self.code.builder.branch(target)

    def cases(self, tag: Word, cases: Sequence[tuple[int, Callable[[], Value]]]) -> Value:
        """A case that does not compile bails out, as it may never arise; unless none compiles."""
        builder = self.code.builder
        path = self.path
        edges = []
        refusals = []
        blocks = [self.code.block() for _ in cases]
        switch = builder.switch(tag.value, blocks[-1])
        for block, (number, case) in zip(blocks, cases, strict=True):
            if block is not blocks[-1]:
                switch.add_case(tag.like(number).value, block)
            builder.position_at_end(block)
            self.path = (*path, number)
            earlier = len(self.refusals)
            try:
                value = case()
                edges.append((builder.block, value))
            except Refusal as refusal:
                self.refuse(refusal)
            except Unreachable:
                pass
            refusals += self.refusals[earlier:]
            del self.refusals[earlier:]
        self.path = path
        self.refusals += [each for each in refusals if not (edges and each.mistake)]
        return self.merge(edges)

    def choose(
        self, condition: Word, then: Callable[[], Value], otherwise: Callable[[], Value]
    ) -> Value:
        return self.cases(condition, [(1, then), (0, otherwise)])

    def if_only(self, condition: Word, action: Callable[[], Value]) -> Value:
        """A value that will not be used unless the condition holds."""
        builder = self.code.builder
        then = self.code.block()
        otherwise = self.code.block()
        builder.cbranch(condition.value, then, otherwise)
        builder.position_at_end(then)
        try:
            value = action()
        except (Refusal, Unreachable) as error:
            if isinstance(error, Refusal):
                self.refuse(error)
            return self.merge([(otherwise, constant(UNBOUND))])
        return self.merge([(builder.block, value), (otherwise, self.blank(value.type))])

    def split(self, action: Callable[..., Value], *values: Value) -> Value:
        """Do the action for each of the options that the values may have."""
        for index, value in enumerate(values):
            if isinstance(value.type, Union):
                before = values[:index]
                after = values[index + 1 :]
                cases = [
                    (
                        self.tag(each.type),
                        functools.partial(self.split, action, *before, each, *after),
                    )
                    for each in value.options
                ]
                return self.cases(value.word, cases)
        return action(*values)


def _identity_of(value: Any) -> Hashable:
    return tuple(map(_identity_of, value)) if type(value) is tuple else Constant(value)


def _as_bytes(array: NDArray[Any]) -> Any:
    return ir.Constant(ir.ArrayType(I8, array.nbytes), bytearray(array.tobytes()))
