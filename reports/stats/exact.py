"""Exact results, as figures and as text."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from reports.render.tables import Table
from reports.render.terminal import render_table
from reports.stats.summary import Exact
from reports.wording import counted, percent, wrap


def _chance(chance: float) -> str:
    return f"{100 * chance:.1e}%" if 0 < chance < 5e-7 else percent(chance, 4)


@dataclass(frozen=True, repr=False)
class ExactResults:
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

    def __repr__(self) -> str:
        stalemates = any(exact.stalemate for exact in self.values.values())
        chances, means = [], []
        for seating, exact in self.values.items():
            name = " v ".join(seating)
            chances.append([name, *map(_chance, exact[:3])])
            means.append([name, *(f"{mean:.4f}" for mean in exact[3:6])])
            means[-1] += [percent(exact.stalemate)] * stalemates
        mean_headers = ["P1 v P2", "Matches\nP1", "Matches\nP2", "Guesses"]
        parts = [
            wrap(
                f"Exact results with {counted(self.pairs, 'pair')} of cards. Player 1 (P1) starts."
            ),
            render_table(Table("Chances", ["P1 v P2", "P1 wins", "Tie", "P2 wins"], chances)),
            render_table(Table("Means", mean_headers + ["Stale-\nmates"] * stalemates, means)),
        ]
        return "\n\n".join(parts)
