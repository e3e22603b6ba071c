"""Run a user's Python so that a seed repeats, little is printed, and no call lasts for ever."""

import contextlib
import ctypes
import functools
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from bench.game import call_limits
from bench.game.call_limits import CallTimer, Limit, Mark, tick_seconds
from bench.game.printout import Printout
from strategies.homes import at_home
from strategies.seeding import seeded


class Overdue(BaseException):
    """Raised inside a call that has gone on too long."""


class Supervisor:
    """Makes the calls of strategies, and interrupts one that passes a limit."""

    def __init__(self, printout: Printout | None = None) -> None:
        """Without a `printout`, what the strategies print is dropped."""
        self.printout = printout or Printout(lines=0)
        self.mark = call_limits.shared_mark or Mark()
        self.passed: Limit | None = None
        """The limit that the latest call has passed."""

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        mark = self.mark
        streams = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = self.printout
        self.passed = None
        mark.calls += 1
        mark.calling = True
        try:
            answer = function(*arguments)
        finally:
            mark.calling = False
            sys.stdout, sys.stderr = streams
        if self.passed:
            raise Overdue  # it was caught in there
        return answer

    @contextlib.contextmanager
    def catching_output(self) -> Iterator[None]:
        """For calls that the kernel makes itself, and not through `call`."""
        with contextlib.redirect_stdout(self.printout), contextlib.redirect_stderr(self.printout):
            yield

    @contextlib.contextmanager
    def watching(self, seed: int) -> Iterator[None]:
        """Seed the generators, and keep time on the calls that this thread makes."""
        # Only a signal ends a sleep or a huge power, and only the main thread gets signals.
        by_signal = (
            hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        )
        with seeded(seed), at_home(None), self._by_signal() if by_signal else self._by_thread():
            yield

    def _is_stuck(self, timer: CallTimer, frame: FrameType | None, cpu_seconds: float) -> bool:
        if numba_is_compiling(frame):
            self.mark.calls += 1  # the call's own time starts again
        limit = timer.tick(cpu_seconds)
        self.passed = self.passed or limit
        self.mark.was_interrupted = self.passed is not None
        return limit is not None

    @contextlib.contextmanager
    def _by_signal(self) -> Iterator[None]:
        timer = CallTimer(self.mark)

        def tick(_: int, frame: FrameType | None) -> None:
            raised_before = self.passed is not None
            if self._is_stuck(timer, frame, time.thread_time()):
                if raised_before:
                    _raise_in_handlers_too(frame)
                raise Overdue

        tracer = sys.gettrace()
        handler = signal.signal(signal.SIGALRM, tick)
        alarm = signal.setitimer(signal.ITIMER_REAL, tick_seconds(), tick_seconds())
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, *alarm)
            signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)
            if sys.gettrace() is not tracer:
                sys.settrace(tracer)

    @contextlib.contextmanager
    def _by_thread(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            interrupt: Callable[[], None] = functools.partial(
                _raise_in_thread, threading.get_ident()
            )
            if os.name == "nt" and threading.current_thread() is threading.main_thread():
                interrupt = stack.enter_context(self._borrowing_ctrl_c())
            stack.callback((done := threading.Event()).set)
            watched = threading.get_ident(), _cpu_clock_of_this_thread()
            threading.Thread(
                target=self._watch, args=(*watched, interrupt, done), daemon=True
            ).start()
            yield

    def _watch(
        self,
        thread: int,
        cpu_clock: Callable[[], float],
        interrupt: Callable[[], None],
        done: threading.Event,
    ) -> None:
        timer = CallTimer(self.mark)
        while not done.wait(tick_seconds()):
            raised_before = self.passed is Limit.COMPUTING
            if self._is_stuck(timer, sys._current_frames().get(thread), cpu_clock()):
                if raised_before:
                    self.mark.stubborn = self.mark.calls
                interrupt()

    @contextlib.contextmanager
    def _borrowing_ctrl_c(self) -> Iterator[Callable[[], None]]:
        """On Windows, that signal alone ends a sleep. The user's own still has its usual effect."""
        is_ours = threading.Event()

        def interrupt() -> None:
            is_ours.set()
            signal.raise_signal(signal.SIGINT)

        def handle(number: int, frame: FrameType | None) -> None:
            if not is_ours.is_set():
                if callable(usual):
                    usual(number, frame)
                return
            is_ours.clear()
            if self.mark.calling:
                _raise_in_handlers_too(frame)
                raise Overdue

        tracer = sys.gettrace()
        usual = signal.signal(signal.SIGINT, handle)
        try:
            yield interrupt
        finally:
            signal.signal(signal.SIGINT, signal.SIG_DFL if usual is None else usual)
            if sys.gettrace() is not tracer:
                sys.settrace(tracer)


def _raise_in_thread(thread: int) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overdue))


def _cpu_clock_of_this_thread() -> Callable[[], float]:
    """A clock that other threads can read. Windows and macOS offer only the whole process's."""
    if not hasattr(time, "pthread_getcpuclockid"):
        return time.process_time
    clock = time.pthread_getcpuclockid(threading.get_ident())
    return lambda: time.clock_gettime(clock)


def _frames_from(frame: FrameType | None) -> list[FrameType]:
    return [caller for caller, _ in traceback.walk_stack(frame)] if frame else []


def numba_is_compiling(frame: FrameType | None) -> bool:
    return any(
        caller.f_globals.get("__name__", "").startswith("numba.")
        and caller.f_code.co_name.startswith("compile")
        for caller in _frames_from(frame)
    )


def _raise_in_handlers_too(frame: FrameType | None) -> None:
    """A bare `except:` has caught Overdue, so raise it at the user's next line as well."""
    sys.settrace(lambda *_: None)
    for caller in _frames_from(frame):
        if caller.f_globals.get("__name__", "").startswith("bench."):
            break  # the strategy was called from here
        caller.f_trace = _raise_overdue


def _raise_overdue(frame: FrameType, event: str, _: object) -> object:
    if event == "line":
        raise Overdue
    return _raise_overdue
