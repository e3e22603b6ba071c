"""`best-reply`: solve for the strategy that scores most against a given one."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from bench.errors import FaultError, InputError
from bench.game.faults import Fault
from bench.game.rules import Rules
from bench.running.job import Job
from bench.solver.guesses import asking, capacity_of, obstacle
from bench.solver.plan_file import PlanFile
from bench.solver.replies import BestReply, ReplyUnderCapacity
from bench.solver.symbolic import Unknowable
from reports.notices import Notify, Progress, no_progress, to_stderr
from reports.results import Reply
from reports.storage.files import (
    Outputs,
    PathLike,
    Paths,
    as_paths,
    check_distinct,
    check_output,
)
from strategies import Catalog
from strategies.catalog import Source, SpecLike

_SLOW_PAIRS = 60


def best_reply(
    spec: SpecLike,
    *,
    save: PathLike | None = None,
    pairs: int = 26,
    match: str = "colour",
    extra_turn: bool = True,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    report: Paths = (),
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
) -> Reply:
    """The highest score that a player with perfect recall can have against `spec`.

    Args:
        save: A .py file for the reply, as a strategy named `reply`.

    Raises:
        InputError: The solver does not apply to `spec`.
        FaultError: A reply can lead `spec` to break the rules.
    """
    outputs = Outputs.checked((), report)
    catalog = Catalog(load)
    saved = as_paths(save)
    opponent = catalog.spec(spec)
    rules = Rules(pairs, match, extra_turn, players, columns).for_two_players("best-reply")
    capacity = capacity_of(opponent, rules)
    flags = list(Job.of(catalog, [opponent], 0, rules).load_flags.values())
    for path in saved:
        check_output(path, "--save", [".py"])
    check_distinct([*saved, *outputs.paths], map(Path, catalog.files.values()))
    try:
        if cause := obstacle(opponent, rules):
            raise Unknowable(cause)
        if rules.pairs > _SLOW_PAIRS:
            notify(f"Solving {rules.pairs} pairs can take minutes.")
        with asking([opponent], rules) as oracles:
            kind = BestReply if capacity is None else ReplyUnderCapacity
            solver = kind(oracles[opponent.label], rules)
            scores = solver.solve(progress)
            departures = solver.departures()
    except Unknowable as error:
        raise InputError(
            f"No exact best reply to {opponent.label}: {error}. `bench tune` searches the "
            "parameters of a strategy of yours against any opponent."
        ) from None
    except Fault as fault:
        raise FaultError(f"No best reply to {opponent.label}: {fault}. Mend that first.") from None
    title = f"The best reply to {opponent.label}"
    remark = "It scores {:.9f} as Player 1 and {:.9f} as Player 2 against that opponent."
    file = PlanFile("reply", title, remark.format(*scores), rules, solver.steps())
    written, problems = file.save(saved)
    result = Reply(
        opponent.label,
        rules.pairs,
        rules.label,
        *scores,
        departures,
        solver.waits_on_itself(),
        written,
        flags,
        _free_name(catalog),
        rules.columns,
        "" if capacity is None else f"{capacity=}",
    )
    result.write(outputs.reports, problems, notify)
    return result


def _free_name(catalog: Catalog) -> str:
    """A name for the reply that no strategy has yet.

    The opponent may be a saved reply itself.
    """
    numbered = (f"reply-{number}" for number in itertools.count(2))
    names = itertools.chain(["reply"], numbered)
    return next(name for name in names if name not in catalog.strategies)
