import os
import re
from pathlib import Path

import polars as pl
import pytest

import bench
from bench.commands import simulate as simulation
from tests.helpers import DATA, GREEDY, figures, write


@pytest.mark.parametrize(
    ("p1", "p2", "pairs"),
    [
        ("memory", "unseen-first", 26),
        ("optimal", "zwick-paterson", 26),
        ("random", "memory:capacity=2,forget=0.1", 7),
        ("memory", "random", 1),
        ("optimal", "memory", 13),
        ("memory", "optimal", 40),
    ],
)
def test_a_transcript_its_rows_and_the_run_agree_exactly(p1, p2, pairs):
    options = {"games": 12, "seed": 4, "pairs": pairs}
    bench.simulate(p1, p2, **options)
    played = bench.run([p1, p2], fixed_seats=True, out=["run.csv", "run.parquet"], **options)
    read = bench.analyze(out="read.parquet")
    assert figures(read) == figures(played)
    assert (
        figures(bench.analyze("run.csv"))
        == figures(bench.analyze("run.parquet"))
        == figures(played)
    )
    assert pl.read_parquet("read.parquet").equals(pl.read_parquet("run.parquet"))


def test_the_transcript_holds_the_play_and_nothing_else(cli):
    ran = cli("simulate", "--seed", 7, "--games", 2, "--out", "-")
    assert ran.err == ""
    assert os.listdir() == []
    assert ran.out.startswith(
        "Memory game 0 (seed 7, 26 pairs)\nPlayer 1: memory\nPlayer 2: unseen-first\n\n"
    )
    card = "[A2-9TJQK][DHSC]"
    cell = "(OO|XX|[A2-9TJQK][DHSC])"
    guess = rf"Player [12] guesses:(\n{cell}( {cell}){{12}}){{4}}"
    guess += rf"(\nCongrats! You matched the cards {card} and {card}!)?"
    others = r"Memory game .*\n.*\n.*|Player [12] wins with \d+ matches!\n?"
    assert all(re.fullmatch(f"{guess}|{others}", part) for part in ran.out.split("\n\n"))
    assert ran.out.count("Congrats") == 52
    assert ran.out.endswith(cli("replay", "memory", "unseen-first", "--seed", 7, "--game", 1).out)


def test_the_format_is_that_of_the_first_release():
    bench.simulate("memory", "optimal", games=3, seed=7, pairs=8)
    assert Path("games.txt").read_text() == (DATA / "format-1" / "games.txt").read_text()


def test_passes_stalemates_and_ties_are_written():
    text = bench.replay("optimal", "optimal", seed=1, game=0)
    assert re.search(r"Player \d passes:\n(.*\n){4}\nBoth players passed.\nIt was a tie.\n$", text)


def test_the_seed_decides_on_1_to_40_games():
    counts = [bench.simulate(seed=seed, pairs=1).games for seed in range(200)]
    assert min(counts) == 1
    assert max(counts) == 40
    assert bench.simulate(seed=5, pairs=2).games == counts[5]


def test_a_spec_may_meet_itself(cli):
    assert "memory v memory" in cli("simulate", "memory", "memory", "--games", 1).err
    assert "memory v memory" in cli("simulate", "memory", "--mirror", "--games", 1).err
    assert "memory v unseen-first" in cli("simulate", "memory", "--games", 1).err


@pytest.mark.parametrize(
    ("specs", "table"),
    [
        (["memory:slip=0.2"], {"players": 1, "columns": 4}),
        (["memory:slip=0.2"], {"players": 6}),
        (["random", "memory"], {"columns": 1}),
        (["random", "memory", "random"], {"players": 3}),
    ],
)
def test_transcripts_of_any_seats_and_grid_are_the_games_of_a_run(cli, specs, table):
    options = {"games": 4, "seed": 1, "pairs": 8, **table}
    flags = [f"--{name}={value}" for name, value in options.items()]
    assert cli("simulate", *specs, *flags).status == 0
    summary = bench.run(specs, fixed_seats=True, full=True, **options)
    assert figures(bench.analyze()) == figures(summary)
    command = next(line for line in str(summary).splitlines() if "bench replay" in line)
    replayed = cli(*command.split()[1:]).out
    assert len(replayed.splitlines()[table.get("players", 2) + 3].split()) == table.get(
        "columns", 13
    )
    assert replayed in Path("games.txt").read_text()


@pytest.mark.parametrize("command", ["simulate", "replay"])
def test_specs_must_fill_the_seats(cli, command):
    ran = cli(command, "memory", "random", "memory", "--seed", 1)
    assert ran.status == 2
    assert "3 specs cannot fill 2 seats" in ran.err
    assert "--players 3" in ran.err


def test_a_huge_transcript_is_announced_and_ctrl_c_keeps_whole_games(capsys):
    def interrupt(done, total):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(bench.Interrupted):
        bench.simulate(games=simulation.LARGE_BYTES // 5000, progress=interrupt)
    assert re.search(r"about 1\.\d GB", capsys.readouterr().err)
    assert bench.analyze().statistics["games"] == 7


def test_a_fault_leaves_an_earlier_transcript_whole(cli):
    write("games.txt", "earlier")
    write("mine.py", GREEDY.replace("view.pairs or", "0 if view.coin < 0.002 else view.pairs or"))
    assert cli("simulate", "greedy", "--load", "mine.py", "--games", 500, "--seed", 1).status == 1
    assert cli("simulate", "greedy", "--load", "mine.py", "--out", "mine.py").status == 2
    assert sorted(os.listdir()) == ["games.txt", "mine.py"]
    assert Path("games.txt").read_text() == "earlier"
