"""A game of the reference engine that a worker plays, as numba or an agent may never end."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from bench.game.chance import Identity
from bench.game.faults import Fault
from bench.game.printout import Printout
from bench.game.reference import Game
from bench.game.table import Guess
from strategies import Spec


class Recording(NamedTuple):
    guesses: list[Guess]
    face_up: int | None
    fault: Fault | None

    @classmethod
    def of(cls, game: Game, most_guesses: int | None, printout: Printout | None) -> "Recording":
        fault = None
        try:
            with game.supervised(printout):
                for _ in itertools.islice(game.play(), most_guesses):
                    pass
        except Fault as error:
            fault = error
        return cls(game.state.guesses, game.state.face_up, fault)


MakeRecording = Callable[[int | None, bool], Recording]
"""It takes the most guesses to play, and whether what the strategies print is shown."""


class RecordedGame(Game):
    """A game that repeats a worker's guesses in a State of its own."""

    def __init__(self, identity: Identity, specs: Sequence[Spec], record: MakeRecording) -> None:
        super().__init__(identity.seed, identity.rules, specs, identity.game)
        self._record = record
        self._shows_prints = False

    def supervised(self, printout: Printout | None = None) -> AbstractContextManager[None]:
        self._shows_prints = printout is not None
        return contextlib.nullcontext()

    def play(self) -> Iterator[Guess]:
        if self.state.over:
            return
        try:
            guesses, face_up, fault = self._record(None, self._shows_prints)
        except Fault as loss:  # the worker is gone, so another plays up to there
            guesses, face_up, _ = self._record(loss.guess, self._shows_prints)
            fault = loss
        for guess in guesses[len(self.state.guesses) :]:
            yield self.state.guess(guess.first, guess.second, passed=guess.passed)
        if face_up is not None:
            self.state.turn(face_up)
        if fault:
            raise fault
