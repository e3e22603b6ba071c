"""Worker processes, in which a strategy may use a whole core, hang or crash without harm.

Each has an executor to itself, since loky gives up on all of an executor's work when one dies.
"""

import concurrent.futures
import contextlib
import multiprocessing
import multiprocessing.sharedctypes
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from multiprocessing.reduction import ForkingPickler
from typing import Any, TypeVar

import loky
import psutil

from bench.errors import Stopped
from bench.game import call_limits
from bench.game.call_limits import CallTimer, Limit, Mark
from bench.processes import worker_side
from strategies.hashing import FIXED_HASHES
from strategies.homes import shared_path

Answer = TypeVar("Answer")
_IDLE_SECONDS = 120
_SLACK = 1.5  # a worker that is able to ends its own overdue call first, and knows the line
_ONE_THREAD_EACH = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
_starting = threading.Lock()


class WorkerLost(Exception):
    """The process died, or it was killed because a call had passed `limit`."""

    def __init__(self, mark: Mark, limit: Limit | None) -> None:
        super().__init__()
        self.mark = Mark.from_buffer_copy(mark)
        self.limit = limit


class _Shared:
    """Memory that a worker shares with its parent.

    Arrives as the same memory. loky's own pickler does not know multiprocessing's arenas.
    """

    def __init__(self, mark: Mark) -> None:
        self._mark = mark

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (bytes(ForkingPickler.dumps(self._mark)),)


class _Worker:
    def __init__(self, payload: bytes, path: list[str]) -> None:
        self._mark = multiprocessing.sharedctypes.RawValue(Mark)
        environment = {name: os.environ.get(name, "1") for name in _ONE_THREAD_EACH}
        # Unchecked, an index outside an array would read other memory, and play on with that.
        environment["NUMBA_BOUNDSCHECK"] = "1"
        # loky takes a large table for a leak, and would have it built again and again.
        environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e18"
        limits = call_limits.CALL_SECONDS, call_limits.SLEEP_SECONDS
        with _while_starting():
            self._executor = loky.ProcessPoolExecutor(
                max_workers=1,
                timeout=_IDLE_SECONDS,
                initializer=worker_side.start,
                initargs=(payload, path, _Shared(self._mark), limits, os.getpid()),
                env=environment | FIXED_HASHES | {"PYTHONSAFEPATH": "1"},
            )
            self._executor.submit(int)

    def call(
        self, task: Callable[..., Answer], arguments: tuple[Any, ...], stop: Callable[[], bool]
    ) -> tuple[Answer | Exception, str]:
        """What the task returned or raised, and what was printed meanwhile."""
        timer = CallTimer(self._mark, _SLACK)
        try:
            future = self._executor.submit(worker_side.run, task, *arguments)
            while not stop():
                with contextlib.suppress(TimeoutError):
                    outcome: tuple[Answer | Exception, str] = future.result(
                        call_limits.tick_seconds()
                    )
                    return outcome
                if limit := self._limit_passed(timer):
                    raise WorkerLost(self._mark, limit)
        except loky.BrokenProcessPool:
            if not stop():
                raise WorkerLost(self._mark, None) from None
        raise Stopped

    def _limit_passed(self, timer: CallTimer) -> Limit | None:
        if self._mark.calling and self._mark.stubborn == self._mark.calls:
            return Limit.COMPUTING
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._mark.process)
            if self._mark.process and process.status() != psutil.STATUS_STOPPED:
                times = process.cpu_times()
                return timer.tick(times.user + times.system)
        return None

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)


@contextlib.contextmanager
def _while_starting() -> Iterator[None]:
    """The conditions in which loky may start a worker, and the helper processes that go with it."""
    with _starting, contextlib.ExitStack() as stack:
        # A daemon, such as a Dask worker, may have no children. Ours end when their parent does.
        multiprocessing.current_process().daemon = False
        if "PYTHONSAFEPATH" not in os.environ:  # or they would import a student's random.py
            os.environ["PYTHONSAFEPATH"] = "1"
            stack.callback(os.environ.pop, "PYTHONSAFEPATH")
        if hasattr(signal, "pthread_sigmask"):  # Ctrl-C must not reach one before it can ignore it
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
        yield


class Workers:
    """Processes that each hold a copy of one payload. They start as they are needed."""

    def __init__(self, payload: bytes, most: int, show: Callable[[str], object]) -> None:
        """`show` gets what the strategies print."""
        self._payload = payload
        self._path = shared_path()
        self._show = show
        self._idle: list[_Worker] = []
        self._vacancies = threading.Semaphore(most)
        self._queue = threading.Lock()

    def call(
        self, task: Callable[..., Answer], *arguments: Any, stop: Callable[[], bool] = bool
    ) -> Answer:
        """`task(content, *arguments)` in a worker, where `content` is the payload's.

        Raises:
            WorkerLost: A call hung, or the process died twice. Once may be none of its doing.
            Stopped: `stop` said so.
        """
        try:
            return self._call_once(task, arguments, stop)
        except WorkerLost as loss:
            if loss.limit:
                raise
        return self._call_once(task, arguments, stop)

    def _call_once(
        self, task: Callable[..., Answer], arguments: tuple[Any, ...], stop: Callable[[], bool]
    ) -> Answer:
        with self._borrowed(stop) as worker:
            answer, printed = worker.call(task, arguments, stop)
        self._show(printed)
        if isinstance(answer, Exception):
            raise answer
        return answer

    @contextlib.contextmanager
    def _borrowed(self, stop: Callable[[], bool]) -> Iterator[_Worker]:
        with contextlib.ExitStack() as stack:
            with self._queue:  # or a thread that has just let go would always be first again
                stack.enter_context(self._vacancies)
                if stop():
                    raise Stopped
                worker = self._idle.pop() if self._idle else _Worker(self._payload, self._path)
            try:
                yield worker
            except BaseException:
                worker.kill()
                raise
            self._idle.append(worker)

    def tell_all(self, task: Callable[..., None]) -> None:
        """`task(content)` in every idle worker at once."""

        def tell(worker: _Worker) -> None:
            with contextlib.suppress(WorkerLost):
                self._show(worker.call(task, (), bool)[1])

        with concurrent.futures.ThreadPoolExecutor(len(self._idle) or 1) as threads:
            list(threads.map(tell, self._idle))

    def close(self) -> None:
        """End the idle processes. Busy ones end when their callers stop."""
        while self._idle:
            self._idle.pop().kill()
