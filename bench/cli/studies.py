"""The commands that measure strategies."""

from pathlib import Path
from typing import Annotated

import typer

import bench
from bench.cli import options as flags
from bench.cli.output import present

app = typer.Typer()


@app.command()
def run(
    specs: flags.Specs = None,
    games: Annotated[int, flags.count_option("Games for each pairing, like 100k.")] = 100_000,
    seed: flags.Seed = None,
    pairs: flags.Pairs = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
    against: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Every other spec meets only this one.")
    ] = None,
    mirror: Annotated[bool, typer.Option("--mirror", help="Add self-play.")] = False,
    self_play: Annotated[
        bool, typer.Option("--self-play", help="Each spec meets only itself.")
    ] = False,
    fixed_seats: Annotated[
        bool, typer.Option("--fixed-seats", help="The spec named first is always Player 1.")
    ] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Show exact values beside.")] = False,
    full: flags.Full = False,
    out: flags.Out = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the rows here, and resume from them.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")
    ] = None,
    threads: flags.Threads = None,
    engine: flags.Engine = "kernel",
) -> None:
    """Play every pairing, and report who wins."""
    present(bench.run, locals())


@app.command()
def compare(
    one: Annotated[str, flags.spec_argument("A", "A strategy.")],
    other: Annotated[str, flags.spec_argument("B", "Another.")],
    margin: Annotated[
        float, typer.Option(metavar="X", help="A score this near a half is no difference.")
    ] = 0.002,
    confidence: Annotated[float, typer.Option(metavar="X", help="Of the verdict.")] = 0.95,
    max_games: Annotated[int, flags.count_option("Give up after this many.")] = 100_000_000,
    seed: flags.Seed = None,
    pairs: flags.Pairs = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
    out: flags.Out = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
    threads: flags.Threads = None,
    engine: flags.Engine = "kernel",
) -> None:
    """Play two strategies until the better one is known."""
    present(bench.compare, locals())


@app.command()
def exact(
    specs: flags.Specs = None,
    pairs: Annotated[
        str, typer.Option(metavar="N", help="Pairs of cards, 1 to 128; or a range, like 2..40.")
    ] = "26",
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
) -> None:
    """Work out exact results, without simulation."""
    present(bench.exact, locals(), unit="seatings")


@app.command()
def verify(
    specs: flags.Specs = None,
    games: Annotated[int, flags.count_option("Games for each seating, mirrors included.")] = 20,
    seed: flags.Seed = None,
    pairs: Annotated[int, flags.whole_option("Pairs of cards on the table, 1 to 63.")] = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
    as_json: flags.Json = False,
) -> None:
    """Check the kernel against the reference engine."""
    present(bench.verify, locals())


@app.command()
def tournament(
    folder: Annotated[
        Path, flags.spec_argument("PATH", "The hand-ins: a folder, a zip, or one file.")
    ],
    specs: Annotated[
        list[str] | None, flags.spec_argument("[SPEC]...", "Further entrants, like memory.")
    ] = None,
    recall: Annotated[
        str | None, typer.Option(metavar="SETTINGS", help="For every entrant, like capacity=7.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Of CPU time, to load a file or play a game.")
    ] = 20,
    memory_limit: Annotated[int, typer.Option(metavar="MB", help="For each entry.")] = 2000,
    feedback: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a Markdown page for each file here.")
    ] = None,
    games: Annotated[int, flags.count_option("Games for each pairing.")] = 10_000,
    slow_games: Annotated[
        int | None,
        flags.count_option("The same, where an entrant runs as Python. Default: 2000."),
    ] = None,
    seed: flags.Seed = None,
    pairs: flags.Pairs = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
    full: flags.Full = False,
    out: flags.Out = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
    threads: flags.Threads = None,
    engine: flags.Engine = "kernel",
) -> None:
    """Rank a class's entries, leaving out broken ones."""
    present(bench.tournament, locals())
