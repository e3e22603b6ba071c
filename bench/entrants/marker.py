"""Where a child process has got to, in a file that outlives it."""

import mmap
import struct
from pathlib import Path
from typing import NamedTuple

_FORMAT = struct.Struct("4q")


class Mark(NamedTuple):
    loading: bool = True
    line: int = 0
    """Of the file that is loading, or of the function that is to move."""
    step: int = 0
    """It counts the games of a slow pairing."""
    seat: int = 0


def new_marker(path: Path) -> None:
    path.write_bytes(_FORMAT.pack(*Mark()))


def read_marker(path: Path) -> Mark:
    return Mark(*_FORMAT.unpack(path.read_bytes()))


class Marker:
    def __init__(self, path: Path) -> None:
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), _FORMAT.size)

    def set(self, mark: Mark) -> None:
        _FORMAT.pack_into(self._memory, 0, *mark)
