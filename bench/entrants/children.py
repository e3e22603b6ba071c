"""Run tasks in child processes, a few at a time, and leave none of them behind."""

import concurrent.futures
import contextlib
import os
import pickle
import queue
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from bench.entrants.budget import Budget, Loss
from bench.entrants.host import Broken, Lost
from bench.errors import RunError
from bench.processes.ending import kill_descendants
from strategies.hashing import FIXED_HASHES

FORKS = sys.platform == "linux"
"""Elsewhere a fork is missing or unsafe, so each task starts a new Python."""
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; from bench.entrants.host import serve; "
    "serve(sys.argv[1])"
)
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    **FIXED_HASHES,
    "NUMBA_BOUNDSCHECK": "1",
    "MPLBACKEND": "agg",
}
_STOP_POLL_SECONDS = 0.1


class _Host:
    """A process that has imported all that tasks need, so that a fork of it starts at once."""

    def __init__(self) -> None:
        start_method = "fork" if FORKS else "spawn"
        search_path = [entry or os.getcwd() for entry in _search_path()]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, start_method, *search_path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def run(self, task: Any, budget: Budget) -> Any:
        orders: Any = self._process.stdin
        answers: Any = self._process.stdout
        try:
            pickle.dump((task, budget), orders)
            orders.flush()
            result = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            result = Broken(f"a child process of {sys.executable} could not start, or was killed")
        if isinstance(result, Broken):
            raise RunError(
                f"The tournament cannot go on: {result.cause}. No entry is to blame. Check that "
                "the machine has free memory and disk space, and run it again."
            )
        return result

    def kill(self) -> None:
        kill_descendants(self._process.pid)
        self._process.kill()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._process.communicate()


def _search_path() -> list[str]:
    """Where a child looks for modules.

    The current folder goes last: an entry there may be called random.py.
    """
    return sorted(
        sys.path,
        key=lambda entry: (
            os.path.realpath(entry) == os.getcwd() and not Path(entry, "bench").is_dir()
        ),
    )


class Children(contextlib.ExitStack):
    def __init__(self, count: int, budget: Budget) -> None:
        super().__init__()
        self.budget = budget
        self._count = count
        self._idle = queue.SimpleQueue[_Host]()
        hosts = [_Host() for _ in range(count)]
        self._threads = concurrent.futures.ThreadPoolExecutor(count)
        for host in hosts:
            self._idle.put(host)
            self.callback(host.close)
        self.callback(self._threads.shutdown, cancel_futures=True)
        for host in hosts:
            self.callback(host.kill)

    def _run(self, task: Any, budget: Budget) -> Any:
        """Run a task in a child, and return its result.

        A process that ends gets a second chance, as once may be none of its doing.
        """
        host = self._idle.get()
        try:
            result = host.run(task, budget)
            has_ended = isinstance(result, Lost) and result.cause is Loss.ENDED
            return host.run(task, budget) if has_ended else result
        finally:
            self._idle.put(host)

    def results(
        self,
        tasks: Iterable[Any],
        should_stop: Callable[[], bool] = bool,
        budget: Budget | None = None,
    ) -> Iterator[tuple[Any, Any]]:
        """Each task with the result of its `run`, or with Lost, in the order given."""
        tasks = iter(tasks)
        in_order = deque[tuple[Any, concurrent.futures.Future[Any]]]()
        while not should_stop():
            running = [future for _, future in in_order if not future.done()]
            while len(running) < self._count and (task := next(tasks, None)):
                running.append(self._threads.submit(self._run, task, budget or self.budget))
                in_order.append((task, running[-1]))
            if not in_order:
                return
            concurrent.futures.wait(running, _STOP_POLL_SECONDS, concurrent.futures.FIRST_COMPLETED)
            while in_order and in_order[0][1].done():
                task, future = in_order.popleft()
                yield task, future.result()
