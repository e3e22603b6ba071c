"""Python strategies play in worker processes, with the results that they give in this one."""

import decimal
import os
import signal
import threading
from pathlib import Path

import psutil
import pytest

import bench
from strategies import Strategy
from strategies.builtin.simple import match_else_unseen, pair_else_unseen
from tests.helpers import GREEDY, agent_flag, figures, finish, start, wait_for, write

OPTIONS = {"games": 40, "pairs": 4, "seed": 1}
FUSSY = """
import decimal, functools, os
from random import random
import numpy as np
from numpy.random import randint

decimal.getcontext().prec = 3
np.savez("weights.npz", weights=[2, 3])
WEIGHTS = np.load("weights.npz")

@functools.cache
def third(number):
    return decimal.Decimal(number) / 3

def second(view):
    open(f"{os.getpid()}.pid", "w").close()
    digits = len(str(third(1))) + WEIGHTS["weights"][randint(2)]
    return view.table if random() < digits / 20 else view.match or view.unseen
"""


def run_greedy(cli, body, *flags):
    source = GREEDY.replace("return view.match", f"{body}\n    return view.match")
    write("mine.py", f"import ctypes, os\n{source}")
    return cli("run", "greedy", "memory", "--load", "mine.py", "--seed", 1, *flags)


def test_a_worker_has_all_that_a_notebook_gave_the_strategy(tmp_path):
    cell = {"__name__": "__main__"}
    with decimal.localcontext():
        exec(FUSSY, cell)
        specs = [Strategy("fussy", pair_else_unseen, cell["second"]), "memory"]
        on_the_kernel = bench.run(specs, **OPTIONS)
        players = {int(path.stem) for path in tmp_path.glob("*.pid")} - {os.getpid()}
        assert figures(on_the_kernel) == figures(bench.run(specs, engine="reference", **OPTIONS))
    assert players
    assert not any(map(psutil.pid_exists, players))


def with_a_lock():
    lock = threading.Lock()

    def second(view):
        with lock:
            return match_else_unseen(view)

    return second


def with_a_thinned_set():
    numbers = set(range(40))
    for number in set(range(40)) - {1, 32}:
        numbers.discard(number)
    return lambda view: view.table if next(iter(numbers)) == 32 else match_else_unseen(view)


@pytest.mark.parametrize("second", [with_a_lock(), with_a_thinned_set()], ids=["lock", "set"])
def test_a_strategy_with_no_faithful_copy_plays_on_one_core(second):
    specs = [Strategy("rooted", pair_else_unseen, second), "memory"]
    notices = []
    summary = bench.run(specs, notify=notices.append, **OPTIONS)
    assert figures(summary) == figures(bench.run(specs, engine="reference", **OPTIONS))
    assert "one core, as it cannot be copied" in notices[-1]


@pytest.mark.parametrize(
    ("body", "deed"),
    [
        ("if view.guesses > 9: os._exit(0)", "crashed its process in `second`"),
        ("if view.guesses > 9: sum(range(10**15)); os.getpid()", "did not return from `second`"),
    ],
    ids=["exit", "hang in C"],
)
@pytest.mark.slow
def test_the_loss_of_a_worker_is_the_fault_of_the_strategy_in_it(cli, impatient, body, deed):
    ran = run_greedy(cli, body, "random", "--games", 8, "--threads", 1)
    assert ran.status == 1
    assert deed in ran.err
    assert "Fault, so its pairing is not scored: greedy" in ran.err
    assert "memory" in ran.out


def test_what_workers_print_is_capped_and_kept_from_the_results(cli):
    ran = run_greedy(cli, "print('chatter'); os.write(1, b'noise')", "--games", 200, "--json")
    assert ran.json["statistics"]["games"] == 200
    assert ran.err.count("chatter\n") == 100


@pytest.mark.linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_no_worker_outlives_its_run(name, tmp_path):
    ending = signal.Signals[name]
    write("random.py", "raise ImportError('a student called a file this')")
    write("mine.py", GREEDY.replace("return view.match", "open('up', 'w')\n    return view.match"))
    process = start(
        *("run", "greedy", "memory", "--load", "mine.py", "--games", "10m", "--threads", 2),
        env={"PYTHONSAFEPATH": "1"},
        start_new_session=True,
    )
    while "2 cores" not in (line := process.stderr.readline()) and "1 core" not in line:
        assert line
    family = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if ending == signal.SIGINT else os.kill)(process.pid, ending)
    ran = finish(process)
    assert "Traceback" not in ran.err
    assert family
    wait_for(lambda: not any(map(is_alive, family)))


SPINS_IN_NUMBA = """\
import numba

@numba.njit
def first(view):
    with numba.objmode():
        open("up", "w").close()
    cards = view.table
    while cards:
        cards = cards * 3 | 1
    return cards

second = first
"""
BUSY_AGENT = "input()\nopen('up', 'w').close()\nwhile True: pass\n"


@pytest.mark.linux
@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("run agent", "bench"),
        ("run agent", "host"),
        ("run agent", "worker"),
        ("replay agent", "bench"),
        pytest.param("run numba", "bench", marks=pytest.mark.slow),
        pytest.param("run numba", "host", marks=pytest.mark.slow),
        pytest.param("tournament agent", "bench", marks=pytest.mark.slow),
        pytest.param("tournament agent", "worker", marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_nothing_that_spins_outlives_a_kill(command, victim):
    name, kind = command.split()
    player = "--load", write("busy.py", SPINS_IN_NUMBA)
    if kind == "agent":
        player = "--agent", agent_flag("busy", write("busy.py", BUSY_AGENT)), "--move-timeout", 99
    others = {"run": ["memory", "--threads", 1], "tournament": [], "replay": ["--seed", 1]}[name]
    folder = [write("entry.py", GREEDY)] if name == "tournament" else []
    process = start(name, *folder, "busy", *others, *player)
    wait_for(Path("up").exists, process)
    family = psutil.Process(process.pid).children(recursive=True)
    spinning = max(family, key=lambda member: len(member.parents()))
    worker = spinning.parent() if kind == "agent" else spinning
    {"bench": process, "host": worker.parent(), "worker": worker}[victim].kill()
    try:
        wait_for(lambda: not is_alive(spinning) and not is_alive(worker))
    finally:
        process.kill()
    wait_for(lambda: not any(map(is_alive, family)))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


LARGE_TABLE = """\
import functools, time

@functools.cache
def table():
    with open("built.txt", "a") as log:
        log.write("x")
    time.sleep(1.1)
    return b"x" * 350_000_000

def first(view):
    return table() and view.table

second = first
"""


@pytest.mark.slow
def test_a_worker_keeps_a_large_table():
    flags = "--load", write("big.py", LARGE_TABLE), "--pairs", 6, "--games", "20k", "--threads", 1
    ran = finish(start("run", "big", "memory", *flags))
    assert ran.status == 0
    assert "leak" not in ran.err
    assert len(Path("built.txt").read_text()) <= 2  # here too, for the checks
