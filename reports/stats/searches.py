"""What the two searches for a better strategy find."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from reports.stats.frames import Figures, frame, with_interval
from reports.stats.inference import Estimate

if TYPE_CHECKING:
    from polars import DataFrame

_ROUNDING = 1e-12  # of the solver's sums


@dataclass(frozen=True, repr=False)
class ReplyFigures:
    opponent: str
    pairs: int
    rules: str
    score_as_p1: float
    score_as_p2: float
    moves: Mapping[str, float]
    """What the reply does, in words, and in what share of its guesses."""
    waits_on_itself: bool
    """Whether a game against itself might never end."""
    saved: str | None
    load_flags: Sequence[str]
    free_name: str = "reply"
    """One under which the saved reply can be loaded beside its opponent."""

    @property
    def score(self) -> float:
        mean = (self.score_as_p1 + self.score_as_p2) / 2
        return 0.5 if abs(mean - 0.5) < _ROUNDING else mean

    @property
    def exploitability(self) -> float:
        return self.score - 0.5

    def _figures(self) -> Figures:
        keys = "opponent pairs rules score_as_p1 score_as_p2 score exploitability"
        return {key: getattr(self, key) for key in keys.split()}

    def to_dict(self) -> Figures:
        return self._figures() | {"moves": dict(self.moves)}

    def to_frame(self) -> DataFrame:
        return frame([self._figures()])


class Candidate(NamedTuple):
    """One that the search tried. Its score is that of the search's own games, and so biased."""

    label: str
    params: Mapping[str, float]
    games: int
    score: float


@dataclass(frozen=True, repr=False)
class TuningFigures:
    best: str
    params: Mapping[str, float]
    estimate: Estimate
    """From the `fresh_games` alone."""
    fresh_games: int
    games: int
    seed: int
    against: Sequence[str]
    pairs: int
    rules: str
    complete: bool
    command: str
    """The `bench run` that plays the fresh games."""
    candidates: Sequence[Candidate]
    faulty: Mapping[str, str]
    checked_views: Mapping[str, int]
    runs_as: Mapping[str, str] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return self.estimate.value

    @property
    def score_low(self) -> float:
        return self.estimate.low

    @property
    def score_high(self) -> float:
        return self.estimate.high

    def _figures(self) -> Figures:
        keys = "games fresh_games seed pairs rules complete command"
        return with_interval("score", self.estimate) | {
            key: getattr(self, key) for key in keys.split()
        }

    def to_dict(self) -> Figures:
        return {
            "best": self.best,
            "params": dict(self.params),
            **self._figures(),
            "against": list(self.against),
            "runs_as": dict(self.runs_as),
            "candidates": len(self.candidates),
            "faulty_strategies": [
                {"strategy": label, "reason": why} for label, why in self.faulty.items()
            ],
        }

    def to_frame(self) -> DataFrame:
        params = {f"param_{key}": value for key, value in self.params.items()}
        return frame(
            [{"best": self.best, **params, **self._figures(), "against": " ".join(self.against)}]
        )
