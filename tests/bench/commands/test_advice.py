import itertools
import re
import signal
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import bench
from bench.game.coaching import OWN
from bench.search.changes import promising_rules
from reports.moves import Move
from strategies import PASS, Strategy
from strategies.builtin.simple import MEMORY, UNSEEN_FIRST, match_else_unseen, pair_else_unseen
from tests.helpers import GREEDY, write


def advice_for(spec, against, **options):
    options = {"pairs": 8, "games": 40_000, "seed": 1, **options}
    return bench.explain(spec, against, **options).to_dict()["advice"]


def exact_score(strategy, opponent, pairs=8):
    values = bench.exact([strategy, opponent], pairs=pairs).values
    name = strategy.name
    return (values[name, opponent].p1_score + 1 - values[opponent, name].p1_score) / 2


def pasted(code, strategy):
    """The strategy, with the lines at the top of its functions."""
    names = {"before": strategy, "first": strategy.first, "second": strategy.second}
    for role in re.findall(r"def (\w+)", code):
        code = code.replace("...  # as before", f"return before.{role}(view)", 1)
    exec(code, names)
    return Strategy("after", names["first"], names["second"])


@pytest.mark.parametrize(
    ("strategy", "opponent"), [(MEMORY, "memory"), (UNSEEN_FIRST, "random-then-memory")]
)
def test_the_lines_of_each_piece_gain_what_it_says_once_they_are_pasted_in(strategy, opponent):
    pieces = advice_for(strategy.name, opponent)
    assert len(pieces) > 1
    before = exact_score(replace(strategy, name="before"), opponent)
    for piece in pieces:
        gain = exact_score(pasted(piece["code"], strategy), opponent) - before
        assert abs(gain - piece["gain"]) < 1.6 * (piece["gain_high"] - piece["gain"])


@pytest.mark.parametrize("seed", range(6))
def test_the_lines_of_a_rule_answer_as_its_coach_does(seed):
    gains = np.random.default_rng(seed).normal(size=(7, 7, 2, 7, 3))
    undecided = Strategy("undecided", lambda view: None, lambda view: None)
    views = []

    def watching(choose):
        return lambda view: views.append(view) or choose(view)

    def erratic(view):
        return PASS if view.can_pass and view.coin < 0.3 else view.table

    spy = Strategy("spy", watching(erratic), watching(MEMORY.second))
    bench.run([spy], games=15, pairs=6, seed=seed, engine="reference")
    for rule in itertools.islice(promising_rules(gains, 0.1), 4):
        after = pasted(rule.code, undecided)
        for view in views:
            if not view.face_up:
                assert after.first(view) == rule.answer(view)
            elif "PASS" not in rule.code:  # a pass has no second call
                assert after.second(view) == rule.answer(view)
    assert len(views) > 200


@pytest.mark.parametrize(
    ("move", "lefts", "singles", "words"),
    [
        (Move.SINGLE, slice(1, 10), slice(6, 7), ", at most 9 pairs left and exactly 6 singles"),
        (Move.SINGLE, slice(5, None), slice(1, 4), ", at least 5 pairs left and 1 to 3 singles"),
        (Move.UNSEEN, slice(7, 8), slice(0, 2), ", exactly 7 pairs left and at most 1 single"),
        (Move.PASS, slice(1, None), slice(2, None), " and at least 2 singles"),
        (Move.UNSEEN, slice(1, None), slice(0, None), ""),
    ],
)
def test_a_sentence_names_just_the_positions_that_are_changed(move, lefts, singles, words):
    gains = np.full((13, 13, 2, 13, 3), -1.0)
    gains[lefts, singles, :, :, move] = 1
    [rule] = promising_rules(gains, 0.1)
    assert rule.label.startswith(f"With no pair remembered{words}: ")
    assert np.array_equal(rule.moves, np.where(gains[..., move] > 0, move, OWN))


@pytest.mark.slow
def test_false_advice_is_rare():
    """No change can gain on these, so all advice would be false."""
    with_advice = [
        seed
        for seed in range(40)
        if advice_for("optimal", "optimal", pairs=5 + seed % 3, games=2000, seed=seed)
    ]
    assert with_advice == []


@pytest.mark.slow
def test_changes_that_gain_exactly_nothing_are_not_advised():
    """Against `random`, a random second card matches as often whatever the first was."""
    is_advised = [
        any(piece["change"].startswith("When you remember a pair") for piece in advice)
        for advice in (
            advice_for("random", "random", pairs=4, games=500, seed=s) for s in range(60)
        )
    ]
    assert not any(is_advised)


def test_there_are_at_most_five_pieces_with_the_largest_gain_first():
    gains = [piece["gain"] for piece in advice_for("random", "random")]
    assert 3 <= len(gains) <= 5
    assert gains == sorted(gains, reverse=True)


@pytest.mark.parametrize(
    "source",
    [
        GREEDY.replace("view.pairs or", "int(str(view.pairs)) or"),
        "import numba\n" + GREEDY.replace("def ", "@numba.njit\ndef "),
    ],
    ids=["python", "numba"],
)
@pytest.mark.slow
def test_a_strategy_gets_the_same_advice_whatever_runs_it(source):
    options = {"pairs": 5, "games": 3000}
    compiled = advice_for("greedy", "memory", load=write("one.py", GREEDY), **options)
    assert compiled
    assert advice_for("greedy", "memory", load=write("other.py", source), **options) == compiled


def test_advice_changes_neither_the_habits_nor_the_rows(cli):
    explain = "explain", "memory", "--pairs", 6, "--games", 3000, "--seed", 1, "--json"
    advised = cli(*explain, "--out", "a.parquet").json
    plain = cli(*explain, "--out", "b.parquet", "--no-advice").json
    assert advised["advice"]
    assert plain == advised | {"advice": None, "invocation": plain["invocation"]}
    assert pl.read_parquet("a.parquet").equals(pl.read_parquet("b.parquet"))
    assert "advice" not in cli(*explain, "--players", 3).json


def test_a_fault_that_only_a_change_brings_about_costs_no_habits():
    def first(view):
        return 0 if view.opponent_passed else pair_else_unseen(view)

    result = bench.explain("memory", Strategy("fragile", first, match_else_unseen), pairs=6, seed=1)
    assert result.habits.height == 2
    assert "Not every change could be tried" in str(result)


def test_ctrl_c_during_the_advice_keeps_the_habits():
    totals = []

    def interrupt(done, total):
        totals.append(total)
        if total != totals[0] == totals[-2]:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(bench.Interrupted) as caught:
        bench.explain("memory", pairs=6, seed=1, progress=interrupt)
    figures = caught.value.result.to_dict()
    assert figures["habits"][0]["games"] == 100_000
    assert figures["advice"] is None


@pytest.mark.parametrize("pairs", [1, 2, 32])
@pytest.mark.sampled(every=3)
def test_small_and_large_tables(pairs):
    advice = advice_for("random-then-memory", "memory", pairs=pairs, games=3000)
    assert bool(advice) == (pairs > 1)
