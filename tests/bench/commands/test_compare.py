import json
import signal
from pathlib import Path

import polars as pl
import pytest

import bench
from tests.helpers import answer_in


def test_a_lopsided_pairing_ends_soon_with_a_bound_on_elo(cli):
    result = cli("compare", "random", "memory", "--seed", 1, "--json", "--out", "rows.csv").json
    assert result["better"] == "memory"
    assert result["a_score"] == 1
    assert result["a_elo"] is None
    assert result["a_elo_low"] > 0
    assert pl.read_csv("rows.csv").height == result["games"] < 1000
    text = cli("compare", "random", "memory", "--seed", 1).out
    assert answer_in(text).startswith("memory is better than random.")
    assert "Elo lead of memory: at least +" in text


def test_equal_strategies_end_with_no_difference(cli):
    ran = cli("compare", "random", "unseen-first", "--pairs", 4, "--seed", 1, "--report", "r.csv")
    assert answer_in(ran.out).startswith("No difference between random and unseen-first")
    [row] = pl.read_csv("r.csv").to_dicts()
    assert 0.498 <= row["a_score_low"] < 0.5 < row["a_score_high"] <= 0.502


def test_the_result_depends_on_the_seed_alone():
    specs = ("memory", "zwick-paterson")
    options = {"seed": 3, "pairs": 8}
    result = bench.compare(*specs, threads=1, **options)
    assert result.better == "zwick-paterson"
    assert bench.compare(*specs[::-1], threads=7, **options) == result
    assert bench.compare(*specs, engine="reference", **options) == result


def test_it_gives_up_at_max_games(cli):
    result = cli(
        "compare", "random", "unseen-first", "--max-games", 101, "--seed", 1, "--json"
    ).json
    assert result["games"] == 100
    assert result["better"] is None
    assert result["verdict"] == "undecided"


def test_false_alarms_stay_within_the_stated_rate():
    options = {"pairs": 3, "margin": 0.08, "confidence": 0.8, "threads": 1}
    verdicts = [
        bench.compare("random", "unseen-first", seed=s, **options).verdict for s in range(30)
    ]
    assert verdicts.count("better") <= 6
    assert verdicts.count("better") + verdicts.count("no difference") == 30


@pytest.mark.parametrize(
    "arguments", ["memory", "random --margin 0.5", "random --confidence 95", "random --margin nan"]
)
def test_bad_input(cli, arguments):
    ran = cli("compare", "memory", *arguments.split())
    assert ran.status == 2
    assert ran.err.count("\n") == 1


def test_ctrl_c_keeps_the_finished_looks():
    def interrupt(done, total):
        if done > 1000:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(bench.Interrupted) as caught:
        bench.compare(
            "random", "unseen-first", seed=1, out="rows.csv", report="r.json", progress=interrupt
        )
    result = caught.value.result
    assert answer_in(result).startswith("PARTIAL")
    assert result.verdict == "undecided"
    assert pl.read_csv("rows.csv").height == result.games > 1000
    assert json.loads(Path("r.json").read_text())["complete"] is False
