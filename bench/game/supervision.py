"""Run a user's Python so that a seed repeats, nothing is printed, and no call lasts for ever."""

import contextlib
import ctypes
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from strategies.seeding import seeded

CALL_SECONDS = 3.0
_TICKS = 6  # counted, and not timed, so that a suspended process is not taken for a stuck one


class Overdue(BaseException):
    """Raised inside a call that has gone on too long."""


class Supervisor:
    def __init__(self) -> None:
        self._calls = self._seen = self._ticks = 0
        self._calling = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        output, sys.stdout = sys.stdout, sys.stderr  # standard output is for results
        self._calls += 1
        self._calling = True
        try:
            answer = function(*arguments)
        finally:
            self._calling, sys.stdout = False, output
        if self._ticks >= _TICKS and self._seen == self._calls:
            raise Overdue  # it was caught in there
        return answer

    @contextlib.contextmanager
    def watching(self, seed: int) -> Iterator[None]:
        """Only a signal ends a sleep or a huge power, and only the main thread gets signals."""
        by_signal = (
            hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        )
        with seeded(seed), self._by_signal() if by_signal else self._by_thread():
            yield

    def _is_stuck(self) -> bool:
        stuck = self._calling and self._seen == self._calls
        self._seen, self._ticks = self._calls, self._ticks + 1 if stuck else 0
        return self._ticks >= _TICKS

    @contextlib.contextmanager
    def _by_signal(self) -> Iterator[None]:
        def tick(_: int, frame: FrameType | None) -> None:
            if self._is_stuck():
                if self._ticks > _TICKS:  # a bare `except:` caught it, so raise in that handler too
                    sys.settrace(lambda *_: None)
                    while frame and frame.f_code is not Supervisor.call.__code__:
                        frame.f_trace, frame = _raise_overdue, frame.f_back
                raise Overdue

        interval, tracer = CALL_SECONDS / _TICKS, sys.gettrace()
        handler = signal.signal(signal.SIGALRM, tick)
        timer = signal.setitimer(signal.ITIMER_REAL, interval, interval)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *timer)
            signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)
            if sys.gettrace() is not tracer:
                sys.settrace(tracer)

    @contextlib.contextmanager
    def _by_thread(self) -> Iterator[None]:
        done, watched = threading.Event(), ctypes.c_ulong(threading.get_ident())

        def watch() -> None:
            while not done.wait(CALL_SECONDS / _TICKS):
                if self._is_stuck():
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(watched, ctypes.py_object(Overdue))

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()


def _raise_overdue(frame: FrameType, event: str, _: Any) -> Any:
    if event == "line":
        raise Overdue
    return _raise_overdue
