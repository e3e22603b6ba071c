"""Finished work is never lost, and nothing of a dead run stays behind."""

import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import bench
from bench.game.limits import cpu_quota
from tests.helpers import GREEDY, figures, finish, rows_of, start, wait_for, write


@pytest.mark.parametrize("command", ["run memory --games 9", "analyze games.txt"])
@pytest.mark.parametrize("locked", ["rows.csv", "r.md"])
def test_a_failed_rename_keeps_the_file_and_the_other_outputs(cli, monkeypatch, command, locked):
    bench.simulate(games=9, pairs=3)
    replace = os.replace

    def refuse(source, target):
        if Path(target).name == locked:
            raise PermissionError(13, "Permission denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse)
    ran = cli(
        *command.split(),
        "--out",
        "rows.csv",
        "--out",
        "rows.parquet",
        "--report",
        "r.md",
        "--report",
        "r.json",
    )
    assert ran.status == 1
    assert "Total games" in ran.out
    assert Path(ran.err.split()[-1]).stat().st_size > 100
    assert {"rows.csv", "rows.parquet", "r.md", "r.json"} - set(os.listdir()) == {locked}


@pytest.mark.linux
def test_a_hang_up_keeps_the_games_and_a_later_run_clears_a_dead_ones_litter():
    for number in signal.SIGKILL, signal.SIGHUP:
        earlier = set(os.listdir())
        process = start(
            "run",
            "memory",
            "--games",
            "1b",
            "--out",
            "rows.csv",
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        )
        wait_for(
            lambda e=earlier: any(
                p.stat().st_size > 1e5 for p in Path().glob(".rows*") if p.name not in e
            ),
            process,
        )
        process.send_signal(number)
        ran = finish(process)
    assert ran.status == 130
    assert os.listdir() == ["rows.csv"]


@pytest.mark.linux
@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_rows_on_standard_output(name):
    ran = finish(start("run", "memory", "--games", 9, "--seed", 1, "--out", name))
    assert pl.read_csv(io.StringIO(ran.out)).equals(rows_of("memory", games=9))
    assert "Total games" in ran.err


@pytest.mark.linux
def test_rows_into_a_pipe():
    os.mkfifo("pipe")
    process = start("run", "memory", "--games", 9, "--out", "pipe")
    assert len(Path("pipe").read_text().splitlines()) == 10
    assert finish(process).status == 0
    assert Path("pipe").is_fifo()


@pytest.mark.linux
def test_a_forked_child_raises_at_once():
    script = """
import multiprocessing, bench
bench.run("memory", games=9, out="one.parquet")
fork = multiprocessing.get_context("fork")
child = fork.Process(target=lambda: bench.run("memory", out="two.parquet"))
child.start()
child.join()
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert "spawn" in ran.stderr


def test_a_summary_with_an_umlaut_has_the_mark_that_excel_needs():
    write("mine.py", GREEDY.replace('"greedy"', '"gedächtnis"'))
    bench.run(["gedächtnis", "memory"], load="mine.py", games=2, report="r.csv")
    assert Path("r.csv").read_bytes().startswith(b"\xef\xbb\xbfa,b,")


def test_one_name_with_two_codes_is_pooled_only_on_purpose(cli):
    for seed, source in enumerate(
        [GREEDY, f"# A comment.\n{GREEDY}", GREEDY.replace("view.match or", "view.table or")]
    ):
        bench.run(
            "greedy", load=write("mine.py", source), games=5, seed=seed, out=f"{seed}.parquet"
        )
    assert cli("analyze", "0.parquet", "1.parquet").status == 0
    ran = cli("analyze", "0.parquet", "2.parquet")
    assert ran.status == 2
    assert "0.parquet and 2.parquet" in ran.err
    assert "--pool" in ran.err
    assert (
        cli("analyze", "0.parquet", "2.parquet", "--pool", "--json").json["statistics"]["games"]
        == 10
    )


def test_unchanged_source_resumes_on_another_python():
    options = {"load": write("mine.py", GREEDY), "checkpoint": "study"}
    bench.run("greedy", games=5, **options)
    manifest = json.loads(Path("study/manifest.json").read_text())
    for key in "fingerprint", "fingerprint_2":
        manifest["strategies"]["greedy"][key] = "that of other bytecode"
    write("study/manifest.json", json.dumps(manifest))
    assert bench.run("greedy", games=9, **options).statistics["games"] == 9


@pytest.mark.parametrize("keys", [["p1"], ["seed", "p1", "p2"]])
def test_partition_keys_are_read(keys):
    rows = rows_of("memory:capacity=3,forget=0.1", "memory", games=20)
    for values, part in rows.partition_by(keys, as_dict=True, include_key=False).items():
        folder = Path(
            "parts",
            *(
                f"{key}={str(value).replace('=', '%3D')}"
                for key, value in zip(keys, values, strict=True)
            ),
        )
        folder.mkdir(parents=True)
        part.write_parquet(folder / "data.parquet")
    assert figures(bench.analyze("parts")) == figures(bench.analyze("rows.parquet"))


def test_a_containers_quota_is_found():
    Path("sys/fs/cgroup").mkdir(parents=True)
    for limit, cores in ("max 100000", float("inf")), ("150000 100000", 1.5):
        write("sys/fs/cgroup/cpu.max", limit)
        assert cpu_quota(Path.cwd()) == cores


def test_parquet_rows_have_the_statistics_by_which_other_tools_skip_row_groups():
    seed = 123_456_789_012_345
    bench.run("memory", games=50, pairs=3, seed=seed, out="rows.parquet")
    content = Path("rows.parquet").read_bytes()
    footer = content[-8 - int.from_bytes(content[-8:-4], "little") :]
    assert footer.count(seed.to_bytes(8, "little")) == 2  # the least and the greatest
