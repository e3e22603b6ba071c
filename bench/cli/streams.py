"""Set up the standard streams of the command line, so that they behave alike on every system."""

import contextlib
import errno
import io
import os
import sys
from typing import Any, TextIO

from groundwork.labels import without_controls


class _RedirectedOnWindows(io.FileIO):
    """Windows calls a write to a closed pipe an invalid argument."""

    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno == errno.EINVAL and not self.seekable():
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


class _ForNotices(io.FileIO):
    """What cannot be written is dropped: a run must not end because nobody reads its notices."""

    def write(self, content: Any, /) -> int:
        with contextlib.suppress(OSError):
            return super().write(content) or 0
        return len(content)


class _StandardError(io.TextIOWrapper):
    """Users' code prints here too, so control characters are spelled out."""

    def __init__(self, original: TextIO) -> None:
        on_console = os.name == "nt" and original.isatty()  # which has a class of its own
        raw = original.buffer if on_console else _ForNotices(2, "w", closefd=False)
        super().__init__(raw, original.encoding, "backslashreplace", write_through=True)
        self.styled = io.TextIOWrapper(raw, self.encoding, self.errors, write_through=True)

    def write(self, text: str, /) -> int:
        super().write(without_controls(text))
        return len(text)


def styled_stderr() -> TextIO:
    """Standard error, for our own colours and progress bars."""
    return sys.stderr.styled if isinstance(sys.stderr, _StandardError) else sys.stderr


def _reopen_if_closed() -> None:
    """Or the next file to be opened would get the descriptor, and what is printed with it."""
    for descriptor, name in enumerate(["stdin", "stdout", "stderr"]):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "w" if descriptor else "r", closefd=False))


def _opened_for_results(descriptor: int) -> TextIO:
    encoding = sys.stdout.encoding
    if os.name != "nt" or os.isatty(descriptor):
        return open(descriptor, "w", encoding=encoding, errors="replace", closefd=False)
    raw = _RedirectedOnWindows(descriptor, "w", closefd=False)
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, errors="replace")


def _use_utf_8_where_redirected() -> None:
    """Windows would use its old code page, which has few of the world's letters."""
    if os.name == "nt" and "PYTHONIOENCODING" not in os.environ:
        for stream in sys.stdout, sys.stderr:
            if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
                stream.reconfigure(encoding="utf-8", errors=stream.errors)


def prepare_streams(runs_users_code: bool) -> None:
    _reopen_if_closed()
    _use_utf_8_where_redirected()
    sys.stderr = _StandardError(sys.stderr)
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if runs_users_code:
        # A program that a strategy starts inherits descriptor 1, so that leads to the notices.
        results = _opened_for_results(os.dup(1))
        os.dup2(2, 1)
        sys.stdout = results
    elif os.name == "nt" and not sys.stdout.isatty():
        sys.stdout = _opened_for_results(1)
