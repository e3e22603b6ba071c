"""The rules in force, and all that follows from them."""

from dataclasses import dataclass

from bench.game.limits import MAX_PAIRS, whole_number


@dataclass(frozen=True)
class Rules:
    pairs: int = 26
    columns = 13

    def __post_init__(self) -> None:
        object.__setattr__(self, "pairs", whole_number("--pairs", self.pairs, 1, MAX_PAIRS))

    @property
    def cards(self) -> int:
        return 2 * self.pairs

    @property
    def guess_limit(self) -> int:
        """A game that is not over after this many guesses is a fault."""
        return 1000 + 20 * self.pairs**2

    @property
    def identity(self) -> str:
        """The rules' part in a game's identity. It must never change."""
        return str(self.pairs)
