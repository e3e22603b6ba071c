"""The notice that Python runs a strategy: why, for how long, and how to get the speed back."""

import time
from collections.abc import Mapping

from bench.game.faults import Fault
from bench.running.engines import KernelEngine
from bench.running.plan import Seating
from reports.wording import counted, duration

_SAMPLE_SECONDS = 0.03
_REMEDY = (
    "The results are the same either way. For hundreds of times the speed, keep to what compiles "
    "(docs/compiling.md), or make `first` and `second` @numba.njit."
)


def why_python(engine: KernelEngine, name: str) -> str:
    return f"{name} is not compiled, and runs as Python: {engine.obstacles[name]}"


def python_notice(
    engine: KernelEngine, name: str, quotas: Mapping[Seating, int], cores: int
) -> str:
    """Empty for a strategy with no games, or with a fault so early that it will play none."""
    own = [
        seating
        for seating in quotas
        if any(engine.job.specs[label].strategy.name == name for label in seating)
    ]
    if not own or (seconds := _seconds_a_game(engine, own[0], quotas[own[0]])) is None:
        return ""
    games = sum(quotas[seating] for seating in own)
    cores = cores if engine.uses_threads else 1
    return (
        f"{why_python(engine, name)}\n"
        f"{counted(games, 'game')} will take about {duration(games * seconds / cores)} on "
        f"{counted(cores, 'core')}. {_REMEDY}"
    )


def _seconds_a_game(engine: KernelEngine, seating: Seating, quota: int) -> float | None:
    """From ever more games until the time is worth measuring. The first may build tables."""
    games = 1
    try:
        engine.kernel.play(*seating, range(1))
        while True:
            started = time.perf_counter()
            engine.kernel.play(*seating, range(1, 1 + games))
            seconds = time.perf_counter() - started
            if seconds >= _SAMPLE_SECONDS or games >= quota:
                return seconds / (games + 1)  # the first game of a batch is played twice
            games = min(4 * games, quota)
    except Fault:
        return None  # the run itself will meet it, and report it
