"""How a job tells its caller what is happening, apart from its result."""

import contextlib
import sys
from collections.abc import Callable

from groundwork.labels import printable

Notify = Callable[[str], None]
Progress = Callable[[int, int | None], None]
"""Called with the games finished, and the games planned if that is known."""


def to_stderr(message: str) -> None:
    with contextlib.suppress(OSError):  # that nobody listens is no reason to stop
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def no_notices(message: str) -> None:
    """Say nothing."""


def no_progress(done: int, total: int | None) -> None:
    """Show nothing."""


def once(notify: Notify) -> Notify:
    """Pass each distinct message on only the first time."""
    said: set[str] = set()

    def notify_once(message: str) -> None:
        if message not in said:
            said.add(message)
            notify(message)

    return notify_once
