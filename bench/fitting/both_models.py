"""Fit the two models of recall to one player's games, and say which they bear out."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from bench.fitting.evidence import Evidence, Fitted
from bench.fitting.models import FORGETTING, HABITS, Floats, Recall, starting_points
from reports.stats.commands.fits import Capacity, Finding
from reports.stats.inference import Z_95, Estimate

# Differences of log likelihood.
_CLEAR = 3  # odds of 20 to 1
_BEYOND_DOUBT = 8

_MOST_FORGET_OF_PERFECT = 0.02
_LEAST_CAPACITY_OF_PERFECT = 8
_MODEL_ERROR = 0.08
"""In the log odds of `forget`. It widens the interval: real habits are not exactly the model's."""


def _best_of(*fits: Fitted) -> Fitted:
    return max(fits, key=lambda fitted: fitted.score)


class BothModels(NamedTuple):
    forgetting: Fitted
    by_capacity: Mapping[int, Fitted]
    """Those that come near the best of them."""
    most_shown: int
    """A capacity of so many is perfect recall, in these games."""

    @property
    def limited(self) -> Fitted:
        return _best_of(*self.by_capacity.values())

    def _comes_within(self, margin: float, capacity: int) -> bool:
        best = _best_of(self.forgetting, *self.by_capacity.values())
        fitted = self.by_capacity.get(capacity)
        return fitted is not None and fitted.score > best.score - margin

    @property
    def shows_no_memory(self) -> bool:
        return self._comes_within(_BEYOND_DOUBT, 0)

    def capacity(self) -> Capacity:
        least = self.limited.score - _CLEAR
        likely = [cards for cards, fitted in self.by_capacity.items() if fitted.score > least]
        if self.most_shown in likely:
            return Capacity(None, min(likely), None)
        return Capacity(self.limited.recall.capacity, min(likely), max(likely))

    def forget(self) -> Estimate:
        log_odds = self.forgetting.parameters[HABITS]
        error = math.sqrt(self.forgetting.covariance[HABITS, HABITS])
        radius = math.hypot(Z_95 * error, _MODEL_ERROR)
        return Estimate(*expit([log_odds, log_odds - radius, log_odds + radius]).tolist())

    def verdict(self) -> tuple[Finding, Fitted]:
        if self.shows_no_memory:
            return Finding.NO_SIGN, self.by_capacity[0]
        if self._comes_within(_CLEAR, self.most_shown):
            holds_many = self.capacity().low >= _LEAST_CAPACITY_OF_PERFECT
            is_shown = holds_many and self.forget().high <= _MOST_FORGET_OF_PERFECT
            finding = Finding.PERFECT if is_shown else Finding.TOO_LITTLE
            return finding, self.by_capacity[self.most_shown]
        lead = self.limited.score - self.forgetting.score
        best = self.limited if lead > 0 else self.forgetting
        if abs(lead) < _CLEAR:
            return Finding.EITHER, best
        return Finding.CAPACITY if lead > 0 else Finding.FORGET, best


def fit_both(evidence: Evidence, most_shown: int) -> BothModels:
    if evidence.sample is None:
        points = starting_points()
        start = points[evidence.log_likelihoods(FORGETTING.models(points)).argmax()]
        forgetting = evidence.fit(FORGETTING, start)
        return _with_capacities(evidence, forgetting, forgetting.habits, most_shown)
    first_look = fit_both(evidence.sample, most_shown)
    if first_look.shows_no_memory:  # such games are the longest, and would take minutes
        return first_look
    forgetting = evidence.fit(FORGETTING, first_look.forgetting.parameters)
    return _with_capacities(evidence, forgetting, first_look.limited.habits, most_shown)


def _with_capacities(
    evidence: Evidence, forgetting: Fitted, habits: Floats, most_shown: int
) -> BothModels:
    """Try every capacity with the best habits so far, and fit their own to those that do well."""

    def try_each(habits: Floats) -> Floats:
        models = [Recall(cards).models(habits[np.newaxis]) for cards in range(most_shown + 1)]
        return evidence.log_likelihoods(np.concatenate(models))

    fits: dict[int, Fitted] = {}
    both = BothModels(forgetting, fits, most_shown)
    scores = try_each(habits)
    while not both.shows_no_memory:
        near = np.flatnonzero(scores > scores.max() - _BEYOND_DOUBT).tolist()
        if not (untried := [cards for cards in near if cards not in fits]):
            break
        cards = 0 if fits and 0 in untried else max(untried, key=scores.__getitem__)
        fits[cards] = evidence.fit(Recall(cards), habits)
        if np.abs(both.limited.habits - habits).max() > 1:
            habits = both.limited.habits
            scores = try_each(habits)
    return both
