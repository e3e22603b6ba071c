"""The commands that write and read games."""

import functools
import glob
import os
import sys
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
    variant_flag,
    whole,
)
from bench.cli.output import present, progress_bar
from bench.commands import function_of
from groundwork.notices import no_progress, to_stderr
from groundwork.rules import VARIANTS
from groundwork.wording import counted, listed

_CHOOSES_GAMES = "Count only games of this rule, and read other programs' logs so."

app = typer.Typer()


@command(
    app,
    argument(
        "specs",
        list[str],
        "[SPEC]...",
        "One for each seat. Default: memory, who meets unseen-first at a table of two.",
        default=None,
    ),
    count("games", "Default: 1 to 40, by the seed."),
    shared.SEED,
    *shared.SEATS_AND_TABLE,
    *shared.LOAD_AND_AGENTS,
    switch("mirror", "A lone spec meets itself."),
    option("out", list[str], "FILE", "- is standard output. May repeat.", ["games.txt"]),
)
def simulate(values: Values) -> None:
    """Write whole games to a readable transcript."""
    out = values["out"]
    specs = values.pop("specs", ())
    fills_the_screen = out == ["-"] and sys.stdout.isatty()
    with progress_bar() as progress:
        shown = no_progress if fills_the_screen else progress
        written = function_of("simulate")(*specs, **values, progress=shown)
    if saved := listed([path for path in out if path != "-"]):
        players = values["players"]
        who = f"{written.p1} v {written.p2}" if players == 2 else counted(players, "player")
        to_stderr(
            f"Wrote {counted(written.games, 'game')} of {who} to {saved} (seed {written.seed})."
        )


@command(
    app,
    argument(
        "specs",
        list[str],
        "SPEC...",
        "One for each seat, Player 1 first; or one for all; or a transcript.",
    ),
    whole("seed", "The seed of the run. A transcript needs none."),
    count("game", "The game's number in its seating or transcript, from 0.", 0),
    *shared.SEATS_AND_TABLE,
    *shared.LOAD_AND_AGENTS,
    option("expect", str, "RESULTS", "As a report prints them. Another game is refused."),
    files("report", "Also write the game as an .html page, to watch card by card."),
)
def replay(values: Values) -> None:
    """Show any game of a run, as a transcript or a page."""
    specs = values.pop("specs")
    present(functools.partial(function_of("replay"), *specs), values, unit=None)


@command(
    app,
    argument(
        "files",
        list[str],
        "[FILE]...",
        "Transcripts, Parquet or CSV rows, folders, or - for standard input. Default: games.txt.",
        default=None,
    ),
    whole("pairs", "Count only tables of this size."),
    *(variant_flag(variant, _CHOOSES_GAMES, None) for variant in VARIANTS),
    whole("players", "Count only games of so many players."),
    whole("columns", "Count only tables with rows of this width."),
    switch("skip_bad", "Leave out illegal games, and list them."),
    switch("pool", "Count strategies of one name as one, though they differ."),
    shared.FULL,
    shared.OUT,
    *shared.RESULT,
)
def analyze(values: Values) -> None:
    """Work out the statistics from transcripts or rows."""
    if "files" not in values and Path("/dev/stdin").is_fifo():
        to_stderr("Reading games.txt. To read standard input, write: bench analyze -")
    if "files" in values:
        values["files"] = [path for given in values["files"] for path in _matching(given)]
    present(function_of("analyze"), values)


@command(
    app,
    argument(
        "sources",
        list[str],
        "SOURCE...",
        "CSV or Parquet files of flips or guesses, transcripts, folders; or specs, to play alone.",
    ),
    option("map", list[str], "COLUMN=NAME", "A file's name for player, game, position or card."),
    whole("players", "How many share each game in a file of flips.", 1),
    count("games", "For each spec.", 200),
    shared.SEED,
    pairs("For specs, by default 26; and for games of flips that are cut short."),
    shared.COLUMNS,
    *shared.RULES,
    *shared.LOAD_AND_AGENTS,
    switch("skip_bad", "Leave out impossible games, and list them."),
    switch("pool", "Count strategies of one name as one, though they differ."),
    *shared.RESULT,
    *shared.MACHINE,
)
def fit(values: Values) -> None:
    """Estimate how much people or agents remember."""
    sources = [found for given in values.pop("sources") for found in _matching(given)]
    present(functools.partial(function_of("fit"), *sources), values)


def _matching(given: str) -> list[str]:
    """The files that a wildcard stands for. The shells of Windows leave that to the program."""
    found = [] if os.path.exists(given) else sorted(glob.glob(os.path.expanduser(given)))
    return found or [given]
