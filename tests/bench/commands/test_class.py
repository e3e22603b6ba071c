"""A class is graded to the end: nobody sound is out, and each student has one row and one page."""

import pytest

import bench
from tests.helpers import GREEDY, POLICY, REMEMBERER, write

OPTIONS = {"games": 200, "slow_games": 4, "pairs": 6, "seed": 1}
SLOW_START = """\
    def __init__(self):
        import time, model
        open("weights.txt").close()
        while time.process_time() < 2: pass

"""
SHARES_MEMORY = """\
import multiprocessing, time
TABLE = b"x" * 100_000_000
with multiprocessing.get_context("fork").Pool(4) as pool:
    pool.map(time.sleep, [0.6] * 4)
del TABLE
"""


def hand_in(files):
    for name, source in files.items():
        write(f"class/{name}", source)


@pytest.mark.slow
@pytest.mark.linux
def test_a_slow_start_in_its_own_folder_and_shared_memory_put_nobody_out():
    agent = REMEMBERER.replace("    def game(", SLOW_START + "    def game(")
    policy = POLICY.replace("    def act(", SLOW_START + "    def act(")
    hand_in({"agent.py": agent, "net/entry.py": policy, "forks.py": SHARES_MEMORY + GREEDY})
    hand_in(dict.fromkeys(["weights.txt", "model.py", "net/weights.txt", "net/model.py"], ""))
    result = bench.tournament("class", timeout=1.5, memory_limit=300, **OPTIONS)
    assert set(result.standings["strategy"]) == {"agent", "net", "forks"}
