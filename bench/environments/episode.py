"""One game as learners meet it: observations, masks, rewards and text. Both libraries share it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from bench.errors import InputError
from bench.game.limits import MAX_SEED
from bench.game.state import State
from bench.game.table import Guess
from groundwork.labels import player_name
from groundwork.rules import Rules
from strategies import Spec
from strategies.builtin.simple import RANDOM

RENDER_MODES = ["ansi", "human"]
LEARNER = Spec(RANDOM)
"""It gives a learner's seat a label in the State, and is never asked to move."""


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}.")
    return mode


def observation_space(rules: Rules) -> spaces.Space[Any]:
    return spaces.Box(0, rules.cards // rules.alike, (rules.cards,), np.uint8)


class Episode:
    def __init__(self, rules: Rules, specs: Sequence[Spec], generator: np.random.Generator) -> None:
        self.state = State(int(generator.integers(MAX_SEED)), rules, specs, 0)
        self.mask = np.ones(rules.cards, np.int8)
        """1 for each card that is face down."""
        self._shown = np.zeros((rules.players, rules.cards), np.uint8)

    @property
    def is_cut_short(self) -> bool:
        return len(self.state.guesses) >= self.state.rules.guess_limit and not self.state.over

    @property
    def has_ended(self) -> bool:
        return self.state.over or self.is_cut_short

    def observation(self, seat: int) -> NDArray[np.uint8]:
        """1 + the kind of each card that has been shown since that seat last acted; else 0."""
        shown: NDArray[np.uint8] = self._shown[seat].copy()
        return shown

    def act(self, action: object) -> bool:
        """Turn a card for the mover. Returns whether it was illegal, and so drawn at random."""
        state = self.state
        position = np.asarray(action).item()
        if not isinstance(position, int) or not 0 <= position < len(state.cards):
            raise InputError(
                f"An action is a position from 0 to {len(state.cards) - 1}, not {action!r}."
            )
        is_illegal = position not in state.face_down
        if is_illegal:
            position = state.reach_for(2 ** len(state.cards) - 1)
        self._shown[state.seat] = 0
        guess = state.turn(position)
        self._show(position)
        if guess:
            self._settle(guess)
        return is_illegal

    def watch(self, guess: Guess) -> None:
        """Take in a whole guess, which a strategy has made in the State."""
        self._show(guess.first)
        self._show(guess.second)
        self._settle(guess)

    def _show(self, position: int) -> None:
        self._shown[:, position] = 1 + self.state.cards[position].pair
        self.mask[position] = 0

    def _settle(self, guess: Guess) -> None:
        if not guess.matched:
            self.mask[guess.first] = self.mask[guess.second] = 1

    def reward(self, seat: int) -> float:
        """For the last action. Alone, -1 for a guess; or else at the end, the share of the win."""
        state = self.state
        if len(state.scores) == 1:
            return -1.0 if state.face_up is None else 0.0
        most = max(state.scores)
        return 1 / state.scores.count(most) if state.over and state.scores[seat] == most else 0.0

    def render(self, mode: str | None) -> str | None:
        if mode is None:
            return None
        if mode == "ansi":
            return self._as_text()
        print(self._as_text())
        return None

    def _as_text(self) -> str:
        """The faces that the mover observes, and that of a card that is face up."""
        state = self.state
        seen = self._shown[state.seat]
        cells = [
            card.face if seen[position] else "OO" if position in state.face_down else "XX"
            for position, card in enumerate(state.cards)
        ]
        columns = state.rules.columns
        rows = [" ".join(cells[at : at + columns]) for at in range(0, len(cells), columns)]
        scores = (f"{player_name(seat)}: {score}" for seat, score in enumerate(state.scores))
        turn = "The game is over." if self.has_ended else f"{player_name(state.seat)} is to move."
        return "\n".join([*rows, f"{', '.join(scores)}. {turn}", ""])
