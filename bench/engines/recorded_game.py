"""A game of the reference engine that a worker plays, as numba's code may crash or never end."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from bench.game.faults import Fault
from bench.game.printout import Printout
from bench.game.reference import Game
from bench.game.table import Guess
from groundwork.labels import Seating

if TYPE_CHECKING:
    from bench.engines.job import Job


class RecordedGame(Game):
    """A game that repeats a worker's guesses in a State of its own."""

    def __init__(self, job: Job, seating: Seating, game: int) -> None:
        super().__init__(job.seed, job.rules, job.seated(seating), game)
        self._job = job
        self._shows_prints = False

    def supervised(self, printout: Printout | None = None) -> AbstractContextManager[None]:
        self._shows_prints = printout is not None
        return contextlib.nullcontext()

    def play(self) -> Iterator[Guess]:
        if self.state.over:
            return
        try:
            guesses, fault = self._from_a_worker(None)
        except Fault as loss:  # the worker is gone, so another plays up to there
            guesses, _ = self._from_a_worker(loss.guess)
            fault = loss
        for guess in guesses[len(self.state.guesses) :]:
            yield self.state.guess(guess.first, guess.second, passed=guess.passed)
        if fault:
            raise fault

    def _from_a_worker(self, most_guesses: int | None) -> tuple[list[Guess], Fault | None]:
        order = self.state.identity.game, most_guesses, self._shows_prints
        return self._job.isolation.call(self._job, _record, self.state.identity.seating, *order)


def _record(
    job: Job, seating: Seating, number: int, most_guesses: int | None, shows_prints: bool
) -> tuple[list[Guess], Fault | None]:
    game = job.game(seating, number)
    try:
        with game.supervised(job.printout if shows_prints else None):
            for _ in itertools.islice(game.play(), most_guesses):
                pass
    except Fault as fault:
        return game.state.guesses, fault
    return game.state.guesses, None
