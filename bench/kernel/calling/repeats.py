"""Find out whether a strategy's games repeat, by playing a few of them twice."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from bench.errors import UnrepeatableError
from bench.kernel.seats import Seat, labels_of
from strategies import Strategy

GAMES_FOR_A_KEPT_ONE = 128


class KeptGame(NamedTuple):
    """A game that has kept what Python answered in it."""

    seats: Sequence[Seat]
    game: int
    answers: list[tuple[int, int]]
    """The seat and the offer of each."""


class RepeatCheck:
    """Holds each batch's kept games against a second playing."""

    def __init__(self, play_again: Callable[[KeptGame], KeptGame | None]) -> None:
        """`play_again` gives None if the run has been stopped."""
        self._play_again = play_again
        self._earliest: dict[tuple[Strategy, ...], KeptGame] = {}

    def check(self, kept_games: list[KeptGame]) -> None:
        """Raises UnrepeatableError about the first player to answer differently."""
        for kept in kept_games:
            self._compare(kept)
        for kept in kept_games[:1]:
            # The very first game of all shows a change that came between two batches.
            strategies = tuple(seat.spec.strategy for seat in kept.seats)
            earliest = self._earliest.setdefault(strategies, kept)
            if earliest is not kept:
                self._compare(earliest)

    def _compare(self, kept: KeptGame) -> None:
        again = self._play_again(kept)
        seating = labels_of(kept.seats)
        for answer, second_answer in zip(
            kept.answers, again.answers if again else (), strict=False
        ):
            if answer != second_answer:
                seat, _ = answer
                raise UnrepeatableError.of([seating[seat]], seating, kept.game)
