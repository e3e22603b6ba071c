"""The steps that commands share: open the outputs and a pool, play, and summarise."""

from __future__ import annotations

import contextlib
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bench.errors import EngineMismatchError, FaultError, Interrupted, RunError
from bench.running import plan
from bench.running.engines import Engine
from bench.running.interrupts import stop_on_signals
from bench.running.job import Job
from bench.running.pools import Pool, ThreadPool
from bench.running.runner import Runner, summarise_faults
from reports.errors import WriteError
from reports.notices import Notify, Progress
from reports.results import Summary
from reports.storage.files import Outputs, PathLike
from reports.storage.row_writers import RowFiles

if TYPE_CHECKING:
    from bench.running.checkpoint import Checkpoint


@dataclass
class Session(contextlib.ExitStack):
    """All that is open while a job is played."""

    job: Job
    engine: type[Engine]
    outputs: Outputs
    notify: Notify
    _store: Checkpoint | None = None

    def __post_init__(self) -> None:
        super().__init__()

    def open_checkpoint(self, folder: PathLike, seed: int | None) -> None:
        """From here on, `job` has the folder's seed."""
        from bench.running.checkpoint import Checkpoint

        store = Checkpoint(folder, self.job, seed, self.outputs.paths, self.notify)
        self._store, self.job = self.enter_context(store), store.job

    def start(self, threads: int, scheduler: Any = None, games: int = 0) -> None:
        pool: Pool
        if scheduler is None:
            pool = ThreadPool(self.engine(self.job, self.notify), threads)
        else:
            from bench.running.cluster import ClusterPool

            pool = ClusterPool(scheduler, self.job, self.engine, games, self.notify)
        self.callback(pool.close)
        self._started = time.perf_counter()
        self.runner = Runner(self.job, self.engine, pool, self.enter_context(stop_on_signals()))
        self.rows = self.enter_context(RowFiles(self.outputs.rows, self.job.loaded(), self.notify))

    def play(self, quotas: dict[plan.Seating, int], progress: Progress) -> None:
        """Count what the checkpoint holds, then play the rest."""
        runner, store, with_rows = self.runner, self._store, bool(self.outputs.rows)
        stored: dict[plan.Seating, list[range]] = defaultdict(list)
        for entry in store.stored(quotas, with_rows) if store else ():
            if runner.should_stop():
                return
            stored[entry.seating] += entry.games
            runner.tallies.add(*entry.seating, entry.tally)
            if entry.block:
                self.rows.write(entry.block)
        wanted = {seats: plan.missing(quota, stored[seats]) for seats, quota in quotas.items()}
        done, planned = 0, sum(len(games) for ranges in wanted.values() for games in ranges)
        if held := sum(quotas.values()) - planned:
            self.notify(
                f"The checkpoint holds {held:,} of these games; {planned:,} are left to play."
            )
        batches = plan.plan_batches(wanted, self.engine.batch_size, runner.is_wanted)
        try:
            for played in runner.play(batches, with_rows=with_rows or bool(store)):
                if played.block and played.tally:
                    self.rows.write(played.block)
                    if store:
                        store.write(played.block, played.batch.games, played.tally, runner.dropped)
                progress(done := done + len(played.batch.games), planned)
        except EngineMismatchError:
            store = None  # its rows cannot be trusted
            raise
        finally:
            if store:
                store.finish_part(runner.dropped)

    def summarise(self, **details: Any) -> Summary:
        """Finish the outputs. An unfinished job raises, with the summary of what it did play."""
        job, runner, summary = self.job, self.runner, None
        faults = runner.fault_messages()
        if runner.tallies:
            self.rows.commit(without=runner.dropped)
            summary = Summary(
                runner.tallies,
                job.rules.pairs,
                job.seed,
                complete=not (runner.stopped or faults),
                load_flags=job.load_flags,
                loaded=job.loaded(),
                checked_games=runner.checked_games,
                faults=faults,
                **details,
            )
            _ = summary.ranking  # the statistics belong in the time
            summary.play_seconds = time.perf_counter() - self._started
            try:
                summary.write(self.outputs.reports)
            except WriteError as error:
                raise RunError(str(error), summary) from error
        if runner.stopped:
            raise Interrupted(summarise_faults(faults), summary)
        if faults or not summary:
            raise FaultError(summarise_faults(faults), summary)
        return summary
