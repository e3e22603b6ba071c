import re
import shlex

import pytest

import bench
from reports.moves import Choice
from tests.helpers import GREEDY, write


@pytest.mark.parametrize(
    ("opponent", "pairs", "as_p1", "as_p2"),
    [
        ("random", 3, 0.8968888889, 0.8888888889),
        ("random-then-memory", 8, 0.8228561791, 0.8267580777),
        ("memory", 8, 0.6619104352, 0.6730430064),
        ("memory", 26, 0.7348275691, 0.7347424153),
        ("zwick-paterson", 26, 0.8057420602, 0.8069161534),
        ("optimal", 26, 0.4995721207, 0.5004278793),
        ("memory:capacity=3", 26, 0.5440419695, 0.5426290183),
        ("memory:capacity=7", 26, 0.7417711783, 0.7408710152),
        ("memory:capacity=10", 26, 0.7441136824, 0.7435289688),
        ("memory:capacity=7", 8, 0.6513835055, 0.6656261211),
    ],
)
@pytest.mark.sampled(every=3)
def test_values_known_from_a_separate_program(cli, opponent, pairs, as_p1, as_p2):
    result = cli("best-reply", opponent, "--pairs", pairs, "--json").json
    assert result["score_as_p1"] == pytest.approx(as_p1, abs=1e-10)
    assert result["score_as_p2"] == pytest.approx(as_p2, abs=1e-10)
    assert result["exploitability"] == pytest.approx((as_p1 + as_p2 - 1) / 2, abs=1e-10)
    assert sum(result["moves"].values()) == pytest.approx(1)


@pytest.mark.parametrize("pairs", [1, 2, 5, 6, 11])
def test_optimal_cannot_be_exploited(pairs):
    reply = bench.best_reply("optimal", pairs=pairs)
    assert reply.exploitability == pytest.approx(0, abs=1e-11)
    assert "cannot be exploited" in str(reply)


@pytest.mark.parametrize(
    ("opponent", "options"),
    [
        ("memory", {}),
        ("zwick-paterson", {}),
        ("random", {"pairs": 4}),
        ("greedy", {"extra_turn": False}),
        ("memory:capacity=0", {}),
        ("memory:capacity=1", {}),
        ("zwick-paterson:capacity=2", {}),
        ("optimal:capacity=3", {}),
        ("greedy:capacity=4", {"extra_turn": False}),
    ],
)
@pytest.mark.sampled(every=3)
def test_the_saved_file_scores_what_was_promised(opponent, options):
    options = {"pairs": 8, **options}
    load = [write("mine.py", GREEDY)]
    reply = bench.best_reply(opponent, save="reply.py", load=load, **options)
    options["load"] = [*load, "reply.py"]
    spec = f"reply:{reply.recall}".rstrip(":")
    try:
        solved = bench.exact([spec, opponent], **options).values
        endless = False
    except bench.InputError as error:
        solved = error.result.values
        endless = True
    assert endless <= reply.waits_on_itself
    scores = solved[spec, opponent].p1_score, 1 - solved[opponent, spec].p1_score
    assert scores == pytest.approx((reply.score_as_p1, reply.score_as_p2), abs=1e-11)
    played = bench.run([spec, opponent], games=100_000, seed=1, **options)
    scores = {standing.strategy: standing.estimate.value for standing in played.ranking}
    assert scores[spec] == pytest.approx(reply.score, abs=0.006)


def test_a_fault_is_named(cli):
    write("bad.py", GREEDY.replace("view.pairs or", ""))
    ran = cli("best-reply", "greedy", "--load", "bad.py", "--pairs", 4)
    assert ran.status == 1
    assert "names no card" in ran.err
    assert (
        "would be lost" in cli("best-reply", "greedy", "--load", "bad.py", "--save", "bad.py").err
    )


def test_the_command_for_a_reply_to_a_reply_runs(cli):
    bench.best_reply("memory", pairs=4, save="one.py")
    report = str(bench.best_reply("reply", pairs=4, load="one.py", save="two.py"))
    ran = cli(*shlex.split(re.search("bench (run .*)", report)[1]), "--games", 10, "--json")
    assert {standing["strategy"] for standing in ran.json["standings"]} == {"reply", "reply-2"}


def test_rounding_gives_no_negative_exploitability():
    found = {bench.best_reply("optimal", pairs=pairs).exploitability for pairs in range(2, 13)}
    assert found == {0}


@pytest.mark.parametrize("capacity", [1, 2, 3, 4, 7])
@pytest.mark.parametrize("extra_turn", [True, False])
@pytest.mark.sampled(every=3)
def test_solved_play_under_a_capacity_cannot_be_exploited(capacity, extra_turn):
    table = {"pairs": 12, "extra_turn": extra_turn}
    solution = bench.solve(capacity=capacity, save="solved.py", **table)
    reply = bench.best_reply(f"solved:{capacity=}", load="solved.py", **table)
    assert reply.score_as_p1 == pytest.approx(solution.value, abs=1e-11)
    assert reply.exploitability == pytest.approx(0, abs=1e-11)


def test_the_map_shows_what_the_saved_reply_does_in_played_games():
    reply = bench.best_reply("zwick-paterson:capacity=5", pairs=8, save="reply.py")
    played = bench.explain("reply:capacity=5", reply.opponent, pairs=8, seed=1, load="reply.py")
    passes = played.choices_of(played.sides[0])[..., Choice.PASS] / 100_000
    assert passes.sum() > 0.1
    assert reply.departures.guesses.sum(axis=0)[..., Choice.PASS] == pytest.approx(passes, abs=0.01)
    assert re.search(r"\n +\d .* P", str(reply))
