"""A pool that plays batches on a Dask cluster."""

import contextlib
import functools
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import TYPE_CHECKING, Any

from bench.code_digest import EVERYTHING, code_digest
from bench.engines.engine import Engine, ReferenceEngine
from bench.errors import InputError, RunError
from bench.processes.shipping import CannotShip, pack, unpack
from bench.running.batches import Keep, Played, play_batches
from bench.running.plan import Batch
from bench.running.pools import POLL_SECONDS, Task, tasks_that_cost
from groundwork.labels import RunsAs, Seating
from groundwork.messages import Option
from groundwork.notices import Notify, once, to_stderr
from groundwork.rules import Matchup, Rules
from groundwork.version import VERSION
from reports.storage.files import reason

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 15.0
"""How long to do without any worker, at the start or later."""
SILENCE_SECONDS = 60.0
"""How long the scheduler may leave a question unanswered."""
OVERDUE_SECONDS = 20.0
"""A task is sent to another worker after this, or ten times the longest wait so far."""
ADAPTIVE_SECONDS = 600.0
"""How long an adaptive cluster may take to bring up a worker."""
_LARGEST_TASK = 2**20  # long enough to hide Dask's cost for a task


def build() -> str:
    """What a worker must have too, for its games to be ours."""
    major, minor, *_ = sys.version_info
    return f"{VERSION} ({code_digest(EVERYTHING)}) on Python {major}.{minor}"


@functools.lru_cache(maxsize=4)
def _engine(payload: bytes) -> Engine:
    job, engine = unpack(payload)
    started: Engine = engine(job, to_stderr)
    return started


def play_on_worker(
    expected: str,
    payload: bytes,
    batches: list[tuple[tuple[Any, ...], Seating, range]],
    keep: int,
    why_python: dict[str, str],
) -> list[Played] | str:
    """The worker's build, if that is not ours. Only then is the payload opened."""
    if build() != expected:
        return build()
    if not batches:
        return []
    engine = _engine(payload)
    engine.follow(why_python)
    task = [Batch(Matchup(Rules(*rules), seating), games) for rules, seating, games in batches]
    return play_batches(engine, task, Keep(keep))


# Bytecode can crash another version of Python, so a task travels as text, for `eval`.
_TASK = """
import importlib
try:
    cluster = importlib.import_module("bench.running.cluster")
except ImportError:
    answer = "none, or an older one"
else:
    answer = cluster.play_on_worker(*work)
"""


def _task(*work: object) -> Callable[[], object]:
    names = {"source": _TASK, "scope": {"work": (build(), *work)}}
    return functools.partial(eval, "exec(source, scope) or scope['answer']", names)


@dataclass(eq=False)
class _Ticket:
    task: Callable[[], Any]
    futures: list["Future"] = field(default_factory=list)
    awaited_since: float | None = None


def _pack(engine: Engine) -> bytes:
    strategies = {spec.strategy for spec in engine.job.specs.values()}
    runs_python = RunsAs.PYTHON in engine.runs_as().values()
    for strategy in strategies:
        if strategy.home:
            strategy.home.import_ahead()
    try:
        return pack((engine.job, type(engine)), strategies, runs_python)
    except CannotShip as error:
        raise InputError(
            f"A strategy cannot be sent to the workers: {error}. Keep open files and locks out of "
            "its modules, and use a list where the order of a set could matter."
        ) from None


class ClusterPool:
    """`scheduler` is an address, or a Client, which stays open."""

    def __init__(
        self, scheduler: "str | Client", engine: Engine, games: int, notify: Notify
    ) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                Option("scheduler")
                + " needs the cluster extra. In a clone of the project, run: pip install "
                '".[cluster]"'
            ) from None
        self._engine = engine
        self._payload = _pack(engine)
        self._notify = once(notify)
        self._owns_client = isinstance(scheduler, str)
        self._client: Client = (
            self._connect(distributed, scheduler) if isinstance(scheduler, str) else scheduler
        )
        self._address = self._client.scheduler.address
        self._tickets: set[_Ticket] = set()
        self._longest_wait = 0.0
        self._workers = set[str]()
        self._frozen = set[str]()
        adaptive = getattr(self._client.cluster, "_adaptive", None)
        self._seconds_without_workers = ADAPTIVE_SECONDS if adaptive else WORKER_SECONDS
        self._counted_at = self._workers_seen_at = time.monotonic()
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise
        share = games // (4 * self.window)
        is_slow = isinstance(engine, ReferenceEngine)
        self._cost_of_a_task = 1 if is_slow else min(max(share, 1), _LARGEST_TASK)

    def tasks(self, batches: Iterable[Batch]) -> Iterator[Task]:
        return tasks_that_cost(self._cost_of_a_task, batches, self._engine)

    @staticmethod
    def _connect(distributed: ModuleType, address: str) -> "Client":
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
            f"The cluster at {self._address} failed: {cause}. Check it and run again; with "
            + Option("checkpoint")
            + ", finished games are kept."
        )

    def _count_threads(self) -> int:
        by_worker = self._ask(self._client.nthreads)
        self._workers = set(by_worker) - self._frozen
        threads = sum(by_worker[worker] for worker in self._workers)
        self._counted_at = time.monotonic()
        self.window = 2 + 3 * int(threads)
        if threads:
            self._workers_seen_at = self._counted_at
        return int(threads)

    def _no_workers(self) -> str:
        return (
            f"The scheduler at {self._address} has had no workers for "
            f"{self._seconds_without_workers:.0f} s. Start some with `dask worker {self._address}`."
        )

    def _check_workers(self) -> None:
        """Refuse a cluster whose workers have another build.

        Every task checks its worker too, so this is only to fail before any work.
        """
        if not self._count_threads():
            self._notify("Waiting for a worker to join the scheduler.")
        probes = {
            "A worker": self._send(_task(b"", [], False, {}))
        }  # an adaptive cluster needs a task
        while not self._count_threads():
            if time.monotonic() - self._workers_seen_at > self._seconds_without_workers:
                raise InputError(self._no_workers())
            time.sleep(0.2)
        for worker in self._workers:
            probes[f"The worker at {worker}"] = self._send(_task(b"", [], False, {}), [worker])
        deadline = time.monotonic() + OVERDUE_SECONDS / 4
        while not all(probe.done() for probe in probes.values()) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        for worker, probe in probes.items():
            if probe.status == "finished" and (found := probe.result(SILENCE_SECONDS)):
                raise InputError(_wrong_build(worker, found))

    def _send(
        self, task: Callable[[], Any], workers: list[str] | None = None, priority: int = 0
    ) -> "Future":
        if workers is None and self._frozen:
            workers = sorted(self._workers) or None
        try:
            return self._client.submit(task, pure=False, workers=workers, priority=priority)
        except Exception as error:
            raise self._lost(error) from error

    def submit(self, task: Task, keep: Keep) -> _Ticket:
        # The scheduler need not have the product's classes.
        plain = [(tuple(rules), seating, games) for (rules, seating), games in task]
        ticket = _Ticket(_task(self._payload, plain, keep.value, self._engine.why_python()))
        self._tickets.add(ticket)
        ticket.futures.append(self._send(ticket.task))
        return ticket

    def poll(self, ticket: _Ticket) -> list[Played] | None:
        now = time.monotonic()
        if now - self._counted_at > 1:
            before = self._workers
            self._count_threads()
            if self._frozen and before - self._workers:  # its tasks were bound to it
                self._send_again(self._tickets)
            if self._counted_at - self._workers_seen_at > self._seconds_without_workers:
                raise RunError(self._no_workers())
        ticket.awaited_since = ticket.awaited_since or now
        waited = now - ticket.awaited_since
        longest_wait = max(OVERDUE_SECONDS, 10 * self._longest_wait)
        # A short timeout in Dask's own `result` can cancel the fetch halfway, and then fails.
        if not (future := next((attempt for attempt in ticket.futures if attempt.done()), None)):
            if waited > longest_wait:
                self._play_elsewhere(ticket, waited)
            time.sleep(POLL_SECONDS)
            return None
        try:
            outcome: list[Played] | str = future.result(min(longest_wait, SILENCE_SECONDS))
        except TimeoutError:  # the worker froze with the answer in hand
            self._play_elsewhere(ticket, longest_wait)
            ticket.futures = [attempt for attempt in ticket.futures if attempt is not future]
            return None
        except Exception as error:
            raise self._lost(error) from error
        if isinstance(outcome, str):
            raise RunError(_wrong_build("A worker that joined", outcome))
        self._longest_wait = max(self._longest_wait, waited)
        self._tickets.remove(ticket)
        return outcome

    def _play_elsewhere(self, overdue: _Ticket, waited: float) -> None:
        """Send again all that the worker with this task holds, and send it no more."""
        holdings = self._ask(self._client.processing)
        for worker, keys in self._ask(self._client.has_what).items():
            holdings[worker] = [*holdings.get(worker, ()), *keys]
        slow = {worker for worker, keys in holdings.items() if overdue.futures[-1].key in keys}
        overdue.awaited_since = None
        if slow:
            silent = f"The worker at {min(slow)} has not answered for {waited:.0f} s"
            self._frozen = self._frozen | slow if self._workers - slow else set()
            self._notify(
                f"{silent}, so its games are played again"
                + (" elsewhere." if self._frozen else ".")
            )
            self._count_threads()
        held = {key for worker in slow for key in holdings[worker]}
        stuck = [ticket for ticket in self._tickets if ticket.futures[-1].key in held]
        self._send_again({overdue, *stuck} if overdue.futures[-1].done() else stuck)

    def _send_again(self, tickets: Iterable[_Ticket]) -> None:
        """Send the tasks of a stuck worker once more.

        With one worker there is no telling slow from frozen, so the first copy stays too.
        """
        for ticket in tickets:
            kept = [] if self._frozen else ticket.futures[:1]
            ticket.futures = [*kept, self._send(ticket.task, priority=1)]

    def cancel(self, ticket: _Ticket) -> None:
        self._tickets.remove(ticket)
        for future in ticket.futures:
            future.release()

    def close(self) -> None:
        for ticket in list(self._tickets):
            self.cancel(ticket)
        if self._owns_client:
            with contextlib.suppress(Exception):
                self._client.close(timeout=0.5)


def _wrong_build(worker: str, found: str) -> str:
    return (
        f"{worker} has another version of concentration-bench or Python: {found}, not {build()}. "
        "Install the same ones on every machine."
    )
