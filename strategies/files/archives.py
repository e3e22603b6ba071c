"""Unpack zips into a temporary folder, within limits."""

import errno
import shutil
import tempfile
import weakref
import zipfile
from pathlib import Path
from typing import NamedTuple

from strategies.strategy import StrategyError


class Allowance(NamedTuple):
    files: int
    megabytes: int


FOR_ALL = Allowance(20_000, 1_000)
"""For a class's zip, together with the students' zips."""
FOR_A_STUDENT = Allowance(2_000, 100)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class BadZip(StrategyError):
    """A zip cannot be unpacked, and the cause lies in it and not in this machine."""


class NoRoom(StrategyError):
    """The temporary folder cannot be written."""


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def is_for_lack_of_room(error: BaseException | None) -> bool:
    return isinstance(error, OSError) and error.errno in _NO_ROOM


class Unpacker:
    """What it has unpacked is removed when it is closed, or no longer used."""

    def __init__(self) -> None:
        self._removals: list[weakref.finalize[..., Unpacker]] = []
        self._files = 0
        self._bytes = 0

    def close(self) -> None:
        for remove in self._removals:
            remove()

    def unpack(self, path: Path, allowance: Allowance) -> Path:
        try:
            folder = Path(tempfile.mkdtemp(prefix="concentration-bench-"))
        except OSError as error:
            raise _no_room(path, error) from None
        self._removals.append(weakref.finalize(self, shutil.rmtree, folder, True))
        try:
            with _opened(path) as archive:
                self._check_size(archive.infolist(), allowance)
                _extract(archive, folder)
        except StrategyError:
            raise
        except RuntimeError:
            raise BadZip("has a password, or an unusual compression. Zip it again") from None
        except Exception as error:  # damage shows as nearly any kind
            if is_for_lack_of_room(error):
                raise _no_room(path, error) from None
            cause = getattr(error, "strerror", None) or error
            raise BadZip(f"cannot be unpacked ({cause}). Download or zip it again") from None
        return folder

    def _check_size(self, members: list[zipfile.ZipInfo], allowance: Allowance) -> None:
        """Refuse a zip that would unpack to too much.

        No member can unpack to more than it declares.
        """
        size = sum(member.file_size for member in members)
        if len(members) > allowance.files or size > allowance.megabytes * 10**6:
            raise BadZip(
                f"holds {len(members):,} files of {size / 1e6:,.0f} MB in all, and the limit is "
                f"{allowance.files:,} files and {allowance.megabytes:,} MB. Unpack it yourself"
            )
        self._files += len(members)
        self._bytes += size
        if self._files > FOR_ALL.files or self._bytes > FOR_ALL.megabytes * 10**6:
            raise StrategyError(
                f"The zips together hold more than {FOR_ALL.files:,} files or "
                f"{FOR_ALL.megabytes:,} MB. Unpack them yourself."
            )


def _no_room(path: Path, error: BaseException) -> NoRoom:
    return NoRoom(
        f"Could not unpack {path.name} in the temporary folder ({error}). Free some space there, "
        "or set TMPDIR to another."
    )


def _opened(path: Path) -> zipfile.ZipFile:
    """A zip, with its members' names decoded.

    macOS writes names in UTF-8 without saying so.
    """
    try:
        return zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(path)


def _extract(archive: zipfile.ZipFile, folder: Path) -> None:
    """`extract` keeps every member inside the folder, and makes no links."""
    written: set[tuple[int, int]] = set()
    for member in archive.infolist():
        member.filename = member.filename.replace("\\", "/")  # as Windows PowerShell writes them
        if not member.is_dir():
            status = Path(archive.extract(member, folder)).stat()
            if status.st_ino and (status.st_dev, status.st_ino) in written:
                raise BadZip(f"holds two files called {member.filename}. Unpack it yourself")
            written.add((status.st_dev, status.st_ino))
