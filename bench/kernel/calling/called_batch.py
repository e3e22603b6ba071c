"""A batch in which the kernel calls a strategy, and does not run compiled code of its own."""

import ctypes
import functools
import sys
from collections.abc import Callable, Sequence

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
from bench.kernel.calling.python_callee import PythonCallee
from bench.kernel.calling.repeats import GAMES_FOR_A_KEPT_ONE, KeptGame
from bench.kernel.lanes.layout import Form, KernelState
from bench.kernel.seats import Callee, Seat, labels_of
from groundwork.labels import RunsAs
from groundwork.rules import Rules
from strategies import BUILT_IN, View
from strategies.hints import describe_exception, own_place
from strategies.homes import Home, move_to
from strategies.seeding import generators_states, reseed, reseed_numba
from strategies.strategy import ROLES

_ON_START = ctypes.CFUNCTYPE(None, ctypes.c_int64)
_PLAY_WITH_THE_GIL = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)
_ONE_LANE = 1


class DrewUnseeded(Exception):
    """A strategy drew random numbers, though not in the first game. The batch is void."""


class _IllegalAnswer(Exception):
    """An answer that named no card, or passed where it could not."""


def _ask_at_home(home: Home | None, function: Callable[..., object], *arguments: object) -> object:
    move_to(home)
    return function(*arguments)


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
        seeds_every_game: bool = True,
    ) -> None:
        """Seeding takes a third of a simple game, so it may end if the first game draws nothing."""
        self.seeds_every_game = seeds_every_game or len(games) <= GAMES_FOR_A_KEPT_ONE
        self._untouched = b""
        """The generators' states as the first game began."""
        self._seed = seed
        self._rules = rules
        self._seats = seats
        self._games = games
        self._should_stop = should_stop
        self._seating = labels_of(seats)
        in_python = [seat.spec.strategy for seat in seats if seat.runs_as is RunsAs.PYTHON]
        self._homes = [strategy.home for strategy in in_python if strategy not in BUILT_IN]
        self._calls_python = bool(in_python)
        self._key = seating_key(seed, rules, self._seating)
        self._supervisor = Supervisor(printout)
        self._stop = np.zeros(1, np.uint8)
        self._python_callees: dict[int, list[PythonCallee]] = {}
        """By seat."""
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
                try:
                    _PLAY_WITH_THE_GIL(play_batch)(state.ctypes.data)
                finally:
                    self._check_none_drew(int(state["dealt"][0]))
        except (KeyboardInterrupt, DrewUnseeded):
            raise
        except BaseException as error:
            raise self._fault_behind(error) from None

    def _check_none_drew(self, dealt: int) -> None:
        has_skipped_seeds = self._calls_python and dealt > 1 and not self.seeds_every_game
        is_interrupted = isinstance(sys.exception(), KeyboardInterrupt)
        if has_skipped_seeds and not is_interrupted and generators_states() != self._untouched:
            raise DrewUnseeded

    def _start_game(self, row: int) -> None:
        game = self._games[row]
        if not self._calls_python:
            return reseed_numba(generator_seed(word(self._key, game)))
        if row == 1 and not self.seeds_every_game:
            self.seeds_every_game = generators_states() != self._untouched
        if row == 0 or self.seeds_every_game:
            reseed(generator_seed(word(self._key, game)))
        if not (row or self.seeds_every_game):
            self._untouched = generators_states()
        self._answers = None
        if row % GAMES_FOR_A_KEPT_ONE == 0:
            self._answers = []
            self.kept_games.append(KeptGame(self._seats, game, self._answers))
        for number, callees in self._python_callees.items():
            count = self._seats[number].spec.strategy.notes
            notes = Notes([0] * count) if count else None
            for callee in callees:
                if row % GAMES_FOR_A_KEPT_ONE < 2:
                    callee.settle_all(self._answers is not None)
                if count:
                    callee.replace_last_argument(notes)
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
            callees = [self._python_callee(number, card) for card in (0, 1)]
            self._python_callees[number] = callees
            return [Callee(callee.address, True, callee) for callee in callees]
        return []

    def _python_callee(self, seat: int, card: int) -> PythonCallee:
        spec = self._seats[seat].spec
        strategy = spec.strategy
        function = getattr(strategy, ROLES[card])
        may_import = strategy.home is None or strategy.home.imports_in_play
        if may_import and len(set(self._homes)) > 1:
            function = functools.partial(_ask_at_home, strategy.home, function)
        arguments = spec.arguments(self._rules.pairs) + ((Notes(),) if strategy.notes else ())
        top_bit = Form.of(self._rules).nowhere

        def settle(answer: object, view: View) -> int:
            if self._supervisor.passed:
                raise Overdue  # it was caught in there
            offer = offer_of(answer, view, card, top_bit)
            if not offer:
                raise _IllegalAnswer
            if self._answers is not None:
                self._answers.append((seat, offer))
            return offer

        return PythonCallee(function, arguments, settle)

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
