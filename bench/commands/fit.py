"""`fit`: how well each player remembers."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from bench.engines.choice import choose_engine
from bench.engines.job import MOVE_TIMEOUT, Job, catalog_with_agents
from bench.errors import InputError
from bench.game.limits import Count, checked_games, checked_rules, checked_seed, checked_threads
from groundwork.command_lines import Flags, command_line, switches
from groundwork.labels import name_in, printable
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, once, to_stderr
from groundwork.rules import USUAL, VariantKeywords
from groundwork.wording import counted, listed
from reports.errors import BadFileError, UnrelatedFileError
from reports.fit import Fit
from reports.flips import MOST_GUESSES, SeenGame
from reports.forks import check_not_forked
from reports.readers.inputs import Input, find_inputs
from reports.readers.reading import Reading
from reports.readers.seen.files import TOO_MANY, read_seen_games
from reports.readers.seen.flip_rows import COLUMNS, FlipsFormat
from reports.readers.versions import Versions
from reports.storage.files import Outputs, PathLike, Paths, as_paths, check_distinct
from strategies import BUILT_IN, Catalog
from strategies.agents import Commands
from strategies.catalog import Source, SpecLike

Fittable = PathLike | SpecLike


def fit(
    *sources: Fittable | Sequence[Fittable],
    map: Mapping[str, str] | Iterable[str] = (),
    players: int = 1,
    games: Count = 200,
    seed: int | None = None,
    pairs: int | None = None,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    agent: Commands = (),
    move_timeout: float = MOVE_TIMEOUT,
    skip_bad: bool = False,
    pool: bool = False,
    report: Paths = (),
    engine: str = "kernel",
    threads: int | None = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> Fit:
    """Estimate what each player remembers: a capacity, or a chance to forget.

    Args:
        sources: Files of flips, rows of guesses or transcripts; or specs, which play alone.
        map: A file's own names for the columns of flips, like `{"player": "participant"}`.
        players: How many share each game in a file of flips.
        games: For each spec.
        pairs: For specs, by default 26; and for games of flips that are cut short.
        skip_bad: Leave out impossible games, where they would be refused.
        pool: Count strategies of one name as one, even if their code differs.

    Raises:
        BadFileError: A file cannot be read, or holds an impossible flip.
        FaultError: A strategy broke the rules.
    """
    check_not_forked()
    notify = once(notify)
    games = checked_games(games)
    threads = checked_threads(threads)
    rules = checked_rules(USUAL.pairs if pairs is None else pairs, players, columns, variants)
    engine_flags = choose_engine(engine, rules).flags()
    flips = FlipsFormat(_checked_map(map), rules.players, pairs and rules.pairs)
    catalog = catalog_with_agents(load, agent)
    paths, named = _files_and_specs(sources, catalog)
    specs = catalog.specs(named)
    if games * len(specs) * rules.pairs > MOST_GUESSES:
        raise InputError(f"{TOO_MANY} Give fewer " + Option("games") + ".")
    seed = checked_seed(seed)
    inputs = find_inputs(paths, notify)
    outputs = Outputs.checked(
        (), report, [source.path for source in inputs if not source.in_folder]
    )
    check_distinct(outputs.paths, catalog.inputs())
    jobs = []
    for seats in sorted({min(spec.strategy.player_counts) for spec in specs}):
        seated = [spec for spec in specs if min(spec.strategy.player_counts) == seats]
        jobs.append(Job.of(catalog, seated, seed, rules._replace(players=seats), move_timeout))

    from bench.fitting import people, played

    reading = Reading(notify, rules.label, bool(skip_bad))
    seen = _each_once(_read(inputs, outputs, flips, reading, Versions(pool)), notify)
    if not pool:
        _check_are_not_in_files(
            [spec.label for spec in specs if spec.strategy not in BUILT_IN], seen
        )
    playing = (played.play(job, games, engine, threads, notify, progress) for job in jobs)
    seen = _each_once(itertools.chain(seen, *playing), notify)
    if not (by_player := people.games_by_player(seen)):
        names = listed([Input(path).name for path in paths])
        raise BadFileError(f"There are no {'legal ' if reading.skipped else ''}guesses in {names}.")

    flags: Flags = {
        "map": [f"{column}={name}" for column, name in flips.mapped.items()],
        **rules.flags,
        "players": rules.players if rules.players > 1 else None,
        "pairs": flips.pairs,
        **({"games": games, "seed": seed, **engine_flags} if specs else {}),
        **switches(skip_bad=skip_bad, pool=pool),
    }
    arguments = [*(str(path) for path in paths), *(spec.label for spec in specs)]
    load_flags = [flag for job in jobs for flag in job.load_flags.values()]
    fitted = people.fit_each(by_player, threads, notify, progress)
    result = Fit(fitted, seed if specs else None)
    result.of_command(command_line("fit", arguments, flags, load_flags))
    result.write(outputs.reports, notify=notify)
    return result


def _checked_map(given: Mapping[str, str] | Iterable[str]) -> dict[str, str]:
    if isinstance(given, Mapping):
        given = [f"{column}={name}" for column, name in given.items()]
    mapped: dict[str, str] = {}
    for text in [given] if isinstance(given, str) else given:
        column, _, name = (part.strip() for part in str(text).partition("="))
        column = column.lower()
        if column not in COLUMNS or not name or column in mapped:
            raise InputError(
                Option("map")
                + f" gives a file's own name for one of {', '.join(COLUMNS)}, once for each: like "
                + Option("map", "player=participant")
                + f", not {text!r}."
            )
        mapped[column] = name
    return mapped


def _files_and_specs(
    sources: Iterable[Fittable | Sequence[Fittable]], catalog: Catalog
) -> tuple[list[Path], list[SpecLike]]:
    paths = []
    specs: list[SpecLike] = []
    lists: Iterable[Sequence[Any]] = (
        given if isinstance(given, list | tuple) else [given] for given in sources
    )
    for source in itertools.chain(*lists):
        is_a_file = isinstance(source, str) and _names_a_file(source, catalog)
        if is_a_file or isinstance(source, os.PathLike):
            paths += as_paths(source)
        else:
            specs.append(source)
    if not (paths or specs):
        raise InputError("Name a file of games, or a strategy like memory:capacity=7.")
    return paths, specs


def _names_a_file(source: str, catalog: Catalog) -> bool:
    """One that does not exist is told by its suffix or its folder."""
    name = source.partition(":")[0]
    if catalog.has(name) and not Path(source).is_file():
        return False
    return source == "-" or os.path.exists(source) or Path(name).stem != name or os.sep in source


def _read(
    inputs: Sequence[Input],
    outputs: Outputs,
    flips: FlipsFormat,
    reading: Reading,
    versions: Versions,
) -> Iterator[SeenGame]:
    for source in inputs:
        try:
            yield from read_seen_games(source, flips, reading, versions)
        except UnrelatedFileError as error:
            if not source.in_folder:
                raise
            reading.notify(f"Skipped: {error.cause}")
        else:
            check_distinct(outputs.paths, [source.path])
    reading.tell_of_skipped()


def _each_once(games: Iterable[SeenGame], notify: Notify) -> list[SeenGame]:
    """Of a game's transcript and its rows, the rows are kept: they have the order of the cards."""
    kept: dict[object, SeenGame] = {}
    repeats = 0
    guesses = 0
    for game in games:
        key = game.name, game.positions_turned()
        repeats += key in kept
        guesses += 0 if key in kept else len(game.guesses)
        if key not in kept or game.guesses["is_ordered"].all():
            kept[key] = game
        if guesses > MOST_GUESSES:
            raise InputError(f"{TOO_MANY} Give fewer games.")
    if repeats:
        notify(f"Left out {counted(repeats, 'duplicate')}: a game read twice counts once.")
    return list(kept.values())


def _check_are_not_in_files(labels: Iterable[str], seen: Iterable[SeenGame]) -> None:
    players = {player for game in seen for player in game.players}
    for label in players.intersection(labels):
        raise InputError(
            f"{printable(label)} is a player in the files too, and {name_in(label)} may have "
            "changed since. Fit them apart, or add " + Option("pool", True) + "."
        )
