"""What is left on a terminal of 80 by 24 when a command ends."""

import re

import pytest

import bench
from tests.helpers import GREEDY, answer_in, write


def last_screen(report):
    return "\n".join(report.splitlines()[-22:])


@pytest.mark.parametrize("full", [[], ["--full"]])
@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "memory random",
        "memory:capacity=1..17",
        "memory:capacity=1..30 --against random",
        "random-then-memory:capacity=1..12,forget=0.125,slip=0.125 --against random",
        "--players 1",
        "memory:capacity=1..30 --players 1",
        "--players 3",
        "memory:capacity=1..25 --against random --players 3",
    ],
)
def test_a_run_ends_with_the_best_of_the_standings_and_the_verdict(cli, arguments, full):
    command = "run", "--games", 24, "--pairs", 8, "--seed", 1, *arguments.split(), *full
    best = cli(*command, "--json").json["standings"][0]["strategy"]
    report = cli(*command).out
    titles = "Standings|Against|Guesses to clear|The best"
    standings = re.search(rf"^({titles}).*\n(.+\n)+", last_screen(report), re.M)
    assert best in standings[0].split()
    assert "seed 1" in answer_in(report)


def test_the_best_of_a_long_sweep_leave_out_the_opponent(cli):
    report = cli("run", "memory:capacity=1..20", "--against", "optimal", "--games", 50).out
    _, best = report.split("The best 5 of 20")
    assert "  optimal" not in best


def test_a_large_class_gets_all_its_standings_and_then_the_best(cli):
    for number in range(18):
        write(f"class/entry{number}.py", GREEDY)
    report = cli("tournament", "class", "--games", 4, "--pairs", 4, "--seed", 1).out
    assert "18. entry" in report
    assert "The best 5 of" in last_screen(report)
    assert "entrants ranked" in answer_in(report)


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("compare memory random", "memory is better"),
        ("explain random --games 100 --pairs 6", "The main difference"),
        ("tune memory:capacity=1..9 --against random --budget 20k --pairs 9", "Best found"),
        ("best-reply memory --pairs 6", "The best reply"),
        ("solve --pairs 6", "With best play"),
        ("solve --pairs 6 --at left=3,singles=1", "With 3 pairs left"),
    ],
)
def test_the_other_commands_end_with_their_answers(cli, command, answer):
    assert answer_in(cli(*command.split()).out).startswith(answer)


def test_a_notebook_begins_with_the_answer():
    shown = bench.run(["memory", "random"], games=100)._repr_html_()
    assert shown.startswith('<p class="answer">memory beats random')
