"""The choosers of a coached seat. `game.coaching` is the readable form.

They answer in the lanes where the coach does, and call the strategy's choosers for the rest.
"""

from typing import NamedTuple

from llvmlite import ir

from bench.game.coaching import OWN
from bench.kernel.jit.code import I64, POINTER, Code, Memory, Variable, Word
from bench.kernel.jit.native import Unit
from bench.kernel.lanes.layout import COACHING, Form
from bench.kernel.lanes.views import LaneView
from reports.moves import Move


class _Lane(NamedTuple):
    view: LaneView
    coaching: Memory
    form: Form

    def move(self, may_coach: Word) -> Word:
        view = self.view
        coaching = self.coaching
        singles = view.singles().count().to(I64)
        left = (view.table() | view.face_up()).count().to(I64) >> 1
        size = coaching.size.get()
        place = (left * size + singles) * 2 + view.opponent_passed().to(I64)
        planned = coaching.moves.follow("u1")[place * size + view.my_score().to(I64)].get().to(I64)
        die = view.die()
        tried = die.remainder(len(Move))
        is_legal = singles + tried >= Move.PASS.singles_needed
        is_a_trial = (die < coaching.trial_faces.get() * len(Move)) & is_legal
        return may_coach.choose(is_a_trial.choose(tried, planned), OWN)

    def first(self) -> Word:
        """The offer; nothing leaves it to the strategy."""
        view = self.view
        pairs = view.pairs()
        move = self.move(may_coach=pairs.eq(0))
        a_pass = view.singles() | 2**self.form.nowhere
        otherwise = self.coaching.takes_pairs.get().ne(0).choose(pairs, 0)
        return move.eq(OWN).choose(otherwise, move.eq(Move.PASS).choose(a_pass, view.unseen()))

    def second(self) -> Word:
        view = self.view
        match = view.match()
        move = self.move(may_coach=view.face_up_was_unseen() & view.pairs().eq(0))
        without_a_match = move.eq(Move.SINGLE).choose(view.singles(), view.unseen())
        otherwise = self.coaching.takes_matches.get().ne(0).choose(match, 0)
        return move.eq(OWN).choose(otherwise, match.ne(0).choose(match, without_a_match))


def write_coach(form: Form) -> Unit:
    module = ir.Module()
    for card in 0, 1:
        code = Code(module, f"choose{card}", [POINTER, POINTER, I64, I64])
        state_address, seat_address, asked, _ = code.arguments
        state = Memory(state_address, form.state)
        seat = Memory(seat_address, form.seat)
        coaching = seat.coaching.follow((COACHING, (1,)))[0]
        left_to_the_strategy = Variable(code.constant(0))
        for lane in code.each_bit(asked):
            one = _Lane(LaneView(form, state, lane, card), coaching, form)
            offer = one.second() if card else one.first()
            for word in range(form.words):
                state.offers[word][lane].set(offer >> 64 * word)
            left_to_the_strategy.set(left_to_the_strategy.get() | offer.eq(0).to(I64) << lane)
        rest = left_to_the_strategy.get()
        with code.when(rest):
            only_there = code.constant(0)
            code.call_address(seat.own_choose[card], state_address, seat_address, rest, only_there)
        code.builder.ret_void()
    return Unit(module, ("choose0", "choose1"))
