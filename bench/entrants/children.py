"""Run tasks in child processes, a few at a time, and leave none of them behind."""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from bench.entrants.marker import Marker, new_marker, read_marker
from bench.errors import RunError

FORKS = sys.platform == "linux"
"""Elsewhere a fork is missing or unsafe, so each task starts a new Python."""
_START = (
    "import sys; sys.path[:] = sys.argv[2:]; from bench.entrants.host import serve; "
    "serve(sys.argv[1] == 'True')"
)
_POLL_SECONDS = 0.005


class Lost(NamedTuple):
    """In place of a task's result: it ran out of time, or its process ended."""

    timed_out: bool
    marker: Marker


class _Host:
    """A process that has imported all that tasks need, and is sent their folders."""

    def __init__(self) -> None:
        environment = os.environ | {
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONHASHSEED": "0",
            "NUMBA_BOUNDSCHECK": "1",
            "MPLBACKEND": "agg",
        }
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-P",
                "-c",
                _START,
                str(FORKS),
                *(each or os.getcwd() for each in _search_path()),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=environment,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def send(self, folder: Path) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # it has died, which the next look finds
            self.process.stdin.write(os.fsencode(folder) + b"\n")
            self.process.stdin.flush()

    def kill(self) -> None:
        family = []
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(self.process.pid).children(recursive=True)
        for process in *family, self.process:
            with contextlib.suppress(psutil.Error, OSError):
                process.kill()
        with contextlib.suppress(OSError):
            self.process.communicate()


def _search_path() -> list[str]:
    """The current folder goes last: an entry there may be called random.py."""
    return sorted(
        sys.path,
        key=lambda entry: (
            os.path.realpath(entry) == os.getcwd() and not Path(entry, "bench").is_dir()
        ),
    )


class _Running:
    def __init__(self, task: Any, host: _Host, folder: Path) -> None:
        self.task, self.host, self.folder = task, host, folder
        self.result: Any = None
        self._step, self._since = -1, 0.0
        folder.mkdir()
        (folder / "task").write_bytes(pickle.dumps(task))
        new_marker(folder / "marker")
        host.send(folder)

    def look(self, timeout: float) -> None:
        """The clock runs from the start of the task, or of its latest game."""
        ended = self.host.process.poll() is not None or (self.folder / "ended").exists()
        if ended and (self.folder / "result").exists():
            self.result = pickle.loads((self.folder / "result").read_bytes())
        elif not (self.folder / "started").exists():
            if ended:
                raise RunError(
                    f"A child process of {sys.executable} could not start. Check that it can "
                    f"import bench."
                )
        elif (marker := read_marker(self.folder / "marker")).mark.game != self._step and not ended:
            self._step, self._since = marker.mark.game, time.monotonic()
        elif ended or time.monotonic() - self._since > timeout:
            self.result = Lost(not ended, marker)


class Children(contextlib.ExitStack):
    def __init__(self, count: int, timeout: float) -> None:
        super().__init__()
        self._count, self._timeout, self._tasks = count, timeout, 0
        self._folder = Path(
            self.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        )
        self._idle: list[_Host] = []
        self._busy: list[_Running] = []
        self.callback(self._kill_all)
        self._idle += [_Host() for _ in range(count)]

    def _kill_all(self) -> None:
        for host in *self._idle, *(each.host for each in self._busy):
            host.kill()

    def results(
        self, tasks: Iterable[Any], should_stop: Callable[[], bool] = bool
    ) -> Iterator[tuple[Any, Any]]:
        """Each task with the result of its `run`, or with Lost, in the order given."""
        tasks, in_order = iter(tasks), deque[_Running]()
        while not should_stop():
            while len(self._busy) < self._count and (task := next(tasks, None)):
                self._tasks += 1
                self._idle = self._idle or [_Host()]
                in_order.append(_Running(task, self._idle[-1], self._folder / str(self._tasks)))
                self._busy.append(in_order[-1])
                self._idle.pop()
            if not in_order:
                return
            time.sleep(_POLL_SECONDS)
            for running in list(self._busy):
                running.look(self._timeout)
                if running.result is not None:
                    if isinstance(running.result, Lost) or not FORKS:
                        running.host.kill()
                    else:
                        self._idle.append(running.host)
                    self._busy.remove(running)
            while in_order and in_order[0].result is not None:
                yield in_order[0].task, in_order.popleft().result
