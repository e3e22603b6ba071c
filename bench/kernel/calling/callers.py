"""Choosers that hand each lane's View to a function outside the kernel, whose answer is an offer.

They are the same for every strategy: the seat holds the address of the function to call.
"""

from collections.abc import Callable, Iterable

from llvmlite import ir

from bench.game.call_limits import Mark
from bench.kernel.jit.code import I64, POINTER, Code, Memory, Word
from bench.kernel.jit.native import Unit
from bench.kernel.lanes.layout import POSITION_BITS, Form
from bench.kernel.lanes.views import Field, LaneView


class Call:
    """The code that asks a strategy for one card, in one lane."""

    def __init__(self, form: Form, state: Memory, seat: Memory, lane: Word, card: int) -> None:
        self.code = lane.code
        self.form = form
        self.state = state
        self.seat = seat
        self.lane = lane
        self.card = card
        self.callee = seat.callee[card]
        self.cards = 2 * state.pairs.get()
        self.view = LaneView(form, state, lane, card)

    def field(self, name: str) -> Field:
        """Any field of the View but `seen_at`."""
        field: Field = getattr(self.view, name)()
        return field

    def seen_at(self, position: Word) -> Word:
        """When a remembered card was last shown."""
        return (self.view.times()[position].get() >> POSITION_BITS).to(I64)

    def marked(self, call: Callable[[], Word]) -> Word:
        """Make the call, with the Mark saying which it is."""
        state = self.state
        mark = state.mark.follow(Mark)
        mark.game.set(state.first_game.get() + state.row[self.lane].get().to(I64))
        mark.guess.set(self.view.guesses())
        mark.seat.set(state.mover[self.lane].get())
        mark.card.set(self.card)
        mark.calls.set(mark.calls.get() + 1)
        mark.calling.set(1)
        result = call()
        mark.calling.set(0)
        return result

    def offer(self, words: Iterable[Word | int]) -> None:
        for index, word in enumerate(words):
            self.state.offers[index][self.lane].set(word)


def write_callers(form: Form, write_call: Callable[[Call], None]) -> Unit:
    """`write_call` asks the strategy, and sets the offer unless that fails."""
    module = ir.Module()
    for card in 0, 1:
        code = Code(module, f"choose{card}", [POINTER, POINTER, I64, I64])
        state_address, seat_address, asked, _ = code.arguments
        state = Memory(state_address, form.state)
        for lane in code.each_bit(asked):
            call = Call(form, state, Memory(seat_address, form.seat), lane, card)
            call.offer([0] * form.words)
            first_card = state.turned[0][0][lane].get()
            # A game in which `first` named no card is already broken.
            with code.when(first_card.ne(form.nowhere) if card else code.constant(1)):
                write_call(call)
        code.builder.ret_void()
    return Unit(module, ("choose0", "choose1"))
