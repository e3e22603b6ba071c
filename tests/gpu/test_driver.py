"""The calls of NVIDIA's package, and its refusals."""

import sys

import pytest

import bench
from tests.gpu.devices import KIND
from tests.helpers import figures, finish, start

with_the_stand_in = pytest.mark.skipif(KIND != "stand-in", reason="run by `nox -s gpu`")


@pytest.fixture
def driver(gpu):
    from tests.gpu.stand_in_driver import installed

    driver = installed()
    yield driver
    driver.failures = {}
    driver.generation = 9


def test_without_the_extra_it_is_refused(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cuda.bindings", None)
    ran = cli("run", "--engine", "gpu", "--games", "10b")
    assert ran.status == 2
    assert 'pip install ".[gpu]"' in " ".join(ran.err.split())


@pytest.mark.parametrize(
    "command", ["explain memory", "best-reply memory", "run --scheduler tcp://localhost:1"]
)
def test_other_commands_refuse_it(cli, gpu, command):
    ran = cli(*command.split(), "--engine", "gpu")
    assert ran.status == 2
    assert "serves only run, compare and tune" in ran.err


@pytest.mark.slow
def test_another_engine_imports_nothing_of_it():
    check = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    modules = finish(start("run", "memory", "--games", 10, prelude=check)).out.split()
    assert "bench.kernel.engine" in modules
    assert not [name for name in modules if "gpu" in name or "one_game" in name or "cuda" in name]


@with_the_stand_in
def test_without_a_driver_it_is_refused():
    ran = finish(
        start(
            "run", "--engine", "gpu", prelude="import os; os.environ['CUDA_VISIBLE_DEVICES'] = ''"
        )
    )
    assert ran.status == 2
    assert "NVIDIA" in ran.err
    assert "Traceback" not in ran.err


@with_the_stand_in
def test_no_gpu_and_an_old_one_are_refused(driver):
    driver.generation = 5
    with pytest.raises(ValueError, match="stand-in is too old"):
        bench.run("memory", engine="gpu")
    driver.failures = {"cuInit": 100}
    with pytest.raises(ValueError, match="finds no NVIDIA GPU"):
        bench.run("memory", engine="gpu")


@with_the_stand_in
@pytest.mark.parametrize("function", ["cuDevicePrimaryCtxRetain", "cuMemAlloc", "cuLaunchKernel"])
def test_a_lack_of_memory_loses_nothing(driver, function):
    driver.failures = {function: 2}
    notices = []
    summary = bench.run("memory", games=9000, seed=1, engine="gpu", notify=notices.append)
    assert figures(summary) == figures(bench.run("memory", games=9000, seed=1))
    assert sum("too little free memory" in notice for notice in notices) == 1


@with_the_stand_in
def test_a_run_gives_back_all_that_it_took(driver):
    before = set(driver.held)
    assert bench.run("optimal:forget=0.1", games=900, engine="gpu").device == "a stand-in"
    assert driver.held == before
