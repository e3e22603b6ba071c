"""A tournament puts an entry out for its own doing alone, and hands out nothing that is private."""

import os
import re
import shlex
import shutil
import signal
import time
from pathlib import Path

import psutil
import pytest

import bench
from bench.processes.meters import Budget, BudgetMeter, Loss, WorkerStatus
from tests.helpers import GREEDY, finish, start, wait_for, write

BARE = GREEDY.rpartition("greedy =")[0]
OPTIONS = {"games": 200, "slow_games": 40, "pairs": 6, "seed": 1}
FLAGS = ("--games", 200, "--pairs", 6, "--seed", 1, "--json")


def hand_in(files):
    for name, source in files.items():
        write(f"class/{name}", source)


def in_second(code, prelude=""):
    return prelude + BARE.replace("return view.match", f"{code}\n    return view.match")


def reasons(result):
    return {entrant.file: entrant.reason for entrant in result.entrants if entrant.reason}


@pytest.mark.linux
@pytest.mark.slow
def test_a_pause_is_not_counted_against_an_entry():
    waits = "import os\nopen(f'begun-{os.getpid()}', 'w')\nwhile not os.path.exists('go'): pass\n"
    hand_in({"paused.py": waits + BARE})
    process = start("tournament", "class", "memory", "--timeout", 1, *FLAGS)
    wait_for(lambda: list(Path().glob("begun-*")), process)
    child = psutil.Process(int(next(Path().glob("begun-*")).name[6:]))
    child.send_signal(signal.SIGSTOP)
    write("go", "")
    time.sleep(4)
    child.send_signal(signal.SIGCONT)
    assert [entrant["status"] for entrant in finish(process).json["entrants"]] == ["ranked"] * 2


def test_memory_is_not_blamed_before_the_log_has_said_whose_it_is():
    size = psutil.Process().memory_info().rss
    at_last_look = size - 100 * 10**6
    status = WorkerStatus(started=True, excused_bytes=at_last_look, booked_bytes=at_last_look)
    meter = BudgetMeter(os.getpid(), status, Budget(seconds=1e6, megabytes=60))
    assert meter.tick() is None
    status.booked_bytes = size
    assert meter.tick() is Loss.MEMORY


@pytest.mark.slow
def test_time_is_an_entrys_own_without_compiling(monkeypatch, tmp_path):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cold"))
    sleeps = "import time\ntime.sleep(99)\n"
    hand_in({"cold.py": BARE, "sleeps.py": sleeps, "spins.py": "while True: pass\n"})
    out = reasons(bench.tournament("class", "memory", timeout=0.6, memory_limit=60, **OPTIONS))
    assert out.keys() == {"sleeps.py", "spins.py"}
    assert "line 2: it waited for more than 1.8 seconds" in out["sleeps.py"]


@pytest.mark.slow
def test_memory_counts_against_whoever_holds_it(monkeypatch, tmp_path):
    monkeypatch.setenv("BENCH_CACHE", str(tmp_path / "cold"))  # compiling excuses no earlier peak
    holds = "import random\nHELD = b'x' * 130_000_000\n"
    hand_in(
        {
            "brief.py": "len(b'x' * 300_000_000)\n" + BARE,
            "holds.py": in_second("random.random()", holds),
            "holds_too.py": in_second("random.random()", holds),
            "leaks.py": in_second("HELD.append(b'x' * 400_000)", "HELD = []\n"),
        }
    )
    options = OPTIONS | {"slow_games": 200}
    out = reasons(bench.tournament("class", memory_limit=200, **options))
    assert out.keys() == {"brief.py", "leaks.py"}, out
    assert all("more than 200 MB of memory" in reason for reason in out.values())


def test_what_an_entrys_programs_print_stays_out_of_the_results():
    hand_in({"loud.py": "import os\nos.system('echo Welcome')\n" + BARE})
    assert finish(start("tournament", "class", "memory", *FLAGS)).json["complete"]
    assert finish(start("run", "loud", "--load", "class/loud.py", *FLAGS)).json["complete"]


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        ("import os\nos.remove(__file__)\n1 / 0", "was removed while the tournament ran"),
        ("import errno\nraise OSError(errno.ENOSPC, 'No space left')", "No space left"),
    ],
)
def test_a_failure_of_the_machine_blames_nobody(deed, message):
    hand_in({"a.py": deed, "b.py": BARE})
    with pytest.raises(bench.RunError, match=f"{message}. No entry is to blame"):
        bench.tournament(shutil.make_archive("class", "zip", "class"), "memory", **OPTIONS)


@pytest.mark.linux
def test_text_that_is_not_unicode_reaches_every_report():
    hand_in({os.fsdecode(b"jos\xe9.py"): BARE, "odd.py": in_second(r"raise ValueError('\udc80')")})
    reports = [f"r.{suffix}" for suffix in ("html", "md", "csv", "json", "parquet")]
    result = bench.tournament("class", "memory", report=reports, feedback="pages", **OPTIONS)
    assert set(result.standings["strategy"]) == {"jos", "memory"}
    assert r"ValueError: \udc80" in Path("r.csv").read_text()
    assert r"jos\udce9.py" in Path("r.html").read_text()


def test_a_file_with_too_many_strategies_is_out_alone():
    many = "many = [Strategy(f's{n}', first, second) for n in range(200)]"
    hand_in({"many.py": BARE + many, "plain.py": BARE})
    assert "200 strategies" in reasons(bench.tournament("class", "memory", **OPTIONS))["many.py"]


def test_a_large_table_gets_a_warning_of_its_time():
    notices = []
    options = OPTIONS | {"pairs": 64, "slow_games": 2}
    bench.tournament(write("entry.py", BARE), "memory", notify=notices.append, **options)
    assert "2 games will take about" in notices[-1]


def test_what_is_handed_out_has_no_path_and_the_class_reads_no_code(cli, tmp_path, monkeypatch):
    hand_in(
        {
            "ada/entry.py": "assert open('data.txt').read()\n" + BARE,
            "ada/data.txt": "1",
            "fails.py": in_second("secret = view.table / 0"),
            "seeks.py": "open(__file__ + '.missing')",
            "甲.py": BARE,
        }
    )
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    outputs = {"report": ["class.html", "class.md"], "feedback": "pages"}
    options = OPTIONS | {"recall": "capacity=5"}
    result = bench.tournament(tmp_path / "class", "memory", **outputs, **options)
    for path in Path("class.html"), Path("class.md"), *Path("pages").iterdir():
        text = path.read_text("utf-8")
        assert str(tmp_path) not in text
        assert ("secret" in text) == path.name.startswith("fails")
    for text in str(result), Path("class.md").read_text("utf-8").partition("## Reproduce")[0]:
        results = [part for part in text.split("\n\n") if not part.startswith("Out:")]
        assert "".join(results).count("capacity=5") == 1
        assert "ada/entry.py" in text
        assert "ada/data.txt" in text

    write("entry.py", BARE)
    [own] = re.findall("bench (replay .*)", Path("pages/ada.md").read_text("utf-8"))
    seat = shlex.split(own).index("memory:capacity=5")
    assert f"Player {seat} wins" in cli(*shlex.split(own)).out
