"""`run --pairs A..B`."""

import shlex
import shutil

import polars as pl
import pytest

import bench
from tests.helpers import DATA, GREEDY, LAZY, answer_in, figures, write

RUN = {"games": 40, "seed": 1}
FAILS_WITH_FOUR = GREEDY.replace("view.pairs or", "0 // (len(view.seen_at) - 8) or view.pairs or")


def of_each(sweep):
    return [figures(table) for table in sweep.to_dict()["tables"]]


def test_each_table_has_the_games_of_a_run_there(cli):
    command = "run", "memory", "optimal", "--pairs", "2..34..16", "--games", 40, "--exact", "--json"
    found = cli(*command, "--out", "rows.csv", "--out", "rows.parquet", "--report", "x.csv").json
    assert found["pairs"] == [2, 18, 34] == pl.read_csv("x.csv")["pairs"].to_list()
    for table in found["tables"][:2]:
        assert figures(cli(*shlex.split(table["invocation"])[1:]).json) == figures(table)
    assert "--pairs 2..34..16" in found["invocation"]
    plain = bench.run(["memory", "optimal"], pairs="2..34..16", games=40, seed=found["seed"])
    assert of_each(bench.analyze(["rows.csv", "rows.parquet"])) == of_each(plain)
    assert figures(bench.analyze("rows.csv", pairs=18)) == of_each(plain)[1]
    assert bench.verify("rows.parquet", games=1).games == 6


@pytest.mark.slow
def test_a_checkpoint_grows_by_tables_and_by_games():
    write("sure.txt", "0.5")
    options = {"load": write("lazy.py", LAZY), "seed": 1, "checkpoint": "study"}
    bench.run("lazy", pairs=4, games=20, **options)
    bench.run("lazy", pairs="3..5", games=20, **options)
    bench.run("lazy", pairs=3, games=30, **options)
    notices = []
    resumed = bench.run("lazy", pairs="3..6", games=40, notify=notices.append, **options)
    assert any("holds 70 of these games" in notice for notice in notices)
    fresh = bench.run("lazy", pairs="3..6", load="lazy.py", **RUN)
    assert of_each(resumed) == of_each(fresh) == of_each(bench.analyze("study"))
    write("sure.txt", "0.1")
    with pytest.raises(bench.InputError, match="plays differently"):
        bench.run("lazy", pairs="3..7", games=40, **options)


def test_a_fault_drops_a_lineup_at_its_own_table_alone():
    options = {"load": write("mine.py", FAILS_WITH_FOUR), "checkpoint": "study", **RUN}
    with pytest.raises(bench.FaultError, match="--pairs 4") as raised:
        bench.run(["greedy", "memory", "random"], pairs="3..5", **options)
    for sweep in raised.value.result, bench.analyze("study"):
        assert [len(table.ranking) for table in sweep.tables] == [3, 2, 3]
        assert [list(table.faulty) for table in sweep.tables] == [[], ["greedy"], []]


def test_the_figure_of_self_play_shows_the_first_players_edge():
    sweep = bench.run("memory", pairs="3..12", games=20_000, seed=1)
    [axes] = sweep.plot().axes
    exact = bench.exact("memory", pairs="3..12").tables
    scores = [values["memory", "memory"].p1_score for values in exact.values()]
    assert list(axes.lines[-1].get_ydata()) == pytest.approx(scores, abs=0.012)
    low, high = axes.get_ylim()
    assert high - low < 1.3 * (max(scores) - min(scores))
    assert answer_in(sweep).startswith("In self-play of memory, Player 1 is shown to be ahead on")


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        ({"specs": ["memory", "random"]}, "memory is shown to be ahead on 2 of 2 tables"),
        ({"specs": ["memory", "random"], "fixed_seats": True}, "There is no verdict"),
        ({"against": "random", "players": 3}, "has the highest score on"),
        ({"players": 1}, "memory took the fewest guesses on 2 of 2 tables"),
        ({"self_play": True}, "In self-play, Player 1 scores from"),
    ],
)
def test_the_answer(without_charts, options, answer):
    assert answer in answer_in(bench.run(pairs="6..7", report="x.html", **RUN, **options))


def test_format_4_still_opens():
    options = {"pairs": "3..4", "seed": 7}
    folder = DATA / "format-4" / "study"
    assert of_each(bench.analyze(folder)) == of_each(bench.run("memory", games=5, **options))
    resumed = bench.run("memory", games=9, checkpoint=shutil.copytree(folder, "s"), **options)
    assert of_each(resumed) == of_each(bench.run("memory", games=9, **options))
