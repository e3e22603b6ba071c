"""`explain`: how a strategy plays, beside its opponent."""

import contextlib
from collections.abc import Iterable
from typing import Unpack

from bench.engines.choice import choose_engine
from bench.engines.job import MOVE_TIMEOUT, Job, catalog_with_agents
from bench.errors import Stopped
from bench.game.limits import Count, checked_games, checked_rules, checked_threads
from bench.running import plan
from bench.running.batches import Keep
from bench.running.lineups import line_up, share_games
from bench.running.runner import refuse_faults
from bench.running.session import Session, conclude
from bench.search.advice import MOST_ROUNDS, advise, games_for_a_change
from bench.search.coached_games import CoachedGames
from groundwork.command_lines import Flags, switches
from groundwork.labels import Seating
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, to_stderr
from groundwork.rules import Matchup, VariantKeywords
from reports.explanation import Explanation
from reports.guesses import GuessBlock
from reports.stats.commands.advice import Advice
from reports.stats.commands.course import Course
from reports.stats.moments import Moments
from reports.storage.files import Outputs, Paths, suffix_of
from strategies.agents import Commands
from strategies.builtin.simple import MEMORY
from strategies.catalog import Source, SpecLike

_LARGE_FILE_BYTES = 250_000_000
# Measured on 26 pairs. A CSV row has its labels besides.
_PARQUET_ROW_BYTES = 5
_CSV_ROW_BYTES = 65


def explain(
    spec: SpecLike,
    against: SpecLike | None = None,
    *,
    games: Count = 100_000,
    seed: int | None = None,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    agent: Commands = (),
    move_timeout: float = MOVE_TIMEOUT,
    fixed_seats: bool = False,
    advice: bool = True,
    out: Paths = (),
    report: Paths = (),
    engine: str = "kernel",
    threads: int | None = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> Explanation:
    """The habits of `spec` and of `against`, in the games that `run` plays with that seed.

    The arguments are the flags of `bench explain`.

    Args:
        against: It takes all the other seats; by default, `memory`. Alone, it plays its own games.
        advice: With two players, also try changes to `spec` on further games.

    Raises:
        FaultError: A strategy broke the rules.
        Interrupted: Ctrl-C or SIGTERM. Its `result` has the finished games.
    """
    games = checked_games(games)
    rules = checked_rules(pairs, players, columns, variants)
    threads = checked_threads(threads)
    outputs = Outputs.checked(out, report)
    catalog = catalog_with_agents(load, agent)
    if against is None and rules.players > 1:
        against = MEMORY.name
    specs = [catalog.spec(one) for one in (spec, against) if one is not None]
    job = Job.of(catalog, specs, seed, rules, move_timeout)
    label = specs[0].label
    opponent = None if against is None else specs[1].label
    lineups = line_up(list(job.specs), rules.players, [opponent] if opponent else [], mirror=False)
    quotas = share_games(rules, lineups, games, bool(fixed_seats))
    flags: Flags = {
        "against": opponent,
        "games": games,
        **switches(fixed_seats=fixed_seats),
        "advice": None if advice else False,
    }

    with Session(job, choose_engine(engine, rules), outputs, notify, Keep.GUESSES) as session:
        session.note_command("explain", [label], flags)
        session.start(threads, quotas)
        session.show_progress(progress, sum(quotas.values()))
        habits, courses = _play(session, quotas)
        runner = session.runner
        refuse_faults(runner.faults)
        problems = session.rows.commit()
        summary = session.summary_so_far()
        result = Explanation(label, opponent, summary, habits, courses) if habits else None
        can_advise = rules.players == 2 and not job.has_agents(job.specs)
        if result and opponent and advice and can_advise and not runner.stopped:
            coached_games = CoachedGames(
                session, specs[0], opponent, (0,) if fixed_seats else (0, 1)
            )
            with contextlib.suppress(Stopped):
                result.advice = _advise(coached_games, result, progress)

    result = result and result.of_command(session.command)
    conclude(result, outputs, problems, stopped=runner.stopped, notify=notify)
    assert result
    return result


def _play(
    session: Session, quotas: dict[Matchup, int]
) -> tuple[dict[Seating, Moments], dict[Seating, Course]]:
    """Each seating's habits and course."""
    habits: dict[Seating, Moments] = {}
    courses: dict[Seating, Course] = {}
    for played in session.play(plan.from_the_start(quotas), keep=Keep.HABITS | Keep.COURSE):
        assert played.habits
        assert played.course
        seating = played.batch.matchup.seating
        if played.guess_block and not habits:
            _warn_of_large_files(session, played.guess_block, sum(quotas.values()))
        if seating in habits:
            habits[seating] += played.habits
            courses[seating] += played.course
        else:
            habits[seating] = played.habits
            courses[seating] = played.course
    return habits, courses


def _advise(coached_games: CoachedGames, result: Explanation, progress: Progress) -> Advice:
    overall = result.summary.overall
    games = games_for_a_change(coached_games, overall.games, overall.guesses.sum / overall.games)
    coached_games.session.show_progress(progress, MOST_ROUNDS * games)
    return advise(coached_games, result.habits_of(result.sides[0]), games)


def _warn_of_large_files(session: Session, first: GuessBlock, games: int) -> None:
    """Only played games tell how long a game is."""
    rows = games * first.height / len(first.games)
    csv_row_bytes = _CSV_ROW_BYTES + sum(map(len, first.seating))
    for path in session.outputs.rows:
        is_csv = suffix_of(path) == ".csv"
        size = rows * (csv_row_bytes if is_csv else _PARQUET_ROW_BYTES)
        if size > _LARGE_FILE_BYTES:
            other_remedy = ", or a name that ends in .parquet" if is_csv else ""
            session.notify(
                f"Warning: {path} will have about {rows / 1e6:,.1f} million rows, one for each "
                f"guess, and take about {size / 1e9:,.1f} GB. For a smaller file, stop with "
                "Ctrl-C and give fewer " + Option("games") + f"{other_remedy}."
            )
