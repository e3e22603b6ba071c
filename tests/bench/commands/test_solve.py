import re
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import bench
from strategies.builtin.move_tables import margin_moves, winning_moves


@pytest.mark.parametrize(
    ("capacity", "pairs", "score", "margin"),
    [
        (3, 26, 0.5006791375, 0.0098124722),
        (7, 26, 0.5004590207, 0.0083276749),
        (10, 26, 0.5001198692, 0.0024451226),
        (7, 8, 0.4949754426, -0.0589894316),
    ],
)
def test_values_known_from_a_separate_program(cli, capacity, pairs, score, margin):
    solve = "solve", "--capacity", capacity, "--pairs", pairs, "--json"
    assert cli(*solve).json["value"] == pytest.approx(score, abs=1e-10)
    assert cli(*solve, "--for", "margin").json["value"] == pytest.approx(margin, abs=1e-10)


def test_one_position_has_the_value_of_each_move(cli):
    solve = "solve", "--capacity", 7, "--at", "left=8,singles=5,lead=0"
    [position] = cli(*solve, "--json").json["positions"]
    known = {"pass": 0.4880454503, "single": 0.5119545497, "unseen": 0.4877534746}
    assert position["values"] == pytest.approx(known, abs=1e-10)
    assert position["best"] == "single"
    assert "51.1955%" in cli(*solve).out


def test_the_margin_to_come_does_not_depend_on_the_lead():
    def values(lead):
        at = {"left": 8, "singles": 5, "lead": lead}
        return bench.solve(goal="margin", at=at).to_dict()["positions"][0]["values"]

    assert values(-6) == values(0)


def test_with_perfect_recall_it_finds_the_built_in_tables():
    play = bench.solve().play
    assert np.array_equal(play.moves[play.arises], winning_moves(26)[play.arises])
    play = bench.solve(goal="margin").play
    assert np.array_equal(play.moves[:, :, 0, 0][play.arises], margin_moves(26)[play.arises])


def test_the_margins_moves_follow_the_rule_of_zwick_and_paterson():
    for row in bench.solve(goal="margin", pairs=40).positions.iter_rows(named=True):
        left = row["pairs_left"]
        singles = row["singles"]
        expected = "unseen"
        if (singles and (left + singles) % 2 == 0) or (left, singles) == (6, 1):
            expected = "single"
        elif (left + singles) % 2 and 3 * singles >= 2 * (left + 1):
            expected = "pass"
        assert singles == left or row["best"] == expected, row


@pytest.mark.parametrize("capacity", [None, 0, 1, 2, 4])
@pytest.mark.parametrize("extra_turn", [True, False])
@pytest.mark.parametrize("goal", ["win", "margin"])
@pytest.mark.sampled(every=3)
def test_the_saved_strategy_has_the_value_against_itself(capacity, extra_turn, goal):
    table = {"pairs": 7, "extra_turn": extra_turn}
    solution = bench.solve(capacity=capacity, goal=goal, save="best.py", **table)
    spec = "solved" if capacity is None else f"solved:capacity={capacity}"
    [exact] = bench.exact(spec, load="best.py", **table).values.values()
    value = exact.p1_score if goal == "win" else exact.p1_margin
    assert value == pytest.approx(solution.value, abs=1e-11)


def test_the_printed_command_plays_the_saved_strategy_compiled(cli):
    report = cli("solve", "--capacity", 7, "--save", "my best.py").out
    ran = cli(*shlex.split(re.search("bench (run .*)", report)[1]), "--seed", 1, "--json").json
    assert ran["standings"][0]["strategy"] == "solved:capacity=7"
    assert ran["runs_as"]["solved"] == "compiled"


def test_the_map_in_the_terminal_has_the_moves_of_the_json(cli):
    solve = "solve", "--capacity", 7, "--pairs", 12
    lines = cli(*solve).out.splitlines()
    rows = {int(line[:4]): line[6::2] for line in lines if re.match(r" +\d  [ .sP]+$", line)}
    level = [one for one in cli(*solve, "--json").json["positions"] if one["lead"] == 0]
    assert sum(len(row.replace(" ", "")) for row in rows.values()) == len(level)
    for position in level:
        letter = rows[position["singles"]][12 - position["pairs_left"]]
        assert letter == {"pass": "P", "single": "s", "unseen": "."}[position["best"]]


@pytest.mark.parametrize("pairs", [1, 2, 3, 40])
def test_every_table_has_a_report_whose_example_runs(cli, pairs):
    ran = cli("solve", "--pairs", pairs, "--report", "r.md", "--report", "r.csv")
    assert max(map(len, ran.out.splitlines())) <= 80
    example = re.search(r"--at\s+(\S+)", ran.out)[1]
    assert "the best move is" in cli("solve", "--pairs", pairs, "--at", example).out
    assert pl.read_csv("r.csv")["value_unseen"].is_between(0, 1).all()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--for speed", "win or margin"),
        ("--capacity -1", "--capacity must be"),
        ("--at 8,5,0", "like left=8"),
        ("--at left=8", "like left=8"),
        ("--at left=8,left=7,singles=1", "like left=8"),
        ("--at left=30,singles=1", "With --pairs 26"),
        ("--at left=3,singles=4", "With 3 pairs left"),
        ("--at left=9,singles=8 --capacity 7", "With --capacity 7"),
        ("--at left=9,singles=8,lead=-27", "from -26 to 26"),
        ("--match rank", "bench best-reply"),
        ("--players 3", "needs two players"),
        ("--report nowhere/r.md", "does not exist"),
    ],
)
def test_bad_input_is_refused_before_anything_is_saved(cli, flags, message):
    ran = cli("solve", "--save", "best.py", *flags.split())
    assert ran.status == 2
    assert message in ran.err
    assert not Path("best.py").exists()
