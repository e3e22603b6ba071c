"""Call functions in worker processes. Each has a host, so none outlives its caller."""

import concurrent.futures
import contextlib
import functools
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from bench.errors import RunError, Stopped
from bench.processes import host
from bench.processes.ending import kill_descendants, kill_orphans
from bench.processes.interrupts import never
from bench.processes.meters import Budget, Limits, Loss, WorkerStatus
from bench.processes.starting import command_to_serve
from bench.processes.worker import Report, Setup
from strategies.hashing import FIXED_HASHES

FORKS = sys.platform == "linux"
"""Elsewhere a fork is missing or unsafe, so each worker is a new Python."""
_ONE_THREAD_EACH = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)
_SECONDS_TO_END = 2

Answer = TypeVar("Answer")
Listeners = Mapping[str, Callable[..., object]]
"""By name, what a task may call. `stdout` and `stderr` get what it prints."""


class WorkerLost(Exception):
    """The process ended, or it was killed for passing a limit."""

    def __init__(self, cause: Loss, status: WorkerStatus) -> None:
        super().__init__()
        self.cause = cause
        self.status = status


class MachineFailed(RunError):
    """A worker could not do its task, and no strategy is to blame."""

    @classmethod
    def of(cls, cause: str) -> "MachineFailed":
        return cls(
            f"Play cannot go on: {cause}. No entry is to blame. Check that the machine has free "
            "memory and disk space, and run it again."
        )


def _environment(limits: Limits) -> dict[str, str]:
    if not limits:
        return os.environ | FIXED_HASHES
    # Unchecked, an index outside an array would read other memory, and play on with that.
    forced = {**FIXED_HASHES, "NUMBA_BOUNDSCHECK": "1", "MPLBACKEND": "agg"}
    if isinstance(limits, Budget):  # spinning threads would use it up
        forced |= _ONE_THREAD_EACH
    return _ONE_THREAD_EACH | os.environ | forced


class Worker:
    """One worker at a time, behind its host."""

    def __init__(self, limits: Limits, payload: bytes, listeners: Listeners) -> None:
        """Tasks find the `payload` with `own_payload`."""
        self._listeners = listeners
        try:
            self._host = subprocess.Popen(
                command_to_serve(host.__name__),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=_environment(limits),
                start_new_session=True,  # Ctrl-C is for the caller to handle
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise MachineFailed.of(f"{sys.executable} did not start ({error.strerror})") from None
        self._unsent = [Setup(FORKS, payload, list(listeners))]
        self.is_usable = True

    def _send(self, *orders: object) -> None:
        """If the host has gone, the next read says so."""
        assert self._host.stdin
        with contextlib.suppress(OSError):
            for order in orders:
                pickle.dump(order, self._host.stdin)
            self._host.stdin.flush()

    def begin(self, task: Callable[[], object], limits: Limits) -> None:
        self._send(*self._unsent, host.Order(pickle.dumps(task), limits))
        self._unsent = []

    def interrupt(self) -> None:
        self._send(host.INTERRUPT)

    def answer(self, should_stop: Callable[[], bool] = never) -> Any:
        """Wait for the task's answer, or raise what it raised.

        Raises:
            WorkerLost: With an empty WorkerStatus, if the host is gone too.
            MachineFailed: The worker could not start, or found the disk full.
            Stopped: `should_stop` said so.
        """
        assert self._host.stdout
        while not should_stop():
            try:
                report, content = pickle.load(self._host.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                self.close()
                raise WorkerLost(Loss.ENDED, WorkerStatus()) from None
            match report:
                case Report.CALL:
                    name, arguments = content
                    self._listeners[name](*arguments)
                case Report.ANSWER:
                    return content
                case Report.ERROR:
                    error, cause = content
                    raise error from cause.exception()
                case Report.LOST:
                    raise WorkerLost(*content)
                case Report.FAILED:
                    raise MachineFailed.of(content)
        self.close()
        raise Stopped

    def close(self) -> None:
        if not self.is_usable:
            return
        self.is_usable = False
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            assert self._host.stdin
            self._host.stdin.close()
            self._host.wait(_SECONDS_TO_END)
        if self._host.returncode is None:
            kill_descendants(self._host.pid)
            self._host.kill()
        with contextlib.suppress(OSError), self._host:  # this waits for it, and closes its pipes
            pass
        kill_orphans(self._host.pid)


class Workers:
    """Up to `most` workers, which start as they are needed. Many threads may call them."""

    def __init__(
        self, most: int, limits: Limits, payload: bytes = b"", **listeners: Callable[..., object]
    ) -> None:
        self.most = most
        self._limits = limits
        self._new_worker = functools.partial(Worker, limits, payload, listeners)
        self._idle: list[Worker] = []
        self._vacancies = threading.Semaphore(most)
        self._queue = threading.Lock()

    def call(
        self,
        task: Callable[[], Answer],
        should_stop: Callable[[], bool] = never,
        budget: Budget | None = None,
    ) -> Answer:
        """Raises as `Worker.answer` does. A `budget` stands in for the usual one.

        A process that ends gets a second chance, as once may be none of its doing.
        """
        try:
            return self._call_once(task, should_stop, budget)
        except WorkerLost as loss:
            if loss.cause is not Loss.ENDED:
                raise
        try:
            return self._call_once(task, should_stop, budget)
        except WorkerLost as loss:
            if loss.status.started:
                raise
        raise MachineFailed.of("a worker process could not start, or was killed")

    def _call_once(
        self, task: Callable[[], Answer], should_stop: Callable[[], bool], budget: Budget | None
    ) -> Answer:
        with self._borrowed(should_stop) as worker:
            worker.begin(task, budget or self._limits)
            answer: Answer = worker.answer(should_stop)
        return answer

    @contextlib.contextmanager
    def _borrowed(self, should_stop: Callable[[], bool]) -> Iterator[Worker]:
        with contextlib.ExitStack() as stack:
            with self._queue:  # or a thread that has just let go would always be first again
                stack.enter_context(self._vacancies)
                if should_stop():
                    raise Stopped
                worker = self._idle.pop() if self._idle else self._new_worker()
            try:
                yield worker
            except KeyboardInterrupt:  # its task may still be under way
                worker.close()
                raise
            finally:
                if worker.is_usable:
                    self._idle.append(worker)

    def answers(
        self,
        tasks: Sequence[Callable[[], Answer]],
        should_stop: Callable[[], bool] = never,
        budget: Budget | None = None,
    ) -> list[Answer | WorkerLost]:
        """For each task, in order. Raises Stopped and MachineFailed."""
        is_abandoned = threading.Event()

        def answer(task: Callable[[], Answer]) -> Answer | WorkerLost:
            try:
                return self.call(task, lambda: is_abandoned.is_set() or should_stop(), budget)
            except WorkerLost as loss:
                return loss

        with concurrent.futures.ThreadPoolExecutor(self.most) as threads:
            try:
                return list(threads.map(answer, tasks))
            finally:
                is_abandoned.set()

    def tell_all(self, task: Callable[[], None]) -> None:
        """Do a task in every idle worker at once."""
        for worker in self._idle:
            worker.begin(task, self._limits)
        for worker in self._idle:
            with contextlib.suppress(WorkerLost, MachineFailed):
                worker.answer()

    def close(self) -> None:
        """End the idle workers. Busy ones end when their callers stop."""
        while self._idle:
            self._idle.pop().close()
