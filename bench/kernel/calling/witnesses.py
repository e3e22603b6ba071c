"""Find out whether a strategy's games repeat, by playing a few of them twice."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bench.errors import UnrepeatableError
from bench.kernel.seats import Seat, labels_of
from strategies import Strategy

GAMES_FOR_A_WITNESS = 128


class Witness(NamedTuple):
    """A game that has kept what Python answered in it."""

    seats: Sequence[Seat]
    game: int
    answers: list[tuple[int, int]]
    """The seat and the offer of each."""


class Witnesses:
    """Holds each batch's witnesses against a second playing."""

    def __init__(self, play_again: Callable[[Witness], Witness | None]) -> None:
        """`play_again` gives None if the run has been stopped."""
        self._play_again = play_again
        self._earliest: dict[tuple[Strategy, ...], Witness] = {}

    def check(self, witnesses: list[Witness]) -> None:
        """Raises UnrepeatableError about the first player to answer differently."""
        for witness in witnesses:
            self._compare(witness)
        for witness in witnesses[:1]:
            # The very first game of all shows a change that came between two batches.
            strategies = tuple(seat.spec.strategy for seat in witness.seats)
            earliest = self._earliest.setdefault(strategies, witness)
            if earliest is not witness:
                self._compare(earliest)

    def _compare(self, witness: Witness) -> None:
        again = self._play_again(witness)
        seating = labels_of(witness.seats)
        for answer, second_answer in zip(
            witness.answers, again.answers if again else (), strict=False
        ):
            if answer != second_answer:
                seat, _ = answer
                raise UnrepeatableError.of([seating[seat]], seating, witness.game)
