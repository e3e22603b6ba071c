"""Every JSON and Parquet file says what made it, and `verify` plays stored rows again."""

import json
import shlex
from pathlib import Path

import polars as pl
import pytest

import bench
from groundwork.version import VERSION
from tests.helpers import CAREFUL, DATA, GREEDY, write

COMMANDS = [
    "run greedy memory:capacity=2..3 --load mine.py --games 30 --pairs 4 --mirror",
    "compare greedy random --load mine.py --pairs 4 --margin 0.1 --no-extra-turn",
    "explain greedy --load mine.py --games 30 --pairs 4 --no-advice --match rank",
    "exact greedy memory --load mine.py --pairs 2..6..2",
    "best-reply greedy --load mine.py --pairs 4",
    "best-reply memory:forget=0.1 --pairs 4 --budget 2k",
    "solve --pairs 4 --capacity 3 --for margin --at left=3,singles=1",
    "tune memory:forget=0..1 --against random --against memory --pairs 4 --budget 2k",
    "verify greedy --load mine.py --games 2 --pairs 4 --players 3",
    "verify rows.csv --games 2",
    "analyze rows.csv --pairs 4",
    "strategies --load mine.py",
    pytest.param("tournament mine.py memory --games 20 --pairs 4", marks=pytest.mark.slow),
]


def again(cli, invocation):
    program, *arguments = shlex.split(invocation)
    assert program == "bench"
    return cli(*arguments)


def making(path):
    return json.loads(pl.read_parquet_metadata(path)["concentration-bench"])


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
def test_the_invocation_in_json_makes_it_again(cli, command):
    write("mine.py", GREEDY)
    bench.run(games=5, pairs=4, out="rows.csv")
    first = cli(*command.split(), "--json").json
    assert first["version"] == VERSION
    second = again(cli, first["invocation"]).json
    assert second | {"play_seconds": 0} == first | {"play_seconds": 0}


@pytest.mark.parametrize("flag", ["--out", "--report"])
@pytest.mark.parametrize("command", COMMANDS[:3])
def test_and_so_does_that_in_parquet(cli, command, flag):
    write("mine.py", GREEDY)
    cli(*command.split(), flag, "made.parquet")
    first = Path("made.parquet").rename("first.parquet")
    assert making(first)["version"] == VERSION
    again(cli, making(first)["invocation"])
    assert pl.read_parquet("made.parquet").equals(pl.read_parquet(first))


@pytest.mark.parametrize("stored", ["rows.parquet", "rows.csv", "study"])
def test_verify_plays_stored_rows_again(cli, stored):
    options = {"games": 60, "pairs": 6, "checkpoint": "study", "out": ["rows.parquet", "rows.csv"]}
    bench.run(["greedy", "memory"], load=write("mine.py", GREEDY), seed=1, **options)
    assert "Add the --load or --agent" in cli("verify", stored).err
    assert cli("verify", stored, "--load", "mine.py", "--json").json["games"] == 40
    write("mine.py", CAREFUL.replace("careful", "greedy"))
    ran = cli("verify", stored, "--load", "mine.py", "--json")
    assert ran.status == 1
    assert json.loads(ran.out)["agree"] is False
    assert "bench replay greedy memory --seed 1 --game" in ran.err


@pytest.mark.parametrize(
    "stored", ["format-1/games.txt", "format-1/study", "format-2/rows.csv", "format-3/three"]
)
def test_what_earlier_releases_stored_is_what_today_plays(stored):
    assert bench.verify(DATA / stored, games=2).to_dict()["agree"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("rows.csv --pairs 4", "has its own strategies, seed and table"),
        ("rows.csv memory", "has its own strategies, seed and table"),
        ("other.csv", "other.csv does not exist"),
        ("bare.csv", "none can be played again"),
    ],
)
def test_what_verify_cannot_check_is_refused(cli, arguments, message):
    bench.run(games=5, pairs=4, out="rows.csv")
    pl.read_csv("rows.csv").drop("seed").write_csv("bare.csv")
    ran = cli("verify", *arguments.split())
    assert ran.status == 2
    assert message in ran.err
