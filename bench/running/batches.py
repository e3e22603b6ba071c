"""Play one batch on either engine. The outcome is a pure function of the job and the batch."""

import enum
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bench.errors import UnrepeatableError
from bench.game.faults import Fault
from bench.running.engines import Engine
from bench.running.job import FaultyGame, Job
from bench.running.plan import Batch
from reports.rows import Block, GameResult, Results
from reports.stats.tally import Tally


class Keep(enum.Flag):
    """What a batch's outcome has beside its tally."""

    TALLY = 0
    ROWS = enum.auto()


class Played(NamedTuple):
    """A batch's outcome: a tally, a fault, a refusal, or results that Python must finish."""

    batch: Batch
    tally: Tally | None = None
    block: Block | None = None
    """The rows, if they were asked for."""
    samples: Mapping[int, GameResult] = {}
    """By game, a few results, for a check on the reference engine."""
    fault: FaultyGame | None = None
    unfinished: Results | None = None
    refusal: UnrepeatableError | None = None


def play_batches(engine: Engine, batches: list[Batch], keep: Keep) -> list[Played]:
    return [_play(engine, batch, keep) for batch in batches]


def _play(engine: Engine, batch: Batch, keep: Keep) -> Played:
    try:
        results = engine.play(*batch)
    except Fault as fault:
        return Played(batch, fault=engine.job.faulty_game(fault))
    except UnrepeatableError as refusal:
        return Played(batch, refusal=refusal)
    if len(results) < len(batch.games) or results.guesses.min() < 0:
        return Played(batch, unfinished=results)
    return outcome(engine.job, batch, results, keep)


def outcome(job: Job, batch: Batch, results: Results, keep: Keep) -> Played:
    """What a batch comes to, once all its games are finished."""
    games = batch.games
    numbers = np.arange(games.start, games.stop)
    block = Block(job.seed, job.rules.setup, batch.seating, numbers, results)
    short_game = int(results.guesses[:64].argmin())
    sampled_rows = len(games) - 1, short_game, 0, len(games) // 2
    samples = {games[row]: results.row(row) for row in sampled_rows}
    return Played(batch, Tally.of(block), block if Keep.ROWS in keep else None, samples)
