"""Notices that a run will be slow: why, for how long, and how to get the speed back."""

import contextlib
import time
from collections.abc import Mapping

from bench.engines.engine import Engine
from bench.engines.job import Job
from bench.engines.kernel import KernelEngine
from bench.errors import Stopped
from bench.game.faults import Fault
from groundwork.notices import Notify
from groundwork.rules import Matchup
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


def python_reason(engine: Engine, name: str) -> str:
    return f"{name} is not compiled, and runs as Python: {engine.why_python()[name]}"


def python_notice(engine: Engine, name: str, quotas: Mapping[Matchup, int], cores: int) -> str:
    """The notice that Python runs a strategy, with the reason and the time to expect.

    Empty for a strategy with no games, or with a fault so early that it will play none.
    """
    own = [
        matchup
        for matchup in quotas
        if any(spec.strategy.name == name for spec in engine.seated(matchup.seating))
        and not engine.has_agents(matchup.seating)
    ]
    if not own:
        return ""
    try:
        seconds = engine.in_a_worker(_seconds_a_game, own[0], quotas[own[0]])
    except (Fault, Stopped):
        return ""  # the run itself will meet the fault, and report it
    games = sum(quotas[matchup] for matchup in own)
    where = counted(cores, "core")
    if reason := engine.isolation.why_not:
        cores = 1
        where = f"one core, as it cannot be copied to other processes ({reason})"
    return (
        f"{python_reason(engine, name)}\n"
        f"{counted(games, 'game')} will take about {duration(games * seconds / cores)} on "
        f"{where}. {_REMEDY}"
    )


def _seconds_a_game(engine: Engine, matchup: Matchup, quota: int) -> float:
    """The time of one game, from ever more games until it is worth measuring."""
    with engine.printout.muted():
        engine.play(matchup, range(1))  # it may build tables
        games = 1
        while True:
            started = time.perf_counter()
            engine.play(matchup, range(1, 1 + games))
            seconds = time.perf_counter() - started
            if seconds >= _SAMPLE_SECONDS or games >= quota:
                return seconds / (games + _REPEATED_GAMES)
            games = min(4 * games, quota)


def warn_if_slow(engine: Engine, quotas: Mapping[Matchup, int], notify: Notify) -> None:
    """Past the kernel's limit, time a few games to say how long all will take."""
    limit = max(map(KernelEngine.cannot_play, engine.job.tables))
    if not (limit and quotas):
        return
    sample = list(quotas)[:: 1 + len(quotas) // 6]
    seconds = 0.0
    for matchup in sample:
        started = time.perf_counter()
        with contextlib.suppress(Fault):
            engine.result(matchup, 0)
        seconds += (time.perf_counter() - started) * quotas[matchup]
    seconds *= sum(quotas.values()) / sum(quotas[matchup] for matchup in sample)
    notify(
        f"{limit}, so the reference engine takes over. It is thousands of times slower: "
        f"{counted(sum(quotas.values()), 'game')} will take about {duration(seconds)} on one core."
    )


def warn_of_idle_agents(catalog: Catalog, job: Job, notify: Notify) -> None:
    for name, strategy in catalog.strategies.items():
        if isinstance(strategy, AgentStrategy) and strategy.command and name not in job.specs:
            notify(
                f"The agent {name} does not play, as it is not among the specs. Name it there too."
            )
