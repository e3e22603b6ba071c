"""Find the files to analyse, and choose each one's reader by its content."""

import contextlib
import itertools
import shutil
import sys
import tempfile
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

from groundwork.messages import Option
from groundwork.notices import Notify
from reports.errors import BadFileError, UnrelatedFileError
from reports.readers import csv_rows
from reports.readers.checks import COLUMN_NAMES, column_name
from reports.readers.csv_cells import CsvHeader, IsHeader, find_header
from reports.readers.logs import read_log, refuse_if_long_and_unrelated
from reports.readers.parquet_rows import loaded_strategies, read_parquet
from reports.readers.reading import Reading
from reports.readers.text import HEAD_BYTES, as_utf8, open_text
from reports.rows import Block, LoadedStrategies
from reports.storage.files import reason
from reports.storage.manifest import ROWS, Manifest

STANDARD_INPUT = Path("-")
_TITLE_LINES = 50


class Input(NamedTuple):
    path: Path
    in_folder: bool = False
    manifest: Manifest | None = None
    """That of the checkpoint of which it is a part."""

    @property
    def origin(self) -> str:
        """The checkpoint or the partitioned table of which it is a part; or else its own name."""
        if self.manifest:
            return str(self.path.parent.parent)
        whole = self.path
        while "=" in whole.parent.name:
            whole = whole.parent
        return self.name if whole == self.path else str(whole.parent)

    @property
    def name(self) -> str:
        return "standard input" if self.path == STANDARD_INPUT else str(self.path)

    @property
    def is_plain_file(self) -> bool:
        return self.path != STANDARD_INPUT and self.path.is_file()


def find_inputs(paths: list[Path], notify: Notify) -> list[Input]:
    inputs = []
    for path in paths:
        try:
            if path != STANDARD_INPUT and path.is_dir():
                inputs += _in_folder(path, notify)
            elif path == STANDARD_INPUT or path.exists():
                inputs.append(Input(path))
            else:
                raise BadFileError(
                    f"{path} does not exist. Check the name, or write games with `bench simulate`."
                )
        except OSError as error:
            raise BadFileError(f"Cannot read {path}: {reason(error)}.") from None
    return inputs


def _in_folder(folder: Path, notify: Notify) -> list[Input]:
    if manifest := Manifest.read(folder):
        return _in_checkpoint(folder, manifest, notify)
    inputs = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "_metadata", "_common_metadata", "_SUCCESS")):
            continue
        if path.is_file():
            inputs.append(Input(path, in_folder=True))
        elif path.is_dir() and not path.is_symlink():
            inputs += _in_folder(path, notify)
    return inputs


def _in_checkpoint(folder: Path, manifest: Manifest, notify: Notify) -> list[Input]:
    whole = [name for name in manifest.parts if manifest.is_whole(folder, name)]
    if lost := sorted(set(manifest.parts) - set(whole)):
        notify(
            f"Warning: damaged or missing in {folder / ROWS}, and left out: {', '.join(lost)}. "
            "The run's own command plays those games again."
        )
    if manifest.dropped:
        notify(f"Pairings in {folder} that had a fault are left out.")
    return [Input(folder / ROWS / name, manifest=manifest) for name in whole]


class Found(NamedTuple):
    block: Block
    origin: str
    where: str
    """The words that go before a row's place in a message."""
    strategies: LoadedStrategies
    """What its file says of loaded strategies."""
    record_of: str
    """That file, or its checkpoint."""


def read_inputs(inputs: list[Input], outputs: list[Path], reading: Reading) -> Iterator[Found]:
    """The blocks of all the inputs.

    A folder may hold an earlier report of the same name, so its files are checked as read.
    """
    for source in inputs:
        written = str(source.path) != "-" and source.path.resolve() in map(Path.resolve, outputs)
        try:
            for found in read_input(source, reading):
                if written:
                    raise BadFileError(
                        f"{source.path} is an input too, and would be lost. Write to another name."
                    )
                yield found
        except UnrelatedFileError as error:
            if not source.in_folder:
                raise
            reading.notify(f"Skipped: {error.cause}")


def read_input(source: Input, reading: Reading) -> Iterator[Found]:
    name = source.name
    keys = _partition_keys(source.path)
    with opened(source, csv_rows.is_header) as file:
        strategies: LoadedStrategies = {}
        where = f"{name}, line"
        if isinstance(file, Path):
            strategies = loaded_strategies(file, name)
            where = f"{name}, row"
            blocks = read_parquet(file, name, keys, reading)
        elif isinstance(file, CsvFile):
            blocks = csv_rows.read_csv(file.content, name, file.header, keys, reading)
        else:
            blocks = read_log(file, name, reading)
        manifest = source.manifest
        dropped = manifest.dropped if manifest else set()
        origin = source.origin
        for block in blocks:
            if manifest is None:
                yield Found(block, origin, where, strategies, name)
            elif block.matchup not in dropped:
                yield Found(block, origin, where, manifest.strategies, origin)


def _partition_keys(path: Path) -> dict[str, str | None]:
    """The columns that a file's folders stand for.

    pandas, DuckDB and Spark move a column into the names of folders, like `p1=memory`.
    """
    keys: dict[str, str | None] = {}
    for folder in itertools.takewhile(lambda parent: "=" in parent.name, path.absolute().parents):
        key, _, text = map(urllib.parse.unquote, folder.name.partition("="))
        if column := COLUMN_NAMES.get(column_name(key)):
            keys.setdefault(
                column, None if text in ("__HIVE_DEFAULT_PARTITION__", "NULL") else text
            )
    return keys


class CsvFile(NamedTuple):
    content: BinaryIO
    header: CsvHeader


@contextlib.contextmanager
def opened(source: Input, is_header: IsHeader) -> Iterator[Path | CsvFile | TextIO]:
    """By its content: the path of a Parquet file, a CSV file with such a header, or other text."""
    try:
        with _as_plain_file(source) as path, contextlib.ExitStack() as stack:
            with path.open("rb") as raw:
                head = raw.read(HEAD_BYTES)
            if head.startswith(b"PAR1"):
                yield path
                return
            text = stack.enter_context(open_text(path, source.name, head))
            if header := find_header(_first_lines(text, source.name), is_header):
                yield CsvFile(stack.enter_context(as_utf8(path, text, head)), header)
            else:
                refuse_if_long_and_unrelated(text, source.name)
                yield text
    except OSError as error:
        raise BadFileError(f"Cannot read {source.name}: {reason(error)}.") from None


def _first_lines(text: TextIO, name: str) -> list[str]:
    start = text.read(HEAD_BYTES)
    if not start.strip() and len(start) < HEAD_BYTES:
        raise UnrelatedFileError(
            f"{name} is empty.", "Give a transcript, or rows from " + Option("out") + "."
        )
    if len(start) == HEAD_BYTES and "\n" not in start:
        raise UnrelatedFileError(f"{name} holds no games: it is not made of lines.")
    text.seek(0)
    return start.split("\n")[:_TITLE_LINES]


@contextlib.contextmanager
def _as_plain_file(source: Input) -> Iterator[Path]:
    """Readers look ahead and seek, so what comes through a pipe is saved first."""
    path = source.path
    if source.is_plain_file:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        pipe = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        copy = Path(folder, "input")
        with copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        yield copy
