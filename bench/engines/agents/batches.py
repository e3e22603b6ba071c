"""Batches in which agents play. Either engine leaves them to the reference engine, in workers."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from bench.engines.job import Job
from bench.processes.interrupts import until
from groundwork.labels import Seating
from reports.rows import Results

if TYPE_CHECKING:
    from reports.guesses import Guesses

_SECONDS_OF_A_BATCH = 0.1
_MOST_GAMES = 64


class AgentBatches:
    def __init__(self, job: Job, should_stop: Callable[[], bool]) -> None:
        self._job = job
        self._should_stop = should_stop
        self._sizes: dict[Seating, int] = {}

    def size(self, seating: Seating) -> int:
        """A slow agent's progress shows game by game. The games are the same in any batches."""
        return self._sizes.get(seating, 1)

    def play(
        self, seating: Seating, games: range, recorded: bool
    ) -> tuple[Results, Guesses | None]:
        job = self._job
        if job.isolation.is_available(job):
            stop = self._should_stop
            outcome, seconds = job.isolation.call(job, _play, seating, games, recorded, stop=stop)
        else:
            outcome, seconds = _play(job, seating, games, recorded, self._should_stop)
        fitting = int(_SECONDS_OF_A_BATCH * len(games) / max(seconds, 1e-9))
        self._sizes[seating] = max(1, min(fitting, _MOST_GAMES))
        return outcome


def _play(
    job: Job, seating: Seating, games: range, recorded: bool, should_stop: Callable[[], bool] = bool
) -> tuple[tuple[Results, Guesses | None], float]:
    """The outcome, and the seconds that it took."""
    started = time.perf_counter()
    wanted = until(should_stop, games)
    if recorded:
        return job.record(seating, wanted, job.printout), time.perf_counter() - started
    return (job.results(seating, wanted), None), time.perf_counter() - started
