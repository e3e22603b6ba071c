"""Stored games count only for the player that made them."""

import json
import os
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

import bench
from groundwork.labels import BUILT_IN_NAMES
from strategies import BUILT_IN
from tests.helpers import DATA, KEYED, LAZY, PROGRAM, agent_flag, write

BOT = "import brain\n" + PROGRAM.replace("int(fields[0]) - 1", "(int(fields[0]) - 1) * brain.STEP")
PLAYERS = {
    "lazy": ["--load", "lazy.py"],
    "rememberer": ["--load", "keyed.py"],
    "bot": ["--agent", agent_flag("bot", "-B", "bot.py", os.devnull)],
}


@pytest.fixture(autouse=True)
def _files(monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "second-secret")
    write("lazy.py", LAZY)
    write("keyed.py", KEYED)
    write("bot.py", BOT)
    write("sure.txt", "1")
    write("brain.py", "STEP = 1")


def retrain():
    write("sure.txt", "0")
    write("brain.py", "STEP = -1")


def run(name, games=6):
    return "run", name, "memory", *PLAYERS[name], "--pairs", 6, "--games", games


@pytest.mark.parametrize(
    "name", ["lazy", *(pytest.param(n, marks=pytest.mark.slow) for n in ("rememberer", "bot"))]
)
@pytest.mark.slow
def test_a_change_outside_the_code_stops_a_checkpoint_and_an_analysis(cli, name, monkeypatch):
    assert cli(*run(name), "--checkpoint", "study", "--seed", 1).status == 0
    monkeypatch.setenv("MOCK_KEY", "third-secret")
    resumed = cli(*run(name, 8), "--checkpoint", "study")
    assert "holds 6 of these games" in resumed.err
    assert cli(*run(name), "--out", "same.parquet", "--seed", 2).status == 0
    assert cli("analyze", "study", "same.parquet", "--json").json["statistics"]["games"] == 14

    retrain()
    before = Path("study/manifest.json").read_text()
    refused = cli(*run(name, 10), "--checkpoint", "study")
    assert refused.status == 2
    assert f"{name}, which now plays differently" in refused.err
    assert Path("study/manifest.json").read_text() == before
    assert cli(*run(name), "--out", "new.parquet", "--seed", 3).status == 0
    assert "played differently" in cli("analyze", "study", "new.parquet").err
    assert cli("analyze", "study", "new.parquet", "--pool").status == 0


@pytest.mark.slow
def test_a_pooled_checkpoint_is_never_taken_for_one_player_again(cli):
    cli(*run("lazy"), "--checkpoint", "study")
    retrain()
    pooled = cli(*run("lazy", 10), "--checkpoint", "study", "--pool", "--out", "all.parquet")
    assert "holds 6 of these games" in pooled.err
    assert "that were pooled" in cli(*run("lazy", 12), "--checkpoint", "study").err
    assert bench.analyze("study").overall.games == 10
    assert "pools several versions" in cli("analyze", "study", "all.parquet").err
    assert "Add --checkpoint" in cli("run", "--pool").err


def test_other_settings_do_not_hide_a_change(cli):
    flags = "--load", "lazy.py", "--pairs", 6, "--games", 4, "--engine", "reference"
    cli("run", "lazy:capacity=3", "memory", *flags, "--out", "old.parquet")
    retrain()
    cli("run", "lazy:capacity=4", "memory", *flags, "--out", "new.parquet")
    assert "played differently" in cli("analyze", "old.parquet", "new.parquet").err


@pytest.mark.parametrize("is_changed", [False, True])
@pytest.mark.slow
def test_a_checkpoint_that_recorded_only_code_is_held_against_its_rows(cli, is_changed):
    shutil.copytree(DATA / "format-1" / "study-without-play", "study")
    if is_changed:
        retrain()
    flags = "--load", "keyed.py", "--load", "lazy.py", "--pairs", 6, "--games", 10
    ran = cli("run", "rememberer", "lazy", "--against", "memory", *flags, "--checkpoint", "study")
    assert ("now plays differently" if is_changed else "holds 16 of these games") in ran.err
    assert bench.analyze("study").overall.games == (16 if is_changed else 20)
    records = json.loads(Path("study/manifest.json").read_text())["strategies"]
    assert ("play" in records["lazy"]) != is_changed


@pytest.mark.parametrize("dropped", [[], ["seed", "game"]])
def test_csv_files_whose_results_differ_far_beyond_chance_are_refused(cli, dropped):
    for seed, spec in enumerate(["memory:capacity=9", "memory:capacity=9", "memory:capacity=4"]):
        bench.run([spec, "memory:capacity=7"], games=200, seed=seed, out="rows.csv")
        write("rows.csv", Path("rows.csv").read_text().replace(f"{spec},", "mine,"))
        pl.read_csv("rows.csv").drop(dropped).write_csv(f"{seed}.csv")
    assert cli("analyze", "0.csv", "1.csv").status == 0
    refused = cli("analyze", "0.csv", "2.csv", "--out", "both.csv")
    assert refused.status == 2
    assert "seem to be of different players" in refused.err
    assert not Path("both.csv").exists()
    assert cli("analyze", "0.csv", "2.csv", "--pool").status == 0


def test_chance_alone_refuses_no_files():
    for seed in range(40):
        bench.run(games=1 + seed**2, seed=seed, pairs=4, out=f"{seed}.csv")
    assert bench.analyze(".").seed is None


def test_the_replay_command_of_a_report_notices_an_edit(cli):
    report = cli(*run("lazy", 20), "--seed", 1, "--full", "--engine", "reference").out
    command = re.search(r"bench (replay .*)", report)[1].split()
    assert cli(*command).status == 0
    retrain()
    refused = cli(*command, "--report", "game.html")
    assert (refused.status, refused.out) == (1, "")
    assert "not the game of the report" in refused.err
    assert not Path("game.html").exists()
    assert "Copy it from the report" in cli("replay", "memory", "--seed", 1, "--expect", "1,2").err


def test_reports_know_which_strategies_never_change():
    assert {strategy.name for strategy in BUILT_IN} == BUILT_IN_NAMES
