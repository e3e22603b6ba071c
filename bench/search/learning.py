"""Learn a reply: play with some moves tried at random, solve the model of those games, repeat."""

import contextlib
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.errors import Interrupted, Stopped
from bench.game.coaching import Coaching
from bench.search.coached_games import CoachedGames, CoachedResult
from bench.solver.departures import DepartureTally
from bench.solver.hindsight import Values
from bench.solver.model import Model
from bench.solver.moves import KINDS_OF
from bench.solver.positions import Position
from bench.solver.transitions import Transitions
from reports.moves import Move
from reports.stats.commands.replies import Departures
from reports.stats.inference import Z_95

LEAST_BUDGET = 1_000
_FRESH_SHARE = 0.1
_FEWEST_ROUNDS = 5
# Numbers of games are those in each seat.
_MOST_IN_THE_FIRST_ROUND = 10_000
_MOST_FOR_THE_MAP = 25_000
_TRIAL_FACES = 25, 25, 25, 25, 25, 20, 16
"""By round: from 29% of the guesses down to 19%, so that the games come to be like the reply's."""
_PREFERENCE = 1e-6 * np.array(list(Move))  # of moves that are as good, the one nearest to memory's

Plan = NDArray[np.int8]
"""[pairs left, singles, the opponent has just passed, the reply's matches]: a Move."""


class LearnedReply(NamedTuple):
    plan: Plan
    fresh: CoachedResult
    departures: Departures
    games: int
    """Those that it learned from, and the fresh ones."""
    complete: bool
    plain: CoachedResult | None
    """Those of plain `memory` with the reply's recall, if they were wanted."""


class _Learner:
    def __init__(self, coached_games: CoachedGames) -> None:
        size = coached_games.session.job.rules.pairs + 1
        self.as_memory: Plan = np.full((size, size, 2, size), Move.UNSEEN, np.int8)
        self.plan = self.as_memory
        self.games = 0
        self._coached_games = coached_games
        self._model = Model(size - 1, allowed=list(Move))

    def learn(self, games: int, least_gain: float) -> None:
        """Rounds double in size, until `games` are spent or one gains less than `least_gain`."""
        size = max(1, min(games // (2**_FEWEST_ROUNDS - 1), _MOST_IN_THE_FIRST_ROUND))
        rounds = 0
        while games:
            size = games if games < 2 * size else size
            gain = self._play_a_round(rounds, size)
            games -= size
            size *= 2
            rounds += 1
            if rounds >= _FEWEST_ROUNDS and gain < least_gain:
                return

    def keep_only_if_better(self, games: int) -> None:
        """Where `memory` plays about as well as can be, all that a plan has learned is noise."""
        learned = self._coached_games.play(Coaching("the learned reply", self.plan), games)
        plain = self._coached_games.play(Coaching("the plain reply", self.as_memory), games)
        self.games += learned.games + plain.games
        radii = (result.score.high - result.score.value for result in (learned, plain))
        standard_error = math.hypot(*radii) / Z_95
        if learned.score.value - plain.score.value < standard_error:
            self.plan = self.as_memory

    def _play_a_round(self, number: int, games: int) -> float:
        """Returns the score that the new plan gains on the old, in the model."""
        trial_faces = _TRIAL_FACES[min(number, len(_TRIAL_FACES) - 1)]
        coaching = Coaching(f"the reply of round {number + 1}", self.plan, trial_faces)
        result = self._coached_games.play(coaching, games, self._model.add)
        values = self._model.solve()[..., : len(Move)]
        before = _values_of(self.plan, values)
        self.plan = _best_plan(values)
        self.games += result.games
        visits = self._model.transitions.visits().sum(axis=-1)
        return float(np.nansum(visits * (_values_of(self.plan, values) - before))) / self.games


def _best_plan(values: Values) -> Plan:
    """Where nothing is known, it is the move of `memory`."""
    plan: Plan = (np.nan_to_num(values, nan=-1) + _PREFERENCE).argmax(axis=-1).astype(np.int8)
    return plan


def _values_of(plan: Plan, values: Values) -> Values:
    return np.take_along_axis(values, plan[..., None], axis=-1)[..., 0]


def _departures(transitions: Transitions, games: int) -> Departures:
    pairs = transitions.pairs
    visits = transitions.visits().sum(axis=2)
    tally = DepartureTally(pairs)
    for left, singles, move in np.argwhere(visits.any(axis=2)).tolist():
        by_score = visits[left, singles, : pairs - left + 1, move] / games
        tally.add(Position(left - singles, singles, 0), KINDS_OF[Move(move)], by_score)
    tally.add_pairs_taken((transitions.guesses - int(visits.sum())) / games)
    return tally.departures()


def _try_out(
    coached_games: CoachedGames, coaching: Coaching, games: int
) -> tuple[CoachedResult, Departures]:
    """Recording is slow, and the map needs only some of the games."""
    transitions = Transitions(coached_games.session.job.rules.pairs)
    recorded = coached_games.play(coaching, min(games, _MOST_FOR_THE_MAP), transitions.add)
    fresh = recorded if games <= _MOST_FOR_THE_MAP else coached_games.play(coaching, games)
    return fresh, _departures(transitions, recorded.games)


def learn_reply(
    coached_games: CoachedGames, label: str, budget: int, with_plain: bool
) -> LearnedReply:
    """The fresh games are those that `run` plays with a saved reply of that label.

    Args:
        with_plain: Play as many with plain `memory`, to tell skill from better recall.

    Raises:
        BrokenOff: For a fault.
        Interrupted: Ctrl-C came before there was a reply to show.
    """
    fresh = int(_FRESH_SHARE * budget / 2)
    least_shown = Z_95 * 0.5 / math.sqrt(2 * fresh)  # the fresh games could not show a smaller gain
    learner = _Learner(coached_games)

    def scored(games: int, complete: bool) -> LearnedReply:
        result, departures = _try_out(coached_games, Coaching(label, learner.plan), games)
        plain = None
        if with_plain:
            plain = coached_games.play(Coaching("plain memory", learner.as_memory), games)
        total = learner.games + result.games + (plain.games if plain else 0)
        return LearnedReply(learner.plan, result, departures, total, complete, plain)

    with contextlib.suppress(Stopped):
        learner.learn(budget // 2 - (3 if with_plain else 2) * fresh, least_gain=least_shown)
        learner.keep_only_if_better(fresh // 2)
        return scored(fresh, complete=True)

    session = coached_games.session
    if learner.games:
        session.runner.resume()  # for a moment: the model's own score is biased
        with contextlib.suppress(Stopped):
            return scored(min(fresh, 4 * session.engine.batch_sizes.fewest), complete=False)
    raise Interrupted("No reply had been scored yet.")
