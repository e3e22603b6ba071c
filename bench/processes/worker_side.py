"""What goes on inside a worker process."""

import contextlib
import functools
import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

import psutil

from bench.game import call_limits
from bench.processes.ending import kill_descendants
from bench.processes.shipping import unpack

_PARENT_POLL_SECONDS = 0.5
_printed = io.StringIO()
_payload = b""


def start(
    payload: bytes,
    path: list[str],
    mark: call_limits.Mark,
    limits: tuple[float, float],
    parent: int,
) -> None:
    global _payload
    _payload = payload
    sys.path[:] = path
    call_limits.CALL_SECONDS, call_limits.SLEEP_SECONDS = limits
    call_limits.shared_mark = mark
    mark.process = os.getpid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    # Whatever a strategy's own child processes or C libraries write must not reach the results.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in 0, 1, 2:
        os.dup2(nowhere, descriptor)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    try:
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_POLL_SECONDS)
    finally:
        kill_descendants(os.getpid())
        os._exit(1)


@functools.cache
def _content() -> Any:
    return unpack(_payload)


def run(task: Callable[..., Any], *arguments: Any) -> tuple[Any, str]:
    """What the task returned or raised, and what was printed meanwhile."""
    try:
        with contextlib.redirect_stderr(_printed):
            answer = task(_content(), *arguments)
    except Exception as error:
        answer = error
    printed = _printed.getvalue()
    _printed.seek(0)
    _printed.truncate()
    return answer, printed
