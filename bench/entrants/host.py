"""The child process's side of `children`. It ends when its standard input does."""

import contextlib
import os
import pickle
import select
import signal
import sys
import threading
from pathlib import Path

from bench.entrants.marker import open_marker
from bench.game import patience


def serve(forks: bool) -> None:
    import bench.entrants.tasks  # noqa: F401  (once, for all the forks)

    orders = os.fdopen(os.dup(0), "rb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while line := orders.readline():
        folder = Path(os.fsdecode(line.rstrip(b"\n")))
        if not forks or sys.platform != "linux":
            threading.Thread(target=lambda: (orders.read(1), os._exit(1)), daemon=True).start()
            _work(folder)
            os._exit(0)
        if not (child := os.fork()):
            try:
                os.setpgid(0, 0)
                _work(folder)
            finally:
                os._exit(0)
        parent_gone = False
        while not (parent_gone or os.waitpid(child, os.WNOHANG)[0]):
            parent_gone = bool(select.select([orders], [], [], 0.003)[0])
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)  # and whatever the entry has started
        with contextlib.suppress(OSError):
            (folder / "ended").touch()
        _import_the_compiler_if_used(folder)


def _work(folder: Path) -> None:
    task = pickle.loads((folder / "task").read_bytes())
    (folder / "started").touch()
    marker = open_marker(folder / "marker")
    patience.shared_mark = marker.mark
    (folder / "partial").write_bytes(pickle.dumps(task.run(marker)))
    if "numba" in sys.modules:
        (folder / "compiled").touch()
    (folder / "partial").replace(folder / "result")


def _import_the_compiler_if_used(folder: Path) -> None:
    """With a cold cache, every later trial would import it again."""
    if (folder / "compiled").exists():
        import bench.kernel.python.choosers  # noqa: F401
