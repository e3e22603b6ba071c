"""polars' threads do not survive a fork: in the child, its next query would wait for ever."""

import contextlib
import os
import re
import sys
from pathlib import Path

_had_threads = _threads_lost = False


def _polars_has_threads() -> bool:
    if "polars" not in sys.modules:
        return False
    with contextlib.suppress(OSError):  # only Linux lists them
        names = [(task / "comm").read_text() for task in Path("/proc/self/task").iterdir()]
        return any(re.match("polars|tokio|async-exec|rayon", name) for name in names)
    return True


def _before_fork() -> None:
    global _had_threads
    _had_threads = _polars_has_threads()


def _in_child() -> None:
    global _threads_lost
    _threads_lost = _threads_lost or _had_threads


def check_not_forked() -> None:
    """Call this before using polars."""
    if _threads_lost:
        raise RuntimeError(
            "This process was forked after polars had started its threads, so it would hang. "
            'Start processes with spawn: multiprocessing.get_context("spawn").'
        )


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
