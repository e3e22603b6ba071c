"""Where a child process has got to, in a file that outlives it."""

import ctypes
import mmap
from pathlib import Path

from bench.game.patience import Mark


class Marker(ctypes.Structure):
    """A task's progress. It starts as all zeros: loading its first file."""

    _fields_ = (
        ("playing", ctypes.c_int64),
        ("line", ctypes.c_int64),  # of the file that is loading, or of the function that is to move
        ("entrant", ctypes.c_int64),  # an index into a pairing's labels: who loads, or is Player 1
        ("mark", Mark),
    )

    @property
    def culprit(self) -> int:
        """The index of the entrant whose code is running."""
        return int(self.entrant ^ self.mark.seat if self.playing else self.entrant)


def new_marker(path: Path) -> None:
    path.write_bytes(bytes(Marker()))


def read_marker(path: Path) -> Marker:
    return Marker.from_buffer_copy(path.read_bytes())


def open_marker(path: Path) -> Marker:
    """Whatever is set in it shows in the file at once."""
    with path.open("r+b") as file:
        return Marker.from_buffer(mmap.mmap(file.fileno(), ctypes.sizeof(Marker)))
