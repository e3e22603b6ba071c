"""Where batches are played. `cluster` has one more pool."""

import concurrent.futures
from typing import Any, Protocol

import numpy as np

from bench.running.batches import Played, play_batches
from bench.running.engines import Engine
from bench.running.plan import Batch

POLL_SECONDS = 0.05
_GAMES_IN_FLIGHT = 2**21  # with their rows, 36 MB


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

    parcel_games = 512  # handing over smaller ones would take longer than playing them

    def __init__(self, engine: Engine, threads: int) -> None:
        # Wide enough that the other threads keep busy behind one slow batch.
        most = max(_GAMES_IN_FLIGHT // engine.batch_sizes[1], 2 * threads)
        self.window, self._engine = min(16 + 8 * threads, most), engine
        self._executor = concurrent.futures.ThreadPoolExecutor(threads)
        # Once glibc has freed a large block, it keeps those of a batch for the next, and no longer
        # has the system map and clear them each time.
        np.empty(2**23, np.uint8)

    def submit(self, parcel: list[Batch], with_rows: bool) -> Any:
        return self._executor.submit(play_batches, self._engine, parcel, with_rows)

    def poll(self, ticket: concurrent.futures.Future[list[Played]]) -> list[Played] | None:
        try:
            return ticket.result(POLL_SECONDS)
        except TimeoutError:
            return None

    def close(self) -> None:
        self._engine.stop()
        self._executor.shutdown(cancel_futures=True)


class CallersThread:
    """For Python, where threads would only take turns, and only this one can be sent signals."""

    window = parcel_games = 1

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def submit(self, parcel: list[Batch], with_rows: bool) -> Any:
        return play_batches(self._engine, parcel, with_rows)

    def poll(self, ticket: list[Played]) -> list[Played]:
        return ticket

    def close(self) -> None:
        """Nothing is in flight."""


def local_pool(engine: Engine, threads: int) -> Pool:
    return ThreadPool(engine, threads) if engine.compiled else CallersThread(engine)
