import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from reports.stats.standings.cycles import RoundRobin
from tests.helpers import answer_in, finish, start, write

WARY = """\
from strategies import Strategy, count

def first(view, singles, left):
    return view.pairs or view.unseen

def second(view, singles, left):
    is_wary = count(view.singles) >= singles and count(view.table | view.face_up) >= 2 * left
    return view.match or (is_wary and view.singles) or view.unseen or view.singles

wary = Strategy("wary", first, second, params={"singles": 1, "left": 0})
"""
CYCLE = ["wary:capacity=7,singles=4", "wary:capacity=7,left=10", "optimal:capacity=7"]


@given(st.integers(3, 8), st.integers(0, 1000))
def test_nobody_outscores_the_mix_and_every_cycle_is_listed_once(size, seed):
    labels = list("abcdefgh"[:size])
    generator = np.random.default_rng(seed)
    scores = {two: generator.uniform(0.4, 0.6) for two in itertools.combinations(labels, 2)}
    both = scores | {(b, a): 1 - score for (a, b), score in scores.items()}
    verdicts = {two for two, score in both.items() if score > 0.51}
    found = RoundRobin(labels, scores, verdicts)
    assert sum(found.equilibrium.values()) == pytest.approx(1)
    for label in labels:
        shares = (both.get((label, one), 0.5) * weight for one, weight in found.equilibrium.items())
        assert sum(shares) < 0.5 + 1e-7
    threes = itertools.permutations(labels, 3)
    cycles = [
        [a, b, c] for a, b, c in threes if a < min(b, c) and {(a, b), (b, c), (c, a)} <= verdicts
    ]
    assert found.cycles == cycles


def test_a_cycle_is_reported():
    summary = bench.run(CYCLE, load=write("wary.py", WARY), games=200_000, seed=1)
    [cycle] = summary.to_dict()["cycles"]
    assert " ".join(CYCLE) in " ".join(cycle * 2)
    weights = {row["strategy"]: row["weight"] for row in summary.to_dict()["equilibrium"]}
    assert [weights[label] for label in CYCLE] == pytest.approx([0.40, 0.48, 0.12], abs=0.05)
    assert "There is no best strategy" in answer_in(summary)


def test_with_an_unbeaten_strategy_there_is_no_talk_of_it_and_no_solver():
    blocked = "import sys; sys.modules['scipy.optimize'] = None"
    found = finish(start("run", "--games", 200, "--json", prelude=blocked)).json
    assert (found["cycles"], found["equilibrium"]) == ([], [{"strategy": "memory", "weight": 1}])
    assert "mix" not in str(bench.run(games=200))
    assert "cycles" not in bench.run(games=200, against="memory").to_dict()
    assert bench.exact(pairs=4).to_dict()["equilibrium"] == found["equilibrium"]
