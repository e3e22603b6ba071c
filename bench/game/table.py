"""The cards on the table, and the rules of turning them: the guess, the turn and the end."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from groundwork.rules import Rules

if TYPE_CHECKING:
    from reports.rows import GameResult

RANKS = "A23456789TJQK"


class Card(NamedTuple):
    """A face, and a number that it shares with the cards that match it."""

    face: str
    pair: int


class Guess(NamedTuple):
    """Two positions, turned by the player in `seat`. Player 1 is in seat 0."""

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


class CardTable:
    """A game in progress, which its caller moves on a card at a time."""

    def __init__(self, cards: Sequence[Card], rules: Rules) -> None:
        self.rules = rules
        self.cards = list(cards)
        """The layout, row by row. It keeps the taken cards too."""
        self.face_down = set(range(len(cards)))
        self.face_up: int | None = None
        """The first card of a guess, until the second is turned."""
        self.seat = 0
        """Whose turn it is."""
        self.scores = [0] * rules.players
        self.longest_streaks = [0] * rules.players
        self.guesses: list[Guess] = []
        self._streak = 0
        self._passes_in_a_row = 0

    def is_pair(self, first: int, second: int) -> bool:
        return self.cards[first].pair == self.cards[second].pair

    def turn(self, position: int, *, passing: bool = False) -> Guess | None:
        """Turn one card. The second of a guess ends it, and returns its record."""
        if self.over or position not in self.face_down:
            raise ValueError("Only a face-down card can be turned, and only until the game ends.")
        self.face_down.remove(position)
        if self.face_up is None:
            self.face_up = position
            return None
        matched = self.is_pair(self.face_up, position)
        guess = Guess(self.seat, self.face_up, position, matched, passing)
        self._end_guess(guess)
        return guess

    def _end_guess(self, guess: Guess) -> None:
        """Score a guess, and settle whose turn it is.

        A match leaves the table and may keep the turn. A miss is turned back, and ends it.
        """
        self.guesses.append(guess)
        self.face_up = None
        self._passes_in_a_row = self._passes_in_a_row + 1 if guess.passed else 0
        if guess.matched:
            self.scores[self.seat] += 1
            self._streak += 1
            self.longest_streaks[self.seat] = max(self.longest_streaks[self.seat], self._streak)
        else:
            self.face_down |= {guess.first, guess.second}
        if not self.rules.keeps_turn(guess.matched):
            self.seat = (self.seat + 1) % len(self.scores)
            self._streak = 0

    def guess(self, first: int, second: int, *, passed: bool = False) -> Guess:
        """Turn both cards of a guess."""
        if self.face_up is not None or first == second or second not in self.face_down:
            raise ValueError("A guess turns two different cards, with none face up before.")
        self.turn(first)
        self.turn(second, passing=passed)
        return self.guesses[-1]

    def result(self) -> "GameResult":
        # They import numpy, which the games that people play do without.
        from reports.columns import GUESSES, LONGEST_STREAK, MATCHES, STALEMATE
        from reports.rows import GameResult

        return GameResult.of(
            {
                MATCHES: self.scores,
                GUESSES: len(self.guesses),
                LONGEST_STREAK: self.longest_streaks,
                STALEMATE: self.stalemate,
            }
        )

    @property
    def stalemate(self) -> bool:
        """Whether every player has passed, one after the other."""
        return self._passes_in_a_row == len(self.scores)

    @property
    def over(self) -> bool:
        return not self.face_down or self.stalemate

    @property
    def leader(self) -> int | None:
        """The seat with the most matches, or None where the top is shared."""
        most = max(self.scores)
        return self.scores.index(most) if self.scores.count(most) == 1 else None
