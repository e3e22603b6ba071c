"""Games as an onlooker sees them: who turned which cards, and what those showed."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwork.rules import MAX_PAIRS

MOST_ALIKE = 4
SEEN_GUESS = np.dtype(
    [
        ("seat", "u1"),
        ("turned", "i2", 2),  # MOST_ALIKE times the number of a card's kind, plus its copy's
        ("passed", "?"),
        ("is_ordered", "?"),  # a transcript does not say which card was turned first
    ],
    align=True,
)
MOST_GUESSES = 2_000_000
"""In all the games of one fit."""


class ImpossibleFlip(Exception):
    """No game has this flip after those before it."""


class SeenGame(NamedTuple):
    """Cards are numbered as they appear, so the names of their faces leave no trace."""

    name: Hashable
    """With the guesses, it tells a game from one that was read twice."""
    players: tuple[str, ...]
    """By seat."""
    cards: int
    places: NDArray[np.int16]
    """By card: its position, counted from 0."""
    guesses: NDArray[np.void]
    most_shown: int
    """The most cards that had been shown and lay face down at once."""

    def positions_turned(self) -> bytes:
        """The same for one game from any file, whether or not that has the order of its cards."""
        return np.sort(self.places[self.guesses["turned"]], axis=1).tobytes()

    def guesses_by(self, player: str) -> int:
        seats = [seat for seat, name in enumerate(self.players) if name == player]
        return int(np.isin(self.guesses["seat"], seats).sum())


class Onlooker:
    """Follows one game, a flip at a time."""

    def __init__(self) -> None:
        self.seats: dict[Any, int] = {}
        self.cards: dict[Hashable, int] = {}
        """By position."""
        self.taken: set[int] = set()
        self._kinds: dict[Hashable, int] = {}
        self._kind_at: dict[Hashable, Hashable] = {}
        self._copies: dict[int, int] = {}
        self._most_shown = 0
        self._face_up: tuple[int, int] | None = None
        self._guesses: list[tuple[int, tuple[int, int], bool, bool]] = []

    @property
    def is_cleared(self) -> bool:
        return len(self.taken) == len(self.cards)

    def see(
        self,
        mover: Hashable,
        position: Hashable,
        kind: Hashable,
        passed: bool = False,
        is_ordered: bool = True,
    ) -> None:
        """Cards match if their `kind` is equal."""
        seat = self.seats.setdefault(mover, len(self.seats))
        card = self._card(position, kind)
        if self._face_up is None:
            self._face_up = seat, card
            return
        first_seat, first = self._face_up
        if seat != first_seat:
            raise ImpossibleFlip(f"{mover} turns the second card of another player's guess")
        if card == first:
            raise ImpossibleFlip(f"position {position} is turned twice in one guess")
        if card // MOST_ALIKE == first // MOST_ALIKE:
            self.taken |= {first, card}
        self._guesses.append((seat, (first, card), passed, is_ordered))
        self._most_shown = max(self._most_shown, len(self.cards) - len(self.taken))
        self._face_up = None

    def _card(self, position: Hashable, kind: Hashable) -> int:
        if position not in self.cards:
            return self._new_card(position, kind)
        if self.cards[position] in self.taken:
            raise ImpossibleFlip(f"position {position} is turned, but its card has been matched")
        if (earlier := self._kind_at[position]) != kind:
            raise ImpossibleFlip(f"position {position} shows {kind}, but it showed {earlier}")
        return self.cards[position]

    def _new_card(self, position: Hashable, kind: Hashable) -> int:
        number = self._kinds.setdefault(kind, len(self._kinds))
        copies = self._copies.get(number, 0)
        if copies == MOST_ALIKE:
            raise ImpossibleFlip(f"{kind} is at more than {MOST_ALIKE} positions, the limit")
        if number == MAX_PAIRS or len(self.cards) == 2 * MAX_PAIRS:
            raise ImpossibleFlip(f"the table has more than {MAX_PAIRS} pairs, the limit")
        self._copies[number] = copies + 1
        self._kind_at[position] = kind
        self.cards[position] = MOST_ALIKE * number + copies
        return self.cards[position]

    @property
    def least_cards(self) -> int:
        """The smallest table on which all this could be seen."""
        return sum(copies + copies % 2 for copies in self._copies.values())

    def game(self, name: Hashable, players: Sequence[str], table: Sequence[Hashable]) -> SeenGame:
        """The whole guesses so far. `players` are in the order of `seats`.

        `table` has every position, in order.
        """
        places = np.zeros(MOST_ALIKE * len(self._kinds), np.int16)
        for place, position in enumerate(table):
            if position in self.cards:
                places[self.cards[position]] = place
        guesses = np.array(self._guesses, SEEN_GUESS)
        return SeenGame(name, tuple(players), len(table), places, guesses, self._most_shown)


class Move(NamedTuple):
    """A guess on a table whose positions count from 0. Cards match if their kinds are equal."""

    seat: int
    positions: Sequence[int]
    kinds: Sequence[Hashable]
    passed: bool = False
    is_ordered: bool = True


def seen_game(
    name: Hashable, seating: Sequence[str], cards: int, moves: Iterable[Move]
) -> SeenGame:
    onlooker = Onlooker()
    for seat, positions, kinds, passed, is_ordered in moves:
        onlooker.see(seat, positions[0], kinds[0])
        onlooker.see(seat, positions[1], kinds[1], passed, is_ordered)
    if onlooker.least_cards > cards:
        raise ImpossibleFlip(f"the game shows more kinds of card than {cards // 2} pairs can have")
    players = [seating[seat] for seat in onlooker.seats]
    return onlooker.game(name, players, range(cards))
