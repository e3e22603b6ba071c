"""Whatever is not compiled is called as Python, and gives the rows of the reference engine."""

import random
import re

import numpy as np
import polars as pl
import pytest

import bench
from bench.game.reference import Game
from bench.kernel import compiling
from bench.kernel.engine import Kernel
from groundwork.rules import Rules
from strategies import PASS, Spec, Strategy, View
from strategies.builtin.simple import match_else_unseen, pair_else_unseen
from tests.helpers import GREEDY, IDENTITY, figures, rows_of, write


def stirred(view, *rest):
    """Any wrong field, in value or in type, changes the choice; so does any wrong draw."""
    assert type(view) is View
    if rest:
        rest[-1][0] += 1
    draws = random.random(), np.random.randint(9)
    chance = random.Random(repr((view, hash(view), rest, draws))).random()
    if chance < 0.1 and view.can_pass and not view.face_up:
        return PASS
    return ~0 if chance < 0.4 else view.match or view.pairs or view.unseen or view.table


def with_everything(view, weight, table, notes):
    return stirred(view, weight, table.tolist(), notes)


STIRRED = Strategy("stirred", stirred, stirred)
LADEN = Strategy(
    "laden", with_everything, with_everything, params={"weight": 0.5}, lookup=range, notes=2
)


@pytest.mark.parametrize(
    "options",
    [
        {"pairs": 5, "games": 3},
        {"pairs": 34, "games": 1, "match": "rank", "extra_turn": False},
    ],
    ids=["standard", "wide"],
)
@pytest.mark.sampled(every=2)
def test_every_move_is_that_of_the_reference_engine(options):
    specs = [STIRRED, "laden:capacity=30,forget=0.01,slip=0.1,weight=2"]
    result = bench.verify(specs, load=LADEN, seed=1, **options)
    assert result.runs_as == {"stirred": "python", "laden": "python"}


@pytest.mark.slow
def test_rows_are_those_of_the_reference_engine_on_any_number_of_threads():
    specs = [STIRRED, "memory", "optimal:capacity=3"]
    options = {"games": 150, "pairs": 4}
    one = rows_of(*specs, threads=1, **options)
    assert rows_of(*specs, threads=3, **options).equals(one)
    assert rows_of(*specs, engine="reference", **options).sort(IDENTITY).equals(one.sort(IDENTITY))


def test_one_notice_gives_the_line_the_time_and_the_remedy(cli):
    source = GREEDY.replace("view.pairs or", "noted(view.pairs) or")
    write("mine.py", source + "\ndef noted(cards):\n    return int(format(cards, 'b'), 2)\n")
    ran = cli("run", "greedy:capacity=6..7", "memory", "--load", "mine.py", "--games", 9, "--json")
    assert ran.json["runs_as"] == {"greedy": "python", "memory": "compiled"}
    assert ran.err.count("runs as Python") == 1
    assert "mine.py, line 12: return int(format(cards, 'b'), 2)" in ran.err
    assert re.search(r"27 games will take about \d+ second", ran.err)
    assert "@numba.njit" in ran.err


@pytest.mark.slow
def test_compare_and_tune_play_python_too():
    assert bench.compare(STIRRED, "memory", pairs=6, seed=1).to_dict()["runs_as"] == {
        "stirred": "python",
        "memory": "compiled",
    }
    tuned = bench.tune("stirred:capacity=0..12", "memory", load=STIRRED, pairs=6, budget=900)
    assert tuned.to_dict()["runs_as"]["stirred"] == "python"


def overflowing(view, share):
    wide = (view.table << 90) // 7 if view.coin < share else 0
    return view.table if wide % 2 else match_else_unseen(view)


OVERFLOWING = Strategy(
    "overflowing", lambda view, share: pair_else_unseen(view), overflowing, params={"share": 0.0}
)


@pytest.mark.parametrize(("share", "runs_as"), [(0.001, "compiled"), (0.5, "python")])
def test_python_takes_the_games_that_compiled_code_gives_up_or_else_the_strategy(share, runs_as):
    specs = [f"overflowing:share={share}", "memory"]
    options = {"games": 600, "pairs": 4, "seed": 1, "load": OVERFLOWING}
    notices = []
    kernel = bench.run(specs, out="rows.csv", notify=notices.append, **options)
    assert figures(kernel) == figures(bench.run(specs, engine="reference", **options))
    assert pl.read_csv("rows.csv").height == 600
    assert kernel.runs_as["overflowing"] == runs_as
    assert (kernel.games_in_python > 0) == (runs_as == "compiled")
    told = [text for text in notices if re.search(r"more than 64 bits.*\n.*<< 90\) // 7", text)]
    assert len(told) == (runs_as == "python")


STATEFUL = {
    "a counter": "calls.append(1)\n    if len(calls) % 7 == 0: return view.table",
    "a late change": "calls.append(1)\n    if len(calls) > 3000: return view.table",
    "a late exception": "calls.append(1)\n    if len(calls) == 3000: raise KeyError",
    "its own generator": "if own.random() < 0.3: return view.table",
}


@pytest.mark.parametrize("kind", STATEFUL)
def test_a_strategy_whose_games_do_not_repeat_is_refused(cli, kind, tmp_path):
    source = GREEDY.replace("return view.match", f"{STATEFUL[kind]}\n    return view.match")
    write("mine.py", f"import random\ncalls, own = [], random.Random(1)\n{source}")
    ran = cli("run", "greedy", "memory", "--load", "mine.py", "--games", 900, "--out", "rows.csv")
    assert ran.status == 2
    assert "The games of greedy do not repeat" in ran.err
    assert "notes=N" in ran.err
    assert not (tmp_path / "rows.csv").exists()


def test_state_that_changes_no_game_is_welcome():
    answers = {}

    def second(view):
        return answers.setdefault((view.match, view.unseen), match_else_unseen(view))

    assert bench.run(Strategy("memo", pair_else_unseen, second), games=300, pairs=4).complete


@pytest.mark.parametrize("cause", ["an untested Python", "an internal error", "BENCH_COMPILE"])
def test_python_takes_over_from_a_compiler_that_cannot_be_trusted(monkeypatch, cause):
    strategy = Strategy("copy", pair_else_unseen, lambda view: view.match or view.unseen or cause)
    options = {"games": 20, "pairs": 4, "seed": 1}
    if cause == "an untested Python":
        monkeypatch.setattr(compiling, "TESTED_PYTHONS", {(3, 1)})
    elif cause == "an internal error":
        monkeypatch.setattr("bench.kernel.python.choosers.write_choosers", None)
    else:
        monkeypatch.setenv("BENCH_COMPILE", "0")
    summary = bench.run(strategy, **options)
    assert summary.runs_as == {"copy": "python"}
    assert figures(summary) == figures(bench.run(strategy, engine="reference", **options))


def peek():
    state = random.getstate()
    drawn = random.random()
    random.setstate(state)
    return drawn


@pytest.mark.parametrize(
    ("draw", "share"), [(random.random, 0.002), (np.random.random, 0.002), (peek, 1)]
)
def test_a_strategy_that_seldom_or_secretly_draws_plays_as_on_the_reference_engine(draw, share):
    def first(view):
        wanders = view.coin < share and draw() < 0.5
        return view.table if wanders else view.pairs or view.unseen

    spec = Spec(Strategy("seldom", first, match_else_unseen))
    rules = Rules(pairs=4)
    results, guesses = Kernel([spec], 1, rules, print).record(("seldom",) * 2, range(600))
    expected = [Game(1, rules, [spec] * 2, game).result() for game in range(600)]
    assert [results.row(game) for game in range(600)] == expected
    assert len(guesses.records) == results.guesses.sum()
