"""Add up what a reply does, and when."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.solver import moves
from bench.solver.positions import Position
from reports.moves import Choice
from reports.stats.commands.replies import Departures, ScoreState

_RARE = 1e-4  # guesses in a game; rarer ones would only clutter a map


class DepartureTally:
    def __init__(self, pairs: int) -> None:
        self._pairs = pairs
        self._by_words: dict[str, float] = defaultdict(float)
        self._guesses = np.zeros((len(ScoreState), pairs + 1, pairs + 1, len(Choice)))

    def add(self, position: Position, move: moves.Kinds, by_score: NDArray[Any]) -> None:
        """`by_score` is the guesses in a game, for each number of the reply's matches."""
        left = sum(position)
        leads = 2 * np.arange(len(by_score)) - (self._pairs - left)
        standings = ScoreState.CLOSE + np.sign(leads) * (abs(leads) > 1)
        cell = left, position.half_seen, moves.choice_of(position, move)
        self._guesses[:, *cell] += np.bincount(standings, by_score, len(ScoreState))
        self._by_words[moves.in_words(position, move)] += float(by_score.sum())

    def add_pairs_taken(self, guesses: float) -> None:
        """Guesses that open with a remembered pair, in positions that are not known."""
        self._by_words[moves.AS_MEMORY] += guesses

    def departures(self) -> Departures:
        total = sum(self._by_words.values())
        commonest_first = sorted(self._by_words.items(), key=lambda item: -item[1])
        shares = {words: guesses / total for words, guesses in commonest_first if guesses}
        return Departures(shares, np.where(self._guesses < _RARE, 0, self._guesses))
