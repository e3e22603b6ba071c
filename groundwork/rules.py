"""The rules of a table, and all that follows from them."""

import enum
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

from groundwork.command_lines import Flags
from groundwork.labels import Seating
from groundwork.messages import Option
from groundwork.wording import counted, listed

MAX_PAIRS = 128
MAX_PLAYERS = 6
MAX_COLUMNS = 2 * MAX_PAIRS
LIMITS = {"pairs": MAX_PAIRS, "players": MAX_PLAYERS, "columns": MAX_COLUMNS}
STANDARD = "standard"


class Tool(enum.Flag):
    """What states the rules for itself. The reference engine knows them all."""

    KERNEL = enum.auto()
    ONE_GAME_KERNEL = enum.auto()
    SOLVER = enum.auto()
    TRANSCRIPT_READER = enum.auto()


class Variant(NamedTuple):
    """A departure from the standard rules.

    Attributes:
        label: In identities and files. It must never change.
        option: What chooses it.
        usual: The value of that option under the standard rules.
        help: For the option.
        known_to: Any other tool refuses it.
    """

    label: str
    option: Option
    usual: str | bool
    help: str
    known_to: Tool

    def is_chosen_by(self, value: object) -> bool:
        """Raises ValueError for a value that the option cannot have."""
        given = value.lower().replace("color", "colour") if isinstance(value, str) else value
        if given not in (self.usual, self.option.value):
            choices = f"{self.usual} or {self.option.value}"
            raise ValueError(Option(self.option.keyword) + f" must be {choices}, not {value!r}.")
        return given != self.usual


BY_RANK = Variant(
    "rank",
    Option("match", "rank"),
    usual="colour",
    help="colour, or rank: any two of a rank match.",
    known_to=Tool.KERNEL | Tool.ONE_GAME_KERNEL | Tool.TRANSCRIPT_READER,
)
NO_EXTRA_TURN = Variant(
    "no-extra-turn",
    Option("extra_turn", False),
    usual=True,
    help="The turn passes after a match too.",
    known_to=Tool.KERNEL | Tool.ONE_GAME_KERNEL | Tool.SOLVER | Tool.TRANSCRIPT_READER,
)
VARIANTS = BY_RANK, NO_EXTRA_TURN
"""In the order in which a label names them. A new one goes last."""


class VariantKeywords(TypedDict, total=False):
    """For type checkers. Every function that takes these takes the options of all the VARIANTS."""

    match: str
    extra_turn: bool


def _label_of(variants: list[Variant]) -> str:
    return "+".join(variant.label for variant in variants) or STANDARD


def _every_combination() -> dict[str, tuple[Variant, ...]]:
    combinations = (
        variants
        for size in range(len(VARIANTS) + 1)
        for variants in itertools.combinations(VARIANTS, size)
    )
    return {_label_of(list(variants)): variants for variants in combinations}


_COMBINATIONS = _every_combination()
LABELS = tuple(_COMBINATIONS)


def label_chosen_by(keywords: Mapping[str, object]) -> str:
    """Raises ValueError for a value that its option cannot have."""
    if unknown := keywords.keys() - {variant.option.keyword for variant in VARIANTS}:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    chosen = [
        variant
        for variant in VARIANTS
        if variant.is_chosen_by(keywords.get(variant.option.keyword, variant.usual))
    ]
    return _label_of(chosen)


class Rules(NamedTuple):
    """The cards, the variants in force, the number of seats and the width of a row.

    Games can be counted together only if they share these.
    """

    pairs: int = 26
    label: str = STANDARD
    players: int = 2
    columns: int = 13

    @property
    def variants(self) -> tuple[Variant, ...]:
        return _COMBINATIONS[self.label]

    def unknown_to(self, tool: Tool) -> str:
        """The variants that it does not know, in words; or nothing."""
        unknown = [variant.label for variant in self.variants if tool not in variant.known_to]
        return f"the rule {listed(unknown)}" if unknown else ""

    @property
    def by_rank(self) -> bool:
        return BY_RANK in self.variants

    @property
    def extra_turn(self) -> bool:
        return NO_EXTRA_TURN not in self.variants

    def keeps_turn(self, matched: bool) -> bool:
        """Whether whoever has made a guess makes the next one too."""
        return matched and self.extra_turn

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
        """A game that is not over after this many guesses is a fault."""
        return 1000 + 20 * self.pairs**2

    @property
    def is_classic(self) -> bool:
        """Whether it is two players on 13 columns, whose identities and files name neither."""
        return self.players == USUAL.players and self.columns == USUAL.columns

    @property
    def identity(self) -> str:
        """The rules' part in a game's identity. It must never change."""
        if not self.is_classic:
            return f"{self.pairs} {self.label} {self.players} players {self.columns} columns"
        return str(self.pairs) if self.label == STANDARD else f"{self.pairs} {self.label}"

    @property
    def flags(self) -> Flags:
        """Those that choose it. A default needs none."""
        sizes = {
            name: getattr(self, name)
            for name in ("players", "pairs", "columns")
            if getattr(self, name) != getattr(USUAL, name)
        }
        return sizes | {variant.option.keyword: variant.option.value for variant in self.variants}

    @property
    def in_words(self) -> str:
        players = "" if self.players == USUAL.players else f"{counted(self.players, 'player')}, "
        grid = "" if self.columns == USUAL.columns else f" in {counted(self.columns, 'column')}"
        return f"{players}{counted(self.pairs, 'pair')} of cards{grid}, {self.label} rules"

    @property
    def figures(self) -> dict[str, int | str]:
        """As JSON and rows name it."""
        return {"pairs": self.pairs, "rules": self.label, **self.seats_and_grid}

    @property
    def seats_and_grid(self) -> dict[str, int]:
        return {"players": self.players, "columns": self.columns}

    @property
    def further_columns(self) -> dict[str, int]:
        """A saved table has the seats and the grid only where they are not the usual ones."""
        return {} if self.is_classic else self.seats_and_grid


USUAL = Rules()


def flags_of(tables: Sequence[Rules]) -> Flags:
    """For tables that differ only in size, smallest first: the shortest range that has them all."""
    first, last = tables[0].pairs, tables[-1].pairs
    if not (step := math.gcd(*(table.pairs - first for table in tables))):
        return tables[0].flags
    return {**tables[0].flags, "pairs": f"{first}..{last}" + (f"..{step}" if step > 1 else "")}


class Matchup(NamedTuple):
    """What batches, tallies and checkpoints are kept by: the table, and who sits where."""

    rules: Rules
    seating: Seating


def variant_options() -> list[Option]:
    """For a message that names them all."""
    return [
        variant.option if isinstance(variant.usual, bool) else Option(variant.option.keyword)
        for variant in VARIANTS
    ]
