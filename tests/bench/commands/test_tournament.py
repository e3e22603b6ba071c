import contextlib
import os
import re
import shlex
import signal
from pathlib import Path

import polars as pl
import psutil
import pytest

import bench
from bench.processes import workers
from tests.helpers import GREEDY, PROGRAM, REMEMBERER, agent_flag, finish, start, wait_for, write

FUNCTIONS = GREEDY.rpartition("greedy =")[0]
BLIND = "view.unseen or view.table"
OPTIONS = {"games": 400, "slow_games": 6, "pairs": 6, "seed": 1}


def changed(code, prelude=""):
    return prelude + GREEDY.replace("return view.match", f"{code}\n    return view.match")


SOUND = {
    "plain.py": GREEDY,
    "=1+1 <b>(2).py": GREEDY.replace('"greedy"', '"My Best Try"'),
    "random.py": "print('hello')\n" + FUNCTIONS,
    "two.py": GREEDY + "other = Strategy('other', first, lambda view: view.table)\n",
    "uses_helper.py": (
        "import os\nos.chdir('/')\nfrom helper import *\nmine = Strategy('m', one, two, notes=1)\n"
    ),
    "dice.py": changed("if random.random() < 0.3: return view.table", "import random\n"),
}
HELPER = "from strategies import Strategy\none = two = lambda view, notes: view.table  # secret\n"
BROKEN = {
    "asks.py": ("input()\n", "line 1.*remove input"),
    "hangs.py": ("x = 1\nwhile True: pass\n", "line 2: the file was still loading"),
    "kills.py": ("import os\nos._exit(0)\n", "line 2: the process ended"),
    "syntax.py": ("def first(view)\n", "line 1 is not valid Python"),
    "empty.py": ("from strategies import *", "line 1: the file defines no strategy"),
    "patches.py": (
        "import strategies\nstrategies.count = len\n" + GREEDY,
        "line 2: replaces strategies.count",
    ),
    "spawns.py": (
        "import subprocess\nsubprocess.Popen(['sleep', '987'])\n" + GREEDY,
        "line 2: leaves a process",
    ),
    "counts.py": (
        changed("calls.append(1)\n    if len(calls) % 7 == 0: return view.table", "calls = []\n"),
        "notes=N",
    ),
    "rare.py": (changed("if view.coin < 0.002: return 0"), "line 7.*return 0"),
    "idles.py": (
        GREEDY.replace("view.pairs or", "view.singles or view.pairs or").replace(
            "view.match or view.unseen", "view.singles or view.table & ~view.match or ~0"
        ),
        None,
    ),
    "dies_late.py": (
        changed("calls.append(1)\n    if len(calls) > 400: os._exit(1)", "import os\ncalls = []\n"),
        None,
    ),
    "borrows.py": (
        "import plain\nfirst = plain.first\nsecond = lambda view: plain.second(None)\n",
        "plain.py, line 7",
    ),
}


def hand_in(files):
    for name, source in files.items():
        write(f"class/{name}", source)


def leftovers():
    return [
        process
        for process in psutil.process_iter(["cmdline", "cwd"])
        if process.info["cwd"] == str(Path.cwd()) and process.pid != psutil.Process().pid
    ]


@pytest.mark.linux
@pytest.mark.slow
def test_a_class_with_every_kind_of_mistake(cli):
    hand_in(SOUND | {"helper.py": HELPER})
    alone = bench.tournament("class", "memory", **OPTIONS)
    hand_in({name: source for name, (source, reason) in BROKEN.items() if reason})
    outputs = {"feedback": "pages", "report": ["class.html", "grades.csv"], "out": "rows.parquet"}
    result = bench.tournament("class", "memory", timeout=4, threads=3, **outputs, **OPTIONS)
    assert result.pairings.equals(alone.pairings)
    analysed = bench.analyze("rows.parquet").standings
    assert analysed.sort("strategy").equals(result.standings.sort("strategy"))
    assert not leftovers()

    entrants = result.to_dict()["entrants"]
    ranked = {
        entrant["strategy"]: entrant["runs_as"]
        for entrant in entrants
        if entrant["status"] == "ranked"
    }
    names = "memory plain entry-1-1-b-2 random-entry two.greedy two.other uses-helper"
    assert ranked == dict.fromkeys(names.split(), "compiled") | {"dice": "python"}
    for entrant in entrants[len(ranked) :]:
        assert re.search(BROKEN[entrant["file"]][1], entrant["reason"], re.S), entrant
        reason = entrant["reason"].split("\n")[0].replace("plain.py", "a classmate's file")
        assert reason in Path("pages", entrant["file"][:-3] + ".md").read_text()
    assert "view.match" not in Path("pages/borrows.md").read_text()
    assert "view.match" not in Path("pages/borrows.html").read_text("utf-8")
    for page, games in ("dice", 1), ("rare", 1), ("two", 2):
        assert Path(f"pages/{page}.html").read_text("utf-8").count("<iframe") == games
    assert "from 6 games between the two" in Path("pages/dice.md").read_text()
    assert re.search(r"=\s(.|\n)*notes: it keeps(.|\n)*python: it is not compiled", str(result))

    grades = pl.read_csv("grades.csv")
    assert grades.height == len({entrant["student"] for entrant in entrants} - {None})
    assert "'=1+1 <b>(2).py" in grades["file"]
    outside_code = re.sub("(?m)^    .*", "", Path("pages/=1+1 <b>(2).md").read_text())
    assert "<b>" not in outside_code
    for page in "class.html", "pages/=1+1 <b>(2).html":
        assert "<b>" not in Path(page).read_text("utf-8")
    for page, label in ("plain", "plain"), ("dice", "dice"), ("two", "two.greedy"):
        command = shlex.split(
            re.search("bench (replay .*)", Path(f"pages/{page}.md").read_text())[1]
        )
        with contextlib.chdir("class"):
            assert f"Player {2 - command[1:3].index(label)} wins" in cli(*command).out
    command = shlex.split(re.search("bench (replay .*)", Path("pages/rare.md").read_text())[1])
    with contextlib.chdir("class"):
        replayed = cli(*command)
    assert replayed.status == 1
    assert "named no card" in replayed.err


@pytest.mark.parametrize("forks", [workers.FORKS, False])
@pytest.mark.slow
def test_a_process_that_dies_in_play_takes_only_its_entrant(monkeypatch, forks):
    monkeypatch.setattr(workers, "FORKS", forks)
    hand_in({"dies_late.py": BROKEN["dies_late.py"][0], "dice.py": SOUND["dice.py"]})
    result = bench.tournament(
        "class", "memory", recall="capacity=9", **OPTIONS | {"slow_games": 200}
    )
    assert set(result.standings["strategy"]) == {"memory:capacity=9", "dice:capacity=9"}
    assert re.search(r"dies_late.py, line \d: the process ended while", result.entrants[1].reason)


def test_an_overlong_game_is_the_fault_of_the_one_who_does_not_pass():
    passer = "from strategies import PASS\n" + GREEDY.replace(
        "view.pairs or", "view.pairs or view.can_pass and PASS or"
    )
    hand_in({"idles.py": BROKEN["idles.py"][0], "passes.py": passer})
    result = bench.tournament("class", "memory", **OPTIONS)
    assert [
        (entrant.strategy, "kept a game going" in entrant.reason)
        for entrant in result.entrants
        if entrant.reason
    ] == [("idles", True)]


@pytest.mark.slow
def test_one_changed_file_is_all_that_compiles(monkeypatch, tmp_path):
    hand_in({f"s{n}.py": changed(f"if view.coin < 0.{n}123: return view.table") for n in range(3)})
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cache"))
    bench.tournament("class", **OPTIONS)
    before = set(Path("cache").iterdir())
    hand_in({"s1.py": changed("if view.coin < 0.9876: return view.table")})
    bench.tournament("class", **OPTIONS)
    assert len(set(Path("cache").iterdir()) - before) == 1


@pytest.mark.linux
@pytest.mark.parametrize("number", [2, 9])
def test_no_child_outlives_the_command(number):
    hand_in({"hangs.py": "open('begun', 'w').close()\nwhile True: pass\n"})
    process = start("tournament", "class", "memory")
    wait_for(Path("begun").exists, process)
    process.send_signal(number)
    assert finish(process).status == (130 if number == signal.SIGINT else -9)
    wait_for(lambda: not leftovers())


def test_too_few_and_bad_input(cli):
    hand_in({"syntax.py": "def"})
    ran = cli(
        "tournament",
        "class",
        "memory",
        "--report",
        "r.html",
        "--report",
        "r.csv",
        "--feedback",
        "pages",
    )
    assert ran.status == 1
    assert "not valid Python" in ran.out
    assert "Fewer than two" in ran.err
    for arguments, message in [
        ("nowhere", "Cannot read the folder"),
        ("pages", "no .py files"),
        ("class --recall risk=1", "--recall takes"),
        ("class --timeout 0", "--timeout"),
        ("class --feedback pages --report pages/a.html", "could replace the report"),
        ("class --feedback r.csv", "cannot make that folder"),
    ]:
        ran = cli("tournament", *arguments.split())
        assert ran.status == 2, ran.err
        assert message in ran.err, ran.err


def test_the_page_of_an_entry_that_failed_its_trial_replays_the_fault(cli):
    hand_in({"plain.py": GREEDY, "divides.py": changed("1 // 0")})
    bench.tournament("class", "memory", feedback="pages", **OPTIONS)
    write("divides.py", changed("1 // 0"))
    commands = re.findall("bench (replay .*)", Path("pages/divides.md").read_text())
    assert "ZeroDivisionError" in Path("pages/divides.html").read_text("utf-8")
    assert len(commands) == 1
    for command in commands:
        assert "ZeroDivisionError" in cli(*shlex.split(command)).err


def test_feedback_has_the_habits_and_the_advice_of_explain():
    hand_in({"plain.py": GREEDY, "blind.py": GREEDY.replace("view.match or view.unseen", BLIND)})
    bench.tournament("class", "random", feedback="pages", **OPTIONS)
    page = Path("pages/blind.md").read_text()
    options = {"load": "class", "pairs": 6, "seed": 1}
    bench.explain("blind", "plain", games=400, report="explained.md", **options)
    explained = Path("explained.md").read_text().splitlines()
    habits = [line for line in explained if "±" in line]
    assert "## Beside the winner" in page
    assert "The main difference: blind remembered the match of its first card but" in page
    assert len(habits) >= 4
    assert set(habits) <= set(page.splitlines())
    assert "## One thing to try\n\nWhen you remember the match of your first card, turn it." in page
    assert "## Beside the runner-up" in Path("pages/plain.md").read_text()
    assert "        if view.match:\n" in page


@pytest.mark.slow
def test_agents_enter_as_files_and_as_guests(cli):
    broken = REMEMBERER.replace("return random", "return -1 or random")
    hand_in({"plain.py": GREEDY, "own/memo.py": REMEMBERER, "own/notes.py": "", "bad.py": broken})
    guest = agent_flag("guest", write("program.py", PROGRAM), os.devnull)
    agents = "guest", "absent", "--agent", guest, "--agent", "absent=no-such-program"
    flags = "--pairs", 4, "--seed", 1, "--slow-games", 40, "--feedback", "pages", "--json"
    result = cli("tournament", "class", *agents, *flags).json
    entrants = {entrant["strategy"]: entrant for entrant in result["entrants"]}
    assert {pairing["games"] for pairing in result["pairings"]} == {40}
    assert [one["strategy"] for one in result["standings"]][-1] == "guest"
    assert entrants["own"]["runs_as"] == entrants["guest"]["runs_as"] == "agent"
    assert "named position -1" in entrants["bad"]["reason"]
    assert "did not start" in entrants["absent"]["reason"]
    assert "<iframe" in Path("pages/own.html").read_text("utf-8")


OWN_SLIP = """\
from strategies import Strategy
own = Strategy("own", lambda view, x: view.table, lambda view, x: view.table, params={"Slip": 0.1})
"""


@pytest.mark.parametrize(
    ("guest", "message"),
    [("own", "parameter of its own"), ("memory:slip=0.2", "--recall sets it for all")],
)
def test_a_guest_that_would_not_have_the_recall_of_all_is_refused(cli, guest, message):
    write("class/ada.py", GREEDY)
    flags = "--load", write("own.py", OWN_SLIP), "--recall", "slip=0.5"
    ran = cli("tournament", "class", guest, *flags)
    assert ran.status == 2
    assert message in ran.err


def test_an_entry_that_would_not_have_it_is_out():
    write("class/own.py", OWN_SLIP)
    result = bench.tournament("class", ["memory", "random"], recall="slip=0.5", games=4, pairs=3)
    [entry] = [entrant for entrant in result.entrants if entrant.file]
    assert "parameter of its own" in entry.reason
