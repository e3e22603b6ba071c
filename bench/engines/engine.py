"""The interface that engines share. Each can play any game on the reference engine too."""

from __future__ import annotations

import abc
import functools
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

from bench.engines.isolation import Isolation
from bench.engines.job import Job
from bench.engines.numba_users import prepare_numba_users
from bench.engines.recorded_game import RecordedGame, Recording
from bench.game.chance import Identity
from bench.game.coaching import Coaching, coached, coaching_of
from bench.game.limits import MAX_THREADS
from bench.game.pairing import PairedSpec
from bench.game.printout import Printout
from bench.game.recording import record
from bench.game.reference import Game
from bench.game.state import State
from bench.processes.interrupts import until
from groundwork.command_lines import Flags
from groundwork.labels import BLIND_TO_THE_SCORE, RunsAs, Seating
from groundwork.notices import Notify, no_notices, once
from groundwork.rules import Matchup, Rules
from reports.guesses import Guesses
from reports.rows import Block, GameResult, Results
from reports.stats.tally import Tally
from strategies import Spec

if TYPE_CHECKING:
    from bench.engines.agents.idle import IdlePrograms

Answer = TypeVar("Answer")
Further = ParamSpec("Further")
GAME_COSTS = {
    RunsAs.AGENT: 4096,
    RunsAs.POLICY: 1024,
    RunsAs.PYTHON: 512,
    RunsAs.NUMBA: 8,
    RunsAs.COMPILED: 1,
}
"""Roughly the work in a game, counted in compiled ones."""
_MOST_RECORDED_GUESSES = 2**23
_SECONDS_OF_AN_AGENTS_BATCH = 0.1


class BatchSizes(NamedTuple):
    """The limits of a batch's size."""

    fewest: int
    most: int

    def nearest(self, games: int) -> int:
        return min(max(games, self.fewest), self.most)


_AGENTS_BATCH_SIZES = BatchSizes(1, 64)


class Games(NamedTuple):
    results: Results
    guesses: Guesses | None
    """If they were recorded."""


class Tallied(NamedTuple):
    """Games that an engine has added up without keeping their rows."""

    tally: Tally
    sample: Block
    """Some of them."""
    broken: list[int]
    """The games that it broke off, in order. They are not in the tally."""


class BatchTooLarge(Exception):
    """The engine's sizes have changed since this batch was cut."""


class _Changes(NamedTuple):
    """What an engine has taken on since its workers got their copies of the job."""

    specs: list[tuple[str, dict[str, float], Coaching | None, bool]]
    """By seat: the strategy's name, its settings, its coaching, and whether it is paired."""
    why_python: dict[str, str]


class Engine(abc.ABC):
    """Ready to play the games of one job. It owns the processes that it starts for them."""

    name: ClassVar[str]
    batch_sizes: ClassVar[BatchSizes]

    def __init__(
        self,
        job: Job,
        notify: Notify = no_notices,
        why_python: Mapping[str, str] | None = None,
        most_workers: int = MAX_THREADS,
    ) -> None:
        self.job = job
        self.specs = dict(job.specs)
        """By label: the job's, and those added since."""
        self.printout = Printout(job.printed_lines)
        self.stopping = threading.Event()
        self.isolation = Isolation(job, type(self), most_workers, self.printout)
        self._notify = once(notify)
        self._why_python = dict(why_python or {})
        self._numba_users = prepare_numba_users(spec.strategy for spec in job.specs.values())
        self._has_agents = job.has_agents(job.specs)
        self._agents_sizes: dict[Matchup, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        try:
            if self._has_agents:  # they get a moment to end by themselves
                self._idle_programs.close()
                self.isolation.tell_all(Engine.close)
        finally:
            self.isolation.close()

    @functools.cached_property
    def _idle_programs(self) -> IdlePrograms:
        from bench.engines.agents.idle import IdlePrograms

        return IdlePrograms(self.job.move_timeout)

    @classmethod
    def cannot_play(cls, rules: Rules) -> str:
        """Why not, as the start of a sentence; or nothing."""
        return ""

    @classmethod
    def flags(cls) -> Flags:
        """What a command line needs to choose it."""
        return {"engine": cls.name}

    def compile(self) -> None:  # noqa: B027
        """Do now what would otherwise hold up the first game."""

    def prepare(self, matchups: Iterable[Matchup]) -> None:  # noqa: B027
        """The same, once it is known which games a session will play."""

    def played_on(self) -> tuple[str, str | None]:
        """The name of the engine that has played, and of its device if it has one."""
        return self.name, None

    # Who plays, and what runs them.

    def add(self, spec: Spec) -> None:
        """Take on one more spec of a strategy that the job has."""
        self.specs[spec.label] = spec

    def seated(self, seating: Seating) -> list[Spec]:
        return [self.specs[label] for label in seating]

    def has_agents(self, seating: Seating) -> bool:
        return self._has_agents and any(spec.is_agent for spec in self.seated(seating))

    def plays_policies_together(self, seating: Seating) -> bool:
        """Whether it has agents that are asked about many games at once."""
        return False

    def way_of(self, spec: Spec) -> RunsAs:
        if spec.is_agent:
            return RunsAs.POLICY if spec.is_policy else RunsAs.AGENT
        return RunsAs.NUMBA if spec.strategy.is_numba else RunsAs.PYTHON

    def is_compiled(self, *labels: str) -> bool:
        return all(self.way_of(spec) is RunsAs.COMPILED for spec in self.seated(labels))

    def runs_as(self) -> dict[str, str]:
        """By name, what runs each strategy."""
        return {spec.strategy.name: self.way_of(spec).value for spec in self.specs.values()}

    def blind_to_the_score(self) -> set[str]:
        """The names of strategies that are known never to read it."""
        return set(BLIND_TO_THE_SCORE)

    def why_python(self) -> dict[str, str]:
        """By name, why Python runs a strategy that this engine would rather have compiled."""
        return dict(self._why_python)

    def leave_to_python(self, name: str, reason: str) -> None:
        """From now on, Python runs the strategy of that name."""
        self._why_python[name] = reason

    def follow(self, why_python: Mapping[str, str]) -> None:
        """Leave to Python all that another process's engine has."""
        for name in why_python.keys() - self._why_python.keys():
            self.leave_to_python(name, why_python[name])

    # How a run is cut into batches.

    @property
    def uses_threads(self) -> bool:
        """Whether other threads than the caller's may play."""
        return self._has_agents and self.isolation.is_available()

    def batch_size(self, matchup: Matchup, start: int) -> int:
        """The size of the batch that starts at a game.

        Small at first, so that every pairing soon has games; then large, for less overhead.
        """
        if self.has_agents(matchup.seating):
            return self._agents_sizes.get(matchup, 1)
        return self.batch_sizes.nearest(start)

    def tallied_size(self, matchup: Matchup, start: int) -> int:
        """The same, if only its tally is kept, which takes no room."""
        return self.batch_size(matchup, start)

    def recorded_size(self, matchup: Matchup, start: int) -> int:
        """The same, if the guesses are recorded: even the longest games must fit in memory."""
        fitting = _MOST_RECORDED_GUESSES // matchup.rules.guess_limit
        return min(self.batch_size(matchup, start), fitting)

    def cost(self, seating: Seating) -> int:
        """One of the GAME_COSTS."""
        return GAME_COSTS[RunsAs.PYTHON]

    # Play.

    def leaves_to_the_reference(self, seating: Seating) -> bool:
        """Whether the reference engine plays these games. The runner checks all others."""
        return self.has_agents(seating)

    def play(self, matchup: Matchup, games: range, recorded: bool = False) -> Games:
        """It may raise Fault, UnrepeatableError or Stopped, or end early after broken games."""
        if not self.has_agents(matchup.seating):
            return self._play(matchup, games, recorded)
        played, seconds = self.in_a_worker(_play_agents, matchup, games, recorded)
        # A slow agent's progress shows game by game. The games are the same in any batches.
        fitting = int(_SECONDS_OF_AN_AGENTS_BATCH * len(games) / max(seconds, 1e-9))
        self._agents_sizes[matchup] = _AGENTS_BATCH_SIZES.nearest(fitting)
        return played

    def tally(self, matchup: Matchup, games: range) -> Tallied | None:
        """None if they must be played for their rows. It may raise Stopped or BatchTooLarge."""
        return None

    @abc.abstractmethod
    def _play(self, matchup: Matchup, games: range, recorded: bool) -> Games:
        """Games without an agent."""

    def stop(self) -> None:
        """Make every batch return at once, with results that mean nothing."""
        self.stopping.set()

    def explain_bailout(self, matchup: Matchup, game: int) -> tuple[str, str] | None:
        """Which strategy's compiled code bailed out of this game; and why, and where."""
        return None

    def has_loops(self, label: str) -> bool:
        """Whether a compiled strategy has."""
        return False

    def compare_views(self, matchup: Matchup, seat: int, games: range, wanted: int) -> int:
        """Hold a seat's compiled code against its Python on about so many Views; say how many."""
        return 0

    def in_a_worker(
        self,
        task: Callable[Concatenate[Self, Matchup, Further], Answer],
        matchup: Matchup,
        *further: Further.args,
        **keywords: Further.kwargs,
    ) -> Answer:
        """Do a task on a worker's copy of this engine; or here, if there can be no copy."""
        if not self.isolation.is_available():
            return task(self, matchup, *further, **keywords)
        specs = [
            (
                spec.strategy.name,
                dict(spec.settings),
                coaching_of(spec),
                isinstance(spec, PairedSpec),
            )
            for spec in self.seated(matchup.seating)
        ]
        changes = _Changes(specs, dict(self._why_python))
        order = functools.partial(_after_changes, changes, task, (matchup, *further), keywords)
        answer: Answer = self.isolation.call(order, matchup, self.stopping.is_set)
        return answer

    # The reference engine.

    def game(self, matchup: Matchup, number: int) -> Game:
        """One game on the reference engine, not yet played."""
        rules, seating = matchup
        specs = self.seated(seating)
        may_spin = any(spec.is_agent or spec.strategy in self._numba_users for spec in specs)
        if may_spin and self.isolation.is_available():

            def recording(most_guesses: int | None, shows_prints: bool) -> Recording:
                return self.in_a_worker(_record, matchup, number, most_guesses, shows_prints)

            return RecordedGame(Identity(self.job.seed, rules, seating, number), specs, recording)
        if self.has_agents(seating):
            from bench.engines.agents.game import AgentGame

            return AgentGame(self.job.seed, rules, specs, number, self._idle_programs)
        return Game(self.job.seed, rules, specs, number)

    def result(self, matchup: Matchup, number: int) -> GameResult:
        return self.game(matchup, number).result()

    def by_the_reference(
        self,
        matchup: Matchup,
        games: Iterable[int],
        recorded: bool,
        printout: Printout | None = None,
    ) -> Games:
        rules, seating = matchup
        results = []
        records = []
        for number in games:
            game = self.game(matchup, number)
            results.append(game.result(printout))
            if recorded:
                start = State(self.job.seed, rules, self.seated(seating), number)
                records.append(record(start, game.state.guesses))
        guesses = Guesses.joined(records) if records else None
        return Games(Results.of_games(results, rules.players), guesses)


class ReferenceEngine(Engine):
    name = "reference"
    batch_sizes = BatchSizes(1, 16)

    def leaves_to_the_reference(self, seating: Seating) -> bool:
        return True

    def _play(self, matchup: Matchup, games: range, recorded: bool) -> Games:
        wanted = until(self.stopping.is_set, games)
        return self.by_the_reference(matchup, wanted, recorded, self.printout)


def _play_agents(
    engine: Engine, matchup: Matchup, games: range, recorded: bool
) -> tuple[Games, float]:
    """The games, and the seconds that they took."""
    started = time.perf_counter()
    wanted = until(engine.stopping.is_set, games)
    played = engine.by_the_reference(matchup, wanted, recorded, engine.printout)
    return played, time.perf_counter() - started


def _record(
    engine: Engine, matchup: Matchup, number: int, most_guesses: int | None, shows_prints: bool
) -> Recording:
    printout = engine.printout if shows_prints else None
    return Recording.of(engine.game(matchup, number), most_guesses, printout)


def _after_changes(
    changes: _Changes,
    task: Callable[..., Answer],
    arguments: tuple[object, ...],
    keywords: Mapping[str, object],
    engine: Engine,
) -> Answer:
    engine.follow(changes.why_python)
    strategies = {spec.strategy.name: spec.strategy for spec in engine.job.specs.values()}
    for name, settings, coaching, is_paired in changes.specs:
        spec = coached((PairedSpec if is_paired else Spec)(strategies[name], settings), coaching)
        if spec.label not in engine.specs:
            engine.add(spec)
    return task(engine, *arguments, **keywords)
