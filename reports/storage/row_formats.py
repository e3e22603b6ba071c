"""Stream rows into Parquet and CSV, in bounded memory."""

import contextlib
import functools
import io
import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from polars.io.plugins import register_io_source

from groundwork.labels import as_cell
from groundwork.rules import Matchup, Rules
from reports.columns import STATISTICS, format_for, seat_keys
from reports.guesses import GuessBlock
from reports.rows import Block, RowSource
from reports.storage import guess_rows
from reports.storage.schema import AsText, full_rows, parquet_metadata, schema_of

WRITE_FAILURES = (OSError, pl.exceptions.PolarsError)
_ROW_GROUP = 131_072
_ROWS_AT_ONCE = 16_384
_BLOCKS_AT_ONCE = 1024
_FORMATTING_THREADS = 2
_ENCODED_TEXT = pl.Categorical(pl.Categories("concentration-bench"))


class RowKind(NamedTuple):
    """Rows of games, or of guesses."""

    rules: Rules
    format: int
    schema: pl.Schema
    frames: Callable[[Sequence[Any], AsText], Iterable[pl.DataFrame]]
    """The rows of some blocks."""

    @classmethod
    def of_games(cls, rules: Rules, statistics: Collection[str] = STATISTICS) -> "RowKind":
        file_format = format_for(rules, statistics)
        schema = schema_of(rules.players, file_format)
        return cls(
            rules, file_format, schema, lambda blocks, as_text: [full_rows(blocks, schema, as_text)]
        )

    @classmethod
    def of(cls, block: Block | GuessBlock) -> "RowKind":
        rules = block.rules
        if isinstance(block, Block):
            return cls.of_games(rules, block.results.arrays)
        file_format = guess_rows.format_of_guesses(rules)
        return cls(rules, file_format, guess_rows.schema_for(rules), guess_rows.frames)


class Writer:
    """A writer of rows to one file.

    Small blocks wait for one another, since polars' cost is by the frame.
    """

    def __init__(self, file: Path, source: RowSource, kind: RowKind) -> None:
        self._file = file
        self._source = source
        self._rules = kind.rules
        self._format = kind.format
        self._schema = kind.schema
        self._frames_of = kind.frames
        self._waiting = list[Block | GuessBlock]()
        self._rows = 0

    def write(self, block: Block | GuessBlock) -> None:
        self._waiting.append(block)
        self._rows += block.height
        if self._rows >= _ROWS_AT_ONCE or len(self._waiting) >= _BLOCKS_AT_ONCE:
            self._flush()

    def _flush(self) -> None:
        blocks = self._waiting
        self._waiting = []
        self._rows = 0
        if blocks:
            self._write(blocks)

    def _write(self, blocks: list[Block | GuessBlock]) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self._flush()

    def copy_without(self, matchups: Collection[Matchup], source: Path, path: Path) -> None:
        raise NotImplementedError

    def _not_among(self, matchups: Collection[Matchup]) -> pl.Expr:
        table = [name for name in self._rules.figures if name in self._schema]
        keys = [
            " ".join([*(str(rules.figures[name]) for name in table), *seating])
            for rules, seating in matchups
        ]
        return ~pl.concat_str(*table, *seat_keys(self._rules.players), separator=" ").is_in(keys)


def _as_categories(texts: Sequence[str]) -> pl.Series:
    return pl.Series(texts, dtype=_ENCODED_TEXT)


def _schema_metadata(schema: pl.Schema) -> dict[str, str]:
    """What a Parquet file of that schema records of it."""
    empty = io.BytesIO()
    pl.DataFrame(schema=schema).write_parquet(empty)
    empty.seek(0)
    return pl.read_parquet_metadata(empty)


class ParquetWriter(Writer):
    """A writer of rows to a Parquet file.

    polars pulls rows from a source and cannot be pushed to, so its sink gets a thread. It is given
    text as categories, which saves it finding them; the file's schema says that they are strings.
    """

    def __init__(self, file: Path, source: RowSource, kind: RowKind) -> None:
        super().__init__(file, source, kind)
        self._frames: queue.Queue[pl.DataFrame | None] = queue.Queue(maxsize=2)
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._sink, daemon=True)
        self._thread.start()

    def _sink(self) -> None:
        def source(*pushed_down: Any) -> Iterator[pl.DataFrame]:
            while (frame := self._frames.get()) is not None:
                yield frame

        try:
            schema = {
                name: _ENCODED_TEXT if dtype == pl.String else dtype
                for name, dtype in self._schema.items()
            }
            self._save(register_io_source(source, schema=schema), self._file)
        except BaseException as error:
            self._failure = error

    def _save(self, rows: pl.LazyFrame, file: Path) -> None:
        # An analysis learns of more strategies as it reads, so the metadata is made last.
        rows.sink_parquet(
            file,
            compression_level=1,
            row_group_size=_ROW_GROUP,
            metadata=lambda _: (
                _schema_metadata(self._schema) | parquet_metadata(self._source, self._format)
            ),
        )

    def _put(self, frame: pl.DataFrame | None) -> None:
        while self._thread.is_alive():
            with contextlib.suppress(queue.Full):
                return self._frames.put(frame, timeout=0.05)

    def _write(self, blocks: list[Block | GuessBlock]) -> None:
        for frame in self._frames_of(blocks, _as_categories):
            self._put(frame)
            if self._failure:
                raise self._failure

    def close(self) -> None:
        try:
            self._flush()
        finally:
            self._put(None)
            self._thread.join()
            with contextlib.suppress(queue.Full):  # frees the source, should the sink have failed
                self._frames.put_nowait(None)
        if self._failure:
            raise self._failure

    def copy_without(self, matchups: Collection[Matchup], source: Path, path: Path) -> None:
        self._save(pl.scan_parquet(source, glob=False).filter(self._not_among(matchups)), path)


@functools.lru_cache(maxsize=4096)
def _quoted_cell(text: str) -> str:
    return pl.DataFrame([[as_cell(text)]]).write_csv(include_header=False).removesuffix("\n")


def _as_cells(texts: Sequence[str]) -> pl.Series:
    return pl.Series(list(map(_quoted_cell, texts)))


def _as_lines(frame: pl.DataFrame, is_of_one_matchup: bool) -> io.BytesIO:
    """Its text is quoted already. So the cells before `game`, if they never change, can be one."""
    options: dict[str, Any] = {"include_header": False, "quote_style": "never"}
    if is_of_one_matchup:
        constant = frame.columns[: frame.get_column_index("game")]
        start = frame.head(1).select(constant).write_csv(**options).removesuffix("\n")
        frame = frame.drop(constant).insert_column(
            0, pl.Series([start]).new_from_index(0, len(frame))
        )
    frame.write_csv(lines := io.BytesIO(), **options)
    return lines


class CsvWriter(Writer):
    """Other threads make the lines, while the caller's writes them."""

    def __init__(self, file: Path, source: RowSource, kind: RowKind) -> None:
        super().__init__(file, source, kind)
        self._threads = ThreadPoolExecutor(_FORMATTING_THREADS)
        self._unwritten = deque[Future[io.BytesIO]]()
        self._opened = file.open("wb")
        self._opened.write(",".join(self._schema).encode() + b"\n")
        self._opened.flush()

    def _write(self, blocks: list[Block | GuessBlock]) -> None:
        is_of_one_matchup = len({(block.seed, block.rules, block.seating) for block in blocks}) == 1
        for frame in self._frames_of(blocks, _as_cells):
            self._unwritten.append(self._threads.submit(_as_lines, frame, is_of_one_matchup))
            self._catch_up(leaving=_FORMATTING_THREADS)

    def _catch_up(self, leaving: int) -> None:
        while len(self._unwritten) > leaving:
            self._opened.write(self._unwritten.popleft().result().getbuffer())
        if hasattr(os, "posix_fadvise"):  # the disk starts now, and the same memory serves again
            os.posix_fadvise(self._opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def close(self) -> None:
        with contextlib.closing(self._opened), self._threads:
            self._flush()
            self._catch_up(leaving=0)

    def copy_without(self, matchups: Collection[Matchup], source: Path, path: Path) -> None:
        rows = pl.scan_csv(source, schema=self._schema, glob=False)
        rows.filter(self._not_among(matchups)).sink_csv(path)
