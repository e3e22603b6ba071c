"""Neither stored rows nor machine code may be taken for those of a strategy that has changed."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest

import bench
from bench.kernel.python.source import Source
from groundwork.rules import LABELS
from reports.players import same_code
from strategies import BUILT_IN, Strategy, load_strategies
from strategies.builtin.simple import MEMORY
from strategies.fingerprints.digests import fingerprints
from tests.helpers import DATA, GREEDY, write

PRELUDE = """\
import collections, dataclasses, enum, functools, os, random, typing
import numpy
import helper
from strategies import Strategy
"""
ENDING = "\nmine = Strategy('mine', first, first)"
HELPER = "N = 1\ndef choose(view):\n    return view.table & N\n"

COMPILED = {
    "a helper": "first = lambda view: helper.choose(view)",
    "a module passed on": "def read(module): return module.N\nfirst = lambda view: read(helper)",
    "an enum's value": "E = enum.Enum('E', {'A': 1})\nfirst = lambda view: E.A.value",
    "an array": "A = numpy.array([1])\nfirst = lambda view: A[0]",
    "a dict": "D = {0: [1]}\nfirst = lambda view: D[0][0]",
    "a closure": "first = (lambda n: lambda view: n)(1)",
    "a default": "first = lambda view, n=1: n",
    "a partial": "first = functools.partial(lambda view, n: n, n=1)",
    "an instance": "class C:\n def go(self, view): return self.n\nc = C(); c.n = 1\nfirst = c.go",
    "a call": "class C:\n def __call__(self, view): return 1\nfirst = C()",
    "a slot": "class C: __slots__ = 'n',\nc = C(); c.n = 1\nfirst = lambda view: c.n",
    "an enum's method": (
        "class E(enum.Enum):\n A = 0\n def n(self): return 1\nfirst = lambda view: E.A.n()"
    ),
    "a named tuple's method": (
        "class T(typing.NamedTuple):\n x: int\n def n(self): return 1\n"
        "t = T(0)\nfirst = lambda view: t.n()"
    ),
    "a function's attribute": "def first(view): return first.n\nfirst.n = 1",
    "a static method": "class C:\n @staticmethod\n def n(): return 1\nfirst = lambda view: C.n()",
    "a base class": "class B: n = 1\nclass C(B): pass\nfirst = lambda view: C.n",
}
PYTHON = {
    "getattr": "name = 'n'.upper()\nfirst = lambda view: getattr(helper, name)",
    "globals": "LIMIT = 1\nfirst = lambda view: globals()['limit'.upper()]",
    "an import inside": "def first(view):\n import helper\n return helper.N",
    "a library's object": "P = numpy.polynomial.Polynomial([1])\nfirst = lambda view: P(0)",
    "a default factory": "D = collections.defaultdict(lambda: 1)\nfirst = lambda view: D[0]",
    "a deque": "D = collections.deque([1])\nfirst = lambda view: D[0]",
    "a cache": "n = functools.cache(lambda: 1)\nfirst = lambda view: n()",
    "a field's default": "@dataclasses.dataclass\nclass C: n: int = 1\nfirst = lambda view: C().n",
    "an array of objects": "A = numpy.array([[1], None], object)\nfirst = lambda view: A[0][0]",
    "a long chain": "C = 1\nfor _ in range(5000): C = [C]\nfirst = lambda view: C",
    "a huge number": "N = 7 ** 9000 + 1\nfirst = lambda view: N",
    "numba's options": "import numba\nfirst = numba.njit(lambda view: 0, fastmath=1 > 1.5 - 0.5)",
}


def loaded(source, edit=str):
    write("helper.py", edit(HELPER) if "helper" in source else HELPER)
    [strategy] = load_strategies(write("mine.py", PRELUDE + edit(source) + ENDING))
    return strategy


def changed(text):
    return text.replace("1", "2", 1)


def commented(text):
    return "# A comment.\n\n" + text


@pytest.mark.parametrize("case", COMPILED | PYTHON)
def test_the_fingerprints_see_a_constant_wherever_it_is_kept(case, monkeypatch):
    monkeypatch.syspath_prepend(".")
    source = (COMPILED | PYTHON)[case]
    original = fingerprints(loaded(source), 26)
    assert same_code(original, fingerprints(loaded(source), 26))
    assert not same_code(original, fingerprints(loaded(source, changed), 26))


@pytest.mark.parametrize("case", COMPILED)
def test_the_key_of_machine_code_sees_a_constant_wherever_it_is_kept(case):
    original = Source.of(loaded(COMPILED[case]), ()).key
    assert Source.of(loaded(COMPILED[case], commented), ()).key == original
    assert Source.of(loaded(COMPILED[case], changed), ()).key != original


@pytest.mark.parametrize(
    "source",
    [
        COMPILED["a helper"],
        "from random import random as draw\nfirst = lambda view: draw()",
        "R = random.Random()\nfirst = lambda view: R.seed(view.coin) or R.random()",
        "from numpy.random import choice\nfirst = lambda view: choice(3)",
    ],
)
def test_comments_and_the_state_of_a_generator_are_no_change(source):
    original = fingerprints(loaded(source), 26)
    random.random()
    np.random.random()
    assert same_code(original, fingerprints(loaded(source, commented), 26))


SLOTS = """
from strategies import Strategy
class Config:
    __slots__ = ("give_up_at",)
CONFIG = Config()
CONFIG.give_up_at = {}
def first(view):
    return view.table if view.my_score >= CONFIG.give_up_at else view.pairs or view.unseen
mine = Strategy("mine", first, lambda view: view.match or view.unseen or view.table)
"""


def test_an_edit_to_a_slot_is_compiled_anew_and_stops_a_checkpoint():
    options = {"load": write("mine.py", SLOTS.format(99)), "games": 200, "seed": 1, "pairs": 8}
    before = bench.run(["mine", "memory"], checkpoint="study", **options)
    write("mine.py", SLOTS.format(2))
    after = bench.run(["mine", "memory"], **options)
    assert after.runs_as["mine"] == "compiled"
    assert after.statistics != before.statistics
    with pytest.raises(bench.InputError, match="whose code has changed"):
        bench.run(["mine", "memory"], checkpoint="study", **options)


def test_a_checkpoint_with_only_the_old_fingerprints_resumes_unless_they_differ():
    options = {"load": write("mine.py", GREEDY), "checkpoint": "study"}
    bench.run("greedy", games=5, **options)
    manifest = json.loads(Path("study/manifest.json").read_text())
    manifest["strategies"]["greedy"] = {
        "params": {},
        "fingerprint": "that of other bytecode",
        "source_fingerprint": "e9a9d38404231b3c",
    }
    write("study/manifest.json", json.dumps(manifest))
    write("mine.py", GREEDY.replace("view.match", "view.table"))
    with pytest.raises(bench.InputError, match="whose code has changed"):
        bench.run("greedy", games=9, **options)
    write("mine.py", GREEDY)
    assert bench.run("greedy", games=9, **options).statistics["games"] == 9


def test_the_products_words_and_rules_are_not_in_a_wrappers_fingerprint(cli, monkeypatch):
    more_rules = (*LABELS, "new")
    monkeypatch.setattr("strategies.fingerprints.stored_fields.LABELS", more_rules)
    monkeypatch.setattr("strategies.strategy.LABELS", more_rules)
    monkeypatch.setitem(Strategy.__init__.__kwdefaults__, "rules", more_rules)
    for strategy in BUILT_IN:
        monkeypatch.setitem(vars(strategy), "description", "Reworded.")
        monkeypatch.setitem(vars(strategy), "_tables", {})
    monkeypatch.setitem(vars(MEMORY), "rules", more_rules)
    shutil.copytree(DATA / "format-1" / "wrapper-study", "study")
    flags = "--load", DATA / "format-1" / "wrappers.py", "--pairs", 6, "--games", 10
    assert (
        "holds 8 of these" in cli("run", "wrapper", "memory", *flags, "--checkpoint", "study").err
    )


@pytest.mark.parametrize(
    "source",
    [
        "first = lambda view: len(os.environ['MOCK_KEY'])",
        "KEY = os.getenv('MOCK_KEY')\nfirst = lambda view: len(KEY)",
        "H = {'auth': ('Bearer ' + os.environ['MOCK_' + 'key'.upper()],)}\nfirst = lambda view: H",
    ],
)
def test_no_value_of_the_environment_is_part_of_a_fingerprint(source, monkeypatch):
    monkeypatch.setenv("MOCK_KEY", "first-secret")
    original = fingerprints(loaded(source), 26)
    monkeypatch.setenv("MOCK_KEY", "another-secret")
    assert fingerprints(loaded(source), 26) == original
    assert original["reads_environment"]
