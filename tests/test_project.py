import ast
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bench.code_digest import EVERYTHING, KERNEL_AND_ITS_IMPORTS, code_digest, source_files
from tests.helpers import ROOT, finish, start

# Top first. A file or folder imports only from its own layer, if that is a folder, and those below.
LAYERS = {
    "bench": "__main__ cli __init__ table_games environments commands entrants search "
    "fitting running engines processes kernel solver game code_digest python_errors errors "
    "neighbours",
    "reports": "__init__ analysis explanation fit paired solution table_sweep results render "
    "readers storage stats watched_game flips guesses moves "
    "rows columns players forks errors",
    "groundwork": "__init__ rules wording command_lines notices labels messages version",
    "strategies": "__init__ catalog files fingerprints builtin specs agents entry_names strategy "
    "homes hashing source_text hints seeding origins numba_cards cards view",
}


def imports_of(path):
    """Those inside functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, path
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", LAYERS)
def test_imports_point_one_way(package):
    layers = LAYERS[package].split()
    forbidden = set() if package == "bench" else set(LAYERS) - {"groundwork"}
    for path in (ROOT / package).rglob("*.py"):
        allowed = layers[
            layers.index(path.relative_to(ROOT / package).parts[0].removesuffix(".py")) :
        ]
        for name in imports_of(path):
            top, layer, *_ = *name.split("."), "__init__"
            if top == package:
                assert (layer if layer in layers else "__init__") in allowed, (path, name)
            else:
                assert top not in forbidden, (path, name)


def test_the_wheel_runs_outside_the_checkout_and_writes_nothing_to_itself(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("installed")
    [entry_points] = Path("installed").glob("*.dist-info/entry_points.txt")
    assert {"bench", "concentration-bench"} <= set(entry_points.read_text().split())
    before = set(Path("installed").rglob("*"))
    env = {"PYTHONPATH": os.path.abspath("installed"), "PYTHONDONTWRITEBYTECODE": "1"}
    prelude = "import bench; assert 'installed' in bench.__file__"
    ran = finish(start("run", "memory", "--games", 9, "--json", prelude=prelude, env=env))
    assert ran.json["statistics"]["games"] == 9
    replay = "replay", "memory", "--seed", 1, "--report", "game.html"
    assert finish(start(*replay, prelude=prelude, env=env)).status == 0
    assert set(Path("installed").rglob("*")) == before


def test_the_key_of_the_cache_covers_all_that_the_kernel_imports():
    reached = set()
    waiting = list((ROOT / "bench" / "kernel").rglob("*.py"))
    while waiting:
        if (path := waiting.pop()).exists() and path not in reached:
            reached.add(path)
            for name in imports_of(path):
                for module in name, name.rpartition(".")[0] or name:
                    stem = ROOT / module.replace(".", "/")
                    waiting += [stem.with_suffix(".py"), stem / "__init__.py"]
    assert ROOT / "strategies" / "view.py" in reached
    assert reached <= set(source_files(KERNEL_AND_ITS_IMPORTS))


@pytest.mark.parametrize(
    ("file", "compiles_again"),
    [
        ("bench/kernel/lanes/pick.py", True),
        ("strategies/cards.py", True),
        ("reports/results.py", False),
    ],
)
def test_any_edit_is_another_build_but_only_some_compile_again(tmp_path, file, compiles_again):
    for package in EVERYTHING:
        shutil.copytree(ROOT / package, package, ignore=shutil.ignore_patterns("__pycache__"))
    Path(file).write_bytes(Path(file).read_bytes() + b"#\n")
    assert code_digest(EVERYTHING, tmp_path) != code_digest(EVERYTHING)
    keys = {code_digest(KERNEL_AND_ITS_IMPORTS, root) for root in (tmp_path, ROOT)}
    assert len(keys) == 1 + compiles_again
