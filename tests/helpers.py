import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
FOUR = ["random", "unseen-first", "random-then-memory", "memory"]
SIX = [*FOUR, "zwick-paterson", "optimal"]
IDENTITY = ["seed", "pairs", "p1", "p2", "game"]

GREEDY = """\
from strategies import Strategy

def first(view):
    return view.pairs or view.unseen

def second(view):
    return view.match or view.unseen

greedy = Strategy("greedy", first, second)
"""
CAREFUL = GREEDY.replace("greedy", "careful").replace("match or", "match or view.singles or")


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def exact_values():
    """From a separately written solver, to ten digits. `data/README.md` has the source."""
    with (DATA / "exact-values.csv").open() as file:
        return {
            (int(row.pop("pairs")), row.pop("p1"), row.pop("p2")): {
                k: float(v) for k, v in row.items()
            }
            for row in csv.DictReader(file)
        }


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def rows_of(*specs, **options):
    import bench

    bench.run(specs, out="rows.parquet", **{"seed": 1, **options})
    return pl.read_parquet("rows.parquet")


def figures(summary):
    """All that a summary says of the games, without how they were played."""
    keys = ("seed", "pairs", "statistics", "seatings", "pairings", "standings")
    content = summary if isinstance(summary, dict) else summary.to_dict()
    return {key: content[key] for key in keys}


def start(*arguments, prelude="", **options):
    """The command line in a process of its own, after running `prelude` there."""
    launch = (
        ["-c", f"{prelude}\nfrom bench.cli import main\nmain()"] if prelude else ["-m", "bench"]
    )
    command = [sys.executable, *launch, *map(str, arguments)]
    options["env"] = os.environ | options.get("env", {})
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, text=True, **pipes | options)


def finish(process, text=""):
    try:
        out, err = process.communicate(text, timeout=120)
    finally:
        process.kill()
    return Ran(process.returncode, out, err)


def wait_for(condition, process=None):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        assert process is None or process.poll() is None, process.stderr.read()
        time.sleep(0.02)


def file_size_limit(size):
    """A prelude after which writes fail as on a full disk."""
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
