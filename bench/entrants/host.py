"""A host: it runs each task that it is sent in a child of its own, and holds that to a budget.

Orders and answers are pickles on its standard input and output, and it ends when its input does.
"""

import contextlib
import multiprocessing
import multiprocessing.sharedctypes
import os
import pickle
import signal
import sys
import threading
from multiprocessing.connection import wait
from typing import Any, NamedTuple

import psutil

from bench.entrants.budget import TICK_SECONDS, Budget, Loss, Meter, UsageLog
from bench.entrants.marker import Marker
from bench.game import call_limits
from bench.processes.ending import kill_descendants
from strategies.archives import is_for_lack_of_room

_PARENT_POLL_SECONDS = 0.2


class Lost(NamedTuple):
    """The result of a task whose process has ended, or has passed its budget."""

    cause: Loss
    marker: Marker


class Broken(NamedTuple):
    """The result of a task when the machine has failed, and no entry is to blame."""

    cause: str


def serve(start_method: str) -> None:
    import bench.entrants.tasks

    orders = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    threading.Thread(target=_end_with, args=(psutil.Process().parent(),), daemon=True).start()
    with contextlib.suppress(EOFError):
        while True:
            task, budget = pickle.load(orders)
            try:
                answer, has_compiled = _run(task, budget, start_method, [orders, answers])
            except OSError as error:
                answer = pickle.dumps(Broken(str(error)))
                has_compiled = False
            answers.write(answer)
            answers.flush()
            if has_compiled and start_method == "fork":  # or every later trial would import it
                import bench.kernel.python.choosers  # noqa: F401


def _end_with(parent: psutil.Process) -> None:
    with contextlib.suppress(psutil.Error):
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            threading.Event().wait(_PARENT_POLL_SECONDS)
    kill_descendants(os.getpid())
    os._exit(1)


def _run(task: Any, budget: Budget, start_method: str, pipes: list[Any]) -> tuple[bytes, bool]:
    """The pickled result, and whether the child needed the compiler."""
    context: Any = multiprocessing.get_context(start_method)
    marker = multiprocessing.sharedctypes.RawValue(Marker)
    receiver, sender = context.Pipe(duplex=False)
    inherited = [pipe.fileno() for pipe in pipes if start_method == "fork"]
    child = context.Process(target=_work, args=(task, budget, marker, sender, inherited))
    child.start()
    sender.close()
    try:
        meter = Meter(child.pid, marker, budget)
        loss = None
        while not (loss or wait([receiver, child.sentinel], TICK_SECONDS) or not child.is_alive()):
            loss = meter.tick()
        with contextlib.suppress(EOFError, OSError):
            if not loss and receiver.poll():
                outcome: tuple[bytes, bool] = receiver.recv()
                return outcome
        if not marker.started:
            return pickle.dumps(Broken("a child process ended as it started")), False
        return pickle.dumps(Lost(loss or Loss.ENDED, Marker.from_buffer_copy(marker))), False
    finally:
        receiver.close()
        kill_descendants(child.pid)
        if hasattr(os, "killpg"):
            with contextlib.suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)  # also what has lost its parent
        child.kill()
        child.join()


def _work(task: Any, budget: Budget, marker: Marker, sender: Any, inherited: list[int]) -> None:
    for descriptor in inherited:
        os.close(descriptor)
    if hasattr(os, "setpgid"):
        os.setpgid(0, 0)
    call_limits.shared_mark = marker.mark
    log = UsageLog(marker)
    marker.started = True
    try:
        result = task.run(marker)
    except OSError as error:
        if not is_for_lack_of_room(error):
            raise
        result = Broken(str(error))
    log.book()
    if log.own_peak_bytes > budget.megabytes * 10**6:  # between two ticks
        result = Lost(Loss.MEMORY, Marker.from_buffer_copy(marker))
    sender.send((pickle.dumps(result), "numba" in sys.modules))
    os._exit(0)
