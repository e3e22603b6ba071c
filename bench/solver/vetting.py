"""Hold the solver's picture of a user's strategy against the strategy, in real games.

Stand-ins can tell only what a function does with them. They cannot see that it draws a random
number, keeps something from call to call, or treats real sets in another way.
"""

import contextlib
import itertools
import pickle
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from bench.game.faults import Fault
from bench.game.player import Player
from bench.game.state import State
from bench.game.supervision import Supervisor
from bench.solver.symbolic import Unknowable
from groundwork.rules import Rules
from strategies import Cards, Spec, View
from strategies.builtin.simple import MEMORY, RANDOM
from strategies.fingerprints.reach import Reach
from strategies.homes import at_home

_GAMES_OF_A_SEATING = 4
_MOST_MOVES_FOR_A_PAIR = 40
_MOVES_TO_LOOK_AFTER = (1, 2, 5, 8, 13, 21, 34, 55, 89, 144, 233)


class AnsweredView(NamedTuple):
    view: View
    answer: Cards


class _Watched(Player):
    def __init__(self, spec: Spec, state: State, calls: list[AnsweredView]) -> None:
        super().__init__(spec, state)
        self._calls = calls

    def _ask(self, role: str, view: View) -> Cards:
        self._calls.append(AnsweredView(view, super()._ask(role, view)))
        return self._calls[-1].answer


class Vetting:
    """Use it while the supervisor is watching."""

    def __init__(self, spec: Spec, rules: Rules, supervisor: Supervisor) -> None:
        self._spec = spec
        self._rules = rules
        self._supervisor = supervisor
        self._generators = Reach(spec.strategy.code).generators

    def real_calls(self) -> list[AnsweredView]:
        """Its answers in some games. Raises Unknowable if they have more causes than the View."""
        calls: list[AnsweredView] = []
        with self.refusing_chance():
            for _ in self._play(calls):
                pass
        settled = self._state()  # a table that it builds at its first use is there by now
        again: list[AnsweredView] = []
        moves = itertools.islice(self._play(again), max(_MOVES_TO_LOOK_AFTER))
        for number, _ in enumerate(moves, 1):
            if number in _MOVES_TO_LOOK_AFTER and self._state() != settled:
                raise Unknowable("keeps something between calls, which the solver does not track")
        if again != calls[: len(again)]:
            raise Unknowable("answers one View in more than one way")
        return calls

    @contextlib.contextmanager
    def refusing_chance(self) -> Iterator[None]:
        before = self._states_of_generators()
        yield
        if self._states_of_generators() != before:
            raise Unknowable("draws random numbers, whose chances the solver cannot see")

    def _states_of_generators(self) -> list[object]:
        shared: Any = np.random.get_state(legacy=False)["state"]
        own = [pickle.dumps(generator) for generator in self._generators]
        return [random.getstate(), shared["pos"], shared["key"][0], own]

    def _state(self) -> list[object]:
        strategy = self._spec.strategy
        with at_home(None):  # as it is left, a Home learns of the modules imported in play
            modules = strategy.home.modules if strategy.home else {}
            return Reach(strategy.code, *(modules[name] for name in sorted(modules))).facts

    def _seatings(self) -> list[list[Spec]]:
        spec = self._spec
        if self._rules.players == 1:
            return [[spec]] * 3
        recall = {} if spec.capacity is None else {"capacity": spec.capacity}
        careless = Spec(RANDOM, recall)  # it leaves pairs lying
        return [[spec, Spec(MEMORY, recall)], [careless, spec], [spec, spec]]

    def _play(self, calls: list[AnsweredView]) -> Iterator[None]:
        """Yields after each move. A fault ends it: the chain finds those that can arise."""
        most_moves = _MOST_MOVES_FOR_A_PAIR * self._rules.pairs
        seatings = self._seatings() * _GAMES_OF_A_SEATING
        with contextlib.suppress(Fault):
            for number, seated in enumerate(seatings):
                state = State(0, self._rules, seated, number)
                players = [
                    _Watched(spec, state, calls) if spec is self._spec else Player(spec, state)
                    for spec in seated
                ]
                for player in players:
                    player.supervisor = self._supervisor
                for _ in range(most_moves):
                    if state.over:
                        break
                    players[state.seat].move()
                    yield
