"""The models of a player: one of recall, and the habits that are fitted beside it.

Parameters are logarithms or log odds, so any real number will do.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag
from scipy.special import expit

from bench.fitting import choices
from bench.fitting.choices import AFTER_NEW, AFTER_SHOWN, FIRST, MATCHING
from bench.fitting.likelihood import Records
from bench.fitting.minds import LONGEST_LAG, MOST_CARDS

Floats = NDArray[np.float64]

# The mean and the deviation of each one's normal prior. The means are `memory`, with rare lapses.
_HABITS = {
    "forgotten": (0, 1),
    "single_first": (-5, 3),
    "single_after_new": (-4, 4),
    "single_after_shown": (-4, 4),
    "pair": (7, 3),
    "match": (8, 3),
    "lapse_first": (-5, 2.5),
    "lapse_second": (-5, 2.5),
    "tidy_first": (-3, 2.5),
    "tidy_second": (-3, 2.5),
}
HABITS = len(_HABITS)
_HAZARD_PRIOR = -2, 2.5
_DEVIATION_BETWEEN_LAGS = 1.5
# Sums of weights must stay where the integral in `choices` is good.
_LEAST_WEIGHT = 0.01
_MOST_WEIGHT = 10_000
_LEAST_LAPSE = 1e-9


class Recall(NamedTuple):
    """A capacity; or else a chance of losing a card, which may change at each of the `lags`."""

    capacity: int = MOST_CARDS
    lags: tuple[int, ...] = ()

    def prior(self) -> tuple[Floats, Floats]:
        """The means and the precision matrix of the habits, and then of the hazards."""
        means, deviations = np.array(list(_HABITS.values()), float).T
        hazards = len(self.lags)
        mean, deviation = _HAZARD_PRIOR
        changes = np.diff(np.eye(hazards), axis=0) / _DEVIATION_BETWEEN_LAGS
        level = np.ones((1, hazards)) / max(hazards, 1) / deviation
        precision = block_diag(np.diag(deviations**-2.0), changes.T @ changes + level.T @ level)
        return np.append(means, [mean] * hazards), precision

    def hazards(self, parameters: Floats) -> Floats:
        """[model, lag], from a lag of 1."""
        columns = np.searchsorted(self.lags, range(1, LONGEST_LAG + 1), "right") - 1
        hazards: Floats = expit(parameters[:, HABITS:][:, columns])
        return hazards

    def models(self, parameters: Floats) -> Records:
        """One for each row."""
        logs = dict(zip(_HABITS, parameters.T, strict=False))
        models = np.zeros(len(parameters), choices.MODEL)
        models["capacity"] = self.capacity
        if self.lags:
            models["hazards"][:, 1:] = self.hazards(parameters)
        models["forgotten"] = _LEAST_WEIGHT + _weight(logs["forgotten"], 50)
        weights = models["weights"].T
        weights[1, FIRST] = _weight(logs["single_first"])
        weights[2:, FIRST] = _LEAST_WEIGHT + _weight(logs["pair"])
        weights[:, AFTER_NEW] = _weight(logs["single_after_new"], _MOST_WEIGHT / 10)
        weights[:, AFTER_SHOWN] = _weight(logs["single_after_shown"], _MOST_WEIGHT / 10)
        weights[:, MATCHING] = _LEAST_WEIGHT + _weight(logs["match"])
        for role, card in (FIRST, "first"), (AFTER_NEW, "second"), (AFTER_SHOWN, "second"):
            models["lapses"][:, role] = np.maximum(expit(logs[f"lapse_{card}"]), _LEAST_LAPSE)
            models["tidiness"][:, role] = 0.999 * expit(logs[f"tidy_{card}"])
        return models


FORGETTING = Recall(lags=(1,))
ANY_CURVE = Recall(lags=(1, 2, 3, 4, 5, 6, 7, 9, 13))


def starting_points() -> Floats:
    """Parameters of FORGETTING for a few kinds of player. A search begins at the likeliest."""
    means, _ = FORGETTING.prior()
    points = []
    for single, tidy in itertools.product((-4, 0.5, 6), (-4, 0, 2)):
        changes = {"single_after_new": single, "single_after_shown": single}
        changes |= {"tidy_first": tidy, "tidy_second": tidy}
        habits = dict(zip(_HABITS, means, strict=False)) | changes
        points.append([*habits.values(), means[HABITS]])
    return np.array(points)


def indifference(model: Records) -> Floats:
    """For first and second cards: the least weight over the greatest.

    So many of the flips that go by weight might as well be lapses.
    """
    [weights] = model["weights"]
    of_first = [1, weights[FIRST, 1], weights[FIRST, 2]]
    of_second = [1, weights[AFTER_NEW, 1], weights[MATCHING, 1]]
    return np.array([min(of_first) / max(of_first), min(of_second) / max(of_second)])


def _weight(logarithm: Floats, most: float = _MOST_WEIGHT) -> Floats:
    """Its exponential, which levels off at `most`."""
    weight: Floats = most * expit(logarithm - np.log(most))
    return weight
