"""Do a job's work in worker processes. The loss of one is the fault of whoever was to move."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from bench.engines.job import Job
from bench.errors import RunError
from bench.game import call_limits
from bench.game.call_limits import Limit
from bench.game.chance import Identity
from bench.game.faults import crashed_at, overdue_at, policy_overdue_at
from bench.game.printout import Printout
from groundwork.labels import versus
from groundwork.messages import Option
from groundwork.rules import Matchup
from strategies.strategy import ROLES

if TYPE_CHECKING:
    from bench.processes.workers import WorkerLost, Workers

Answer = TypeVar("Answer")
Copy = TypeVar("Copy")


class Isolation(Generic[Copy]):
    """The workers of one job. A job that never asks for them imports nothing for them."""

    def __init__(
        self, job: Job, make_copy: Callable[[Job], Copy], most: int, printout: Printout
    ) -> None:
        """Each worker calls `make_copy` once, and gives the result to every task."""
        self.why_not = ""
        """Why the job cannot be copied into another process, once that has been found."""
        self._job = job
        self._make_copy = make_copy
        self._most = most
        self._printout = printout
        self._workers: Workers | None = None
        self._lock = threading.Lock()

    def is_available(self) -> bool:
        """Whether workers can play the job. A process that is itself watched needs none."""
        with self._lock:
            if not (self._workers or self.why_not or call_limits.shared_mark):
                self._start()
        return self._workers is not None

    def _start(self) -> None:
        from bench.processes.meters import CallLimits
        from bench.processes.shipping import CannotShip, pack
        from bench.processes.workers import MachineFailed, WorkerLost, Workers

        strategies = {spec.strategy for spec in self._job.specs.values()}
        try:
            payload = pack(
                functools.partial(self._make_copy, self._job), strategies, runs_python=True
            )
            workers = Workers(self._most, CallLimits.usual(), payload, stderr=self._printout.write)
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(workers.close)
                workers.call(functools.partial(_on_own_copy, _arrive))
                on_failure.pop_all()
            self._workers = workers
        except CannotShip as error:
            self.why_not = str(error) or type(error).__name__
        except (WorkerLost, MachineFailed):
            self.why_not = "a worker ended as it started"

    def call(
        self, task: Callable[[Copy], Answer], matchup: Matchup, should_stop: Callable[[], bool]
    ) -> Answer:
        """Do a task that plays games of the matchup.

        Raises:
            Fault: A strategy hung, or ended the process.
            Stopped: `should_stop` said so.
        """
        from bench.processes.workers import WorkerLost

        assert self._workers
        try:
            return self._workers.call(functools.partial(_on_own_copy, task), should_stop)
        except WorkerLost as loss:
            raise self._blame(loss, matchup) from None

    def _blame(self, loss: WorkerLost, matchup: Matchup) -> Exception:
        from bench.processes.meters import Loss

        mark = loss.status.mark
        if not mark.calling:
            return RunError(
                f"A worker process ended twice while it played {versus(matchup.seating)}. It may "
                "have run out of memory: try fewer " + Option("threads") + "."
            )
        move = Identity(self._job.seed, *matchup, mark.game), mark.seat, mark.guess
        role = "act" if mark.seconds else ROLES[mark.card]
        if loss.cause is Loss.ENDED:
            return crashed_at(*move, role)
        if mark.seconds:
            return policy_overdue_at(*move, mark.seconds)
        limit = Limit.COMPUTING if loss.cause is Loss.COMPUTING else Limit.SLEEPING
        return overdue_at(*move, role, limit, None)

    def tell_all(self, task: Callable[[Copy], None]) -> None:
        """Do a task in each worker that is idle."""
        if self._workers:
            self._workers.tell_all(functools.partial(_on_own_copy, task))

    def close(self) -> None:
        if self._workers:
            self._workers.close()


def _arrive(copy: object) -> None:
    """Do nothing. As a worker's first task, it shows that the job can be rebuilt there."""


@functools.cache
def _own_copy() -> Any:
    from bench.processes.shipping import unpack
    from bench.processes.worker import own_payload

    return unpack(own_payload())()


def _on_own_copy(task: Callable[[Any], Answer]) -> Answer:
    return task(_own_copy())
