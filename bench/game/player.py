"""A strategy in a seat of the reference engine. Whatever it does wrong becomes a Fault."""

import contextlib
import numbers
import reprlib
import sys
from types import FrameType
from typing import Any

from bench.game.arguments import Notes, numba_notes, numba_view
from bench.game.call_limits import Limit
from bench.game.coaching import coaching_of
from bench.game.faults import Fault, Raised, fault_at, overdue_at
from bench.game.state import State
from bench.game.supervision import Overdue, Supervisor
from bench.game.table import Guess
from strategies import BUILT_IN, PASS, Cards, Spec, View, hints
from strategies.homes import move_to
from strategies.strategy import ROLES


class Player:
    """Makes one seat's moves in a State, by asking its strategy."""

    def __init__(self, spec: Spec, state: State) -> None:
        self.spec = spec
        self.state = state
        self.supervisor = Supervisor()
        self._is_numba = spec.strategy.is_numba
        self._is_built_in = spec.strategy in BUILT_IN
        self._coaching = coaching_of(spec)
        self._arguments = spec.arguments(state.rules.pairs)
        if count := spec.strategy.notes:
            self._arguments += (numba_notes(count) if self._is_numba else Notes([0] * count),)

    def move(self) -> Guess | None:
        """Turn one card, or pass. Returns the guess, if that has ended one."""
        state = self.state
        role = ROLES[state.card]
        view = state.view(state.seat)
        cards = self._coaching.answer(view) if self._coaching else None
        if cards is None:
            cards = self._ask(role, view)
        if cards == PASS:
            self._check_may_pass(role, view)
            return state.pass_()
        if not cards & view.table:
            deed = f"named no card on the table in `{role}`" + self._where(role, view)
            raise self._fault(deed, hints.hint_for_empty(cards, view))
        return state.turn(state.reach_for(cards))

    def _check_may_pass(self, role: str, view: View) -> None:
        if view.face_up:
            deed = "returned PASS from `second`, but only `first` may pass"
        elif not self.state.rules.allows_passes:
            deed = "passed, which a player alone cannot do (check view.can_pass), in `first`"
        elif not view.can_pass:
            deed = "passed without two singles (check view.can_pass) in `first`"
        else:
            return
        raise self._fault(deed + self._where(role, view))

    def _ask(self, role: str, view: View) -> Cards:
        state = self.state
        mark = self.supervisor.mark
        mark.guess = view.guesses
        mark.seat = state.seat
        mark.card = state.card
        function = getattr(self.spec.strategy, role)
        given = numba_view(view) if self._is_numba else view
        if not self._is_built_in:  # it imports nothing, and a move takes time
            move_to(self.spec.strategy.home)
        try:
            answer = self.supervisor.call(function, given, *self._arguments)
        except KeyboardInterrupt:
            raise
        except Overdue as error:
            limit = self.supervisor.passed or Limit.COMPUTING
            place = hints.own_place(error)
            raise overdue_at(state.identity, state.seat, view.guesses, role, limit, place) from None
        except BaseException as error:
            deed = "raised " + hints.describe_exception(error) + f" in `{role}`"
            fault = self._fault(deed, hints.hint_for(error))
            fault.raised = Raised(error)
            raise fault from error
        if isinstance(answer, bool) or not isinstance(answer, int | numbers.Integral):
            deed = f"returned {reprlib.repr(answer)} from `{role}`" + self._where(role, view)
            raise self._fault(deed + ", which is not a set of cards", hints.hint_for_answer(answer))
        return int(answer)

    def _where(self, role: str, view: View) -> str:
        """The line that answered, found by asking again; with notes or numba, the first."""
        function = getattr(self.spec.strategy, role)
        if not (code := getattr(function, "__code__", None)):
            return ""
        lines = [code.co_firstlineno]
        tracer = sys.gettrace()

        def trace(frame: FrameType, event: str, _: object) -> Any:
            if event == "return" and frame.f_code is code:
                lines.append(frame.f_lineno)
            return trace

        if not (self.spec.strategy.notes or self._is_numba):
            sys.settrace(trace)
            with contextlib.suppress(Exception, SystemExit, Overdue):
                self.supervisor.call(function, view, *self._arguments)
            sys.settrace(tracer)
        return " (" + hints.quote_line(code.co_filename, lines[-1]) + ")"

    def _fault(self, deed: str, hint: str = "") -> Fault:
        state = self.state
        return fault_at(state.identity, state.seat, len(state.guesses), deed, hint)
