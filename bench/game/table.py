"""A game of Memory, with real cards: the table, the guess, the turn and the end."""

from collections.abc import Sequence
from typing import NamedTuple

from bench.game.rules import Rules

RANKS = "A23456789TJQK"


class Card(NamedTuple):
    """Two cards match when they have the same `pair`. By rank, four have."""

    face: str
    pair: int


class Guess(NamedTuple):
    """Two positions turned by the player in `seat`: 0 for Player 1, 1 for Player 2."""

    seat: int
    first: int
    second: int
    matched: bool
    passed: bool


def deck(rules: Rules) -> list[Card]:
    """Part or all of the 52 cards, partners side by side; numbered cards past 26 pairs."""
    if rules.pairs > 26:
        faces = [f"{1 + at // rules.alike}{'abcd'[at % rules.alike]}" for at in range(rules.cards)]
    else:
        faces = [rank + suit for rank in RANKS for suit in "DHSC"][: rules.cards]
    return [Card(face, index // rules.alike) for index, face in enumerate(faces)]


class Table:
    """A game in progress. `cards` is the layout, row by row, and keeps the taken cards too."""

    def __init__(self, cards: Sequence[Card], extra_turn: bool = True) -> None:
        self.cards = list(cards)
        self._extra_turn = extra_turn
        self.face_down = set(range(len(cards)))
        self.seat = 0
        self.scores = [0, 0]
        self.longest_streaks = [0, 0]
        self.guesses: list[Guess] = []
        self._streak = 0

    def is_pair(self, first: int, second: int) -> bool:
        return self.cards[first].pair == self.cards[second].pair

    def guess(self, first: int, second: int, *, passed: bool = False) -> Guess:
        """Turn two cards. A match leaves the table and may keep the turn; a miss ends the turn."""
        if first == second or not {first, second} <= self.face_down:
            raise ValueError("A guess turns two different cards that are on the table.")
        guess = Guess(self.seat, first, second, self.is_pair(first, second), passed)
        self.guesses.append(guess)
        if guess.matched:
            self.face_down -= {first, second}
            self.scores[self.seat] += 1
            self._streak += 1
            self.longest_streaks[self.seat] = max(self.longest_streaks[self.seat], self._streak)
        if not (guess.matched and self._extra_turn):
            self.seat = 1 - self.seat
            self._streak = 0
        return guess

    @property
    def stalemate(self) -> bool:
        return len(self.guesses) >= 2 and self.guesses[-1].passed and self.guesses[-2].passed

    @property
    def over(self) -> bool:
        return not self.face_down or self.stalemate

    @property
    def leader(self) -> int | None:
        """The seat with the most matches, or None when they are level."""
        return None if self.scores[0] == self.scores[1] else self.scores.index(max(self.scores))
