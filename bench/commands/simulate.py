"""`simulate`: whole games as transcripts, played by the reference engine."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO, Unpack

from bench.commands.replay import transcript
from bench.engines.engine import ReferenceEngine
from bench.engines.job import MOVE_TIMEOUT, Job, catalog_with_agents, seated_specs
from bench.errors import FaultError, InputError, Interrupted
from bench.game.chance import word
from bench.game.faults import Fault
from bench.game.limits import Count, checked_games, checked_rules
from groundwork.messages import Option
from groundwork.notices import Notify, Progress, no_progress, to_stderr
from groundwork.rules import Matchup, VariantKeywords
from reports.storage.files import (
    Paths,
    as_paths,
    check_distinct,
    check_output,
    is_standard_output,
    is_stream,
    replacing,
)
from strategies.agents import Commands
from strategies.builtin.simple import UNSEEN_FIRST
from strategies.catalog import Source, SpecLike

LARGE_BYTES = 10**9
_MOST_DRAWN_GAMES = 40
_SAMPLE_GAMES = 5
_NOT_TEXT = (".csv", ".parquet", ".json", ".html")


class Simulation(NamedTuple):
    """What was written. `p2` is empty for a player alone."""

    games: int
    seed: int
    p1: str
    p2: str


def check_transcript_paths(paths: list[Path], job: Job) -> None:
    for path in paths:
        if path.suffix.lower() in _NOT_TEXT:
            raise InputError(
                Option("out", path)
                + ": a transcript is plain text, so call it something like games.txt. `bench "
                "analyze games.txt --out rows.csv` turns it into rows."
            )
        check_output(path, "out")
    check_distinct(paths, job.inputs)


def simulate(
    p1: SpecLike = "memory",
    p2: SpecLike | None = None,
    *others: SpecLike,
    games: Count | None = None,
    seed: int | None = None,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    load: Source | Iterable[Source] = (),
    agent: Commands = (),
    move_timeout: float = MOVE_TIMEOUT,
    mirror: bool = False,
    out: Paths = "games.txt",
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> Simulation:
    """Write the games that `run` plays with fixed seats to a transcript; `-` is standard output.

    A lone spec takes every seat; but with two players it meets `unseen-first`, unless `mirror` is
    set. Without `games`, the seed decides on 1 to 40. If it is interrupted, the file keeps the
    finished games.
    """
    catalog = catalog_with_agents(load, agent)
    rules = checked_rules(pairs, players, columns, variants)
    named = [spec for spec in (p1, p2, *others) if spec is not None]
    if len(named) == 1 and rules.players == 2 and not mirror:
        named.append(UNSEEN_FIRST)
    specs = seated_specs(catalog, named, rules.players)
    seating = tuple(spec.label for spec in specs)
    job = Job.of(catalog, specs, seed, rules, move_timeout)
    games = checked_games(1 + word(job.seed, 1) % _MOST_DRAWN_GAMES if games is None else games)
    paths = as_paths(out)
    check_transcript_paths(paths, job)

    def play(number: int) -> str:
        try:
            return "".join(
                transcript(engine.game(Matchup(rules, seating), number), engine.printout)
            )
        except Fault as fault:
            raise FaultError(
                "Fault: " + job.faulty_game(fault).message
            ) from fault.raised.exception()

    written = 0
    size = 0
    with (
        ReferenceEngine(job) as engine,
        _opened(paths) as files,
        contextlib.suppress(KeyboardInterrupt),
    ):
        for text in map(play, range(games)):
            for file in files:
                file.write(f"\n{text}" if written else text)
            written += 1
            size += len(text)
            if written == _SAMPLE_GAMES:
                _warn_if_large(size / written * games, notify)
            progress(written, games)
    if written < games:
        raise Interrupted(f"The first {written:,} games were written (seed {job.seed}).")
    return Simulation(games, job.seed, seating[0], seating[1] if rules.players > 1 else "")


def _warn_if_large(size: float, notify: Notify) -> None:
    if size > LARGE_BYTES:
        notify(
            f"Warning: this transcript will take about {size / 1e9:,.1f} GB. Ctrl-C stops it; "
            "`bench run --out games.parquet` keeps results in far less."
        )


@contextlib.contextmanager
def _opened(paths: list[Path]) -> Iterator[list[TextIO]]:
    if all(map(is_standard_output, paths)):
        yield [sys.stdout]
        return
    with contextlib.ExitStack() as stack:
        # Streams are finished last, so that a closed pipe costs no file.
        streams_first = sorted(paths, key=is_stream, reverse=True)
        temporaries = [stack.enter_context(replacing(path)) for path in streams_first]
        yield [stack.enter_context(path.open("w", encoding="utf-8")) for path in temporaries]
