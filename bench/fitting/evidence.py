"""One player's games as evidence: how likely a model makes them, and its best parameters."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from bench.fitting.likelihood import Records, follow
from bench.fitting.models import HABITS, Floats, Recall

Mapper = Callable[[Callable[[Records], Floats], list[Records]], Iterator[Floats]]

_NUDGE = 1e-5
_GAIN_LEFT = 0.1
"""The search stops when a step would add no more than this to the log likelihood of a piece."""
_MOST_STEPS = 60
_STEPS_AFTER_A_SAMPLE = 3
_PIECES_OF_A_SAMPLE = 2


class Fitted(NamedTuple):
    recall: Recall
    parameters: Floats
    score: float
    """The log likelihood, and the log prior of the habits."""
    covariance: Floats

    @property
    def habits(self) -> Floats:
        return self.parameters[:HABITS]

    @property
    def model(self) -> Records:
        """An array of one."""
        return self.recall.models(self.parameters[np.newaxis])


@dataclasses.dataclass(frozen=True)
class Evidence:
    pieces: list[Records]
    map: Mapper = map

    @property
    def sample(self) -> "Evidence | None":
        """A part on which to do most of the searching, if the whole is large."""
        stride = len(self.pieces) // _PIECES_OF_A_SAMPLE
        return dataclasses.replace(self, pieces=self.pieces[::stride]) if stride > 2 else None

    def total(self, models: Records, measure: Callable[[Records, Records], Floats]) -> Floats:
        """The sum over the pieces, in their order, of a measure of what `follow` gives."""
        parts = self.map(lambda steps: measure(*follow(models, steps)), self.pieces)
        return functools.reduce(np.add, parts)

    def log_likelihoods(self, models: Records) -> Floats:
        return self.total(models, lambda outcomes, _: np.log(outcomes["chance"]).sum(axis=1))

    def fit(self, recall: Recall, start: Floats) -> Fitted:
        """The parameters with the highest posterior, by Newton's method in a trust region."""
        most_steps = _MOST_STEPS
        if self.sample:
            start = self.sample.fit(recall, start).parameters
            most_steps = _STEPS_AFTER_A_SAMPLE
        surface = _Surface(self, recall)

        def stop_near_the_top(intermediate_result: OptimizeResult) -> None:
            slope, curvature = surface.shape(intermediate_result.x)
            if slope @ np.linalg.solve(curvature, slope) / 2 < _GAIN_LEFT * len(self.pieces):
                raise StopIteration

        best = minimize(
            surface.loss,
            start,
            method="dogleg",
            jac=lambda point: surface.shape(point)[0],
            hess=lambda point: surface.shape(point)[1],
            callback=stop_near_the_top,
            options={"maxiter": most_steps, "initial_trust_radius": 4.0},
        )
        _, curvature = surface.shape(best.x)
        likelihood = surface.penalty(best.x) - best.fun
        score = likelihood - _Surface(self, Recall()).penalty(best.x[:HABITS])
        return Fitted(recall, best.x, score, np.linalg.inv(curvature).astype(float))


class _Surface:
    """The negative log posterior of one kind of model."""

    def __init__(self, evidence: Evidence, recall: Recall) -> None:
        self._evidence = evidence
        self._recall = recall
        self._means, self._precision = recall.prior()
        self._shapes: dict[bytes, tuple[Floats, Floats]] = {}

    def penalty(self, point: Floats) -> float:
        return float((point - self._means) @ self._precision @ (point - self._means) / 2)

    def loss(self, point: Floats) -> float:
        [likelihood] = self._evidence.log_likelihoods(self._recall.models(point[np.newaxis]))
        return self.penalty(point) - float(likelihood)

    def shape(self, point: Floats) -> tuple[Floats, Floats]:
        """The slope and the curvature.

        The guesses' own slopes give Fisher's information. A rate that is near 0, in which the
        likelihood is linear, has its slope as its curvature besides.
        """
        if point.tobytes() not in self._shapes:
            nudged = np.vstack([point, point + _NUDGE * np.eye(len(point))])
            sums = self._evidence.total(self._recall.models(nudged), _slope_and_information)
            rise = sums[0]
            slope = self._precision @ (point - self._means) - rise
            curvature = sums[1:] + np.diag(abs(rise)) + self._precision
            self._shapes[point.tobytes()] = slope, curvature
        return self._shapes[point.tobytes()]


def _slope_and_information(outcomes: Records, _: Records) -> Floats:
    logs = np.log(outcomes["chance"])
    slopes = (logs[1:] - logs[0]) / _NUDGE
    return np.vstack([slopes.sum(axis=1), slopes @ slopes.T])
