"""`tune`: search a strategy's parameters for the highest score, or alone the fewest guesses."""

import contextlib
from collections.abc import Iterable
from typing import NamedTuple, Unpack

from bench.engines.choice import choose_engine
from bench.engines.job import Job, Specs, as_list
from bench.errors import FaultError, InputError, Interrupted, Stopped
from bench.game.limits import Count, checked_count, checked_rules, checked_threads
from bench.running.session import Session, conclude
from bench.search.arena import SEARCH_GAMES, Arena
from bench.search.objectives import Objective, objective_for
from bench.search.optimiser import search
from bench.search.space import Point, Space
from groundwork.command_lines import (
    Flags,
    command_line,
)
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, to_stderr
from groundwork.rules import VariantKeywords
from reports.results import Tuning
from reports.stats.commands.searches import Defaults, scores_differ
from reports.stats.inference import Estimate
from reports.storage.files import Outputs, Paths
from strategies import Catalog
from strategies.catalog import Source

_FRESH_SHARE = 0.1
_DEFAULTS_SHARE = 0.03
_LEAST_GAMES_OF_A_SEATING = 100


class _Winner(NamedTuple):
    point: Point
    estimate: Estimate
    """From fresh games."""


def tune(
    spec: str,
    against: Specs = (),
    *,
    budget: Count = 20_000_000,
    seed: int | None = None,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    report: Paths = (),
    engine: str = "kernel",
    threads: int | None = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> Tuning:
    """Search the ranges in `spec`, like `mine:risk=0..1,k=0..7`, in about `budget` games.

    Copies of an opponent fill the other seats. A player alone has none, and seeks the fewest
    guesses. The result depends on the seed alone, and its score on games that the search never saw.

    Raises:
        FaultError: An opponent broke the rules, or every candidate did.
        Interrupted: Ctrl-C or SIGTERM. Its `result` has the best so far.
    """
    outputs = Outputs.checked((), report)
    catalog = Catalog(load)
    rules = checked_rules(pairs, players, columns, variants)
    opponents = catalog.specs(as_list(against))
    if not opponents and rules.players > 1:
        raise InputError(
            "tune needs an opponent. Add one, like " + Option("against", "memory") + "."
        )
    if opponents and rules.players == 1:
        raise InputError(
            "Alone, tune seeks the fewest guesses. Leave out " + Option("against") + "."
        )
    labels = [opponent.label for opponent in opponents]
    objective = objective_for(rules, labels)
    least_budget = _LEAST_GAMES_OF_A_SEATING * objective.seatings
    budget = checked_count("budget", budget, least_budget, SEARCH_GAMES)
    space = Space(catalog, spec)
    threads = checked_threads(threads)
    middle = space.spec(space.point_at([0.5] * len(space.axes)))
    job = Job.of(catalog, [middle, *opponents], seed, rules)

    with Session(job, choose_engine(engine, rules, may_be_gpu=True), outputs, notify) as session:
        session.note_command("tune", [spec], {"against": labels, "budget": budget})
        openings = objective.seatings_of(middle.label)[:: rules.players]
        quotas = dict.fromkeys(map(job.matchup, openings), budget // len(openings))
        session.start(threads, quotas)
        arena = Arena(session, space, objective, budget, progress)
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
        cause = session.runner.faults[0].raised.exception()
        raise FaultError(f"No candidate played without a fault. The first: {example}") from cause
    best = arena.label(winner.point)
    candidates = arena.candidates()
    defaults_games = for_defaults * arena.seatings if defaults else 0
    fresh_games = fresh * len(set(objective.seatings_of(best)))
    result = Tuning(
        best=best,
        params=space.params(winner.point),
        estimate=winner.estimate,
        fresh_games=fresh_games,
        games=fresh_games + sum(candidate.games for candidate in candidates) + defaults_games,
        seed=job.seed,
        against=labels,
        table=rules,
        complete=complete,
        command=_confirming_command(session, objective, best, fresh),
        candidates=candidates,
        candidates_differ=scores_differ(arena.rounds),
        faulty=arena.faulty,
        checked_views=details["checked_views"],
        runs_as=details["runs_as"],
        engine=details["engine"],
        device=details["device"],
        descriptions=job.descriptions,
        on_edge=space.edges(winner.point),
        defaults=defaults,
    ).of_command(session.command)
    conclude(result, outputs, stopped=not complete, notify=notify)
    return result


def _confirming_command(session: Session, objective: Objective, best: str, fresh: int) -> str:
    """The `bench run` that plays the fresh games."""
    job = session.job
    flags: Flags = {
        "against": list(objective.opponents),
        "games": job.rules.players * fresh,
        "seed": job.seed,
        **session.engine_class.flags(),
        **job.rules.flags,
    }
    return command_line("run", [best], flags, job.load_flags.values())


def _first_sound(arena: Arena, finalists: list[Point], games: int) -> _Winner | None:
    """The first finalist that plays fresh games soundly, and its score.

    A rare fault may show late.
    """
    for point in filter(arena.is_sound, [*finalists, *arena.most_promising()]):
        if estimate := arena.fresh_estimate(point, games):
            return _Winner(point, estimate)
    return None


def _defaults(arena: Arena, space: Space, best: Point, games: int) -> Defaults | None:
    """The score of the default parameters.

    None if they are the best themselves, or have a fault.
    """
    point = space.with_defaults(best)
    if point == best or not arena.is_sound(point):
        return None
    estimate = arena.fresh_estimate(point, games)
    return Defaults(arena.label(point), estimate) if estimate else None
