"""The PettingZoo environment: a learner in every seat."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from bench.environments import episode
from bench.environments.episode import LEARNER, Episode
from groundwork.rules import Rules


class MemoryAECEnv(AECEnv):  # type: ignore[misc]
    """Made by `bench.pettingzoo_env`."""

    metadata = {  # noqa: RUF012
        "name": "concentration_v0",
        "render_modes": episode.RENDER_MODES,
        "render_fps": 1,
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, render_mode: str | None) -> None:
        super().__init__()
        self._rules = rules
        self._generator = np.random.default_rng()
        self.render_mode = episode.checked_render_mode(render_mode)
        self.possible_agents = [f"player_{seat + 1}" for seat in range(rules.players)]
        self.action_spaces = {agent: spaces.Discrete(rules.cards) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=episode.observation_space(rules),
                action_mask=spaces.Box(0, 1, (rules.cards,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._generator = np.random.default_rng(seed)
        self._episode = Episode(self._rules, [LEARNER] * self._rules.players, self._generator)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: self._info(False) for agent in self.agents}

    def _info(self, was_illegal: bool) -> dict[str, Any]:
        return {"illegal": was_illegal, "matches": np.array(self._episode.state.scores)}

    def observe(self, agent: str) -> dict[str, Any]:
        """Only the mover has legal actions."""
        game = self._episode
        seat = self.possible_agents.index(agent)
        mask = game.mask * np.int8(seat == game.state.seat and not game.has_ended)
        return {"observation": game.observation(seat), "action_mask": mask}

    def step(self, action: object) -> None:
        game = self._episode
        if game.has_ended:
            self._was_dead_step(action)
            return
        mover = self.agent_selection
        was_illegal = game.act(action)
        self._cumulative_rewards[mover] = 0.0
        for seat, agent in enumerate(self.agents):
            self.rewards[agent] = game.reward(seat)
            self.terminations[agent] = game.state.over
            self.truncations[agent] = game.is_cut_short
            is_its_last_illegal = was_illegal if agent == mover else self.infos[agent]["illegal"]
            self.infos[agent] = self._info(is_its_last_illegal)
        self._accumulate_rewards()
        self.agent_selection = self.agents[game.state.seat]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._episode.render(self.render_mode)

    def close(self) -> None:
        """It holds nothing open."""
