import socket
import sys
from pathlib import Path

import polars as pl
import pytest

import bench
from bench.running import cluster as cluster_module
from tests.cluster import loopback_cluster
from tests.helpers import GREEDY, figures, write

distributed = pytest.importorskip("distributed")


def test_a_real_cluster(cli, tmp_path, monkeypatch):
    """One test, as its steps take the cluster apart in turn."""
    write("own/helper.py", "def match(view):\n    return view.match\n")
    write("own/mine.py", "import helper\n" + GREEDY.replace("view.match", "helper.match(view)"))
    specs = ["greedy", "optimal:capacity=9"]
    options = {"load": "own/mine.py", "games": 300_000, "seed": 1}
    local = bench.run(specs, out="local.parquet", **options)
    Path("elsewhere").mkdir()
    with loopback_cluster(tmp_path / "elsewhere") as cluster:
        with distributed.Client(cluster.address, set_as_default=False) as client:
            assert figures(bench.run(specs, scheduler=client, **options)) == figures(local)
            assert client.status == "running"

        with monkeypatch.context() as patch:
            patch.setattr(cluster_module, "VERSION", "0.0.1")
            ran = cli("run", "--scheduler", cluster.address)
        assert (ran.status, "another version" in ran.err) == (2, True)

        def kill_one(done, total):
            if done > 20_000:
                cluster.workers[0].kill()

        remote = bench.run(
            specs, scheduler=cluster.address, out="remote.parquet", progress=kill_one, **options
        )
        assert cluster.workers[0].poll() == -9
        assert figures(remote) == figures(local)
        assert pl.read_parquet("remote.parquet").equals(pl.read_parquet("local.parquet"))

        monkeypatch.setattr(cluster_module, "WORKER_SECONDS", 0.5)
        endless = {"games": 10**9, "scheduler": cluster.address, "checkpoint": "study"}
        with pytest.raises(bench.RunError, match="no workers"):
            bench.run("memory", progress=lambda *_: cluster.workers[1].kill(), **endless)
        assert bench.analyze("study").statistics["games"] > 0
        ran = cli("run", "--scheduler", cluster.address)
        assert (ran.status, f"dask worker {cluster.address}" in ran.err) == (2, True)


def test_an_unreachable_scheduler(cli, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        ran = cli("run", "--scheduler", f"127.0.0.1:{ours.getsockname()[1]}")
    assert (ran.status, "Cannot reach" in ran.err) == (2, True)


def test_without_the_extra_it_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    ran = cli("run", "--scheduler", "")
    assert (ran.status, 'pip install ".[cluster]"' in ran.err) == (2, True)
