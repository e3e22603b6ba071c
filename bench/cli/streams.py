"""Set up the standard streams of the command line, so that they behave alike on every system."""

import contextlib
import errno
import io
import os
import sys
from typing import Any, TextIO


class _RedirectedOnWindows(io.FileIO):
    """Windows calls a write to a closed pipe an invalid argument."""

    def write(self, content: Any, /) -> int:
        try:
            return super().write(content)
        except OSError as error:
            if error.errno == errno.EINVAL and not self.seekable():
                raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
            raise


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
    _use_utf_8_where_redirected()
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    with contextlib.suppress(OSError, AttributeError):  # either stream may be closed
        if runs_users_code:
            # A program that a strategy starts inherits descriptor 1, so that leads to the notices.
            results = _opened_for_results(os.dup(1))
            os.dup2(2, 1)
            sys.stdout = results
        elif os.name == "nt" and not sys.stdout.isatty():
            sys.stdout = _opened_for_results(1)
