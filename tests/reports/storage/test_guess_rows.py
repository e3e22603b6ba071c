"""`explain --out`: a row for each guess."""

import polars as pl
import pytest

import bench
from bench.commands import explain
from bench.game.reference import Game
from bench.game.state import State
from reports.storage import guess_rows
from strategies import Catalog, at, count
from tests.helpers import IDENTITY, rows_of, rules_of


def kind(view, position):
    if view.pairs & at(position):
        return "pair"
    return "single" if view.singles & at(position) else "unseen"


def partner_lag(state, first):
    """Worked out from the history, and not as the recorder does it."""
    for lag, guess in enumerate(reversed(state.guesses), 1):
        for card in guess.first, guess.second:
            if card != first and card in state.face_down and state.is_pair(first, card):
                return lag
    return None


def reference_rows(seed, rules, labels, number):
    specs = list(map(Catalog().spec, labels))
    state = State(seed, rules, specs, number)
    for index, guess in enumerate(Game(seed, rules, specs, number).play()):
        view = state.view(guess.seat)
        yield {
            "guess": index,
            "seat": guess.seat + 1,
            "first": guess.first,
            "second": guess.second,
            "first_face": state.cards[guess.first].face,
            "second_face": state.cards[guess.second].face,
            "first_was": kind(view, guess.first),
            "second_was": kind(view, guess.second),
            "partner_lag": partner_lag(state, guess.first),
            "matched": guess.matched,
            "passed": guess.passed,
            "pairs_left": count(view.table) // 2,
            "singles": count(view.singles),
            "lead": view.my_score - view.their_score,
        }
        state.guess(guess.first, guess.second, passed=guess.passed)


@pytest.mark.parametrize(
    ("specs", "table"),
    [
        (["optimal", "zwick-paterson:capacity=5"], {"pairs": 7}),
        (["memory:forget=0.3,slip=0.3", "random-then-memory:capacity=3"], {"pairs": 6}),
        (["random", "memory"], {"pairs": 6, "match": "rank"}),
        (["random", "memory"], {"pairs": 4, "players": 3, "columns": 4}),
        (["memory"], {"pairs": 27, "players": 1}),
    ],
)
def test_rows_are_those_of_the_reference_engine(specs, table, monkeypatch):
    monkeypatch.setattr(guess_rows, "_ROWS_AT_ONCE", 100)  # games straddle the slices
    bench.explain(*specs, games=18, seed=3, out=["g.parquet", "g.csv"], **table)
    rows = pl.read_parquet("g.parquet")
    rules = rules_of(**table)
    seats = [f"p{seat + 1}" for seat in range(rules.players)]
    games = rows.partition_by(*seats, "game", as_dict=True)
    assert len(games) == 18
    for (*labels, number), guesses in games.items():
        expected = list(reference_rows(3, rules, labels, number))
        assert guesses.select(list(guess_rows.GUESS_COLUMNS)).to_dicts() == expected
    assert pl.read_csv("g.csv", schema=rows.schema).equals(rows)


def test_guesses_join_the_rows_of_run_and_threads_change_nothing():
    options = {"games": 9000, "seed": 1, "pairs": 5}
    bench.explain("random", out="one.parquet", threads=1, **options)
    bench.explain("random", out="five.parquet", threads=5, **options)
    guesses = pl.read_parquet("one.parquet")
    assert guesses.equals(pl.read_parquet("five.parquet"))
    counted = guesses.group_by(IDENTITY).agg(
        guesses=pl.len().cast(pl.Int64),
        p1_matches=(pl.col("matched") & (pl.col("seat") == 1)).sum().cast(pl.Int64),
    )
    games = rows_of("random", "memory", **options).select(counted.columns)
    assert counted.sort(IDENTITY).equals(games.sort(IDENTITY))


def test_a_large_file_is_announced_once_with_its_size(cli, monkeypatch):
    flags = "random", "--games", 300, "--pairs", 5, "--out", "g.csv", "--out", "g.parquet"
    assert "Warning" not in cli("explain", *flags).err
    monkeypatch.setattr(explain, "_LARGE_FILE_BYTES", 100_000)
    ran = cli("explain", *flags)
    assert ran.err.count("Warning") == 1
    assert "g.csv will have about" in ran.err


@pytest.mark.parametrize("name", ["g.csv", "g.parquet"])
def test_analyze_says_what_such_a_file_is(cli, name):
    bench.explain("random", games=2, pairs=3, out=name)
    ran = cli("analyze", name)
    assert ran.status == 2
    assert f"{name} has a row for each guess" in ran.err
