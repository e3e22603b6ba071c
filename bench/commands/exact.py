"""`exact`: solve every seating of some specs."""

import contextlib
from collections.abc import Generator, Iterable, Mapping
from typing import Unpack

from bench.engines.job import (
    MOVE_TIMEOUT,
    Job,
    Specs,
    as_list,
    catalog_with_agents,
    named_specs,
)
from bench.errors import FaultError, InputError
from bench.game.faults import Fault
from bench.game.limits import Sizes, checked_tables
from bench.running.lineups import Meeting, orders_of
from bench.solver.chain import solve
from bench.solver.guesses import UNEQUAL_RECALL, asking, why_unsolvable
from bench.solver.symbolic import Unknowable
from groundwork.command_lines import command_line, switches
from groundwork.labels import Seating, sort_key, versus
from groundwork.notices import Notify, Progress, no_progress, to_stderr
from groundwork.rules import Rules, VariantKeywords, flags_of
from groundwork.wording import listed
from reports.results import ExactResults
from reports.stats.commands.exact import Exact
from reports.stats.tally import Tallies
from reports.storage.files import Outputs, Paths, check_distinct
from strategies.agents import Commands
from strategies.catalog import Source

_SLOW_PAIRS = 50
_MOST_PLAYERS = 2
_ADVICE = "Simulate with `bench run`."


def _solutions(
    job: Job, seatings: Iterable[Seating]
) -> Generator[tuple[Seating, Exact | BaseException]]:
    with asking(job.specs.values(), job.rules) as oracles:
        for seating in seatings:
            seated = [oracles[label] for label in seating]
            try:
                if len({oracle.capacity for oracle in seated}) > 1:
                    raise Unknowable(UNEQUAL_RECALL)
                yield seating, solve(seated, job.rules)
            except (Unknowable, Fault) as error:
                yield seating, error


def _unsolvable(job: Job) -> tuple[set[str], str]:
    """The labels that cannot be solved whatever they do, and why."""
    by_cause: dict[str, list[str]] = {}
    for label, spec in job.specs.items():
        if cause := why_unsolvable(spec, job.rules):
            by_cause.setdefault(cause, []).append(label)
    lines = [
        f"No exact answer for {listed(labels)}: {cause}." for cause, labels in by_cause.items()
    ]
    return {label for labels in by_cause.values() for label in labels}, "\n".join(lines)


def _too_many_players(rules: Rules) -> str:
    return f"No exact answer for {rules.players} players: the solver takes one or two."


def _seatings(lineups: Iterable[Seating]) -> list[Seating]:
    seatings = {seating for lineup in lineups for seating in orders_of(lineup)}
    return sorted(seatings, key=lambda seating: list(map(sort_key, seating)))


def _explain(failures: dict[Seating, BaseException]) -> str:
    by_cause: dict[str, list[str]] = {}
    for seating, error in failures.items():
        by_cause.setdefault(str(error), []).append(versus(seating))
    return "\n".join(
        f"No exact answer for {listed(seatings, 1)}: {cause}."
        for cause, seatings in by_cause.items()
    )


def _warn_if_slow(pairs: int, notify: Notify) -> None:
    if pairs > _SLOW_PAIRS:
        notify(f"Solving {pairs} pairs can take minutes for each seating.")


def solve_where_possible(
    job: Job, seatings: Iterable[Seating], notify: Notify
) -> dict[Seating, Exact]:
    """Exact values for `run --exact`. What has no exact answer gets a notice."""
    if job.rules.players > _MOST_PLAYERS:
        notify(_too_many_players(job.rules))
        return {}
    unsolvable, why = _unsolvable(job)
    if why:
        notify(why)
    _warn_if_slow(job.rules.pairs, notify)
    found = dict(_solutions(job, [seats for seats in seatings if unsolvable.isdisjoint(seats)]))
    if failures := {key: error for key, error in found.items() if isinstance(error, BaseException)}:
        notify(_explain(failures))
    return {seating: value for seating, value in found.items() if isinstance(value, Exact)}


def failed_checks(values: Mapping[Seating, Exact], tallies: Tallies[Seating]) -> list[str]:
    """For `run --exact`: a message if the games contradict the exact values."""
    for seating, tally in tallies.items():
        if seating in values and (figure := values[seating].contradiction_in(tally, len(values))):
            return [
                f"The check failed: in {tally.games:,} games of {versus(seating)}, {figure}. That "
                "is too far for chance, so the exact values are left out. If a strategy reads "
                "anything but its View, trust the games; if not, please report this."
            ]
    return []


def exact(
    specs: Specs | None = None,
    *,
    pairs: Sizes = 26,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    agent: Commands = (),
    against: Specs | None = None,
    self_play: bool = False,
    report: Paths = (),
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> ExactResults:
    """The exact chances and means of every seating, mirrors included, without simulation.

    `pairs` may be several tables: `range(2, 41)` or `"2..40"`. `against` and `self_play` choose
    seatings as they do in `run`.

    Raises:
        InputError: The method does not apply to some seatings. Its `result` has the others.
        FaultError: A strategy can break the rules. Likewise.
    """
    outputs = Outputs.checked((), report)
    catalog = catalog_with_agents(load, agent)
    named = named_specs(catalog, specs)
    tables = checked_tables(pairs, players, columns, variants)
    rules = tables[-1]
    if rules.players > _MOST_PLAYERS:
        raise InputError(f"{_too_many_players(rules)} {_ADVICE}")
    opponents = catalog.specs(as_list(against))
    pool = [opponent.label for opponent in opponents]
    labels = [spec.label for spec in named]
    meeting = Meeting(rules.players, pool, not pool, bool(self_play), fixed_seats=False)
    seatings = _seatings(meeting.lineups(labels))
    jobs = [Job.of(catalog, [*named, *opponents], 0, table, MOVE_TIMEOUT) for table in tables]
    check_distinct(outputs.paths, jobs[-1].inputs)
    unsolvable, why = _unsolvable(jobs[-1])
    if unsolvable:
        raise InputError(f"{why} {_ADVICE}")
    _warn_if_slow(rules.pairs, notify)
    solved: dict[int, dict[Seating, Exact]] = {}
    failures = {}
    for index, job in enumerate(jobs):
        with contextlib.closing(_solutions(job, seatings)) as solutions:
            for done, (seating, value) in enumerate(solutions, index * len(seatings) + 1):
                if isinstance(value, Exact):
                    solved.setdefault(job.rules.pairs, {})[seating] = value
                else:
                    failures[seating] = value
                progress(done, len(jobs) * len(seatings))
    results = None
    if solved:
        results = ExactResults(
            solved,
            rules._replace(pairs=max(solved)),
            descriptions=jobs[0].descriptions,
            against=pool,
        )
        flags = {"against": pool, **switches(self_play=self_play), **flags_of(tables)}
        command = command_line("exact", labels, flags, jobs[0].load_flags.values())
        results.of_command(command).write(outputs.reports, notify=notify)
    if faults := [error for error in failures.values() if isinstance(error, Fault)]:
        message = f"{_explain(failures)} `bench run` finds a game that shows it."
        raise FaultError(message, results) from faults[0].raised.exception()
    if failures or not results:
        raise InputError(f"{_explain(failures)} {_ADVICE}", results)
    return results
