"""The steps that commands share: open the outputs and a pool, play, and summarise."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from bench.engines.engine import Engine
from bench.engines.job import Job
from bench.errors import FaultError, Interrupted, RunError
from bench.game.limits import checked_threads
from bench.processes.interrupts import stop_on_signals
from bench.running.announcements import AGENTS_ARE_SLOW, python_notice, warn_if_slow
from bench.running.batches import Keep, Played
from bench.running.plan import BatchSize, Wanted
from bench.running.pools import LocalPool, Pool
from bench.running.runner import Runner, by_culprit, summarise_faults
from groundwork.command_lines import Flags, command_line
from groundwork.messages import joined
from groundwork.notices import Notify, Progress, no_progress
from groundwork.rules import Matchup, Rules, flags_of
from reports.errors import WriteError
from reports.results import Summary
from reports.storage.files import Outputs, check_distinct
from reports.storage.row_writers import RowFiles

if TYPE_CHECKING:
    from distributed import Client

Finished = TypeVar("Finished")


@dataclass
class Session(contextlib.ExitStack):
    """All that is open while a job is played."""

    job: Job
    engine_class: type[Engine]
    outputs: Outputs
    notify: Notify
    saves: Keep = Keep.ROWS
    """What the files of --out get: ROWS, or GUESSES."""
    has_checkpoint: bool = False
    command: str = ""
    """The command line that plays these games, without its outputs. Set it before `start`."""

    def __post_init__(self) -> None:
        super().__init__()
        check_distinct(self.outputs.paths, self.job.inputs)
        self.show_progress(no_progress, None)

    def start(
        self, threads: int, quotas: Mapping[Matchup, int], scheduler: str | Client | None = None
    ) -> None:
        """Compile, and open the pool and the row files. `quotas` are the games expected."""
        self.engine = self.enter_context(self.engine_class(self.job, self.notify, None, threads))
        engine = self.engine
        for mistake in self.job.notices:
            self.notify(mistake)
        engine.compile()
        engine.prepare(quotas)
        games = sum(quotas.values())
        warn_if_slow(engine, quotas, self.notify)
        pool: Pool[Any]
        if scheduler is None:
            pool = LocalPool(engine, threads)
        else:
            from bench.running.cluster import ClusterPool

            pool = ClusterPool(scheduler, engine, games, self.notify)
        self.callback(pool.close)

        def announce(name: str) -> None:
            cores = min(threads, checked_threads(None)) if scheduler is None else 1
            if notice := python_notice(engine, name, quotas, cores):
                self.notify(notice)

        with_agents = [seating for _, seating in quotas if engine.has_agents(seating)]
        if not all(map(engine.plays_policies_together, with_agents)):
            self.notify(AGENTS_ARE_SLOW)
        if self.has_checkpoint or self.outputs.has_parquet_rows:
            from bench.running.fixed_games import recorded_players

            self.loaded = recorded_players(engine, games)
        else:
            self.loaded = self.job.loaded(with_fingerprints=False)
        for name in engine.why_python():
            announce(name)
        rows = RowFiles(self.outputs.rows, self.loaded, self.command, self.notify)
        self.rows = self.enter_context(rows)
        self.enter_context(stop_on_signals(engine.stopping))
        self.runner = Runner(engine, pool)
        self.runner.announce = announce
        self._started = time.perf_counter()

    def note_command(self, name: str, arguments: Iterable[str], flags: Flags) -> None:
        """`flags` are the command's own. Those of the seed, table, engine and files are added."""
        self._own_command = name, list(arguments), flags
        self.command = self._command_at(self.job.tables)

    def _command_at(self, tables: Sequence[Rules]) -> str:
        name, arguments, flags = self._own_command
        job = self.job
        shared = {"seed": job.seed, **flags_of(tables), **self.engine_class.flags()}
        return command_line(name, arguments, {**flags, **shared}, job.load_flags.values())

    def play(
        self,
        wanted: Wanted,
        *,
        keep: Keep = Keep.TALLY,
        batch_size: BatchSize | None = None,
        together: int = 1,
        saving: bool = True,
    ) -> Iterator[Played]:
        """The one loop of every command: play, check and tally, save the rows, show progress.

        Args:
            keep: What each batch must have, even if no file needs it.
            together: Hold batches back until there are so many. An interruption drops those held.
            saving: Whether these games belong in the files of --out.
        """
        if saving and self.outputs.rows:
            keep |= self.saves
        held = []
        for played in self.runner.play(wanted, keep, batch_size):
            held.append(played)
            if len(held) == together:
                self.record(held, saving)
                yield from held
                held = []

    def record(self, batches: Iterable[Played], saving: bool = True) -> None:
        """Save the rows of batches that are in the tallies, and count them as progress."""
        for played in batches:
            if saving and (block := played.block or played.guess_block):
                self.rows.write(block)
            self._games_done += len(played.batch.games)
        self._progress(min(self._games_done, self._planned or self._games_done), self._planned)

    def show_progress(self, progress: Progress, planned: int | None) -> None:
        """From now on, tell `progress` how many of the planned games are done."""
        self._progress = progress
        self._planned = planned
        self._games_done = 0

    def details(self) -> dict[str, Any]:
        """What every summary of this session says, beside its tallies."""
        job = self.job
        checks = self.runner.checks
        engine, device = self.engine.played_on()
        return {
            "table": job.tables[-1],
            "seed": job.seed,
            "command": self.command,
            "load_flags": job.load_flags,
            "loaded": self.loaded,
            "descriptions": job.descriptions,
            "checked_games": checks.games,
            "checked_views": dict(checks.views),
            "games_in_python": self.runner.bailouts.games,
            "runs_as": self.engine.runs_as(),
            "engine": engine,
            "device": device,
            "play_seconds": time.perf_counter() - self._started,
        }

    def summary_so_far(self, rules: Rules | None = None, **details: Any) -> Summary:
        """What the games so far show, at one table or at the job's only one."""
        runner = self.runner
        rules = rules or self.job.rules
        faults = [fault for fault in runner.faults if fault.matchup.rules == rules]
        command = self._command_at([rules])
        details |= {"table": rules, "command": command}
        return Summary(
            runner.tallies_at(rules),
            complete=not (runner.stopped or faults),
            blind_to_the_score=self.engine.blind_to_the_score(),
            faults=[fault.message for fault in faults],
            faulty={label: fault.reason for label, fault in by_culprit(faults).items()},
            **self.details() | details,
        ).of_command(command)

    def finished_summary(self, rules: Rules, **details: Any) -> Summary:
        summary = self.summary_so_far(rules, **details)
        summary.standing_figures()  # the statistics belong in the time
        summary.play_seconds = time.perf_counter() - self._started
        return summary

    def finish(
        self, make_result: Callable[[], Finished], failed_checks: Sequence[str] = ()
    ) -> Finished:
        """Finish the outputs. An unfinished job raises, with the result of what it did play."""
        runner = self.runner
        faults = self.runner.faults
        result = None
        problems = list(failed_checks)
        if runner.tallies:
            problems += self.rows.commit(without=runner.dropped)
            result = make_result()
        failure = summarise_faults(faults)
        cause = faults[0].raised.exception() if faults else None
        conclude(
            result, self.outputs, problems, failure, runner.stopped, notify=self.notify, cause=cause
        )
        assert result
        return result


def conclude(
    result: Any,
    outputs: Outputs,
    problems: Sequence[str] = (),
    faults: str = "",
    stopped: bool = False,
    *,
    notify: Notify,
    cause: BaseException | None = None,
) -> None:
    """Write the reports, and raise if anything went wrong. The error carries the result."""
    try:
        if result:
            result.write(outputs.reports, notify=notify)
    except WriteError as error:
        problems = [*problems, str(error)]
    message = joined("\n", [faults, *problems])
    if stopped:
        raise Interrupted(message, result)
    if message:
        raise (FaultError if faults else RunError)(message, result) from cause
