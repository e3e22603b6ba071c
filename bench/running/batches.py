"""Play one batch on either engine. The outcome is a pure function of the job and the batch."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bench.game.reference import Fault, Game
from bench.running.job import Job
from bench.running.plan import Batch
from reports.notices import Notify
from reports.rows import RESULTS, Block
from reports.stats.tally import Tally
from strategies import Spec


class Played(NamedTuple):
    """A batch's outcome. After a fault, there is only `faulty_game`."""

    batch: Batch
    tally: Tally | None = None
    block: Block | None = None
    """The rows, if they were asked for."""
    last_result: tuple[int, ...] = ()
    """That of the last game, for a check on the reference engine."""
    faulty_game: int | None = None


class ReferenceEngine:
    """The reference engine, with the kernel's interface."""

    def __init__(self, seed: int, pairs: int) -> None:
        self._seed, self._pairs, self._stopped = seed, pairs, False

    def stop(self) -> None:
        self._stopped = True

    def play(self, p1: Spec, p2: Spec, games: range) -> NDArray[np.int32]:
        results = []
        for game in games:
            if self._stopped:
                break
            try:
                results.append(Game(self._seed, self._pairs, p1, p2, game).result())
            except Fault:
                break
        return np.array(results, np.int32).reshape(-1, len(RESULTS)).T


class BatchPlayer:
    """An engine, compiled and ready for one job."""

    def __init__(self, job: Job, engine: str, notify: Notify) -> None:
        from bench.kernel.engine import Kernel

        self._job = job
        self.engine = (
            Kernel(job.specs.values(), job.seed, job.pairs, notify)
            if engine == "kernel"
            else ReferenceEngine(job.seed, job.pairs)
        )

    def play(self, batches: list[Batch], with_rows: bool) -> list[Played]:
        return [self._play(batch, with_rows) for batch in batches]

    def _play(self, batch: Batch, with_rows: bool) -> Played:
        job, (p1, p2, games) = self._job, batch
        results = self.engine.play(job.specs[p1], job.specs[p2], games)
        if results.shape[1] < len(games):
            return Played(batch, faulty_game=games[results.shape[1]])
        columns = {
            "game": np.arange(games.start, games.stop),
            **dict(zip(RESULTS, results, strict=True)),
        }
        block = Block(job.seed, job.pairs, p1, p2, pl.DataFrame(columns))
        last_result = tuple(results[:, -1].tolist())
        return Played(batch, Tally.of(block), block if with_rows else None, last_result)
