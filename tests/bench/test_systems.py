"""What differs between systems, and between the folders that people work in."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from tests.helpers import GREEDY, ROOT, finish, start, write


def test_redirected_output_keeps_every_letter():
    load = "--load", write("mine.py", GREEDY.replace('"greedy"', '"甲"'))
    ran = finish(start("run", "甲", "乙", *load))
    assert "Unknown strategy '乙'" in ran.err
    assert "甲" in finish(start("strategies", *load)).out


@pytest.mark.parametrize("command", ["simulate --games 400", "run memory --games 50k"])
def test_a_reader_that_leaves_early_is_no_error(command):
    process = start(*command.split(), "--out", "-")
    process.stdout.readline()
    process.stdout.close()
    errors = process.stderr.read()
    assert process.wait() == 0
    assert "Error" not in errors


def test_analyze_expands_wildcards_that_the_shell_has_left(cli):
    for seed, name in enumerate(["g1.csv", "g2.csv", "g[1].csv"]):
        bench.run("memory", games=10, seed=seed, out=name)
    assert cli("analyze", "g?.csv", "--json").json["statistics"]["games"] == 20
    assert cli("analyze", "g[1].csv", "--json").json["seed"] == 2
    assert "h*.csv" in cli("analyze", "h*.csv").err


@pytest.mark.parametrize("file", ["strategies.py", "reports.py", "reports/__init__.py"])
def test_a_file_with_the_name_of_our_package_is_named(file):
    write(file, GREEDY)
    script = [sys.executable, write("study.py", "import bench\nbench.run(games=1)")]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    errors = subprocess.run(script, capture_output=True, text=True, env=environment).stderr
    place = Path(file.removesuffix("/__init__.py")).resolve()
    assert f"{place} is in the way" in errors
    assert "Rename it" in errors


def test_a_strategy_file_of_that_name_does_not_stop_the_command():
    load = "--load", write("strategies.py", GREEDY)
    assert "greedy" in finish(start("strategies", *load)).out


@pytest.mark.parametrize("name", ["strategies.py", "Bench.py", "reports.py"])
def test_a_new_strategy_file_may_not_have_such_a_name(cli, name):
    assert cli("strategies", "--new", name).status == 2
    assert not Path(name).exists()
