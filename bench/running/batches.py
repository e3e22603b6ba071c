"""Play one batch on either engine. The outcome is a pure function of the job and the batch."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bench.running.engines import Engine
from bench.running.job import Job
from bench.running.plan import Batch
from reports.rows import RESULTS, Block
from reports.stats.tally import Tally


class Played(NamedTuple):
    """A batch's outcome. After a fault, there is only `faulty_game`."""

    batch: Batch
    tally: Tally | None = None
    block: Block | None = None
    """The rows, if they were asked for."""
    last_result: tuple[int, ...] = ()
    """That of the last game, for a check on the reference engine."""
    faulty_game: int | None = None


def play_batches(engine: Engine, batches: list[Batch], with_rows: bool) -> list[Played]:
    return [_outcome(engine.job, batch, engine.play(*batch), with_rows) for batch in batches]


def _outcome(job: Job, batch: Batch, results: NDArray[np.int32], with_rows: bool) -> Played:
    p1, p2, games = batch
    if results.shape[1] < len(games):
        return Played(batch, faulty_game=games[results.shape[1]])
    columns = {
        "game": np.arange(games.start, games.stop),
        **dict(zip(RESULTS, results, strict=True)),
    }
    block = Block(job.seed, job.rules.pairs, p1, p2, pl.DataFrame(columns))
    last_result = tuple(results[:, -1].tolist())
    return Played(batch, Tally.of(block), block if with_rows else None, last_result)
