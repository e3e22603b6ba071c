"""One seed gives one outcome, whatever PYTHONHASHSEED is."""

import pickle
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from bench.processes.shipping import CannotShip, pack, unpack
from strategies import load_strategies
from tests.helpers import finish, start, wait_for, write

SETS = """\
FIRST_WAY = next(iter(set("table unseen".split())))

def first(view):
    return view.pairs or getattr(view, FIRST_WAY) or view.table

def second(view):
    for way in set("risk wait".split()):
        return view.match or (view.singles if way == "wait" else 0) or view.unseen or view.table
"""
RUN = "run", "sets", "memory", "--load", "sets.py", "--seed", 1, "--games", 50, "--pairs", 6
IN_PYTHON = f"""\
import bench
from strategies import Strategy
{SETS.replace("next(iter(set", "min((set")}
options = dict(seed=1, games=50, pairs=6, out="-", notify=len)
bench.run(["sets", "memory"], load="sets.py", **options)
bench.run([Strategy("own", first, second), "memory"], engine="reference", **options)
print(bench.exact(["sets", "memory"], load="sets.py", pairs=4).to_dict()["seatings"])
"""


def seeds_with_another_order():
    """0, and a hash seed at which both sets have the other order."""
    code = "print(*set('table unseen'.split()), *set('risk wait'.split()))"

    def orders(seed):
        env = {"PYTHONHASHSEED": str(seed)}
        return subprocess.check_output([sys.executable, "-S", "-c", code], env=env).split()[::2]

    usual = orders(0)
    return "0", next(str(seed) for seed in range(1, 99) if not set(orders(seed)) & set(usual))


@pytest.mark.slow
@pytest.mark.linux
def test_on_the_command_line_and_in_python(monkeypatch):
    write("sets.py", SETS)
    outputs = set()
    for seed in seeds_with_another_order():
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        command = start(*RUN, "--out", "-")
        script = subprocess.check_output([sys.executable, "-c", IN_PYTHON], text=True)
        rows = finish(command).out
        assert len(rows.splitlines()) == 51
        assert script.startswith(rows)
        outputs.add(script)
    assert len(outputs) == 1


def test_errors_and_results_come_back_whole():
    write("sets.py", SETS)
    game = bench.replay("sets", load="sets.py", seed=1, pairs=3)
    assert game.watch().seating == ("sets", "sets")
    assert pickle.loads(pickle.dumps(game)) == game
    write("sets.py", SETS.replace("view.match or", "1 / 0 or"))
    steps = []
    specs = ["sets", "memory", "random"]
    with pytest.raises(bench.FaultError) as caught:
        bench.run(specs, load="sets.py", games=4, progress=lambda *step: steps.append(step))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert caught.value.result.statistics["games"] == 4
    assert steps[-1] == (4, 12)


@pytest.mark.linux
@pytest.mark.slow
def test_ctrl_c_reaches_the_games():
    write("sets.py", SETS)
    flags = "--load", "sets.py", "--games", "100M", "--checkpoint", "ck"
    process = start("run", "sets", "memory", *flags, prelude="pass", env={"PYTHONHASHSEED": "5"})
    wait_for(lambda: any(Path("ck").glob("rows/*.parquet")), process)
    process.send_signal(signal.SIGINT)
    ran = finish(process)
    assert ran.status == 130
    assert "sets" in ran.out


def test_a_set_that_two_functions_share_is_one_set_in_a_copy():
    shared = {1, 2}
    one, other = unpack(pack([shared, shared], [], runs_python=True))
    assert one is other
    assert one == shared


def test_sets_whose_order_is_never_seen_do_not_keep_a_strategy_from_the_workers(monkeypatch):
    monkeypatch.setattr("bench.processes.shipping.hashes_are_fixed", lambda: True)
    words = [f"word{number}" for number in range(300)]
    for word in words:
        write(f"{word}.txt", "")
    source = f"WORDS = {set(words)}\ndef first(view):\n    return 'a' in WORDS\nsecond = first\n"
    [searches] = load_strategies(write("mine.py", source))
    assert unpack(pack(searches, [searches], runs_python=True)).first(None) is False
    [loops] = load_strategies(write("mine.py", source.replace("'a' in WORDS", "list(WORDS)")))
    with pytest.raises(CannotShip, match="another order"):
        pack(loops, [loops], runs_python=True)
