"""`explain`: habits, their intervals, and the sentence on them."""

import math

import pytest

import bench
from reports.moves import Choice
from reports.stats.commands.habits import Habit, main_difference
from strategies import Strategy, count
from tests.helpers import GREEDY, answer_in, write


def pair_else_unseen(view):
    return view.pairs or view.unseen


CAREFUL = Strategy("careful", pair_else_unseen, lambda v: v.match or v.singles or v.unseen)
BLIND = Strategy("blind", pair_else_unseen, lambda v: v.unseen or v.table)
TWIN = Strategy("twin", pair_else_unseen, lambda v: v.match or v.unseen)


def habits_of(*specs, **options):
    return bench.explain(*specs, **{"seed": 1, **options}).to_dict()["habits"]


@pytest.mark.parametrize(
    ("specs", "lucky_matches", "gifts"),
    [
        (["memory", "memory"], [0.353, 0.343], [2.788, 2.800]),
        (["careful:capacity=7", "memory:capacity=7"], [0.049, 1.118], [0, 6.017]),
    ],
)
@pytest.mark.sampled(every=2)
def test_habits_agree_with_a_separate_simulator(specs, lucky_matches, gifts):
    """Its standard errors are at most 0.004."""
    sides = habits_of(*specs, load=CAREFUL, fixed_seats=True, games=60_000)
    assert [side["lucky_matches"] for side in sides] == pytest.approx(lucky_matches, abs=0.018)
    assert [side["gifts"] for side in sides] == pytest.approx(gifts, abs=0.025)


def test_with_perfect_recall_the_lucky_matches_add_up_to_about_ln_2():
    """Velleman and Warrington, "What to expect in a game of memory"."""
    [alone] = habits_of("memory", players=1, games=40_000)
    assert alone["lucky_matches"] == pytest.approx(math.log(2), abs=0.02)
    assert alone["mean_guesses"] == pytest.approx(41.445, abs=0.02)


@pytest.mark.parametrize(
    "table",
    [
        {},
        {"players": 3, "columns": 4},
        {"match": "rank", "extra_turn": False},
        {"fixed_seats": True},
    ],
)
def test_its_games_are_those_of_run(table):
    options = {"games": 1501, "seed": 5, "pairs": 8, **table}
    spec = "memory:capacity=4,slip=0.1"
    explained = bench.explain(spec, "memory:forget=0.2", **options)
    summary = bench.run(spec, against="memory:forget=0.2", **options)
    assert explained.summary.tallies == summary.tallies
    for side in explained.to_dict()["habits"]:
        [standing] = summary.standings.filter(strategy=side["strategy"]).to_dicts()
        for key in "score", "score_low", "score_high":
            assert side[key] == pytest.approx(standing[key])


def test_threads_and_engines_change_nothing():
    options = {"pairs": 5, "games": 200}
    specs = "optimal", "random:capacity=3"
    assert habits_of(*specs, threads=1, **options) == habits_of(*specs, threads=5, **options)
    assert habits_of(*specs, engine="reference", **options) == habits_of(*specs, **options)


@pytest.mark.slow
def test_games_that_the_kernel_leaves_to_python_are_counted_whole():
    def second(view):
        huge = view.table << 70 if view.coin < 0.001 else 1
        return view.match or (view.unseen if huge % 3 else view.table)

    rare = Strategy("rare", pair_else_unseen, second)
    options = {"pairs": 6, "games": 600, "seed": 1}
    on_the_kernel = bench.explain(rare, **options)
    assert on_the_kernel.summary.games_in_python
    assert on_the_kernel.habits.equals(bench.explain(rare, engine="reference", **options).habits)


@pytest.mark.parametrize("match", ["colour", "rank"])
def test_memory_with_perfect_recall_has_no_bad_habit(match):
    own, _ = habits_of("memory", "random", match=match, pairs=8, games=300)
    for habit in "pairs_ignored", "matches_declined", "matches_forgotten", "passes":
        assert own[habit] == 0
        assert own[f"{habit}_high"] == pytest.approx(3 / 300)


@pytest.mark.parametrize(
    ("spec", "sentence"),
    [
        ("blind", "blind remembered the match of its first card but turned another"),
        ("memory:capacity=2", "memory:capacity=2 forgot the match of its first card"),
        ("careful", "memory gave a pair away with its second card"),
    ],
)
def test_it_opens_with_the_main_difference(spec, sentence):
    report = str(bench.explain(spec, load=[BLIND, CAREFUL], games=500, advice=False, seed=1))
    assert answer_in(report).startswith(f"The main difference: {sentence} ")
    assert len(report.splitlines()) <= 23
    assert max(map(len, report.splitlines())) <= 80


@pytest.mark.slow
@pytest.mark.parametrize("games", [2, 10, 100])
def test_intervals_hold_the_truth_and_equals_are_not_told_apart(games):
    options = {"pairs": 6, "load": TWIN}
    specs = "twin:capacity=4,slip=0.05", "memory:capacity=4,slip=0.05"
    truth, _ = habits_of(*specs, games=100_000, seed=10**6, **options)
    runs = 60
    misses = 0
    false_alarms = 0
    for seed in range(runs):
        result = bench.explain(*specs, games=games, seed=seed, **options)
        own, other = map(result.habits_of, result.sides)
        misses += sum(not low <= truth[key] <= high for key, (_, low, high) in own.items())
        false_alarms += main_difference(own, other) is not None
    assert misses <= 0.05 * runs * len(Habit)
    assert false_alarms <= 0.05 * runs


def test_the_lead_ends_at_the_mean_margin_even_after_stalemates():
    result = bench.explain("optimal", "zwick-paterson", pairs=10, games=2000, seed=1)
    own, other = result.to_dict()["habits"]
    lead = result.lead()
    assert result.summary.overall.stalemates
    assert len(lead) == 11
    assert lead[0].value == 0
    assert lead[-1].value == pytest.approx(own["matches"] - other["matches"])


def test_alone_the_guesses_so_far_end_at_the_mean():
    result = bench.explain("memory", "random", players=1, pairs=5, games=300, seed=1)
    for side, figures in zip(result.sides, result.to_dict()["habits"], strict=True):
        assert result.guesses_so_far(side)[-1].value == pytest.approx(figures["mean_guesses"])


def test_the_map_shows_where_a_strategy_turns_a_single():
    def second(view):
        is_late = count(view.table | view.face_up) <= 2 * 5 and count(view.singles) == 2
        return view.match or (view.singles if is_late else view.unseen)

    result = bench.explain(Strategy("late", pair_else_unseen, second), pairs=8, games=500, seed=1)
    choices = result.choices_of(result.sides[0])
    pairs_left, singles = choices[:, :, Choice.UNSEEN_THEN_KNOWN].nonzero()
    assert pairs_left.tolist() == [3, 4, 5]
    assert set(singles) == {2}
    assert not choices[:6, 2, Choice.TWO_UNSEEN].any()


def test_a_fault_gives_no_figures(cli):
    write("broken.py", GREEDY.replace("view.match or view.unseen", "view.match"))
    ran = cli("explain", "greedy", "--load", "broken.py", "--report", "page.html")
    assert ran.status == 1
    assert ran.out == ""
    assert "bench replay" in ran.err


def test_the_page_has_the_command_that_repeats_it(cli):
    flags = "--games", 50, "--pairs", 4, "--players", 3
    first = cli("explain", "random", *flags, "--json", "--report", "page.md").json
    with open("page.md", encoding="utf-8") as page:
        [command] = [line.split()[1:] for line in page if "bench explain" in line]
    assert cli(*command, "--json").json == first
    assert first["rules"] == "standard"
    assert [side["strategy"] for side in first["habits"]] == ["random", "memory"]
