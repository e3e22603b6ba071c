"""The commands that write and read games."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import bench
from bench.cli import options as flags
from bench.cli.output import present, progress_bar
from reports.notices import no_progress, to_stderr
from reports.wording import counted

app = typer.Typer()


@app.command()
def simulate(
    p1: Annotated[str, flags.spec_argument("[P1]", "Player 1. Default: memory.")] = "memory",
    p2: Annotated[
        str | None, flags.spec_argument("[P2]", "Player 2. Default: unseen-first.")
    ] = None,
    games: Annotated[int | None, flags.count_option("Default: 1 to 40, by the seed.")] = None,
    seed: flags.Seed = None,
    pairs: flags.Pairs = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
    mirror: Annotated[bool, typer.Option("--mirror", help="Allow self-play.")] = False,
    out: Annotated[str, typer.Option(metavar="FILE", help="- is standard output.")] = "games.txt",
) -> None:
    """Write whole games to a readable transcript."""
    with progress_bar() as progress:
        written = bench.simulate(
            p1,
            p2,
            games=games,
            seed=seed,
            pairs=pairs,
            match=match,
            extra_turn=not no_extra_turn,
            load=load or (),
            mirror=mirror,
            out=out,
            progress=no_progress if out == "-" and sys.stdout.isatty() else progress,
        )
    if out != "-":
        to_stderr(
            f"Wrote {counted(written.games, 'game')} of {written.p1} v {written.p2} to {out} "
            f"(seed {written.seed})."
        )


@app.command()
def replay(
    p1: Annotated[str, flags.spec_argument("P1", "Player 1.")],
    p2: Annotated[str, flags.spec_argument("P2", "Player 2.")],
    seed: Annotated[int, flags.whole_option("The seed of the run.")],
    game: Annotated[int, flags.count_option("The game's number in its seating, from 0.")] = 0,
    pairs: flags.Pairs = 26,
    match: flags.Match = "colour",
    no_extra_turn: flags.NoExtraTurn = False,
    load: flags.Load = None,
) -> None:
    """Print the transcript of any game of a run."""
    present(bench.replay, locals(), unit=None)


@app.command()
def analyze(
    files: Annotated[
        list[Path] | None,
        flags.spec_argument(
            "[FILE]...",
            "Transcripts, Parquet or CSV rows, folders, or - for standard input. "
            "Default: games.txt.",
        ),
    ] = None,
    pairs: Annotated[int | None, flags.whole_option("Count only tables of this size.")] = None,
    match: Annotated[
        str | None,
        typer.Option(
            metavar="RULE",
            help="Count only games by colour, or by rank; and read other programs' logs so.",
        ),
    ] = None,
    no_extra_turn: flags.NoExtraTurn = False,
    skip_bad: Annotated[
        bool, typer.Option("--skip-bad", help="Leave out illegal games, and list them.")
    ] = False,
    pool: Annotated[
        bool,
        typer.Option(
            "--pool", help="Count strategies of one name as one, though their code differs."
        ),
    ] = False,
    full: flags.Full = False,
    out: flags.Out = None,
    report: flags.Report = None,
    as_json: flags.Json = False,
) -> None:
    """Work out the statistics from transcripts or rows."""
    present(bench.analyze, {**locals(), "files": files or _default_input()})


def _default_input() -> str:
    if Path("/dev/stdin").is_fifo():
        to_stderr("Reading games.txt. To read standard input, write: bench analyze -")
    return "games.txt"
