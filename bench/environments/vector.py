"""Gymnasium's vector environment: the games of many `bench.env`, in one compiled step."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from bench.engines.learners.policies import asked_one_by_one
from bench.environments import common
from bench.environments.for_gymnasium import METADATA, RESET_NEEDED, Info, Observation
from bench.environments.practice import Practice, Settings
from bench.errors import InputError
from bench.game.limits import whole_number
from bench.kernel.one_game.lessons import IDLE, START
from groundwork.notices import to_stderr

MAX_GAMES = 2**14
Flags = NDArray[np.bool_]


class MemoryVectorEnv(VectorEnv[Observation, Any, Any]):
    """Made by `bench.vector_env`."""

    def __init__(
        self, count: int, settings: Settings, render_mode: str | None, autoreset_mode: object
    ) -> None:
        self.num_envs = count = whole_number("n", count, 1, MAX_GAMES)
        self.render_mode = common.checked_render_mode(render_mode)
        self._autoreset_mode = _checked_autoreset_mode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self._autoreset_mode}
        self._practice = practice = Practice(settings, count, render_mode is not None)
        self._cards = settings.rules.cards
        self.single_observation_space = common.observation_space(settings.rules)
        self.single_action_space = gymnasium.spaces.Discrete(self._cards)
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._is_seeded = np.zeros(count, np.bool_)
        self._has_ended = np.zeros(count, np.bool_)
        self._every_game = np.ones(count, np.bool_)
        self._is_under_way = False
        if reason := practice.tables.why_python:
            to_stderr(f"These games run in Python, hundreds of times slower: {reason}")
        if practice.asks_one_by_one:
            to_stderr(asked_one_by_one(practice.opponent.label))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        """Game i gets the seed plus i. The option `reset_mask` chooses the games."""
        if message := common.unknown_options(options, "reset_mask"):
            raise InputError(message)
        chosen = self._chosen_games((options or {}).get("reset_mask"))
        seeds = self._seeds(seed)
        if isinstance(seed, int):
            super().reset(seed=seed)
        for index in np.flatnonzero(chosen).tolist():
            if seeds[index] is not None or not self._is_seeded[index]:
                self._practice.seed(index, seeding.np_random(seeds[index])[0])
                self._is_seeded[index] = True
        self._start(chosen)
        return self._practice.observations.copy(), self._info(chosen)

    def _chosen_games(self, reset_mask: object) -> Flags:
        if reset_mask is None:
            return self._every_game
        mask = np.asarray(reset_mask)
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans.")
        if not (self._is_under_way or mask.all()):
            raise gymnasium.error.ResetNeeded(RESET_NEEDED)
        return mask

    def _seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, int):
            return range(seed, seed + self.num_envs)
        if np.shape(np.array(seed, object)) != (self.num_envs,):
            raise InputError(f"seed must be an int, or a list of {self.num_envs}; not {seed!r}.")
        return seed

    def step(self, actions: Any) -> tuple[Observation, Any, Flags, Flags, Info]:
        practice = self._practice
        restarting = self._has_ended
        must_wait = self._autoreset_mode is AutoresetMode.DISABLED and restarting.any()
        if must_wait or not self._is_under_way:
            raise gymnasium.error.ResetNeeded(RESET_NEEDED)
        self._step(np.where(restarting, START, self._checked_positions(actions)))
        rewards = practice.rewards.copy()
        over = practice.over & ~restarting  # one that the others end at once lasts for a step
        cut_short = practice.cut_short.copy()
        self._has_ended = over | cut_short
        finals = {}
        if self._autoreset_mode is AutoresetMode.SAME_STEP and self._has_ended.any():
            finals = self._finals(self._has_ended)
            self._start(self._has_ended)
        info = self._info(self._every_game) | finals
        return practice.observations.copy(), rewards, over, cut_short, info

    def _checked_positions(self, actions: Any) -> NDArray[np.int64]:
        positions = np.asarray(actions)
        if positions.shape != (self.num_envs,) or positions.dtype.kind not in "iu":
            raise InputError(
                f"The actions are {self.num_envs} whole numbers, not an array of {positions.dtype} "
                f"with the shape {positions.shape}."
            )
        positions = positions.astype(np.int64, copy=False)
        if positions.view(np.uint64).max() >= self._cards:  # unsigned, so negative ones too
            for position in positions[~self._has_ended].tolist():
                common.checked_position(position, self._cards)
        return positions

    def _start(self, chosen: Flags) -> None:
        self._step(np.where(chosen, START, IDLE))
        self._has_ended = self._has_ended & ~chosen

    def _step(self, actions: NDArray[np.int64]) -> None:
        self._is_under_way = False  # as it stays after a fault
        self._practice.actions[:] = actions
        self._practice.step()
        self._is_under_way = True
        if self.render_mode == "human":
            self.render()

    def _info(self, games: Flags) -> Info:
        """As Gymnasium has it, `_key` says which games have a `key`."""
        practice = self._practice
        info = {
            "action_mask": practice.masks.copy(),
            "illegal": practice.illegal.copy(),
            "seat": practice.seats + 1,
            "matches": practice.matches.copy(),
        }
        return info | {f"_{key}": games.copy() for key in info}

    def _finals(self, ended: Flags) -> Info:
        observations = np.full(self.num_envs, None, object)
        for index in np.flatnonzero(ended).tolist():
            observations[index] = self._practice.observations[index].copy()
        finals = {"final_obs": observations, "final_info": self._info(ended)}
        return finals | {f"_{key}": ended.copy() for key in finals}

    def action_masks(self) -> Flags:
        masks: Flags = self._practice.masks.astype(np.bool_)
        return masks

    def render(self) -> Any:
        if not self._is_under_way:
            return None
        tables = self._practice.tables
        return tuple(
            common.rendered(tables, index, self.render_mode) for index in range(self.num_envs)
        )


def _checked_autoreset_mode(mode: object) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        choices = ", ".join(repr(choice.value) for choice in AutoresetMode)
        raise InputError(f"autoreset_mode must be one of {choices}; not {mode!r}.") from None
