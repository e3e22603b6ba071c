"""What the solver's stand-ins cannot see is refused, and never answered wrongly."""

from pathlib import Path

import pytest

import bench
from bench.commands import exact
from tests.helpers import write

TEMPLATE = """\
import os, random
import numpy as np
from strategies import count, each
{top}
def first(view):
    {first}
    return view.pairs or view.unseen

def is_careful(view):
    {careful}

def second(view):
    return view.match or (view.singles if is_careful(view) else 0) or view.unseen
"""


def strategy(careful, top="", first="pass"):
    write("late.py", "CALLS = 0")
    return write("mine.py", TEMPLATE.format(careful=careful, top=top, first=first))


HIDDEN = {
    "random": ("return random.random() < 0.5",),
    "rare random": ("return random.random() < 1e-9",),
    "numpy's": ("return np.random.rand() < 1e-9",),
    "own generator": ("return OWN.random() < 1e-9", "OWN = np.random.default_rng(1)"),
    "the system's": ("return os.urandom(1)[0] < 128",),
    "bare except": ("try: return each(view.singles)[0] > 4\n    except: return False",),
    "caught coin": ("try: return view.coin < 1e-9\n    except BaseException: return False",),
    "return in finally": ("try: x = 0; x = view.guesses > 3\n    finally: return x",),
    "type": ("return isinstance(view.singles, int)",),
    "type and past": ("return type(view.guesses) is int and view.guesses > 3",),
    "between the calls": ("return SEEN[0] > 1", "SEEN = [0]", "SEEN[0] = count(view.singles)"),
    "in a module": ("import late; late.CALLS += 1; return late.CALLS > 10**6",),
    "a counter": ("return len(CALLS) > 10**6", "CALLS = []", "CALLS.append(1)"),
}


@pytest.mark.parametrize("kind", HIDDEN)
def test_what_the_solver_cannot_follow_is_refused(cli, kind):
    ran = cli("exact", "mine", "memory", "--load", strategy(*HIDDEN[kind]), "--pairs", 5, "--json")
    assert ran.status == 2
    assert "No exact answer for memory v mine" in ran.err
    assert '"mine"' not in ran.out


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["random", "bare except"])
def test_the_reply_to_it_is_learned_and_a_run_shows_no_exact_value(kind):
    options = {"load": strategy(*HIDDEN[kind]), "pairs": 4, "seed": 1, "notify": print}
    reply = bench.best_reply("mine:capacity=5", budget="2k", **options)
    assert reply.to_dict()["method"] == "learned"
    assert not bench.run(["mine", "memory"], games=10, exact=True, **options).exact


@pytest.mark.parametrize(
    "harmless",
    [
        ("return KNOWN.setdefault(0, True)", "KNOWN = {}"),
        ("try: return view.my_score < 99\n    except: return False",),
    ],
    ids=["a table built at first use", "a caught score"],
)
def test_what_makes_no_difference_is_still_solved(harmless):
    plain = bench.exact(["mine", "memory"], load=strategy("return True"), pairs=5)
    solved = bench.exact(["mine", "memory"], load=strategy(*harmless), pairs=5)
    for seating, values in plain.values.items():
        assert solved.values[seating] == pytest.approx(values)


@pytest.mark.parametrize("players", [1, 2])
def test_games_that_contradict_the_exact_values_fail_the_check(cli, monkeypatch, players):
    flags = "--exact", "--pairs", 6, "--games", 2000, "--seed", 1, "--players", players, "--json"
    assert "exact_mean_guesses" in cli("run", "memory", *flags).json["seatings"][0]
    solve = exact.solve
    monkeypatch.setattr(exact, "solve", lambda *given: solve(*given)._replace(guesses=10.0))
    ran = cli("run", "memory", *flags, "--out", "rows.csv")
    assert ran.status == 1
    assert "The check failed: in 2,000 games of memory" in ran.err
    assert "exact_" not in ran.out
    assert Path("rows.csv").exists()


def test_chance_alone_fails_no_check():
    for games in 1, 3, 30, 3000:
        assert bench.run(games=games, pairs=5, seed=games, mirror=True, exact=True).exact
