"""What a worker does: try one file, or play one pairing."""

import builtins
import contextlib
import math
import random
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
import psutil

import strategies
from bench.engines.engine import Engine
from bench.engines.job import FaultyGame, Job
from bench.entrants.discretion import as_shown
from bench.errors import EngineMismatchError, UnrepeatableError
from bench.game.faults import Fault
from bench.game.table import Guess
from bench.processes.meters import WorkerStatus
from bench.processes.worker import own_status
from bench.running.batches import Keep, Played
from bench.running.fixed_games import recorded_players
from bench.running.lineups import orders_of
from bench.running.plan import Batch
from bench.running.pools import LocalPool
from bench.running.runner import Runner
from groundwork.labels import RunsAs, Seating
from groundwork.messages import Option, Quote
from groundwork.rules import Rules
from reports.players import PlayerRecord
from strategies import Catalog, Spec, Strategy, StrategyError
from strategies.agents import AgentStrategy
from strategies.builtin.simple import MEMORY, RANDOM
from strategies.files.archives import is_for_lack_of_room
from strategies.files.entries import load_entry
from strategies.files.hand_ins import HandIn
from strategies.files.loading import NoStrategy
from strategies.files.scripts import read_script
from strategies.origins import is_users_file
from strategies.strategy import canonical_name

MOST_ENTRANTS = 200
_SHARED: tuple[Any, ...] = (
    builtins,
    math,
    random,
    np,
    np.random,
    strategies,
    strategies.View,
    Strategy,
)


@dataclass(frozen=True)
class TournamentSettings:
    """What all the games of a tournament share."""

    source: str
    """The class's folder, zip or file, as reports show it."""
    entries: tuple[HandIn, ...]
    load: tuple[str, ...]
    seed: int
    rules: Rules
    recall: Mapping[str, float]
    engine: type[Engine]
    programs: tuple[AgentStrategy, ...]
    """Those of --agent."""
    move_timeout: float
    records_play: bool = False
    """Whether a file will hold how each entrant plays."""
    runners: Mapping[str, str] = field(default_factory=dict)

    def catalog(self) -> Catalog:
        catalog = Catalog([*self.load, *self.programs])
        catalog.files = {name: as_shown(file) for name, file in catalog.files.items()}
        catalog.add_entries(self.entries, self.source)
        return catalog

    def job(self, specs: list[Spec]) -> Job:
        """The job that tries a file's strategies."""
        catalog = Catalog([spec.strategy for spec in specs])
        catalog.files = dict.fromkeys([strategy.name for strategy in catalog.loaded], self.source)
        return self.job_of(catalog, specs)

    def job_of(self, catalog: Catalog, specs: Iterable[Spec]) -> Job:
        return Job.of(catalog, specs, self.seed, self.rules, self.move_timeout)


class Tried(NamedTuple):
    """One strategy of a file, or with no label the whole file. It is out if there is a reason."""

    label: str | None
    reason: str | None = None
    refusal: str | None = None
    """Why it runs as Python."""
    runs_as: str | None = None
    notes: int = 0
    line: int = 1
    loaded: Mapping[str, PlayerRecord] = {}
    fault: FaultyGame | None = None
    empty: bool = False
    game_seconds: float = 0.0
    """Of one of its games on the reference engine."""
    notices: Sequence[str] = ()


def too_many(strategies: int) -> str:
    return (
        f"it has {strategies:,} strategies, which would take the tournament past its limit of "
        f"{MOST_ENTRANTS} entrants. Keep only the best."
    )


def _line_of(strategy: Strategy) -> int:
    code = getattr(strategy.first, "__code__", None)
    return code.co_firstlineno if code and is_users_file(code.co_filename) else 1


@dataclass(frozen=True)
class Trial:
    settings: TournamentSettings
    entry: HandIn
    most_strategies: int

    @property
    def path(self) -> Path:
        return self.entry.path

    def __call__(self) -> list[Tried]:
        status = own_status()
        try:
            with self._following(status), self._leaving_no_trace():
                found = load_entry(self.entry, self.settings.source)
        except StrategyError as error:
            if isinstance(error.__cause__, OSError) and is_for_lack_of_room(error.__cause__):
                raise error.__cause__ from None
            return [Tried(None, str(error), empty=isinstance(error, NoStrategy))]
        if len(found) > self.most_strategies:
            return [Tried(None, too_many(len(found)))]
        with contextlib.ExitStack() as engines:
            return [self._try(strategy, status, engines) for strategy in found]

    @contextlib.contextmanager
    def _following(self, status: WorkerStatus) -> Iterator[None]:
        """Mark each line at the file's top level, for it may never get past one."""

        def on_line(frame: FrameType, *_: Any) -> Any:
            status.line = frame.f_lineno
            return on_line

        def on_call(frame: FrameType, *_: Any) -> Any:
            return (
                on_line
                if frame.f_code.co_name == "<module>" and frame.f_code.co_filename == str(self.path)
                else None
            )

        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(None)

    @contextlib.contextmanager
    def _leaving_no_trace(self) -> Iterator[None]:
        """Refuse a file that changes what all share, as it will run again beside the others."""
        before = [dict(vars(owner)) for owner in _SHARED]
        threads = set(threading.enumerate())
        yield
        for owner, held in zip(_SHARED, before, strict=True):
            for name in (
                name for name, value in held.items() if vars(owner).get(name) is not value
            ):
                raise StrategyError(
                    self._place_of(name)
                    + f": replaces {owner.__name__}.{name}, which would change "
                    "it for everybody. Use a name of your own."
                )
        if started := psutil.Process().children() or set(threading.enumerate()) - threads:
            for process in psutil.Process().children(recursive=True):
                process.kill()
            word = "Thread" if isinstance(started, set) else "process"
            raise StrategyError(
                self._place_of(word) + f": leaves a {word.lower()} running. Remove that."
            )

    def _place_of(self, word: str) -> Quote:
        lines = enumerate(read_script(self.path).decode(errors="replace").splitlines(), 1)
        found = (
            number
            for number, line in lines
            if word.lower() in line.lower() and "import " not in line
        )
        return Quote(str(self.path), next(found, 1))

    def _try(
        self, strategy: Strategy, status: WorkerStatus, engines: contextlib.ExitStack
    ) -> Tried:
        status.playing = True
        status.line = line = _line_of(strategy)
        tried = Tried(strategy.name, notes=strategy.notes, line=line)
        settings = self.settings
        try:
            spec = with_recall(Spec(strategy), settings.recall)
            tried = tried._replace(label=spec.label)
            job = settings.job([spec, Spec(MEMORY), Spec(RANDOM)])
            engine = engines.enter_context(settings.engine(job))
            tried = tried._replace(loaded=job.loaded(with_fingerprints=False), notices=job.notices)
            games = _trial_games(spec.label)
            started = time.thread_time()
            played = [_guesses(engine, *game) for game in games]
            tried = tried._replace(game_seconds=(time.thread_time() - started) / len(games))
            tried = tried._replace(
                runs_as=engine.runs_as()[strategy.name],
                refusal=engine.why_python().get(strategy.name),
            )
            if tried.runs_as in (RunsAs.PYTHON, RunsAs.NUMBA):
                for game, guesses in zip(games[::-1], played[::-1], strict=True):
                    if _guesses(engine, *game) != guesses:
                        raise UnrepeatableError.of([spec.label], *game)
            if settings.records_play:
                tried = tried._replace(loaded=recorded_players(engine))
        except Fault as fault:
            faulty = job.faulty_game(fault)
            return tried._replace(reason=faulty.reason, fault=faulty)
        except (StrategyError, UnrepeatableError) as error:
            return tried._replace(reason=Quote(str(self.path), line) + ": " + str(error))
        return tried


def _trial_games(label: str) -> list[tuple[Seating, int]]:
    """The seating and the number of each game that a new entrant must get through."""
    both_ways = orders_of((label, MEMORY.name))
    against_memory = [(seating, game) for game in range(2) for seating in both_ways]
    return [*against_memory, ((label, RANDOM.name), 0)]


def _guesses(engine: Engine, seating: Seating, number: int) -> list[Guess]:
    game = engine.game(engine.job.matchup(seating), number)
    game.result()
    return game.state.guesses


@dataclass(frozen=True)
class SlowPairing:
    """Games of two entrants, with all their checks, away from the process that keeps the score."""

    settings: TournamentSettings
    batches: list[Batch]
    why_python: dict[str, str]
    """By name, why Python runs an entrant."""
    keep: Keep

    @property
    def labels(self) -> Seating:
        return self.batches[0].matchup.seating

    def __call__(self) -> list[Played]:
        """All the games; or else one outcome, with a fault or a refusal."""
        catalog = self.settings.catalog()
        specs = []
        for index, label in enumerate(self.labels):
            own_status().entrant = index
            specs.append(catalog.spec(label))
        job = self.settings.job_of(catalog, specs)
        with self.settings.engine(job, why_python=self.why_python) as engine:
            return self._play(Runner(engine, LocalPool(engine, 1)))

    def _play(self, runner: Runner) -> list[Played]:
        outcomes: list[Played] = []
        for batch in self.batches:
            own_status().entrant = self.labels.index(batch.matchup.seating[0])
            own_status().playing = True
            try:
                outcomes += runner.play({batch.matchup: [batch.games]}, self.keep)
            except UnrepeatableError as error:
                return [Played(batch, fault=FaultyGame(batch.matchup, 0, error.labels, str(error)))]
            except EngineMismatchError as error:
                return [Played(batch, refusal=error)]
            if runner.faults:
                return [Played(batch, fault=runner.faults[0])]
        return outcomes


def with_recall(spec: Spec, recall: Mapping[str, float]) -> Spec:
    """Give an entrant the recall that all share, unless it remembers for itself."""
    if spec.is_agent:
        return spec
    if "slip" in recall and "slip" in map(canonical_name, spec.strategy.params):
        raise StrategyError(
            f"The tournament sets slip, and {spec.strategy.name} would take that for a parameter "
            "of its own. Give the parameter another name."
        )
    for key in spec.settings.keys() & recall.keys():
        if spec.settings[key] != recall[key]:
            raise StrategyError(
                f"{spec.label} sets {key}, and "
                + Option("recall")
                + " sets it for all. Leave one of them out."
            )
    return Spec(spec.strategy, {**spec.settings, **recall})
