"""`run`: play every lineup of some specs, and summarise the games."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

from bench.engines.choice import choose_engine
from bench.engines.job import MOVE_TIMEOUT, Job, Specs, as_list, catalog_with_agents
from bench.errors import InputError
from bench.game.limits import (
    MAX_PAIRINGS,
    Count,
    Sizes,
    checked_games,
    checked_tables,
    checked_threads,
    is_range,
)
from bench.running import plan
from bench.running.announcements import warn_of_idle_agents
from bench.running.lineups import Meeting, share_games
from bench.running.session import Session
from groundwork.command_lines import Flags, switches
from groundwork.labels import Seating
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, once, to_stderr
from groundwork.rules import Matchup, Rules, VariantKeywords
from reports.results import Summary
from reports.stats.commands.exact import Exact
from reports.storage.files import Outputs, PathLike, Paths
from strategies import Catalog
from strategies.agents import Commands
from strategies.catalog import Source, SpecLike

if TYPE_CHECKING:
    from reports.table_sweep import TableSweep

_ExactValues = dict[Rules, dict[Seating, Exact]]


def run(
    specs: Specs | None = None,
    *,
    games: Count = 100_000,
    seed: int | None = None,
    pairs: Sizes = 26,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    agent: Commands = (),
    move_timeout: float = MOVE_TIMEOUT,
    against: Specs | None = None,
    mirror: bool = False,
    self_play: bool = False,
    fixed_seats: bool = False,
    exact: bool = False,
    full: bool = False,
    out: Paths = (),
    report: Paths = (),
    checkpoint: PathLike | None = None,
    pool: bool = False,
    engine: str = "kernel",
    threads: int | None = None,
    scheduler: Any = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> "Summary | TableSweep":
    """Play `games` games of every lineup of `specs`. The arguments are the flags of `bench run`.

    Args:
        specs: Spec strings, Strategies and Agents. By default, the first four and all loaded.
        pairs: With several, like "2..36", the result has a summary for each in its `tables`.
        load: Python files, or Strategy objects, that spec strings may name.
        agent: Programs that spec strings may name: "NAME=COMMAND", a list of those, or a dict.
        against: An opponent, or several: a pool, in which each weighs the same.
        pool: Resume the checkpoint even if a strategy has changed, and count both as one.
        scheduler: A Dask scheduler's address, or a `distributed.Client`.
        notify: Receives notices, which are no part of the result.
        progress: Receives the games finished and the games planned.

    Raises:
        ValueError: Bad input, found before any game is played.
        FaultError: A strategy broke the rules. Its `result` has the other lineups.
        Interrupted: Ctrl-C or SIGTERM. Its `result` has the finished games.
    """
    games = checked_games(games)
    tables = checked_tables(pairs, players, columns, variants)
    threads = checked_threads(threads)
    outputs = Outputs.checked(out, report)
    if pool and checkpoint is None:
        raise InputError(
            Option("pool", True)
            + " is about the games of a checkpoint. Add "
            + Option("checkpoint")
            + ", or drop it."
        )
    catalog = catalog_with_agents(load, agent)
    written = as_list(specs)
    opponents = catalog.specs(as_list(against))
    pool_labels = [opponent.label for opponent in opponents]
    meeting = Meeting(
        tables[0].players, pool_labels, bool(mirror), bool(self_play), bool(fixed_seats)
    )
    named = meeting.specs(catalog, written)
    lineups = meeting.lineups([spec.label for spec in named])
    if len(lineups) * len(tables) > MAX_PAIRINGS:
        raise InputError(
            f"{len(lineups):,} lineups on {len(tables)} tables make more than {MAX_PAIRINGS:,}, "
            "the limit. Give fewer specs, or a step in " + Option("pairs") + "."
        )
    quotas: dict[Matchup, int] = {}
    for rules in tables:
        quotas |= share_games(rules, lineups, games, meeting.fixed_seats)
    job = Job.of(catalog, [*named, *opponents], seed, tables, move_timeout)
    if scheduler is not None and job.has_agents(job.specs):
        raise InputError(
            "Agents play on this machine alone, as a cluster may not have their programs. Leave "
            "out " + Option("scheduler") + "."
        )
    warn_of_idle_agents(catalog, job, notify)

    engine_class = choose_engine(engine, *tables, may_be_gpu=scheduler is None)
    with Session(job, engine_class, outputs, notify) as session:
        resumption = None
        if checkpoint is not None:
            from bench.running.checkpoints.resuming import Resumption

            resumption = Resumption(session, checkpoint, seed, bool(pool))
        flags: Flags = {
            "against": pool_labels,
            "games": games,
            **switches(mirror=mirror, self_play=self_play, fixed_seats=fixed_seats, exact=exact),
        }
        session.note_command("run", [_as_written(catalog, spec) for spec in written], flags)
        exact_values = _solve(session, quotas) if exact else {}
        session.start(threads, quotas, scheduler)
        if resumption:
            resumption.play(quotas, progress)
        else:
            session.show_progress(progress, sum(quotas.values()))
            for _ in session.play(plan.from_the_start(quotas)):
                pass
        failed = _failed_checks(session, exact_values)

        def summary_at(rules: Rules) -> Summary:
            shown = {} if failed else exact_values.get(rules, {})
            return session.finished_summary(rules, exact=shown, full=full, against=pool_labels)

        if not is_range(pairs):
            return session.finish(lambda: summary_at(job.rules), failed)
        from reports.table_sweep import TableSweep

        def sweep() -> TableSweep:
            runner = session.runner
            summaries = [summary_at(rules) for rules in tables if runner.tallies_at(rules)]
            is_whole = not (runner.stopped or runner.faults)
            return TableSweep(summaries, is_whole, session.command).of_command(session.command)

        return session.finish(sweep, failed)


def _solve(session: Session, matchups: Iterable[Matchup]) -> _ExactValues:
    from bench.commands.exact import solve_where_possible

    seatings = list(dict.fromkeys(seating for _, seating in matchups))
    notify = once(session.notify)
    return {
        rules: solve_where_possible(replace(session.job, tables=(rules,)), seatings, notify)
        for rules in session.job.tables
    }


def _failed_checks(session: Session, exact_values: _ExactValues) -> list[str]:
    for rules, values in exact_values.items():
        from bench.commands.exact import failed_checks

        if failed := failed_checks(values, session.runner.tallies_at(rules)):
            return failed
    return []


def _as_written(catalog: Catalog, spec: SpecLike) -> str:
    """A spec as a command line gives it. A sweep stays one word."""
    return spec if isinstance(spec, str) else catalog.spec(spec).label
