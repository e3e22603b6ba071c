"""The Gymnasium environment: one learner, and an opponent in every other seat."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from bench.environments import RENDER_MODES, common
from bench.environments.practice import Practice, Settings
from bench.errors import InputError
from bench.kernel.one_game.lessons import START

Observation = NDArray[np.uint8]
Info = dict[str, Any]
METADATA = {"render_modes": RENDER_MODES, "render_fps": 1}
RESET_NEEDED = "No game is under way. Call reset() first."


class MemoryEnv(gymnasium.Env[Observation, np.int64]):
    """Made by `bench.env`."""

    metadata = METADATA

    def __init__(self, settings: Settings, render_mode: str | None) -> None:
        self.render_mode = common.checked_render_mode(render_mode)
        self._practice = Practice(settings, 1, render_mode is not None)
        self._cards = settings.rules.cards
        self._seeded_by: np.random.Generator | None = None
        self._is_under_way = False
        self.observation_space = common.observation_space(settings.rules)
        self.action_space = gymnasium.spaces.Discrete(self._cards)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        if message := common.unknown_options(options):
            raise InputError(message)
        super().reset(seed=seed)
        if self._seeded_by is not self.np_random:
            self._seeded_by = self.np_random
            self._practice.seed(0, self.np_random)
        observation, info = self._step(START)
        self._is_under_way = True  # even if the others have ended it; the first step then says so
        return observation, info

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, Info]:
        if not self._is_under_way:
            raise gymnasium.error.ResetNeeded(RESET_NEEDED)
        practice = self._practice
        observation, info = self._step(common.checked_position(action, self._cards))
        over = practice.over.item()
        cut_short = practice.cut_short.item()
        self._is_under_way = not (over or cut_short)
        return observation, practice.rewards.item(), over, cut_short, info

    def _step(self, action: int) -> tuple[Observation, Info]:
        practice = self._practice
        self._is_under_way = False  # as it stays after a fault
        practice.actions[0] = action
        practice.step()
        if self.render_mode == "human":
            self.render()
        return practice.observations[0].copy(), {
            "action_mask": practice.masks[0].copy(),
            "illegal": practice.illegal.item(),
            "seat": practice.seats.item() + 1,
            "matches": practice.matches[0].copy(),
        }

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name that sb3-contrib asks for."""
        mask: NDArray[np.bool_] = self._practice.masks[0].astype(np.bool_)
        return mask

    def render(self) -> Any:
        if self._seeded_by is None:
            return None
        return common.rendered(self._practice.tables, 0, self.render_mode)
