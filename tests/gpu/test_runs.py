"""Commands on the GPU's engine: what they give, what goes to the CPU, and what stops them."""

import json
import math
import os
import signal

import pytest

import bench
from bench.engines.gpu import launcher
from bench.engines.gpu.checked import SAMPLE
from bench.engines.gpu.device import GpuError
from bench.engines.gpu.engine import UNTRIED
from bench.engines.gpu.launcher import FIRST_LAUNCH, LAUNCH_SECONDS, Launcher, next_size
from bench.errors import EngineMismatchError, FaultError, Interrupted
from bench.kernel.jit.cache import COMPILING
from groundwork import rules
from strategies import Strategy
from tests.helpers import rows_of, write

SMALL = {"pairs": 4, "seed": 1}
TROUBLED = """
from strategies import Strategy

def first(view, how, often):
    if view.guesses == 0 and view.coin < often:
        if how == 0:  # too long a list for a GPU
            return view.table >> sum([view.my_score + 1] * 5001) % 2
        if how == 1:  # too large a number for any compiled code
            return view.table >> (view.table << 70) % 11 % 2
        if how == 2:
            return 0
        turns = 1
        while turns:
            turns = turns * 3 % 7
    return view.pairs or view.unseen

troubled = Strategy(
    "troubled", first, lambda view, how, often: view.match or view.unseen,
    params={"how": 0, "often": 0.0},
)
"""


def on_both(specs, **options):
    """The GPU's summary, once it is seen to be the kernel's; and the notices about it."""
    notices = []
    summary = bench.run(specs, engine="gpu", notify=notices.append, **SMALL | options)
    expected = bench.run(specs, **SMALL | options)
    assert summary.tallies == expected.tallies
    assert summary.games_in_python == expected.games_in_python
    return summary, [notice for notice in notices if notice not in (COMPILING, UNTRIED)]


def troubled(how, often):
    return {"specs": f"troubled:how={how},often={often}", "load": write("troubled.py", TROUBLED)}


def watch_launches(monkeypatch, change):
    """`change` gets the games of each batch, and what came back."""
    play = Launcher.play

    def watched(self, table, games, *others):
        launched = play(self, table, games, *others)
        change(games, launched)
        return launched

    monkeypatch.setattr(Launcher, "play", watched)


@pytest.mark.parametrize(
    "command",
    [
        "run memory --games 50k",
        "compare memory memory:capacity=3 --margin 0.01",
        "tune memory:capacity=2..5 --against memory --budget 40k",
    ],
)
def test_json_differs_only_in_where_the_games_were_played(cli, gpu, command):
    words = *command.split(), "--pairs", 4, "--seed", 1, "--json"
    ran = cli(*words, "--engine", "gpu")
    assert ran.err.count("never run on a real GPU") == 1
    found = json.loads(ran.out)
    expected = json.loads(cli(*words).out)
    assert (expected["engine"], expected["device"]) == ("kernel", None)
    where = {"engine": "gpu", "device": gpu().name, "play_seconds": None}
    assert found | {"play_seconds": None} == expected | where


def test_rows_come_back_only_to_be_saved(gpu, monkeypatch):
    heights = []
    watch_launches(monkeypatch, lambda games, launched: heights.append(len(launched.kept)))
    on_both("memory", games=600_000)
    assert set(heights) == {SAMPLE}


@pytest.mark.slow
def test_a_checkpoint_passes_between_engines(gpu):
    bench.run("memory", games=3000, checkpoint="study", engine="gpu", **SMALL)
    bench.run("memory", games=5000, checkpoint="study", **SMALL)
    rows = rows_of("memory", games=9000, checkpoint="study", engine="gpu", **SMALL)
    assert rows.equals(rows_of("memory", games=9000, **SMALL))


def test_how_a_batch_is_cut_into_launches_changes_nothing(gpu, monkeypatch):
    monkeypatch.setattr(launcher, "next_size", lambda size, games, seconds: 777)
    on_both("memory", games=20_000)
    rows = rows_of("memory", games=9000, engine="gpu", **SMALL)
    assert rows.equals(rows_of("memory", games=9000, **SMALL))


def test_launches_grow_by_steps_and_shrink_at_once():
    assert next_size(4096, 4096, 0.0) == 8 * 4096
    assert next_size(4096, 4096, LAUNCH_SECONDS / 2) == 8192
    assert next_size(10**6, 10, 0.001) == 10**6
    assert next_size(10**6, 10**6, 10 * LAUNCH_SECONDS) == 10**5
    assert next_size(4096, 4096, 60.0) == FIRST_LAUNCH


@pytest.mark.parametrize("how", [0, 1])
def test_a_few_games_that_break_off_are_finished_elsewhere(gpu, monkeypatch, how):
    broken = []
    watch_launches(monkeypatch, lambda games, launched: broken.extend(launched.broken_rows))
    summary, notices = on_both(games=20_000, **troubled(how, 0.002))
    assert len(broken) > 20
    assert (summary.engine, notices, summary.games_in_python > 0) == ("gpu", [], how == 1)
    spec, load = troubled(how, 0.002).values()
    rows = rows_of(spec, games=5000, load=load, engine="gpu", **SMALL)
    assert rows.equals(rows_of(spec, games=5000, load=load, **SMALL))


def test_long_lists_in_many_games_go_to_the_cpu(gpu):
    summary, [notice] = on_both(games=1_200_000, **troubled(0, 0.05))
    assert "their lists or loops need more room" in notice
    assert (summary.engine, summary.device) == ("kernel", None)


@pytest.mark.slow
def test_many_bailouts_go_to_python(gpu):
    summary, _ = on_both(games=3000, **troubled(1, 0.5))
    assert summary.runs_as == {"troubled": "python"}


@pytest.mark.parametrize(("how", "often"), [(2, 0.0001), (2, 0.5), (3, 0.001), (3, 0.1)])
@pytest.mark.sampled(every=4)
def test_a_fault_names_the_same_game(gpu, impatient, how, often):
    messages = []
    for engine in "gpu", "kernel":
        with pytest.raises(FaultError) as caught:
            bench.run(games="1b", engine=engine, **SMALL, **troubled(how, often))
        messages.append(str(caught.value).splitlines()[-1])
    assert messages[0] == messages[1]


@pytest.mark.slow
def test_what_cannot_play_there_stays_on_the_cpu_with_one_notice(gpu):
    def wavy(view):
        return (
            view.match
            or (view.pairs if math.sin(view.coin) > 0.2 else 0)
            or view.unseen
            or view.table
        )

    def printing(view):
        print(end="")
        return view.table

    mine = [Strategy("wavy", wavy, wavy), Strategy("printing", printing, printing)]
    summary, notices = on_both([*mine, "memory"], games=60, mirror=True)
    assert [notice for notice in notices if "CPU" in notice] == [
        "The games of printing stay on the CPU: it is not compiled.",
        "The games of wavy stay on the CPU: sin of real numbers may differ on a GPU.",
    ]
    assert summary.engine == "gpu"


def test_a_variant_that_it_does_not_know_stays_on_the_cpu(gpu, monkeypatch):
    unknown = rules.NO_EXTRA_TURN._replace(known_to=rules.Tool.KERNEL)
    monkeypatch.setitem(rules._COMBINATIONS, unknown.label, (unknown,))
    notices = []
    monkeypatch.setattr("bench.running.checks.Checks.check", lambda *_: None)  # it is not the rule
    options = {"games": 9, "extra_turn": False, "notify": notices.append}
    assert bench.run("memory", engine="gpu", **options).engine == "kernel"
    assert any("The GPU does not know" in notice for notice in notices)


def test_a_gpu_that_fails_halfway_loses_nothing(gpu, monkeypatch):
    def fail_late(games, launched):
        if games.start > 100_000:
            raise GpuError("it has melted")

    watch_launches(monkeypatch, fail_late)
    _, notices = on_both("memory", games=2_000_000)
    assert notices == ["The CPU plays the rest of the games, and none is lost: it has melted."]


def _a_wrong_row(launched):
    launched.kept.matches[0, -3] += 1


def _a_lost_game(launched):
    launched.totals["leaders"][1] -= 1


def _a_wrong_record(launched):
    launched.totals["guesses RECORD"][0] += 2**32


def _a_wrong_sum(launched):
    launched.totals["matches SUM"][0] += 1


@pytest.mark.parametrize(
    ("spoil", "from_game"),
    [(_a_wrong_row, 5000), (_a_lost_game, 5000), (_a_wrong_record, 5000), (_a_wrong_sum, 0)],
)
def test_a_wrong_gpu_stops_the_run(gpu, monkeypatch, spoil, from_game):
    watch_launches(monkeypatch, lambda games, launched: games.start < from_game or spoil(launched))
    with pytest.raises(EngineMismatchError, match="cannot be trusted"):
        bench.run("memory", games=20_000, engine="gpu", **SMALL)


def test_the_reference_engine_checks_it_too(gpu):
    assert on_both("memory", games=5000)[0].checked_games >= 3


@pytest.mark.linux
def test_ctrl_c_keeps_the_finished_games(gpu):
    def interrupt(done, planned):
        if done > 50_000:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(Interrupted) as caught:
        bench.run("memory", games="100b", engine="gpu", progress=interrupt, **SMALL)
    kept = caught.value.result
    assert kept.tallies == bench.run("memory", games=kept.overall.games, **SMALL).tallies
