"""Where batches are played. `cluster` has one more pool."""

import concurrent.futures
import functools
from typing import Any, Protocol

import numpy as np

from bench.engines.engine import Engine
from bench.running.batches import Keep, Played, play_batches
from bench.running.plan import Batch

POLL_SECONDS = 0.05
_GAMES_IN_FLIGHT = 2**21  # with their rows, 36 MB


class Pool(Protocol):
    window: int
    """The most parcels in flight, which bounds memory."""
    parcel_games: int
    """Batches are sent in parcels that cost at least this many games."""

    def submit(self, parcel: list[Batch], keep: Keep) -> Any: ...

    def poll(self, ticket: Any) -> list[Played] | None:
        """The outcome, or None if it is not there after a short wait."""

    def cancel(self, ticket: Any) -> None:
        """Drop a ticket whose outcome will not be asked for."""

    def close(self) -> None:
        """Abandon whatever is in flight."""


_Ticket = concurrent.futures.Future[list[Played]] | functools.partial[list[Played]]


class LocalPool:
    """A pool of threads in this process.

    The kernel runs without the GIL, or in worker processes, so plain threads use every core.

    Python in this process is left to the caller's thread, which alone can be sent signals.
    """

    parcel_games = 512  # handing over smaller ones would take longer than playing them

    def __init__(self, engine: Engine, threads: int) -> None:
        # Wide enough that the other threads keep busy behind one slow batch.
        most = max(_GAMES_IN_FLIGHT // engine.batch_sizes.most, 2 * threads)
        self.window = min(16 + 8 * threads, most)
        self._engine = engine
        self._executor = concurrent.futures.ThreadPoolExecutor(threads)
        # Once glibc has freed a large block, it keeps those of a batch for the next, and no longer
        # has the system map and clear them each time.
        np.empty(2**23, np.uint8)

    def submit(self, parcel: list[Batch], keep: Keep) -> _Ticket:
        play = functools.partial(play_batches, self._engine, parcel, keep)
        return self._executor.submit(play) if self._engine.uses_threads else play

    def poll(self, ticket: _Ticket) -> list[Played] | None:
        if isinstance(ticket, functools.partial):
            return ticket()
        try:
            return ticket.result(POLL_SECONDS)
        except TimeoutError:
            return None

    def cancel(self, ticket: _Ticket) -> None:
        if isinstance(ticket, concurrent.futures.Future):
            ticket.cancel()

    def close(self) -> None:
        self._engine.stop()
        self._executor.shutdown(cancel_futures=True)
