"""A job: the specs, seed and table that a command's games share."""

import functools
import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bench.engines.isolation import Isolation
from bench.engines.numba_users import check_fits_numba, prepare_numba_users
from bench.engines.recorded_game import RecordedGame
from bench.errors import InputError
from bench.game.faults import Fault, Raised
from bench.game.limits import checked_seed
from bench.game.printout import Printout
from bench.game.reference import Game
from bench.game.state import State
from bench.processes.fixed_hashes import require_fixed_hashes
from groundwork.command_lines import (
    UNKNOWN_FILE,
    agent_flag,
    load_flag,
    replay_command,
)
from groundwork.labels import Seating, sort_key
from groundwork.messages import Option, joined
from groundwork.rules import MAX_PLAYERS, Rules, variant_options
from groundwork.wording import counted, numbers_of_players
from reports.rows import GameResult, Results
from strategies import Catalog, Spec, Strategy, StrategyError
from strategies.agents import AgentStrategy, Commands, programs
from strategies.catalog import DEFAULTS, Source, SpecLike, as_sources
from strategies.fingerprint import fingerprints

if TYPE_CHECKING:
    from bench.engines.agents.idle import IdlePrograms
    from reports.guesses import Guesses

Specs = SpecLike | Iterable[SpecLike]
MOVE_TIMEOUT = 10
"""Seconds for each answer of an agent."""


def catalog_with_agents(load: Source | Iterable[Source], agent: Commands) -> Catalog:
    return Catalog([*as_sources(load), *programs(agent)])


def checked_move_timeout(seconds: float) -> float:
    if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise InputError(
            Option("move_timeout") + f" is a number of seconds above 0, like 10; not {seconds!r}."
        )
    return seconds


def named_specs(catalog: Catalog, specs: Specs | None) -> list[Spec]:
    """The specs as named. With none: the first four strategies, and all that were loaded."""
    named = [specs] if isinstance(specs, SpecLike) else list(specs or ())
    if not named:
        catalog.open_folders()
    return catalog.specs(named or [*DEFAULTS, *catalog.loaded])


def seated_specs(catalog: Catalog, specs: Sequence[SpecLike], players: int) -> list[Spec]:
    """A spec for each seat, in order. A lone spec takes every seat."""
    if len(specs) not in (1, players):
        remedy = ", or write " + Option("players", len(specs)) if len(specs) <= MAX_PLAYERS else ""
        raise InputError(
            f"{counted(len(specs), 'spec')} cannot fill {counted(players, 'seat')}. Name one for "
            "each seat, or one for all" + remedy + "."
        )
    seated = list(map(catalog.spec, specs))
    return seated * players if len(seated) == 1 else seated


def every_seating(specs: list[Spec], seats: int) -> list[Seating]:
    """Each spec in each seat against each, mirrors included."""
    labels = sorted((spec.label for spec in specs), key=sort_key)
    return list(itertools.product(labels, repeat=seats))


def _check_is_meant_for(strategy: Strategy, rules: Rules) -> None:
    if rules.label not in strategy.rules:
        raise InputError(
            f"{strategy.name} is meant for the rules {' or '.join(strategy.rules)}, not "
            f"{rules.label}. Leave it out, or change " + joined(" and ", variant_options()) + "."
        )
    if rules.players not in strategy.player_counts:
        raise InputError(
            f"{strategy.name} is meant for {numbers_of_players(strategy.player_counts)}, not "
            f"{rules.players}. Leave it out, or change " + Option("players") + "."
        )


def _check_can_play(agent: AgentStrategy, move_timeout: float | None) -> None:
    if move_timeout is None:
        raise InputError(
            f"{agent.name} is an agent, and this command needs a strategy with a View. "
            "Agents play in run, compare, tournament, explain, simulate and replay."
        )
    if agent.python:
        from bench.engines.agents.idle import packed
        from bench.processes.shipping import CannotShip

        try:
            packed(agent)
        except CannotShip as error:
            raise StrategyError(
                f"{agent.name} cannot be copied to the process in which it plays ({error}). "
                "Open files and connections in the `__init__` of its class."
            ) from None


def _flags_to_find(strategy: Strategy, catalog: Catalog, move_timeout: float) -> str:
    """What a command line needs for a strategy that is not built in."""
    if isinstance(strategy, AgentStrategy) and strategy.command:
        found = agent_flag(strategy.name, strategy.command)
    else:
        found = load_flag(catalog.files.get(strategy.name, UNKNOWN_FILE))
    if isinstance(strategy, AgentStrategy) and move_timeout != MOVE_TIMEOUT:
        return f"{found} {Option('move_timeout').flag} {move_timeout:g}"
    return found


class FaultyGame(NamedTuple):
    seating: Seating
    game: int
    culprits: tuple[str, ...]
    reason: str
    command: str
    overdue: bool
    raised: Raised

    def order(self) -> tuple[object, ...]:
        return self.game, *map(sort_key, self.seating)

    @property
    def message(self) -> str:
        return self.reason + f" To see the game up to there:\n  {self.command}"


@dataclass(frozen=True)
class Job:
    specs: dict[str, Spec]
    """By label."""
    seed: int
    rules: Rules
    load_flags: dict[str, str]
    """By name, for each strategy that is not built in: what a command needs to find it."""
    printout: Printout = field(default_factory=Printout)
    move_timeout: float = MOVE_TIMEOUT
    isolation: Isolation = field(default_factory=Isolation)
    inputs: Collection[Path] = ()
    """The files that its strategies need."""
    _numba_users: set[Strategy] = field(default_factory=set, init=False)

    def __post_init__(self) -> None:
        self._numba_users.update(prepare_numba_users(spec.strategy for spec in self.specs.values()))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy in another process is prepared anew, and starts workers of its own."""
        shared = self.load_flags, self.printout, self.move_timeout
        return Job, (self.specs, self.seed, self.rules, *shared)

    @functools.cached_property
    def idle_programs(self) -> "IdlePrograms":
        from bench.engines.agents.idle import IdlePrograms

        return IdlePrograms(self.move_timeout)

    def close(self) -> None:
        """End the processes that it has started."""
        try:
            if self.has_agents(self.specs):
                self.idle_programs.close()
                self.isolation.tell_all(Job.close)
        finally:
            self.isolation.close()

    def has_agents(self, labels: Iterable[str]) -> bool:
        return any(self.specs[label].is_agent for label in labels)

    @classmethod
    def of(
        cls,
        catalog: Catalog,
        specs: Iterable[Spec],
        seed: int | None,
        rules: Rules,
        move_timeout: float | None = None,
    ) -> "Job":
        """Without a `move_timeout`, agents are refused."""
        seconds = MOVE_TIMEOUT if move_timeout is None else checked_move_timeout(move_timeout)
        by_label = {spec.label: spec for spec in specs}
        used = {spec.strategy for spec in by_label.values()}
        require_fixed_hashes([strategy for strategy in catalog.loaded if strategy in used])
        load_flags = {
            strategy.name: _flags_to_find(strategy, catalog, seconds)
            for strategy in catalog.loaded
            if strategy in used
        }
        job = cls(
            by_label,
            checked_seed(seed),
            rules,
            load_flags,
            move_timeout=seconds,
            inputs=catalog.inputs(),
        )
        for strategy in sorted(used, key=lambda strategy: strategy.name):
            _check_is_meant_for(strategy, rules)
            if isinstance(strategy, AgentStrategy):
                _check_can_play(strategy, move_timeout)
            # Built now, so that a broken lookup is bad input and not a fault.
            strategy.lookup_table(rules.pairs, afresh=True)
        for spec in by_label.values():
            check_fits_numba(spec, rules)
        return job

    def seated(self, seating: Seating) -> list[Spec]:
        return [self.specs[label] for label in seating]

    def game(self, seating: Seating, game: int) -> Game:
        """One game on the reference engine, not yet played."""
        specs = self.seated(seating)
        runs_numba = any(spec.strategy in self._numba_users for spec in specs)
        if runs_numba and self.isolation.is_available(self):
            return RecordedGame(self, seating, game)
        if self.has_agents(seating):
            from bench.engines.agents.game import AgentGame

            return AgentGame(self.seed, self.rules, specs, game, self.idle_programs)
        return Game(self.seed, self.rules, specs, game)

    def replay_command(self, seating: Seating, game: int) -> str:
        return replay_command(self.seed, self.rules.flags, seating, game, self.load_flags)

    def result(self, seating: Seating, game: int) -> GameResult:
        return self.game(seating, game).result()

    def results(self, seating: Seating, games: Iterable[int]) -> Results:
        results = [self.game(seating, game).result(self.printout) for game in games]
        return Results.of_games(results, len(seating))

    def new_state(self, seating: Seating, game: int) -> State:
        return State(self.seed, self.rules, self.seated(seating), game)

    def record(
        self, seating: Seating, games: Iterable[int], printout: Printout | None = None
    ) -> tuple[Results, "Guesses"]:
        """Play some games on the reference engine, and return their results and their guesses."""
        from bench.game.recording import record
        from reports.guesses import Guesses

        results = []
        guesses = []
        for number in games:
            game = self.game(seating, number)
            results.append(game.result(printout))
            guesses.append(record(self.new_state(seating, number), game.state.guesses))
        return Results.of_games(results, len(seating)), Guesses.joined(guesses)

    def faulty_game(self, fault: Fault) -> FaultyGame:
        assert fault.identity
        seating = fault.identity.seating
        game = fault.identity.game
        culprits = tuple(dict.fromkeys(seating[seat] for seat in fault.seats))
        command = self.replay_command(seating, game)
        return FaultyGame(
            seating, game, culprits, fault.in_full, command, fault.overdue, fault.raised
        )

    @property
    def descriptions(self) -> dict[str, str]:
        """By name, what each strategy says that it does."""
        strategies = (spec.strategy for spec in self.specs.values())
        return {one.name: str(one.description) for one in strategies if one.description}

    def loaded(self, with_fingerprints: bool = True) -> dict[str, dict[str, object]]:
        """What row files record of the strategies that are not built in."""
        return {
            strategy.name: {
                "params": {key.lower(): default for key, default in strategy.params.items()},
                **(fingerprints(strategy, self.rules.pairs) if with_fingerprints else {}),
                **({"notes": strategy.notes} if strategy.notes else {}),
            }
            for strategy in dict.fromkeys(spec.strategy for spec in self.specs.values())
            if strategy.name in self.load_flags
        }
