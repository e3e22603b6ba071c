import ctypes
import signal
import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

import bench
from bench.running import cluster as cluster_module
from tests.cluster import loopback_cluster
from tests.helpers import GREEDY, figures, write

distributed = pytest.importorskip("distributed")
CHANCY = "random.choice([view.table, view.pairs])"
UNDER_WINE = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
pytestmark = pytest.mark.skipif(UNDER_WINE, reason="Dask waits for ever for a tick of the clock")


@pytest.mark.linux
@pytest.mark.slow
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
        assert ran.status == 2
        assert "another version" in ran.err

        with monkeypatch.context() as patch:
            patch.setattr(cluster_module, "sys", SimpleNamespace(version_info=(3, 99)))
            ran = cli("run", "--scheduler", cluster.address)
        assert ran.status == 2
        assert "on Python 3.99" in ran.err

        by_rank = {"games": 5000, "seed": 1, "match": "rank", "pairs": 36}
        there = bench.run("memory", scheduler=cluster.address, **by_rank)
        assert figures(there) == figures(bench.run("memory", **by_rank))

        three = {"games": 5000, "seed": 1, "players": 3, "columns": 4}
        there = bench.run(scheduler=cluster.address, **three)
        assert figures(there) == figures(bench.run(**three))

        write("own/chancy.py", "import random\n" + GREEDY.replace("view.pairs", CHANCY))
        in_python = {"load": "own/chancy.py", "games": 60, "seed": 1}
        there = bench.run("greedy", scheduler=cluster.address, **in_python)
        assert there.runs_as == {"greedy": "python"}
        assert figures(there) == figures(bench.run("greedy", engine="reference", **in_python))

        monkeypatch.setattr(cluster_module, "OVERDUE_SECONDS", 1.0)
        notices = []
        frozen = bench.run(
            specs,
            scheduler=cluster.address,
            progress=lambda *_: cluster.workers[0].send_signal(signal.SIGSTOP),
            notify=notices.append,
            **options,
        )
        cluster.workers[0].send_signal(signal.SIGCONT)
        assert figures(frozen) == figures(local)
        assert any("played again elsewhere" in notice for notice in notices)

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
        assert ran.status == 2
        assert f"dask worker {cluster.address}" in ran.err


def test_an_adaptive_cluster_starts_with_no_workers():
    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "processes": False}
    with distributed.LocalCluster(n_workers=0, **local) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms")
        with distributed.Client(cluster, set_as_default=False) as client:
            assert bench.run("memory", games=99, scheduler=client).statistics["games"] == 99


def test_an_unreachable_scheduler(cli, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        ran = cli("run", "--scheduler", f"127.0.0.1:{ours.getsockname()[1]}")
    assert ran.status == 2
    assert "Cannot reach" in ran.err


def test_without_the_extra_it_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    ran = cli("run", "--scheduler", "")
    assert ran.status == 2
    assert 'pip install ".[cluster]"' in ran.err
