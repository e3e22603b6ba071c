"""Sums over games, from which means and their intervals follow. They add, as tallies do."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reports.stats.inference import Estimate, t_95


@dataclass(frozen=True, eq=False)
class Moments:
    """Some counts that each seat has in each game.

    Attributes:
        sums: [seat, count]
        products: [seat, seat, count]. The seats of one game are not independent.
    """

    games: int
    sums: NDArray[np.int64]
    products: NDArray[np.int64]

    @classmethod
    def of(cls, counts: NDArray[np.int64]) -> Moments:
        """`counts` is [game, seat, count]."""
        return cls(len(counts), counts.sum(axis=0), np.einsum("gac,gbc->abc", counts, counts))

    def __add__(self, other: Moments) -> Moments:
        games = self.games + other.games
        return Moments(games, self.sums + other.sums, self.products + other.products)


class Weighted(NamedTuple):
    """The games of one seating, and what each of its seats weighs."""

    moments: Moments
    weights: Sequence[float]


def means(
    parts: Iterable[Weighted], lowest: float, highest: float, unseen: float = 3
) -> list[Estimate]:
    """For each count, the mean over all the games of its weighted sum over the seats.

    The 95% interval is Student's, widened by `unseen` / games: something that adds so much may
    well not show at all. One game tells no more than `lowest` and `highest` do.
    """
    parts = list(parts)
    games = sum(moments.games for moments, _ in parts)
    sums = np.sum([np.dot(weights, moments.sums) for moments, weights in parts], axis=0)
    squares = np.sum(
        [np.einsum("a,b,abc->c", weights, weights, moments.products) for moments, weights in parts],
        axis=0,
    )
    values = sums / games
    radii = np.full(len(values), np.inf)
    if games > 1:
        variances = np.maximum(squares - sums * values, 0) / (games - 1)
        radii = t_95(games - 1) * np.sqrt(variances / games) + unseen / games
    return [
        Estimate(value, max(value - radius, lowest), min(value + radius, highest))
        for value, radius in zip(values.tolist(), radii.tolist(), strict=True)
    ]
