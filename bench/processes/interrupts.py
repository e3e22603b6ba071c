"""Turn Ctrl-C, SIGTERM and SIGHUP into a flag, so that a job stops between its steps."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

from bench.errors import Stopped


def stopping_signals() -> list[int]:
    """The signals that stop a job.

    Windows has no SIGHUP, and `nohup` asks for it to be ignored.
    """
    hang_up = getattr(signal, "SIGHUP", None)
    heeded = [hang_up] if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN else []
    return [signal.SIGINT, signal.SIGTERM, *heeded]


@contextlib.contextmanager
def stop_on_signals(stop: threading.Event) -> Iterator[None]:
    """Have those signals set an event, in place of their usual effect.

    Enter this after importing polars: its own handler would abort a file being written.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in stopping_signals()}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


def never() -> bool:
    return False


def until(should_stop: Callable[[], bool], games: range) -> Iterator[int]:
    """The games, one by one. Raises Stopped."""
    for game in games:
        if should_stop():
            raise Stopped
        yield game
