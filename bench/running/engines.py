"""The two engines, behind one interface."""

import abc
import contextlib
import itertools
import threading
import time
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from bench.errors import InputError
from bench.game.faults import Fault
from bench.game.limits import MAX_PAIRS
from bench.game.reference import Game
from bench.game.rules import Rules
from bench.running.job import Job
from reports.notices import Notify
from reports.wording import counted, duration
from strategies import BUILT_IN, Spec, StrategyError

Results = list[NDArray[Any]]
"""A column for each of `reports.rows.RESULTS`. A game that was broken off has -1 guesses."""


class Engine(abc.ABC):
    """Ready to play the games of one job."""

    name: ClassVar[str]
    compiled: ClassVar[bool]
    """A compiled engine runs on many threads, and the reference engine checks it."""
    batch_sizes: ClassVar[tuple[int, int]]
    most_pairs: ClassVar[int]

    def __init__(self, job: Job, notify: Notify) -> None:
        self.job, self.stopping = job, threading.Event()

    @classmethod
    def supports(cls, rules: Rules) -> bool:
        return rules.pairs <= cls.most_pairs

    @classmethod
    def batch_size(cls, start: int) -> int:
        """Small at first, so that every pairing soon has games; then large, for less overhead."""
        return min(max(start, cls.batch_sizes[0]), cls.batch_sizes[1])

    @abc.abstractmethod
    def play(self, p1: str, p2: str, games: range) -> Results:
        """It may raise Fault, or end early after games that it broke off."""

    def add(self, spec: Spec) -> None:
        """One more spec of a strategy that the job has."""
        self.job.specs[spec.label] = spec

    def stop(self) -> None:
        """Make every batch return at once, with results that mean nothing."""
        self.stopping.set()


class KernelEngine(Engine):
    name, compiled, batch_sizes, most_pairs = "kernel", True, (2048, 32768), 63
    limit = f"The kernel plays up to {most_pairs} pairs"

    def __init__(self, job: Job, notify: Notify) -> None:
        from bench.kernel.engine import Kernel, NotCompiled

        super().__init__(job, notify)
        try:
            self.kernel = Kernel(job.specs.values(), job.seed, job.rules, notify)
        except NotCompiled as refusal:
            advice = _advice(job, refusal.spec, refusal.mistake, "notes=N" in refusal.reason)
            raise StrategyError(f"{refusal}\n{advice}".strip()) from refusal

    def play(self, p1: str, p2: str, games: range) -> Results:
        return self.kernel.play(p1, p2, games)

    def add(self, spec: Spec) -> None:
        super().add(spec)
        self.kernel.add(spec)

    def stop(self) -> None:
        self.kernel.stop()


def _advice(job: Job, spec: Spec, mistake: bool, keeps_state: bool) -> str:
    """The reference engine is advised only once it has been seen to work."""
    memory = Spec(BUILT_IN[3])
    try:
        for game, seats in enumerate([(spec, memory), (memory, spec), (spec, Spec(BUILT_IN[0]))]):
            Game(job.seed, job.rules, *seats, game).result()
    except Fault as fault:
        return f"It fails in Python too: {fault.in_full}"
    if mistake:
        return "Python would fail at that line too."
    return (
        ""
        if keeps_state
        else "Change that, or add --engine reference, which runs any Python, slowly."
    )


class ReferenceEngine(Engine):
    name, compiled, batch_sizes, most_pairs = "reference", False, (1, 16), MAX_PAIRS

    def play(self, p1: str, p2: str, games: range) -> Results:
        wanted = itertools.takewhile(lambda _: not self.stopping.is_set(), games)
        results = [self.job.game(p1, p2, game).result(self.job.printout) for game in wanted]
        return list(np.array(results, np.int32).reshape(-1, 6).T)


def choose_engine(name: str, rules: Rules) -> type[Engine]:
    engines = {engine.name: engine for engine in (KernelEngine, ReferenceEngine)}
    if (engine := engines.get(str(name).lower())) is None:
        raise InputError(f"--engine must be kernel or reference, not {name!r}.")
    return engine if engine.supports(rules) else ReferenceEngine


def warn_if_slow(job: Job, quotas: dict[tuple[str, str], int], notify: Notify) -> None:
    """Past the kernel's limit, time a few games to say how long all will take."""
    if KernelEngine.supports(job.rules):
        return
    sample, seconds = list(quotas)[:: 1 + len(quotas) // 6], 0.0
    for seating in sample:
        started = time.perf_counter()
        with contextlib.suppress(Fault):
            job.result(*seating, 0)
        seconds += (time.perf_counter() - started) * quotas[seating]
    seconds *= sum(quotas.values()) / sum(quotas[seating] for seating in sample)
    notify(
        f"{KernelEngine.limit}, so the reference engine takes over. It is thousands of times "
        f"slower: {counted(sum(quotas.values()), 'game')} will take about {duration(seconds)} on "
        f"one core."
    )
