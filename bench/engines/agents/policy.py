"""A Policy as an Agent: with one row, for the games that the reference engine plays."""

import reprlib

import numpy as np
from numpy.typing import NDArray

from strategies import Agent, Policy
from strategies.agents import REMEMBERED


class WrongAnswer(Exception):
    """What a Policy did, as the end of a sentence."""


def checked_positions(answer: object, rows: int) -> NDArray[np.int64]:
    try:
        positions = np.asarray(answer)
    except (TypeError, ValueError, RuntimeError):  # as a tensor on a GPU does
        raise WrongAnswer(
            f"returned {reprlib.repr(answer)}, of which numpy makes no array"
        ) from None
    if positions.shape != (rows,) or positions.dtype.kind not in "iu":
        raise WrongAnswer(
            f"returned an array of {positions.dtype} with the shape {positions.shape}, and not a "
            f"whole number for each of its {rows} rows"
        )
    return positions.astype(np.int64, copy=False)


class PolicyAgent(Agent):
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def game(
        self, pairs: int, columns: int, players: int, seat: int, rules: str, seed: int
    ) -> None:
        self._observation = np.zeros((1, 2 * pairs), np.uint8)
        self._on_the_table = np.ones((1, 2 * pairs), np.int8)
        self._is_new = True
        self._position = 0

    def shown(self, seat: int, position: int, kind: int, face: str) -> None:
        self._observation[0, position] = 1 + kind

    def taken(self, seat: int, first: int, second: int) -> None:
        self._on_the_table[0, [first, second]] = 0
        if self._policy.observe == REMEMBERED:
            self._observation *= self._on_the_table.view(np.uint8)

    def pick(self, card: int, may_pass: bool) -> int:
        mask = self._on_the_table.copy()
        if card == 2:
            mask[0, self._position] = 0
        answer = self._policy.act(self._observation.copy(), mask, np.array([self._is_new]))
        self._position = int(checked_positions(answer, 1)[0])
        self._is_new = False
        if self._policy.observe != REMEMBERED:
            self._observation[:] = 0
        return self._position
