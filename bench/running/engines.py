"""The two engines, behind one interface."""

import abc
import contextlib
import itertools
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from bench.errors import InputError
from bench.game.limits import MAX_PAIRS
from bench.game.reference import Fault
from bench.game.rules import Rules
from bench.running.job import Job
from reports.notices import Notify
from reports.rows import RESULTS


class Engine(abc.ABC):
    """Ready to play the games of one job."""

    name: ClassVar[str]
    compiled: ClassVar[bool]
    """A compiled engine runs on many threads, and the reference engine checks it."""
    batch_sizes: ClassVar[tuple[int, int]]
    most_pairs: ClassVar[int]

    def __init__(self, job: Job, notify: Notify) -> None:
        self.job, self.stopped = job, False

    @classmethod
    def supports(cls, rules: Rules) -> bool:
        return rules.pairs <= cls.most_pairs

    @classmethod
    def batch_size(cls, start: int) -> int:
        """Small at first, so that every pairing soon has games; then large, for less overhead."""
        return min(max(start, cls.batch_sizes[0]), cls.batch_sizes[1])

    @abc.abstractmethod
    def play(self, p1: str, p2: str, games: range) -> NDArray[np.int32]:
        """`results[column, game]`, in the order of `reports.rows.RESULTS`, up to a fault."""

    def stop(self) -> None:
        """Make every batch return at once, with results that mean nothing."""
        self.stopped = True


class KernelEngine(Engine):
    name, compiled, batch_sizes, most_pairs = "kernel", True, (2048, 32768), 31
    limit = f"The kernel plays up to {most_pairs} pairs"

    def __init__(self, job: Job, notify: Notify) -> None:
        from bench.kernel.engine import Kernel

        super().__init__(job, notify)
        self.kernel = Kernel(job.specs.values(), job.seed, job.rules, notify)

    def play(self, p1: str, p2: str, games: range) -> NDArray[np.int32]:
        return self.kernel.play(self.job.specs[p1], self.job.specs[p2], games)

    def stop(self) -> None:
        self.kernel.stop()


class ReferenceEngine(Engine):
    name, compiled, batch_sizes, most_pairs = "reference", False, (1, 16), MAX_PAIRS

    def play(self, p1: str, p2: str, games: range) -> NDArray[np.int32]:
        results = []
        with contextlib.suppress(Fault):
            for game in itertools.takewhile(lambda _: not self.stopped, games):
                results.append(self.job.game(p1, p2, game).result())
        return np.array(results, np.int32).reshape(-1, len(RESULTS)).T


def choose_engine(name: str, rules: Rules, notify: Notify) -> type[Engine]:
    engines = {engine.name: engine for engine in (KernelEngine, ReferenceEngine)}
    if (engine := engines.get(name.lower())) is None:
        raise InputError(f"--engine must be kernel or reference, not {name!r}.")
    if engine.supports(rules):
        return engine
    notify(
        f"{KernelEngine.limit}, so the reference engine takes over. "
        "It is thousands of times slower: keep --games small."
    )
    return ReferenceEngine
