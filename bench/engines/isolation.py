"""Play a job's games in worker processes. The loss of one is the fault of whoever was to move."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from bench.errors import RunError
from bench.game import call_limits
from bench.game.call_limits import Limit
from bench.game.chance import Identity
from bench.game.coaching import Coaching, coached, coaching_of
from bench.game.faults import crashed_at, overdue_at
from bench.game.limits import MAX_THREADS
from groundwork.labels import Seating, versus
from groundwork.messages import Option
from strategies import Spec
from strategies.strategy import ROLES

if TYPE_CHECKING:
    from bench.engines.job import Job
    from bench.processes.workers import Workers

Answer = TypeVar("Answer")


class Isolation:
    """The worker processes of one job. A job that never asks for them imports nothing for them."""

    def __init__(self) -> None:
        self.most_workers = MAX_THREADS
        self.why_not = ""
        """Why the job cannot be copied into another process, once that has been found."""
        self._workers: Workers | None = None
        self._lock = threading.Lock()

    def is_available(self, job: Job) -> bool:
        """Whether workers can play the job. A process that is itself watched needs none."""
        with self._lock:
            if not (self._workers or self.why_not or call_limits.shared_mark):
                self._start(job)
        return self._workers is not None

    def _start(self, job: Job) -> None:
        from bench.processes.meters import CallLimits
        from bench.processes.shipping import CannotShip, pack
        from bench.processes.workers import MachineFailed, WorkerLost, Workers

        strategies = {spec.strategy for spec in job.specs.values()}
        try:
            payload = pack(job, strategies, runs_python=True)
            with contextlib.ExitStack() as on_failure:
                workers = Workers(
                    self.most_workers, CallLimits.usual(), payload, stderr=job.printout.write
                )
                on_failure.callback(workers.close)
                workers.call(functools.partial(_with_the_job, _arrive))
                on_failure.pop_all()
            self._workers = workers
        except (CannotShip, OSError) as error:
            self.why_not = str(error) or type(error).__name__
        except (WorkerLost, MachineFailed):
            self.why_not = "a worker ended as it started"

    def call(
        self,
        job: Job,
        task: Callable[..., Answer],
        seating: Seating,
        *arguments: Any,
        stop: Callable[[], bool] = bool,
    ) -> Answer:
        """Run `task(job, seating, *arguments)` in a worker, on its copy of the job.

        Raises:
            Fault: A strategy hung, or ended the process.
            Stopped: `stop` said so.
        """
        from bench.processes.meters import Loss
        from bench.processes.workers import WorkerLost

        assert self._workers
        settings = [
            (spec.strategy.name, dict(spec.settings), coaching_of(spec))
            for spec in job.seated(seating)
        ]
        try:
            answer: Answer = self._workers.call(
                functools.partial(_with_the_job, _with_specs, task, settings, arguments), stop
            )
            return answer
        except WorkerLost as loss:
            mark = loss.status.mark
            if not mark.calling:
                raise RunError(
                    f"A worker process ended twice while it played {versus(seating)}. It may "
                    "have run out of memory: try fewer " + Option("threads") + "."
                ) from None
            identity = Identity(job.seed, job.rules, seating, mark.game)
            call = identity, mark.seat, mark.guess, ROLES[mark.card]
            if loss.cause is Loss.ENDED:
                raise crashed_at(*call) from None
            limit = Limit.COMPUTING if loss.cause is Loss.COMPUTING else Limit.SLEEPING
            raise overdue_at(*call, limit, None) from None

    def tell_all(self, task: Callable[[Job], None]) -> None:
        """Run `task(job)` in each worker that is idle."""
        if self._workers:
            self._workers.tell_all(functools.partial(_with_the_job, task))

    def close(self) -> None:
        if self._workers:
            self._workers.close()


def _arrive(job: Job) -> None:
    """Do nothing. As a worker's first task, it shows that the job can be rebuilt there."""


def _with_specs(
    job: Job,
    task: Callable[..., Answer],
    settings: list[tuple[str, dict[str, float], Coaching | None]],
    arguments: tuple[Any, ...],
) -> Answer:
    """A search makes specs after the job has been sent, so each task brings its own."""
    strategies = {spec.strategy.name: spec.strategy for spec in job.specs.values()}
    specs = [coached(Spec(strategies[name], own), coaching) for name, own, coaching in settings]
    for spec in specs:
        job.specs.setdefault(spec.label, spec)
    return task(job, tuple(spec.label for spec in specs), *arguments)


@functools.cache
def _own_job() -> Job:
    from bench.processes.shipping import unpack
    from bench.processes.worker import own_payload

    job: Job = unpack(own_payload())
    return job


def _with_the_job(task: Callable[..., Any], *arguments: Any) -> Any:
    return task(_own_job(), *arguments)
