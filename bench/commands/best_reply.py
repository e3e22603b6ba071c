"""`best-reply`: solve for the strategy that scores most against a given one, or else learn it."""

import itertools
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Unpack

from bench.commands.recall_flag import RecallFlag, checked_recall
from bench.engines.choice import choose_engine
from bench.engines.job import Job
from bench.errors import FaultError
from bench.game.faults import Fault
from bench.game.limits import MAX_GAMES, Count, checked_count, checked_rules, checked_threads
from bench.running.lineups import matchups_of
from bench.running.session import Session, conclude
from bench.search.coached_games import BrokenOff, CoachedGames
from bench.search.learning import LEAST_BUDGET, learn_reply
from bench.solver.guesses import UNEQUAL_RECALL, asking, capacity_of, why_unsolvable
from bench.solver.plan_file import PlanFile, Step, steps_of
from bench.solver.replies import BestReply, ReplyUnderCapacity
from bench.solver.symbolic import Unknowable
from groundwork.command_lines import Flags, command_line, switches
from groundwork.notices import Notify, Progress, no_progress, to_stderr
from groundwork.rules import Rules, VariantKeywords
from reports.results import Reply
from reports.stats.commands.replies import Departures, Learning
from reports.storage.files import Outputs, Paths, as_paths, check_distinct, check_output
from strategies import Catalog, Spec
from strategies.builtin.simple import MEMORY
from strategies.catalog import Source, SpecLike

_SLOW_PAIRS = 60


class _Found(NamedTuple):
    scores: tuple[float, float]
    """As Player 1, and as Player 2."""
    steps: Iterable[Step]
    departures: Departures
    waits_on_itself: bool = False
    learning: Learning | None = None


def best_reply(
    spec: SpecLike,
    *,
    recall: RecallFlag | None = None,
    learn: bool = False,
    budget: Count = 5_000_000,
    seed: int | None = None,
    save: Paths | None = None,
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
) -> Reply:
    """The highest score against `spec`: exact wherever it can be, and elsewhere learned from games.

    Args:
        recall: The reply's, like "capacity=7" or "perfect". By default, that of `spec`.
        learn: Learn the reply even where there is an exact one.
        budget: The most games for a learned reply.
        save: A .py file for the reply, as a strategy named `reply`.

    Raises:
        FaultError: A reply can lead `spec` to break the rules.
        Interrupted: Ctrl-C or SIGTERM. Its `result` has the best reply learned so far.
    """
    outputs = Outputs.checked((), report)
    catalog = Catalog(load)
    saved = as_paths(save)
    opponent = catalog.spec(spec)
    player = Spec(MEMORY, _recall_of_the_reply(recall, opponent))
    rules = checked_rules(pairs, players, columns, variants, needs_two="best-reply")
    budget = checked_count("budget", budget, LEAST_BUDGET, MAX_GAMES)
    threads = checked_threads(threads)
    job = Job.of(catalog, [opponent, player], seed, rules)
    session = Session(job, choose_engine(engine, rules), outputs, notify)
    for path in saved:
        check_output(path, "save", [".py"])
    check_distinct([*saved, *outputs.paths], job.inputs)
    name = _free_name(catalog)
    settings = player.label.removeprefix(MEMORY.name)
    own_recall = settings.removeprefix(":")
    flags = {"recall": own_recall or "perfect"}

    found = None if learn else _solve(opponent, player, rules, notify, progress)
    if found:  # it used no seed, budget or engine
        load_flags = job.load_flags.values()
        command = command_line("best-reply", [opponent.label], {**flags, **rules.flags}, load_flags)
    else:
        learning: Flags = {**switches(learn=learn), "budget": budget}
        session.note_command("best-reply", [opponent.label], {**flags, **learning})
        command = session.command
        session.show_progress(progress, budget)
        found = _learn(
            CoachedGames(session, player, opponent.label), name + settings, budget, threads
        )

    written, problems = _file(found, opponent.label, player, rules).save(saved)
    result = Reply(
        opponent.label,
        rules,
        *found.scores,
        found.departures,
        found.waits_on_itself,
        written,
        list(job.load_flags.values()),
        name,
        own_recall,
        found.learning,
        descriptions=job.descriptions,
    ).of_command(command)
    conclude(result, outputs, problems, stopped=not result.complete, notify=notify)
    return result


def _recall_of_the_reply(recall: RecallFlag | None, opponent: Spec) -> Mapping[str, float]:
    if recall is None:
        capacity = {} if opponent.capacity is None else {"capacity": opponent.capacity}
        return {**capacity, "forget": opponent.forget, "slip": opponent.slip}
    words = recall if isinstance(recall, list) else [recall]
    is_perfect = all(str(word).strip().lower() == "perfect" for word in words)
    return {} if is_perfect else checked_recall(recall)


def _solve(
    opponent: Spec, player: Spec, rules: Rules, notify: Notify, progress: Progress
) -> _Found | None:
    """Where there is no exact reply, it says why and returns None."""
    capacity = capacity_of(opponent, rules)
    try:
        if cause := why_unsolvable(opponent, rules):
            raise Unknowable(cause)
        if player.forget or capacity_of(player, rules) != capacity:
            raise Unknowable(UNEQUAL_RECALL)
        if cause := why_unsolvable(player, rules):
            raise Unknowable(cause)
        if rules.pairs > _SLOW_PAIRS and capacity is None:
            notify(f"Solving {rules.pairs} pairs can take minutes.")
        with asking([opponent], rules) as oracles:
            kind = BestReply if capacity is None else ReplyUnderCapacity
            solver = kind(oracles[opponent.label], rules)
            scores = solver.solve(progress)
            departures = solver.departures()
    except Unknowable as cause:
        notify(f"No exact best reply to {opponent.label}: {cause}. One is learned from games.")
        return None
    except Fault as fault:
        message = f"No best reply to {opponent.label}: {fault}. Mend that first."
        raise FaultError(message) from fault.raised.exception()
    return _Found(scores, solver.steps(), departures, solver.waits_on_itself())


def _recalls_more(player: Spec, opponent: Spec, rules: Rules) -> bool:
    """In any one way."""
    capacities = [capacity_of(spec, rules) for spec in (player, opponent)]
    own, theirs = (rules.cards if capacity is None else capacity for capacity in capacities)
    return own > theirs or player.forget < opponent.forget or player.slip < opponent.slip


def _learn(coached_games: CoachedGames, label: str, budget: int, threads: int) -> _Found:
    session = coached_games.session
    job = session.job
    pairing = job.matchup((coached_games.player.label, coached_games.opponent))
    quotas = dict.fromkeys(matchups_of(pairing), budget // 2)
    has_an_edge = _recalls_more(coached_games.player, job.specs[coached_games.opponent], job.rules)
    with session:
        session.start(threads, quotas)
        try:
            reply = learn_reply(coached_games, label, budget, has_an_edge)
        except BrokenOff as error:
            raise FaultError(
                f"No best reply to {coached_games.opponent}: {error.fault.reason} Mend that first."
            ) from error.fault.raised.exception()
    fresh = reply.fresh
    plain = reply.plain.score if reply.plain else None
    learning = Learning(fresh.score, job.seed, reply.games, fresh.games, reply.complete, plain)
    scores = fresh.outcomes[0].score, fresh.outcomes[1].score
    return _Found(scores, steps_of(reply.plan), reply.departures, learning=learning)


def _file(found: _Found, opponent: str, player: Spec, rules: Rules) -> PlanFile:
    title = f"The best reply to {opponent}"
    remark = "It scores {:.9f} as Player 1 and {:.9f} as Player 2 against that opponent."
    remark = remark.format(*found.scores)
    if learning := found.learning:
        title = f"A learned reply to {opponent}"
        remark = f"It scored {learning.score.value:.4f} in {learning.fresh_games:,} fresh games."
    if player.settings:
        remark += f"\nPlay it as reply{player.label.removeprefix(MEMORY.name)}."
    return PlanFile("reply", title, remark, rules, found.steps)


def _free_name(catalog: Catalog) -> str:
    """A name for the reply that no strategy has yet.

    The opponent may be a saved reply itself.
    """
    numbered = (f"reply-{number}" for number in itertools.count(2))
    names = itertools.chain(["reply"], numbered)
    return next(name for name in names if name not in catalog.strategies)
