import collections
import compileall
import os
import sys

import pytest
from hypothesis import settings

from bench.cli import execute
from bench.code_digest import EVERYTHING
from bench.game import call_limits
from tests.helpers import ROOT, Ran

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_sessionstart():
    """As an installation does. Where Python may write no bytecode, each process would compile."""
    for package in EVERYTHING:
        compileall.compile_dir(ROOT / package, quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    cases = collections.Counter()
    for item in items:
        if sampled := item.get_closest_marker("sampled"):
            if cases[item.function] % sampled.kwargs["every"]:
                item.add_marker("slow")
            cases[item.function] += 1


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs Linux")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Compile afresh for each test run, in a folder that parallel workers share."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCH_CACHE", str(shared / "cache"))
        yield


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = execute([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def impatient(monkeypatch):
    """A call of a strategy is overdue after a moment."""
    monkeypatch.setattr(call_limits, "CALL_SECONDS", 0.3)


@pytest.fixture
def without_charts(monkeypatch):
    """For tests of a page's words: drawing takes most of its time."""
    monkeypatch.setattr("reports.render.media.drawing.inline_svgs", lambda chart: {})


@pytest.fixture
def gpu(monkeypatch):
    """The engine `gpu` has a device, which is this processor unless GPU_TESTS says otherwise."""
    from tests.gpu.devices import device_class

    monkeypatch.setattr("bench.engines.gpu.engine.Device", device_class())
    return device_class()
