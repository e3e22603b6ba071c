"""A comparison that may stop at any look: a confidence sequence for the score, by betting."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from groundwork.rules import Rules
from reports.stats.frames import AtATable, Figures, frame
from reports.stats.inference import Estimate, Outcomes

if TYPE_CHECKING:
    from polars import DataFrame

Floats = NDArray[np.float64]
# Bold bets settle a lopsided pairing soon; timid ones resolve small differences.
BETS = 0.9 * 0.5 ** np.arange(16)


def lower_bound(
    values: Floats,
    counts: Floats,
    lowest: float,
    error_rate: float,
    stakes: Callable[[float], Floats],
) -> float:
    """The highest mean that a gambler who bet on "more than that" has refuted.

    Staking a fixed share on each game is fair if the mean is as claimed, so the wealth passes
    1 / error_rate with at most that chance, ever (Ville's inequality). `stakes` gives the shares
    for a claim.
    """
    needed = math.log(len(BETS) / error_rate)
    low = lowest
    high = float(counts @ values / counts.sum())
    for _ in range(40):
        claim = (low + high) / 2
        log_wealth = counts @ np.log1p(stakes(claim) * (values[:, np.newaxis] - claim))
        low, high = (claim, high) if np.logaddexp.reduce(log_wealth) >= needed else (low, claim)
    return low


def score_sequence(outcomes: Outcomes, confidence: float) -> Estimate:
    """The score, with an interval that holds at every look at which the seatings are level."""

    def at_least(side: Outcomes) -> float:
        points = np.array([1, 0.5, 0])
        return lower_bound(points, np.array(side, float), 0, (1 - confidence) / 2, lambda _: BETS)

    return Estimate(outcomes.score, at_least(outcomes), 1 - at_least(outcomes.flipped()))


def elo(score: float) -> float | None:
    """The rating difference that predicts this score; None where it would be infinite."""
    return 400 * math.log10(score / (1 - score)) if 0 < score < 1 else None


@dataclass(frozen=True, repr=False)
class ComparisonFigures(AtATable):
    """Where a comparison stands. `outcomes` and `score` are those of `a`."""

    a: str
    b: str
    outcomes: Outcomes
    seed: int
    table: Rules
    confidence: float
    margin: float
    score: Estimate
    complete: bool = True
    checked_views: Mapping[str, int] = field(default_factory=dict)
    runs_as: Mapping[str, str] = field(default_factory=dict, compare=False)
    engine: str | None = field(default=None, compare=False, kw_only=True)
    device: str | None = field(default=None, compare=False, kw_only=True)
    """The name of the GPU, if one played."""
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False, kw_only=True)
    """By name, what each strategy does."""

    @property
    def games(self) -> int:
        return self.outcomes.games

    @property
    def better(self) -> str | None:
        return self.a if self.score.low > 0.5 else self.b if self.score.high < 0.5 else None

    @property
    def within_margin(self) -> bool:
        return 0.5 - self.margin <= self.score.low and self.score.high <= 0.5 + self.margin

    @property
    def verdict(self) -> str:
        return "better" if self.better else "no difference" if self.within_margin else "undecided"

    def _figures(self) -> Figures:
        keys = "seed pairs complete a b games better verdict confidence margin rules"
        ends = ("", "_low", "_high")
        return {
            **{key: getattr(self, key) for key in keys.split()},
            **dict(zip(("a_wins", "ties", "b_wins"), self.outcomes, strict=True)),
            **{f"a_score{end}": score for end, score in zip(ends, self.score, strict=True)},
            **{f"a_elo{end}": elo(score) for end, score in zip(ends, self.score, strict=True)},
            "checked_views": sum(self.checked_views.values()),
        }

    def to_dict(self) -> Figures:
        played = {"runs_as": dict(self.runs_as), "engine": self.engine, "device": self.device}
        return self._figures() | self.table.seats_and_grid | played

    def to_frame(self) -> DataFrame:
        return frame([self._figures() | self.table.further_columns])
