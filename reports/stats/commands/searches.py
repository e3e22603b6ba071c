"""What `tune` finds."""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import TYPE_CHECKING, NamedTuple

from groundwork.rules import Rules
from reports.stats.frames import AtATable, Figures, frame, with_interval
from reports.stats.inference import Estimate

if TYPE_CHECKING:
    from polars import DataFrame

_FALSE_ALARMS = 0.02


class Candidate(NamedTuple):
    """A point that the search tried. Its score is that of the search's own games, and so biased."""

    label: str
    params: Mapping[str, float]
    games: int
    score: float
    """For a player alone, the mean guesses."""
    variance: float | None = None
    """That of one game's guesses, for a player alone."""


class Defaults(NamedTuple):
    """The strategy with its tuned parameters left as they were declared, in fresh games."""

    label: str
    estimate: Estimate


def _squared_deviations(candidates: Sequence[Candidate]) -> list[float]:
    """Each one's from their mean, in standard errors. They have played equally many games."""
    mean = statistics.fmean(candidate.score for candidate in candidates)
    variances = [one.variance for one in candidates if one.variance is not None]
    variance = statistics.fmean(variances) if variances else mean * (1 - mean)  # a score's, at most
    return [one.games * (one.score - mean) ** 2 / max(variance, 1e-12) for one in candidates]


def scores_differ(rounds: Sequence[Sequence[Candidate]]) -> bool:
    """Whether they spread more than chance would make them, as a whole or by one outlier.

    Those of a round share its luck, so only they are compared with one another.
    """
    squares = [square for of_one in rounds for square in _squared_deviations(of_one)]
    freedom = len(squares) - len(rounds)
    if freedom < 1:
        return False
    normal = NormalDist()
    if max(squares) > normal.inv_cdf(_FALSE_ALARMS / 4 / len(squares)) ** 2:
        return True
    spread = 2 / (9 * freedom)  # Wilson and Hilferty's: the cube root of a chi-square is normal
    deviation = (math.cbrt(sum(squares) / freedom) - 1 + spread) / math.sqrt(spread)
    return deviation > normal.inv_cdf(1 - _FALSE_ALARMS / 2)


@dataclass(frozen=True, repr=False)
class TuningFigures(AtATable):
    best: str
    params: Mapping[str, float]
    estimate: Estimate
    """Its score, or for a player alone its guesses. It is from the `fresh_games` and no others."""
    fresh_games: int
    games: int
    seed: int
    against: Sequence[str]
    table: Rules
    complete: bool
    command: str
    """The `bench run` that plays the fresh games."""
    candidates: Sequence[Candidate]
    candidates_differ: bool
    faulty: Mapping[str, str]
    checked_views: Mapping[str, int]
    runs_as: Mapping[str, str] = field(default_factory=dict)
    engine: str | None = field(default=None, compare=False, kw_only=True)
    device: str | None = field(default=None, compare=False, kw_only=True)
    """The name of the GPU, if one played."""
    on_edge: Sequence[str] = ()
    """The keys whose best values lie at an end of their ranges."""
    defaults: Defaults | None = None
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False, kw_only=True)
    """By name, what each strategy does."""

    @property
    def is_alone(self) -> bool:
        return self.players == 1

    @property
    def _measure(self) -> str:
        return "mean_guesses" if self.is_alone else "score"

    @property
    def defaults_do_better(self) -> bool:
        if self.defaults is None:
            return False
        ours = self.estimate
        theirs = self.defaults.estimate
        higher, lower = (ours, theirs) if self.is_alone else (theirs, ours)
        margin = math.hypot(higher.value - higher.low, lower.high - lower.value)
        return higher.value - lower.value > margin

    @property
    def _score(self) -> Estimate:
        if self.is_alone:
            raise AttributeError("A player alone has no score. Read mean_guesses.")
        return self.estimate

    @property
    def score(self) -> float:
        return self._score.value

    @property
    def score_low(self) -> float:
        return self._score.low

    @property
    def score_high(self) -> float:
        return self._score.high

    @property
    def mean_guesses(self) -> float:
        if not self.is_alone:
            raise AttributeError("Guesses are tuned only for a player alone. Read score.")
        return self.estimate.value

    def _figures(self) -> Figures:
        keys = "games fresh_games seed pairs rules complete command"
        return with_interval(self._measure, self.estimate) | {
            key: getattr(self, key) for key in keys.split()
        }

    def to_dict(self) -> Figures:
        return {
            "best": self.best,
            "params": dict(self.params),
            **self._figures(),
            **self.table.seats_and_grid,
            "against": list(self.against),
            "runs_as": dict(self.runs_as),
            "engine": self.engine,
            "device": self.device,
            "candidates": len(self.candidates),
            "candidates_differ": self.candidates_differ,
            "on_edge": list(self.on_edge),
            "defaults_do_better": self.defaults_do_better,
            **with_interval(f"defaults_{self._measure}", self.defaults and self.defaults.estimate),
            "faulty_strategies": [
                {"strategy": label, "reason": why} for label, why in self.faulty.items()
            ],
        }

    def to_frame(self) -> DataFrame:
        params = {f"param_{key}": value for key, value in self.params.items()}
        row = {"best": self.best, **params, **self._figures(), "against": " ".join(self.against)}
        return frame([row | self.table.further_columns])
