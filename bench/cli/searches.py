"""The commands that find and list strategies."""

from pathlib import Path

import typer

from bench.cli import options as shared
from bench.cli.declaring import Values, argument, command, count, keyword, option, switch, whole
from bench.cli.output import present
from bench.commands import function_of

app = typer.Typer()


@command(
    app,
    shared.LOAD,
    option("new", Path, "FILE.py", "Write a strategy file to start from."),
    shared.JSON,
)
def strategies(values: Values) -> None:
    """List the strategies, or start one of your own."""
    present(function_of("strategies"), values, unit=None)


@command(
    app,
    argument("spec", str, "SPEC", "The opponent."),
    option(
        "recall",
        list[str],
        "SETTINGS",
        "The reply's, like capacity=7 or perfect. May repeat. Default: SPEC's.",
    ),
    switch("learn", "Learn the reply from games, even where there is an exact one."),
    count("budget", "The most games for a learned reply.", 5_000_000),
    shared.SEED,
    option("save", list[Path], "FILE.py", "Write the reply as a strategy file. May repeat."),
    *shared.TABLE_FOR_TWO,
    shared.LOAD,
    *shared.RESULT,
    *shared.MACHINE,
)
def best_reply(values: Values) -> None:
    """Solve for, or learn, the strategy that beats another by most."""
    present(function_of("best_reply"), values, unit="steps")


@command(
    app,
    whole("capacity", "Cards that each player remembers. Default: all."),
    keyword("goal", "--for", "GOAL", "win, or margin: own matches less the opponent's.", "win"),
    option("at", str, "POSITION", "Each move's value there, like left=8,singles=5,lead=0."),
    option("save", list[Path], "FILE.py", "Write that play as a strategy file. May repeat."),
    *shared.TABLE_FOR_TWO,
    *shared.RESULT,
)
def solve(values: Values) -> None:
    """Work out the best move in every position."""
    present(function_of("solve"), values, unit=None)


@command(
    app,
    argument("spec", str, "SPEC", "With ranges, like mine:risk=0..1,k=0..7."),
    option("against", list[str], "SPEC", "The opponent. May repeat, for the mean score."),
    count("budget", "Games to spend.", 20_000_000),
    shared.SEED,
    *shared.SEATS_AND_TABLE,
    shared.LOAD,
    *shared.RESULT,
    *shared.MACHINE_WITH_GPU,
)
def tune(values: Values) -> None:
    """Search for the best values of a strategy's parameters."""
    present(function_of("tune"), values)
