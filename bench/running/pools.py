"""Where batches are played. Threads are here; `bench.running.cluster` has the other pool."""

import concurrent.futures
from typing import Any, Protocol

from bench.running.batches import Played, play_batches
from bench.running.engines import Engine
from bench.running.plan import Batch

POLL_SECONDS = 0.05


class Pool(Protocol):
    window: int
    """The most parcels in flight, which bounds memory."""
    parcel_games: int
    """Batches are sent in parcels of at least this many games."""

    def submit(self, parcel: list[Batch], with_rows: bool) -> Any: ...

    def poll(self, ticket: Any) -> list[Played] | None:
        """The outcome, or None if it is not there after a short wait."""

    def close(self) -> None:
        """Abandon whatever is in flight."""


class ThreadPool:
    """The kernel runs without the GIL, so plain threads use every core."""

    parcel_games = 1

    def __init__(self, engine: Engine, threads: int) -> None:
        threads = threads if engine.compiled else 1  # Python's threads would only take turns
        # Wide enough that the other threads keep busy behind one slow batch.
        self.window = 16 + 8 * threads
        self._engine = engine
        self._executor = concurrent.futures.ThreadPoolExecutor(threads)

    def submit(self, parcel: list[Batch], with_rows: bool) -> Any:
        return self._executor.submit(play_batches, self._engine, parcel, with_rows)

    def poll(self, ticket: concurrent.futures.Future[list[Played]]) -> list[Played] | None:
        try:
            return ticket.result(POLL_SECONDS)
        except TimeoutError:
            return None

    def close(self) -> None:
        self._engine.stop()
        self._executor.shutdown(wait=False, cancel_futures=True)
