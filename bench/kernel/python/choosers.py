"""Wrap a strategy's two functions in loops over the lanes, which the kernel calls by address.

A chooser takes the state, the seat, the set of lanes to answer for, and whether it may write to
other lanes too. It writes `offers`: cards on the table; the singles and the top bit for a pass;
or nothing, for a fault or a bailout.
"""

import enum
import functools
import itertools
from typing import Any

from llvmlite import ir

from bench.kernel.jit.code import F64, I64, POINTER, Code, Memory, Word
from bench.kernel.jit.flattening import flatten
from bench.kernel.jit.native import Unit
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import LANES, Form
from bench.kernel.python import calls, views
from bench.kernel.python.branches import Edge, merge, split
from bench.kernel.python.conversions import low_bits, signed
from bench.kernel.python.emitter import Compilation, Emitter
from bench.kernel.python.inference import Inference
from bench.kernel.python.snapshot import Function
from bench.kernel.python.source import ArgumentTypes, Source
from bench.kernel.python.storage import harmless_address, materialise
from bench.kernel.python.value_types import (
    WHOLE_CLASSES,
    Array,
    Number,
    Refusal,
    TooComplex,
    Unreachable,
    Value,
    constant,
)
from strategies import PASS

__all__ = ["Refusal", "write_choosers"]
_MOST_PASSES = 300
_MOST_FLAT_STATEMENTS = 400  # beyond that, taking every path costs more than guessing one wrong


class _Style(enum.Enum):
    BRANCHING = "lane by lane"
    FLAT = "lane by lane, without branches"
    VECTORS = "in all lanes at once"


def _best_style(
    emitter: Emitter, statements: int, notes: bool, processor: Processor, written: _Style
) -> _Style:
    if not emitter.speculatable:
        return _Style.BRANCHING
    if written is not _Style.BRANCHING:
        return written
    if emitter.form.words == 1 and not notes:
        return _Style.VECTORS if statements < processor.words * _MOST_FLAT_STATEMENTS else written
    return _Style.FLAT if statements < _MOST_FLAT_STATEMENTS else written


def write_choosers(source: Source, form: Form, processor: Processor, locate_bailouts: bool) -> Unit:
    """Compile a strategy's two functions, for any arguments of the source's types.

    With `locate_bailouts`, the code also records the source line at which it bails out.

    Raises:
        Refusal: The strategy is outside the compiler's language.
    """
    compilation = Compilation(source.snapshot, Inference(form.places))
    styles = [_Style.BRANCHING] * 2
    for _ in range(_MOST_PASSES):
        emitter = Emitter(form, compilation)
        compilation.inference.widened = False
        emitter.call = functools.partial(calls.call, emitter)
        found = []
        for card, function in enumerate(source.functions):
            emitter.speculatable = not locate_bailouts
            emitter.lookups = set()
            earlier = emitter.statements
            chooser = _Chooser(emitter, card, function, locate_bailouts)
            try:
                chooser.write(source.argument_types, source.notes, styles[card], processor.words)
            except TooComplex as error:
                refusal = Refusal(str(error))
                refusal.place = chooser.first_line
                raise refusal from None
            found.append(
                _best_style(
                    emitter,
                    emitter.statements - earlier,
                    bool(source.notes),
                    processor,
                    styles[card],
                )
            )
        if emitter.inference.widened or found != styles:
            styles = [_Style.BRANCHING] * 2 if emitter.inference.widened else found
        elif emitter.refusals:
            raise emitter.refusals[0]
        else:
            facts = {
                "upkeep": int(emitter.upkeep),
                "places": compilation.places,
                "loops": emitter.has_loops,
            }
            return Unit(emitter.module, ("choose0", "choose1"), facts, vectorise=True)
    raise Refusal("one of its variables holds ever new kinds of value")


class _Chooser:
    def __init__(self, emitter: Emitter, card: int, function: Any, locate_bailouts: bool) -> None:
        self.emitter = emitter
        self.card = card
        self.function = function
        self.locate_bailouts = locate_bailouts
        self.code = Code(emitter.module, f"choose{card}", [POINTER, POINTER, I64, I64])
        self.code.function.args[0].add_attribute("noalias")
        self.state = Memory(self.code.arguments[0], emitter.form.state)
        is_plain = isinstance(function, Function)
        self.first_line = (
            emitter.compilation.snapshot.place(function.code, None) if is_plain else None
        )
        emitter.place = self.first_line

    def write(self, arguments: ArgumentTypes, notes: int, style: _Style, width: int) -> None:
        self.flat = style is not _Style.BRANCHING
        emitter = self.emitter
        code = self.code
        state = self.state
        _, seat_address, asked, anywhere = code.arguments
        seat = Memory(seat_address, emitter.form.seat)
        emitter.enter(code)
        given = self._unpack(seat.arguments.follow("i8"), arguments)
        if style is _Style.VECTORS:  # LLVM turns these two loops into vector code
            with code.either(anywhere) as (everywhere, only_where_asked):
                for branch in everywhere, only_where_asked:
                    with branch:
                        for lane in code.loop(0, LANES):
                            offer = self._offer(lane, given)
                            place = state.offers[0][lane]
                            if branch is only_where_asked:
                                offer = (asked >> lane & 1).ne(0).choose(offer, place.get())
                            place.set(offer)
                        _vectorise(code, width)
        else:
            own_notes = seat.notes.follow("u1")
            note_bytes = seat.note_bytes.get()
            for lane in code.each_bit(asked):
                words = own_notes[lane * note_bytes].pointer, code.constant(notes)
                offer = self._offer(lane, [*given, Value(Array(int, 1), words)] if notes else given)
                for word in range(emitter.form.words):
                    state.offers[word][lane].set(offer >> 64 * word)
        code.builder.ret_void()

    def _unpack(self, words: Memory, arguments: ArgumentTypes) -> list[Value]:
        """From the words that `arguments.pack` wrote."""
        values = []
        unread = map(words.__getitem__, itertools.count())
        for kind, axes in arguments:
            word = next(unread)
            if axes:
                sizes = [next(unread).get() for _ in range(axes)]
                values.append(Value(Array(kind, axes), (word.follow("u1").pointer, *sizes)))
            elif kind is float:
                values.append(Value(Number(float), (word.get().seen_as(F64),)))
            else:
                values.append(signed(self.emitter, word.get()))
        return values

    def _offer(self, lane: Word, given: list[Value]) -> Word:
        emitter = self.emitter
        code = self.code
        emitter.path = (self.card,)
        emitter.start_call(lambda: self.state.scratch.follow("u1").pointer)
        edges = []
        start = code.builder.block
        view = views.new_view(emitter, self.state.pointer, lane, self.card)
        try:
            offer = split(
                emitter,
                functools.partial(self._legal, view),
                emitter.call(constant(self.function), view, *given),
            )
            edges.append(Edge(code.builder.block, offer))
        except Refusal as refusal:
            emitter.refuse(refusal)
        except Unreachable:
            pass
        for block, place in emitter.bailouts:
            code.builder.position_at_end(block)
            if self.locate_bailouts:
                self.state.bailout_place.follow("i8").set(place)
            edges.append(Edge(block, signed(emitter, code.constant(0))))
        offer = merge(emitter, edges)
        if self.flat and emitter.speculatable:
            flatten(code, start, emitter.lookups, harmless_address(emitter).value)
        return offer.word

    def _legal(self, view: Value, answer: Value) -> Value:
        emitter = self.emitter
        answer = materialise(emitter, answer)
        if not isinstance(answer.type, Number) or answer.python_class not in WHOLE_CLASSES:
            raise emitter.bail_out()
        bits, lost = low_bits(emitter, answer)
        offer = bits & views.field(emitter, view, "table").word
        if not answer.number.natural:
            passes = bits.eq(PASS)
            if self.card or not answer.number.exact:
                emitter.bail_out_if(passes if self.card else passes & lost)
            if not self.card:
                legal, singles = (
                    views.field(emitter, view, name).word for name in ("can_pass", "singles")
                )
                offer = passes.choose(legal.choose(singles | 2**emitter.form.nowhere, 0), offer)
        return signed(emitter, offer)


def _vectorise(code: Code, width: int) -> None:
    """Marks the last loop. LLVM's own estimate shies away from lookups, where vectors still win."""
    module = code.module
    hint = module.add_metadata(
        [ir.MetaDataString(module, "llvm.loop.vectorize.width"), ir.IntType(32)(width)]
    )
    loop = ir.MDValue(module, [], str(len(module.metadata)))
    loop.operands = (loop, hint)
    code.latch.set_metadata("llvm.loop", loop)
