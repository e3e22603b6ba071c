"""Lay out one player's games as the steps that the likelihood follows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bench.fitting.likelihood import STEP, Records
from reports.flips import MOST_ALIKE, SeenGame

Ranks = NDArray[np.intp]
_STEPS_IN_A_PIECE = 2048


def steps_of(player: str, games: Sequence[SeenGame]) -> list[Records]:
    """In pieces of whole games. A player who has two seats follows the game from each."""
    pieces = []
    piece: list[Records] = []
    length = 0
    for game, order in zip(games, _tidy_orders(games), strict=True):
        for seat in (seat for seat, name in enumerate(game.players) if name == player):
            piece.append(_from_seat(game, seat, order))
            length += len(game.guesses)
        if length >= _STEPS_IN_A_PIECE:
            pieces.append(np.concatenate(piece, dtype=STEP))
            piece = []
            length = 0
    return [*pieces, np.concatenate(piece, dtype=STEP)] if piece else pieces


def _from_seat(game: SeenGame, seat: int, order: Ranks) -> Records:
    guesses = game.guesses
    kinds = guesses["turned"] // MOST_ALIKE
    matched = kinds[:, 0] == kinds[:, 1]
    steps = np.zeros(len(guesses), STEP)
    steps["cards"] = game.cards - 2 * (matched.cumsum() - matched)
    steps["turned"] = guesses["turned"]
    steps["places"] = order[game.places[guesses["turned"]]]
    steps["starts_a_game"][0] = True
    steps["is_choice"] = (guesses["seat"] == seat) & ~guesses["passed"]
    steps["is_ordered"] = guesses["is_ordered"]
    return steps


def _tidy_orders(games: Sequence[SeenGame]) -> list[Ranks]:
    """For each game, the rank of each place in the order in which new cards tend to be turned.

    That is the order of the positions, unless the other games at that table foretell a better.
    """
    discoveries = [_discoveries(game) for game in games]
    totals: dict[int, Ranks] = {}
    for places in discoveries:
        totals[len(places)] = totals.get(len(places), 0) + places.argsort()
    plain = [np.arange(len(places)) for places in discoveries]
    others = [totals[len(places)] - places.argsort() for places in discoveries]
    learned = [times.argsort(kind="stable").argsort() for times in others]
    return max(plain, learned, key=lambda orders: sum(map(_foretold, orders, discoveries)))


def _discoveries(game: SeenGame) -> Ranks:
    """Every place, in the order in which they were first turned."""
    turned = game.places[game.guesses["turned"]].ravel().tolist()
    return np.array(list(dict.fromkeys([*turned, *range(game.cards)])))


def _foretold(order: Ranks, discoveries: Ranks) -> int:
    """How many new cards were the first in the order, of those that were left."""
    ranks = order[discoveries][::-1]
    return int(np.count_nonzero(ranks == np.minimum.accumulate(ranks)))
