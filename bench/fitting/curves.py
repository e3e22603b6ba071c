"""A player's curve of recall: as their games show it, and as a model has it."""

import numpy as np
from scipy.special import logit

from bench.fitting.evidence import Evidence, Fitted
from bench.fitting.likelihood import Records
from bench.fitting.minds import MOST_CARDS
from bench.fitting.models import ANY_CURVE, HABITS, Floats
from reports.stats.inference import Z_95, Estimate

_MODEL_ERROR = 0.02
"""It widens the band, as real habits are not exactly the model's."""
_NUDGE = 1e-4
_FEW_CARDS = 5


def hazards_of(evidence: Evidence, fitted: Fitted) -> Floats:
    """By lag, from 1. Those of a capacity depend on the games, and end where few cards lasted."""
    if fitted.recall.lags:
        return fitted.recall.hazards(fitted.parameters[np.newaxis]).ravel()
    held, pushed_out = evidence.total(fitted.model, _overflow)
    lags = max(int((held >= _FEW_CARDS).sum()), 1)
    hazards: Floats = np.clip(pushed_out[:lags] / np.maximum(held[:lags], 1e-9), 0, 1)
    return hazards


def mean_held(evidence: Evidence, fitted: Fitted) -> float:
    """The cards in mind as a guess ends."""
    model = fitted.model
    model["capacity"] = min(fitted.recall.capacity, MOST_CARDS - 1)  # so that they are counted
    held, pushed_out = evidence.total(model, _overflow)
    return float((held - pushed_out).sum() / sum(map(len, evidence.pieces)))


def _overflow(_: Records, tallies: Records) -> Floats:
    return np.array([tallies["held"][0, 1:], tallies["pushed_out"][0, 1:]])


def fit_curve(evidence: Evidence, habits: Floats, hazards: Floats) -> Fitted:
    """Free hazards, found by starting from these."""
    start = np.clip(hazards.take(np.array(ANY_CURVE.lags) - 1, mode="clip"), 0.005, 0.9)
    return evidence.fit(ANY_CURVE, np.append(habits, logit(start)))


def chances_with_band(curve: Fitted) -> list[Estimate]:
    """By lag, from 1. The band is even about the root of -log(chance), whose error is steady."""
    nudges = _NUDGE * np.eye(len(curve.parameters))[HABITS:]
    hazards = curve.recall.hazards(np.vstack([curve.parameters, curve.parameters + nudges]))
    roots = np.sqrt(-np.log1p(-np.minimum(hazards, 1 - 1e-12)).cumsum(axis=1))
    slopes = (roots[1:] - roots[0]) / _NUDGE
    variances = (slopes * (curve.covariance[HABITS:, HABITS:] @ slopes)).sum(axis=0)
    radii = Z_95 * np.sqrt(variances)
    chances = np.exp(-(roots[0] ** 2))
    lows = np.maximum(np.exp(-((roots[0] + radii) ** 2)) - _MODEL_ERROR, 0)
    highs = np.minimum(np.exp(-(np.maximum(roots[0] - radii, 0) ** 2)) + _MODEL_ERROR, 1)
    highs = np.minimum.accumulate(highs)  # a card that is lost stays lost
    lows = np.maximum.accumulate(lows[::-1])[::-1]
    return list(map(Estimate, chances.tolist(), lows.tolist(), highs.tolist()))
