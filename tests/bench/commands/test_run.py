import json
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import polars as pl
import pytest

import bench
from reports.storage import row_writers
from tests.helpers import (
    GREEDY,
    answer_in,
    figures,
    file_size_limit,
    finish,
    rows_of,
    start,
    wait_for,
    write,
)

STATISTICS = "games most_guesses fewest_guesses mean_guesses longest_streak ties most_wins"
BY_SEAT = {*STATISTICS.split(), "p1_mean_matches", "p2_mean_matches", "p1_wins", "p2_wins"}
BY_STRATEGY = {*STATISTICS.split(), "a", "b", "a_score", "better"} | {
    f"{side}_{key}"
    for side in "ab"
    for key in ("wins", "win_rate", "win_rate_low", "win_rate_high", "mean_matches")
}


def test_the_default_run(cli):
    result = cli("run", "--games", "1k", "--seed", 5, "--json").json
    assert result["seed"] == 5
    assert result["pairs"] == 26
    assert result["complete"] is True
    assert result["play_seconds"] > 0
    assert result["checked_games"] >= 3
    assert set(result["statistics"]) >= BY_SEAT
    assert len(result["seatings"]) == 12
    for seating in result["seatings"]:
        assert set(seating) >= BY_SEAT | {"p1", "p2"}
    assert len(result["pairings"]) == 6
    for pairing in result["pairings"]:
        assert set(pairing) >= BY_STRATEGY
    assert [standing["strategy"] for standing in result["standings"][:2]] == [
        "memory",
        "random-then-memory",
    ]


def test_the_summary_equals_figures_counted_from_the_rows():
    summary = bench.run(["optimal", "memory:capacity=9"], games=9001, seed=2, out="rows.parquet")
    rows = pl.read_parquet("rows.parquet")
    assert summary.statistics == {
        "games": 9001,
        "p1_mean_matches": pytest.approx(rows["p1_matches"].mean()),
        "p2_mean_matches": pytest.approx(rows["p2_matches"].mean()),
        "most_guesses": rows["guesses"].max(),
        "fewest_guesses": rows["guesses"].min(),
        "mean_guesses": pytest.approx(rows["guesses"].mean()),
        "longest_streak": max(rows["p1_longest_streak"].max(), rows["p2_longest_streak"].max()),
        "p1_wins": (p1_wins := (rows["winner"] == 1).sum()),
        "p2_wins": (p2_wins := (rows["winner"] == 2).sum()),
        "ties": (rows["winner"] == 0).sum(),
        "most_wins": "Player 1" if p1_wins > p2_wins else "Player 2",
        "stalemates": rows["stalemate"].sum(),
        "stalemate_rate": pytest.approx(rows["stalemate"].mean()),
    }
    [pairing] = summary.pairings.to_dicts()
    optimal = pl.when(pl.col("p1") == "optimal").then("p1_matches").otherwise("p2_matches")
    assert pairing["b"] == "optimal"
    assert pairing["better"] == "optimal"
    assert pairing["most_wins"] == "optimal"
    assert pairing["b_wins"] == (rows["winner_label"] == "optimal").sum()
    assert pairing["b_mean_matches"] == pytest.approx(rows.select(optimal.mean()).item())
    assert pairing["a_param_capacity"] == 9
    assert pairing["b_param_capacity"] is None


def test_every_output_format(cli):
    names = ["summary.csv", "summary.parquet", "summary.json", "summary.md"]
    flags = [word for name in names for word in ("--report", name)]
    flags += ["--out", "rows.CSV", "--out", "rows[1].parquet", "--load", write("mine.py", GREEDY)]
    printed = cli("run", "greedy", "optimal", "--games", 500, "--json", *flags).json
    rows = pl.read_parquet("rows[1].parquet", glob=False)
    assert ",".join(rows.columns) == (
        "seed,pairs,p1,p2,game,p1_matches,p2_matches,guesses,p1_longest_streak,"
        "p2_longest_streak,winner,winner_label,stalemate"
    )
    assert set(rows.dtypes) == {pl.Int64, pl.String, pl.Boolean}
    assert pl.read_csv("rows.CSV").equals(rows)
    with open("rows[1].parquet", "rb") as file:
        metadata = json.loads(pl.read_parquet_metadata(file)["concentration-bench"])
    assert metadata["format"] == 1
    assert list(metadata["strategies"]) == ["greedy"]
    assert json.loads(Path("summary.json").read_text()) == printed
    for table in pl.read_csv("summary.csv"), pl.read_parquet("summary.parquet"):
        assert table["a_wins"].to_list() == [printed["pairings"][0]["a_wins"]]
    assert "| greedy | optimal |" in Path("summary.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "seatings"),
    [
        ("memory", {"memory memory": 5}),
        ("random memory --fixed-seats", {"random memory": 5}),
        ("random memory --games 1", {"memory random": 1}),
        (
            "random memory --mirror --fixed-seats",
            {"memory memory": 5, "random memory": 5, "random random": 5},
        ),
        (
            "random optimal memory --against memory --fixed-seats",
            {"optimal memory": 5, "random memory": 5},
        ),
        ("random --against memory", {"memory random": 3, "random memory": 2}),
    ],
)
def test_who_meets_whom(cli, arguments, seatings):
    games = [] if "--games" in arguments else ["--games", 5]
    result = cli("run", *games, "--json", *arguments.split()).json
    assert {
        f"{seating['p1']} {seating['p2']}": seating["games"] for seating in result["seatings"]
    } == seatings


def test_one_seating_gives_no_verdict(cli):
    command = ("run", "memory", "random", "--games", 500, "--fixed-seats")
    assert cli(*command, "--json").json["pairings"][0]["better"] is None
    assert "no verdict" in " ".join(cli(*command).out.split())


def test_sweeps_are_in_numeric_order_and_thirty_strategies_stay_readable(cli):
    result = cli("run", "memory:capacity=8..11", "--against", "random", "--games", 9, "--json").json
    assert [pairing["a_param_capacity"] for pairing in result["pairings"]] == [8, 9, 10, 11]
    lines = cli("run", "memory:capacity=1..30", "--games", 2, "--pairs", 5).out.splitlines()
    assert len(lines) <= 45
    assert any(line.startswith("The closest") for line in lines)


@pytest.mark.parametrize(
    "arguments",
    [
        "--games 100k",
        "--games 1",
        "memory:capacity=1..40 --against memory --games 20",
        "memory:capacity=1..40 --self-play --games 20",
        "random unseen-first random-then-memory memory optimal zwick-paterson --mirror --games 9",
        "optimal zwick-paterson random-then-memory --exact --mirror --pairs 8 --games 999",
        "random-then-memory:capacity=10..12,forget=0.125 --games 20",
        "random-then-memory:capacity=1..9,forget=0.125 --against optimal --games 20",
    ],
)
def test_the_report_fits_80_columns_and_ends_with_the_answer(cli, arguments):
    report = cli("run", "--seed", 7, *arguments.split()).out
    lines = report.splitlines()
    assert len(lines) <= 45
    assert max(len(line) for line in lines if "bench replay" not in line) <= 80
    assert re.search(
        "strongest|highest|strategies against|No difference|self-play", answer_in(report)
    )
    assert "seed 7" in answer_in(report)


def test_the_printed_commands_reproduce_the_run_and_its_records(cli):
    write("my file.py", GREEDY)
    summary = bench.run(["greedy", "memory:capacity=2..3"], load="my file.py", games=50, pairs=9)
    assert figures(cli(*shlex.split(summary.command)[1:], "--json").json) == figures(summary)
    assert "bench replay" not in str(summary)
    summary.full = True
    commands = re.findall(r"bench (replay .*)", str(summary))
    for command, key in zip(commands, ("most_guesses", "longest_streak"), strict=True):
        write("game.txt", cli(*shlex.split(command)).out)
        assert bench.analyze("game.txt").statistics[key] == summary.statistics[key]


@pytest.mark.parametrize("games", ["1000", "1_000", "1,000", "1e3", "1k", "0.001M"])
def test_ways_to_write_a_count(cli, games):
    assert cli("run", "memory", "--games", games, "--json").json["statistics"]["games"] == 1000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("memroy", "Did you mean 'memory'"),
        ("memory Memory", "given twice"),
        ("--games 0", "--games must be"),
        ("--games -5", "--games must be"),
        ("--games 1e99", "--games must be"),
        ("--games 1.5", "not a whole number"),
        ("--games 100.000", "not a whole number"),
        ("--games many", "not a whole number"),
        ("--seed -1", "--seed must be"),
        ("--seed 1000000000000000", "--seed must be"),
        ("--seed x", "not a whole number"),
        ("--pairs 129", "--pairs must be"),
        ("--threads 0", "--threads must be"),
        ("--engine tpu", "kernel, reference or gpu"),
        ("--out rows.xlsx", "one of .parquet, .csv"),
        ("--report summary", "one of .csv"),
        ("--out nowhere/rows.csv", "does not exist"),
        ("--out /proc/rows.csv", "cannot write there|does not exist"),
        ("--out same.csv --report ./same.csv", "two outputs"),
        ("memory:capacity=1..300", "20,000 pairings, the limit"),
        ("--load nothing.py", "Cannot load"),
        ("--gmes 5", "--games"),
    ],
)
def test_bad_input_gets_one_line_before_any_game(cli, monkeypatch, arguments, message):
    monkeypatch.setattr("bench.running.session.LocalPool", None)
    ran = cli("run", *arguments.split())
    assert ran.status == 2
    assert ran.out == ""
    assert ran.err.count("\n") == 1
    assert os.listdir() == []
    assert re.search(message, ran.err)


def test_the_reference_engine_takes_over_on_a_large_table(cli):
    ran = cli("run", "memory", "optimal", "--pairs", 128, "--games", 2, "--json")
    assert ran.json["statistics"]["most_guesses"] > 128
    assert "reference engine takes over" in ran.err


def test_a_csv_too_long_for_a_spreadsheet_gets_a_notice(cli, monkeypatch):
    monkeypatch.setattr(row_writers, "SPREADSHEET_ROWS", 100)
    assert "spreadsheet" not in cli("run", "memory", "--games", 100, "--out", "rows.csv").err
    assert "spreadsheet" in cli("run", "memory", "--games", 101, "--out", "rows.csv").err


@pytest.mark.linux
@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_a_full_disk_leaves_the_earlier_file_and_no_litter(name):
    bench.run("memory", games=1)
    write(name, "earlier")
    ran = finish(
        start("run", "memory", "--games", "1m", "--out", name, prelude=file_size_limit(99_999))
    )
    assert ran.status == 1
    assert ran.err.count("\n") == 1
    assert os.listdir() == [name]
    assert f"Could not write {name}" in ran.err
    assert Path(name).read_text() == "earlier"


@pytest.mark.linux
def test_ctrl_c_keeps_the_finished_games_of_every_pairing():
    process = start("run", "--games", "1b", "--out", "rows.parquet", "--out", "rows.csv", "--json")
    wait_for(lambda: any(p.stat().st_size > 3e6 for p in Path().glob(".rows.csv*")), process)
    process.send_signal(signal.SIGINT)
    ran = finish(process)
    result = json.loads(ran.out)
    assert ran.status == 130
    assert result["complete"] is False
    assert len(result["pairings"]) == 6
    assert sorted(os.listdir()) == ["rows.csv", "rows.parquet"]
    assert (
        figures(bench.analyze("rows.parquet"))
        == figures(bench.analyze("rows.csv"))
        == figures(result)
    )


@pytest.mark.linux
@pytest.mark.parametrize("command", ["run memory --games 9", "simulate --out -", "--help"])
def test_a_closed_pipe_is_silent(command):
    rows_of("memory", games=1)
    reader, writer = os.pipe()
    os.close(reader)
    ran = finish(start(*command.split(), stdout=writer))
    os.close(writer)
    assert ran.status == 0
    assert ran.err == ""


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", "numba polars numpy"),
        ("deal", "numba polars numpy"),
        ("play solitaire --pairs 2", "numba polars numpy"),
        ("play letters", "numba polars numpy"),
        ("run --games 9", "polars matplotlib scipy cmaes psutil"),
        ("analyze games.txt", "numba llvmlite matplotlib"),
    ],
)
def test_commands_import_only_what_they_need(command, unwanted):
    bench.simulate(games=1)
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    ran = finish(start(*command.split(), prelude=report, stdin=subprocess.DEVNULL))
    assert ran.status == 0
    assert "typer" in ran.err.split()
    assert not set(ran.err.split()) & set(unwanted.split())


@pytest.mark.parametrize("players", [2, 3])
def test_each_opponent_of_a_pool_weighs_the_same(cli, players):
    pool = "memory:capacity=3", "random"
    options = {"games": 600, "pairs": 6, "seed": 1, "players": players}
    summary = bench.run("memory:capacity=2..4", against=pool, **options)
    scores = dict(summary.standings.select("strategy", "score").iter_rows())

    def score(label, opponent):
        if label == opponent:
            return 1 / players
        alone = bench.run(label, against=opponent, **options)
        return alone.standings.filter(strategy=label)["score"].item()

    for label in "memory:capacity=2", "memory:capacity=3", "memory:capacity=4":
        assert scores[label] == pytest.approx(sum(score(label, other) for other in pool) / 2)
    assert answer_in(summary).startswith(
        "Against the pool of 2 opponents, memory:capacity=4 scores"
    )
    assert list(summary.plot().axes[0].lines[-1].get_xdata()) == [2, 3, 4]
    again = cli(*shlex.split(summary.to_dict()["invocation"])[1:]).json
    assert figures(again) == figures(summary)


def test_the_head_start_that_makes_it_fair_unless_one_reads_the_score():
    options = {"games": 2000, "seed": 1, "full": True, "load": write("mine.py", GREEDY)}
    report = " ".join(
        str(bench.run(["greedy", "memory:capacity=9"], out="r.csv", **options)).split()
    )
    rows = pl.read_csv("r.csv")
    lead = (rows["p1_matches"] - rows["p2_matches"]) * (1 - 2 * (rows["p1"] == "greedy").cast(int))
    scores = [((lead + start).sign().mean() + 1) / 2 for start in range(27)]
    start = min(range(27), key=lambda start: abs(scores[start] - 0.5))
    assert f"A head start of {start} pairs would bring memory:capacity=9 nearest to 50%" in report
    assert f"would score {scores[start]:.1%}" in report
    write(
        "mine.py",
        GREEDY.replace("view.match or", "view.match or (view.my_score > 30 and view.table) or"),
    )
    for reader in "greedy", "optimal":
        assert "head start" not in str(bench.run([reader, "memory:capacity=9"], **options))
