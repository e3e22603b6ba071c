"""Each file plays its own modules, wherever and whenever it imports them."""

import subprocess
import sys

import pytest

import bench
from tests.helpers import REMEMBERER, figures, finish, start, write

HELPERS = {
    "ann": "def pick(view):\n    return view.match or view.unseen\n",
    "ben": "def pick(view):\n    return view.table\n",
}
FIRST = "def first(view):\n    return view.pairs or view.unseen\n"
APPENDS = 'import os, sys\nsys.path.append(os.path.join(os.path.dirname(__file__), "lib"))\n'
AT_THE_TOP = "from helpers import pick as second\n"
IN_PLAY = "def second(view):\n    import helpers\n    return helpers.pick(view)\n"
BY_NAME = (
    "import importlib\n"
    "def second(view):\n    return importlib.import_module('helpers').pick(view)\n"
)
SMALL = {"games": 40, "pairs": 5, "seed": 1, "notify": print}


@pytest.mark.parametrize("engine", ["kernel", "reference"])
@pytest.mark.parametrize(
    ("folder", "source"),
    [("lib", APPENDS + AT_THE_TOP), ("lib", APPENDS + IN_PLAY), (".", IN_PLAY), (".", BY_NAME)],
    ids=["own folder", "own folder, in play", "in play", "by name"],
)
@pytest.mark.sampled(every=3)
def test_helpers_of_one_name_are_never_shared(folder, source, engine):
    for name, helper in HELPERS.items():
        write(f"{name}/{folder}/helpers.py", helper)
        write(f"{name}/entry.py", FIRST + source)
        write(f"plain/{name}.py", FIRST + helper.replace("pick", "second"))
    path = list(sys.path)
    load = [f"{name}={name}/entry.py" for name in HELPERS]
    played = bench.run(list(HELPERS), load=load, engine=engine, **SMALL)
    assert figures(played) == figures(
        bench.run(list(HELPERS), load="plain", engine=engine, **SMALL)
    )
    assert sys.path == path
    assert "helpers" not in sys.modules


def test_a_module_imported_again_in_play_is_the_one_that_the_file_set_up():
    write("own/helpers.py", "KIND = 'table'\ndef pick(view): ...\n")
    second = "def second(view):\n    import helpers\n    return getattr(view, helpers.KIND)\n"
    write("own/mine.py", f"import helpers\nhelpers.KIND = 'unseen'\n{FIRST}{second}")
    write("plain/mine.py", f"{FIRST}def second(view):\n    return view.unseen\n")
    alone = {"players": 1, **SMALL, "pairs": 1}
    assert figures(bench.run("mine", load="own/mine.py", **alone)) == figures(
        bench.run("mine", load="plain/mine.py", **alone)
    )


def test_the_solver_and_an_agent_import_beside_their_files():
    write("own/helpers.py", HELPERS["ann"])
    write("own/mine.py", FIRST + IN_PLAY)
    solved = bench.exact(["mine", "memory"], load="own/mine.py", pairs=3).to_frame()
    assert solved["p1_win"].n_unique() == 1
    lazy = REMEMBERER.replace(
        "        self.kinds = dict", "        import helpers\n        self.kinds = dict"
    )
    assert bench.run("rememberer", load=write("own/agent.py", lazy), **SMALL).complete


@pytest.mark.slow
def test_a_file_with_numbas_cache_still_runs_alone():
    cached = "import numba\n@numba.njit(cache=True)\ndef build(n):\n    return [n][0]\nbuild(3)\n"
    write("mine.py", cached + FIRST + "second = first\n")
    for _ in range(2):
        assert finish(start("strategies", "--load", "mine.py")).status == 0
        subprocess.run([sys.executable, "mine.py"], check=True)
    assert finish(start("strategies", "--load", "mine.py")).status == 0
