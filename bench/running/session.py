"""The steps that commands share: open the outputs and a pool, play, and summarise."""

from __future__ import annotations

import contextlib
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bench.errors import EngineMismatchError, FaultError, Interrupted, RunError, UnrepeatableError
from bench.game.limits import checked_threads
from bench.running import plan
from bench.running.announcements import python_notice
from bench.running.engines import Engine, KernelEngine
from bench.running.interrupts import stop_on_signals
from bench.running.job import Job
from bench.running.pools import LocalPool, Pool
from bench.running.runner import Runner, by_culprit, summarise_faults
from reports.errors import WriteError
from reports.labels import Seating, versus
from reports.notices import Notify, Progress
from reports.results import Summary
from reports.stats.tally import Tallies
from reports.storage.files import Outputs, PathLike
from reports.storage.row_writers import RowFiles
from reports.wording import listed

if TYPE_CHECKING:
    from bench.running.checkpoint import Checkpoint

_Ranges = dict[Seating, list[range]]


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
        self._store = self.enter_context(store)
        self.job = store.job
        store.by_reference = not self.engine.compiled

    def start(self, threads: int, quotas: Mapping[Seating, int], scheduler: Any = None) -> None:
        """Compile, and open the pool and the row files. `quotas` are the games expected."""
        self.job.isolation.most_workers = threads
        self.callback(self.job.isolation.close)
        self.player = self.engine(self.job, self.notify)
        if scheduler is None:
            pool: Pool = LocalPool(self.player, threads)
        else:
            from bench.running.cluster import ClusterPool

            pool = ClusterPool(scheduler, self.player, sum(quotas.values()), self.notify)
        self.callback(pool.close)

        def announce(name: str) -> None:
            assert isinstance(self.player, KernelEngine)
            cores = min(threads, checked_threads(None)) if scheduler is None else 1
            if notice := python_notice(self.player, name, quotas, cores):
                self.notify(notice)

        self.loaded = self.job.loaded(with_fingerprints=bool(self.outputs.rows))
        for name in list(self.player.obstacles):
            announce(name)
        self.rows = self.enter_context(RowFiles(self.outputs.rows, self.loaded, self.notify))
        self.runner = Runner(self.player, pool, self.enter_context(stop_on_signals()))
        self.runner.announce = announce
        self._started = time.perf_counter()

    def play(self, quotas: dict[Seating, int], progress: Progress) -> None:
        """Count what the checkpoint holds, then play the rest."""
        runner = self.runner
        store = self._store
        held, again, claimed = self._count_stored(quotas)
        wanted = {seats: plan.missing(quota, held[seats]) for seats, quota in quotas.items()}
        done = 0
        planned = sum(
            len(games) for ranges in (*wanted.values(), *again.values()) for games in ranges
        )
        if reused := sum(quotas.values()) - planned:
            self.notify(
                f"The checkpoint holds {reused:,} of these games; {planned:,} are left to play."
            )
        replayed = Tallies()
        completed = []
        try:
            for ranges in again, wanted:
                batches = plan.plan_batches(ranges, self.player.batch_size, runner.is_wanted)
                for played in runner.play(batches, with_rows=bool(self.outputs.rows or store)):
                    assert played.tally
                    if played.block:
                        self.rows.write(played.block)
                    if ranges is again:
                        replayed.add(played.batch.seating, played.tally)
                    elif store and played.block:
                        store.write(
                            played.block, played.batch.games, played.tally, lambda: runner.faults
                        )
                    progress(done := done + len(played.batch.games), planned)
            completed = [] if runner.stopped else [seats for seats in wanted if wanted[seats]]
        except (EngineMismatchError, UnrepeatableError):
            store = None  # its rows cannot be trusted
            raise
        finally:
            if store:
                store.finish_part(runner.faults, set(completed))
        if store and not runner.stopped:
            self._discard_wrong(store, claimed, replayed)

    def _count_stored(self, quotas: dict[Seating, int]) -> tuple[_Ranges, _Ranges, Tallies]:
        """The checkpoint's games; those to be played again; and the tallies of these."""
        held: _Ranges = defaultdict(list)
        again: _Ranges = defaultdict(list)
        claimed = Tallies()
        for entry, trusted in (
            self._store.stored(quotas, bool(self.outputs.rows)) if self._store else ()
        ):
            if self.runner.should_stop():
                break
            held[entry.seating] += entry.games
            (self.runner.tallies if trusted else claimed).add(entry.seating, entry.tally)
            if not trusted:
                again[entry.seating] += entry.games
            elif entry.block:
                self.rows.write(entry.block)
        if claimed:
            self.notify(
                "The kernel may have played games of this checkpoint, so they are played again."
            )
        return held, again, claimed

    def _discard_wrong(self, store: Checkpoint, claimed: Tallies, replayed: Tallies) -> None:
        if wrong := [seats for seats in replayed if replayed[seats] != claimed[seats]]:
            store.discard(wrong)
            self.notify(
                f"The checkpoint's rows of {listed([versus(seats) for seats in wrong])} "
                f"differed "
                "from the reference engine's, and are removed. The same command stores the right "
                "ones."
            )

    def details(self) -> dict[str, Any]:
        """What every summary of this session says, beside its tallies."""
        job = self.job
        checks = self.runner.checks
        return {
            "pairs": job.rules.pairs,
            "rules": job.rules.label,
            "seed": job.seed,
            "load_flags": job.load_flags,
            "loaded": self.loaded,
            "checked_games": checks.games if checks else 0,
            "checked_views": dict(checks.views) if checks else {},
            "games_in_python": self.runner.bailouts.games if self.runner.bailouts else 0,
            "runs_as": self.player.runs_as(),
            "play_seconds": time.perf_counter() - self._started,
        }

    def summarise(self, **details: Any) -> Summary:
        """Finish the outputs. An unfinished job raises, with the summary of what it did play."""
        runner = self.runner
        faults = self.runner.faults
        summary = None
        problems = []
        if runner.tallies:
            problems = self.rows.commit(without=runner.dropped)
            summary = Summary(
                runner.tallies,
                complete=not (runner.stopped or faults),
                faults=[fault.message for fault in faults],
                faulty={label: fault.reason for label, fault in by_culprit(faults).items()},
                **self.details() | details,
            )
            _ = summary.ranking  # the statistics belong in the time
            summary.play_seconds = time.perf_counter() - self._started
        failure = summarise_faults(faults)
        conclude(summary, self.outputs, problems, failure, runner.stopped, notify=self.notify)
        assert summary
        return summary


def conclude(
    result: Any,
    outputs: Outputs,
    problems: Sequence[str] = (),
    faults: str = "",
    stopped: bool = False,
    *,
    notify: Notify,
) -> None:
    """Write the reports, and raise if anything went wrong. The error carries the result."""
    try:
        if result:
            result.write(outputs.reports, notify=notify)
    except WriteError as error:
        problems = [*problems, str(error)]
    message = "\n".join(filter(None, [faults, *problems]))
    if stopped:
        raise Interrupted(message, result)
    if message:
        raise (FaultError if faults else RunError)(message, result)
