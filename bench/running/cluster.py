"""A pool that plays batches on a Dask cluster."""

import contextlib
import functools
import pickle
import time
from collections.abc import Callable
from typing import Any

from bench.code_digest import code_digest
from bench.errors import InputError, RunError
from bench.running.batches import Played, play_batches
from bench.running.engines import Engine
from bench.running.job import Job
from bench.running.plan import Batch
from bench.running.pools import POLL_SECONDS
from reports.notices import Notify, to_stderr
from reports.storage.files import reason
from reports.version import VERSION
from strategies.fingerprint import Fingerprint

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 15.0
"""How long to do without any worker, at the start or later."""
SILENCE_SECONDS = 60.0
"""How long the scheduler may leave a question unanswered."""
_LARGEST_PARCEL = 2**18  # long enough to hide Dask's cost for a task


def build() -> str:
    """What a worker must have too, for its games to be ours."""
    return f"{VERSION} ({code_digest()})"


@functools.lru_cache(maxsize=4)
def _engine(payload: bytes) -> Engine:
    job, engine = pickle.loads(payload)
    started: Engine = engine(job, to_stderr)
    return started


def play_on_worker(payload: bytes, parcel: list[tuple[Any, ...]], with_rows: bool) -> list[Played]:
    return play_batches(_engine(payload), [Batch(*batch) for batch in parcel], with_rows)


def _task(expected_build: str) -> Callable[..., Any]:
    """A closure travels by value, so it runs, and can say so, where the product is missing.

    Without work it only checks the worker. It returns the worker's build if that is not ours.
    """

    def play_parcel(*work: Any) -> Any:
        try:
            from bench.running import cluster

            found = cluster.build()
        except (ImportError, AttributeError):
            return "none"
        if found != expected_build:
            return found
        return cluster.play_on_worker(*work) if work else None

    return play_parcel


def _pack(job: Job, engine: type[Engine]) -> bytes:
    """The job, with the user's own modules by value, as workers do not have those files."""
    import cloudpickle

    modules = Fingerprint(*(spec.strategy for spec in job.specs.values())).modules
    with contextlib.ExitStack() as stack:
        for module in modules:
            with contextlib.suppress(ValueError):  # one not in sys.modules goes by value anyway
                if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                    cloudpickle.register_pickle_by_value(module)
                    stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps((job, engine)))
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"A strategy cannot be sent to the workers: {error}. "
                "Keep open files and locks out of its modules."
            ) from None


class ClusterPool:
    """`scheduler` is an address, or a Client, which stays open."""

    def __init__(
        self, scheduler: Any, job: Job, engine: type[Engine], games: int, notify: Notify
    ) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "--scheduler needs the cluster extra. In a clone of the project, run: "
                'pip install ".[cluster]"'
            ) from None
        self._payload, self._task, self._notify = _pack(job, engine), _task(build()), notify
        self._owns_client = isinstance(scheduler, str)
        self._client = self._connect(distributed, scheduler) if self._owns_client else scheduler
        self._address = self._client.scheduler.address
        self._tickets: set[Any] = set()
        self._counted_at = self._workers_seen_at = time.monotonic()
        try:
            self._check_workers()
            engine(job, notify)  # code that cannot compile should fail here, once
        except BaseException:
            self.close()
            raise
        share = games // (4 * self.window)
        self.parcel_games = min(max(share, 1), _LARGEST_PARCEL) if engine.compiled else 1

    @staticmethod
    def _connect(distributed: Any, address: str) -> Any:
        try:
            if not address.strip():
                raise ValueError("the address is empty")
            return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address}: {reason(error) or 'no answer'}. "
                "Start one with `dask scheduler`, and give the address that it prints."
            ) from None

    def _ask(self, question: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Call a method of the client, but never wait for ever."""

        async def ask() -> Any:
            return await question(*arguments, **options)

        try:
            return self._client.sync(ask, callback_timeout=SILENCE_SECONDS)
        except Exception as error:
            raise self._lost(error) from error

    def _lost(self, error: BaseException) -> RunError:
        connected = self._client.status == "running"
        cause = (reason(error) or "no answer") if connected else "the connection was lost"
        return RunError(
            f"The cluster at {self._address} failed: {cause}. "
            "Check it and run again; with --checkpoint, finished games are kept."
        )

    def _count_threads(self) -> int:
        threads = sum(self._ask(self._client.nthreads).values())
        self._counted_at, self.window = time.monotonic(), 2 + 3 * int(threads)
        if threads:
            self._workers_seen_at = self._counted_at
        return int(threads)

    def _no_workers(self) -> str:
        return (
            f"The scheduler at {self._address} has had no workers for {WORKER_SECONDS:.0f} s. "
            f"Start some with `dask worker {self._address}`."
        )

    def _check_workers(self) -> None:
        if not self._count_threads():
            self._notify("Waiting for a worker to join the scheduler.")
        while not self._count_threads():
            if time.monotonic() - self._workers_seen_at > WORKER_SECONDS:
                raise InputError(self._no_workers())
            time.sleep(0.2)
        # A worker that has just died is Dask's business; one that joins later is checked by task.
        for worker, found in self._ask(self._client.run, self._task, on_error="ignore").items():
            if found:
                raise InputError(_wrong_build(f"The worker at {worker}", found))

    def submit(self, parcel: list[Batch], with_rows: bool) -> Any:
        plain = [tuple(batch) for batch in parcel]  # the scheduler need not have the product
        work = functools.partial(self._task, self._payload, plain, with_rows)
        try:
            ticket = self._client.submit(work, pure=False)
        except Exception as error:
            raise self._lost(error) from error
        self._tickets.add(ticket)
        return ticket

    def poll(self, ticket: Any) -> list[Played] | None:
        if time.monotonic() - self._counted_at > 1:
            self._count_threads()
            if self._counted_at - self._workers_seen_at > WORKER_SECONDS:
                raise RunError(self._no_workers())
        # A short timeout in Dask's own `result` can cancel the fetch halfway, and then fails.
        if not ticket.done():
            time.sleep(POLL_SECONDS)
            return None
        try:
            outcome: list[Played] | str = ticket.result(SILENCE_SECONDS)
        except Exception as error:
            raise self._lost(error) from error
        if isinstance(outcome, str):
            raise RunError(_wrong_build("A worker that joined", outcome))
        self._tickets.remove(ticket)
        return outcome

    def close(self) -> None:
        for ticket in self._tickets:
            ticket.release()
        if self._owns_client:
            with contextlib.suppress(Exception):
                self._client.close(timeout=0.5)


def _wrong_build(worker: str, found: str) -> str:
    return (
        f"{worker} has another version of concentration-bench: {found}, not {build()}. "
        "Install the same one on every machine."
    )
