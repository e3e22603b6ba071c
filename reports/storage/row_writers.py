"""Stream rows into Parquet and CSV files, in bounded memory."""

import contextlib
import dataclasses
import queue
import threading
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from reports.labels import guard_formula
from reports.notices import Notify
from reports.rows import SCHEMA, Block, LoadedStrategies, parquet_metadata
from reports.storage.files import publish, temporary_beside, write_error

SPREADSHEET_ROWS = 1_048_575  # and one for the header
_ROW_GROUP = 131_072
WRITE_FAILURES = (OSError, pl.exceptions.PolarsError)


class ParquetWriter:
    """polars pulls rows from a source and cannot be pushed to, so its sink gets a thread."""

    def __init__(self, path: Path, strategies: LoadedStrategies) -> None:
        self.path, self._metadata = path, parquet_metadata(strategies)
        self._frames: queue.Queue[pl.DataFrame | None] = queue.Queue(maxsize=2)
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._sink, daemon=True)
        self._thread.start()

    def _sink(self) -> None:
        def source(*pushed_down: Any) -> Iterator[pl.DataFrame]:
            while (frame := self._frames.get()) is not None:
                yield frame

        try:
            self._save(register_io_source(source, schema=SCHEMA), self.path)
        except BaseException as error:
            self._failure = error

    def _save(self, rows: pl.LazyFrame, path: Path) -> None:
        rows.sink_parquet(
            path, compression_level=1, row_group_size=_ROW_GROUP, metadata=self._metadata
        )

    def _put(self, frame: pl.DataFrame | None) -> None:
        while self._thread.is_alive():
            with contextlib.suppress(queue.Full):
                return self._frames.put(frame, timeout=0.05)

    def write(self, block: Block) -> None:
        self._put(block.rows())
        if self._failure:
            raise self._failure

    def close(self) -> None:
        self._put(None)
        self._thread.join()
        with contextlib.suppress(queue.Full):  # frees the source, should the sink have failed
            self._frames.put_nowait(None)
        if self._failure:
            raise self._failure

    def copy_where(self, keep: pl.Expr, path: Path) -> None:
        self._save(pl.scan_parquet(self.path, glob=False).filter(keep), path)


class CsvWriter:
    def __init__(self, path: Path, strategies: LoadedStrategies) -> None:
        self.path, self._file = path, path.open("wb")
        self._file.write(",".join(SCHEMA).encode() + b"\n")
        self._file.flush()

    def write(self, block: Block) -> None:
        block = dataclasses.replace(block, p1=guard_formula(block.p1), p2=guard_formula(block.p2))
        block.rows().write_csv(self._file, include_header=False)

    def close(self) -> None:
        self._file.close()

    def copy_where(self, keep: pl.Expr, path: Path) -> None:
        pl.scan_csv(self.path, schema=SCHEMA, glob=False).filter(keep).sink_csv(path)


class RowFiles(contextlib.AbstractContextManager["RowFiles"]):
    """The files of --out. They keep temporary names until `commit`, and vanish without it."""

    def __init__(self, paths: list[Path], strategies: LoadedStrategies, notify: Notify) -> None:
        self._paths, self._strategies, self._notify = paths, strategies, notify
        self._writers: dict[Path, ParquetWriter | CsvWriter] = {}
        self._temporaries: list[Path] = []
        self._rows = 0

    @contextlib.contextmanager
    def _writing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except WRITE_FAILURES as error:
            raise write_error(path, error) from error

    def _temporary(self, path: Path) -> Path:
        self._temporaries.append(temporary_beside(path))
        return self._temporaries[-1]

    def write(self, block: Block) -> None:
        before, self._rows = self._rows, self._rows + block.frame.height
        for path in self._paths:
            is_csv = path.suffix.lower() == ".csv"
            with self._writing(path):
                if path not in self._writers:
                    kind = CsvWriter if is_csv else ParquetWriter
                    self._writers[path] = kind(self._temporary(path), self._strategies)
                self._writers[path].write(block)
            if is_csv and before <= SPREADSHEET_ROWS < self._rows:
                self._notify(
                    f"{path} is passing {SPREADSHEET_ROWS:,} rows, the most that a spreadsheet "
                    "opens. For a spreadsheet, save the summary with --report summary.csv."
                )

    def commit(self, without: Collection[tuple[str, str]] = ()) -> None:
        """Finish the files, leaving out the seatings in `without`, and give them their names."""
        keep = ~pl.concat_str("p1", "p2", separator=" ").is_in([" ".join(s) for s in without])
        finished = {}
        for path, writer in self._writers.items():
            with self._writing(path):
                writer.close()
                finished[path] = self._temporary(path) if without else writer.path
                if without:
                    writer.copy_where(keep, finished[path])
        for path, temporary in finished.items():
            with self._writing(path):
                publish(temporary, path)

    def __exit__(self, *exception: object) -> None:
        for writer in self._writers.values():
            with contextlib.suppress(*WRITE_FAILURES, KeyboardInterrupt):
                writer.close()
        for temporary in self._temporaries:
            temporary.unlink(missing_ok=True)
