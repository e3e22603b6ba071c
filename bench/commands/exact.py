"""`exact`: solve every seating of some specs."""

from collections.abc import Iterable, Iterator

from bench.errors import FaultError, InputError
from bench.game.reference import Fault
from bench.game.rules import Rules
from bench.running.job import Job, Specs, every_seating, named_specs
from bench.running.plan import Seating, pair_up
from bench.solver.chain import solve
from bench.solver.guesses import Oracle
from bench.solver.symbolic import Unknowable
from reports.notices import Notify, Progress, no_progress, to_stderr
from reports.results import ExactResults
from reports.stats.exact import Exact
from reports.storage.files import FLAT_SUFFIXES, Outputs, Paths
from reports.wording import listed
from strategies import Catalog
from strategies.catalog import Source

_SLOW_PAIRS = 50
_RECALL = "limited recall, and the chain needs both players to know the same"


def _solutions(
    job: Job, seatings: Iterable[Seating]
) -> Iterator[tuple[Seating, Exact | BaseException]]:
    oracles = {label: Oracle(spec, job.rules) for label, spec in job.specs.items()}
    for p1, p2 in seatings:
        try:
            yield (p1, p2), solve(oracles[p1], oracles[p2], job.rules)
        except (Unknowable, Fault) as error:
            yield (p1, p2), error


def _limited(job: Job) -> list[str]:
    """The labels whose recall can fall short on this table."""
    return [
        label
        for label, spec in job.specs.items()
        if spec.forget or (spec.capacity is not None and spec.capacity < job.rules.cards)
    ]


def _explain(failures: dict[Seating, BaseException]) -> str:
    by_cause: dict[str, list[str]] = {}
    for seating, error in failures.items():
        by_cause.setdefault(str(error), []).append(" v ".join(seating))
    return "\n".join(
        f"No exact answer for {listed(seatings, 1)}: {cause}."
        for cause, seatings in by_cause.items()
    )


def _warn_if_slow(job: Job, notify: Notify) -> None:
    if job.rules.pairs > _SLOW_PAIRS:
        notify(f"Solving {job.rules.pairs} pairs can take minutes for each seating.")


def solve_where_possible(
    job: Job, seatings: Iterable[Seating], notify: Notify
) -> dict[Seating, Exact]:
    """For `run --exact`: what has no exact answer gets a notice."""
    if limited := _limited(job):
        notify(f"No exact answer for {listed(limited)}: {_RECALL}.")
    _warn_if_slow(job, notify)
    found = dict(_solutions(job, [seats for seats in seatings if not set(seats) & set(limited)]))
    if failures := {key: error for key, error in found.items() if isinstance(error, BaseException)}:
        notify(_explain(failures))
    return {seating: value for seating, value in found.items() if isinstance(value, Exact)}


def exact(
    specs: Specs | None = None,
    *,
    pairs: int = 26,
    load: Source | Iterable[Source] = (),
    report: Paths = (),
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
) -> ExactResults:
    """The exact chances and means of every seating, mirrors included, without simulation.

    Raises:
        InputError: The method does not apply to some seatings. Its `result` has the others.
        FaultError: A strategy can break the rules. Likewise.
    """
    outputs, catalog = Outputs.checked((), report, report_suffixes=FLAT_SUFFIXES), Catalog(load)
    named = named_specs(catalog, specs)
    job, advice = Job.of(catalog, named, 0, Rules(pairs)), "Simulate with `bench run`."
    if limited := _limited(job):
        raise InputError(f"No exact answer for {listed(limited)}: {_RECALL}. {advice}")
    pair_up(list(job.specs), None, mirror=True)  # refuses too many
    _warn_if_slow(job, notify)
    seatings = [(p1.label, p2.label) for p1, p2 in every_seating(named)]
    solved, failures = {}, {}
    for done, (seating, value) in enumerate(_solutions(job, seatings), 1):
        if isinstance(value, Exact):
            solved[seating] = value
        else:
            failures[seating] = value
        progress(done, len(seatings))
    results = ExactResults(job.rules.pairs, solved) if solved else None
    if results:
        results.write(outputs.reports)
    if any(isinstance(error, Fault) for error in failures.values()):
        raise FaultError(f"{_explain(failures)} `bench run` finds a game that shows it.", results)
    if failures or not results:
        raise InputError(f"{_explain(failures)} {advice}", results)
    return results
