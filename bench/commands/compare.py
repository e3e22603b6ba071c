"""`compare`: play two strategies until the better one is known."""

import dataclasses
from collections.abc import Iterable
from typing import Unpack

from bench.engines.choice import choose_engine
from bench.engines.job import MOVE_TIMEOUT, Job, catalog_with_agents
from bench.errors import InputError
from bench.game.limits import MAX_GAMES, Count, checked_count, checked_rules, checked_threads
from bench.running.lineups import matchups_of
from bench.running.plan import from_the_start
from bench.running.runner import refuse_faults
from bench.running.session import Session, conclude
from groundwork.labels import sort_key
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, to_stderr
from groundwork.rules import Matchup, VariantKeywords
from reports.results import Comparison
from reports.stats.commands.sequential import score_sequence
from reports.storage.files import Outputs, Paths
from strategies.agents import Commands
from strategies.catalog import Source, SpecLike

_GAMES_TO_QUOTE = 100_000
"""Nobody knows how many a comparison will take, so notices give the time for this many."""


def _look_after(matchup: Matchup, start: int) -> int:
    """Games in each seat until the next look: a fifth more, so that few are played in vain."""
    return min(max(start // 5, 16), 32768)


def _look_at_every_game(matchup: Matchup, start: int) -> int:
    return 1


def compare(
    one: SpecLike,
    other: SpecLike,
    *,
    margin: float = 0.002,
    confidence: float = 0.95,
    max_games: Count = 100_000_000,
    seed: int | None = None,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    agent: Commands = (),
    move_timeout: float = MOVE_TIMEOUT,
    out: Paths = (),
    report: Paths = (),
    engine: str = "kernel",
    threads: int | None = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> Comparison:
    """Play until one is shown to be better, or the score to be within `margin` of a half.

    The arguments are the flags of `bench compare`. The result depends on the seed alone.
    """
    if not 0 <= margin < 0.5:
        raise InputError(
            Option("margin") + f" must be at least 0 and below 0.5, like 0.002; not {margin}."
        )
    if not 0.5 <= confidence < 1:
        raise InputError(
            Option("confidence") + f" must be from 0.5 to below 1, like 0.95; not {confidence}."
        )
    margin = float(str(margin))
    confidence = float(str(confidence))
    each_seat = checked_count("max_games", max_games, 2, MAX_GAMES) // 2
    outputs = Outputs.checked(out, report)
    rules = checked_rules(pairs, players, columns, variants, needs_two="compare")
    threads = checked_threads(threads)
    catalog = catalog_with_agents(load, agent)
    job = Job.of(catalog, [catalog.spec(one), catalog.spec(other)], seed, rules, move_timeout)
    if len(job.specs) == 1:
        raise InputError(f"{next(iter(job.specs))} is given twice. Name two different strategies.")
    a, b = sorted(job.specs, key=sort_key)
    a_starts, b_starts = matchups_of(Matchup(rules, (a, b)))

    with Session(job, choose_engine(engine, rules, may_be_gpu=True), outputs, notify) as session:
        limits = {"margin": str(margin), "confidence": str(confidence)}
        session.note_command("compare", [a, b], {**limits, "max_games": 2 * each_seat})
        session.start(threads, {a_starts: _GAMES_TO_QUOTE})
        session.show_progress(progress, None)
        result = None
        wanted = from_the_start(dict.fromkeys([a_starts, b_starts], each_seat))
        runner = session.runner
        is_slow = any(spec.is_agent and not spec.is_policy for spec in job.specs.values())
        batch_size = _look_at_every_game if is_slow else _look_after
        for played in session.play(wanted, batch_size=batch_size, together=len(wanted)):
            if played.batch.matchup == a_starts:
                continue  # look only when the seatings are level
            outcomes = (runner.tallies[a_starts] + runner.tallies[b_starts].flipped()).outcomes
            score = score_sequence(outcomes, confidence)
            result = Comparison(a, b, outcomes, job.seed, rules, confidence, margin, score)
            if result.better or result.within_margin:
                break
        refuse_faults(runner.faults)
        problems = session.rows.commit()

    if result:
        details = session.details()
        result = dataclasses.replace(
            result,
            complete=not runner.stopped,
            checked_views=details["checked_views"],
            runs_as=details["runs_as"],
            engine=details["engine"],
            device=details["device"],
            descriptions=job.descriptions,
        ).of_command(session.command)
    conclude(result, outputs, problems, stopped=runner.stopped, notify=notify)
    assert result
    return result
