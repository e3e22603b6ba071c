"""Where a child process has got to, in memory that its host can read."""

import ctypes

from bench.game.call_limits import Mark


class Marker(ctypes.Structure):
    """A task's progress. It starts as all zeros: loading its first file."""

    _fields_ = (
        ("started", ctypes.c_int64),  # whether any of the task has run
        ("playing", ctypes.c_int64),
        ("line", ctypes.c_int64),  # of the file that is loading, or of the function that is to move
        ("entrant", ctypes.c_int64),  # an index into a pairing's labels: who loads, or is Player 1
        ("excused_seconds", ctypes.c_double),  # of CPU time: for starting, and for compiling
        ("excused_bytes", ctypes.c_int64),  # likewise
        ("booked_seconds", ctypes.c_double),  # all that was used when those were last worked out
        ("booked_bytes", ctypes.c_int64),
        ("mark", Mark),
    )

    @property
    def culprit(self) -> int:
        """The index of the entrant whose code is running."""
        return int(self.entrant ^ self.mark.seat if self.playing else self.entrant)
