"""Check output paths before the work, and write files whole or not at all."""

import contextlib
import functools
import os
import platform
import re
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from groundwork.messages import Option
from reports.errors import BadFileError, WriteError
from reports.forks import check_not_forked

ROW_SUFFIXES = (".parquet", ".csv")
FIGURE_SUFFIXES = (".svg", ".pdf", ".png")
REPORT_SUFFIXES = (".csv", ".parquet", ".json", ".md", ".html", *FIGURE_SUFFIXES)

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def as_paths(paths: Paths | None) -> list[Path]:
    if paths is None:
        return []
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(os.path.expanduser(path)) for path in listed]


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device, which is written to and never replaced."""
    return is_standard_output(path) or path.is_fifo() or path.is_char_device()


def is_standard_output(path: Path) -> bool:
    return str(path) in ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def suffix_of(path: Path) -> str:
    """The suffix that decides a path's format.

    A stream gets CSV, unless its name asks for another.
    """
    return (
        path.suffix.lower()
        if path.suffix.lower() in REPORT_SUFFIXES or not is_stream(path)
        else ".csv"
    )


def check_output(path: Path, keyword: str, suffixes: Collection[str] = ()) -> None:
    """Refuse a path that could not be written when the work is done."""
    option = Option(keyword, path)
    try:
        if suffixes and suffix_of(path) not in suffixes:
            raise BadFileError(option + f": end the name in one of {', '.join(suffixes)}.")
        if is_standard_output(path):
            return
        if path.exists() and not (path.is_file() or is_stream(path)):
            raise BadFileError(option + " is a folder or a device. Name a file.")
        if path.exists() and not os.access(path, os.W_OK):
            raise BadFileError(option + " is read-only. Choose another name.")
        if not is_stream(path) and not path.resolve().parent.is_dir():
            raise BadFileError(option + f": the folder {path.parent} does not exist. Create it.")
        with Pending(path) as probe:
            probe.temporary.touch()
        _clear_litter(probe.temporary.parent)
    except (OSError, RuntimeError) as error:  # RuntimeError is a loop of symbolic links
        raise BadFileError(
            option + f": cannot write there ({reason(error)}). Choose another place."
        ) from None


def _clear_litter(folder: Path) -> None:
    """Remove what dead runs of this machine left under temporary names."""
    with contextlib.suppress(OSError):
        for path in folder.glob(f".*.{_machine()}-*.tmp"):
            import psutil

            if (
                found := re.search(r"-(\d+)-[0-9a-f]{8}\.tmp$", path.name)
            ) and not psutil.pid_exists(int(found[1])):
                path.unlink()


@functools.cache
def _machine() -> str:
    """A name for this machine, for temporary files.

    Process numbers mean something only on one machine, and in one container.
    """
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition("/")[2]
    return f"{zlib.crc32(f'{platform.node()} {namespace}'.encode()):08x}"


def check_distinct(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    read = {path.resolve() for path in inputs}
    written = set()
    for path in outputs:
        if not is_stream(path) and path.resolve() in read:
            raise BadFileError(f"{path} is an input too, and would be lost. Write to another name.")
        if path.resolve() in written:
            raise BadFileError(f"{path} is named for two outputs. Give each its own name.")
        written.add(path.resolve())


def reason(error: BaseException) -> str:
    """An error's cause in a few words. polars wraps the system's in words of its own."""
    text = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    system = re.search(r"([^:]+) \(os error \d+\)", text)
    return (system[1] if system else text).strip(" .")


def write_error(path: Path, error: BaseException) -> WriteError:
    return WriteError(
        f"Could not write {path}: {reason(error)}. Free some space or choose another place; "
        "what was there before is unchanged."
    )


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def publish(temporary: Path, path: Path) -> None:
    """Give a finished file its name, keeping the permissions of a file that it replaces."""
    with contextlib.suppress(OSError):
        shutil.copymode(path, temporary)
    temporary.replace(path.resolve())


class KeptError(WriteError):
    """A file is whole, but has not got its name."""


class Pending(contextlib.AbstractContextManager["Pending"]):
    """A file under a temporary name, which vanishes unless it is published."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._token = secrets.token_hex(4)
        self._kept = False
        folder = Path(tempfile.gettempdir()) if is_stream(path) else path.resolve().parent
        self.temporary = folder / f".{path.name[:40]}.{_machine()}-{os.getpid()}-{self._token}.tmp"

    def publish(self) -> None:
        if is_stream(self.path):
            return self._pour()
        flush_to_disk(self.temporary)
        try:
            publish(self.temporary, self.path)
        except OSError as error:
            self._kept = True
            raise KeptError(
                f"Could not replace {self.path}: {reason(error)}. If it is open in another "
                f"program, close it. The finished file is kept as {self._keep()}"
            ) from error

    def _keep(self) -> Path:
        """Keep a finished file under a name that is not cleared away."""
        kept = self.temporary.with_name(f"{self.path.stem[:100]}-{self._token}{self.path.suffix}")
        for give_name in os.rename, os.link, shutil.copyfile:
            with contextlib.suppress(OSError):
                give_name(self.temporary, kept)
                self._kept = False
                return kept
        return self.temporary

    def _pour(self) -> None:
        with self.temporary.open("rb") as source, contextlib.ExitStack() as stack:
            if not is_standard_output(self.path):
                shutil.copyfileobj(source, stack.enter_context(self.path.open("wb")))
            elif hasattr(sys.stdout, "buffer"):
                sys.stdout.flush()
                shutil.copyfileobj(source, sys.stdout.buffer)
                sys.stdout.buffer.flush()
            else:  # a notebook's
                sys.stdout.writelines(line.decode() for line in source)

    def __exit__(self, *exception: object) -> None:
        if not self._kept:
            self.temporary.unlink(missing_ok=True)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` if the block succeeds, and vanishes if it fails."""
    with Pending(path) as pending:
        try:
            yield pending.temporary
            pending.publish()
        except (WriteError, BrokenPipeError):
            raise
        except OSError as error:
            raise write_error(path, error) from error


def _refuse_report_as_rows(path: Path) -> None:
    suffix = suffix_of(path)
    if suffix in REPORT_SUFFIXES and suffix not in ROW_SUFFIXES:
        raise BadFileError(
            Option("out")
            + f" writes rows, to .parquet or .csv. For the result as {suffix}, use "
            + Option("report", path)
        )


class Outputs(NamedTuple):
    """The paths given to --out and --report."""

    rows: list[Path]
    reports: list[Path]

    @classmethod
    def checked(
        cls,
        out: Paths,
        report: Paths,
        inputs: Iterable[Path] = (),
    ) -> "Outputs":
        """Check each path alone, and against the others."""
        outputs = cls(as_paths(out), as_paths(report))
        if outputs.rows or {".csv", ".parquet"} & set(map(suffix_of, outputs.reports)):
            check_not_forked()
        for path in outputs.rows:
            _refuse_report_as_rows(path)
            check_output(path, "out", ROW_SUFFIXES)
        for path in outputs.reports:
            check_output(path, "report", REPORT_SUFFIXES)
        check_distinct(outputs.paths, inputs)
        return outputs

    @property
    def has_parquet_rows(self) -> bool:
        return ".parquet" in map(suffix_of, self.rows)

    @property
    def paths(self) -> list[Path]:
        return [*self.rows, *self.reports]
