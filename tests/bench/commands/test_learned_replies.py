import json
import re
import shlex
import signal
from pathlib import Path

import pytest

import bench
from strategies import PASS, Strategy
from tests.helpers import GREEDY, answer_in, write

SMALL = "--pairs", 6, "--budget", "20k", "--seed", 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("opponent", "options"),
    [
        ("memory", {}),
        ("optimal", {}),
        ("zwick-paterson:capacity=4", {}),
        ("memory:capacity=3", {"extra_turn": False}),
    ],
)
def test_it_comes_within_half_a_point_of_the_exact_reply(opponent, options):
    options = {"pairs": 8, **options}
    best = bench.best_reply(opponent, **options)
    learned = bench.best_reply(opponent, learn=True, budget=10**6, seed=1, save="r.py", **options)
    spec = f"reply:{learned.recall}".rstrip(":")
    solved = bench.exact([spec, opponent], load="r.py", **options).values
    true_score = (solved[spec, opponent].p1_score + 1 - solved[opponent, spec].p1_score) / 2
    assert (best.method, learned.method) == ("exact", "learned")
    assert best.score - 0.005 < true_score <= best.score + 1e-12
    assert learned.score == pytest.approx(true_score, abs=0.005)
    assert sum(learned.moves.values()) == pytest.approx(1)
    assert learned.to_dict()["games"] <= 10**6


@pytest.mark.slow
def test_under_forgetting_it_allows_for_what_its_singles_remind_the_opponent_of():
    # A model of the reply's own positions alone turns too many singles, and gains nothing.
    assert bench.best_reply("memory:forget=0.05", seed=1).estimate.low > 0.503


def test_where_it_finds_nothing_better_it_plays_as_memory_does():
    reply = bench.best_reply("memory:forget=0.3", pairs=12, budget=50_000, seed=1)
    assert reply.moves == {"plays as memory does": 1}


@pytest.mark.parametrize(
    ("arguments", "recall", "reason"),
    [
        ("memory:forget=0.1", "forget=0.1", "forgets by chance"),
        ("memory:slip=0.2,capacity=4", "capacity=4,slip=0.2", "a slip depends"),
        ("memory --recall slip=0.1", "slip=0.1", "a slip depends"),
        ("memory:capacity=4 --recall perfect", "perfect", "recall differs"),
        ("memory --recall capacity=4", "capacity=4", "recall differs"),
        ("memory --recall forget=0.2", "forget=0.2", "recall differs"),
        ("random:capacity=4", "capacity=4", "does not always take"),
        ("memory --match rank", "perfect", "by rank"),
        ("greedy --load coin.py", "perfect", "reads view.coin"),
        ("greedy --load python.py", "perfect", "depends on position"),
        ("reply-1 --load reply-1=coin.py", "perfect", "reads view.coin"),
    ],
)
@pytest.mark.sampled(every=4)
def test_where_none_is_exact_the_saved_reply_plays_the_fresh_games(cli, arguments, recall, reason):
    write(
        "coin.py",
        GREEDY.replace("view.pairs or", "view.coin < 0.5 and view.table or view.pairs or"),
    )
    write("python.py", GREEDY.replace("view.pairs or", "int(str(view.pairs)) or"))
    ran = cli("best-reply", *arguments.split(), *SMALL, "--save", "r.py", "--report", "r.json")
    assert reason in " ".join(ran.err.split())
    assert "lower bound" in ran.out
    reply = json.loads(Path("r.json").read_text())
    assert reply["method"] == "learned"
    assert reply["recall"] == recall
    again = cli(*shlex.split(re.search("bench (run .*)", ran.out)[1]), "--json").json
    [standing] = [one for one in again["standings"] if one["strategy"] != reply["opponent"]]
    for key in "score", "score_low", "score_high":
        assert standing[key] == pytest.approx(reply[key], abs=1e-12)


@pytest.mark.slow
def test_the_result_depends_on_the_seed_alone():
    def learned(**options):
        reply = bench.best_reply("memory:forget=0.2", pairs=4, budget=1500, **options)
        return reply.to_dict() | {"invocation": None}

    assert learned(seed=1, threads=1) == learned(seed=1, threads=3)
    assert learned(seed=1) == learned(seed=1, engine="reference")
    assert learned(seed=1) != learned(seed=2)


def test_it_does_not_wait_for_ever_on_an_opponent_that_waits():
    def first(view):
        return view.pairs or (view.singles if view.opponent_passed else view.unseen)

    def second(view):
        return view.match or (view.unseen if view.face_up_was_unseen else view.singles)

    waits = Strategy("waits", first, second)
    learned = bench.best_reply(waits, learn=True, pairs=6, budget=200_000, seed=1)
    assert 0.55 < learned.score < bench.best_reply(waits, pairs=6).score


def test_a_fault_that_only_the_learner_brings_about_is_named():
    def first(view):
        return PASS + 1 if view.opponent_passed and view.coin < 2 else view.pairs or view.unseen

    fragile = Strategy("fragile", first, lambda view: view.match or view.unseen)
    with pytest.raises(bench.FaultError, match=r"No best reply to fragile: .*fragile"):
        bench.best_reply(fragile, learn=True, pairs=6, budget=10_000, seed=1, save="r.py")
    assert not Path("r.py").exists()


@pytest.mark.parametrize("after", [1, 100_000])
def test_ctrl_c_gives_the_best_so_far_if_there_is_one(after):
    sent = []

    def interrupt(done, total):
        if done >= after and not sent:
            sent.append(done)
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(bench.Interrupted) as caught:
        bench.best_reply("memory", learn=True, pairs=8, seed=1, save="r.py", progress=interrupt)
    reply = caught.value.result
    assert Path("r.py").exists() == (reply is not None) == (after > 1)
    if reply:
        assert answer_in(reply).startswith("PARTIAL")
        assert reply.estimate.low > 0.63
        assert reply.to_dict()["complete"] is False


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--recall seven", "--recall takes settings"),
        ("--recall capacity=1..3", "one value"),
        ("--budget 10", "--budget must be"),
        ("--seed -1", "--seed must be"),
        ("--engine fast", "kernel or reference"),
    ],
)
def test_bad_flags_are_refused_even_where_the_reply_is_exact(cli, flags, message):
    ran = cli("best-reply", "memory", *flags.split())
    assert ran.status == 2
    assert message in ran.err


def test_a_reply_with_more_recall_reports_its_gain_over_plain_memory():
    options = {"pairs": 10, "seed": 1, "notify": print}
    reply = bench.best_reply("memory:capacity=4", recall="capacity=9", budget="100k", **options)
    plain = bench.run(["memory:capacity=9", "memory:capacity=4"], games="200k", **options)
    figures = reply.to_dict()
    assert (
        figures["plain_score_low"] < plain.ranking[0].estimate.value < figures["plain_score_high"]
    )
    assert figures["exploitability"] == pytest.approx(figures["score"] - figures["plain_score"])
    assert figures["gain_low"] < figures["gain"] == figures["exploitability"] < 0.05
    assert figures["games"] <= 100_000
    assert "plain memory with that recall scores" in " ".join(str(reply).split())
    level = bench.best_reply("memory:forget=0.1", budget="2k", **options)
    assert level.to_dict()["gain"] is None
