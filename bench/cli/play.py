"""The commands for the table games."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from bench.cli import options as flags
from bench.game.limits import checked_seed
from bench.table_games.letters import deal_letters, play_letters
from bench.table_games.prompts import Quit
from bench.table_games.solitaire import DEFAULT_SEED, play_solitaire
from reports.notices import to_stderr

app = typer.Typer()
play = typer.Typer(help="Play solitaire, letters or cards in the terminal.")
app.add_typer(play, name="play")

Size = Annotated[int, flags.whole_option("Cards along each side of the grid: 2, 4 or 6.")]
DealSeed = Annotated[int | None, flags.whole_option("Repeats a deal. Default: a new one, printed.")]


@contextlib.contextmanager
def _until_quit(farewell: str = "") -> Iterator[None]:
    try:
        yield
    except Quit:
        print(f"Left before the end.{farewell}")


@play.callback(invoke_without_command=True)
def _games(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())


@play.command()
def solitaire(
    pairs: Annotated[int | None, flags.whole_option("1 to 1,000. Default: ask.")] = None,
    seed: Annotated[int, flags.whole_option("Decides the layout.")] = DEFAULT_SEED,
) -> None:
    """Find the pairs in a row of numbers, alone."""
    with _until_quit():
        play_solitaire(pairs, seed)


@play.command()
def letters(size: Size = 4, seed: DealSeed = None) -> None:
    """A grid of letters, for two people."""
    with _until_quit():
        play_letters(size, seed)


@play.command()
def cards(
    against: Annotated[
        str, typer.Option(metavar="SPEC", help="Your opponent.")
    ] = "memory:capacity=7",
    pairs: flags.Pairs = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    seed: DealSeed = None,
    load: flags.Load = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the finished game's transcript.")
    ] = None,
) -> None:
    """The 52-card game, against a strategy."""
    from bench.table_games.cards import play_cards

    with _until_quit(f" Only a finished game is saved to {out}." if out else ""):
        play_cards(
            against,
            pairs=pairs,
            match=match,
            extra_turn=not no_extra_turn,
            seed=seed,
            load=load or (),
            out=out,
        )


@app.command()
def deal(
    size: Size = 4,
    seed: DealSeed = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only the grid.")] = False,
) -> None:
    """Deal the letter game, and show it face up."""
    used_seed = checked_seed(seed)
    grid = deal_letters(size, used_seed, show=None if quiet else print)
    if not quiet:
        print()
    print("\n".join(" ".join(row) for row in grid), flush=True)
    if seed is None:
        to_stderr(f"To repeat this deal, add --seed {used_seed}")
