"""Closed streams cost no file, and users' text cannot steer a terminal."""

import os
from pathlib import Path

import pytest

from tests.helpers import GREEDY, finish, start, write

TALKS = GREEDY.replace(
    "    return view.pairs", '    print("\\x1b[2J in play")\n    return view.pairs'
) + ('import sys\nsys.stdout.reconfigure(errors="replace")\nprint("\\x1b]0;as it loads\\x07")\n')
RUN = "run", "greedy", "memory", "--load", "talks.py", "--games", 20, "--pairs", 3


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_closed_pipe_costs_no_file(closed_pipe):
    write("talks.py", TALKS)
    outputs = "--out", "x.csv", "--report", "-", "--report", "r.json"
    process = start(*RUN, *outputs, stdout=closed_pipe, stderr=closed_pipe)
    assert finish(process).status == 0
    assert len(Path("x.csv").read_text().splitlines()) == 21
    assert Path("r.json").exists()


@pytest.mark.linux
def test_nor_do_streams_that_were_never_open():
    write("talks.py", TALKS)
    process = start(*RUN, "--out", "x.csv", preexec_fn=lambda: os.closerange(0, 3))
    assert finish(process).status == 0
    assert len(Path("x.csv").read_text().splitlines()) == 21


def test_what_a_strategy_prints_is_spelled_out():
    write("talks.py", TALKS)
    printed = finish(start(*RUN)).err
    assert "\\x1b[2J in play" in printed
    assert "\\x1b]0;as it loads\\x07" in printed
    assert "\x1b" not in printed


def test_a_label_from_a_file_puts_no_control_character_in_another(cli):
    cli("run", "memory", "random", "--games", 4, "--pairs", 3, "--out", "rows.csv")
    write("odd.csv", Path("rows.csv").read_text().replace("random", "a\x1b[31mb\x9b"))
    reports = [f"summary.{suffix}" for suffix in ("csv", "md", "json")]
    flags = [word for report in reports for word in ("--report", report)]
    assert cli("analyze", "odd.csv", "--out", "again.csv", *flags).status == 0
    for path in "again.csv", *reports:
        assert not {"\x1b", "\x9b"} & set(Path(path).read_text("utf-8")), path
    assert "a\\x1b[31mb\\x9b" in Path("again.csv").read_text("utf-8")
