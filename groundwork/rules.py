"""What games must share to be counted together, and how files and reports name it."""

from typing import NamedTuple

from groundwork.command_lines import Flags, rules_flags
from groundwork.labels import STANDARD
from groundwork.wording import counted

PAIRS = 26
PLAYERS = 2
COLUMNS = 13
"""The defaults."""
MAX_PAIRS = 128
MAX_PLAYERS = 6
MAX_COLUMNS = 2 * MAX_PAIRS


class Setup(NamedTuple):
    """The cards, the rules' label, the number of seats and the width of a row."""

    pairs: int = PAIRS
    rules: str = STANDARD
    players: int = PLAYERS
    columns: int = COLUMNS

    @property
    def is_classic(self) -> bool:
        """Whether it is two players on 13 columns, whose identities and files name neither."""
        return self.players == PLAYERS and self.columns == COLUMNS

    @property
    def format(self) -> int:
        """The number of the format that stores its games: the oldest that can."""
        if not self.is_classic:
            return 3
        return 1 if self.rules == STANDARD else 2

    @property
    def guess_limit(self) -> int:
        """A game that is not over after this many guesses is a fault."""
        return 1000 + 20 * self.pairs**2

    @property
    def flags(self) -> Flags:
        """The flags that choose it. A default needs none."""
        return {
            "players": None if self.players == PLAYERS else self.players,
            "pairs": None if self.pairs == PAIRS else self.pairs,
            "columns": None if self.columns == COLUMNS else self.columns,
            **rules_flags(self.rules),
        }

    @property
    def in_words(self) -> str:
        players = "" if self.players == PLAYERS else f"{counted(self.players, 'player')}, "
        grid = "" if self.columns == COLUMNS else f" in {counted(self.columns, 'column')}"
        return f"{players}{counted(self.pairs, 'pair')} of cards{grid}, {self.rules} rules"

    @property
    def seats_and_grid(self) -> dict[str, int]:
        """The keys that all JSON has."""
        return {"players": self.players, "columns": self.columns}

    @property
    def further_columns(self) -> dict[str, int]:
        """The same for a saved table, which has them only where they are not the defaults."""
        return {} if self.is_classic else self.seats_and_grid
