"""Where batches are played. `cluster` and a tournament each have one more pool."""

import concurrent.futures
import functools
from collections.abc import Iterable, Iterator
from typing import Protocol, TypeVar

import numpy as np

from bench.engines.engine import Engine
from bench.running.batches import Keep, Played, play_batches
from bench.running.plan import Batch

POLL_SECONDS = 0.05
_GAMES_IN_FLIGHT = 2**21  # with their rows, 36 MB
_COST_OF_A_TASK = 512  # handing over smaller ones would take longer than playing them

Task = list[Batch]
"""Batches that a pool takes in one go."""
Ticket = TypeVar("Ticket")


class Pool(Protocol[Ticket]):
    window: int
    """The most tasks in flight, which bounds memory."""

    def tasks(self, batches: Iterable[Batch]) -> Iterator[Task]: ...

    def submit(self, task: Task, keep: Keep) -> Ticket: ...

    def poll(self, ticket: Ticket) -> list[Played] | None:
        """The outcome, or None if it is not there after a short wait."""

    def cancel(self, ticket: Ticket) -> None:
        """Drop a ticket whose outcome will not be asked for."""

    def close(self) -> None:
        """Abandon whatever is in flight."""


def tasks_that_cost(least: int, batches: Iterable[Batch], engine: Engine) -> Iterator[Task]:
    task = []
    cost = 0
    for batch in batches:
        task.append(batch)
        cost += len(batch.games) * engine.cost(batch.matchup.seating)
        if cost >= least:
            yield task
            task = []
            cost = 0
    if task:
        yield task


LocalTicket = concurrent.futures.Future[list[Played]] | functools.partial[list[Played]]


class LocalPool:
    """A pool of threads in this process.

    The kernel runs without the GIL, or in worker processes, so plain threads use every core.

    Python in this process is left to the caller's thread, which alone can be sent signals.
    """

    def __init__(self, engine: Engine, threads: int) -> None:
        # Wide enough that the other threads keep busy behind one slow batch.
        most = max(_GAMES_IN_FLIGHT // engine.batch_sizes.most, 2 * threads)
        self.window = min(16 + 8 * threads, most)
        self._engine = engine
        self._threads = concurrent.futures.ThreadPoolExecutor(threads)
        # Once glibc has freed a large block, it keeps those of a batch for the next, and no longer
        # has the system map and clear them each time.
        np.empty(2**23, np.uint8)

    def tasks(self, batches: Iterable[Batch]) -> Iterator[Task]:
        return tasks_that_cost(_COST_OF_A_TASK, batches, self._engine)

    def submit(self, task: Task, keep: Keep) -> LocalTicket:
        play = functools.partial(play_batches, self._engine, task, keep)
        return self._threads.submit(play) if self._engine.uses_threads else play

    def poll(self, ticket: LocalTicket) -> list[Played] | None:
        if isinstance(ticket, functools.partial):
            return ticket()
        try:
            return ticket.result(POLL_SECONDS)
        except TimeoutError:
            return None

    def cancel(self, ticket: LocalTicket) -> None:
        if isinstance(ticket, concurrent.futures.Future):
            ticket.cancel()

    def close(self) -> None:
        self._engine.stop()
        self._threads.shutdown(cancel_futures=True)
