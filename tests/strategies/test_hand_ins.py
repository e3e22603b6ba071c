import json
import zipfile
from pathlib import Path

import pytest

from strategies import Catalog, StrategyError, View, load_strategies
from strategies.files import archives
from strategies.files.hand_ins import HandIns
from tests.helpers import GREEDY, finish, start, write

BARE = GREEDY.rpartition("greedy =")[0]
BLACKBOARD = "Exercise 9 Card Pair Contest_{}_attempt_2026-03-01-10-11-12_entry.py"


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "My *bot*"}, *code]})


def zipped(name, files):
    Path(name).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, content in files.items():
            archive.writestr(file, content)
    return Path(name)


def found_in(files):
    for file, content in files.items():
        write(f"class/{file}", content)
    return HandIns(Path("class"), ["memory"])


def names(hand_ins):
    return {entry.name: entry.file for entry in hand_ins.entries}


DOWNLOAD = {
    "Ada_L.py": BARE,
    "b.py.txt": BARE,
    "c.ipynb": notebook(BARE),
    "memory.py": BARE,
    "甲.py": BARE,
    "D Dee_12_assignsubmission_file_/bot.py": "import tools\n" + BARE,
    "D Dee_12_assignsubmission_file_/tools.py": "",
    "D Dee_12_assignsubmission_file_/bot.ipynb": notebook(BARE),
    "D Dee_12_assignsubmission_file_/test_bot.py": "from bot import first, second",
    "e/work/entry.py": BARE,
    "e/work/old/try1.py": BARE,
    "f/one.py": BARE,
    "f/two.py": BARE,
    "g/report.pdf": "",
    "h.txt": "",
    ".DS_Store": "",
    "__MACOSX/._Ada_L.py": "",
    "e/.ipynb_checkpoints/entry.py": BARE,
}
NAMES = {
    "ada-l": "Ada_L.py",
    "b": "b.py.txt",
    "c": "c.ipynb",
    "memory-entry": "memory.py",
    "甲": "甲.py",
    "d-dee-12": "D Dee_12_assignsubmission_file_/bot.py",
    "e": "e/work/entry.py",
    "f-one": "f/one.py",
    "f-two": "f/two.py",
}
SKIPPED = [
    "D Dee_12_assignsubmission_file_/bot.ipynb",
    "D Dee_12_assignsubmission_file_/test_bot.py",
    "e/work/old/try1.py",
    "g/report.pdf",
    "h.txt",
]


@pytest.mark.parametrize("form", ["folder", "zip", "zipped folder", "backslashes"])
def test_every_file_is_an_entry_a_helper_litter_or_skipped(form):
    if form == "folder":
        hand_ins = found_in(DOWNLOAD)
    else:
        files = {
            ("class/" if form != "zip" else "") + file: text for file, text in DOWNLOAD.items()
        }
        if form == "backslashes":
            files = {file.replace("/", "\\"): text for file, text in files.items()}
        hand_ins = HandIns(zipped("class.zip", files), ["memory"])
    assert names(hand_ins) == NAMES
    assert [file for file, _ in hand_ins.skipped] == SKIPPED


def test_a_late_file_takes_no_name_and_changes_only_one_that_it_shares():
    early = names(found_in({BLACKBOARD.format("s2"): BARE, "x" * 200 + "b.py": BARE, "a.py": BARE}))
    late = {BLACKBOARD.format("s1"): BARE, "x" * 200 + "a.py": BARE, "A.ipynb": "", "a/x.py": BARE}
    hand_ins = found_in(late)
    assert early.items() - names(hand_ins).items() == {("a", "a.py")}
    assert "a" not in names(hand_ins)
    assert len(hand_ins.entries) == 7
    assert {entry.file for entry in hand_ins.clashes} == {"A.ipynb", "a.py", "a/x.py"}
    assert any("-s1-" in name for name in names(hand_ins))


def test_a_students_zip_is_a_folder_and_a_bad_one_is_skipped(monkeypatch):
    monkeypatch.setattr("strategies.files.hand_ins.FOR_A_STUDENT", archives.Allowance(5, 1))
    zipped("class/a.zip", {"bot/entry.py": BARE})
    zipped("class/b/upload.zip", {"../../entry.py": BARE})
    zipped("class/big.zip", {"entry.py": " " * 2_000_000})
    zipped("class/nameless.zip", {zipfile.ZipInfo(""): BARE})
    Path("class/empty").mkdir()
    hand_ins = found_in({"cut.zip": "PK"})
    assert names(hand_ins) == {"a": "a.zip/bot/entry.py", "b": "b/upload.zip/entry.py"}
    reasons = dict(hand_ins.skipped)
    assert "the limit is 5 files and 1 MB" in reasons["big.zip"]
    assert "cannot be unpacked" in reasons["cut.zip"]
    assert "cannot be unpacked" in reasons["nameless.zip"]
    assert "nothing in it" in reasons["empty"]
    hand_ins.close()
    assert not any(entry.path.exists() for entry in hand_ins.entries)
    assert not list(Path().rglob("entry.py"))


def test_a_class_that_cannot_be_unpacked_is_refused():
    with pytest.raises(StrategyError, match="cannot be unpacked"):
        HandIns(Path(write("class.zip", "<html>Please sign in")), [])
    with pytest.warns(UserWarning, match="Duplicate"), zipfile.ZipFile("class.zip", "w") as archive:
        [archive.writestr("a.py", text) for text in (BARE, "")]
    with pytest.raises(StrategyError, match=r"two files called a\.py"):
        HandIns(Path("class.zip"), [])


MAGIC = '''\
%matplotlib inline
if True:
    !pip install something
files = !ls
len?
TEXT = """
%kept
"""
REST = (7
        %len(TEXT[:4]))
'''


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.ipynb", notebook(MAGIC, "%%bash\nls -l", "%%time\n" + BARE, "display(1)")),
        ("a.py", "get_ipython().run_line_magic('matplotlib', 'inline')\r\n" + MAGIC + BARE),
        ("a.py", "import math\r\r\nimport os\r" + MAGIC + BARE),
    ],
)
def test_magics_are_left_out_and_nothing_else(file, content):
    [strategy] = load_strategies(write(file, content))
    assert strategy.name == "a"
    assert strategy.first.__globals__["TEXT"] == "\n%kept\n"
    assert strategy.first.__globals__["REST"] == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (notebook("x = 1", "y = 1 / 0"), "a.ipynb, line 2: y = 1 / 0"),
        (notebook("x = 1", "def first(view)"), r"line 2 is not valid Python .*def first\(view\)"),
        (notebook(BARE)[:-9], "not a notebook"),
    ],
)
def test_a_notebooks_mistakes_quote_its_code(content, message):
    with pytest.raises(StrategyError, match=message):
        load_strategies(write("a.ipynb", content))


USES_LIMIT = BARE + "assert LIMIT == 3\n"
DRAFT = "def first(view):\n    return 0\n"


@pytest.mark.parametrize(
    "cells",
    [
        ("ls", "cd /content", "pip install numpy", "pwd", BARE),
        ("import math", "from __future__ import annotations\n" + BARE),
        ("!echo one \\\n  two", "!./nothing.sh", "a, b = 1, 2\nfiles = !ls\nlist(files)", BARE),
        ("assert 'google.colab' not in str(get_ipython())", "  x = 1\n  y = 2", ">>> z = 1", BARE),
        ("%time LIMIT = 3", USES_LIMIT),
        ("history = 1", "history += 2", "LIMIT = history", USES_LIMIT),
        ("if True:\n    LIMIT = %time 1 + 2", USES_LIMIT),
        ("\n%%capture\n%pip install x\nLIMIT = 3", USES_LIMIT),
        ("import asyncio\nLIMIT = await asyncio.sleep(0, 3)", USES_LIMIT),
        (BARE, "%%writefile notes.txt\nNo Python.", "%%writefile draft.py\n" + DRAFT),
        (BARE, "%%timeit -n 1\n" + DRAFT, "!touch touched", "%mkdir touched"),
        ("%%writefile entry.py\n" + BARE,),
    ],
)
def test_a_notebook_that_ipython_runs_is_loaded(cells):
    [strategy] = load_strategies(write("a.ipynb", notebook(*cells)))
    assert strategy.first(View(unseen=6)) == 6
    assert not Path("touched").exists()


def test_an_exported_cell_that_is_timed_runs_and_other_scripts_need_no_ipython():
    export = f"from IPython import get_ipython\nget_ipython().run_cell_magic('time', '', {BARE!r})"
    assert load_strategies(write("a.py", export))[0].first(View(unseen=6)) == 6
    blocked = "import sys; sys.modules['IPython'] = sys.modules['nbformat'] = None"
    assert finish(start("strategies", "--load", write("b.py", BARE), prelude=blocked)).status == 0


def test_load_offers_the_names_of_a_tournament_too():
    write("Ada L.py", GREEDY.replace('"greedy"', '"My Best!"'))
    write("two.py", GREEDY + "other = Strategy('other', first, first)")
    catalog = Catalog(["Ada L.py", "two.py", write("random.py", BARE), "s3=Ada L.py"])
    own = ["my-best", "greedy", "other", "random-entry", "s3"]
    assert [strategy.name for strategy in catalog.loaded] == own
    assert catalog.spec("ada-l").strategy.first is catalog.spec("my-best").strategy.first
    assert catalog.spec("two.other").label == "two.other"
    assert Catalog(zipped("class.zip", DOWNLOAD)).spec("d-dee-12").label == "d-dee-12"
