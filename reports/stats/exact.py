"""Exact results."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl


class Exact(NamedTuple):
    """A seating's exact chances and means."""

    p1_win: float
    tie: float
    p2_win: float
    p1_matches: float
    p2_matches: float
    guesses: float
    stalemate: float

    def flipped(self) -> "Exact":
        return Exact(
            self.p2_win, self.tie, self.p1_win, self.p2_matches, self.p1_matches, *self[5:]
        )


@dataclass(frozen=True, repr=False)
class ExactFigures:
    """`seatings` is a polars frame with a row for each; `values` has them by their labels."""

    pairs: int
    values: dict[tuple[str, str], Exact]

    def _figures(self) -> list[dict[str, Any]]:
        return [
            {"pairs": self.pairs, "p1": p1, "p2": p2, **exact._asdict()}
            for (p1, p2), exact in self.values.items()
        ]

    @property
    def seatings(self) -> pl.DataFrame:
        return pl.DataFrame(self._figures())

    def to_frame(self) -> pl.DataFrame:
        return self.seatings

    def to_dict(self) -> dict[str, Any]:
        return {"pairs": self.pairs, "seatings": self._figures()}
