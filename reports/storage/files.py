"""Check output paths before the work, and write files whole or not at all."""

import contextlib
import os
import re
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reports.errors import BadFileError, WriteError

ROW_SUFFIXES = (".parquet", ".csv")
FLAT_SUFFIXES = (".csv", ".parquet", ".json", ".md")
REPORT_SUFFIXES = (*FLAT_SUFFIXES, ".html")

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def as_paths(paths: Paths | None) -> list[Path]:
    if paths is None:
        return []
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(os.path.expanduser(path)) for path in listed]


def temporary_beside(path: Path) -> Path:
    return path.resolve().with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.tmp")


def check_output(path: Path, flag: str, suffixes: Collection[str] = ()) -> None:
    """Refuse a path that could not be written when the work is done."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise BadFileError(f"{flag} {path}: end the name in one of {', '.join(suffixes)}.")
    try:
        if path.exists() and not path.is_file():
            raise BadFileError(f"{flag} {path} is a folder or a device. Name a file.")
        if not path.resolve().parent.is_dir():
            raise BadFileError(
                f"{flag} {path}: the folder {path.parent} does not exist. Create it."
            )
        if path.exists() and not os.access(path, os.W_OK):
            raise BadFileError(f"{flag} {path} is read-only. Choose another name.")
        probe = temporary_beside(path)
        probe.touch()
        probe.unlink()
    except (OSError, RuntimeError) as error:  # RuntimeError is a loop of symbolic links
        raise BadFileError(
            f"{flag} {path}: cannot write there ({reason(error)}). Choose another place."
        ) from None


def check_distinct(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    read, written = {path.resolve() for path in inputs}, set()
    for path in outputs:
        if path.resolve() in read:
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
    flush_to_disk(temporary)
    with contextlib.suppress(OSError):
        shutil.copymode(path, temporary)
    temporary.replace(path.resolve())


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` if the block succeeds, and vanishes if it fails."""
    temporary = temporary_beside(path)
    try:
        yield temporary
        publish(temporary, path)
    except WriteError:
        raise
    except OSError as error:
        raise write_error(path, error) from error
    finally:
        temporary.unlink(missing_ok=True)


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
        report_suffixes: Collection[str] = REPORT_SUFFIXES,
    ) -> "Outputs":
        """Check each path alone, and against the others."""
        outputs = cls(as_paths(out), as_paths(report))
        for path in outputs.rows:
            check_output(path, "--out", ROW_SUFFIXES)
        for path in outputs.reports:
            check_output(path, "--report", report_suffixes)
        check_distinct(outputs.paths, inputs)
        return outputs

    @property
    def paths(self) -> list[Path]:
        return [*self.rows, *self.reports]
