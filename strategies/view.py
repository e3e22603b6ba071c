"""All that a strategy may know, and the sets of cards that it answers with."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

Cards: TypeAlias = int
"""A set of positions: one bit each, row by row from bit 0."""

PASS: Cards = -(2**63)
"""Returned by `first` to turn two singles, which tells the opponent nothing new."""


def count(cards: Cards) -> int:
    """How many positions the set holds."""
    return cards.bit_count()


def lowest(cards: Cards) -> Cards:
    """The set of just the first position; empty if `cards` is."""
    return cards & -cards


class _NeverSeen(tuple[int, ...]):
    def __repr__(self) -> str:
        return "(-1, ...)"


class View(NamedTuple):
    """What the player to move knows. In `second`, the sets leave out the card that is face up.

    Attributes:
        table: Every face-down card.
        unseen: Cards that this player has not seen, or has forgotten.
        singles: Remembered cards that match no remembered card.
        pairs: Remembered cards that match at least one.
        match: In `second`, the remembered cards that match the face-up one.
        face_up: In `second`, the card just turned.
        face_up_was_unseen: In `second`, whether that card came from `unseen`.
        last_guess: The two positions of the previous guess, by any player.
        my_last_guess: The two positions of this player's previous guess.
        my_score: This player's matches so far.
        their_score: The most matches that another player has; 0 for a player alone.
        columns: The width of a row.
        can_pass: Whether a pass is legal: the guess began with two singles or more, and there
            is an opponent.
        opponent_passed: Whether the previous guess was a pass.
        coin: Uniform in [0, 1), new for each guess and the same in both of its calls.
        by_rank: Whether any two of a rank's four cards match.
        extra_turn: Whether a match keeps the turn.
        guesses: The guesses so far, by all players.
        seen_at: By position, when this player last saw the card: 2g for the first card of guess
            g and 2g + 1 for the second, counting from 0. It is -1 outside `singles` and `pairs`.
        players: How many are playing.
        scores: Each player's matches so far, in order of turn, starting with this player's.
    """

    table: Cards = 0
    unseen: Cards = 0
    singles: Cards = 0
    pairs: Cards = 0
    match: Cards = 0
    face_up: Cards = 0
    face_up_was_unseen: bool = False
    last_guess: Cards = 0
    my_last_guess: Cards = 0
    my_score: int = 0
    their_score: int = 0
    columns: int = 13
    can_pass: bool = False
    opponent_passed: bool = False
    coin: float = 0.0
    by_rank: bool = False
    extra_turn: bool = True
    guesses: int = 0
    seen_at: Sequence[int] = _NeverSeen([-1] * 256)
    players: int = 2
    scores: tuple[int, ...] = (0, 0)
