import shlex
import shutil
import signal

import pytest

import bench
from strategies import Strategy
from tests.helpers import GREEDY, ROOT, answer_in, write
from tests.valley import BEST_SCORE, valley

RANGES = "valley:a=0..1,b=0..10,c=0..7,d=0..30"


def tuned(spec=RANGES, against="memory", **options):
    return bench.tune(
        spec, against, **{"load": valley, "seed": 1, "budget": 60_000, "pairs": 8} | options
    )


@pytest.mark.slow
def test_it_finds_a_known_optimum_and_its_command_confirms_the_score(cli):
    command = (
        "tune",
        RANGES,
        "--against",
        "memory",
        "--load",
        shutil.copy(ROOT / "tests/valley.py", "valley.py"),
        "--pairs",
        8,
    )
    result = cli(*command, "--seed", 1, "--budget", "4m", "--json", "--report", "search.html").json
    assert BEST_SCORE - 0.01 < result["score_low"] < result["score"] < result["score_high"]
    assert 3.9e6 < result["games"] <= 4e6
    assert type(result["params"]["c"]) is int
    assert round(result["params"]["a"], 2) == result["params"]["a"]
    standings = cli(*shlex.split(result["command"])[1:], "--json").json["standings"]
    assert {standing["strategy"]: standing["score"] for standing in standings}[
        result["best"]
    ] == pytest.approx(result["score"])


@pytest.mark.slow
def test_the_answer_depends_on_the_seed_alone():
    one, five = (tuned(against=["memory", "random"], threads=n).to_dict() for n in (1, 5))
    assert one == five
    assert one["games"] <= 60_000


def test_the_winner_among_equals_is_not_flattered():
    results = [tuned("memory:capacity=52..112", budget=4000, seed=seed) for seed in range(20)]
    assert sum(tuning.score_low <= 0.5 <= tuning.score_high for tuning in results) >= 17
    assert sum(tuning.candidates_differ for tuning in results) <= 2
    assert sum(tuning.score for tuning in results) / 20 == pytest.approx(0.5, abs=0.015)


def test_the_opponent_may_be_among_the_candidates_and_steps_are_kept():
    assert tuned("memory:forget=0..0.5..0.25").to_dict()["score"] == 0.5


def test_a_faulty_candidate_is_left_out_and_a_faulty_opponent_stops_it():
    def choose(view, k):
        return 0 if k > 5 else (view.match or view.pairs) * (k > 2) or view.table

    brittle = Strategy("brittle", choose, choose, params={"k": 0})
    result = tuned("brittle:k=0..7", load=brittle)
    assert result.params["k"] in (3, 4, 5)
    assert list(result.faulty) == ["brittle:k=6", "brittle:k=7"]
    assert "named no card" in str(result)
    with pytest.raises(bench.FaultError, match="in the opponent"):
        tuned("memory:capacity=1..3", "brittle:k=9", load=brittle)
    with pytest.raises(bench.FaultError, match="No candidate"):
        tuned("brittle:k=6..9", load=brittle)


def sharp_below_ten(view, k):
    return (view.match or view.pairs or view.unseen if view.coin * 10 > k else 0) or view.table


def test_it_says_when_the_search_has_been_in_the_wrong_place():
    dulled = Strategy("dulled", sharp_below_ten, sharp_below_ten, params={"k": 0})
    flat = tuned("dulled:k=10..20", load=dulled)
    assert answer_in(flat).startswith("No candidate is shown to differ")
    assert "The defaults do better: dulled scores" in str(flat)
    assert flat.defaults.estimate.value == pytest.approx(0.5, abs=0.04)
    assert "edge" not in str(flat)
    sloping = tuned("dulled:k=2..8", load=dulled)
    assert "on the edge of the range of k" in str(sloping)
    assert not tuned("dulled:k=0..8", load=dulled).defaults_do_better
    assert not tuned("memory:forget=0..1").on_edge


def hangs_above_a_half(view, x):
    while x > 0.5:
        pass
    return view.match or view.pairs or view.unseen


def test_a_hang_is_told_at_once_and_many_end_the_search(impatient):
    hangs = Strategy("hangs", hangs_above_a_half, hangs_above_a_half, params={"x": 0.0})
    notices = []
    with pytest.raises(bench.FaultError, match="gave up, as 4 of the first"):
        tuned("hangs:x=0..1", load=hangs, notify=notices.append)
    assert sum("as it hangs" in notice for notice in notices) == 4


def test_ctrl_c_gives_the_best_so_far():
    sent = []

    def interrupt(done, total):
        if done > 300_000 and not sent:
            sent.append(signal.raise_signal(signal.SIGINT))

    with pytest.raises(bench.Interrupted) as caught:
        tuned(budget=20_000_000, progress=interrupt)
    result = caught.value.result
    assert result.complete is False
    assert result.fresh_games > 1000
    assert "PARTIAL" in str(result)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("memory --against random", "a range to search"),
        ("memory:capacity=1..9", "--against"),
        ("memory:capacity=9..1 --against random", "low to high"),
        ("memory:capacity=1..4..0.5 --against random", "whole number"),
        ("memory:forget=0..2 --against random", "probability"),
        ("memory:forget=0..1..1e-30 --against random", "too fine"),
        ("memory:risk=0..1 --against random", "no parameter"),
        ("memory:capacity=1..9 --against random --budget 5", "--budget must be"),
    ],
)
def test_bad_input(cli, arguments, message):
    ran = cli("tune", *arguments.split())
    assert ran.status == 2, ran.err
    assert message in ran.err, ran.err


def wasteful_first(view, slack):
    """It is `memory` at a slack of 0.3, and turns any card more often the further from that."""
    return view.table if view.coin < abs(slack - 0.3) else view.pairs or view.unseen


WASTEFUL = Strategy(
    "wasteful", wasteful_first, lambda view, slack: view.match or view.unseen, params={"slack": 0.3}
)


def test_alone_it_seeks_the_fewest_guesses(cli):
    tuning = tuned("wasteful:slack=0..1", (), load=WASTEFUL, players=1, budget=600_000)
    assert tuning.params["slack"] == pytest.approx(0.3, abs=0.03)
    assert tuning.mean_guesses == pytest.approx(12.393, abs=0.05)
    assert tuning.candidates_differ
    assert not hasattr(tuning, "score")
    assert tuned("wasteful:slack=0.8..1", (), load=WASTEFUL, players=1).defaults_do_better

    command = "tune", "memory:capacity=2..5", "--players", 1, "--columns", 4, "--budget", 9000
    result = cli(*command, "--json", "--report", "r.html", "--report", "r.csv").json
    [standing] = cli(*shlex.split(result["command"])[1:], "--json").json["standings"]
    assert result["best"] == "memory:capacity=5"
    assert result["mean_guesses_high"] == standing["mean_guesses_high"]
    assert "Leave out --against" in cli(*command, "--against", "memory").err
    assert "needs an opponent" in cli(*command[:2]).err


def test_alone_equal_candidates_are_seldom_said_to_differ():
    options = {"against": (), "players": 1, "budget": 4000}
    results = [tuned("random:capacity=1..40", seed=seed, **options) for seed in range(30)]
    assert sum(tuning.candidates_differ for tuning in results) <= 3
    assert sum(tuning.estimate.low <= 8**2 <= tuning.estimate.high for tuning in results) >= 26


def test_in_a_group_it_meets_copies_of_each_opponent(cli):
    opponents = ["memory:capacity=3", "memory:capacity=6"]
    tuning = tuned("memory:capacity=2..6", opponents, players=3)
    assert tuning.best == "memory:capacity=6"
    standings = cli(*shlex.split(tuning.command)[1:], "--json").json["standings"]
    [score] = [row["score"] for row in standings if row["strategy"] == tuning.best]
    assert tuning.score == pytest.approx(score)
    assert "a fair share is 33.33%" in " ".join(str(tuning).split())


def test_the_shared_luck_of_a_round_is_no_difference():
    write(
        "mine.py",
        GREEDY.replace("(view)", "(view, idle)").replace(
            "second)", "second, params={'idle': 0.0})"
        ),
    )
    options = {"budget": 20_000, "pairs": 4, "load": "mine.py"}
    tuned = [bench.tune("greedy:idle=0..1", "memory", seed=seed, **options) for seed in range(2)]
    assert not any(result.candidates_differ for result in tuned)
