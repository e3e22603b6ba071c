"""`tune`: search a strategy's parameters for the highest score against some opponents."""

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

from bench.errors import FaultError, InputError, Interrupted, Stopped
from bench.game.limits import checked_threads, whole_number
from bench.game.rules import Rules
from bench.running.engines import choose_engine, warn_if_slow
from bench.running.job import Job, Specs
from bench.running.session import Session, conclude
from bench.search.arena import SEARCH_GAMES, Arena
from bench.search.optimiser import search
from bench.search.space import Point, Space
from reports.command_lines import (
    Flags,
    command_line,
)
from reports.labels import Seating
from reports.notices import Notify, Progress, no_progress, to_stderr
from reports.results import Tuning
from reports.stats.inference import Estimate
from reports.stats.searches import Defaults
from reports.storage.files import Outputs, Paths
from strategies import Catalog
from strategies.catalog import Source, SpecLike

_FRESH_SHARE = 0.1
_DEFAULTS_SHARE = 0.03
_LEAST_BUDGET = 200


class _Winner(NamedTuple):
    point: Point
    estimate: Estimate
    """Of its score, from fresh games."""


def tune(
    spec: str,
    against: Specs,
    *,
    budget: int = 20_000_000,
    seed: int | None = None,
    pairs: int = 26,
    match: str = "colour",
    extra_turn: bool = True,
    load: Source | Iterable[Source] = (),
    report: Paths = (),
    engine: str = "kernel",
    threads: int | None = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
) -> Tuning:
    """Search the ranges in `spec`, like `mine:risk=0..1,k=0..7`, in about `budget` games.

    The result depends on the seed alone, and its score on games that the search never saw.

    Raises:
        FaultError: An opponent broke the rules, or every candidate did.
        Interrupted: Ctrl-C or SIGTERM. Its `result` has the best so far.
    """
    outputs = Outputs.checked((), report)
    catalog = Catalog(load)
    rules = Rules(pairs, match, extra_turn)
    opponents = catalog.specs([against] if isinstance(against, SpecLike) else against or ())
    if not opponents:
        raise InputError("tune needs an opponent. Add one, like --against memory.")
    budget = whole_number("--budget", budget, _LEAST_BUDGET * len(opponents), SEARCH_GAMES)
    space = Space(catalog, spec)
    labels = [opponent.label for opponent in opponents]
    threads = checked_threads(threads)
    middle = space.spec(space.point_at([0.5] * len(space.axes)))
    job = Job.of(catalog, [middle, *opponents], seed, rules)

    with Session(job, choose_engine(engine, rules), outputs, notify) as session:
        quotas: dict[Seating, int] = {
            (middle.label, label): budget // len(labels) for label in labels
        }
        warn_if_slow(job, quotas, notify)
        session.start(threads, quotas)
        arena = Arena(session, space, labels, budget, progress)
        complete = True
        fresh = int(_FRESH_SHARE * budget / arena.seatings)
        for_defaults = int(_DEFAULTS_SHARE * budget / arena.seatings) if space.has_parameters else 0
        for_search = budget - (fresh + for_defaults) * arena.seatings
        defaults = None
        try:
            winner = _first_sound(arena, search(space, arena, for_search, job.seed), fresh)
            if winner and for_defaults:
                with contextlib.suppress(Stopped):
                    defaults = _defaults(arena, space, winner.point, for_defaults)
        except Stopped:
            session.runner.resume()  # for a moment: the search's own scores are biased
            complete = False
            winner = None
            fresh = min(fresh, 4 * session.engine.batch_sizes.fewest)
            with contextlib.suppress(Stopped):
                winner = _first_sound(arena, arena.most_promising(), fresh)
        details = session.details()

    if winner is None:
        if not complete:
            raise Interrupted("No candidate had been scored yet.")
        example = next(iter(arena.faulty.values()))
        raise FaultError(f"No candidate played without a fault. The first: {example}")
    best = arena.label(winner.point)
    candidates = arena.candidates()
    defaults_games = for_defaults * arena.seatings if defaults else 0
    # `run` has one --against, so with several opponents the winner takes that place.
    *named, opponent = [best, *labels] if len(labels) == 1 else [*labels, best]
    flags: Flags = {
        "--against": opponent,
        "--games": 2 * fresh,
        "--seed": job.seed,
        **session.engine.flags(),
        **rules.flags,
    }
    result = Tuning(
        best=best,
        params=space.params(winner.point),
        estimate=winner.estimate,
        fresh_games=fresh * arena.seatings,
        games=fresh * arena.seatings
        + sum(candidate.games for candidate in candidates)
        + defaults_games,
        seed=job.seed,
        against=labels,
        pairs=rules.pairs,
        rules=rules.label,
        complete=complete,
        command=command_line("run", named, flags, job.load_flags.values()),
        candidates=candidates,
        faulty=arena.faulty,
        checked_views=details["checked_views"],
        runs_as=details["runs_as"],
        on_edge=space.edges(winner.point),
        defaults=defaults,
    )
    conclude(result, outputs, stopped=not complete, notify=notify)
    return result


def _first_sound(arena: Arena, finalists: list[Point], games: int) -> _Winner | None:
    """The first finalist that plays fresh games soundly, and its score.

    A rare fault may show late.
    """
    for point in filter(arena.is_sound, [*finalists, *arena.most_promising()]):
        if estimate := arena.fresh_score(point, games):
            return _Winner(point, estimate)
    return None


def _defaults(arena: Arena, space: Space, best: Point, games: int) -> Defaults | None:
    """The score of the default parameters.

    None if they are the best themselves, or have a fault.
    """
    point = space.with_defaults(best)
    if point == best or not arena.is_sound(point):
        return None
    estimate = arena.fresh_score(point, games)
    return Defaults(arena.label(point), estimate) if estimate else None
