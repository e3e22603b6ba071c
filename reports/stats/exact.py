"""Exact results."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from reports.labels import Seating
from reports.setups import COLUMNS, PLAYERS, Setup
from reports.stats.frames import Figures, frame

if TYPE_CHECKING:
    from polars import DataFrame


class Exact(NamedTuple):
    """A seating's exact chances and means."""

    p1_win: float
    tie: float
    p2_win: float
    p1_matches: float
    p2_matches: float
    guesses: float
    stalemate: float

    @property
    def p1_score(self) -> float:
        return self.p1_win + self.tie / 2

    @property
    def p1_margin(self) -> float:
        return self.p1_matches - self.p2_matches

    def flipped(self) -> Exact:
        return Exact(
            self.p2_win,
            self.tie,
            self.p1_win,
            self.p2_matches,
            self.p1_matches,
            self.guesses,
            self.stalemate,
        )


@dataclass(frozen=True, repr=False)
class ExactFigures:
    """`seatings` is a polars frame, with a row for each seating on each table."""

    tables: dict[int, dict[Seating, Exact]]
    """By pairs, then by labels."""
    rules: str
    players: int = PLAYERS
    columns: int = COLUMNS

    @property
    def pairs(self) -> int | list[int]:
        return list(self.tables) if len(self.tables) > 1 else min(self.tables)

    @property
    def setup(self) -> Setup:
        return Setup(max(self.tables), self.rules, self.players, self.columns)

    @property
    def values(self) -> dict[Seating, Exact]:
        """The exact values of the largest table."""
        return self.tables[max(self.tables)]

    def _figures(self) -> list[Figures]:
        return [
            {"pairs": pairs, **_seating_figures(seating, exact)}
            for pairs, values in self.tables.items()
            for seating, exact in values.items()
        ]

    @property
    def seatings(self) -> DataFrame:
        return frame(self._figures())

    def to_frame(self) -> DataFrame:
        shared = {"rules": self.rules, **self.setup.further_columns}
        return frame([row | shared for row in self._figures()])

    def to_dict(self) -> Figures:
        table = {"pairs": self.pairs, "rules": self.rules, **self.setup.seats_and_grid}
        return table | {"seatings": self._figures()}


def _seating_figures(seating: Seating, exact: Exact) -> Figures:
    if len(seating) == 1:
        return {"p1": seating[0], "p1_matches": exact.p1_matches, "guesses": exact.guesses}
    p1, p2 = seating
    return {"p1": p1, "p2": p2, **exact._asdict(), "p1_margin": exact.p1_margin}
