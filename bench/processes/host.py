"""A host: it runs its caller's tasks in a worker, which it holds to its limits and outlives.

No user's code runs in a host, so it can always kill the worker and all that this has started. It
does so when its input ends, as that does with its caller. Orders and reports are pickles.
"""

import contextlib
import ctypes
import importlib
import multiprocessing
import multiprocessing.sharedctypes
import os
import pickle
import queue
import threading
import time
from collections.abc import Generator, Iterator
from multiprocessing.connection import wait
from typing import Any, BinaryIO, NamedTuple

from bench.processes import worker
from bench.processes.ending import kill_descendants, kill_orphans
from bench.processes.meters import Budget, Limits, Loss, WorkerStatus, meter_for
from bench.processes.worker import Report, Setup

_IDLE_SECONDS = 120
_TICK = pickle.dumps((Report.TICK, None))
_starting = threading.Lock()
INTERRUPT = None
"""In place of an Order: it sets `WorkerStatus.interrupted`."""


class Order(NamedTuple):
    task: bytes
    limits: Limits


class _Host:
    def __init__(self, setup: Setup, own_pipes: list[int]) -> None:
        self.status = multiprocessing.sharedctypes.RawValue(WorkerStatus)
        self._setup = setup
        self._inherited = own_pipes if setup.forks else []
        self._worker: Any = None

    def _start_worker(self, limits: Limits) -> None:
        context: Any = multiprocessing.get_context("fork" if self._setup.forks else "spawn")
        if self.status.started:
            ctypes.memset(ctypes.addressof(self.status), 0, ctypes.sizeof(WorkerStatus))
        self._pipe, its_end = context.Pipe()
        inherited = [*self._inherited, self._pipe.fileno()] if self._setup.forks else []
        arguments = self._setup, limits, self.status, its_end, inherited
        process = context.Process(target=worker.work, args=arguments)
        with _starting:
            process.start()
        self._worker = process
        its_end.close()

    def end_worker(self) -> None:
        if self._worker:
            kill_descendants(self._worker.pid)
            self._worker.kill()
            self._worker.join()
            self._worker = None
            self._pipe.close()
            kill_orphans(os.getpid())

    def reports_on(self, order: Order) -> Iterator[bytes]:
        """The last one has the outcome."""
        is_used_once = isinstance(order.limits, Budget)
        if is_used_once and self._setup.forks:
            self._import_for_all_forks(order)
        if not self._worker:
            self._start_worker(order.limits)
        loss = yield from self._relay(order)
        if loss and not self.status.started:
            yield pickle.dumps((Report.FAILED, "a worker process ended as it started"))
        elif loss:
            yield pickle.dumps((Report.LOST, (loss, WorkerStatus.from_buffer_copy(self.status))))
        if loss or is_used_once:
            self.end_worker()

    def _import_for_all_forks(self, order: Order) -> None:
        """A task with a budget holds no user's code: it only names the files."""
        importlib.import_module("bench.processes.usage_log")
        pickle.loads(order.task)
        if self.status.has_compiled:
            importlib.import_module("bench.kernel.python.choosers")

    def _relay(self, order: Order) -> Generator[bytes, None, Loss | None]:
        meter = meter_for(order.limits, self._worker.pid, self.status)
        next_tick = time.monotonic() + meter.tick_seconds
        with contextlib.suppress(EOFError, OSError):
            self._pipe.send_bytes(order.task)
            while True:
                wait([self._pipe, self._worker.sentinel], max(next_tick - time.monotonic(), 0))
                is_alive = self._worker.is_alive()
                if self._pipe.poll():
                    is_last, report = self._pipe.recv()
                    yield report
                    if is_last:
                        return None
                elif not is_alive:
                    break
                if time.monotonic() >= next_tick:
                    if loss := meter.tick():
                        return loss
                    yield _TICK
                    next_tick = time.monotonic() + meter.tick_seconds
        return Loss.ENDED


def _end() -> None:
    _starting.acquire()  # for good
    kill_descendants(os.getpid())
    for child in multiprocessing.active_children():
        child.join()  # or it would stay a zombie, where no first process clears those away
    kill_orphans(os.getpid())
    os._exit(0)


def _take_orders(source: BinaryIO, orders: queue.SimpleQueue[Order], status: WorkerStatus) -> None:
    try:
        while True:
            if (order := pickle.load(source)) is INTERRUPT:
                status.interrupted = True
            else:
                orders.put(order)
    finally:
        _end()


def serve() -> None:
    source = os.fdopen(os.dup(0), "rb")
    reports = os.fdopen(os.dup(1), "wb")
    # What a strategy's own programs or C libraries write must not reach the reports.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    host = _Host(pickle.load(source), [source.fileno(), reports.fileno()])
    orders = queue.SimpleQueue[Order]()
    threading.Thread(target=_take_orders, args=(source, orders, host.status), daemon=True).start()
    try:
        while True:
            try:
                order = orders.get(timeout=_IDLE_SECONDS)
            except queue.Empty:  # on a cluster, nothing says that a run is over
                host.end_worker()
                continue
            for report in host.reports_on(order):
                reports.write(report)
                reports.flush()
    finally:
        _end()
