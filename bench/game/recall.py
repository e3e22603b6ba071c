"""What one player of the reference engine remembers."""

from bench.game.chance import Chance, lifetime_bounds
from bench.game.table import Guess
from groundwork.rules import Rules
from strategies import Spec


class Recall:
    """The positions that a player remembers.

    Forgetting each card with a fixed chance after every guess is the same as giving it a
    geometric lifetime when it is seen, and that takes two draws a guess, not one for each card.
    """

    def __init__(self, spec: Spec, seat: int, rules: Rules, chance: Chance) -> None:
        self.positions: list[int] = []  # oldest first
        self._capacity = spec.capacity
        self._seat = seat
        self._chance = chance
        self._bounds = lifetime_bounds(spec.forget, rules.guess_limit) if spec.forget else None
        self._lost_after: dict[int, int] = {}
        self._cards = rules.cards
        self._seen_at: dict[int, int] = {}

    def seen_at(self, without: int | None = None) -> tuple[int, ...]:
        times = [-1] * self._cards
        for position in self.positions:
            if position != without:
                times[position] = self._seen_at[position]
        return tuple(times)

    def watch(self, guess: Guess, number: int) -> None:
        """Take in guess `number`, by any player."""
        turned = (guess.first, guess.second)
        self._seen_at |= {guess.first: 2 * number, guess.second: 2 * number + 1}
        kept = [position for position in self.positions if position not in turned]
        if not guess.matched:
            kept += turned
        if self._capacity is not None:
            kept = kept[max(0, len(kept) - self._capacity) :]
        if self._bounds is not None:
            for card, position in enumerate(turned):
                lifetime = self._chance.lifetime(self._seat, number, card, self._bounds)
                self._lost_after[position] = number + lifetime
            kept = [position for position in kept if self._lost_after[position] > number]
        self.positions = kept
