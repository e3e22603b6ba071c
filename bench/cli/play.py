"""The commands for the table games."""

import contextlib
from collections.abc import Iterator

import typer

from bench.cli import options as shared
from bench.cli.declaring import Values, command, files, option, switch, whole
from bench.game.limits import checked_seed
from bench.table_games.letters import deal_letters, play_letters
from bench.table_games.prompts import Quit
from bench.table_games.solitaire import DEFAULT_SEED, play_solitaire
from groundwork.notices import to_stderr
from groundwork.wording import listed

app = typer.Typer()
play = typer.Typer(help="Play solitaire, letters or cards in the terminal.")
app.add_typer(play, name="play")

_SIZE = whole("size", "Cards along each side of the grid: 2, 4 or 6.", 4)
_SEED = whole("seed", "Repeats a deal. Default: a new one, printed.")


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


@command(
    play,
    whole("pairs", "1 to 1,000. Default: ask."),
    whole("seed", "Decides the layout.", DEFAULT_SEED),
)
def solitaire(values: Values) -> None:
    """Find the pairs in a row of numbers, alone."""
    with _until_quit():
        play_solitaire(values.get("pairs"), values["seed"])


@command(play, _SIZE, _SEED)
def letters(values: Values) -> None:
    """A grid of letters, for two people."""
    with _until_quit():
        play_letters(values["size"], values.get("seed"))


@command(
    play,
    option("against", str, "SPEC", "Your opponent.", "memory:capacity=7"),
    *shared.TABLE_FOR_TWO,
    _SEED,
    shared.LOAD,
    files("out", "Save the finished game's transcript."),
    files("report", "Save it as an .html page, to watch card by card."),
)
def cards(values: Values) -> None:
    """The 52-card game, against a strategy."""
    from bench.table_games.cards import play_cards

    out = listed([str(path) for flag in ("out", "report") for path in values.get(flag, ())])
    with _until_quit(f" Only a finished game is saved to {out}." if out else ""):
        play_cards(**values)


@command(app, _SIZE, _SEED, switch("quiet", "Print only the grid."))
def deal(values: Values) -> None:
    """Deal the letter game, and show it face up."""
    seed = checked_seed(values.get("seed"))
    decks: list[str] = []
    grid = deal_letters(values["size"], seed, show=decks.append)
    if not values.get("quiet"):
        print("The deck before each draw. A draw that hits a gap is tried again:")
        print(*decks, sep="\n")
        print("\nThe grid, filled row by row in the order drawn:")
    print("\n".join(" ".join(row) for row in grid), flush=True)
    if "seed" not in values:
        to_stderr(f"To repeat this deal, add --seed {seed}")
