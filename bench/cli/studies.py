"""The commands that measure strategies."""

from pathlib import Path

import typer

from bench.cli import options as shared
from bench.cli.declaring import (
    Values,
    argument,
    command,
    count,
    files,
    option,
    pairs,
    switch,
    whole,
)
from bench.cli.output import present
from bench.commands import function_of

app = typer.Typer()


@command(
    app,
    shared.SPECS,
    count("games", "Games for each lineup, like 100k.", 100_000),
    shared.SEED,
    shared.PLAYERS,
    shared.RANGE_OF_PAIRS,
    shared.COLUMNS,
    *shared.RULES,
    *shared.LOAD_AND_AGENTS,
    option("against", list[str], "SPEC", "The specs meet only copies of this. May repeat."),
    switch("mirror", "Add self-play."),
    switch("self_play", "Each spec meets only itself."),
    switch("fixed_seats", "The specs sit in the order named."),
    switch("exact", "Show exact values beside."),
    shared.FULL,
    shared.OUT,
    *shared.RESULT,
    option("checkpoint", Path, "DIR", "Keep the rows here, and resume from them."),
    switch("pool", "Resume though a strategy has changed, and count both as one."),
    option("scheduler", str, "ADDRESS", "Play on this Dask cluster."),
    *shared.MACHINE_WITH_GPU,
)
def run(values: Values) -> None:
    """Play every lineup of the specs, and report who wins."""
    present(function_of("run"), values)


@command(
    app,
    argument("one", str, "A", "A strategy."),
    argument("other", str, "B", "Another."),
    option("against", list[str], "SPEC", "Both meet this, on the same deals. May repeat."),
    option("margin", float, "X", "So small a difference is none. Default: 0.002; alone, 0.1."),
    option("confidence", float, "X", "Of the verdict.", 0.95),
    count("max_games", "Give up after this many.", 100_000_000),
    shared.SEED,
    *shared.SEATS_AND_TABLE,
    *shared.LOAD_AND_AGENTS,
    shared.OUT,
    *shared.RESULT,
    *shared.MACHINE_WITH_GPU,
)
def compare(values: Values) -> None:
    """Play two strategies until the better one is known."""
    present(function_of("compare"), values)


@command(
    app,
    argument("spec", str, "SPEC", "The strategy to explain."),
    option("against", str, "SPEC", "It takes the other seats. Default: memory; alone, nobody."),
    count("games", "Like 100k.", 100_000),
    shared.SEED,
    *shared.SEATS_AND_TABLE,
    *shared.LOAD_AND_AGENTS,
    switch("fixed_seats", "The strategy to explain is always Player 1."),
    switch("no_advice", "Skip the further games that try changes to it."),
    files("out", "Write a row for each guess: .parquet, .csv, or - for CSV on standard output."),
    *shared.RESULT,
    *shared.MACHINE,
)
def explain(values: Values) -> None:
    """Show why a strategy wins or loses, and what it could change."""
    present(function_of("explain"), values)


@command(
    app,
    shared.SPECS,
    whole("players", "1 or 2.", 2),
    shared.RANGE_OF_PAIRS,
    shared.COLUMNS,
    *shared.RULES,
    shared.LOAD,
    shared.AGENT,
    option("against", list[str], "SPEC", "The specs meet only this. May repeat."),
    switch("self_play", "Each spec meets only itself."),
    *shared.RESULT,
)
def exact(values: Values) -> None:
    """Work out exact results, without simulation."""
    present(function_of("exact"), values, unit="seatings")


@command(
    app,
    argument(
        "specs",
        list[str],
        "[SPEC|FILE]...",
        "Strategies; or row files, transcripts and checkpoints, to play a sample of them again. "
        "Default: the first four strategies, and all that are loaded.",
        default=None,
    ),
    count("games", "Games for each seating, mirrors included.", 20),
    shared.SEED,
    shared.PLAYERS,
    pairs("Pairs of cards on the table, 1 to 63.", 26),
    shared.COLUMNS,
    *shared.RULES,
    *shared.LOAD_AND_AGENTS,
    shared.JSON,
)
def verify(values: Values) -> None:
    """Check the kernel, or stored rows, on the reference engine."""
    present(function_of("verify"), values)


@command(
    app,
    argument("folder", Path, "PATH", "The hand-ins: a folder, a zip, or one file."),
    argument("specs", list[str], "[SPEC]...", "Further entrants, like memory.", default=None),
    option("recall", list[str], "SETTINGS", "For all but agents, like capacity=7. May repeat."),
    option("run", list[str], "SUFFIX=COMMAND", 'Enter programs, like .java="java {}". May repeat.'),
    option("timeout", float, "SECONDS", "Of CPU time, to load a file or play a game.", 20),
    option("memory_limit", int, "MB", "For each entry.", 2000),
    option("feedback", Path, "DIR", "Write each author a page and a game to watch here."),
    count("games", "Games for each pairing.", 10_000),
    count("slow_games", "The same with an agent or where Python runs an entrant. Default: 2000."),
    shared.SEED,
    *shared.TABLE_FOR_TWO,
    *shared.LOAD_AND_AGENTS,
    shared.FULL,
    shared.OUT,
    *shared.RESULT,
    *shared.MACHINE,
)
def tournament(values: Values) -> None:
    """Rank a class's entries, leaving out broken ones."""
    present(function_of("tournament"), values)
