"""Many games of a lesson, stepped together.

The kernel plays them. The reference engine takes over a game that breaks off there, and all games
if a strategy is not compiled. It also plays the first few again, as a check.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bench.engines.learners.episode import Episode, by_seat
from bench.engines.learners.stepper import Stepper
from bench.errors import EngineMismatchError
from bench.game.chance import Identity, seating_key
from bench.game.printout import Printout
from bench.kernel.compiling import NotCompiled
from bench.kernel.one_game.lessons import IDLE, NOBODY, START, Lesson, row_type
from groundwork.labels import Seating
from strategies import Spec

CHECKED_GAMES = 3


class Tables:
    """Write `actions`, call `step`, and read `rows`."""

    def __init__(
        self,
        lesson: Lesson,
        specs: Sequence[Spec],
        count: int,
        printout: Printout | None = None,
        by_the_reference: bool = False,
    ) -> None:
        """`specs` are by role. A learner's gives only its label."""
        self.lesson = lesson
        self.specs = specs
        self.rows = np.zeros(count, row_type(lesson.rules))
        self.rows["mover"] = NOBODY
        self.actions = self.rows["action"]
        self.actions[:] = IDLE
        self.why_python = ""
        self._printout = printout
        self._episodes: dict[int, Episode] = {}
        """By row, the games that the reference engine has."""
        self._unchecked = CHECKED_GAMES
        self._stepper = None
        if not by_the_reference:
            try:
                self._stepper = Stepper(lesson, specs, self.rows)
            except NotCompiled as reason:
                self.why_python = str(reason)

    def seed(self, rows: int | slice, seed: int) -> None:
        """Their next game is number 0 of this seed."""
        rules = self.lesson.rules
        keys = [seating_key(seed, rules, self._seating(seat)) for seat in range(rules.players)]
        self.rows["seed"][rows] = seed
        self.rows["keys"][rows] = np.array(keys, np.uint64)
        self.rows["next_game"][rows] = 0

    def _seating(self, seat: int) -> Seating:
        return tuple(spec.label for spec in by_seat(self.specs, seat))

    def identity(self, index: int) -> Identity:
        row = self.rows[index]
        seating = self._seating(int(row["seat"]))
        return Identity(int(row["seed"]), self.lesson.rules, seating, int(row["game"]))

    def step(self) -> None:
        """Each action is a position, START or IDLE. It may raise a strategy's Fault."""
        if self._stepper is None:
            self._step_by_the_reference()
            return
        withheld = self._withhold_actions() if self._episodes else {}
        if self._stepper.step():
            for index in np.flatnonzero(self.rows["broken"]).tolist():
                self._episodes[index] = self._replayed(index, self.rows[index : index + 1])
        for index, action in withheld.items():
            self._episodes[index].act(action)
        if self._unchecked:
            self._check_ended_games()

    def _step_by_the_reference(self) -> None:
        for index, action in enumerate(self.actions.tolist()):
            if action == START:
                rows = self.rows[index : index + 1]
                self._episodes[index] = Episode(self.lesson, self.specs, rows, self._printout)
            elif action != IDLE:
                self._episodes[index].act(action)

    def _withhold_actions(self) -> dict[int, int]:
        """Those of the reference engine's games. A new game is the kernel's again."""
        withheld = {}
        for index in list(self._episodes):
            action = int(self.actions[index])
            if action == START:
                del self._episodes[index]
            elif action != IDLE:
                withheld[index] = action
                self.actions[index] = IDLE
        return withheld

    def episode(self, index: int) -> Episode:
        """A row's game so far, on the reference engine."""
        if index in self._episodes:
            return self._episodes[index]
        episode = self._replayed(index, self.rows[index : index + 1].copy())
        if episode.rows[0] != self.rows[index]:
            seed, _, seating, game = self.identity(index)
            raise EngineMismatchError.of(seed, seating, game, "came out differently for a learner")
        return episode

    def _replayed(self, index: int, rows: np.ndarray) -> Episode:
        assert self._stepper
        actions = self._stepper.log[: rows["steps"].sum(), index].tolist()
        rows["next_game"] = rows["game"]
        episode = Episode(self.lesson, self.specs, rows, None)
        for action in actions:
            episode.act(action)
        return episode

    def _check_ended_games(self) -> None:
        has_just_ended = (self.rows["mover"] == NOBODY) & (self.actions != IDLE)
        for index in np.flatnonzero(has_just_ended)[: self._unchecked].tolist():
            self.episode(index)
            self._unchecked -= 1

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"_stepper": None}
        if self._stepper:
            steps = self.rows["steps"].sum(axis=1).max()
            state["_stepper"] = self._stepper.rooms, self._stepper.log[:steps]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.rows = self.rows.copy()  # its own, and aligned
        self.actions = self.rows["action"]
        for index, episode in self._episodes.items():
            episode.rows = self.rows[index : index + 1]
        if state["_stepper"]:
            rooms, log = state["_stepper"]
            self._stepper = Stepper(self.lesson, self.specs, self.rows)
            self._stepper.rooms[:] = rooms
            self._stepper.log[: len(log)] = log
