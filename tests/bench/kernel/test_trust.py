"""No strategy, setting of the environment or old result may give a wrong number, or a hang."""

import json
import random
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import bench
from bench.running import checks
from strategies import Spec, Strategy, StrategyError, count
from strategies.builtin.simple import match_else_unseen, pair_else_unseen
from tests.helpers import GREEDY, figures, finish, start, write


def late(view):
    return view.unseen if count(view.table) == 5 and view.coin < 0.1 else match_else_unseen(view)


def test_views_catch_a_rare_and_late_difference(monkeypatch):
    """The Python is changed behind the compiled code's back."""
    strategy = Strategy("late", pair_else_unseen, lambda view: late(view) or view.table)
    summary = bench.run([strategy, "memory"], games=3000, seed=1)
    assert summary.to_dict()["checked_views"] >= checks.VIEWS
    assert f"{summary.checked_views['late']:,} choices against Python" in " ".join(
        str(summary).split()
    )

    def change(done, total):
        monkeypatch.setitem(globals(), "late", match_else_unseen)

    with pytest.raises(
        bench.EngineMismatchError,
        match=r"(?s)`second` of late.*View\(.*compiled:.*Python:.*not of your strategy",
    ):
        bench.run([strategy, "memory"], games=3000, seed=1, progress=change)


def test_a_slow_clock_takes_no_views_from_the_check(monkeypatch):
    strategy = Strategy("copy", pair_else_unseen, match_else_unseen)
    usual = bench.run([strategy, "memory"], games=1000, seed=1).checked_views
    monkeypatch.setattr(time, "perf_counter", lambda: 1000 * time.monotonic())
    assert bench.run([strategy, "memory"], games=1000, seed=1).checked_views == usual


def test_the_reference_engine_repeats_chance_and_restores_the_generators():
    def first(view):
        return view.table if random.random() + np.random.rand() < 1 else pair_else_unseen(view)

    dice = Strategy("dice", first, match_else_unseen)
    pythons_state = random.getstate()
    numpys_state = np.random.get_state()[1].tolist()
    one, two = (bench.run(dice, games=20, seed=1, pairs=6, engine="reference") for _ in range(2))
    assert figures(one) == figures(two)
    assert random.getstate() == pythons_state
    assert np.random.get_state()[1].tolist() == numpys_state


def test_printing_leaves_json_whole(cli):
    write(
        "mine.py",
        "print('hello')\n" + GREEDY.replace("return view.match", "return print(1) or view.match"),
    )
    command = (
        "run",
        "greedy",
        "--load",
        "mine.py",
        "--games",
        2,
        "--engine",
        "reference",
        "--json",
    )
    assert cli(*command).json["statistics"]["games"] == 2


def stuck(view):
    while view.my_score == 1 and view.table:
        pass
    return pair_else_unseen(view)


@pytest.mark.parametrize("engine", ["kernel", "reference"])
@pytest.mark.parametrize("in_a_thread", [False, True])
@pytest.mark.sampled(every=2)
def test_an_endless_call_is_a_fault_and_the_others_finish(impatient, engine, in_a_thread):
    caught = []
    threads = threading.active_count()

    def play():
        specs = [Strategy("stuck", stuck, match_else_unseen), "memory", "random"]
        with pytest.raises(bench.FaultError, match=r"(?s)stuck.*did not return.*--game") as error:
            bench.run(specs, games=20, pairs=5, seed=1, engine=engine)
        caught.append(error.value.result)

    thread = threading.Thread(target=play)
    (thread.start(), thread.join()) if in_a_thread else play()
    assert caught[0].pairings.select("a", "b").rows() == [("memory", "random")]
    assert sum(not thread.daemon for thread in threading.enumerate()) <= threads


def test_endless_recursion_is_a_fault():
    source = GREEDY.replace("return view.pairs or view.unseen", "return first(view) + 1")
    with pytest.raises(bench.FaultError, match="RecursionError"):
        bench.run("greedy", load=write("mine.py", source), games=2)


def test_numba_settings_change_nothing():
    source = GREEDY.replace("view.pairs or", "[0, 0][view.my_score // 9] or view.pairs or")
    settings = {"NUMBA_BOUNDSCHECK": "0", "NUMBA_DISABLE_JIT": "1", "NUMBA_OPT": "0"}
    ran = finish(
        start("run", "greedy", "--load", write("mine.py", source), "--seed", 1, env=settings)
    )
    assert ran.status == 1
    assert "IndexError" in ran.err


def test_a_lookup_follows_what_it_reads():
    chances = [0.0]

    def second(view, table):
        return view.table if view.coin < table[0] else match_else_unseen(view)

    strategy = Strategy(
        "looks", lambda view, _: pair_else_unseen(view), second, lookup=lambda _: chances
    )
    before = bench.run(strategy, games=500).statistics["mean_guesses"]
    chances[0] = 0.9
    assert bench.run(strategy, games=500).statistics["mean_guesses"] > before + 10


def test_a_spec_checks_its_settings_and_numpy_numbers_come_back_plain():
    risky = Strategy(
        "risky", lambda v, risk: v.table, lambda v, risk: v.table, params={"risk": 0.5}
    )
    assert repr(Spec(risky, {"risk": 1}).arguments(3)) == "(1.0,)"
    with pytest.raises(StrategyError, match="no parameter 'rsik'"):
        Spec(risky, {"rsik": 1.0})
    spec = Spec(risky, {"risk": np.float32(0.25), "capacity": np.int64(3)})
    summary = bench.run([spec, "memory"], games=np.int64(4), seed=np.int32(1), pairs=np.uint8(3))
    assert json.loads(json.dumps(summary.to_dict()))["pairings"][0]["b_param_capacity"] == 3


def test_a_helper_beside_the_file_wins_but_hides_no_standard_module():
    write("helpers.py", "ANSWER = 0\n")
    write("entry/helpers.py", "ANSWER = 1\n")
    write("entry/colorsys.py", "raise SystemExit\n")
    write("entry/mine.py", "import colorsys, helpers\nassert helpers.ANSWER\n" + GREEDY)
    assert finish(start("strategies", "--load", "entry/mine.py")).status == 0


def test_standings_after_a_fault_rank_only_the_sound():
    def first(view):
        return 0 if view.their_score > 16 else pair_else_unseen(view)

    specs = [Strategy("brittle", first, match_else_unseen), "memory", "random", "unseen-first"]
    names = ["r.html", "r.md", "r.csv", "r.json"]
    with pytest.raises(bench.FaultError) as caught:
        bench.run(specs, games=400, seed=1, report=names)
    result = caught.value.result
    assert result.pairings.height == 5
    assert dict(result.standings.select("strategy", "games").rows()) == dict.fromkeys(
        specs[1:], 800
    )
    assert [faulty["strategy"] for faulty in result.to_dict()["faulty_strategies"]] == ["brittle"]
    for text in str(result), *(Path(name).read_text("utf-8") for name in names[:3]):
        assert " ".join(text.split()).count("named no card") == 1
