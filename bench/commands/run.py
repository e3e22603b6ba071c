"""`run`: play every pairing of some specs, and summarise the games."""

from __future__ import annotations

import contextlib
import shlex
import time
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from bench.errors import EngineMismatchError, FaultError, Interrupted, RunError
from bench.game.limits import checked_games, checked_pairs, checked_threads
from bench.running import plan
from bench.running.interrupts import stop_on_signals
from bench.running.job import Job, Specs, choose_engine, named_specs
from bench.running.runner import Runner, local_pool, summarise_faults
from reports.errors import WriteError
from reports.notices import Notify, Progress, no_progress, to_stderr
from reports.stats.summary import Summary
from reports.storage.files import PathLike, Paths, as_paths, check_outputs
from reports.storage.row_writers import RowFiles
from strategies import Catalog
from strategies.catalog import Source, SpecLike

if TYPE_CHECKING:
    from bench.running.checkpoint import Checkpoint


def run(
    specs: Specs | None = None,
    *,
    games: int = 100_000,
    seed: int | None = None,
    pairs: int = 26,
    load: Source | Iterable[Source] = (),
    against: SpecLike | None = None,
    mirror: bool = False,
    fixed_seats: bool = False,
    exact: bool = False,
    out: Paths = (),
    report: Paths = (),
    checkpoint: PathLike | None = None,
    engine: str = "kernel",
    threads: int | None = None,
    scheduler: Any = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
) -> Summary:
    """Play `games` games of every pairing of `specs`. The arguments are the flags of `bench run`.

    Args:
        specs: Spec strings and Strategy objects. By default, the first four and all in `load`.
        load: Python files, or Strategy objects, that spec strings may name.
        scheduler: A Dask scheduler's address, or a `distributed.Client`.
        notify: Receives notices, which are no part of the result.
        progress: Receives the games finished and the games planned.

    Raises:
        ValueError: Bad input, found before any game is played.
        FaultError: A strategy broke the rules. Its `result` has the other pairings.
        Interrupted: Ctrl-C or SIGTERM. Its `result` has the finished games.
    """
    games, pairs, threads = checked_games(games), checked_pairs(pairs), checked_threads(threads)
    out, report = as_paths(out), as_paths(report)
    check_outputs(out, report)
    catalog = Catalog(load)
    specs = specs if specs is None or isinstance(specs, SpecLike) else list(specs)
    named = named_specs(catalog, specs)
    opponents = [] if against is None else [catalog.spec(against)]
    opponent = opponents[0].label if opponents else None
    pairings = plan.pair_up([spec.label for spec in named], opponent, mirror)
    quotas = plan.share_games(pairings, games, fixed_seats)
    job = Job.of(catalog, [*named, *opponents], seed, pairs)
    engine = choose_engine(engine, pairs, notify)

    with contextlib.ExitStack() as stack:
        store = None
        if checkpoint is not None:
            from bench.running.checkpoint import Checkpoint

            store = stack.enter_context(Checkpoint(checkpoint, job, seed, [*out, *report], notify))
            job = store.job
        if scheduler is None:
            pool = local_pool(job, engine, threads, notify)
        else:
            from bench.running.cluster import ClusterPool

            pool = ClusterPool(scheduler, job, engine, sum(quotas.values()), notify)
        stack.callback(pool.close)
        exact_values = {}
        if exact:
            from bench.commands.exact import solve_where_possible

            exact_values = solve_where_possible(job, quotas, notify)

        started = time.perf_counter()
        runner = Runner(job, engine, pool, stack.enter_context(stop_on_signals()))
        row_files = stack.enter_context(RowFiles(out, job.loaded(), notify))
        _play(runner, quotas, engine, row_files, store, bool(out), notify, progress)
        faults = runner.fault_messages()
        summary = None
        if runner.tallies:
            row_files.commit(without=runner.dropped)
            switches = {"--mirror": mirror, "--fixed-seats": fixed_seats, "--exact": exact}
            summary = Summary(
                runner.tallies,
                pairs,
                job.seed,
                complete=not (runner.stopped or faults),
                command=_command(job, specs, opponent, games, engine, switches),
                load_flags=job.load_flags,
                loaded=job.loaded(),
                exact=exact_values,
                checked_games=runner.checked_games,
                faults=faults,
            )
            _ = summary.ranking  # the statistics belong in the time
            summary.play_seconds = time.perf_counter() - started

    try:
        if summary:
            summary.write(report)
    except WriteError as error:
        raise RunError(str(error), summary) from error
    if runner.stopped:
        raise Interrupted(summarise_faults(faults), summary)
    if faults or not summary:
        raise FaultError(summarise_faults(faults), summary)
    return summary


def _play(
    runner: Runner,
    quotas: dict[plan.Seating, int],
    engine: str,
    row_files: RowFiles,
    store: Checkpoint | None,
    with_rows: bool,
    notify: Notify,
    progress: Progress,
) -> None:
    """Count what the checkpoint holds, then play the rest."""
    stored: dict[plan.Seating, list[range]] = defaultdict(list)
    for entry in store.stored(quotas, with_rows) if store else ():
        if runner.should_stop():
            return
        stored[entry.seating] += entry.games
        runner.tallies.add(*entry.seating, entry.tally)
        if entry.block:
            row_files.write(entry.block)
    wanted = {seating: plan.missing(quota, stored[seating]) for seating, quota in quotas.items()}
    done, planned = 0, sum(len(games) for ranges in wanted.values() for games in ranges)
    if reused := sum(quotas.values()) - planned:
        notify(f"The checkpoint holds {reused:,} of these games; {planned:,} are left to play.")
    batches = plan.plan_batches(wanted, plan.growing_batches(engine), runner.is_wanted)
    try:
        for played in runner.play(batches, with_rows=with_rows or bool(store)):
            if played.block and played.tally:
                row_files.write(played.block)
                if store:
                    store.write(played.block, played.batch.games, played.tally, runner.dropped)
            progress(done := done + len(played.batch.games), planned)
    except EngineMismatchError:
        store = None  # its rows cannot be trusted
        raise
    finally:
        if store:
            store.finish_part(runner.dropped)


def _command(
    job: Job, specs: Any, opponent: str | None, games: int, engine: str, switches: dict[str, bool]
) -> str:
    """The command line that plays the same games. Sweeps stay as they were written."""
    written = [specs] if isinstance(specs, SpecLike) else specs or []
    words = [str(getattr(spec, "label", None) or getattr(spec, "name", spec)) for spec in written]
    words += ["--against", opponent] if opponent else []
    words += ["--games", str(games), "--seed", str(job.seed)]
    words += ["--pairs", str(job.pairs)] if job.pairs != 26 else []
    words += ["--engine", engine] if engine != "kernel" else []
    words += [flag for flag, is_set in switches.items() if is_set]
    return " ".join(["bench run", shlex.join(words), *dict.fromkeys(job.load_flags.values())])
