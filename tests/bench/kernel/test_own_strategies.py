import re
import shlex

import polars as pl
import pytest

import bench
from strategies import Strategy
from strategies.builtin.simple import match_else_unseen, pair_else_unseen
from tests.helpers import GREEDY, finish, rows_of, start, write

RICH = """
import numpy as np
from strategies import Strategy, count

ROWS = [0x1FFF << 13 * row for row in range(4)]
WEIGHTS = {0: 0.9, 1: 0.5, 5: 0.1}
LUCKY = {1, 3, 8}
GRID = np.arange(12).reshape(3, 4)
STEPS = (1, 2.5)


def halvings(number):
    steps = 0
    while number >> steps > 1:
        steps += 1
    return steps


def busy(offset):
    def first(view, risk, depth, table, unused=7):
        if view.coin < risk * WEIGHTS.get(view.my_score, 0.3) or view.my_score in LUCKY:
            row = ROWS[(halvings(count(view.table)) + GRID[1, 2] + offset + depth) % 4]
            return view.pairs or view.unseen & row or view.unseen
        return view.table if table[view.their_score, 1] > STEPS[1] else view.pairs or view.unseen

    def second(view, risk, depth, table):
        return view.match or view.unseen

    def lookup(pairs):
        return [[0.0, score / 2] for score in range(pairs + 1)]

    return Strategy("busy", first, second, params={"risk": 0.5, "depth": 1}, lookup=lookup)


mine = busy(3)
"""


def test_helpers_closures_tables_parameters_and_lookups_compile_once(cli):
    load = ("--load", write("rich.py", RICH), "--seed", 1, "--json")
    ran = cli("verify", "busy:risk=0..1..1,depth=1..2", "--games", 2, *load)
    assert ran.json["games"] == 32
    assert "Compiling" in ran.err
    ran = finish(start("verify", "busy:risk=0.1", "--games", 5, "--pairs", 7, *load))
    assert ran.json["games"] == 5
    assert ran.err == ""


def test_a_file_called_strategies_py_and_an_edit_to_its_helper():
    write("strategies.py", "import helper\n" + GREEDY.replace("view.match", "helper.match(view)"))
    means = []
    for answer in "view.match", "view.table":
        write("helper.py", f"def match(view):\n    return {answer}\n")
        ran = finish(start("run", "greedy", "--load", "strategies.py", "--games", 2000, "--json"))
        means.append(ran.json["statistics"]["mean_guesses"])
    assert means[0] == pytest.approx(41.44, abs=0.2)
    assert means[1] > 100


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("return unseen", "Did you mean view.unseen?"),
        ("return view.unsen", "Did you mean view.unseen?"),
    ],
)
def test_common_slips_are_faults_with_their_line_and_no_word_of_compiling(cli, line, advice):
    write("mine.py", GREEDY.replace("return view.pairs or view.unseen", line))
    ran = cli("run", "greedy", "--load", "mine.py")
    assert ran.status == 1
    assert advice in ran.err
    assert f"mine.py, line 4: {line}" in ran.err
    assert "runs as Python" not in ran.err


FAULTY = """\
from strategies import PASS, Strategy

TABLE = [1, 2]

def first(view, how):
    late = view.my_score == 3
    if how == 1 and late:
        raise ValueError("no idea")
    if how == 2 and late:
        return ~view.table
    if how == 3 and not view.can_pass:
        return PASS
    if how == 4 and late:
        return TABLE[view.my_score]
    if how == 5:
        return view.table | 1 // (view.my_score - 3)
    if how == 6:
        return view.singles or view.table
    return view.pairs or view.unseen

def second(view, how):
    if how == 6:
        return view.singles or view.table
    if how == 7 and view.my_score == 3:
        return PASS
    if how == 8 and view.my_score == 3:
        return None
    if how == 9 and view.my_score == 3:
        return view.face_up
    return view.match or view.unseen

bad = Strategy("bad", first, second, params={"how": 0})
"""


@pytest.mark.parametrize(
    ("how", "message"),
    [
        (1, 'ValueError: no idea (bad.py, line 8: raise ValueError("no idea")) in `first`'),
        (2, "named no card on the table in `first`"),
        (3, "passed without two singles"),
        (4, "raised IndexError"),
        (5, "raised ZeroDivisionError"),
        (6, "kept a game going past 1,500 guesses"),
        (7, "only `first` may pass"),
        (8, "returned None from `second`"),
        (9, "named no card on the table in `second`"),
    ],
)
def test_faults_read_the_same_in_both_engines_and_can_be_replayed(cli, how, message):
    common = ("--load", write("bad.py", FAULTY), "--pairs", 5, "--seed", 1)
    specs = [f"bad:how={how}", *["memory"] * (how != 6)]
    kernel, reference = (
        cli("run", *specs, *common, "--engine", e) for e in ("kernel", "reference")
    )
    assert kernel.status == 1
    assert kernel.out == ""
    assert message in reference.err
    assert kernel.err.endswith(reference.err)
    replayed = cli(*shlex.split(reference.err.splitlines()[-1])[1:])
    assert replayed.status == 1
    assert replayed.out[:11] == "Memory game"
    assert message in replayed.err
    assert message in cli("verify", *specs, *common).err


def rarely_lost(view):
    return 0 if view.coin < 3e-6 else pair_else_unseen(view)


@pytest.mark.parametrize("name", ["rows.parquet", "rows.csv"])
def test_a_late_fault_drops_its_pairings_and_their_rows(name):
    lost = Strategy("lost", rarely_lost, match_else_unseen)
    with pytest.raises(bench.FaultError, match="lost, as Player") as caught:
        bench.run([lost, "memory", "optimal"], games=60_000, seed=2, out=name)
    assert max(map(int, re.findall(r"--game (\d+)", str(caught.value)))) > 2048
    assert caught.value.result.pairings.select("a", "b", "games").rows() == [
        ("memory", "optimal", 60_000)
    ]
    assert (pl.read_csv if name.endswith("csv") else pl.read_parquet)(name).equals(
        rows_of("memory", "optimal", games=60_000, seed=2)
    )


def test_a_broken_lookup_is_bad_input():
    broken = Strategy("broken", lambda v, t: v.table, lambda v, t: v.table, lookup=lambda n: 1 / 0)
    with pytest.raises(ValueError, match="lookup raised ZeroDivisionError"):
        bench.run(broken, games=1)
