import ast
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from bench.code_digest import code_digest
from tests.helpers import ROOT, finish, start


@pytest.mark.parametrize(
    ("package", "forbidden"),
    [("strategies", {"bench", "reports"}), ("reports", {"bench", "strategies"})],
)
def test_imports_point_one_way(package, forbidden):
    imported = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                imported |= {name.partition(".")[0] for name in names}
    assert package in imported
    assert not imported & forbidden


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
    assert set(Path("installed").rglob("*")) == before


def test_an_edit_to_any_file_changes_the_digest_of_the_cache_and_the_cluster(tmp_path):
    for package in "bench", "reports", "strategies":
        shutil.copytree(ROOT / package, package, ignore=shutil.ignore_patterns("__pycache__"))
    files, digests = list(tmp_path.rglob("*.py")), {code_digest.__wrapped__(tmp_path)}
    assert digests == {code_digest()}
    for path in files:
        path.write_bytes(path.read_bytes() + b"#\n")
        digests.add(code_digest.__wrapped__(tmp_path))
    assert len(digests) == len(files) + 1
