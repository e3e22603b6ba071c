"""The games of one learner against an opponent, as both Gymnasium environments step them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bench.engines.job import MOVE_TIMEOUT, Job
from bench.engines.learners.policies import PolicySeat, learner_of, minds_waiting
from bench.engines.learners.tables import Tables
from bench.environments.common import LEARNER, checked_learner, checked_reward
from bench.errors import FaultError, InputError
from bench.game.chance import word
from bench.game.faults import Fault
from bench.game.limits import MAX_SEED, whole_number
from bench.game.printout import Printout
from bench.game.supervision import Supervisor
from bench.kernel.one_game.lessons import IDLE, Lesson
from bench.processes.shipping import pack, unpack
from groundwork.rules import Rules
from strategies import Catalog, Spec
from strategies.catalog import Source, SpecLike


class Settings(NamedTuple):
    """The keywords of `bench.env`, as they were given."""

    rules: Rules
    opponent: SpecLike | None
    load: Source | Iterable[Source]
    seat: int | None
    reward: str
    observe: str
    max_steps: int | None


class Practice:
    """Its arrays show the learner's side of each game, and change with every step."""

    def __init__(self, settings: Settings, count: int, is_rendered: bool) -> None:
        rules = settings.rules
        self.opponent = _opponent_of(settings)
        seat = settings.seat
        if seat is not None:
            seat = whole_number("seat", seat, 1, rules.players) - 1
        others = rules.players - 1
        learner = checked_learner(settings.observe, settings.max_steps)
        learners = learner, *[learner_of(self.opponent)] * others
        lesson = Lesson(rules, learners, seat, checked_reward(settings.reward))
        specs = LEARNER, *[self.opponent] * others
        self._printout = Printout()
        # Only the reference engine knows the faces.
        self.tables = Tables(lesson, specs, count, self._printout, by_the_reference=is_rendered)
        self.asks_one_by_one = False
        self._policies: list[PolicySeat] = []
        if self.opponent.is_policy:
            self._seat_policies(count)
        self._name_the_arrays()

    def _seat_policies(self, count: int) -> None:
        rules = self.tables.lesson.rules
        supervisor = Supervisor(self._printout)
        try:
            with supervisor.watching(0):
                self.asks_one_by_one = count > 1 and minds_waiting(self.opponent, rules, supervisor)
                width = 1 if self.asks_one_by_one else count
                self._policies = [
                    PolicySeat(self.tables, role, width, supervisor)
                    for role in range(1, rules.players)
                ]
        except Fault as fault:
            raise _error_for(fault) from fault.raised.exception()

    def _name_the_arrays(self) -> None:
        rows = self.tables.rows
        self.actions = self.tables.actions
        self.observations = rows["observations"][:, 0]
        self.masks = rows["mask"]
        self.rewards = rows["reward"][:, 0]
        self.over = rows["over"]
        self.cut_short = rows["cut_short"]
        self.illegal = rows["illegal"][:, 0]
        self.seats = rows["seat"]
        self.matches = rows["matches"]

    def seed(self, index: int, generator: np.random.Generator) -> None:
        self.tables.seed(index, int(generator.integers(MAX_SEED)))

    def step(self) -> None:
        try:
            self.tables.step()
            if self._policies:
                self._let_policies_move()
        except Fault as fault:
            raise _error_for(fault) from fault.raised.exception()

    def _let_policies_move(self) -> None:
        rows = self.tables.rows
        if not (rows["mover"] > 0).any():
            return
        # Their chance repeats with the seeds, and leaves the learner's generators as they were.
        first = rows[np.argmax(rows["mover"] > 0)]
        seed = word(word(int(first["seed"]), int(first["game"])), int(first["guesses"][0]))
        supervisor = Supervisor(self._printout)
        with supervisor.watching(seed):
            while (rows["mover"] > 0).any():
                self.actions[:] = IDLE
                for policy in self._policies:
                    policy.choose(supervisor)
                self.tables.step()

    def __getstate__(self) -> bytes:
        """A loaded opponent has no module that could be imported, so its code goes too."""
        state = {
            name: value for name, value in vars(self).items() if not isinstance(value, np.ndarray)
        }
        return pack(state, [self.opponent.strategy], runs_python=False)

    def __setstate__(self, packed: bytes) -> None:
        vars(self).update(unpack(packed))
        self._name_the_arrays()


def _opponent_of(settings: Settings) -> Spec:
    if (settings.opponent is None) != (settings.rules.players == 1):
        raise InputError(
            "Two players or more need an opponent, like opponent='memory'; a player alone has none."
        )
    catalog = Catalog(settings.load)
    opponent = LEARNER if settings.opponent is None else catalog.spec(settings.opponent)
    # This refuses one that cannot play here.
    Job.of(catalog, [opponent], 0, settings.rules, MOVE_TIMEOUT if opponent.is_policy else None)
    return opponent


def _error_for(fault: Fault) -> FaultError:
    return FaultError(f"Fault: {fault.in_full}")
