"""A job: the specs, seed and tables that a command's games share. It is plain data."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from bench.engines.numba_users import check_fits_numba, prepare_numba_users
from bench.errors import InputError
from bench.game.faults import Fault, Raised
from bench.game.limits import checked_seed
from bench.game.printout import LINES_OF_A_RUN
from bench.processes.fixed_hashes import require_fixed_hashes
from groundwork.command_lines import (
    UNKNOWN_FILE,
    agent_flag,
    load_flag,
    replay_command,
)
from groundwork.labels import Seating, sort_key
from groundwork.messages import Option, joined
from groundwork.rules import MAX_PLAYERS, Matchup, Rules, variant_options
from groundwork.wording import counted, numbers_of_players
from reports.players import PlayerRecord
from reports.stats.commands.tournament import Failing
from strategies import Catalog, Spec, Strategy, StrategyError
from strategies.agents import AgentStrategy, Commands, programs
from strategies.catalog import DEFAULTS, Source, SpecLike, as_sources
from strategies.fingerprints.digests import fingerprints

Specs = SpecLike | Iterable[SpecLike]
MOVE_TIMEOUT = 10
"""Seconds for each answer of an agent."""
SECONDS_TO_LOAD = 120


def catalog_with_agents(load: Source | Iterable[Source], agent: Commands) -> Catalog:
    return Catalog([*as_sources(load), *programs(agent)])


def checked_move_timeout(seconds: float) -> float:
    if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise InputError(
            Option("move_timeout") + f" is a number of seconds above 0, like 10; not {seconds!r}."
        )
    return seconds


def as_list(specs: Specs | None) -> list[SpecLike]:
    return [specs] if isinstance(specs, SpecLike) else list(specs or ())


def named_specs(catalog: Catalog, specs: Specs | None) -> list[Spec]:
    """The specs as named. With none: the first four strategies, and all that were loaded."""
    named = as_list(specs)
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
    matchup: Matchup
    game: int
    culprits: tuple[str, ...]
    reason: str
    command: str = ""
    """One that shows the game, if that can be played again."""
    overdue: bool = False
    raised: Raised = Raised()
    failing: Failing = Failing.PLAY

    @property
    def seating(self) -> Seating:
        return self.matchup.seating

    def order(self) -> tuple[object, ...]:
        return self.game, *map(sort_key, self.seating)

    @property
    def message(self) -> str:
        return self.reason + f"\nTo see the game up to there:\n  {self.command}"


@dataclass(frozen=True)
class Job:
    specs: Mapping[str, Spec]
    """By label."""
    seed: int
    tables: tuple[Rules, ...]
    load_flags: Mapping[str, str] = field(default_factory=dict)
    """By name, for each strategy that is not built in: what a command needs to find it."""
    move_timeout: float = MOVE_TIMEOUT
    inputs: tuple[Path, ...] = ()
    """The files that its strategies need."""
    printed_lines: int = LINES_OF_A_RUN
    """How much is shown of what they print."""

    @property
    def rules(self) -> Rules:
        """Those of a job that has one table."""
        [rules] = self.tables
        return rules

    def matchup(self, seating: Seating) -> Matchup:
        return Matchup(self.rules, seating)

    def has_agents(self, labels: Iterable[str]) -> bool:
        return any(self.specs[label].is_agent for label in labels)

    @classmethod
    def of(
        cls,
        catalog: Catalog,
        specs: Iterable[Spec],
        seed: int | None,
        rules: Rules | list[Rules],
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
        seed = checked_seed(seed)
        tables = tuple(rules) if isinstance(rules, list) else (rules,)
        prepare_numba_users(used)
        for strategy in sorted(used, key=lambda strategy: strategy.name):
            for table in tables:
                _check_is_meant_for(strategy, table)
                # Built now, so that a broken lookup is bad input and not a fault.
                strategy.lookup_table(table.pairs, afresh=True)
            if isinstance(strategy, AgentStrategy):
                _check_can_play(strategy, move_timeout)
        for spec, table in itertools.product(by_label.values(), tables):
            check_fits_numba(spec, table)
        return cls(by_label, seed, tables, load_flags, seconds, tuple(catalog.inputs()))

    def replay_command(self, matchup: Matchup, game: int) -> str:
        rules, seating = matchup
        return replay_command(self.seed, rules.flags, seating, game, self.load_flags)

    def faulty_game(self, fault: Fault) -> FaultyGame:
        assert fault.identity
        matchup = fault.identity.matchup
        game = fault.identity.game
        culprits = tuple(dict.fromkeys(matchup.seating[seat] for seat in fault.seats))
        command = self.replay_command(matchup, game)
        return FaultyGame(
            matchup, game, culprits, fault.in_full, command, fault.overdue, fault.raised
        )

    @property
    def notices(self) -> list[str]:
        """Of likely mistakes in the strategies' files."""
        homes = dict.fromkeys(spec.strategy.home for spec in self.specs.values())
        return [notice for home in homes if home for notice in home.notices]

    @property
    def descriptions(self) -> dict[str, str]:
        """By name, what each strategy says that it does."""
        strategies = (spec.strategy for spec in self.specs.values())
        return {one.name: str(one.description) for one in strategies if one.description}

    def loaded(self, with_fingerprints: bool = True) -> dict[str, PlayerRecord]:
        """What row files record of the strategies that are not built in."""
        pairs = max(table.pairs for table in self.tables)
        return {
            strategy.name: {
                "params": {key.lower(): default for key, default in strategy.params.items()},
                **(fingerprints(strategy, pairs) if with_fingerprints else {}),
                **({"notes": strategy.notes} if strategy.notes else {}),
            }
            for strategy in dict.fromkeys(spec.strategy for spec in self.specs.values())
            if strategy.name in self.load_flags
        }
