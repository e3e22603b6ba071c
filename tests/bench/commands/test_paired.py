"""`compare` on the same deals."""

import shlex
import statistics

import numpy as np
import pytest

import bench
from groundwork.rules import Rules
from reports.stats.differences import Differences
from reports.stats.tally import Histogram
from tests.helpers import CAREFUL, GREEDY, REMEMBERER, answer_in, write

DRAWS = "(random.random() < 0.5 and view.match) or view.singles or view.table or"
POOL = "--against", "memory", "--against", "random-then-memory"


def exact_score(label, opponent, pairs):
    values = bench.exact({label, opponent}, pairs=pairs).values
    return (values[label, opponent].p1_score + 1 - values[opponent, label].p1_score) / 2


def test_the_difference_over_a_pool_is_the_exact_one(cli):
    found = cli("compare", "optimal", "memory", *POOL, "--pairs", 6, "--seed", 1, "--json").json
    exact = [exact_score("optimal", one, 6) - exact_score("memory", one, 6) for one in POOL[1::2]]
    assert (found["a"], found["better"], found["verdict"]) == ("optimal", "optimal", "better")
    assert found["against"] == [part["opponent"] for part in found["by_opponent"]] == [*POOL[1::2]]
    assert found["difference_low"] < statistics.fmean(exact) < found["difference_high"]
    parts = [part["difference"] for part in found["by_opponent"]]
    assert found["difference"] == pytest.approx(statistics.fmean(parts))
    assert cli(*shlex.split(found["invocation"])[1:], "--threads", 1).json == found


@pytest.mark.parametrize(
    "company", [POOL, ("--players", 1, "--margin", 2), (*POOL, "--players", 5)]
)
@pytest.mark.slow
def test_two_names_for_one_strategy_differ_by_nothing(cli, company):
    specs = "greedy:forget=0.1,slip=0.1", "memory:forget=0.1,slip=0.1"
    arguments = "compare", *specs, *company, "--pairs", 5, "--load", write("mine.py", GREEDY)
    found = cli(*arguments, "--json").json
    assert (found["difference"], found["verdict"]) == (0, "no difference")
    assert found["games"] < 10_000
    assert answer_in(cli(*arguments).out).startswith("No difference between greedy")


@pytest.mark.parametrize("source", [REMEMBERER, GREEDY.replace("view.match or", DRAWS)])
def test_they_also_draw_the_same_random_numbers(source):
    write("mine.py", f"import random\n{source}")
    load = "a=mine.py", "b=mine.py"
    result = bench.compare("a", "b", against="memory", load=load, pairs=5, max_games=20)
    assert (result.games, result.differences["memory"].points.squares) == (20, 0)


def test_alone_the_one_with_fewer_guesses_is_better():
    result = bench.compare("memory:capacity=2", "memory", players=1, pairs=8, seed=1)
    assert result.better == "memory"
    assert result.difference.low < 23.4 - 12.4 < result.difference.high


def test_a_fault_comes_with_a_command_that_shows_its_game(cli):
    fault = "view.match or view.singles or view.unseen if view.coin > 0.002 else 0"
    write("mine.py", CAREFUL.replace("view.match or view.singles or view.unseen", fault))
    ran = cli("compare", "careful", "memory", *POOL, "--load", "mine.py", "--seed", 1)
    command = next(line for line in ran.err.splitlines() if "bench replay" in line)
    assert (ran.status, ran.out) == (1, "")
    replayed = cli(*shlex.split(command)[1:])
    assert replayed.status == 1
    assert replayed.err.partition("Fault: ")[2].strip() in ran.err
    assert cli("run", "memory@paired", "random@paired").status == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--players 3", "like --against memory"),
        ("--players 1 --against memory", "Leave out --against"),
        ("--against memory --out rows.csv", "Leave out --out"),
        ("--against memory --against memory", "given twice"),
    ],
)
def test_bad_input(cli, flags, message):
    ran = cli("compare", "random", "memory", *flags.split())
    assert ran.status == 2
    assert message in ran.err


@pytest.mark.parametrize("chances", [[(0.01, 0.01)] * 2, [(0.3, 0.0), (0.0, 0.2)]])
def test_the_sequence_holds_at_every_look(chances):
    """`chances` are those of a win more and of a win less, in each of two seatings."""
    generator = np.random.default_rng(1)
    true = statistics.fmean(more - less for more, less in chances)
    misses = 0
    for _ in range(40):
        games = [generator.choice([60, -60, 0], 2000, p=[*two, 1 - sum(two)]) for two in chances]
        looks = (np.concatenate([own[: 2**n] for own in games]) for n in range(12))
        bounds = [Differences(Histogram.of(look), Rules()).sequence(0.8) for look in looks]
        misses += any(not low <= true <= high for _, low, high in bounds)
    assert misses <= 8
    assert bounds[-1].high - bounds[-1].low < 7 * np.std(games) / 60 / np.sqrt(4000) + 0.002
