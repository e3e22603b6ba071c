"""The two strategies that look up the best of three moves.

A 0-move passes. A 1-move and a 2-move turn an unseen card and take its partner if it is
remembered; failing that a 1-move turns a single, and a 2-move another unseen card.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from strategies.strategy import Strategy
from strategies.view import PASS, Cards, View, count

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Moves = NDArray[np.int8]


@functools.cache
def _margin_lookup(pairs: int) -> Moves:
    from strategies.builtin.move_tables import (
        margin_moves,  # numpy loads only when a table is built
    )

    return margin_moves(pairs)


@functools.cache
def _winning_lookup(pairs: int) -> Moves:
    from strategies.builtin.move_tables import winning_moves

    return winning_moves(pairs)


def _margin_move(view: View, moves: Moves) -> object:
    return moves[count(view.table | view.face_up) // 2, count(view.singles)]


def _winning_move(view: View, moves: Moves) -> object:
    pairs = len(moves) - 1
    return moves[
        count(view.table | view.face_up) // 2,
        count(view.singles),
        int(view.opponent_passed),
        pairs + view.my_score - view.their_score,
    ]


def margin_first(view: View, moves: Moves) -> Cards:
    return view.pairs or (PASS if _margin_move(view, moves) == 0 else view.unseen)


def margin_second(view: View, moves: Moves) -> Cards:
    return view.match or (view.singles if _margin_move(view, moves) == 1 else view.unseen)


def winning_first(view: View, moves: Moves) -> Cards:
    return view.pairs or (PASS if _winning_move(view, moves) == 0 else view.unseen)


def winning_second(view: View, moves: Moves) -> Cards:
    return view.match or (view.singles if _winning_move(view, moves) == 1 else view.unseen)


ZWICK_PATERSON = Strategy(
    "zwick-paterson",
    margin_first,
    margin_second,
    lookup=_margin_lookup,
    rules="standard",
    players=2,
    description="Takes remembered pairs; else passes, or turns one or two unseen cards, "
    "for the best expected margin (Zwick and Paterson, 1993).",
)
OPTIMAL = Strategy(
    "optimal",
    winning_first,
    winning_second,
    lookup=_winning_lookup,
    rules="standard",
    players=2,
    description="Takes remembered pairs; else passes, or turns one or two unseen cards, "
    "whichever gives the best chance of winning at the present score.",
)
