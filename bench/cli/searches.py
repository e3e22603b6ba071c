"""The commands that find and list strategies."""

from pathlib import Path
from typing import Annotated

import typer

import bench
from bench.cli import options as flags
from bench.cli.output import present

app = typer.Typer()


@app.command()
def strategies(
    load: flags.Load = None,
    new: Annotated[
        Path | None, typer.Option(metavar="FILE.py", help="Write a strategy file to start from.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """List the strategies, or start one of your own."""
    present(bench.strategies, locals(), unit=None)


@app.command()
def best_reply(
    spec: Annotated[str, flags.spec_argument("SPEC", "The opponent.")],
    save: Annotated[
        Path | None, typer.Option(metavar="FILE.py", help="Write the reply as a strategy file.")
    ] = None,
    pairs: flags.Pairs = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
) -> None:
    """Solve for the strategy that beats another by most."""
    present(bench.best_reply, locals(), unit="positions")


@app.command()
def tune(
    spec: Annotated[str, flags.spec_argument("SPEC", "With ranges, like mine:risk=0..1,k=0..7.")],
    against: Annotated[
        list[str],
        typer.Option(metavar="SPEC", help="The opponent. May repeat, for the mean score."),
    ],
    budget: Annotated[int, flags.count_option("Games to spend.")] = 20_000_000,
    seed: flags.Seed = None,
    pairs: flags.Pairs = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
    threads: flags.Threads = None,
    engine: flags.Engine = "kernel",
) -> None:
    """Search a strategy's parameters for the best score."""
    present(bench.tune, locals())
