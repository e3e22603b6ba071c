import csv
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl

from bench.game.limits import checked_rules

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

REMEMBERER = """\
import random

from strategies import Agent


class Rememberer(Agent):
    def game(self, pairs, columns, players, seat, rules, seed):
        self.kinds = dict.fromkeys(range(2 * pairs))

    def shown(self, seat, position, kind, face):
        self.kinds[position] = kind
        self.last = position

    def taken(self, seat, first, second):
        del self.kinds[first], self.kinds[second]

    def pick(self, card, may_pass):
        kinds = self.kinds
        known = [place for place in kinds if kinds[place] is not None]
        firsts = known if card == 1 else [self.last]
        good = [a for a in known for b in firsts if a != b and kinds[a] == kinds[b]]
        return random.choice(good or [place for place in kinds if kinds[place] is None])
"""
POLICY = """\
import numpy as np

from strategies import Policy

class Recaller(Policy):
    "It plays as `memory` does, but always takes the lowest position that will do."

    kinds = None

    def act(self, observations, masks, starts):
        if self.kinds is None:
            self.kinds = np.zeros_like(observations)
            self.last = np.zeros(len(masks), int)
        self.kinds[starts] = 0
        self.kinds = np.maximum(self.kinds, observations)
        known = self.kinds * (masks == 1)
        has_a_mate = (known[:, :, None] == known[:, None, :]).sum(axis=2) > 1
        face_up = self.kinds[np.arange(len(masks)), self.last]
        is_second = masks.sum(axis=1) % 2 == 1
        is_good = np.where(is_second[:, None], known == face_up[:, None], has_a_mate)
        self.last = (masks * np.where(known == 0, 2, 1 + 2 * is_good)).argmax(axis=1)
        return self.last
"""
KEYED = (
    REMEMBERER.replace("import random", "import os, random")
    .replace(
        "    def game(",
        """    def __init__(self):
        self.key = os.environ["MOCK_KEY"]
        with open("sure.txt") as model:
            self.sure = float(model.read())

    def game(""",
    )
    .replace("choice(good or", "choice(random.random() < self.sure and good or")
    .replace("if kinds[place] is None])", "if card == 1 or place != self.last])")
)
"""An agent that reads a key and a model as it starts."""
LAZY = """\
import functools

@functools.cache
def sure():
    with open("sure.txt") as model:
        return float(model.read())

def first(view):
    return view.pairs or view.unseen

def second(view):
    return (view.coin < sure() and view.match) or view.unseen or view.table
"""
PROGRAM = """\
import random, sys

with open(sys.argv[1], "a", buffering=1) as log:
    for line in sys.stdin:
        log.write(line)
        event, *fields = line.split()
        if event == "game":
            random.seed(fields[5])
            places = list(range(2 * int(fields[0])))
        elif event == "taken":
            places = [place for place in places if str(place) not in fields[1:]]
        elif event == "pick":
            if fields[0] == "1":
                random.shuffle(places)
            print(places[int(fields[0]) - 1], end="\\r\\n", flush=True)
    log.write("goodbye\\n")
"""


def agent_flag(name, *arguments):
    """The value of --agent for a script of Python."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"{name}={join([sys.executable, *arguments])}"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def answer_in(report):
    """The last paragraph, on one line."""
    return " ".join(str(report).split("\n\n")[-1].split())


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
    return subprocess.Popen(command, encoding="utf-8", errors="replace", **pipes | options)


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


def rules_of(pairs=26, players=2, columns=13, **variants):
    """The rules that a command's keywords stand for."""
    return checked_rules(pairs, players, columns, variants)
