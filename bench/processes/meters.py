"""What a worker may use of time and memory. The machine's load has no say in that."""

import contextlib
import ctypes
import enum
import os
from typing import NamedTuple

import psutil

from bench.game import call_limits
from bench.game.call_limits import CallTimer, Limit, Mark

TICK_SECONDS = 0.02
WAITING_FACTOR = 3
"""An entry may wait for this many times as long as it may compute."""
_MOST_EXCUSED_SECONDS = 600  # numba can be made to compile for ever
# One step of the compiler, such as loading LLVM, can use this much before the UsageLog may run.
_MOST_UNBOOKED_SECONDS = 1.0
_MOST_UNBOOKED_BYTES = 250 * 10**6
_TICKS_IN_A_WAIT = 12
_IDLE_SECONDS = 0.025  # of CPU time in those ticks, which the UsageLog may use itself
_SLACK = 1.5  # a worker that is able to ends its own overdue call first, and knows the line


class WorkerStatus(ctypes.Structure):
    """Where a worker has got to, in memory that its host shares. It starts as all zeros."""

    _fields_ = (
        ("started", ctypes.c_int64),  # whether any task has begun
        ("interrupted", ctypes.c_int64),  # whether the caller has had Ctrl-C
        ("has_compiled", ctypes.c_int64),
        ("playing", ctypes.c_int64),  # or else a tournament's entry is loading
        ("agent_is_starting", ctypes.c_int64),  # that has a limit of its own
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


class CallLimits(NamedTuple):
    """The seconds that one call of a strategy may compute, and sleep."""

    computing: float
    sleeping: float

    @classmethod
    def usual(cls) -> "CallLimits":
        return cls(call_limits.CALL_SECONDS, call_limits.SLEEP_SECONDS)

    def apply(self) -> None:
        call_limits.CALL_SECONDS, call_limits.SLEEP_SECONDS = self


class Budget(NamedTuple):
    """For code that nobody trusts. Each task with one gets a new process."""

    seconds: float
    """Of CPU time, for loading a file and for each game."""
    megabytes: int


class Loss(enum.Enum):
    """Why a task has no result."""

    ENDED = enum.auto()
    COMPUTING = enum.auto()
    WAITING = enum.auto()
    MEMORY = enum.auto()


Limits = CallLimits | Budget | None


class Meter:
    """The host's watch on a worker, read once a tick. This one sets no limit."""

    tick_seconds = 0.1

    def tick(self) -> Loss | None:
        return None


def meter_for(limits: Limits, process_id: int, status: WorkerStatus) -> Meter:
    if isinstance(limits, Budget):
        return BudgetMeter(process_id, status, limits)
    return CallMeter(process_id, status, limits) if limits else Meter()


class CallMeter(Meter):
    def __init__(self, process_id: int, status: WorkerStatus, limits: CallLimits) -> None:
        limits.apply()
        self.tick_seconds = call_limits.tick_seconds()
        self._process = psutil.Process(process_id)
        self._mark = status.mark
        self._timer = CallTimer(status.mark, _SLACK)

    def tick(self) -> Loss | None:
        if self._mark.calling and self._mark.stubborn == self._mark.calls:
            return Loss.COMPUTING
        with contextlib.suppress(psutil.Error):
            times = self._process.cpu_times()
            is_paused = self._process.status() == psutil.STATUS_STOPPED
            if not is_paused and (limit := self._timer.tick(times.user + times.system)):
                return Loss.COMPUTING if limit is Limit.COMPUTING else Loss.WAITING
        return None


class BudgetMeter(Meter):
    """Programs that an entry starts count as it does."""

    tick_seconds = TICK_SECONDS

    def __init__(self, process_id: int, status: WorkerStatus, budget: Budget) -> None:
        self._process = psutil.Process(process_id)
        self._family = [self._process]
        self._status = status
        self._budget = budget
        self._ticks = 0
        self._game: int | None = None
        self._seconds_at_start = 0.0
        self._seconds_before_wait = 0.0
        self._waited = 0.0

    def tick(self) -> Loss | None:
        status = self._status
        if not status.started:
            return None
        self._ticks += 1
        seconds, size = self._usage()
        unbooked_seconds, unbooked_bytes = self._unbooked()
        own_seconds = seconds - min(status.excused_seconds, _MOST_EXCUSED_SECONDS)
        if status.mark.game != self._game:
            self._seconds_at_start = 0.0 if self._game is None else own_seconds
            self._game = status.mark.game
            self._waited = 0.0
        if status.agent_is_starting:
            self._seconds_at_start = own_seconds
            self._waited = 0.0
            self._family = self._find_family()
        if self._ticks % _TICKS_IN_A_WAIT == 0:
            self._count_waiting(seconds)
        most_bytes = self._budget.megabytes * 10**6 + status.excused_bytes + unbooked_bytes
        if size > most_bytes and self._bytes_counted_once() > most_bytes:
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
        return max(seconds, self._status.booked_seconds), size

    def _bytes_counted_once(self) -> int:
        """Forks share memory with the worker, and with one another. This is slower to find."""
        private = 0
        shares = 0
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                memory = process.memory_full_info()
                private += memory.rss if process is self._process else memory.uss
                shares += getattr(memory, "pss", 0)  # only Linux has it
        return max(private, shares)

    def _find_family(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return [self._process, *self._process.children(recursive=True)]
        return self._family

    def _unbooked(self) -> tuple[float, int]:
        """What the worker has used since its UsageLog last looked. It may yet be excused."""
        try:
            times = self._process.cpu_times()
            size = self._process.memory_info().rss
        except psutil.Error:
            return 0.0, 0
        seconds = times.user + times.system - self._status.booked_seconds
        size -= self._status.booked_bytes
        return min(max(seconds, 0), _MOST_UNBOOKED_SECONDS), min(max(size, 0), _MOST_UNBOOKED_BYTES)

    def _count_waiting(self, seconds: float) -> None:
        """Counted in ticks, so that a pause of the whole machine is not taken for a wait."""
        self._family = self._find_family()
        with contextlib.suppress(psutil.Error):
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
