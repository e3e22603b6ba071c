"""`compare`: play two strategies until the better one is known."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Unpack

from bench.engines.choice import choose_engine
from bench.engines.job import MOVE_TIMEOUT, Job, Specs, as_list, catalog_with_agents
from bench.errors import InputError
from bench.game.limits import MAX_GAMES, Count, checked_count, checked_rules, checked_threads
from bench.game.pairing import paired
from bench.running.lineups import matchups_of
from bench.running.paired_games import looks, matchups_against
from bench.running.plan import BatchSize, from_the_start
from bench.running.runner import refuse_faults
from bench.running.session import Session, conclude
from groundwork.labels import PAIRED, sort_key
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, to_stderr
from groundwork.rules import Matchup, VariantKeywords
from reports.paired import PairedComparison
from reports.results import Comparison
from reports.stats.commands.sequential import score_sequence
from reports.storage.files import Outputs, Paths, as_paths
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
    against: Specs = (),
    margin: float | None = None,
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
) -> Comparison | PairedComparison:
    """Play until one is shown to be better, or the two to be within `margin` of each other.

    The arguments are the flags of `bench compare`. The result depends on the seed alone.

    Args:
        against: The two then meet these and not each other, on the same deals. So they do alone.
        margin: Of the score, by default 0.002; or alone, in guesses, by default 0.1.
    """
    catalog = catalog_with_agents(load, agent)
    opponents = catalog.specs(as_list(against))
    rules = checked_rules(pairs, players, columns, variants)
    is_paired = bool(opponents) or rules.players == 1
    _check_company(rules.players, bool(opponents), bool(as_paths(out)))
    margin = _checked_margin(margin, rules.players)
    if not 0.5 <= confidence < 1:
        raise InputError(
            Option("confidence") + f" must be from 0.5 to below 1, like 0.95; not {confidence}."
        )
    confidence = float(str(confidence))
    seatings = rules.players * max(len(opponents), 1)
    each_seat = checked_count("max_games", max_games, seatings, MAX_GAMES) // seatings
    outputs = Outputs.checked(out, report)
    threads = checked_threads(threads)
    specs = [catalog.spec(one), catalog.spec(other)]
    a, b = (spec.label for spec in specs)
    if a == b:
        raise InputError(f"{a} is given twice. Name two different strategies.")
    if is_paired:
        specs = list(map(paired, specs))
    else:
        a, b = sorted((a, b), key=sort_key)
    job = Job.of(catalog, [*specs, *opponents], seed, rules, move_timeout)
    pool = [opponent.label for opponent in opponents]

    with Session(job, choose_engine(engine, rules, may_be_gpu=True), outputs, notify) as session:
        limits = {"margin": str(margin), "confidence": str(confidence)}
        flags = {"against": pool, **limits, "max_games": seatings * each_seat}
        session.note_command("compare", [a, b], flags)
        expected = [job.matchup((a, b))]
        if is_paired:
            expected = [
                matchup
                for spec in specs
                for matchup in matchups_against(session, spec.label, pool or [None])
            ]
        session.start(threads, dict.fromkeys(expected, _GAMES_TO_QUOTE // len(expected)))
        session.show_progress(progress, None)
        question = _Question(a, b, pool, each_seat, confidence, margin)
        result: Comparison | PairedComparison | None = None
        for result in (_on_the_same_deals if is_paired else _head_to_head)(session, question):
            if result.better or result.within_margin:
                break
        runner = session.runner
        refuse_faults(runner.faults)
        problems = session.rows.commit()

    if result:
        details = session.details()
        keys = "checked_views", "runs_as", "engine", "device", "descriptions"
        how = {key: details[key] for key in keys}
        result = dataclasses.replace(result, complete=not runner.stopped, **how)
        result.of_command(session.command)
    conclude(result, outputs, problems, stopped=runner.stopped, notify=notify)
    assert result
    return result


def _check_company(players: int, has_opponents: bool, saves_rows: bool) -> None:
    if players == 1 and has_opponents:
        raise InputError("Alone, the measure is guesses. Leave out " + Option("against") + ".")
    if players > 2 and not has_opponents:
        raise InputError(
            "compare needs two players, or an opponent whose copies fill the other seats: add one, "
            "like " + Option("against", "memory") + "."
        )
    if saves_rows and (has_opponents or players == 1):
        raise InputError(
            "These games share their deals, and as rows would pass for independent ones. Leave out "
            + Option("out")
            + ", or save the rows of `bench run`."
        )


def _checked_margin(margin: float | None, players: int) -> float:
    usual, limit = (0.1, 1000) if players == 1 else (0.002, 0.5)
    if margin is not None and not 0 <= margin < limit:
        raise InputError(
            Option("margin") + f" must be at least 0 and below {limit}, like {usual}; not {margin}."
        )
    return usual if margin is None else float(str(margin))


class _Question(NamedTuple):
    a: str
    b: str
    pool: list[str]
    each_seat: int
    """The most games of a seating."""
    confidence: float
    margin: float


def _schedule(job: Job) -> BatchSize:
    is_slow = any(spec.is_agent and not spec.is_policy for spec in job.specs.values())
    return _look_at_every_game if is_slow else _look_after


def _head_to_head(session: Session, question: _Question) -> Iterator[Comparison]:
    """Where it stands at each look."""
    a, b, _, each_seat, confidence, margin = question
    job = session.job
    tallies = session.runner.tallies
    a_starts, b_starts = matchups_of(job.matchup((a, b)))
    wanted = from_the_start(dict.fromkeys([a_starts, b_starts], each_seat))
    for played in session.play(wanted, batch_size=_schedule(job), together=len(wanted)):
        if played.batch.matchup == b_starts:  # look only when the seatings are level
            outcomes = (tallies[a_starts] + tallies[b_starts].flipped()).outcomes
            score = score_sequence(outcomes, confidence)
            yield Comparison(a, b, outcomes, job.seed, job.rules, confidence, margin, score)


def _on_the_same_deals(session: Session, question: _Question) -> Iterator[PairedComparison]:
    a, b, pool, each_seat, confidence, margin = question
    job = session.job
    labels = a + PAIRED, b + PAIRED
    for differences in looks(session, labels, pool or [None], each_seat, _schedule(job)):
        yield PairedComparison(a, b, differences, job.seed, job.rules, confidence, margin)
