"""A batch in which the kernel calls a strategy, and does not run compiled code of its own."""

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bench.errors import EngineMismatchError, UnrepeatableError
from bench.game.arguments import Notes
from bench.game.call_limits import Limit
from bench.game.chance import Identity, generator_seed, seating_key, word
from bench.game.faults import Fault, overdue_at
from bench.game.printout import Printout
from bench.game.reference import Game
from bench.game.supervision import Overdue, Supervisor
from bench.kernel.arguments import offer_of
from bench.kernel.calling.repeats import GAMES_FOR_A_KEPT_ONE, KeptGame
from bench.kernel.lanes.layout import Form, KernelState
from bench.kernel.seats import Callee, Seat, labels_of
from groundwork.labels import RunsAs
from groundwork.rules import Rules
from strategies import PASS, View
from strategies.hints import describe_exception, own_place
from strategies.homes import Home, move_to
from strategies.seeding import reseed, reseed_numba
from strategies.strategy import ROLES

_ON_START = ctypes.CFUNCTYPE(None, ctypes.c_int64)
_PLAY_WITH_THE_GIL = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)
_ONE_LANE = 1


class _IllegalAnswer(Exception):
    """An answer that named no card, or passed where it could not."""


def _ask_at_home(home: Home | None, ask: Callable[[Any], int], fields: tuple[Any, ...]) -> int:
    move_to(home)
    return ask(fields)


class CalledBatch:
    """Plays one game at a time, so `random` and a game's state are as on the reference engine.

    numba's code that draws no random numbers needs neither, and plays in every lane.
    """

    def __init__(
        self,
        seed: int,
        rules: Rules,
        seats: Sequence[Seat],
        games: range,
        printout: Printout | None,
        should_stop: Callable[[], bool],
    ) -> None:
        self._seed = seed
        self._rules = rules
        self._seats = seats
        self._games = games
        self._should_stop = should_stop
        self._seating = labels_of(seats)
        self._homes = [seat.spec.strategy.home for seat in seats if seat.runs_as is RunsAs.PYTHON]
        self._calls_python = bool(self._homes)
        self._key = seating_key(seed, rules, self._seating)
        self._supervisor = Supervisor(printout)
        self._stop = np.zeros(1, np.uint8)
        self._notes = [Notes() for _ in seats]
        self._answers: list[tuple[int, int]] | None = None
        """Those of the game under way, if it is one to play again."""
        self.kept_games: list[KeptGame] = []

    @property
    def was_stopped(self) -> bool:
        return bool(self._stop[0])

    def play(self, state: KernelState, play_batch: int) -> None:
        """Run the kernel's code at that address, on a state that is otherwise ready."""
        try:
            callees = [self._callees(number) for number in range(len(self._seats))]
        except Exception as error:  # numba could not compile it
            raise self._fault_in(self._games[0]) or self._mismatch(error) from None
        for number, own in enumerate(callees):
            for card, callee in enumerate(own):
                state["seats"]["callee"][0, number, card] = callee.address
        on_start = _ON_START(self._start_game)
        if any(callee.draws for own in callees for callee in own):
            state["lanes"] = _ONE_LANE
            state["on_start"] = ctypes.cast(on_start, ctypes.c_void_p).value
        state["mark"] = ctypes.addressof(self._supervisor.mark)
        state["stop"] = self._stop.ctypes.data
        try:
            with self._supervisor.watching(0), self._supervisor.catching_output():
                move_to(self._homes[0] if self._homes else None)
                _PLAY_WITH_THE_GIL(play_batch)(state.ctypes.data)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            raise self._fault_behind(error) from None

    def _start_game(self, row: int) -> None:
        game = self._games[row]
        seed = generator_seed(word(self._key, game))
        if not self._calls_python:
            return reseed_numba(seed)
        reseed(seed)
        self._notes[:] = [Notes([0] * seat.spec.strategy.notes) for seat in self._seats]
        self._answers = None
        if row % GAMES_FOR_A_KEPT_ONE == 0:
            self._answers = []
            self.kept_games.append(KeptGame(self._seats, game, self._answers))
        if self._should_stop():
            self._stop[0] = 1

    def _callees(self, number: int) -> list[Callee]:
        seat = self._seats[number]
        strategy = seat.spec.strategy
        if seat.runs_as is RunsAs.NUMBA:
            from bench.kernel.calling.numba_callee import callee_of

            functions = strategy.first, strategy.second
            return [callee_of(function, seat.spec, self._rules) for function in functions]
        if seat.runs_as is RunsAs.PYTHON:
            asks = [self._python_callee(number, card) for card in (0, 1)]
            may_import = strategy.home is None or strategy.home.imports_in_play
            if may_import and len(set(self._homes)) > 1:
                asks = [functools.partial(_ask_at_home, strategy.home, ask) for ask in asks]
            return [Callee(id(ask), True, ask) for ask in asks]
        return []

    def _python_callee(self, seat: int, card: int) -> Callable[[tuple[Any, ...]], int]:
        """The function from a View's fields to an offer. Every step in it shows in the speed."""
        spec = self._seats[seat].spec
        function = getattr(spec.strategy, ROLES[card])
        arguments = spec.arguments(self._rules.pairs)
        has_notes = spec.strategy.notes > 0
        top_bit = Form.of(self._rules).nowhere
        supervisor = self._supervisor
        new_tuple = tuple.__new__

        def ask(fields: tuple[Any, ...]) -> int:
            view = new_tuple(View, fields)
            if has_notes:
                answer = function(view, *arguments, self._notes[seat])
            elif arguments:
                answer = function(view, *arguments)
            else:
                answer = function(view)
            if supervisor.passed:
                raise Overdue  # it was caught in there
            if type(answer) is int and answer != PASS:
                offer: int = answer & fields[0]
            else:
                offer = offer_of(answer, view, card, top_bit)
            if not offer:
                raise _IllegalAnswer
            if self._answers is not None:
                self._answers.append((seat, offer))
            return offer

        return ask

    def _fault_in(self, game: int) -> Fault | None:
        """The fault in a game, found on the reference engine, which has the words for it."""
        specs = [seat.spec for seat in self._seats]
        try:
            Game(self._seed, self._rules, specs, game).result()
        except Fault as fault:
            return fault
        return None

    def _mismatch(self, error: Exception) -> EngineMismatchError:
        what = "could not be started on the kernel (" + describe_exception(error) + ")"
        return EngineMismatchError.of(self._seed, self._seating, self._games[0], what)

    def _fault_behind(self, error: BaseException) -> Fault | UnrepeatableError:
        mark = self._supervisor.mark
        seat = mark.seat
        identity = Identity(self._seed, self._rules, self._seating, mark.game)
        if isinstance(error, Overdue):
            limit = self._supervisor.passed or Limit.COMPUTING
            return overdue_at(identity, seat, mark.guess, ROLES[mark.card], limit, own_place(error))
        if fault := self._fault_in(identity.game):
            return fault
        deed = "gave an illegal answer"
        if not isinstance(error, _IllegalAnswer):
            deed = "raised " + describe_exception(error)
        sign = "it " + deed + ", but not when the game was played again"
        return UnrepeatableError.of([self._seating[seat]], self._seating, identity.game, sign)
