"""Dynamic programs for the best of the 0-, 1- and 2-moves, under perfect recall.

A position has `n` pairs on the table, `k` singles and no remembered pair. Values are the mover's,
against a best reply, so a miss negates the value of the position that it leaves.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 1e-12
Values = Any  # a number, or an array with one number for each lead
Successor = Callable[[int, int], Values]


def _best_turning_move(
    n: int, k: int, after_match: Successor, after_miss: Successor, after_gift: Successor
) -> tuple[Values, Values]:
    """The better of the 1-move and the 2-move, and its value.

    A gift is a second card that matches a single: the opponent takes that pair and goes on.
    """
    unseen = 2 * n - k
    strangers = 2 * (n - k)
    one = two = k / unseen * after_match(n - 1, k - 1) if k else 0.0
    if strangers:
        one = one + strangers / unseen * after_miss(n, k + 1)
        outcomes = after_match(n - 1, k) + k * after_gift(n - 1, k)
        if strangers > 2:
            outcomes = outcomes + (strangers - 2) * after_miss(n, k + 2)
        two = two + strangers / unseen * outcomes / (unseen - 1)
    one_is_better = (k >= 1) & (one > two + TOLERANCE)
    return np.where(one_is_better, 1, 2), np.where(one_is_better, one, two)


def margin_moves(pairs: int) -> NDArray[np.int8]:
    """`moves[n, k]`: the move with the best expected margin."""
    moves = np.full((pairs + 1, pairs + 1), 2, np.int8)
    margin = np.zeros(moves.shape)
    for n in range(1, pairs + 1):
        for k in range(n, -1, -1):
            moves[n, k], margin[n, k] = _best_turning_move(
                n,
                k,
                after_match=lambda n, k: 1 + margin[n, k],
                after_miss=lambda n, k: -margin[n, k],
                after_gift=lambda n, k: -1 - margin[n, k],
            )
            # The opponent would pass back, so a pass is worth nothing.
            if k >= 2 and margin[n, k] < -TOLERANCE:
                moves[n, k] = 0
                margin[n, k] = 0.0
    return moves


def winning_moves(pairs: int) -> NDArray[np.int8]:
    """`moves[n, k, opponent_passed, pairs + lead]`: the move for the best P(win) - P(loss)."""
    outcome = np.sign(np.arange(-pairs, pairs + 1)).astype(float)
    moves = np.full((pairs + 1, pairs + 1, 2, len(outcome)), 2, np.int8)
    value = {(0, 0): outcome}

    def after_match(n: int, k: int) -> Values:
        return np.append(value[n, k][1:], 1.0)

    for n in range(1, pairs + 1):
        for k in range(n, -1, -1):
            move, turning = _best_turning_move(
                n,
                k,
                after_match=after_match,
                after_miss=lambda n, k: -value[n, k][::-1],
                after_gift=lambda n, k: -after_match(n, k)[::-1],
            )
            moves[n, k] = move
            value[n, k] = turning
            if k >= 2:
                # After a pass the opponent either ends the game as it stands or plays on.
                passing = np.minimum(outcome, -turning[::-1])
                moves[n, k, 0, passing > turning + TOLERANCE] = 0
                moves[n, k, 1, outcome > turning + TOLERANCE] = 0
                value[n, k] = np.maximum(turning, passing)
    return moves
