"""How well each player remembers."""

from __future__ import annotations

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from reports.stats.frames import Figures, frame, with_interval
from reports.stats.inference import Estimate

if TYPE_CHECKING:
    from polars import DataFrame


class Finding(enum.Enum):
    CAPACITY = enum.auto()
    FORGET = enum.auto()
    PERFECT = enum.auto()
    EITHER = enum.auto()
    """They lose cards, and both models explain that."""
    NEITHER = enum.auto()
    """Their curve of recall is far from that of both models."""
    TOO_LITTLE = enum.auto()
    """They lost no card, but had few to hold, or not for long."""
    NO_SIGN = enum.auto()
    """Their flips show no use of the faces that they had seen."""

    @property
    def model(self) -> str:
        is_clear = self in (Finding.CAPACITY, Finding.FORGET, Finding.PERFECT)
        return self.name.lower() if is_clear else "unclear"


class Capacity(NamedTuple):
    """With its 95% interval. None is more than the games could show."""

    value: int | None
    low: int
    high: int | None


class PlayerFit(NamedTuple):
    player: str
    games: int
    guesses: int
    finding: Finding
    capacity: Capacity
    forget: Estimate
    lapses: float
    held: float
    """How many cards they remembered, on average."""
    spec: str
    """A label that plays like them, under the better model."""
    recall: Mapping[int, Estimate]
    """By lag: the chance that a card is still remembered."""
    modelled: Mapping[int, float]
    """The same, if `spec` had seen their games."""

    @property
    def model(self) -> str:
        return self.finding.model

    def figures(self) -> Figures:
        return {
            "player": self.player,
            "games": self.games,
            "guesses": self.guesses,
            "model": self.model,
            **dict(zip(("capacity", "capacity_low", "capacity_high"), self.capacity, strict=True)),
            **with_interval("forget", self.forget),
            "lapses": self.lapses,
            "spec": self.spec,
        }


@dataclass(frozen=True, repr=False)
class FitFigures:
    people: Sequence[PlayerFit]
    seed: int | None = None
    """That of the games which were played for the fit, if any were."""

    def to_dict(self) -> Figures:
        people = []
        for person in self.people:
            recall = [
                {"lag": lag, **with_interval("chance", chance)}
                for lag, chance in person.recall.items()
            ]
            people.append(person.figures() | {"recall": recall})
        return {"seed": self.seed, "people": people}

    def to_frame(self) -> DataFrame:
        return frame([person.figures() for person in self.people])
