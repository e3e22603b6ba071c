"""`nox` checks and tests. `nox -l` lists the slower sessions."""

import shutil

import nox

nox.options.sessions = ["tests"]
nox.options.reuse_venv = "yes"
IN_PARALLEL = "-n", "auto", "--maxprocesses", "4", "--dist", "worksteal"


@nox.session
def tests(session: nox.Session) -> None:
    """Lint, format, types and tests. Arguments after `--` go to pytest."""
    session.install("-e", ".[test]")
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("pytest", *(session.posargs or IN_PARALLEL))


@nox.session
def slow(session: nox.Session) -> None:
    """The tests that wait on processes or a cluster, or play very many games."""
    session.install("-e", ".[test]")
    session.run("pytest", "-m", "slow", *IN_PARALLEL, *session.posargs)


@nox.session(python=["3.11", "3.12", "3.13", "3.14", "3.15"])
def pythons(session: nox.Session) -> None:
    """The tests on each of these Pythons that is on PATH."""
    session.install("-e", ".[test]")
    session.run("pytest", *(session.posargs or IN_PARALLEL))


@nox.session
def oldest(session: nox.Session) -> None:
    """The tests with every dependency at its lower bound. Run it on the oldest Python."""
    project = nox.project.load_toml("pyproject.toml")["project"]
    extras = project["optional-dependencies"]
    needs = *project["dependencies"], *extras["cluster"], *extras["rl"]
    session.install("-e", ".[test]", *(need.split(",")[0].replace(">=", "==") for need in needs))
    session.run("pytest", *(session.posargs or IN_PARALLEL))


@nox.session
def generated(session: nox.Session) -> None:
    """Hundreds of generated strategies, compiled and held against Python."""
    session.install("-e", ".[test]")
    tests = "tests/bench/kernel/test_generated.py"
    rounds = {"GENERATED_ROUNDS": "50"}
    session.run("pytest", "-m", "", *IN_PARALLEL, tests, *session.posargs, env=rounds)


@nox.session
def gpu(session: nox.Session) -> None:
    """The GPU's code through ptxas and a stand-in driver; then on a GPU, if there is one.

    Needs Linux and a C compiler.
    """
    session.install("-e", ".[test,gpu]", "nvidia-cuda-nvcc-cu12")
    compiled = "tests/bench/kernel/test_meaning.py", "tests/bench/kernel/test_generated.py"
    cells = "tests/conformance/test_cells.py::test_a_cell_on_the_gpu"
    tests = session.posargs or ("tests/gpu", *compiled, cells)
    for kind in ("stand-in", "real") if shutil.which("nvidia-smi") else ("stand-in",):
        session.run("pytest", "-m", "", *IN_PARALLEL, *tests, env={"GPU_TESTS": kind})


@nox.session
def speed(session: nox.Session) -> None:
    """The benchmark. Needs Linux and a C compiler. Arguments after `--` choose its parts."""
    session.install("-e", ".[cluster,gpu,rl]", "popgym")
    session.run("python", "-m", "tests.speed.benchmark", *session.posargs)


@nox.session
def browser(session: nox.Session) -> None:
    """The HTML report in a real browser. Needs Chromium on PATH, or its path in CHROMIUM."""
    session.install("-e", ".", "hypothesis", "playwright", "pytest")
    session.run("pytest", "-m", "browser", "tests/reports/render/test_browser.py", *session.posargs)


@nox.session
def aarch64(session: nox.Session) -> None:
    """The same rows on an emulated ARM Linux. Needs Debian or Ubuntu, and qemu-user."""
    session.install("-e", ".")
    session.run("python", "tests/aarch64.py", session.cache_dir / "aarch64")
