"""Rows and transcripts of any number of players, on any grid."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from bench.commands.replay import transcript
from bench.engines.engine import ReferenceEngine
from bench.engines.job import Job
from bench.game.printout import Printout
from groundwork.rules import Matchup, Rules
from reports import BadFileError
from reports.readers.inputs import Input, read_input
from reports.readers.reading import Reading
from reports.rows import Block
from reports.storage.row_writers import RowFiles
from strategies import PASS, Catalog, Strategy
from tests.helpers import write

GAMES = range(12)
IDLE = Strategy(
    "idle",
    lambda view: PASS if view.can_pass and view.coin < 0.7 else view.pairs or view.unseen,
    lambda view: view.match or view.unseen,
)
TABLES = [
    Rules(4, players=1, columns=1),
    Rules(5, players=1),
    Rules(5, columns=2),
    Rules(6, players=3, columns=5),
    Rules(28, "rank+no-extra-turn", players=6, columns=200),
]


def played(rules):
    catalog = Catalog(IDLE)
    specs = [catalog.spec(f"idle:capacity={20 + seat}") for seat in range(rules.players)]
    job = Job.of(catalog, specs, 7, rules)
    seating = tuple(job.specs)
    engine = ReferenceEngine(job)
    matchup = Matchup(rules, seating)
    results, _ = engine.by_the_reference(matchup, GAMES, recorded=False)
    text = "\n".join("".join(transcript(engine.game(matchup, game), Printout())) for game in GAMES)
    return Block(7, rules, seating, np.array(GAMES), results), text


def saved(block, name):
    with RowFiles([Path(name)], {}, "bench run", print) as files:
        files.write(block)
        files.commit()
    return name


def read(name):
    return [found.block for found in read_input(Input(Path(name)), Reading())]


def contents(block):
    rows = [block.results.row(row) for row in range(block.height)]
    return block.seed, block.rules, block.seating, block.games.tolist(), rows


@pytest.fixture
def three():
    block, _ = played(TABLES[3])
    return pl.read_csv(saved(block, "rows.csv"))


@pytest.mark.parametrize("rules", TABLES)
def test_games_come_back_from_every_kind_of_file(rules):
    block, text = played(rules)
    for name in saved(block, "rows.csv"), saved(block, "rows.parquet"), write("games.txt", text):
        assert list(map(contents, read(name))) == [contents(block)]


def test_one_transcript_may_hold_several_setups():
    games = [played(rules) for rules in TABLES]
    blocks = read(write("games.txt", "\n".join(text for _, text in games)))
    assert list(map(contents, blocks)) == [contents(block) for block, _ in games]


def test_the_columns_of_three_players(three):
    assert " ".join(three.columns) == (
        "seed pairs p1 p2 p3 game p1_matches p2_matches p3_matches guesses p1_longest_streak "
        "p2_longest_streak p3_longest_streak winner winner_label stalemate rules players columns"
    )
    assert three["stalemate"].any()
    for row in three.to_dicts():
        matches = [row[f"p{number}_matches"] for number in (1, 2, 3)]
        is_shared = matches.count(max(matches)) > 1
        assert row["winner"] == (0 if is_shared else 1 + matches.index(max(matches)))
        assert row["winner_label"] == row.get(f"p{row['winner']}", "tie")


def test_the_results_alone_are_enough(three):
    three.select("^p._(matches|longest_streak)$", "guesses", "pairs", "stalemate").write_csv(
        "r.csv"
    )
    [block] = read("r.csv")
    assert block.seating == ("Player 1", "Player 2", "Player 3")
    assert block.rules == Rules(6, players=3)


def test_a_users_own_column_of_players_is_still_passed_over():
    block, _ = played(Rules(4))
    rows = pl.read_csv(saved(block, "rows.csv")).with_columns(players=pl.lit("us v them"))
    rows.write_csv("rows.csv")
    assert list(map(contents, read("rows.csv"))) == [contents(block)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: rows.drop("^p3.*$"), "players is 3, but there are columns for 2 seats"),
        (lambda rows: rows.drop("p2_matches"), "lacks columns .* p2_matches"),
        (lambda rows: rows.drop("p3"), "names some players, but has no column p3"),
        (lambda rows: rows.with_columns(columns=0), "columns is 0, not 1 to 256"),
        (lambda rows: rows.with_columns(p3_matches=9), "do not add up"),
        (lambda rows: rows.with_columns(winner=3), "contradict the winner"),
        (lambda rows: rows.with_columns(winner_label="p3"), "contradict the winner_label"),
        (lambda rows: rows.with_columns(p7_matches=0), "more than 6 players"),
    ],
)
def test_impossible_rows_are_refused(three, change, cause):
    change(three).write_csv("rows.csv")
    with pytest.raises(BadFileError, match=cause):
        read("rows.csv")


@pytest.mark.parametrize(
    ("rules", "old", "new", "cause"),
    [
        (TABLES[3], "Player 3 guesses", "Player 1 guesses", "it is Player 3's turn"),
        (TABLES[3], "Player 3 wins", "Player 2 wins", "Player 3 has"),
        (TABLES[3], "3 players", "4 players", "it is Player 4's turn"),
        (TABLES[3], "3 players", "9 players", "1 to 6 players, not 9"),
        (TABLES[3], "5 columns", "4 columns", "5 cells, not 4"),
        (TABLES[3], "Memory game 1 ", "", "without its first line"),
        (TABLES[1], "Player 1 guesses", "Player 1 passes", "alone cannot pass"),
    ],
)
def test_impossible_transcripts_are_refused(rules, old, new, cause):
    _, text = played(rules)
    assert old in text
    with pytest.raises(BadFileError, match=cause):
        read(write("games.txt", text.replace(old, new)))


def test_another_programs_log_of_three_players_is_not_taken_for_two():
    _, text = played(Rules(players=3))
    lines = [line for line in text.splitlines(keepends=True) if not line.startswith("Memory")]
    with pytest.raises(BadFileError, match="three players are named"):
        read(write("log.txt", "".join(lines)))
