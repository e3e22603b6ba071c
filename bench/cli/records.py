"""The commands that write and read games."""

import sys
from pathlib import Path

import typer

import bench
from bench.cli import options as shared
from bench.cli.declaring import REQUIRED, Values, argument, command, count, option, switch, whole
from bench.cli.output import present, progress_bar
from reports.notices import no_progress, to_stderr
from reports.wording import counted

app = typer.Typer()


@command(
    app,
    argument("p1", str, "[P1]", "Player 1. Default: memory.", default=None),
    argument("p2", str, "[P2]", "Player 2. Default: unseen-first.", default=None),
    count("games", "Default: 1 to 40, by the seed."),
    shared.SEED,
    *shared.TABLE,
    shared.LOAD,
    switch("mirror", "Allow self-play."),
    option("out", str, "FILE", "- is standard output.", "games.txt"),
)
def simulate(values: Values) -> None:
    """Write whole games to a readable transcript."""
    out = values["out"]
    fills_the_screen = out == "-" and sys.stdout.isatty()
    with progress_bar() as progress:
        written = bench.simulate(**values, progress=no_progress if fills_the_screen else progress)
    if out != "-":
        to_stderr(
            f"Wrote {counted(written.games, 'game')} of {written.p1} v {written.p2} to {out} "
            f"(seed {written.seed})."
        )


@command(
    app,
    argument("p1", str, "P1", "Player 1."),
    argument("p2", str, "P2", "Player 2."),
    whole("seed", "The seed of the run.", REQUIRED),
    count("game", "The game's number in its seating, from 0.", 0),
    *shared.TABLE,
    shared.LOAD,
)
def replay(values: Values) -> None:
    """Print the transcript of any game of a run."""
    present(bench.replay, values, unit=None)


@command(
    app,
    argument(
        "files",
        list[Path],
        "[FILE]...",
        "Transcripts, Parquet or CSV rows, folders, or - for standard input. Default: games.txt.",
        default=None,
    ),
    whole("pairs", "Count only tables of this size."),
    option(
        "match",
        str,
        "RULE",
        "Count only games by colour, or by rank; and read other programs' logs so.",
    ),
    shared.NO_EXTRA_TURN,
    whole("players", "Count only games of so many players."),
    whole("columns", "Count only tables with rows of this width."),
    switch("skip_bad", "Leave out illegal games, and list them."),
    switch("pool", "Count strategies of one name as one, though their code differs."),
    shared.FULL,
    shared.OUT,
    *shared.RESULT,
)
def analyze(values: Values) -> None:
    """Work out the statistics from transcripts or rows."""
    if "files" not in values and Path("/dev/stdin").is_fifo():
        to_stderr("Reading games.txt. To read standard input, write: bench analyze -")
    present(bench.analyze, values)
