"""What is left on a terminal of 80 by 24 when a command ends."""

import contextlib
import os
import re

import polars as pl
import pytest

import bench
from reports.render.document import Table
from reports.render.media.terminal import render_text
from tests.helpers import answer_in, finish, start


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
def test_a_run_ends_with_the_standings_and_the_verdict(cli, arguments, full):
    command = "run", "--games", 24, "--pairs", 8, "--seed", 1, *arguments.split(), *full
    report = cli(*command).out
    titles = "Standings|Against|Guesses to clear"
    assert re.match(titles, report.split("\n\n")[-2])
    assert "seed 1" in answer_in(report)


def test_a_pairing_is_not_numbered_where_the_names_tell_it(cli):
    specs = "random-then-memory:capacity=7", "memory:capacity=7"
    assert "memory v random-then-memory  " in cli("run", *specs, "--games", 100, "--seed", 1).out


def test_the_files_that_were_written_are_named_in_one_line(cli):
    ran = cli("run", "memory", "--games", 2, "--out", "a.csv", "--report", "b.md")
    assert ran.err.splitlines()[-1] == "Wrote a.csv and b.md."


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


def totals_in(report, title):
    lines = report.split(f"{title}\n")[1].split("\n\n")[0].splitlines()
    return dict(re.split(" {2,}", line.strip()) for line in lines)


@pytest.mark.parametrize("players", [2, 3])
def test_totals_go_by_strategy_and_agree_with_the_rows(players):
    specs = ["memory", "memory:capacity=3", "random"]
    summary = bench.run(specs, games=600, players=players, pairs=8, seed=1, out="rows.parquet")
    rows = pl.read_parquet("rows.parquet")
    totals = totals_in(str(summary), "All games, by strategy")
    for label in specs:
        seats = [f"p{seat + 1}" for seat in range(players)]
        matches = pl.concat(rows.filter(**{seat: label})[f"{seat}_matches"] for seat in seats)
        assert totals[f"Mean matches, {label}"] == f"{matches.mean():.2f}"
    assert totals["Won most games"] == "memory"
    wins = rows.filter(winner_label="memory").height
    assert totals["Its wins"] == f"{wins:,} of {len(matches):,}"
    assert "All games, by seat" not in str(summary)


def test_totals_go_by_seat_for_fixed_seats_and_in_full(cli):
    command = "run", "memory", "random", "--games", 10
    fixed = cli(*command, "--fixed-seats").out
    assert "by strategy" not in fixed
    assert totals_in(fixed, "All games, by seat")["Won most games"] == "Player 1"
    in_full = cli(*command, "--full").out
    assert totals_in(in_full, "All games, by seat")["Won most games"] == "tie"
    assert totals_in(in_full, "All games, by strategy")["Won most games"] == "memory"


def test_a_common_opponent_does_not_win_most_by_playing_most():
    opponent = "memory:capacity=8"
    summary = bench.run("memory:capacity=7..9..2", against=opponent, games=2000, seed=1)
    assert summary.model.by_label[opponent].wins > summary.model.by_label["memory:capacity=9"].wins
    assert totals_in(str(summary), "by strategy")["Won most games"] == "memory:capacity=9"


def test_a_lucky_strategy_is_marked():
    summary = bench.run(["random", "unseen-first"], games=500, pairs=6, seed=1)
    assert totals_in(str(summary), "by strategy")["Won most games"].endswith("(within chance)")


def test_the_answer_says_when_many_games_end_in_stalemate():
    summary = bench.run(["optimal", "memory"], games=1000, mirror=True, seed=1)
    share = summary.pairings.filter(a="optimal", b="optimal")["stalemate_rate"][0]
    assert f"{share:.1%} of the games of optimal v optimal end in stalemate" in answer_in(summary)
    assert "stalemate" not in answer_in(bench.run(["optimal", "memory"], games=1000, seed=1))


def on_a_terminal(*arguments, columns=80, **env):
    ours, theirs = pytest.importorskip("pty", exc_type=ImportError).openpty()
    env = {"TERM": "xterm", "COLUMNS": str(columns), "NO_COLOR": "", **env}
    process = start(*arguments, stdout=theirs, env=env)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while more := terminal.read(4096):
            shown += more
    assert finish(process).status == 0
    return shown.decode().replace("\r", "")


def test_a_terminal_gets_the_same_text_with_the_answer_in_bold(cli):
    command = "run", "memory", "random", "--games", 10, "--seed", 1
    shown = on_a_terminal(*command)
    assert "\x1b[1;32mmemory beats random" in shown
    assert re.sub("\x1b.*?m", "", shown) == cli(*command).out
    assert "\x1b[1mmemory beats random" in on_a_terminal(*command, NO_COLOR="1")


@pytest.mark.parametrize("width", [60, 140])
def test_the_report_takes_the_width_of_the_terminal(width):
    long = "random-then-memory:capacity=12,forget=0.125,slip=0.125"
    summary = bench.run([long, "memory"], games=10, seed=1)
    text = "\n".join(piece.text for piece in summary.in_terminal(width))
    standings, answer = text.split("\n\n")[-2:]
    assert max(map(len, [*standings.splitlines(), *answer.splitlines()])) <= width
    assert len(standings.splitlines()) == (4 if width == 140 else 5)


def test_wide_letters_keep_the_columns_straight():
    table = Table("", ["Name", "Score"], [["甲乙", "1"], ["abcd", "2"]])
    assert render_text([table]) == "  Name  Score\n  甲乙      1\n  abcd      2"
