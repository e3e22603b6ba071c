"""A real Dask scheduler and worker processes on loopback, with dashboards off."""

import contextlib
import json
import os
import subprocess
import sys
import time
from typing import NamedTuple

_LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextlib.contextmanager
def loopback_cluster(folder, workers=2, **environment):
    from distributed import Client

    processes = []
    contact = folder / "scheduler.json"

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *_LOCAL]
        quiet = subprocess.DEVNULL
        env = os.environ | environment
        processes.append(subprocess.Popen(command, cwd=folder, env=env, stdout=quiet, stderr=quiet))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", str(contact))
        deadline = time.monotonic() + 60
        while not (contact.exists() and contact.read_text().rstrip().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        for _ in range(workers):
            start("worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        if workers:
            with Client(address, set_as_default=False) as client:
                client.wait_for_workers(workers, timeout=60)
        yield Cluster(address, processes[0], processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()
