"""What `solve` finds: the best move in each position, and the value of every move."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwork.rules import Rules
from reports.moves import Move
from reports.stats.frames import AtATable, Figures, frame

if TYPE_CHECKING:
    from polars import DataFrame


class Goal(enum.StrEnum):
    WIN = "win"
    MARGIN = "margin"


class Place(NamedTuple):
    """A position, as the mover sees it."""

    pairs_left: int
    singles: int
    lead: int


@dataclass(frozen=True, eq=False)
class BestPlay:
    """The axis of leads runs from -pairs to pairs.

    Attributes:
        moves: [pairs left, singles, whether the opponent has just passed, lead]
        values: [pairs left, singles, lead, Move]: the mover's score, or the margin still to come,
            after no pass. NaN where there is no such move or position.
    """

    moves: NDArray[np.int8]
    values: NDArray[np.float64]

    @classmethod
    def blank(cls, pairs: int) -> BestPlay:
        sizes = pairs + 1
        leads = 2 * pairs + 1
        moves = np.full((sizes, sizes, 2, leads), Move.UNSEEN, np.int8)
        return cls(moves, np.full((sizes, sizes, leads, len(Move)), np.nan))

    @property
    def pairs(self) -> int:
        return len(self.moves) - 1

    @property
    def arises(self) -> NDArray[np.bool_]:
        """[pairs left, singles]: whether the recall allows that position."""
        return ~np.isnan(self.values[:, :, 0, Move.UNSEEN])

    def best(self, place: Place, after_a_pass: bool = False) -> Move:
        left, singles, lead = place
        return Move(self.moves[left, singles, int(after_a_pass), self.pairs + lead])

    def values_at(self, place: Place) -> dict[Move, float]:
        left, singles, lead = place
        values = self.values[left, singles, self.pairs + lead].tolist()
        return {move: values[move] for move in Move if singles >= move.singles_needed}

    def by_score(self) -> NDArray[np.int8]:
        """The moves, with the mover's matches in place of its lead."""
        plan = np.full((*self.moves.shape[:3], self.pairs + 1), Move.UNSEEN, np.int8)
        for left in range(1, self.pairs + 1):
            taken = self.pairs - left
            leads = np.arange(-taken, taken + 1, 2)
            plan[left, :, :, : taken + 1] = self.moves[left].take(self.pairs + leads, axis=2)
        return plan


@dataclass(frozen=True, repr=False, eq=False)
class SolutionFigures(AtATable):
    """`positions` is a polars frame, with a row for each position."""

    table: Rules
    capacity: int | None
    goal: Goal
    play: BestPlay
    at: Place | None
    saved: str | None

    @property
    def value(self) -> float:
        """Player 1's score, or mean margin."""
        return self.play.values_at(Place(self.table.pairs, 0, 0))[Move.UNSEEN]

    def _places(self) -> Iterator[Place]:
        """A level score, and for winning every other lead that the table allows."""
        if self.at:
            yield self.at
            return
        for left in range(self.table.pairs, 0, -1):
            taken = self.table.pairs - left
            leads = {0, *range(-taken, taken + 1, 2)} if self.goal is Goal.WIN else {0}
            for singles in np.flatnonzero(self.play.arises[left]).tolist():
                yield from (Place(left, singles, lead) for lead in sorted(leads))

    def _moves_at(self, place: Place) -> Figures:
        return {
            **place._asdict(),
            "best": self.play.best(place).word,
            "best_after_a_pass": self.play.best(place, after_a_pass=True).word,
        }

    def _rows(self) -> Iterator[Figures]:
        for place in self._places():
            values = self.play.values_at(place)
            yield self._moves_at(place) | {f"value_{move.word}": values.get(move) for move in Move}

    def _shared_figures(self) -> Figures:
        return {"for": self.goal.value, "capacity": self.capacity, **self.table.figures}

    @property
    def positions(self) -> DataFrame:
        return frame(list(self._rows()))

    def to_frame(self) -> DataFrame:
        shared = self._shared_figures()
        return frame([row | shared for row in self._rows()])

    def to_dict(self) -> Figures:
        positions = []
        for place in self._places():
            values = {move.word: value for move, value in self.play.values_at(place).items()}
            positions.append(self._moves_at(place) | {"values": values})
        return self._shared_figures() | {"value": self.value, "positions": positions}
