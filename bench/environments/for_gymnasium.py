"""The Gymnasium environment: one learner, and a strategy in every other seat."""

import contextlib
from collections.abc import Iterable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from bench.engines.job import Job
from bench.environments import episode
from bench.environments.episode import LEARNER, Episode
from bench.errors import FaultError, InputError
from bench.game.chance import word
from bench.game.faults import Fault
from bench.game.limits import whole_number
from bench.game.player import Player
from bench.game.printout import Printout
from bench.game.supervision import Supervisor
from groundwork.rules import Rules
from strategies import BUILT_IN, Catalog
from strategies.catalog import Source, SpecLike

Observation = NDArray[np.uint8]
Info = dict[str, object]


class MemoryEnv(gymnasium.Env[Observation, np.int64]):
    """Made by `bench.env`."""

    metadata = {"render_modes": episode.RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        rules: Rules,
        opponent: SpecLike | None,
        load: Source | Iterable[Source],
        seat: int | None,
        render_mode: str | None,
    ) -> None:
        if (opponent is None) != (rules.players == 1):
            raise InputError(
                "Two players or more need an opponent, like opponent='memory'; a player alone has "
                "none."
            )
        catalog = Catalog(load)
        self._opponent = LEARNER if opponent is None else catalog.spec(opponent)
        Job.of(catalog, [self._opponent], 0, rules)  # refuses one that cannot play here
        self._rules = rules
        self._fixed_seat = None if seat is None else whole_number("seat", seat, 1, rules.players)
        self._printout = Printout()
        self._episode: Episode | None = None
        self.render_mode = episode.checked_render_mode(render_mode)
        self.observation_space = episode.observation_space(rules)
        self.action_space = gymnasium.spaces.Discrete(rules.cards)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        players = self._rules.players
        self._seat = (
            self._fixed_seat - 1 if self._fixed_seat else int(self.np_random.integers(players))
        )
        specs = [LEARNER if seat == self._seat else self._opponent for seat in range(players)]
        self._episode = Episode(self._rules, specs, self.np_random)
        self._players = [Player(spec, self._episode.state) for spec in specs]
        self._is_paid = False
        self._let_the_others_move(self._episode)
        return self._episode.observation(self._seat), self._info(self._episode, False)

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, Info]:
        game = self._episode
        if game is None or self._is_paid:
            raise gymnasium.error.ResetNeeded("No game is under way. Call reset() first.")
        was_illegal = False
        if not game.has_ended:  # on a small table, it can before the learner's first turn
            was_illegal = game.act(action)
        self._let_the_others_move(game)
        self._is_paid = game.has_ended
        reward = game.reward(self._seat)
        info = self._info(game, was_illegal)
        return game.observation(self._seat), reward, game.state.over, game.is_cut_short, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask, under the name that sb3-contrib asks for."""
        assert self._episode
        return self._episode.mask.astype(np.bool_)

    def render(self) -> Any:
        return self._episode.render(self.render_mode) if self._episode else None

    def _info(self, game: Episode, was_illegal: bool) -> Info:
        return {
            "action_mask": game.mask.copy(),
            "illegal": was_illegal,
            "seat": self._seat + 1,
            "matches": np.array(game.state.scores),
        }

    def _let_the_others_move(self, game: Episode) -> None:
        state = game.state
        if state.seat != self._seat and not game.has_ended:
            with self._supervised(game):
                try:
                    while state.seat != self._seat and not game.has_ended:
                        if guess := self._players[state.seat].move():
                            game.watch(guess)
                except Fault as fault:
                    raise FaultError(f"Fault: {fault.in_full}") from fault.raised.exception()
        if self.render_mode == "human":
            self.render()

    def _supervised(self, game: Episode) -> contextlib.AbstractContextManager[None]:
        """A user's strategy gets generators of its own, and the learner's are left as they were."""
        if self._opponent.strategy in BUILT_IN:
            return contextlib.nullcontext()
        supervisor = Supervisor(self._printout)
        for player in self._players:
            player.supervisor = supervisor
        state = game.state
        return supervisor.watching(word(state.chance.seed_for_generators(), len(state.guesses)))
