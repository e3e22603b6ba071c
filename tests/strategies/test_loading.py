import sys
from pathlib import Path

import pytest

from strategies import Catalog, StrategyError, View, load_strategies
from tests.helpers import GREEDY, write

WITH_HELPER = """
import helper
from strategies import Strategy

def first(view):
    return helper.choose(view)

mine = Strategy("{}", first, first)
"""
HELPER = "MASKS = [{}]\ndef choose(view):\n    return view.table & MASKS[0]\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_load_however_they_were_saved(encoding):
    Path("mine.py").write_text(GREEDY, encoding, newline="\r\n")
    assert [strategy.name for strategy in load_strategies("mine.py")] == ["greedy"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "Cannot load mine.py: No such file"),
        ("x = 1\ndef first(view)\n", r"mine.py, line 2 is not valid Python .*def first\(view\)"),
        ("x = 1\ny = 1 / 0\n", r"ZeroDivisionError.*mine.py, line 2: y = 1 / 0"),
        ("raise SystemExit(3)", "SystemExit"),
        ("x = 1", "defines no strategy"),
        (GREEDY.replace('"greedy"', '"Memory"'), "'memory' is taken by a built-in"),
        (GREEDY + 'again = Strategy("greedy", second, first)', "taken by another strategy"),
    ],
)
def test_bad_files_name_the_cause(source, message):
    if source:
        write("mine.py", source)
    with pytest.raises(StrategyError, match=message):
        Catalog("mine.py")


def test_each_file_gets_its_own_helpers_and_leaves_none_behind():
    path_before = list(sys.path)
    for name, mask in ("one", 1), ("two", 2):
        write(f"{name}/helper.py", HELPER.format(mask))
        write(f"{name}/mine.py", WITH_HELPER.format(name))
    loaded = Catalog(["one/mine.py", "two/mine.py", "one/../one/mine.py"]).loaded
    assert [strategy.first(View(table=3)) for strategy in loaded] == [1, 2]
    assert "helper" not in sys.modules
    assert sys.path == path_before


def test_what_a_file_prints_stays_out_of_the_results(cli):
    listing = cli("strategies", "--json", "--load", write("mine.py", GREEDY + "print('hello')"))
    assert listing.json["strategies"][-1]["name"] == "greedy"
    assert "hello" in listing.err
