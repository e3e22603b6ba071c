"""The figures of `explain`: the score, habits and choices of each side."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwork.labels import AGENTS, Seating, name_in
from reports.stats.commands.advice import Advice
from reports.stats.commands.course import Course
from reports.stats.commands.habits import Habit, Habits, mean_habits
from reports.stats.frames import Figures, frame, with_interval
from reports.stats.inference import Estimate, mean_score
from reports.stats.moments import Moments, Weighted, means
from reports.stats.standings.shares import Sample
from reports.stats.summary import SummaryFigures
from reports.stats.tally import Tallies

if TYPE_CHECKING:
    from polars import DataFrame


class Side(NamedTuple):
    """A strategy, in some of the seats."""

    strategy: str
    name: str
    """Its label; in self-play, its seats."""
    seats: Mapping[Seating, list[int]]

    def weights(self, seating: Seating) -> list[float]:
        """By seat, those that average over its own."""
        own = self.seats[seating]
        return [(seat in own) / len(own) for seat in range(len(seating))]


@dataclass(repr=False)
class ExplanationFigures:
    """How a strategy and its opponent play. Alone, it may have none."""

    strategy: str
    against: str | None
    summary: SummaryFigures
    """That of `run`, for the same games."""
    habit_tallies: Mapping[Seating, Moments]
    courses: Mapping[Seating, Course]
    advice: Advice | None = None
    """For two players, unless it was not wanted or not finished."""

    @cached_property
    def sides(self) -> list[Side]:
        """The strategy, and then its opponent. A side that has not played yet is left out."""
        seatings = list(self.summary.tallies)
        players = self.summary.players
        if players > 1 and self.against == self.strategy:
            others = "Player 2" if players == 2 else "the other players"
            return [
                Side(self.strategy, "Player 1", {seatings[0]: [0]}),
                Side(self.strategy, others, {seatings[0]: list(range(1, players))}),
            ]
        sides = []
        for label in dict.fromkeys(filter(None, [self.strategy, self.against])):
            seats = {
                seating: [seat for seat in range(players) if seating[seat] == label]
                for seating in seatings
                if label in seating
            }
            sides.append(Side(label, label, seats))
        return [side for side in sides if side.seats]

    def score_of(self, side: Side) -> Estimate:
        """As `run` works it out."""
        tallies = Tallies((seating, self.summary.tallies[seating]) for seating in side.seats)
        if self.summary.players == 2:
            return mean_score(
                [
                    tally.outcomes if side.seats[seating] == [0] else tally.outcomes.flipped()
                    for seating, tally in tallies.items()
                ]
            )
        weights = np.array([side.weights(seating) for seating in tallies])
        return Sample.of_lineup(tallies).mean_score(weights).estimate

    def habits_of(self, side: Side) -> Habits:
        """For one player of that side."""
        parts = (
            Weighted(self.habit_tallies[seating], side.weights(seating)) for seating in side.seats
        )
        return mean_habits(parts, self.summary.table, self.is_agent(side))

    def is_agent(self, side: Side) -> bool:
        return self.summary.runs_as.get(name_in(side.strategy)) in AGENTS

    def choices_of(self, side: Side) -> NDArray[np.int64]:
        """[pairs left, singles, Choice]: the number of guesses."""
        own = [self.courses[seating].choices[seats] for seating, seats in side.seats.items()]
        choices: NDArray[np.int64] = np.concatenate(own).sum(axis=0)
        return choices

    def lead(self) -> list[Estimate]:
        """By pairs taken: the strategy's matches, less the mean of the other players'."""
        own, other = self.sides
        parts = [
            Weighted(
                course.so_far, np.subtract(own.weights(seating), other.weights(seating)).tolist()
            )
            for seating, course in self.courses.items()
        ]
        return means(parts, -self.summary.pairs, self.summary.pairs)

    def guesses_so_far(self, side: Side) -> list[Estimate]:
        """By pairs taken, for a player alone."""
        parts = [Weighted(self.courses[seating].so_far, [1]) for seating in side.seats]
        return means(parts, 0, self.summary.table.guess_limit)

    def _habit_figures(self) -> list[Figures]:
        rows = []
        for side in self.sides:
            row: Figures = {"strategy": side.strategy, "side": side.name}
            row["games"] = sum(self.summary.tallies[seating].games for seating in side.seats)
            row |= with_interval("score", self.score_of(side))
            if self.summary.players == 1:
                row |= with_interval(
                    "mean_guesses", self.summary.model.by_label[side.strategy].estimate
                )
            habits = self.habits_of(side)
            for habit in Habit:
                row |= with_interval(habit.value, habits.get(habit))
            rows.append(row)
        return rows

    def _shared_figures(self) -> Figures:
        summary = self.summary
        return {"seed": summary.seed, **summary.table.figures, "complete": summary.complete}

    @property
    def habits(self) -> DataFrame:
        """A row for each side."""
        return frame(self._habit_figures())

    def to_dict(self) -> Figures:
        runs_as = dict(self.summary.runs_as)
        figures = self._shared_figures() | {"runs_as": runs_as, "habits": self._habit_figures()}
        if self.summary.players == 2:
            figures["advice"] = self.advice.figures() if self.advice else None
        return figures

    def to_frame(self) -> DataFrame:
        return frame([row | self._shared_figures() for row in self._habit_figures()])
