"""The files of --out."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from groundwork.command_lines import provenance
from groundwork.messages import Option
from groundwork.notices import Notify
from groundwork.rules import Matchup
from reports.errors import WriteError
from reports.forks import check_not_forked
from reports.rows import Block, LoadedStrategies, RowSource
from reports.storage.files import KeptError, Pending, suffix_of, write_error

if TYPE_CHECKING:
    from reports.guesses import GuessBlock
    from reports.storage.row_formats import Writer

SPREADSHEET_ROWS = 1_048_575  # and one for the header


class RowFiles(contextlib.ExitStack):
    """The files given to --out. They keep temporary names until `commit`, and vanish without it."""

    def __init__(
        self, paths: list[Path], strategies: LoadedStrategies, command: str, notify: Notify
    ) -> None:
        super().__init__()
        self._paths = paths
        self._strategies = strategies
        self._command = command
        self._notify = notify
        self._writers: dict[Path, tuple[Writer, Pending]] = {}
        self._rows = 0
        if paths:
            check_not_forked()
            from reports.storage import row_formats  # a run without rows never imports polars

            self._formats = row_formats

    @contextlib.contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (WriteError, BrokenPipeError):
            raise
        except self._formats.WRITE_FAILURES as error:
            raise write_error(path, error) from error

    def _open(self, path: Path, first: Block | GuessBlock) -> None:
        formats = self._formats
        writer_class = formats.CsvWriter if suffix_of(path) == ".csv" else formats.ParquetWriter
        pending = self.enter_context(Pending(path))
        source = RowSource(self._strategies, provenance(self._command, {"out": str(path)}))
        writer = writer_class(pending.temporary, source, formats.RowKind.of(first))
        self._writers[path] = writer, pending
        self.callback(self._abandon, writer)

    def _abandon(self, writer: Writer) -> None:
        with contextlib.suppress(*self._formats.WRITE_FAILURES, ValueError, KeyboardInterrupt):
            writer.close()

    def write(self, block: Block | GuessBlock) -> None:
        before = self._rows
        self._rows = self._rows + block.height
        for path in self._paths:
            with self._writing(path):
                if path not in self._writers:
                    self._open(path, block)
                self._writers[path][0].write(block)
            if path.suffix.lower() == ".csv" and before <= SPREADSHEET_ROWS < self._rows:
                self._notify(
                    f"{path} is passing {SPREADSHEET_ROWS:,} rows, the most that a spreadsheet "
                    "opens. For a spreadsheet, save the summary with "
                    + Option("report", "summary.csv")
                    + "."
                )

    def commit(self, without: Collection[Matchup] = ()) -> list[str]:
        """Finish the files, leaving out the matchups in `without`, and give them their names.

        Returns a message for each that is whole, but could not be given its name.
        """
        finished = []
        problems = []
        for path, (writer, pending) in self._writers.items():
            with self._writing(path):
                writer.close()
                finished.append(self.enter_context(Pending(path)) if without else pending)
                if without:
                    writer.copy_without(without, pending.temporary, finished[-1].temporary)
        for pending in finished:
            try:
                with self._writing(pending.path), contextlib.suppress(BrokenPipeError):
                    pending.publish()
            except KeptError as error:
                problems.append(str(error))
        return problems
