"""What the readers share: the rules to assume, and what to do with an illegal game."""

import concurrent.futures
import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from groundwork.messages import Option
from groundwork.notices import Notify, to_stderr
from groundwork.rules import STANDARD
from reports.errors import BadFileError
from reports.stats.frames import Figures
from reports.stats.log_checks import LogChecks

MOST_SKIPPED = 10_000
Piece = TypeVar("Piece")
Read = TypeVar("Read")


@dataclass
class Reading:
    notify: Notify = to_stderr
    rules: str = STANDARD
    """Those of a log that does not name its own."""
    skip_bad: bool = False
    may_skip: bool = True
    """Whether the command has `skip_bad`."""
    skipped: list[Figures] = field(default_factory=list)
    log_checks: LogChecks = field(default_factory=LogChecks)

    def reject(self, where: str, place: int, cause: str, remedy: str = "") -> None:
        """`where` and `place` are like "games.txt, line" and 7."""
        if not self.may_skip:
            raise BadFileError(f"{where} {place}: " + cause + ". Mend the file.")
        if not self.skip_bad:
            raise BadFileError(
                f"{where} {place}: "
                + cause
                + f". {remedy}"
                + Option("skip_bad", True)
                + " analyses the legal games alone."
            )
        if len(self.skipped) == MOST_SKIPPED:
            raise BadFileError(
                f"{where} {place}: "
                + cause
                + ". "
                + Option("skip_bad", True)
                + f" stops at {MOST_SKIPPED:,} bad games."
            )
        file, _, unit = where.rpartition(", ")
        self.skipped.append({"file": file, unit: place, "cause": cause})

    def tell_of_skipped(self) -> None:
        for skipped in self.skipped:
            place = f"line {skipped['line']}" if "line" in skipped else f"row {skipped['row']}"
            self.notify(f"Skipped the game at {skipped['file']}, {place}: {skipped['cause']}.")


def read_ahead(read: Callable[[Piece], Read], pieces: Iterable[Piece]) -> Iterator[Read]:
    """`map`, with a few pieces read on other threads. Their number bounds the memory."""
    threads = min(os.cpu_count() or 1, 4)
    pieces = iter(pieces)
    with concurrent.futures.ThreadPoolExecutor(threads) as pool:
        ahead = deque(pool.submit(read, piece) for piece in itertools.islice(pieces, threads))
        while ahead:
            ahead.extend(pool.submit(read, piece) for piece in itertools.islice(pieces, 1))
            yield ahead.popleft().result()
