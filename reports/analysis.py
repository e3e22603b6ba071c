"""Work out a summary from transcripts and row files alone."""

import shlex
from collections.abc import Iterator
from typing import Any

from reports.errors import BadFileError, UnrelatedFileError, WriteError
from reports.notices import Notify, Progress, no_progress, to_stderr
from reports.readers.inputs import Input, find_inputs, read_input
from reports.readers.ledger import Ledger
from reports.results import Summary
from reports.rows import Block
from reports.stats.tally import Tallies, Tally
from reports.storage.files import Outputs, Paths, as_paths, reason
from reports.storage.row_writers import RowFiles
from reports.wording import counted, listed


def analyze(
    files: Paths = "games.txt",
    *,
    pairs: int | None = None,
    out: Paths = (),
    report: Paths = (),
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
) -> Summary:
    """Summarise the games in transcripts, Parquet or CSV rows, folders, or `-` (standard input).

    Args:
        pairs: Count only games on a table of this size. Without it, all must have one size.
        out: Files to write the games to, as rows.
        report: Files to write the summary to.

    Raises:
        BadFileError: A file cannot be read, or holds something impossible.
    """
    paths = as_paths(files)
    inputs = find_inputs(paths, notify)
    out, report = Outputs.checked(
        out, report, [source.path for source in inputs if not source.in_folder]
    )
    # A folder may hold an earlier report of this name, so its files are checked as they are read.
    outputs = {path.resolve() for path in (*out, *report)}
    loaded: dict[str, Any] = {}
    tallies, seeds, size, games, left_out = Tallies(), set(), pairs, 0, 0
    with Ledger() as ledger, RowFiles(out, loaded, notify) as row_files:
        for block, where in _read_all(inputs, outputs, loaded, notify):
            size = block.pairs if size is None else size
            if block.pairs != size:
                if pairs is None:
                    raise BadFileError(
                        f"{where} {block.frame[0, 'place']}: a table of {block.pairs} pairs, after "
                        f"games with {size}. They cannot be averaged: choose one with --pairs."
                    )
                left_out += block.frame.height
                continue
            try:
                block = ledger.unseen(block, where)
            except OSError as error:
                raise WriteError(
                    f"Cannot keep track of repeated games in the temporary folder: "
                    f"{reason(error)}. Free some space there, or set TMPDIR."
                ) from error
            if block.frame.height:
                tallies.add(block.p1, block.p2, Tally.of(block))
                seeds.add(block.seed)
                row_files.write(block)
                progress(games := games + block.frame.height, None)
        if size is None or not tallies:
            wanted = "" if pairs is None else f" with {counted(pairs, 'pair')}"
            names = listed([Input(path).name for path in paths] or ["an empty list of files"])
            raise BadFileError(f"There are no games{wanted} in {names}.")
        row_files.commit()
    if ledger.repeats:
        notify(f"Left out {counted(ledger.repeats, 'duplicate')}: a game read twice counts once.")
    if left_out:
        notify(f"Left out {counted(left_out, 'game')} on tables of other sizes.")
    words = ["bench", "analyze", *map(str, paths), *(["--pairs", str(pairs)] if pairs else [])]
    summary = Summary(
        tallies,
        size,
        seed=seeds.pop() if len(seeds) == 1 else None,
        command=shlex.join(words),
        loaded=loaded,
        load_flags=dict.fromkeys(loaded, "--load FILE.py"),
    )
    summary.write(report)
    return summary


def _read_all(
    inputs: list[Input], outputs: set[Any], loaded: dict[str, Any], notify: Notify
) -> Iterator[tuple[Block, str]]:
    for source in inputs:
        try:
            for block_and_place in read_input(source, loaded, notify):
                if source.path.resolve() in outputs:
                    raise BadFileError(
                        f"{source.path} is an input too, and would be lost. Write to another name."
                    )
                yield block_and_place
        except UnrelatedFileError as error:
            if not source.in_folder:
                raise
            notify(f"Skipped: {str(error).partition('. ')[0].rstrip('.')}.")
