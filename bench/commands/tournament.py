"""`tournament`: rank the strategies that a class has handed in, of which any may be broken."""

import contextlib
import math
import os
import statistics
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Unpack

from bench.commands.recall_flag import RecallFlag, checked_recall
from bench.engines.choice import choose_engine
from bench.engines.engine import Engine, ReferenceEngine
from bench.engines.job import MOVE_TIMEOUT, Job
from bench.engines.kernel import KernelEngine
from bench.entrants.discretion import as_shown
from bench.entrants.handing_back import Pages, check_spares_the_class
from bench.entrants.likeness import playing_alike
from bench.entrants.roster import Roster
from bench.entrants.round_robin import RoundRobin, SlowedDown
from bench.entrants.tasks import MOST_ENTRANTS, TournamentSettings, with_recall
from bench.errors import InputError, RunError, Stopped
from bench.game.limits import (
    MAX_GAMES,
    Count,
    checked_count,
    checked_rules,
    checked_seed,
    checked_threads,
    whole_number,
)
from bench.processes.meters import Budget
from bench.processes.workers import Workers
from bench.running.fixed_games import recorded_players
from bench.running.session import Session, conclude
from groundwork.command_lines import (
    Flags,
    agent_flag,
    command_line,
    load_flag,
)
from groundwork.labels import RunsAs, name_in
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, once, to_stderr
from groundwork.rules import Matchup, VariantKeywords
from groundwork.wording import counted, duration, number
from reports.results import Tournament
from reports.rows import LoadedStrategies
from reports.stats.commands.tournament import Entrant
from reports.stats.standings import estimator_for
from reports.stats.standings.model import Standings
from reports.stats.tally import Tallies
from reports.storage.files import Outputs, PathLike, Paths, as_paths, check_distinct
from strategies import BUILT_IN, Catalog, Spec, StrategyError
from strategies.agents import Commands, programs, runners
from strategies.files.archives import NoRoom
from strategies.files.hand_ins import HandIns

SLOW_GAMES = 2_000
REFERENCE_GAMES = 100
"""The default for a pairing with an entrant that runs as Python; and on the reference engine."""


def tournament(
    folder: PathLike,
    specs: str | Iterable[str] = (),
    *,
    recall: RecallFlag = "",
    run: str | Iterable[str] | Mapping[str, str] = (),
    timeout: float = 20,
    memory_limit: int = 2000,
    feedback: PathLike | None = None,
    games: Count = 10_000,
    slow_games: Count | None = None,
    seed: int | None = None,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    load: Paths = (),
    agent: Commands = (),
    move_timeout: float = MOVE_TIMEOUT,
    full: bool = False,
    out: Paths = (),
    report: Paths = (),
    engine: str = "kernel",
    threads: int | None = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> Tournament:
    """A round robin of the entries in a folder, a zip or one file, and of `specs`.

    Broken entries are left out, and other files are listed as skipped.

    The arguments are the flags of `bench tournament`. Other processes must find every entrant,
    so `specs` are text and `load` has files.

    Raises:
        FaultError: Fewer than two entrants are ranked. Its `result` says why.
        Interrupted: Ctrl-C or SIGTERM. Its `result` has the finished games.
    """
    games = checked_count("games", games, 2, MAX_GAMES)
    if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise InputError(
            Option("timeout") + f" is a number of seconds above 0, like 20; not {timeout!r}."
        )
    budget = Budget(timeout, whole_number("memory_limit", memory_limit, 50, 10**7))
    rules = checked_rules(pairs, players, columns, variants, needs_two="tournament")
    threads = checked_threads(threads)
    notify = once(notify)
    engine_class = choose_engine(engine, rules)
    outputs = Outputs.checked(out, report)
    if slow_games is None:
        slow_games = REFERENCE_GAMES if engine_class is ReferenceEngine else SLOW_GAMES
    slow_games = checked_count("slow_games", slow_games, 2, 10**6)
    written = [specs] if isinstance(specs, str) else list(specs or ())
    sources = [load] if isinstance(load, str | os.PathLike) else list(load)
    if not all(isinstance(entrant, str | os.PathLike) for entrant in (*written, *sources)):
        raise InputError(
            "A tournament's entrants come from files. Put the Strategy in one, in the folder."
        )
    path = as_paths(folder)[0]
    seed = checked_seed(seed)
    shared_settings = checked_recall(recall)
    agents = tuple(programs(agent))
    catalog = Catalog([*sources, *agents])
    named = {name_in(spec.label) for spec in catalog.specs(written)}
    written += [program.name for program in agents if program.name not in named]
    guests = catalog.specs(with_recall(spec, shared_settings) for spec in catalog.specs(written))
    catalog.files = {name: as_shown(file) for name, file in catalog.files.items()}
    guests_job = Job.of(catalog, guests, seed, rules, move_timeout)
    commands = runners(run)
    room = MOST_ENTRANTS - len(guests)

    with contextlib.ExitStack() as stack:
        hand_ins = stack.enter_context(contextlib.closing(_hand_ins(path, commands)))
        _check_entries(hand_ins, path, catalog, room)
        check_spares_the_class(outputs, feedback, hand_ins, path)
        check_distinct(outputs.paths, guests_job.inputs)
        pages = None if feedback is None else Pages.checked(feedback, outputs, hand_ins)
        entries = tuple(hand_ins.entries)
        loads = tuple(os.fspath(source) for source in sources)
        settings = TournamentSettings(
            as_shown(path),
            entries,
            loads,
            seed,
            rules,
            shared_settings,
            engine_class,
            agents,
            move_timeout,
            outputs.has_parquet_rows,
            commands,
        )
        roster = Roster(settings, hand_ins, budget)
        workers = Workers(min(threads, max(len(entries), 2)), budget)
        stack.callback(workers.close)
        for entry in hand_ins.clashes:
            notify(f"{entry.file} would have another entry's name, so it plays as {entry.name}.")
        for earlier, latest in hand_ins.replaced.items():
            notify(f"{latest} plays, as it is a later upload than {earlier}.")
        notify(f"Trying {counted(len(entries), 'file')}, each in a process of its own.")
        with engine_class(guests_job, notify) as guests_engine:
            guests_engine.compile()  # once, for all the trials
            entrants = [_as_entrant(guest, guests_engine) for guest in guests]
            guests_records: LoadedStrategies = guests_job.loaded(with_fingerprints=False)
            if settings.records_play:
                guests_records = recorded_players(guests_engine)
        roster.try_files(workers, room)
        roster.entrants += entrants
        _warn_if_slow(roster, slow_games, threads, notify)
        shared_recall = ",".join(f"{key}={number(value)}" for key, value in shared_settings.items())
        command = _command(settings, written, games, slow_games, shared_recall)
        catalog = settings.catalog()
        while True:
            job = _job(catalog, roster)
            with (
                contextlib.suppress(SlowedDown),
                Session(job, engine_class, outputs, notify) as session,
            ):
                session.command = command
                session.start(threads, {})
                session.loaded.update({**guests_records, **roster.loaded})
                RoundRobin(session, roster, games, slow_games, progress).play(workers)
                result, problems = _summarise(session, roster, slow_games, workers)
                result.load_flags = {**guests_job.load_flags, **result.load_flags}
                result.recall = shared_recall
                if pages:
                    problems += pages.write(result, session, roster, workers)
                break

    result.of_command(command)
    result.full = full
    stopped = session.runner.stopped
    too_few = len(result.ranking) < 2
    failure = (
        "Fewer than two entrants can be ranked. Mend the files, or add a spec such as memory."
        if too_few and not stopped
        else ""
    )
    conclude(result, outputs, problems, failure, stopped, notify=notify)
    return result


def _hand_ins(path: Path, commands: Mapping[str, str]) -> HandIns:
    try:
        return HandIns(
            Path(os.path.abspath(path)), [strategy.name for strategy in BUILT_IN], commands
        )
    except NoRoom as error:
        raise RunError(str(error)) from None


def _check_entries(hand_ins: HandIns, path: Path, catalog: Catalog, room: int) -> None:
    files = {entry.name: entry.file for entry in hand_ins.entries}
    if not files:
        skipped = "".join(f"\n  {file}: {reason}" for file, reason in hand_ins.skipped[:10])
        raise InputError(
            f"{path} holds no .py files or notebooks. Give the folder or zip that has the "
            f"hand-ins.{skipped}"
        )
    if len(files) > room:
        raise InputError(
            f"{path} holds {len(files):,} entries, and the limit is {MOST_ENTRANTS} with the "
            "specs. Split the class."
        )
    for name in (strategy.name for strategy in catalog.loaded):
        if clash := files.get(name.partition(".")[0]):
            source = catalog.files.get(name, "agent")
            raise InputError(f"{name} of {source} has the name of the entry {clash}. Rename one.")


def _as_entrant(guest: Spec, engine: Engine) -> Entrant:
    name = guest.strategy.name
    return Entrant(
        None,
        guest.label,
        engine.name,
        notes=guest.strategy.notes,
        refusal=engine.why_python().get(name),
        runs_as=engine.runs_as()[name],
    )


def _warn_if_slow(roster: Roster, slow_games: int, threads: int, notify: Notify) -> None:
    if not (limit := KernelEngine.cannot_play(roster.settings.rules)) or not roster.game_seconds:
        return
    games = slow_games * math.comb(len(roster.playing()), 2)
    cores = min(threads, checked_threads(None))
    seconds = games * statistics.median(roster.game_seconds) / cores
    notify(
        f"{limit}, so the reference engine takes over: {counted(games, 'game')} "
        f"will take about {duration(seconds)} on {counted(cores, 'core')}. "
        + Option("slow_games")
        + " sets how many."
    )


def _command(
    settings: TournamentSettings, specs: list[str], games: int, slow_games: int, recall: str
) -> str:
    """The command that gives the same result. The class will read it, so it has no whole path."""
    seconds = settings.move_timeout
    flags: Flags = {
        "games": games,
        "slow_games": slow_games,
        "seed": settings.seed,
        **settings.rules.flags,
        "recall": recall or None,
        "run": [f"{suffix}={command}" for suffix, command in settings.runners.items()],
        "move_timeout": None if seconds == MOVE_TIMEOUT else number(seconds),
        **settings.engine.flags(),
    }
    load_flags = [load_flag(as_shown(path)) for path in settings.load]
    load_flags += [agent_flag(program.name, program.command) for program in settings.programs]
    return command_line("tournament", [settings.source, *specs], flags, load_flags)


def _job(catalog: Catalog, roster: Roster) -> Job:
    """The job of the entrants that play in this process.

    Only entries that compile are run in this process: they are pure, so cannot harm it.
    """
    specs = []
    settings = roster.settings
    for label, entrant in roster.playing(RunsAs.COMPILED).items():
        try:
            specs.append(catalog.spec(label))
        except StrategyError as error:
            roster.put_out(entrant, "It did not load the same way twice: " + str(error))
    return settings.job_of(catalog, specs)


def _summarise(
    session: Session, roster: Roster, slow_games: int, workers: Workers
) -> tuple[Tournament, list[str]]:
    """Whoever is out takes all their games with them."""
    runner = session.runner
    ranked = roster.playing().keys()
    rules = roster.settings.rules
    all_tallies = runner.tallies_at(rules)
    tallies = Tallies(
        (seats, tally) for seats, tally in all_tallies.items() if set(seats) <= ranked
    )
    dropped = [
        *runner.dropped,
        *(Matchup(rules, seats) for seats in all_tallies.keys() - tallies.keys()),
    ]
    problems = session.rows.commit(without=dropped) if tallies else []
    details = session.details()
    entry = load_flag(roster.settings.source)
    details["load_flags"] = dict.fromkeys(roster.loaded, entry) | details["load_flags"]
    details["load_flags"] |= roster.flags_of_programs()
    details["runs_as"] = {
        name_in(label): entrant.runs_as for label, entrant in roster.playing().items()
    }
    with_games = {label for seating in tallies for label in seating}
    for label, entrant in roster.playing().items():
        entrant.has_played = label in with_games
    standings = Standings(tallies, estimator_for(rules)).ranking
    scores = {standing.strategy: standing.estimate for standing in standings}
    alike = []
    with contextlib.suppress(Stopped):
        alike = playing_alike(scores, roster, slow_games, workers, runner.should_stop)
    result = Tournament(
        tallies,
        complete=not runner.stopped,
        entrants=[*roster.entrants, *roster.skipped],
        alike=alike,
        slow_games=slow_games,
        **details,
    )
    return result, problems
