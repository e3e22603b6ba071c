"""In a worker that has a budget: tell what an entry uses from what the compiler does."""

import sys
import threading
import time
import traceback

import psutil

from bench.game.supervision import numba_is_compiling
from bench.processes.meters import TICK_SECONDS, WorkerStatus

_OUR_COMPILER = ("bench.kernel.compiling", "bench.kernel.jit.native", "llvmlite.binding")


class UsageLog:
    """A thread that notes what is used before the task starts, and for compiling.

    Attributes:
        own_peak_bytes: The most memory that was held without an excuse, however briefly.
    """

    def __init__(self, status: WorkerStatus) -> None:
        self.own_peak_bytes = 0
        self._status = status
        self._process = psutil.Process()
        self._watched = threading.get_ident()
        self._lock = threading.Lock()
        self._was_compiling = False
        self._peak_bytes = _peak_bytes()
        status.booked_seconds = status.excused_seconds = time.process_time()
        status.booked_bytes = status.excused_bytes = self._process.memory_info().rss
        threading.Thread(target=self._keep_the_books, daemon=True).start()

    def _keep_the_books(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            self.book()

    def book(self) -> None:
        """Put what was used since the last time down to the compiler, or to the entry."""
        status = self._status
        with self._lock:
            seconds = time.process_time()
            size = self._process.memory_info().rss
            peak = _peak_bytes()
            is_compiling = _is_compiling(self._watched)
            if is_compiling:
                status.excused_seconds += seconds - status.booked_seconds
                status.excused_bytes += size - status.booked_bytes
            else:
                is_own_peak = peak > self._peak_bytes and not self._was_compiling
                held = peak if is_own_peak else size
                self.own_peak_bytes = max(self.own_peak_bytes, held - status.excused_bytes)
            status.booked_seconds = seconds
            status.booked_bytes = size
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
