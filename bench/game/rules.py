"""The rules in force, and all that follows from them."""

from dataclasses import dataclass

from bench.errors import InputError
from bench.game.limits import refuse_range_of_pairs, whole_number
from groundwork.command_lines import Flags
from groundwork.labels import STANDARD, rules_label
from groundwork.messages import Option
from groundwork.rules import COLUMNS, MAX_COLUMNS, MAX_PAIRS, MAX_PLAYERS, PLAYERS, Setup


@dataclass(frozen=True)
class Rules:
    pairs: int = 26
    match: str = "colour"
    extra_turn: bool = True
    players: int = PLAYERS
    columns: int = COLUMNS

    def __post_init__(self) -> None:
        refuse_range_of_pairs(self.pairs)
        object.__setattr__(self, "pairs", whole_number("pairs", self.pairs, 1, MAX_PAIRS))
        players = whole_number("players", self.players, 1, MAX_PLAYERS)
        object.__setattr__(self, "players", players)
        columns = whole_number("columns", self.columns, 1, MAX_COLUMNS)
        object.__setattr__(self, "columns", columns)
        try:
            label = rules_label(self.match, self.extra_turn)
        except ValueError as error:
            raise InputError(str(error)) from None
        object.__setattr__(self, "match", "rank" if "rank" in label else "colour")
        object.__setattr__(self, "extra_turn", bool(self.extra_turn))
        if self.by_rank and self.pairs % 2:
            raise InputError(
                Option("match", "rank")
                + " deals four cards of each rank, so "
                + Option("pairs")
                + f" must be even, not {self.pairs}. Try "
                + Option("pairs", self.pairs + 1)
                + "."
            )

    @classmethod
    def of(cls, setup: Setup) -> "Rules":
        variants = setup.rules.split("+")
        match = "rank" if "rank" in variants else "colour"
        return cls(
            setup.pairs, match, "no-extra-turn" not in variants, setup.players, setup.columns
        )

    def for_two_players(self, command: str) -> "Rules":
        """These rules, if a command that needs two players can use them."""
        if self.players != 2:
            raise InputError(
                f"{command} needs two players. Leave out "
                + Option("players")
                + f", or compare strategies with `bench run --players {self.players}`."
            )
        return self

    @property
    def by_rank(self) -> bool:
        return self.match == "rank"

    @property
    def allows_passes(self) -> bool:
        return self.players > 1

    @property
    def alike(self) -> int:
        """How many cards match one another."""
        return 4 if self.by_rank else 2

    @property
    def cards(self) -> int:
        return 2 * self.pairs

    @property
    def guess_limit(self) -> int:
        return self.setup.guess_limit

    @property
    def label(self) -> str:
        return rules_label(self.match, self.extra_turn)

    @property
    def identity(self) -> str:
        """The rules' part in a game's identity. It must never change."""
        if not self.setup.is_classic:
            return f"{self.pairs} {self.label} {self.players} players {self.columns} columns"
        return str(self.pairs) if self.label == STANDARD else f"{self.pairs} {self.label}"

    @property
    def setup(self) -> Setup:
        return Setup(self.pairs, self.label, self.players, self.columns)

    @property
    def flags(self) -> Flags:
        return self.setup.flags
