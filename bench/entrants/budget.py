"""What an entry may use of time and memory. The machine's load has no say in that."""

import contextlib
import enum
import os
import sys
import threading
import time
import traceback
from typing import NamedTuple

import psutil

from bench.entrants.marker import Marker
from bench.game.supervision import numba_is_compiling

TICK_SECONDS = 0.02
WAITING_FACTOR = 3
"""An entry may wait for this many times as long as it may compute."""
_MOST_EXCUSED_SECONDS = 600  # numba can be made to compile for ever
# One step of the compiler, such as loading LLVM, can use this much before the log may run.
_MOST_UNBOOKED_SECONDS = 1.0
_MOST_UNBOOKED_BYTES = 250 * 10**6
_TICKS_IN_A_WAIT = 12
_IDLE_SECONDS = 0.025  # of CPU time in those ticks, which the log below may use itself
_OUR_COMPILER = ("bench.kernel.compiling", "bench.kernel.jit.native", "llvmlite.binding")


class Budget(NamedTuple):
    seconds: float
    """Of CPU time, for loading a file and for each game."""
    megabytes: int


class Loss(enum.Enum):
    """Why a task has no result."""

    ENDED = enum.auto()
    COMPUTING = enum.auto()
    WAITING = enum.auto()
    MEMORY = enum.auto()


class Meter:
    """The host's watch on a child, read once a tick.

    Programs that an entry starts count as it does.
    """

    def __init__(self, process_id: int, marker: Marker, budget: Budget) -> None:
        self._process = psutil.Process(process_id)
        self._family = [self._process]
        self._marker = marker
        self._budget = budget
        self._ticks = 0
        self._game: int | None = None
        self._seconds_at_start = 0.0
        self._seconds_before_wait = 0.0
        self._waited = 0.0

    def tick(self) -> Loss | None:
        marker = self._marker
        if not marker.started:
            return None
        self._ticks += 1
        seconds, size = self._usage()
        unbooked_seconds, unbooked_bytes = self._unbooked()
        own_seconds = seconds - min(marker.excused_seconds, _MOST_EXCUSED_SECONDS)
        if marker.mark.game != self._game:
            self._seconds_at_start = 0.0 if self._game is None else own_seconds
            self._game = marker.mark.game
            self._waited = 0.0
        if self._ticks % _TICKS_IN_A_WAIT == 0:
            self._count_waiting(seconds)
        if size - marker.excused_bytes - unbooked_bytes > self._budget.megabytes * 10**6:
            return Loss.MEMORY
        if own_seconds - unbooked_seconds - self._seconds_at_start > self._budget.seconds:
            return Loss.COMPUTING
        return Loss.WAITING if self._waited > WAITING_FACTOR * self._budget.seconds else None

    def _usage(self) -> tuple[float, int]:
        seconds = 0.0
        size = 0
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                times = process.cpu_times()
                seconds += times.user + times.system + times.children_user + times.children_system
                size += process.memory_info().rss
        # Not every system tells one process the time of another.
        return max(seconds, self._marker.booked_seconds), size

    def _unbooked(self) -> tuple[float, int]:
        """What the child has used since its log last looked. It may yet be excused."""
        try:
            times = self._process.cpu_times()
            size = self._process.memory_info().rss
        except psutil.Error:
            return 0.0, 0
        seconds = times.user + times.system - self._marker.booked_seconds
        size -= self._marker.booked_bytes
        return min(max(seconds, 0), _MOST_UNBOOKED_SECONDS), min(max(size, 0), _MOST_UNBOOKED_BYTES)

    def _count_waiting(self, seconds: float) -> None:
        """Counted in ticks, so that a pause of the whole machine is not taken for a wait."""
        with contextlib.suppress(psutil.Error):
            self._family = [self._process, *self._process.children(recursive=True)]
            is_idle = seconds - self._seconds_before_wait < _IDLE_SECONDS
            if is_idle and not any(map(_is_kept_from_running, self._family)):
                self._waited += _TICKS_IN_A_WAIT * TICK_SECONDS
        self._seconds_before_wait = seconds


def _is_kept_from_running(process: psutil.Process) -> bool:
    """Whether other work, the disk or a signal holds a process up.

    Windows calls a sleeping process running.
    """
    status = process.status()
    if os.name == "nt":
        return bool(status == psutil.STATUS_STOPPED)
    return status not in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)


class UsageLog:
    """In the child: a thread that notes what is used before the task starts, and for compiling.

    Attributes:
        own_peak_bytes: The most memory that was held without an excuse, however briefly.
    """

    def __init__(self, marker: Marker) -> None:
        self.own_peak_bytes = 0
        self._marker = marker
        self._process = psutil.Process()
        self._watched = threading.get_ident()
        self._lock = threading.Lock()
        self._was_compiling = False
        self._peak_bytes = _peak_bytes()
        marker.booked_seconds = marker.excused_seconds = time.process_time()
        marker.booked_bytes = marker.excused_bytes = self._process.memory_info().rss
        threading.Thread(target=self._keep_the_books, daemon=True).start()

    def _keep_the_books(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            self.book()

    def book(self) -> None:
        """Put what was used since the last time down to the compiler, or to the entry."""
        marker = self._marker
        with self._lock:
            seconds = time.process_time()
            size = self._process.memory_info().rss
            peak = _peak_bytes()
            is_compiling = _is_compiling(self._watched)
            if is_compiling:
                marker.excused_seconds += seconds - marker.booked_seconds
                marker.excused_bytes += size - marker.booked_bytes
            else:
                is_own_peak = peak > self._peak_bytes and not self._was_compiling
                held = peak if is_own_peak else size
                self.own_peak_bytes = max(self.own_peak_bytes, held - marker.excused_bytes)
            marker.booked_seconds = seconds
            marker.booked_bytes = size
            self._peak_bytes = peak
            self._was_compiling = is_compiling


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return int(psutil.Process().memory_info().peak_wset)
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def _is_compiling(thread: int) -> bool:
    frame = sys._current_frames().get(thread)
    callers = traceback.walk_stack(frame) if frame else ()
    is_ours = any(caller.f_globals.get("__name__") in _OUR_COMPILER for caller, _ in callers)
    return is_ours or numba_is_compiling(frame)
