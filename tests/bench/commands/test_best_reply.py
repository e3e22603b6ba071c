import re
import shlex

import pytest

import bench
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
    ],
)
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
    ],
)
def test_the_saved_file_scores_what_was_promised(opponent, options):
    options = {"pairs": 8, **options}
    load = [write("mine.py", GREEDY)]
    reply = bench.best_reply(opponent, save="reply.py", load=load, **options)
    options["load"] = [*load, "reply.py"]
    try:
        solved = bench.exact(["reply", opponent], **options).values
        endless = False
    except bench.InputError as error:
        solved = error.result.values
        endless = True
    assert endless <= reply.waits_on_itself
    scores = solved["reply", opponent].p1_score, 1 - solved[opponent, "reply"].p1_score
    assert scores == pytest.approx((reply.score_as_p1, reply.score_as_p2), abs=1e-11)
    played = bench.run(["reply", opponent], games=100_000, seed=1, **options)
    assert played.ranking[0].score.value == pytest.approx(reply.score, abs=0.006)


def test_refusals_point_to_tune_and_a_fault_is_named(cli):
    write("coin.py", GREEDY.replace("view.pairs or", "view.coin < 0.5 and view.pairs or"))
    for arguments in "memory:capacity=7", "memory --match rank", "greedy --load coin.py":
        ran = cli("best-reply", *arguments.split())
        assert ran.status == 2
        assert "bench tune" in ran.err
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
