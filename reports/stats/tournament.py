"""A tournament's figures: a summary of the ranked, and what became of every entrant."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from reports.stats.frames import Figures, frame, with_interval
from reports.stats.summary import SummaryFigures

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass
class Entrant:
    file: str | None
    """None for one that was named by a spec."""
    strategy: str | None
    """Its label; None if the file could not be loaded."""
    engine: str | None = None
    notes: int = 0
    reason: str | None = None
    """Why it is out, if it is."""
    replay: str | None = None
    """A command that shows its fault."""
    refusal: str | None = None
    """Why it runs as Python."""
    runs_as: str | None = None

    def __post_init__(self) -> None:
        self.file = self.file and self.file.encode(errors="backslashreplace").decode()

    @property
    def status(self) -> str:
        return "out" if self.reason else "ranked"


@dataclass(repr=False)
class TournamentFigures(SummaryFigures):
    entrants: Sequence[Entrant] = ()
    lost_games: Mapping[tuple[str, str], tuple[str, str, int]] = field(default_factory=dict)
    """By loser and winner: a seating and a game."""
    slow_games: int = 0

    @cached_property
    def ranks(self) -> dict[str | None, int]:
        return {each.strategy: rank for rank, each in enumerate(self.ranking, 1)}

    @cached_property
    def level_with_next(self) -> set[str]:
        """Those whose interval overlaps that of the next in the ranking."""
        neighbours = itertools.pairwise(self.ranking)
        return {one.strategy for one, two in neighbours if one.score.low <= two.score.high}

    def _entrant_figures(self) -> list[Figures]:
        """Best first, then those that are out."""
        rows = []
        for each in sorted(
            self.entrants, key=lambda each: self.ranks.get(each.strategy, len(self.ranks) + 1)
        ):
            rank = self.ranks.get(each.strategy)
            standing = self.ranking[rank - 1] if rank else None
            rows.append(
                {key: getattr(each, key) for key in ("file", "strategy", "status")}
                | {"rank": rank, **with_interval("score", standing.score if standing else None)}
                | {"level_with_next": each.strategy in self.level_with_next}
                | {key: getattr(each, key) for key in ("engine", "notes", "reason", "runs_as")}
            )
        return rows

    def to_dict(self) -> Figures:
        return super().to_dict() | {"entrants": self._entrant_figures()}

    def to_frame(self) -> DataFrame:
        """The grade book: a row for each entrant."""
        shared = {
            "seed": self.seed,
            "pairs": self.pairs,
            "rules": self.rules,
            "complete": self.complete,
        }
        return frame([row | shared for row in self._entrant_figures()])
