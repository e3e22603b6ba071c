"""What a player can do in a position."""

import enum


class Choice(enum.IntEnum):
    """What the mover does in a guess."""

    TWO_UNSEEN = 0
    UNSEEN_THEN_KNOWN = 1
    PASS = 2
    KNOWN_FIRST = 3
    LEAVES_A_MATCH = 4
    TAKES_A_MATCH = 5
    """One that it remembers. Every sound strategy does, so this tells nothing of it."""
