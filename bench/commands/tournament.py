"""`tournament`: rank the strategies in a folder of files, of which any may be broken."""

import contextlib
import math
import os
import shlex
from collections.abc import Iterable, Mapping
from pathlib import Path

from bench.entrants.children import Children
from bench.entrants.roster import Roster
from bench.entrants.round_robin import RoundRobin, SlowedDown
from bench.entrants.tasks import Contest
from bench.errors import InputError
from bench.game.limits import MAX_GAMES, checked_seed, checked_threads, whole_number
from bench.game.rules import Rules
from bench.kernel.seats import RunsAs
from bench.running.engines import choose_engine
from bench.running.job import Job
from bench.running.plan import pair_up
from bench.running.session import Session, conclude
from reports.labels import split_label
from reports.notices import Notify, Progress, no_progress, once, to_stderr
from reports.render.feedback import check_feedback_folder, write_feedback
from reports.results import Tournament
from reports.stats.tally import Tallies
from reports.stats.tournament import Entrant
from reports.storage.files import Outputs, PathLike, Paths, as_paths
from reports.wording import counted, number
from strategies import BUILT_IN, Catalog, Spec, StrategyError
from strategies.entries import entry_files
from strategies.specs import expand_settings

MOST_FILES = 200
SLOW_GAMES, REFERENCE_GAMES = 2_000, 100
"""The default for a pairing with an entrant that runs as Python; and on the reference engine."""


def tournament(
    folder: PathLike,
    specs: str | Iterable[str] = (),
    *,
    recall: str | Mapping[str, float] = "",
    timeout: float = 20,
    feedback: PathLike | None = None,
    games: int = 10_000,
    slow_games: int | None = None,
    seed: int | None = None,
    pairs: int = 26,
    match: str = "colour",
    extra_turn: bool = True,
    load: Paths = (),
    full: bool = False,
    out: Paths = (),
    report: Paths = (),
    engine: str = "kernel",
    threads: int | None = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
) -> Tournament:
    """A round robin of the .py files in `folder`, and of `specs`. Broken entries are left out.

    The arguments are the flags of `bench tournament`. Other processes must find every entrant,
    so `specs` are text and `load` has files.

    Raises:
        FaultError: Fewer than two entrants are ranked. Its `result` says why.
        Interrupted: Ctrl-C or SIGTERM. Its `result` has the finished games.
    """
    games = whole_number("--games", games, 2, MAX_GAMES)
    if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise InputError(f"--timeout is a number of seconds above 0, like 20; not {timeout!r}.")
    rules, threads, notify = Rules(pairs, match, extra_turn), checked_threads(threads), once(notify)
    player, outputs = choose_engine(engine, rules), Outputs.checked(out, report)
    if slow_games is None:
        slow_games = SLOW_GAMES if player.compiled else REFERENCE_GAMES
    slow_games = whole_number("--slow-games", slow_games, 2, 10**6)
    written = [specs] if isinstance(specs, str) else list(specs or ())
    sources = [load] if isinstance(load, str | os.PathLike) else list(load)
    if not all(isinstance(each, str | os.PathLike) for each in (*written, *sources)):
        raise InputError(
            "A tournament's entrants come from files. Put the Strategy in one, in the folder."
        )
    place = os.path.abspath(as_paths(folder)[0])
    contest = Contest(
        place,
        tuple(map(os.path.abspath, sources)),
        checked_seed(seed),
        rules,
        _recall(recall),
        player,
    )
    catalog = Catalog(contest.load)
    guests = catalog.specs(
        Spec(spec.strategy, {**spec.settings, **contest.recall}) for spec in catalog.specs(written)
    )
    guests_job = Job.of(catalog, guests, contest.seed, rules)
    files = _files(Path(place), catalog)
    pages = check_feedback_folder(feedback, outputs.paths)

    roster = Roster(contest, files, timeout)
    with Children(min(threads, max(len(files), 2)), timeout) as children:
        notify(f"Trying {counted(len(files), 'file')}, each in a process of its own.")
        guests_engine = player(guests_job, notify)  # it compiles the kernel, for all the trials
        roster.try_files(children, no_progress)
        pair_up([*roster.playing(), *written], None, False)  # refuses too many
        roster.entrants += [
            Entrant(
                None,
                guest.label,
                player.name,
                notes=guest.strategy.notes,
                refusal=guests_engine.obstacles.get(guest.strategy.name),
                runs_as=guests_engine.runs_as()[guest.strategy.name],
            )
            for guest in guests
        ]
        catalog = Catalog([*contest.load, place])
        while True:
            job = _job(catalog, roster)
            with contextlib.suppress(SlowedDown), Session(job, player, outputs, notify) as session:
                session.start(threads, {})
                session.loaded.update(guests_job.loaded() | roster.loaded)  # type: ignore[arg-type]
                games_played = RoundRobin(session, roster, games, slow_games, progress)
                games_played.play_on_the_kernel()
                games_played.play_slowly(children)
                result, problems = _summarise(session, roster, games_played, slow_games)
                result.load_flags = {**guests_job.load_flags, **result.load_flags}
                break

    flags = {
        "--games": games,
        "--slow-games": slow_games,
        "--seed": contest.seed,
        "--engine": player.name,
    }
    words = [place, *written, *(f"{flag}={value}" for flag, value in flags.items())]
    words += (
        [f"--recall={','.join(f'{key}={number(value)}' for key, value in contest.recall.items())}"]
        if contest.recall
        else []
    )
    words += [f"--load={path}" for path in contest.load]
    result.command, result.full = (
        " ".join(["bench tournament", shlex.join(words), *rules.flags]),
        full,
    )
    stopped, too_few = session.runner.stopped, len(result.ranking) < 2
    problems += write_feedback(result, pages) if pages and not stopped else []
    failure = (
        "Fewer than two entrants can be ranked. Mend the files, or add a spec such as memory."
        if too_few and not stopped
        else ""
    )
    conclude(result, outputs, problems, failure, stopped)
    return result


def _recall(recall: str | Mapping[str, float]) -> Mapping[str, float]:
    try:
        if not isinstance(recall, str):
            return Spec(BUILT_IN[0], recall or {}).settings
        first, *others = expand_settings(BUILT_IN[0], recall) if recall else [Spec(BUILT_IN[0])]
    except StrategyError as error:
        raise InputError(
            f"--recall takes settings like capacity=7: {str(error).replace('random:', '')}"
        ) from None
    if others:
        raise InputError(
            f"--recall takes one value for each setting, like capacity=7; not {recall}."
        )
    return first.settings


def _files(folder: Path, catalog: Catalog) -> dict[str, Path]:
    if not (files := entry_files(folder, [each.name for each in BUILT_IN])):
        raise InputError(f"{folder} holds no .py files. Put the entries directly in it, unpacked.")
    if len(files) > MOST_FILES:
        raise InputError(
            f"{folder} holds {len(files):,} files, and the limit is {MOST_FILES}. Split the class."
        )
    for name in catalog.files:
        if clash := files.get(name.partition(".")[0]):
            raise InputError(
                f"{name} of {catalog.files[name]} has the name of the entry {clash.name}. Rename "
                f"one."
            )
    return files


def _job(catalog: Catalog, roster: Roster) -> Job:
    """Only entries that compile are run in this process: they are pure, so cannot harm it."""
    specs, contest = [], roster.contest
    for label, entrant in roster.playing(RunsAs.COMPILED).items():
        try:
            specs.append(catalog.spec(label))
        except StrategyError as error:
            roster.put_out(entrant, f"It did not load the same way twice: {error}")
    return Job.of(catalog, specs, contest.seed, contest.rules)


def _summarise(
    session: Session, roster: Roster, played: RoundRobin, slow_games: int
) -> tuple[Tournament, list[str]]:
    """Whoever is out takes all their games with them."""
    runner, ranked = session.runner, roster.playing().keys()
    tallies = Tallies(
        (seats, tally) for seats, tally in runner.tallies.items() if set(seats) <= ranked
    )
    dropped = [*runner.dropped, *(runner.tallies.keys() - tallies.keys())]
    problems = session.rows.commit(without=dropped) if tallies else []
    details = session.details()
    entry = shlex.join(["--load", roster.contest.folder])
    details["load_flags"] = dict.fromkeys(roster.loaded, entry) | details["load_flags"]
    details["runs_as"] = {
        split_label(label)[0]: entrant.runs_as for label, entrant in roster.playing().items()
    }
    result = Tournament(
        tallies,
        complete=not runner.stopped,
        entrants=roster.entrants,
        lost_games=played.lost_games,
        slow_games=slow_games,
        **details,
    )
    return result, problems
