"""A class is graded to the end: nobody sound is out, and each student has one row and one page."""

import html
import os
import re
import shlex
from pathlib import Path

import polars as pl
import pytest

import bench
from strategies.files.hand_ins import HandIns
from tests.helpers import CAREFUL, GREEDY, POLICY, PROGRAM, REMEMBERER, agent_flag, write

OPTIONS = {"games": 200, "slow_games": 4, "pairs": 6, "seed": 1}
SLOW_START = """\
    def __init__(self):
        import time, model
        open("weights.txt").close()
        while time.process_time() < 2: pass

"""
SHARES_MEMORY = """\
import multiprocessing, time
TABLE = b"x" * 100_000_000
with multiprocessing.get_context("fork").Pool(4) as pool:
    pool.map(time.sleep, [0.6] * 4)
del TABLE
"""


def hand_in(files):
    for name, source in files.items():
        write(f"class/{name}", source)


@pytest.mark.slow
@pytest.mark.linux
def test_a_slow_start_in_its_own_folder_and_shared_memory_put_nobody_out():
    agent = REMEMBERER.replace("    def game(", SLOW_START + "    def game(")
    policy = POLICY.replace("    def act(", SLOW_START + "    def act(")
    hand_in({"agent.py": agent, "net/entry.py": policy, "forks.py": SHARES_MEMORY + GREEDY})
    hand_in(dict.fromkeys(["weights.txt", "model.py", "net/weights.txt", "net/model.py"], ""))
    result = bench.tournament("class", timeout=1.5, memory_limit=300, **OPTIONS)
    assert set(result.standings["strategy"]) == {"agent", "net", "forks"}


LAYOUTS = {
    "moodle": ("{0}_{1}_assignsubmission_file_/entry{2}.py", " (1)"),
    "flat moodle": ("{0}_{1}_assignsubmission_file_entry{2}.py", " (1)"),
    "canvas": ("{0}_LATE_{1}_987_entry{2}.py", "-1"),
    "blackboard": ("Task 2_{0}_attempt_2026-03-01-10-11-12_entry{2}.py", "(1)"),
    "brightspace": ("{1}-55 - {0} - Mar 1, 2026 905 AM/entry{2}.py", " (2)"),
    "plain": ("{0}{2}.py", " (1)"),
}


@pytest.mark.parametrize(("pattern", "again"), LAYOUTS.values(), ids=LAYOUTS)
def test_a_second_upload_plays_in_every_layout(pattern, again):
    first, second = (pattern.format("Zoë O'Neil", 1234, mark) for mark in ("", again))
    other = pattern.format("Ben", 5678, "")
    hand_in({first: GREEDY, second: GREEDY, other: GREEDY})
    hand_ins = HandIns(Path("class"), [])
    assert {one.file: hand_ins.student_of(one.file) for one in hand_ins.entries} == {
        second: "Zoë O'Neil",
        other: "Ben",
    }
    assert hand_ins.replaced == {first: second}
    assert hand_ins.entries[-1].own_name in ("entry.py", "Zoë O'Neil.py")


def test_namesakes_and_files_that_a_browser_numbered_are_different_students():
    files = [f"Al_{number}_assignsubmission_file_/entry.py" for number in (1, 2)]
    hand_in(dict.fromkeys([*files, "entry.py", "entry (1).py"], GREEDY))
    hand_ins = HandIns(Path("class"), [])
    students = [hand_ins.student_of(entry.file) for entry in hand_ins.entries]
    assert students == ["Al (1)", "Al (2)", "entry", "entry (1)"]


def test_the_grade_book_has_a_row_for_each_student(cli):
    two = GREEDY + "other = Strategy('other', first, lambda view: view.table)\n"
    hand_in({"Ada L/entry.py": two, "Ada L/notes.pdf": "", "Bo/Bot.java": "", "Cy.py": "def"})
    hand_in({"Di.py": "def", "Di (1).py": CAREFUL})
    ran = cli("tournament", "class", "memory", "--pairs", 4, "--games", 50, "--report", "g.csv")
    assert "Di (1).py plays, as it is a later upload than Di.py" in ran.err
    book = pl.read_csv("g.csv").sort("student")
    assert book.columns[:8] == [
        *["student", "rank", "score", "score_low", "score_high", "status", "reason", "file"]
    ]
    assert book["student"].to_list() == ["Ada L", "Bo", "Cy", "Di"]
    assert book["status"].to_list() == ["ranked", "skipped", "out", "ranked"]
    assert book["strategy"][0] == "ada-l.greedy"
    assert book["score"][0] == round(book["score"][0], 3)
    assert '--run .java="java {}"' in book["reason"][1]


@pytest.mark.slow
def test_programs_and_agents_enter_whatever_the_recall(cli):
    program = "open('own.txt').close()\n" + PROGRAM.replace("sys.argv[1]", repr(os.devnull))
    hand_in({"Ada/Main.bot": program, "Ada/Tools.bot": "", "Ada/own.txt": "", "Bo.py": REMEMBERER})
    hand_in({"Cy.bot": "exit(3)", "Di.py": GREEDY})
    runner = agent_flag(".bot", "{}")
    guest = agent_flag("guest", write("guest.py", PROGRAM), os.devnull)
    options = {"run": runner, "agent": guest, "recall": "capacity=3", "feedback": "pages"}
    result = bench.tournament("class", **options, **OPTIONS)
    assert set(result.standings["strategy"]) == {"ada", "bo", "di:capacity=3", "guest"}
    assert "exited with status 3" in result.to_frame().filter(student="Cy")["reason"].item()
    assert "All but the agents play with capacity=3" in " ".join(str(result).split())
    assert "ada has rank" in Path("pages/Ada.md").read_text("utf-8")
    assert "{} for the file" in cli("tournament", "class", "--run", ".java=java").err


RARELY_OTHERWISE = GREEDY.replace(
    "return view.match or view.unseen",
    "return view.match or (view.singles if view.opponent_passed else view.unseen)",
)


def test_entrants_that_make_the_same_moves_share_a_rank(cli):
    renamed = GREEDY.replace("view", "seen")
    as_python = GREEDY.replace("view.pairs or", "int(str(view.pairs)) or")
    assert len({GREEDY, renamed, as_python, RARELY_OTHERWISE}) == 4
    hand_in({"a.py": GREEDY, "b.py": renamed, "c.py": as_python, "d.py": RARELY_OTHERWISE})
    options = {"pairs": 6, "games": 400, "slow_games": 100, "seed": 1, "report": "grades.csv"}
    result = bench.tournament("class", "random", recall="capacity=5", **options)
    entrants = {one["strategy"].partition(":")[0]: one for one in result.to_dict()["entrants"]}
    assert entrants["a"]["plays_like"] == ["b:capacity=5", "c:capacity=5"]
    assert entrants["d"]["plays_like"] == entrants["random"]["plays_like"] == []
    assert len({entrants[name]["rank"] for name in "abc"}) == 1
    assert sorted(one["rank"] for one in entrants.values()) in ([1, 1, 1, 4, 5], [1, 2, 2, 2, 5])
    assert "same: those of one rank made the same moves" in str(result)
    assert "b:capacity=5 c:capacity=5" in Path("grades.csv").read_text("utf-8")


def test_feedback_names_no_classmate_and_its_command_shows_its_game(cli, monkeypatch, tmp_path):
    passes = "from strategies import PASS\n" + GREEDY.replace(
        "view.pairs or", "view.pairs or (PASS if view.can_pass and view.coin < 0.5 else 0) or"
    )
    fears_a_pass = GREEDY.replace(
        "view.pairs or", "0 // (not view.opponent_passed) or view.pairs or"
    )
    sources = {"Ada Lo_101": GREEDY, "Bo Peep_202": passes, "Cy Young_303": fears_a_pass}
    hand_in({f"{who}_assignsubmission_file_/bot.py": source for who, source in sources.items()})
    bench.tournament("class", pairs=6, games=400, seed=1, feedback="pages")
    pages = {path.name: path.read_text("utf-8") for path in Path("pages").iterdir()}
    assert len(pages) == 6
    for file, text in pages.items():
        others = [who for who in sources if not file.startswith(who)]
        assert f"Feedback on {file.partition('_')[0]}" in text
        assert not re.search("|".join(who[:-4].replace(" ", ".") for who in others), text, re.I)
    assert (
        "a classmate" in pages["Cy Young_303_assignsubmission_file_.html"].partition("<iframe")[2]
    )

    page = pages["Ada Lo_101_assignsubmission_file_.html"]
    [command] = re.findall("<pre>bench (replay .*)</pre>", page)
    write("home/bot.py", GREEDY)
    monkeypatch.chdir("home")
    assert cli(*shlex.split(html.unescape(command)), "--report", "game.html").status == 0
    framed = html.unescape(re.search('srcdoc="(.*?)"', page, re.S)[1])
    assert framed == Path("game.html").read_text("utf-8")
