"""`run` with one to six players, on any grid."""

import io
import json
import math
import shutil
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import bench
from bench.running.lineups import orders_of
from reports.render.summary.screen import MOST_LINES
from strategies import Strategy, count
from tests.helpers import DATA, GREEDY, rows_of, write

CAREFUL = Strategy(
    "careful",
    lambda view: view.pairs or view.unseen,
    lambda view: view.match or view.singles or view.unseen,
)
BRITTLE = Strategy("brittle", lambda view: view.table if count(view.table) > 4 else 0, lambda v: ~0)
KEYS = ("statistics", "seatings", "pairings", "standings", "players", "columns", "p1_score")


def figures(summary):
    content = summary.to_dict()
    return {key: content[key] for key in KEYS} | {"seats": content.get("seats")}


@pytest.mark.parametrize(
    ("specs", "table", "scores", "matches", "guesses"),
    [
        (
            ["memory"] * 4,
            {"pairs": 12},
            [0.1621, 0.1012, 0.3156, 0.4210],
            [2.095, 2.116, 3.777, 4.012],
            18.849,
        ),
        (["memory"] * 3, {}, [0.3603, 0.3366, 0.3031], [9.029, 8.582, 8.389], 41.446),
        (
            ["careful:capacity=7", "memory:capacity=7", "memory:capacity=7"],
            {},
            [0.3244, 0.2062, 0.4694],
            [8.823, 7.167, 10.010],
            71.06,
        ),
        (
            [*["memory:forget=0.1"] * 3, "memory:slip=0.2"],
            {"pairs": 12, "columns": 6},
            [0.1548, 0.1797, 0.1987, 0.4669],
            [2.426, 2.598, 2.734, 4.242],
            22.252,
        ),
    ],
)
def test_seats_score_as_in_a_separate_simulator(specs, table, scores, matches, guesses):
    """Its standard errors are at most 0.0011, 0.009 and 0.023."""
    options = {"players": len(specs), "fixed_seats": True, "games": 300_000, "seed": 1}
    summary = bench.run(specs, load=CAREFUL, **options, **table)
    assert summary.seats["score"].to_list() == pytest.approx(scores, abs=0.005)
    assert summary.seats["mean_matches"].to_list() == pytest.approx(matches, abs=0.04)
    assert summary.statistics["mean_guesses"] == pytest.approx(guesses, rel=0.0015)


def test_guesses_alone_are_those_of_a_separate_simulator():
    known = {
        "memory": 12.393,
        "memory:capacity=4": 14.350,
        "memory:slip=0.3": 14.497,
        "memory:forget=0.3": 18.806,
    }
    summary = bench.run(sorted(known), players=1, pairs=8, columns=4, games=400_000, seed=1)
    assert summary.standings["strategy"].to_list() == list(known)
    assert summary.standings["mean_guesses"].to_list() == pytest.approx(
        [*known.values()], abs=0.025
    )
    assert summary.standings["verdict"].to_list() == ["better than the next"] * 3 + [None]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("a --players 3", {"aaa": 7}),
        ("a b --players 1", {"a": 7, "b": 7}),
        ("a b --players 3 --self-play", {"aaa": 7, "bbb": 7}),
        ("b a b --players 3", {"abb": 3, "bba": 2, "bab": 2}),
        ("b a b --players 3 --fixed-seats", {"bab": 7}),
        ("b b --fixed-seats", {"bb": 7}),
        ("a b --against b --players 3", {"abb": 3, "bba": 2, "bab": 2}),
        ("c --against a --players 3 --fixed-seats --mirror", {"caa": 7, "aaa": 7, "ccc": 7}),
        ("c b a --players 3", {"abc": 2, "bca": 1, "cab": 1, "acb": 1, "cba": 1, "bac": 1}),
    ],
)
def test_who_sits_where(cli, arguments, expected):
    labels = {letter: f"memory:capacity={size}" for size, letter in enumerate("abc", 1)}
    words = [labels.get(word, word) for word in arguments.split()]
    ran = cli("run", *words, "--games", 7, "--pairs", 4, "--out", "rows.csv")
    assert ran.status == 0, ran.err
    seatings = Counter(pl.read_csv("rows.csv").select(r"^p\d$").rows())
    assert seatings == {tuple(map(labels.get, key)): games for key, games in expected.items()}


def test_every_set_of_specs_is_a_lineup():
    summary = bench.run("memory:capacity=1..5", players=3, games=6, pairs=4)
    assert len(summary.seatings) == 6 * math.comb(5, 3)
    assert summary.standings["games"].to_list() == [6 * math.comb(4, 2)] * 5
    assert summary.standings["score"].mean() == pytest.approx(1 / 3)
    assert summary.pairings["games"].to_list() == [6 * 3] * math.comb(5, 2)


def test_the_first_orders_give_everyone_every_seat():
    orders = orders_of(tuple("abcde"))
    assert len(set(orders)) == 120
    for seat in range(5):
        assert Counter(order[seat] for order in orders[:10]) == dict.fromkeys("abcde", 2)


def test_there_is_no_verdict_until_every_order_is_played():
    summary = bench.run(players=4, games=23, pairs=8, seed=1)
    assert summary.pairings["better"].null_count() == 6
    assert "only 23 of the 24 orders" in " ".join(str(summary).split())
    assert "memory is the strongest" in str(bench.run(players=4, games=240, seed=1))


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("memory random --players 3", "too few for 3 seats. Name 3 or more"),
        ("--players 3 --fixed-seats", "a spec for each of the 3 seats"),
        ("memory random memory random --players 3", "given twice"),
        ("memory:capacity=1..9 --players 6", "84 lineups of 6, and the limit is 55"),
        ("memory:capacity=1..1000 --players 6", "Give fewer"),
        ("optimal --players 3", "meant for 2 players, not 3"),
        ("zwick-paterson --players 1", "meant for 2 players, not 1"),
        ("random --against memory --players 1", "Leave out --against"),
        ("--players 7", "from 1 to 6"),
        ("--columns 0", "from 1 to 256"),
    ],
)
def test_bad_combinations_are_refused_before_any_work(cli, arguments, remedy):
    ran = cli("run", *arguments.split(), "--out", "rows.csv")
    assert ran.status == 2
    assert remedy in " ".join(ran.err.split())
    assert not list(Path().iterdir())


@pytest.mark.parametrize("table", [{"players": 1}, {"columns": 3}, {"players": 3, "columns": 5}])
def test_the_games_are_the_same_however_they_are_played_and_stored(table):
    specs = ["memory:slip=0.2", "memory:forget=0.1", "random"]
    options = {"games": 60, "pairs": 6, "seed": 1, **table}
    summary = bench.run(specs, out=["r.csv", "r.parquet"], **options)
    assert figures(bench.run(specs, engine="reference", **options)) == figures(summary)
    bench.run(specs, checkpoint="study", **options | {"games": 20})
    assert figures(bench.run(specs, checkpoint="study", **options)) == figures(summary)
    for name in "r.csv", "r.parquet", "study":
        assert figures(bench.analyze(name)) == figures(summary)
    assert json.loads(Path("study/manifest.json").read_text())["format"] == 3
    metadata = pl.read_parquet_metadata("r.parquet")["concentration-bench"]
    assert json.loads(metadata)["format"] == 3


def test_the_grid_joins_the_identity():
    usual = rows_of("memory", games=30)
    assert rows_of("memory", games=30, players=2, columns=13).equals(usual)
    assert not rows_of("memory", games=30, columns=4)["guesses"].equals(usual["guesses"])


@pytest.mark.parametrize(("flag", "value"), [("--players", 3), ("--columns", 4)])
def test_other_players_and_grids_are_never_mixed(cli, flag, value):
    cli("run", "memory", "--games", 5, "--out", "usual.csv")
    cli("run", "memory", "--games", 7, flag, value, "--checkpoint", "study")
    for command, remedy in [
        ("analyze usual.csv study", f"choose one with {flag}"),
        ("run memory --checkpoint study", f"Add {flag} {value}"),
    ]:
        ran = cli(*command.split())
        assert ran.status == 2
        assert remedy in ran.err
    chosen = cli("analyze", "usual.csv", "study", flag, value, "--json").json
    assert chosen["statistics"]["games"] == 7
    assert chosen[flag[2:]] == value


@pytest.mark.parametrize("players", [1, 3])
def test_a_fault_takes_out_its_lineups_and_no_others(players):
    sound = ["memory", "random", "unseen-first"]
    options = {"players": players, "games": 60, "pairs": 4, "seed": 1}
    with pytest.raises(bench.FaultError, match=f"--players {players}") as raised:
        bench.run([BRITTLE, *sound], out="rows.csv", checkpoint="study", **options)
    expected = figures(bench.run(sound, **options))
    assert figures(raised.value.result) == expected
    assert figures(bench.analyze("rows.csv")) == expected
    assert figures(bench.analyze("study")) == expected
    assert "Not ranked, for a fault: brittle" in str(raised.value.result)


SHAPES = [
    "memory --players 1 --games 1",
    "memory:capacity=1..60 --players 1",
    "--players 1 --games 2",
    "memory --players 6 --games 1",
    "memory:capacity=1..40 --self-play --players 6",
    "memory:capacity=1..40 --against memory:capacity=3 --players 4 --mirror",
    "memory:capacity=1..8,forget=0.25 --players 3 --games 12",
    "memory:capacity=1..6 --players 6 --games 720",
    "random memory random --players 3 --fixed-seats",
]


@pytest.mark.parametrize("arguments", SHAPES)
@pytest.mark.slow
def test_every_shape_of_run_fits_a_screen_and_makes_every_report(cli, arguments):
    games = [] if "--games" in arguments else ["--games", 30]
    command = "run", *games, "--pairs", 6, "--seed", 1, *arguments.split()
    reports = [f"--report=r.{suffix}" for suffix in ("md", "csv", "json", "svg")]
    ran = cli(*command, *reports)
    assert ran.status == 0, ran.err
    players = json.loads(Path("r.json").read_text())["players"]
    assert len(ran.out.splitlines()) <= MOST_LINES + 1
    assert pl.read_csv("r.csv")["players"].unique().to_list() == [players]
    for text in ran.out, cli(*command, "--full").out:
        assert max(len(line) for line in text.splitlines() if "bench replay" not in line) <= 80
        assert "Mean matches" in text


def test_the_figure_is_the_curve_of_a_sweep_alone_and_the_seats_in_self_play():
    summary = bench.run("memory:capacity=2..5", players=1, pairs=6, games=99)
    [curve] = summary.plot().axes[0].lines
    assert list(curve.get_xdata()) == [2, 3, 4, 5]
    assert sorted(curve.get_ydata()) == summary.standings["mean_guesses"].to_list()
    summary = bench.run("memory", players=4, pairs=6, games=99)
    bars = summary.plot().axes[0].patches
    assert [bar.get_width() for bar in bars] == pytest.approx(summary.seats["score"].to_list())


@pytest.mark.parametrize("players", [1, 3])
def test_games_of_unnamed_players_have_statistics_but_no_standings(players):
    rows = rows_of("memory", players=players, pairs=4, games=50)
    rows.drop(r"^p\d$", "winner_label").write_csv("rows.csv")
    summary = bench.analyze("rows.csv", full=True, report=["r.html", "r.csv", "r.svg"])
    assert summary.to_dict()["standings"] == []
    assert summary.statistics["mean_guesses"] == pytest.approx(rows["guesses"].mean())
    assert "Total games" in str(summary)


@pytest.mark.parametrize(("players", "seatings"), [(1, 3), (3, 9 + 3), (6, 9 + 3)])
def test_verify_takes_any_seats_and_grid(cli, players, seatings):
    specs = "memory:slip=0.3", "memory:forget=0.2", "random"
    flags = "--players", players, "--columns", 3, "--pairs", 5, "--games", 4, "--json"
    agreed = cli("verify", *specs, *flags).json
    assert agreed["games"] == 4 * seatings
    assert agreed["players"] == players
    assert agreed["columns"] == 3


FOR_TWO = ["compare memory random", "best-reply memory", "tournament class", "play cards"]


@pytest.mark.parametrize("command", FOR_TWO)
def test_commands_that_need_two_players_say_so(cli, command):
    ran = cli(*command.split(), "--players", 3)
    assert ran.status == 2
    assert "needs two players" in ran.err


@pytest.mark.parametrize("command", FOR_TWO[:3])
@pytest.mark.slow
def test_commands_for_two_take_a_grid(cli, command):
    write("class/one.py", GREEDY)
    write("class/two.py", GREEDY)
    result = cli(*command.split(), "--pairs", 4, "--columns", 3, "--report=r.csv", "--json").json
    assert result["players"] == 2
    assert result["columns"] == 3
    assert pl.read_csv("r.csv")["columns"][0] == 3


def test_compare_plays_the_games_of_its_grid():
    options = {"pairs": 6, "columns": 3, "seed": 1}
    specs = "memory:slip=0.3", "memory"
    games = bench.compare(*specs, out="compared.csv", **options).games
    assert figures(bench.analyze("compared.csv")) == figures(
        bench.run(specs, games=games, **options)
    )


@pytest.mark.slow
def test_a_person_plays_on_any_grid_that_letters_can_name(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a1\nb1\n"))
    ran = cli("play", "cards", "--pairs", 1, "--columns", 1, "--out", "game.txt")
    assert ran.status == 0
    assert bench.analyze("game.txt").columns == 1
    assert "--columns 2 or more" in cli("play", "cards", "--columns", 1).err


def test_a_range_of_pairs_is_refused_with_the_way_to_get_one(cli):
    ran = cli("explain", "memory", "--pairs", "2..40")
    assert ran.status == 2
    assert "`bench run` and `bench exact` take a range" in ran.err


STORED = {
    "alone": (["memory:slip=0.3"], {"players": 1, "columns": 4}),
    "three": (["memory:forget=0.2", "random", "memory:slip=0.2"], {"players": 3, "columns": 5}),
}


@pytest.mark.parametrize("engine", ["kernel", "reference"])
@pytest.mark.parametrize("sample", STORED)
def test_format_3_still_opens_and_its_identities_stand_for_the_same_games(sample, engine):
    specs, table = STORED[sample]
    folder = DATA / "format-3" / sample
    options = {"seed": 7, "pairs": 8, "fixed_seats": True, "engine": engine, **table}
    fresh = bench.run(specs, games=5, out="rows.csv", **options)
    assert Path("rows.csv").read_bytes() == (folder / "rows.csv").read_bytes()
    for name in "games.txt", "rows.csv", "rows.parquet", "study":
        assert figures(bench.analyze(folder / name)) == figures(fresh)
    resumed = bench.run(
        specs, games=9, checkpoint=shutil.copytree(folder / "study", "s"), **options
    )
    assert figures(resumed) == figures(bench.run(specs, games=9, **options))
