"""What a player can do in a position."""

import enum


class Move(enum.IntEnum):
    """The moves of a player who takes every pair and match that it remembers.

    The value is the number of unseen cards that a miss shows.
    """

    PASS = 0
    SINGLE = 1
    """An unseen card; then its match if that is remembered, or else a single."""
    UNSEEN = 2
    """An unseen card; then its match if that is remembered, or else another unseen card."""

    @property
    def word(self) -> str:
        return self.name.lower()

    @property
    def singles_needed(self) -> int:
        return 2 - self

    @property
    def choice(self) -> "Choice":
        return (Choice.PASS, Choice.UNSEEN_THEN_KNOWN, Choice.TWO_UNSEEN)[self]


class Choice(enum.IntEnum):
    """What the mover does in a guess."""

    TWO_UNSEEN = 0
    UNSEEN_THEN_KNOWN = 1
    PASS = 2
    KNOWN_FIRST = 3
    LEAVES_A_MATCH = 4
    TAKES_A_MATCH = 5
    """One that it remembers. Every sound strategy does, so this tells nothing of it."""
