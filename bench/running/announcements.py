"""The notice that Python runs a strategy: why, for how long, and how to get the speed back."""

import time
from collections.abc import Mapping

from bench.engines.engine import KernelEngine
from bench.engines.job import Job
from bench.errors import Stopped
from bench.game.faults import Fault
from groundwork.labels import Seating
from groundwork.notices import Notify
from groundwork.wording import counted, duration
from strategies import Catalog
from strategies.agents import AgentStrategy

_SAMPLE_SECONDS = 0.05
_REPEATED_GAMES = 2  # games of a small batch that are played again
_REMEDY = (
    "The results are the same either way. For hundreds of times the speed, keep to what compiles "
    "(docs/compiling.md), or make `first` and `second` @numba.njit."
)
AGENTS_ARE_SLOW = (
    "Agents play on the reference engine, at a few hundred games a second on each core or fewer. "
    "Ctrl-C keeps the finished games."
)


def python_reason(engine: KernelEngine, name: str) -> str:
    return f"{name} is not compiled, and runs as Python: {engine.why_python[name]}"


def python_notice(
    engine: KernelEngine, name: str, quotas: Mapping[Seating, int], cores: int
) -> str:
    """The notice that Python runs a strategy, with the reason and the time to expect.

    Empty for a strategy with no games, or with a fault so early that it will play none.
    """
    own = [
        seating
        for seating in quotas
        if any(engine.job.specs[label].strategy.name == name for label in seating)
    ]
    if not own:
        return ""
    try:
        seconds = engine.where_it_plays(_seconds_a_game, own[0], quotas[own[0]])
    except (Fault, Stopped):
        return ""  # the run itself will meet the fault, and report it
    games = sum(quotas[seating] for seating in own)
    where = counted(cores, "core")
    if reason := engine.job.isolation.why_not:
        cores = 1
        where = f"one core, as it cannot be copied to other processes ({reason})"
    return (
        f"{python_reason(engine, name)}\n"
        f"{counted(games, 'game')} will take about {duration(games * seconds / cores)} on "
        f"{where}. {_REMEDY}"
    )


def _seconds_a_game(engine: KernelEngine, seating: Seating, quota: int) -> float:
    """The time of one game, from ever more games until it is worth measuring."""
    engine.kernel.play(seating, range(1))  # it may build tables
    games = 1
    while True:
        started = time.perf_counter()
        engine.kernel.play(seating, range(1, 1 + games))
        seconds = time.perf_counter() - started
        if seconds >= _SAMPLE_SECONDS or games >= quota:
            return seconds / (games + _REPEATED_GAMES)
        games = min(4 * games, quota)


def warn_of_idle_agents(catalog: Catalog, job: Job, notify: Notify) -> None:
    for name, strategy in catalog.strategies.items():
        if isinstance(strategy, AgentStrategy) and strategy.command and name not in job.specs:
            notify(
                f"The agent {name} does not play, as it is not among the specs. Name it there too."
            )
