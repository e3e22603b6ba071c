"""`replay`: any one game, played by the reference engine, as a transcript and as a page."""

import copy
import dataclasses
import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Unpack

from bench.commands.game_pages import checked_pages, write_pages
from bench.engines.engine import ReferenceEngine
from bench.engines.job import MOVE_TIMEOUT, Job, catalog_with_agents, seated_specs
from bench.errors import FaultError, InputError, RunError
from bench.game.faults import Fault
from bench.game.limits import MAX_GAMES, checked_rules, whole_number
from bench.game.narration import heading, narrate
from bench.game.pairing import paired
from bench.game.printout import LINES_OF_A_REPLAY, Printout
from bench.game.recording import watch
from bench.game.reference import Game
from groundwork.labels import PAIRED
from groundwork.messages import Option
from groundwork.notices import Notify, to_stderr
from groundwork.rules import Matchup, VariantKeywords
from groundwork.wording import listed
from reports.storage.files import PathLike, Paths, as_paths
from reports.watched_game import WatchedGame
from strategies import Catalog
from strategies.agents import Commands
from strategies.catalog import Source, SpecLike


class Replay(str):
    """A transcript, which a notebook shows as a game to step through."""

    watch: Callable[[], WatchedGame]

    def _repr_html_(self) -> str:
        from reports.render.media.game_page import render_frame

        return render_frame(self.watch())

    def __reduce__(self) -> tuple[object, ...]:
        """A copy has the game as it was watched, which can be stored without the strategies."""
        return Replay, (str(self),), {"watch": functools.partial(copy.copy, self.watch())}


def transcript(game: Game, printout: Printout) -> Iterator[str]:
    seed, rules, seating, number = game.state.identity
    yield heading(rules, seating, seed, number)
    with game.supervised(printout):
        yield from narrate(game.state, game.play(), rules.columns)


def replay(
    p1: SpecLike | PathLike,
    p2: SpecLike | None = None,
    *others: SpecLike,
    seed: int | None = None,
    game: int = 0,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    agent: Commands = (),
    move_timeout: float = MOVE_TIMEOUT,
    expect: str | None = None,
    report: Paths = (),
    notify: Notify = to_stderr,
    **variants: Unpack[VariantKeywords],
) -> Replay:
    """The transcript of the game with this identity. A lone spec takes every seat.

    Without a seed, `p1` is a transcript's file, and `game` a game's place in it.

    Args:
        expect: The game's results as a report recorded them. If they differ, it is refused.
        report: Where to save the game as an HTML page, a faulty one included.

    Raises:
        FaultError: A strategy broke the rules. Its `result` is the transcript up to there.
    """
    game = whole_number("game", game, 0, MAX_GAMES)
    rules = checked_rules(pairs, players, columns, variants)
    if seed is None:
        return _of_a_transcript(p1, p2 is None, game, rules.label, report, notify)
    if isinstance(p1, os.PathLike):
        raise InputError("A transcript has its own cards. Leave out " + Option("seed") + ".")
    catalog = catalog_with_agents(load, agent)
    named = [_perhaps_paired(spec, catalog) for spec in (p1, p2, *others) if spec is not None]
    specs = seated_specs(catalog, named, rules.players)
    if expect is not None and not re.fullmatch(rf"\d+(,\d+){{{2 * rules.players}}}", str(expect)):
        raise InputError(
            Option("expect")
            + " takes each player's matches, the guesses and each player's longest streak, with "
            f"commas between; not {expect!r}. Copy it from the report, or leave it out."
        )
    job = Job.of(catalog, specs, seed, rules, move_timeout)
    pages = checked_pages(report, job.inputs)
    for mistake in job.notices:
        notify(mistake)
    engine = ReferenceEngine(dataclasses.replace(job, printed_lines=LINES_OF_A_REPLAY))
    paragraphs = []
    fault = ""
    cause = None
    try:
        played = engine.game(Matchup(rules, tuple(spec.label for spec in specs)), game)
        for paragraph in transcript(played, engine.printout):
            paragraphs.append(paragraph)
    except Fault as error:
        fault = error.in_full
        cause = error.raised.exception()
    finally:
        engine.close()
    if expect is not None:
        _check_is_as_reported(played, fault, expect)
    elif agents := [label for label, spec in job.specs.items() if spec.is_agent]:
        notify(
            f"The deal is that of the run. But an agent need not play the same way twice, so with "
            f"{listed(agents)} this game may differ from its row."
        )
    result = Replay("".join(paragraphs))
    result.watch = functools.partial(watch, specs, played.state, fault)
    problems = write_pages(result.watch, pages)
    if fault:
        raise FaultError("\n".join([f"Fault: {fault}", *problems]), result) from cause
    if problems:
        raise RunError("\n".join(problems), result)
    return result


def _perhaps_paired(spec: SpecLike, catalog: Catalog) -> SpecLike:
    """Only here may a user name such a player: a run would take its games for independent ones."""
    if isinstance(spec, str) and spec.endswith(PAIRED):
        return paired(catalog.spec(spec.removesuffix(PAIRED)))
    return spec


def _of_a_transcript(
    file: object, is_alone: bool, game: int, rules: str, report: Paths, notify: Notify
) -> Replay:
    from bench.commands.replay_transcript import read_game

    paths = as_paths(file) if is_alone and isinstance(file, str | os.PathLike) else []
    if not any(str(path) == "-" or path.exists() for path in paths):
        cause = f"There is no file called {paths[0]}. " if paths else ""
        raise InputError(
            f"{cause}Name a transcript; or give specs and their " + Option("seed") + "."
        )
    pages = checked_pages(report, paths)
    text, watched = read_game(paths[0], game, rules, notify)
    result = Replay(text)
    result.watch = functools.partial(copy.copy, watched)
    if problems := write_pages(result.watch, pages):
        raise RunError("\n".join(problems), result)
    return result


def _check_is_as_reported(game: Game, fault: str, expected: str) -> None:
    ending = "a fault" if fault else game.state.result().spelled()
    if ending != expected:
        raise RunError(
            "This is not the game of the report, whose matches, guesses and streaks were "
            f"{expected}: it now ends with {ending}. A strategy has changed since, or an agent "
            "does not repeat its games. Restore it; or, to see today's game, leave out "
            + Option("expect")
            + "."
        )
