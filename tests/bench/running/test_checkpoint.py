import json
import os
import shutil
import signal
import sys
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from bench.engines.kernel import KernelEngine
from bench.running.checkpoints import folder as checkpoint
from bench.running.checkpoints import part_index
from bench.running.checks import Checks
from bench.running.plan import missing
from tests.helpers import (
    DATA,
    GREEDY,
    IDENTITY,
    figures,
    file_size_limit,
    finish,
    rows_of,
    start,
    wait_for,
    write,
)

SPECS = ["memory", "memory:capacity=5"]
SMALL_PARTS = "import bench.running.checkpoints.folder as c; c.PART_SECONDS = 0"


def stored():
    return pl.read_parquet("study/rows").sort(IDENTITY)


def snapshot(folder="study"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def resume(specs=SPECS, **options):
    """Returns the summary, and how many games had to be played."""
    played = [0]
    summary = bench.run(
        specs, checkpoint="study", progress=lambda n, _: played.append(n), **options
    )
    return summary, played[-1]


def assert_resumes_to_the_uninterrupted_run(games):
    summary, _ = resume(games=games)
    assert figures(summary) == figures(bench.run(SPECS, games=games, seed=1, out="rows.parquet"))
    assert stored().equals(pl.read_parquet("rows.parquet").sort(IDENTITY))
    assert figures(bench.analyze("study")) == figures(summary)
    assert set(os.listdir("study")) - {".lock"} == {"manifest.json", "rows", "index"}


@given(st.integers(0, 30), st.lists(st.tuples(st.integers(0, 40), st.integers(0, 9))))
def test_missing_games_are_exactly_those_not_stored(quota, stretches):
    ranges = [range(first, first + length) for first, length in stretches]
    expected = [game for game in range(quota) if not any(game in games for games in ranges)]
    assert [game for gap in missing(quota, ranges) for game in gap] == expected


def test_only_what_is_missing_is_played():
    assert resume(games=1001, seed=1)[1] == 1001
    assert resume(games=1001)[1] == 0
    assert resume(games=5000)[1] == 3999
    assert_resumes_to_the_uninterrupted_run(5000)
    assert resume([*SPECS, "optimal"], games=5000)[1] == 10_000
    summary, played = resume(games=77, out="few.parquet")
    assert played == 0
    assert figures(summary) == figures(bench.run(SPECS, games=77, seed=1))
    assert pl.read_parquet("few.parquet").equals(rows_of(*SPECS, games=77))


def test_resuming_reads_the_index_and_does_without_a_damaged_one(monkeypatch):
    first, _ = resume(games=9000, seed=1)
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "read_parquet", None)
        again, played = resume(games=9000)
    assert played == 0
    assert figures(again) == figures(first)
    assert again.overall.longest_game == first.overall.longest_game
    [index] = Path("study/index").iterdir()
    index.write_bytes(index.read_bytes().replace(b"2048", b"2047"))
    assert_resumes_to_the_uninterrupted_run(9000)


def test_damaged_and_missing_parts_are_played_again(monkeypatch, capsys):
    monkeypatch.setattr(checkpoint, "PART_SECONDS", 0)
    resume(games=12_000, seed=1)
    one, two, three, *_ = sorted(Path("study/rows").iterdir())
    one.unlink()
    two.write_bytes(two.read_bytes()[:100])
    content = bytearray(three.read_bytes())
    content[len(content) // 2] ^= 1
    three.write_bytes(content)
    assert bench.analyze("study").statistics["games"] == 12_000 - 3 * 2048
    assert "damaged or missing" in capsys.readouterr().err
    assert resume(games=12_000)[1] == 3 * 2048
    assert_resumes_to_the_uninterrupted_run(12_000)


@pytest.mark.linux
@pytest.mark.slow
def test_signals_and_a_second_process(cli):
    command = ("run", *SPECS, "--games", "1b", "--seed", 1, "--checkpoint", "study")
    for number, status in (signal.SIGKILL, -9), (signal.SIGTERM, 130), (signal.SIGINT, 130):
        parts = len(list(Path().glob("study/rows/*")))
        process = start(*command, prelude=SMALL_PARTS)
        wait_for(lambda n=parts: len(list(Path().glob("study/rows/*"))) > n + 1, process)
        second = cli(*command)
        assert second.status == 2
        assert "in use by another process" in second.err
        process.send_signal(number)
        assert finish(process).status == status
    assert_resumes_to_the_uninterrupted_run(2 * stored()["game"].max() + 99)


@pytest.mark.parametrize("renames", [1, 4, 5])
@pytest.mark.slow
def test_a_kill_just_before_a_rename(renames):
    """The first is the new manifest's; the fourth and fifth are a manifest's and its part's."""
    bench.run(SPECS, games=1)
    prelude = f"""{SMALL_PARTS}
import itertools, os
calls, replace = itertools.count(1), os.replace
os.replace = lambda *paths: os._exit(9) if next(calls) == {renames} else replace(*paths)"""
    command = ("run", *SPECS, "--games", 9000, "--seed", 1, "--checkpoint", "study")
    assert finish(start(*command, prelude=prelude)).status == 9
    resume(games=100, seed=1)
    assert_resumes_to_the_uninterrupted_run(9000)


@pytest.mark.linux
def test_a_full_disk_loses_no_finished_part():
    resume(games=1000, seed=1)
    command = ("run", *SPECS, "--games", "100k", "--checkpoint", "study")
    ran = finish(start(*command, prelude=file_size_limit(50_000)))
    assert ran.status == 1
    assert "free some space" in ran.err
    assert "Traceback" not in ran.err
    assert stored().height == 1000
    assert_resumes_to_the_uninterrupted_run(3000)


@pytest.mark.parametrize(
    ("arguments", "change", "message"),
    [
        ("--seed 2", None, "has seed 1, not 2"),
        ("--pairs 8", None, "Add --pairs 26"),
        ("--out study/rows/all.parquet", None, "own files"),
        ("", ("mine.py", GREEDY.replace("view.pairs or", "")), "code has changed"),
        ("", ("study/rows/notes.txt", "mine"), "holds something else"),
        ("", ("study/manifest.json", '{"kind": "concentration-bench checkpoint'), "is damaged"),
        ("", ("study/manifest.json", json.dumps({"format": 99})), "newer release"),
    ],
)
def test_refusals_touch_nothing(cli, arguments, change, message):
    command = ("run", "greedy", "--load", write("mine.py", GREEDY), "--checkpoint", "study")
    assert cli(*command, "--games", 10, "--seed", 1).status == 0
    if change:
        write(*change)
    before = snapshot()
    ran = cli(*command, *arguments.split())
    assert ran.status == 2
    assert snapshot() == before
    assert message in ran.err


def test_a_folder_of_other_things_is_refused(cli):
    write("study/tmp", "mine")
    ran = cli("run", "--checkpoint", "study")
    assert ran.status == 2
    assert snapshot() == {Path("study/tmp"): b"mine"}


def test_rows_of_a_faulted_pairing_are_never_scored():
    source = GREEDY.replace("view.pairs or", "0 if view.coin < 2e-6 else view.pairs or")
    options = {"load": write("mine.py", source), "seed": 1, "against": "memory"}
    resume(["greedy", "optimal"], games=10, **options)
    with pytest.raises(bench.FaultError) as caught:
        resume(["greedy", "optimal"], games=200_000, **options)
    assert figures(bench.analyze("study")) == figures(caught.value.result)


def test_a_checkpoint_in_format_1_resumes():
    shutil.copytree(DATA / "format-1" / "study", "study")
    summary, played = resume(["memory", "optimal"], games=10, pairs=8, fixed_seats=True)
    fresh = bench.run(["memory", "optimal"], games=10, pairs=8, fixed_seats=True, seed=7)
    assert played == 7
    assert figures(summary) == figures(fresh)


def test_fields_that_are_absent_or_unknown_do_no_harm(monkeypatch):
    to_json = part_index.entry_to_json

    def with_a_novel_field(entry):
        content = to_json(entry)
        content["tally"]["novel"] = 1
        return content

    with monkeypatch.context() as patch:
        patch.setattr(part_index, "entry_to_json", with_a_novel_field)
        first, _ = resume(games=100, seed=1)
    manifest = json.loads(Path("study/manifest.json").read_text())
    del manifest["faulted"]
    write("study/manifest.json", json.dumps(manifest | {"novel": []}))
    monkeypatch.setattr(checkpoint, "read_parquet", None)
    again, played = resume(games=100)
    assert played == 0
    assert figures(again) == figures(first)


def test_a_mended_strategy_resumes_and_is_analysed():
    broken = GREEDY.replace("view.pairs or", "0 if view.my_score == 5 else view.pairs or")
    with pytest.raises(bench.FaultError):
        resume(["greedy", "memory"], load=write("mine.py", broken), games=50, seed=1)
    summary, played = resume(["greedy", "memory"], load=write("mine.py", GREEDY), games=50)
    assert played == 50
    assert figures(bench.analyze("study")) == figures(summary)


def test_the_reference_engine_trusts_no_row_of_the_kernel(monkeypatch):
    right = bench.run(SPECS, games=20, seed=1, pairs=6)
    play = KernelEngine.play

    def wrongly(*arguments):
        games = play(*arguments)
        games.results.guesses[:] += 1
        return games

    with monkeypatch.context() as patch:
        patch.setattr(KernelEngine, "play", wrongly)
        patch.setattr(Checks, "check", lambda *_: None)
        resume(games=20, seed=1, pairs=6)
    for _ in "removes them", "stores the right ones":
        summary, played = resume(games=20, pairs=6, engine="reference")
        assert played == 20
        assert figures(summary) == figures(right)
    assert figures(bench.analyze("study")) == figures(right)
    assert resume(games=20, pairs=6, engine="reference")[1] == 0


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="its fingerprint is of bytecode")
def test_a_loaded_strategy_in_format_1_resumes():
    shutil.copytree(DATA / "format-1" / "loaded-study", "study")
    assert resume("greedy", load=write("mine.py", GREEDY), games=10, pairs=8)[1] == 7
