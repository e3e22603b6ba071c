"""The PettingZoo environment: a learner in every seat."""

import warnings
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from bench.engines.learners.tables import Tables
from bench.environments import common
from bench.environments.for_gymnasium import METADATA, RESET_NEEDED
from bench.game.limits import MAX_SEED
from bench.kernel.one_game.lessons import NOBODY, START, Lesson


class MemoryAECEnv(AECEnv):  # type: ignore[misc]
    """Made by `bench.pettingzoo_env`."""

    metadata = {**METADATA, "name": "concentration_v0", "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, lesson: Lesson, render_mode: str | None) -> None:
        super().__init__()
        rules = lesson.rules
        self.render_mode = common.checked_render_mode(render_mode)
        specs = [common.LEARNER] * rules.players
        self._tables = Tables(lesson, specs, 1, by_the_reference=render_mode is not None)
        self._has_started = False
        self.possible_agents = [f"player_{seat + 1}" for seat in range(rules.players)]
        self.action_spaces = {agent: spaces.Discrete(rules.cards) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=common.observation_space(rules),
                action_mask=spaces.Box(0, 1, (rules.cards,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    @property
    def _row(self) -> Any:
        if not self._has_started:
            raise gymnasium.error.ResetNeeded(RESET_NEEDED)
        return self._tables.rows[0]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if message := common.unknown_options(options):
            warnings.warn(message, stacklevel=2)  # PettingZoo's own tests pass one
        if seed is not None or not self._has_started:
            self._tables.seed(0, int(np.random.default_rng(seed).integers(MAX_SEED)))
        self._has_started = True
        self._tables.actions[0] = START
        self._tables.step()
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._read_the_row()

    def observe(self, agent: str) -> dict[str, Any]:
        """Only the mover has legal actions."""
        row = self._row
        seat = self.possible_agents.index(agent)
        mask = row["mask"] * np.int8(seat == row["mover"])
        return {"observation": row["observations"][seat].copy(), "action_mask": mask}

    def step(self, action: object) -> None:
        if self._row["mover"] == NOBODY:
            self._was_dead_step(action)
            return
        self._tables.actions[0] = common.checked_position(action, self._tables.lesson.rules.cards)
        self._tables.step()
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._read_the_row()
        if self.render_mode == "human":
            self.render()

    def _read_the_row(self) -> None:
        row = self._row
        before = self._cumulative_rewards
        self._cumulative_rewards = dict(zip(self.agents, row["reward"].tolist(), strict=True))
        self.rewards = {agent: self._cumulative_rewards[agent] - before[agent] for agent in before}
        self.terminations = dict.fromkeys(self.agents, bool(row["over"]))
        self.truncations = dict.fromkeys(self.agents, bool(row["cut_short"]))
        self.infos = {
            agent: {"illegal": was_illegal, "matches": row["matches"].copy()}
            for agent, was_illegal in zip(self.agents, row["illegal"].tolist(), strict=True)
        }
        if row["mover"] != NOBODY:
            self.agent_selection = self.agents[row["mover"]]

    def render(self) -> str | None:
        return common.rendered(self._tables, 0, self.render_mode) if self._has_started else None

    def close(self) -> None:
        """It holds nothing open."""
