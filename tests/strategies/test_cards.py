"""The helpers for sets of cards, and the messages that teach them."""

from pathlib import Path

import pytest

import bench
from strategies import Strategy, View, at, each, neighbours, newest, oldest, position
from tests.helpers import GREEDY, write


def test_loops_and_positions():
    assert each(0b10110) == (at(1), at(2), at(4))
    assert position(at(90)) == 90
    for wrong in (lambda: position(0b11), lambda: each(-1), lambda: at(-1)):
        with pytest.raises(ValueError, match="card"):
            wrong()


def test_neighbours_stop_at_the_edges_and_skip_empty_places():
    view = View(table=2**52 - 1 - at(25))
    assert list(map(position, each(neighbours(view, at(12))))) == [11]
    assert list(map(position, each(neighbours(view, at(13))))) == [0, 14, 26]


def test_recency_in_a_hand_built_view():
    view = View(singles=0b0101, pairs=0b1000, unseen=0b0010, seen_at=[7, -1, 2, 4])
    assert newest(view, 0b1111) == 1
    assert oldest(view, 0b1111, 2) == 0b1100
    assert newest(view, 0b0110, 5) == 0b0100
    assert oldest(view, view.unseen) == newest(view, 0b1111, 0) == 0


def test_a_forgotten_card_has_no_time_and_notes_start_at_zero():
    def choose(view, notes):
        assert [time >= 0 for time in view.seen_at] == [
            bool(at(p) & (view.singles | view.pairs)) for p in range(12)
        ]
        assert max(view.seen_at) < 2 * view.guesses or not view.guesses
        assert notes[0] <= view.guesses
        notes[0] = view.guesses
        return view.table

    spec = "watchful:capacity=3,forget=0.2"
    strategy = Strategy("watchful", choose, choose, notes=1)
    assert bench.run(spec, load=strategy, games=9, pairs=6, engine="reference").complete


def test_a_parameter_called_slip_keeps_its_meaning():
    own = Strategy(
        "own",
        lambda v, slip: v.pairs or v.unseen,
        lambda v, slip: v.match or v.unseen,
        params={"slip": 0.0},
    )
    assert bench.run("own:slip=1", load=own, games=500).statistics["most_guesses"] < 52


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("return view.pairs if len(view.pairs) else view.unseen", "count(view.pairs)"),
        ("return view.unseen[0]", "each(view.unseen)[0]"),
        ("for card in view.unseen: return card", "for card in each(view.unseen)"),
        ("return 1 if 0 in view.unseen else view.table", "at(0) & view.unseen"),
        ("return random.choice(view.unseen)", "rite:\n    return view.unseen"),
        ("return [0, 1]", "Join sets with |"),
        ("return view.unsen", "Did you mean view.unseen?"),
        ("return view.face_up.rank", "never sees faces"),
        ("return 2", "return at(2)"),
        ("return view.match if view.match is not None else view.unseen", "never None"),
        ("calls += 1; return view.table", "notes=N"),
    ],
)
@pytest.mark.slow
def test_first_attempts_get_advice_that_works(cli, line, advice):
    state = "import random\ncalls = 0\n"
    write("mine.py", state + GREEDY.replace("return view.pairs or view.unseen", line))
    ran = cli("run", "greedy", "memory", "--load", "mine.py", "--games", 20, "--seed", 1)
    assert ran.status > 0, ran.err
    assert advice in ran.err, ran.err
    assert line in ran.err, ran.err
    assert "--engine reference" not in ran.err


def test_a_clash_names_both_files_and_code_without_a_file_has_no_empty_line(cli):
    ran = cli("run", "--load", write("one.py", GREEDY), "--load", write("two.py", GREEDY))
    assert "one.py" in ran.err
    assert "two.py" in ran.err
    exec(compile(GREEDY.replace("view.pairs", "view.pears"), "<cell>", "exec"), cell := {})
    with pytest.raises(bench.FaultError, match=r"\(<cell>, line 4\)"):
        bench.run(cell["greedy"], games=1)


def test_the_starter_runs_as_printed_and_overwrites_nothing(cli):
    printed = cli("strategies", "--new", "memory.py").out.splitlines()[-1]
    assert "my-memory beats memory" in cli(*printed.split()[1:]).out
    Path("memory.py").write_text("mine")
    assert cli("strategies", "--new", "memory.py").status == 2
    assert Path("memory.py").read_text() == "mine"


@pytest.mark.parametrize("pairs", [2, 26])
def test_returning_the_face_up_card_is_pointed_to_its_partner(pairs):
    again = Strategy("again", lambda view: view.unseen, lambda view: view.face_up)
    with pytest.raises(bench.FaultError, match=r"return view\.match or view\.unseen") as caught:
        bench.run(again, pairs=pairs, games=1, seed=1)
    assert "meant as a position" not in str(caught.value)
