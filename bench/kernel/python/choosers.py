"""Wrap a strategy's two functions in loops over the lanes, which the kernel calls by address.

A chooser takes the state, the seat, the set of lanes to answer for, and whether it may write to
other lanes too. It writes `offers`: cards on the table; the singles and the top bit for a pass;
or nothing, for a fault or a bailout.
"""

import enum
import functools
import itertools

from llvmlite import ir

from bench.kernel.jit.code import F64, I32, I64, POINTER, Code, Memory, Word
from bench.kernel.jit.flattening import flatten
from bench.kernel.jit.native import Unit
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import LANES, Form
from bench.kernel.python import calls
from bench.kernel.python.branches import Edge, attempt, merge, split
from bench.kernel.python.emitter import Compilation, Emitter
from bench.kernel.python.inference import Inference
from bench.kernel.python.snapshot import Function
from bench.kernel.python.source import Source
from bench.kernel.python.values import views
from bench.kernel.python.values.conversions import float_value, low_bits, signed
from bench.kernel.python.values.storage import harmless_address, materialise
from bench.kernel.python.values.value_types import (
    WHOLE_CLASSES,
    Array,
    Number,
    Refusal,
    TooComplex,
    Value,
    constant,
)
from strategies import PASS

__all__ = ["Refusal", "write_choosers"]
_MOST_PASSES = 300
_MOST_FLAT_STATEMENTS = 400  # beyond that, taking every path costs more than guessing one wrong


class _Style(enum.Enum):
    """How a chooser goes through the lanes."""

    BRANCHING = "lane by lane"
    FLAT = "lane by lane, without branches"
    VECTORS = "in all lanes at once"


def write_choosers(source: Source, form: Form, processor: Processor, locate_bailouts: bool) -> Unit:
    """Compile a strategy's two functions, for any arguments of the source's types.

    Each pass writes all the code afresh. The last is the one that changes no type and no style.
    With `locate_bailouts`, the code also records the source line at which it bails out.

    Raises:
        Refusal: The strategy is outside the compiler's language.
    """
    inference = Inference(form.places)
    compilation = Compilation(source.snapshot, inference)
    cautious = [_Style.BRANCHING] * len(source.functions)
    styles = cautious
    for _ in range(_MOST_PASSES):
        inference.widened = False
        emitter = Emitter(form, compilation)
        emitter.call = functools.partial(calls.call, emitter)
        best_styles = [
            _Chooser(emitter, source, card, processor, locate_bailouts).write(style)
            for card, style in enumerate(styles)
        ]
        if inference.widened:
            styles = cautious
        elif best_styles != styles:
            styles = best_styles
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
    """Writes the function for one card of a guess, in one pass."""

    def __init__(
        self,
        emitter: Emitter,
        source: Source,
        card: int,
        processor: Processor,
        locate_bailouts: bool,
    ) -> None:
        self._emitter = emitter
        self._source = source
        self._card = card
        self._function = source.functions[card]
        self._processor = processor
        self._locate_bailouts = locate_bailouts
        self._code = Code(emitter.module, f"choose{card}", [POINTER, POINTER, I64, I64])
        state, seat, self._asked, self._may_write_anywhere = self._code.arguments
        state.value.add_attribute("noalias")
        self._state = Memory(state, emitter.form.state)
        self._seat = Memory(seat, emitter.form.seat)

    def write(self, style: _Style) -> _Style:
        """Write it in one style, and return the style that suits it best."""
        emitter = self._emitter
        first_line = None
        if isinstance(self._function, Function):
            first_line = self._source.snapshot.place(self._function.code, None)
        emitter.enter(self._code)
        emitter.place = first_line
        emitter.speculatable = not self._locate_bailouts
        statements_before = emitter.statements
        try:
            if style is _Style.VECTORS:
                self._write_for_all_lanes()
            else:
                self._write_lane_by_lane(style)
        except TooComplex as error:
            refusal = Refusal(str(error))
            refusal.place = first_line
            raise refusal from None
        self._code.builder.ret_void()
        return self._best_style(style, emitter.statements - statements_before)

    def _best_style(self, written: _Style, statements: int) -> _Style:
        # Flat code tells LLVM that what it looks up never changes. Within a game's loop it does.
        if not self._emitter.speculatable or self._emitter.form.lanes == 1:
            return _Style.BRANCHING
        if written is not _Style.BRANCHING:
            return written
        if self._emitter.form.words == 1 and not self._source.notes:
            is_short = statements < self._processor.words * _MOST_FLAT_STATEMENTS
            return _Style.VECTORS if is_short else written
        return _Style.FLAT if statements < _MOST_FLAT_STATEMENTS else written

    def _write_for_all_lanes(self) -> None:
        arguments = self._arguments()
        with self._code.either(self._may_write_anywhere) as (everywhere, only_where_asked):
            with everywhere:
                self._write_vector_loop(arguments, masked=False)
            with only_where_asked:
                self._write_vector_loop(arguments, masked=True)

    def _write_vector_loop(self, arguments: list[Value], masked: bool) -> None:
        """A plain loop over all lanes, which LLVM turns into vector code."""
        for lane in self._code.loop(0, LANES):
            offer = self._offer(lane, arguments, _Style.VECTORS)
            destination = self._state.offers[0][lane]
            if masked:
                is_asked = ((self._asked >> lane) & 1).ne(0)
                offer = is_asked.choose(offer, destination.get())
            destination.set(offer)
        _vectorise(self._code, self._processor.words)

    def _write_lane_by_lane(self, style: _Style) -> None:
        arguments = self._arguments()
        all_notes = self._seat.notes.follow("u1")
        bytes_per_lane = self._seat.note_bytes.get()
        note_count = self._code.constant(self._source.notes)
        is_alone = self._emitter.form.lanes == 1
        for lane in [self._code.constant(0)] if is_alone else self._code.each_bit(self._asked):
            notes = Value(Array(int, 1), (all_notes[lane * bytes_per_lane].pointer, note_count))
            given = [*arguments, notes] if self._source.notes else arguments
            offer = self._offer(lane, given, style)
            for word in range(self._emitter.form.words):
                self._state.offers[word][lane].set(offer >> (64 * word))
        if is_alone:
            self._state.fuel.set(self._emitter.fuel_left())

    def _arguments(self) -> list[Value]:
        """The parameters and the lookup, from the words that `arguments.pack` wrote."""
        packed = self._seat.arguments.follow("i8")
        unread = (packed[index] for index in itertools.count())
        values = []
        for number_class, axes in self._source.argument_types:
            word = next(unread)
            if axes:
                sizes = [next(unread).get() for _ in range(axes)]
                values.append(Value(Array(number_class, axes), (word.follow("u1").pointer, *sizes)))
            elif number_class is float:
                values.append(float_value(word.get().seen_as(F64)))
            else:
                values.append(signed(self._emitter, word.get()))
        return values

    def _offer(self, lane: Word, arguments: list[Value], style: _Style) -> Word:
        """Call the strategy for one lane. Every bailout offers nothing."""
        emitter = self._emitter
        code = self._code
        emitter.path = (self._card,)
        emitter.start_call(self._state)
        start = code.builder.block
        view = views.new_view(emitter, self._state.pointer, lane, self._card)

        def ask() -> Value:
            answer = emitter.call(constant(self._function), view, *arguments)
            return split(emitter, functools.partial(self._legal_offer, view), answer)

        answered = attempt(emitter, ask)
        edges = [answered] if answered else []
        for bailout in emitter.bailouts:
            code.builder.position_at_end(bailout.block)
            if self._locate_bailouts:
                self._state.bailout_place.follow("i8").set(bailout.place)
            edges.append(Edge(bailout.block, signed(emitter, code.constant(0))))
        offer = merge(emitter, edges)
        if style is not _Style.BRANCHING and emitter.speculatable:
            flatten(code, start, emitter.lookups, harmless_address(emitter).value)
        return offer.word

    def _legal_offer(self, view: Value, answer: Value) -> Value:
        """The offer for a strategy's answer: its cards that are on the table, or a pass."""
        emitter = self._emitter
        answer = materialise(emitter, answer)
        if not isinstance(answer.type, Number) or answer.python_class not in WHOLE_CLASSES:
            raise emitter.bail_out()
        bits, lost = low_bits(emitter, answer)
        offer = bits & views.field(emitter, view, "table").word
        if answer.number.natural:  # so it is not PASS
            return signed(emitter, offer)
        passes = bits.eq(PASS)
        if self._card == 1:
            emitter.bail_out_if(passes)
            return signed(emitter, offer)
        if not answer.number.exact:
            emitter.bail_out_if(passes & lost)
        can_pass = views.field(emitter, view, "can_pass").word
        singles = views.field(emitter, view, "singles").word
        offer_of_a_pass = can_pass.choose(singles | 2**emitter.form.nowhere, 0)
        return signed(emitter, passes.choose(offer_of_a_pass, offer))


def _vectorise(code: Code, width: int) -> None:
    """Mark the last loop. LLVM's own estimate shies away from lookups, where vectors still win."""
    module = code.module
    name = ir.MetaDataString(module, "llvm.loop.vectorize.width")
    hint = module.add_metadata([name, I32(width)])
    loop = ir.MDValue(module, [], str(len(module.metadata)))
    loop.operands = (loop, hint)
    code.latch.set_metadata("llvm.loop", loop)
