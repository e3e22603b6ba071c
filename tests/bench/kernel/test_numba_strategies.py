"""Where both functions are @numba.njit, numba compiles them, for both engines."""

import itertools
import json
import subprocess
import sys

import numba
import numpy as np
import pytest

import bench
from bench.game.arguments import numba_view
from bench.kernel.calling.numba_store import key_of
from strategies import (
    Strategy,
    View,
    at,
    count,
    each,
    lowest,
    neighbours,
    newest,
    oldest,
    position,
)
from tests.helpers import GREEDY, figures, write

NJIT = GREEDY.replace("def ", "@numba.njit\ndef ").replace("from", "import numba\nfrom")
STIRRED = """
import random
import numba
import numpy as np
from numba import literal_unroll
from strategies import PASS, Strategy

@numba.njit
def halvings(number):
    return 0 if number < 2 else 1 + halvings(number // 2)

@numba.njit
def stirred(view, weight, steps, table, notes):
    notes[1] += steps + table[1, view.guesses % 3] + int(weight * 8) + halvings(view.guesses)
    total = notes[1] + int(view.coin * 999) + view.seen_at.sum() + len(view.seen_at)
    fields = view[:14] + view[15:18]
    for field in literal_unroll(fields):
        total = total * 31 + field  # it wraps, as Python's would not
    total += DRAWS
    if total % 11 == 0 and view.can_pass and not view.face_up:
        return PASS
    return ~0 if total % 3 == 0 else view.match or view.pairs or view.unseen or view.table

mine = Strategy(
    "stirred", stirred, stirred, params={"weight": 0.5, "steps": 3}, notes=2,
    lookup=lambda pairs: np.arange(6, dtype=np.int8).reshape(2, 3),
)
"""


@pytest.mark.parametrize("draws", ["0", "random.randrange(9) + np.random.randint(9)"])
@pytest.mark.sampled(every=2)
def test_every_move_is_that_of_the_reference_engine(draws):
    write("mine.py", STIRRED.replace("DRAWS", draws))
    specs = ["stirred:capacity=9,weight=0.3", "memory"]
    result = bench.verify(specs, load="mine.py", seed=1, games=5, pairs=8)
    assert result.runs_as == {"stirred": "numba", "memory": "compiled"}


def test_a_run_counts_every_game_and_an_index_outside_an_array_is_a_fault():
    write("mine.py", NJIT)
    write("plain.py", GREEDY)
    broken = NJIT.replace("view.match or", "np.zeros(5, np.int64)[view.guesses] or view.match or")
    write("broken.py", "import numpy as np\n" + broken.replace("greedy", "broken"))
    options = {"games": 3000, "seed": 1, "threads": 1}
    with pytest.raises(bench.FaultError, match=r"broken, as .* IndexError") as caught:
        bench.run(["greedy", "broken"], against="memory", load=["mine.py", "broken.py"], **options)
    plain = bench.run(["greedy", "memory"], load="plain.py", **options)
    assert figures(caught.value.result)["statistics"] == figures(plain)["statistics"]
    assert caught.value.result.runs_as["greedy"] == "numba"


STUCK = """
    number = 0
    while view.guesses > 3 and number >= 0:
        number = (5 * number + 1) % 7
    return view.unseen + number
"""


def test_a_hang_is_a_fault_even_in_a_replay_which_shows_the_game_up_to_there(cli, impatient):
    write("mine.py", NJIT.replace("\n    return view.match or view.unseen\n", STUCK))
    ran = cli("replay", "greedy", "greedy", "--seed", 1, "--game", 0, "--load", "mine.py")
    assert ran.status == 1
    assert "at guess 5, did not return from `second`" in ran.err
    assert ran.out.count("guesses:") == 4


def test_what_numba_cannot_compile_is_a_short_fault_with_its_line(cli):
    write("mine.py", NJIT.replace("view.pairs", "view.pears"))
    ran = cli("run", "greedy", "--load", "mine.py", "--threads", 1)
    assert ran.status == 1
    assert "'pears' of type View (mine.py, line 6: return view.pears or view.unseen)" in ran.err
    assert "Did you mean view.pairs?" in ran.err
    assert "int64" not in ran.err


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["run", "greedy", "--pairs", 32], "on a table of 31 pairs, but not of 32"),
        (["run", "greedy", "--pairs", 90, "--engine", "reference"], "Give a smaller --pairs"),
        (["exact", "greedy"], "numba runs it"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(cli, command, words):
    ran = cli(*command, "--load", write("mine.py", NJIT))
    assert ran.status == 2
    assert words in " ".join(ran.err.split())


@pytest.mark.slow
def test_an_entry_of_a_tournament_plays_all_its_games_though_it_asks_for_a_cache():
    write("class/entry.py", NJIT.replace("njit", "njit(cache=True)"))
    result = bench.tournament("class", "memory", games=2500, pairs=4, seed=1)
    assert result.runs_as["entry"] == "numba"
    assert result.pairings["games"].to_list() == [2500]


def test_an_njit_helper_keeps_the_meaning_that_numba_gives_it():
    half = numba.njit("int64(int64)")(lambda number: number / 2)

    def choose(view):
        return view.table if half(count(view.singles)) == 1 else view.match or view.table

    result = bench.verify(Strategy("halving", choose, choose), games=3, pairs=4, seed=1)
    assert result.runs_as == {"halving": "python"}


def helpers(view, cards):
    some = cards & view.table
    return (
        [count(cards), lowest(cards), neighbours(view, cards), at(count(some) * 3) & view.table]
        + [newest(view, cards), oldest(view, cards), newest(view, cards, 3), oldest(view, cards, 0)]
        + [position(card) for card in each(some)]
    )


def test_the_card_helpers_answer_as_in_python():
    compiled = numba.njit(helpers)
    generator = np.random.default_rng(1)
    for cards, _ in itertools.product([2, 26, 62], range(30)):
        table, known, chosen = (int(bits) for bits in generator.integers(2**cards, size=3))
        known &= table
        times = [int(time) for time in generator.permutation(cards)]
        seen_at = [time if known >> place & 1 else -1 for place, time in enumerate(times)]
        view = View(table=table, singles=known, seen_at=seen_at)
        for given in chosen, ~chosen, 0:
            assert compiled(numba_view(view), given) == helpers(view, given)


EDITABLE = """\
import random
import numba
import numpy as np
import helper
LIMITS = np.array([0.25])
@numba.njit
def first(view):
    return view.table if helper.chance(view) < LIMITS[0] else view.pairs or view.unseen
@numba.njit
def second(view):
    return view.match or view.unseen or view.table
"""
HELPER = "import numba, random\nSCALE = {}\n@numba.njit\ndef chance(view):\n    return SCALE * {}\n"


@pytest.mark.slow
def test_its_code_is_kept_for_the_next_run_but_never_past_an_edit(monkeypatch, tmp_path):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))

    def played(scale=1.0, draw="view.coin", limit="0.25", engine="kernel"):
        write("helper.py", HELPER.format(scale, draw))
        write("own.py", EDITABLE.replace("0.25", limit))
        flags = f"--load own.py --games 60 --pairs 4 --seed 1 --json --engine {engine}".split()
        command = [sys.executable, "-m", "bench", "run", "own", *flags]
        ran = subprocess.run(command, capture_output=True, text=True, check=True)
        return "numba is compiling" in ran.stderr, json.loads(ran.stdout)["statistics"]

    compiled, figures = played()
    assert compiled
    assert played() == (False, figures)
    for edit in {"scale": 0.3}, {"limit": "0.9"}, {"draw": "random.random()"}:
        compiled, edited = played(**edit)
        assert compiled
        assert edited != figures
        assert played(**edit) == (False, edited)
    assert played(**edit, engine="reference")[1] == edited


def test_nothing_is_kept_of_a_helper_that_froze_an_earlier_value_or_of_a_jitclass():
    names = {"numba": numba, "SCALE": 1}
    exec("helper = numba.njit(lambda: SCALE)\nouter = numba.njit(lambda: helper())", names)
    before = key_of(names["outer"])
    names["SCALE"] = 2
    assert key_of(names["outer"]) not in (None, before)
    assert names["helper"]() == 2
    assert key_of(names["outer"]) is not None
    names["SCALE"] = 3
    assert key_of(names["outer"]) is None
    box = numba.experimental.jitclass([])(type("Box", (), {"__init__": lambda self: None}))
    assert key_of(numba.njit(lambda: box())) is None
