"""What goes on inside a worker process."""

import contextlib
import enum
import io
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import NamedTuple

from bench.game import call_limits
from bench.processes.meters import Budget, CallLimits, Limits, Loss, WorkerStatus


class Report(enum.Enum):
    """What a caller hears of a task, each with some content. All but the first two end it."""

    TICK = enum.auto()
    CALL = enum.auto()  # a listener's name, and its arguments
    ANSWER = enum.auto()
    ERROR = enum.auto()  # what the task raised, and its cause
    LOST = enum.auto()  # a Loss, and the WorkerStatus
    FAILED = enum.auto()  # how the machine has


class Setup(NamedTuple):
    """What all the workers of one caller share."""

    forks: bool
    payload: bytes
    listeners: list[str]


class _Own(NamedTuple):
    setup: Setup
    status: WorkerStatus
    pipe: Connection


_own: _Own
_is_a_worker = False
_sending = threading.Lock()


def own_status() -> WorkerStatus:
    return _own.status


@contextlib.contextmanager
def agent_starting() -> Iterator[None]:
    """The time is no part of a game's, on a worker's budget."""
    status = own_status() if _is_a_worker else WorkerStatus()
    status.agent_is_starting = True
    try:
        yield
    finally:
        status.agent_is_starting = False


def own_payload() -> bytes:
    return _own.setup.payload


def call_listener(name: str, *arguments: object) -> None:
    _send(Report.CALL, (name, arguments))


def _send(report: Report, content: object) -> None:
    import cloudpickle

    message = report is not Report.CALL, cloudpickle.dumps((report, content))
    with _sending:
        _own.pipe.send(message)


class _Forwarded(io.TextIOBase):
    """It sends whole lines, so that those of several workers do not mix."""

    def __init__(self, listener: str) -> None:
        self._listener = listener
        self._unsent = ""

    def write(self, text: str) -> int:
        self._unsent += text
        if "\n" in text:
            self.flush()
        return len(text)

    def flush(self) -> None:
        text = self._unsent
        self._unsent = ""
        if text:
            call_listener(self._listener, text)


def work(
    setup: Setup, limits: Limits, status: WorkerStatus, pipe: Connection, inherited: list[int]
) -> None:
    """Do the tasks that the host sends. `inherited` are the host's own pipes."""
    global _own, _is_a_worker
    _own = _Own(setup, status, pipe)
    _is_a_worker = True
    for descriptor in inherited:
        os.close(descriptor)
    if hasattr(os, "setpgid"):  # or a strategy's signal to its group would reach the host
        os.setpgid(0, 0)
    streams = {name: _Forwarded(name) for name in ("stdout", "stderr") if name in setup.listeners}
    for name, stream in streams.items():
        setattr(sys, name, stream)
    if limits:
        call_limits.shared_mark = status.mark
    if isinstance(limits, CallLimits):
        limits.apply()
    while True:
        task = pickle.loads(pipe.recv_bytes())
        outcome = _within(limits, task) if isinstance(limits, Budget) else _outcome_of(task)
        for stream in streams.values():
            stream.flush()
        _send(*outcome)


def _outcome_of(task: Callable[[], object]) -> tuple[Report, object]:
    from bench.game.faults import Raised

    _own.status.started = True
    try:
        return Report.ANSWER, task()
    except BaseException as error:
        return Report.ERROR, (error, Raised(error.__cause__))


def _within(budget: Budget, task: Callable[[], object]) -> tuple[Report, object]:
    """An error ends the process. It is the entry's doing, unless the disk or memory is full."""
    from bench.processes.usage_log import UsageLog
    from strategies.files.archives import is_for_lack_of_room

    status = _own.status
    log = UsageLog(status)
    status.started = True
    try:
        answer = task()
    except OSError as error:
        if not is_for_lack_of_room(error):
            raise
        return Report.FAILED, str(error)
    log.book()
    status.has_compiled = "numba" in sys.modules
    if log.own_peak_bytes > budget.megabytes * 10**6:  # between two ticks
        return Report.LOST, (Loss.MEMORY, WorkerStatus.from_buffer_copy(status))
    return Report.ANSWER, answer
