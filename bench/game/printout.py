"""What strategies print. A million games would flood a terminal, so only the start is shown."""

import contextlib
import io
import sys
from collections.abc import Iterator

from groundwork.labels import without_controls

LINES_OF_A_RUN = 100
LINES_OF_A_REPLAY = 10_000
_LONG_LINE = 200
_THE_REST = (
    "The rest of what the strategies print is left out. `bench replay` shows up to "
    f"{LINES_OF_A_REPLAY:,} lines of one game."
)


class Printout(io.TextIOBase):
    """A stream whose first lines go to standard error, since standard output is for results."""

    def __init__(self, lines: int = LINES_OF_A_RUN) -> None:
        self._stream = sys.stderr
        self._lines = lines
        self._lines_left = lines
        self._characters_left = lines * _LONG_LINE
        self.is_full = lines == 0

    def __reduce__(self) -> tuple[object, ...]:
        """A copy writes to the standard error of its own process."""
        return Printout, (self._lines,)

    def write(self, text: str) -> int:
        if self.is_full:
            return len(text)
        for line in text.splitlines(keepends=True):
            room = self._characters_left if self._lines_left else 0
            if len(line) > room:
                self.is_full = True
                self._show(f"{line[:room]}\n{_THE_REST}\n")
                break
            self._show(line)
            self._lines_left -= line.endswith("\n")
            self._characters_left -= len(line)
        return len(text)

    def _show(self, text: str) -> None:
        with contextlib.suppress(OSError):  # a closed stream is not the strategy's fault
            self._stream.write(without_controls(text))

    @contextlib.contextmanager
    def muted(self) -> Iterator[None]:
        was_full = self.is_full
        self.is_full = True
        try:
            yield
        finally:
            self.is_full = was_full
