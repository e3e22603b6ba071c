"""The commands that measure strategies."""

import json
from pathlib import Path
from typing import Annotated

import typer

import bench
from bench.cli import options as flags
from bench.cli.output import present
from reports.wording import wrap
from strategies import Catalog, Strategy

app = typer.Typer()


@app.command()
def run(
    specs: flags.Specs = None,
    games: Annotated[int, flags.count_option("Games for each pairing, like 100k.")] = 100_000,
    seed: flags.Seed = None,
    pairs: flags.Pairs = 26,
    load: flags.Load = None,
    against: Annotated[
        str | None, typer.Option(metavar="SPEC", help="Every other spec meets only this one.")
    ] = None,
    mirror: Annotated[bool, typer.Option("--mirror", help="Add self-play.")] = False,
    fixed_seats: Annotated[
        bool, typer.Option("--fixed-seats", help="The spec named first is always Player 1.")
    ] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Show exact values beside.")] = False,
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
    present(
        lambda progress: bench.run(
            specs,
            games=games,
            seed=seed,
            pairs=pairs,
            load=load or (),
            against=against,
            mirror=mirror,
            fixed_seats=fixed_seats,
            exact=exact,
            out=out or (),
            report=report or (),
            checkpoint=checkpoint,
            scheduler=scheduler,
            threads=threads,
            engine=engine,
            progress=progress,
        ),
        as_json,
    )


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
    load: flags.Load = None,
    out: flags.Out = None,
    report: flags.FlatReport = None,
    as_json: flags.Json = False,
    threads: flags.Threads = None,
    engine: flags.Engine = "kernel",
) -> None:
    """Play two strategies until the better one is known."""
    present(
        lambda progress: bench.compare(
            one,
            other,
            margin=margin,
            confidence=confidence,
            max_games=max_games,
            seed=seed,
            pairs=pairs,
            load=load or (),
            out=out or (),
            report=report or (),
            threads=threads,
            engine=engine,
            progress=progress,
        ),
        as_json,
    )


@app.command()
def exact(
    specs: flags.Specs = None,
    pairs: flags.Pairs = 26,
    load: flags.Load = None,
    report: flags.FlatReport = None,
    as_json: flags.Json = False,
) -> None:
    """Work out exact results, without simulation."""
    present(
        lambda progress: bench.exact(
            specs, pairs=pairs, load=load or (), report=report or (), progress=progress
        ),
        as_json,
        unit="seatings",
    )


@app.command()
def verify(
    specs: flags.Specs = None,
    games: Annotated[int, flags.count_option("Games for each seating, mirrors included.")] = 20,
    seed: flags.Seed = None,
    pairs: Annotated[int, flags.whole_option("Pairs of cards on the table, 1 to 31.")] = 26,
    load: flags.Load = None,
    as_json: flags.Json = False,
) -> None:
    """Check the kernel against the reference engine."""
    present(
        lambda progress: bench.verify(
            specs, games=games, seed=seed, pairs=pairs, load=load or (), progress=progress
        ),
        as_json,
    )


@app.command()
def strategies(load: flags.Load = None, as_json: flags.Json = False) -> None:
    """List the strategies and their parameters."""
    catalog = Catalog(load or ())

    def about(strategy: Strategy) -> str:
        return str(strategy.description or f"From {catalog.files[strategy.name]}.")

    if as_json:
        listing = [
            {"name": strategy.name, "params": strategy.params, "description": about(strategy)}
            for strategy in catalog.strategies.values()
        ]
        return print(json.dumps({"strategies": listing}, indent=2))
    for strategy in catalog.strategies.values():
        defaults = ", ".join(f"{key}={value}" for key, value in strategy.params.items())
        print(strategy.name + (f"  (parameters: {defaults})" if defaults else ""))
        print(wrap(about(strategy), "    "))
    print(
        "\nEvery strategy also takes these, as in memory:capacity=7,forget=0.05\n"
        "    capacity=K  remember only the K newest cards (default: all)\n"
        "    forget=P    lose each card with chance P after every guess (default: 0)"
    )
