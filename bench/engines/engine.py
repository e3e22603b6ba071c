"""The two engines, behind one interface."""

from __future__ import annotations

import abc
import contextlib
import threading
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from bench.engines.agents.batches import AgentBatches
from bench.engines.isolation import Answer
from bench.engines.job import Job
from bench.errors import InputError
from bench.game.faults import Fault
from bench.processes.interrupts import until
from groundwork.command_lines import Flags
from groundwork.labels import RunsAs, Seating
from groundwork.messages import Option
from groundwork.notices import Notify, no_notices
from groundwork.rules import Rules, Tool
from groundwork.wording import counted, duration
from reports.rows import Results
from strategies import Spec

if TYPE_CHECKING:
    from reports.guesses import Guesses


class BatchSizes(NamedTuple):
    """The limits of a batch's size."""

    fewest: int
    most: int

    def nearest(self, games: int) -> int:
        return min(max(games, self.fewest), self.most)


_CALLED_BATCH_SIZES = {RunsAs.PYTHON: BatchSizes(8, 1024), RunsAs.NUMBA: BatchSizes(64, 16384)}
_MOST_PAIRS_OF_THE_KERNEL = 63
_MOST_RECORDED_GUESSES = 2**23
_MOST_TALLIED_GAMES = 2**17
_BATCHES_BEFORE_ONE_AS_LARGE = 8  # so that the threads finish together
_GAME_COSTS = {RunsAs.AGENT: 4096, RunsAs.PYTHON: 512, RunsAs.NUMBA: 8, RunsAs.COMPILED: 1}


class Engine(abc.ABC):
    """Ready to play the games of one job."""

    name: ClassVar[str]
    compiled: ClassVar[bool]
    """Whether it is the kernel, which the reference engine checks."""
    batch_sizes: ClassVar[BatchSizes]

    def __init__(
        self, job: Job, notify: Notify, why_python: Mapping[str, str] | None = None
    ) -> None:
        self.job = job
        self.stopping = threading.Event()
        self.agents = AgentBatches(job, lambda: self.stopping.is_set())
        """They play each seating that has an agent."""
        self._has_agents = job.has_agents(job.specs)
        self.why_python = dict(why_python or {})
        """By name, why Python runs a strategy that this engine would rather have compiled."""

    @classmethod
    def cannot_play(cls, rules: Rules) -> str:
        """Why not, as the start of a sentence; or nothing."""
        return ""

    @classmethod
    def flags(cls) -> Flags:
        """What a command line needs to choose it."""
        return {} if cls is KernelEngine else {"engine": cls.name}

    @property
    def uses_threads(self) -> bool:
        """Whether other threads than the caller's may play."""
        return self._has_agents and self.job.isolation.is_available(self.job)

    def is_for_agents(self, seating: Seating) -> bool:
        return self._has_agents and self.job.has_agents(seating)

    def batch_size(self, seating: Seating, start: int) -> int:
        """The size of the batch that starts at a game.

        Small at first, so that every pairing soon has games; then large, for less overhead.
        """
        if self.is_for_agents(seating):
            return self.agents.size(seating)
        return self.batch_sizes.nearest(start)

    def tallied_size(self, seating: Seating, start: int) -> int:
        """The same, if only its tally is kept, which takes no room."""
        return self.batch_size(seating, start)

    def recorded_size(self, seating: Seating, start: int) -> int:
        """The same, if the guesses are recorded: even the longest games must fit in memory."""
        fitting = _MOST_RECORDED_GUESSES // self.job.rules.guess_limit
        return min(self.batch_size(seating, start), fitting)

    def cost(self, seating: Seating) -> int:
        """Roughly the work in a game, counted in compiled games."""
        return _GAME_COSTS[RunsAs.PYTHON]

    def runs_as(self) -> dict[str, str]:
        """By name, what runs each strategy."""
        specs = self.job.specs.values()
        return {spec.strategy.name: self._way_of(spec).value for spec in specs}

    def _way_of(self, spec: Spec) -> RunsAs:
        if spec.is_agent:
            return RunsAs.AGENT
        return RunsAs.NUMBA if spec.strategy.is_numba else RunsAs.PYTHON

    @abc.abstractmethod
    def play(self, seating: Seating, games: range) -> Results:
        """Play some games of a seating, and return their results.

        It may raise Fault, UnrepeatableError or Stopped, or end early after broken games.
        """

    @abc.abstractmethod
    def record(self, seating: Seating, games: range) -> tuple[Results, Guesses]:
        """Like `play`, and with the guesses too."""

    def add(self, spec: Spec) -> None:
        """Take on one more spec of a strategy that the job has."""
        self.job.specs[spec.label] = spec

    def leave_to_python(self, name: str, reason: str) -> None:
        """From now on, Python runs the strategy of that name."""
        self.why_python[name] = reason

    def follow(self, why_python: Mapping[str, str]) -> None:
        """Leave to Python all that another process's engine has."""
        for name in why_python.keys() - self.why_python.keys():
            self.leave_to_python(name, why_python[name])

    def stop(self) -> None:
        """Make every batch return at once, with results that mean nothing."""
        self.stopping.set()


class KernelEngine(Engine):
    name = "kernel"
    compiled = True
    batch_sizes = BatchSizes(2048, 65536)

    @classmethod
    def cannot_play(cls, rules: Rules) -> str:
        if rules.pairs > _MOST_PAIRS_OF_THE_KERNEL:
            return f"The kernel plays up to {_MOST_PAIRS_OF_THE_KERNEL} pairs"
        unknown = rules.unknown_to(Tool.KERNEL)
        return unknown and f"The kernel does not know {unknown}"

    def __init__(
        self, job: Job, notify: Notify, why_python: Mapping[str, str] | None = None
    ) -> None:
        from bench.kernel.engine import Kernel

        super().__init__(job, notify)
        specs = [spec for spec in job.specs.values() if not spec.is_agent]
        self.kernel = Kernel(specs, job.seed, job.rules, notify, why_python)
        self.kernel.should_stop = lambda: self.stopping.is_set()
        self.why_python = self.kernel.why_python
        # Later changes do not count, or the plan would depend on how far ahead it had been read.
        self._runs_as_at_first = {name: RunsAs(way) for name, way in self.runs_as().items()}

    @property
    def uses_threads(self) -> bool:
        kernel = self.kernel
        all_compiled = not self._has_agents and kernel.is_compiled(*kernel.seats)
        return all_compiled or self.job.isolation.is_available(self.job)

    def _slower_way(self, seating: Seating) -> RunsAs:
        names = (self.job.specs[label].strategy.name for label in seating)
        return max((self._runs_as_at_first[name] for name in names), key=_GAME_COSTS.__getitem__)

    def batch_size(self, seating: Seating, start: int) -> int:
        if sizes := _CALLED_BATCH_SIZES.get(self._slower_way(seating)):
            return sizes.nearest(start // 4)
        return super().batch_size(seating, start)

    def tallied_size(self, seating: Seating, start: int) -> int:
        size = self.batch_size(seating, start)
        if self._slower_way(seating) is not RunsAs.COMPILED:
            return size
        return max(size, min(start // _BATCHES_BEFORE_ONE_AS_LARGE, _MOST_TALLIED_GAMES))

    def cost(self, seating: Seating) -> int:
        return _GAME_COSTS[self._slower_way(seating)]

    def _way_of(self, spec: Spec) -> RunsAs:
        return RunsAs.AGENT if spec.is_agent else self.kernel.seats[spec.label].runs_as

    def where_it_plays(
        self, task: Callable[..., Answer], seating: Seating, *arguments: Any
    ) -> Answer:
        """`task(engine, seating, *arguments)`: in a worker process, unless all is compiled."""
        job = self.job
        if self.kernel.is_compiled(*seating) or not job.isolation.is_available(job):
            return task(self, seating, *arguments)
        order = task, arguments, dict(self.why_python)
        stop = self.kernel.should_stop
        answer: Answer = job.isolation.call(job, _on_own_engine, seating, *order, stop=stop)
        return answer

    def play(self, seating: Seating, games: range) -> Results:
        return self.where_it_plays(_play, seating, games)

    def add(self, spec: Spec) -> None:
        super().add(spec)
        self.kernel.add(spec)

    def record(
        self, seating: Seating, games: range, to_the_end: bool = False
    ) -> tuple[Results, Guesses]:
        return self.where_it_plays(_record, seating, games, to_the_end)

    def explain_bailout(self, seating: Seating, game: int) -> tuple[str, str] | None:
        return self.where_it_plays(_explain_bailout, seating, game)

    def leave_to_python(self, name: str, reason: str) -> None:
        self.kernel.leave_to_python(name, reason)

    def stop(self) -> None:
        super().stop()
        self.kernel.stop()


def _play(engine: KernelEngine, seating: Seating, games: range) -> Results:
    return engine.kernel.play(seating, games, printout=engine.job.printout)


def _record(
    engine: KernelEngine, seating: Seating, games: range, to_the_end: bool
) -> tuple[Results, Guesses]:
    return engine.kernel.record(seating, games, engine.job.printout, to_the_end)


def _explain_bailout(engine: KernelEngine, seating: Seating, game: int) -> tuple[str, str] | None:
    return engine.kernel.explain_bailout(seating, game)


_workers_engine: KernelEngine | None = None


def _on_own_engine(
    job: Job,
    seating: Seating,
    task: Callable[..., Answer],
    arguments: tuple[Any, ...],
    why_python: dict[str, str],
) -> Answer:
    """In a worker, which has one job: do the task on an engine that is set as the parent's is."""
    global _workers_engine
    engine = _workers_engine = _workers_engine or KernelEngine(job, no_notices, why_python)
    engine.follow(why_python)
    for label in set(seating) - engine.kernel.seats.keys():
        engine.add(job.specs[label])
    return task(engine, seating, *arguments)


class ReferenceEngine(Engine):
    name = "reference"
    compiled = False
    batch_sizes = BatchSizes(1, 16)

    def play(self, seating: Seating, games: range) -> Results:
        return self.job.results(seating, until(self.stopping.is_set, games))

    def record(self, seating: Seating, games: range) -> tuple[Results, Guesses]:
        return self.job.record(seating, until(self.stopping.is_set, games), self.job.printout)


def choose_engine(name: str, rules: Rules) -> type[Engine]:
    engines = {engine.name: engine for engine in (KernelEngine, ReferenceEngine)}
    if (engine := engines.get(str(name).lower())) is None:
        raise InputError(Option("engine") + f" must be kernel or reference, not {name!r}.")
    return ReferenceEngine if engine.cannot_play(rules) else engine


def warn_if_slow(job: Job, quotas: Mapping[Seating, int], notify: Notify) -> None:
    """Past the kernel's limit, time a few games to say how long all will take."""
    if not (limit := KernelEngine.cannot_play(job.rules)):
        return
    sample = list(quotas)[:: 1 + len(quotas) // 6]
    seconds = 0.0
    for seating in sample:
        started = time.perf_counter()
        with contextlib.suppress(Fault):
            job.result(seating, 0)
        seconds += (time.perf_counter() - started) * quotas[seating]
    seconds *= sum(quotas.values()) / sum(quotas[seating] for seating in sample)
    notify(
        f"{limit}, so the reference engine takes over. It is thousands of times "
        f"slower: {counted(sum(quotas.values()), 'game')} will take about {duration(seconds)} on "
        f"one core."
    )
