"""A tournament's figures: a summary of the ranked, and what became of every entrant."""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from groundwork.labels import AGENTS, BUILT_IN_NAMES, Seating, encodable, name_in
from reports.stats.frames import Figures, frame, with_interval
from reports.stats.standings import estimator_for
from reports.stats.standings.model import Standings
from reports.stats.summary import SummaryFigures
from reports.stats.tally import Tallies

if TYPE_CHECKING:
    from polars import DataFrame


class GameName(NamedTuple):
    seating: Seating
    number: int
    result: str = ""
    """As `GameResult.spelled` gives it. A faulty game has none."""

    def needs_only(self, label: str) -> bool:
        """Whether the other players are built in."""
        return BUILT_IN_NAMES.issuperset(name_in(other) for other in self.seating if other != label)


class Status(enum.StrEnum):
    """What became of a file or an entrant."""

    RANKED = "ranked"
    UNPLAYED = "unplayed"
    """It passed its trial, but had no opponent, or the tournament was interrupted."""
    OUT = "out"
    SKIPPED = "skipped"


class Failing(enum.Enum):
    """Why an entrant is out, in words that the whole class may read."""

    LOADING = "Its file could not be used."
    PLAY = "It had a fault in play."
    CRASH = "It ended its process."
    TIME = "It took too long."
    MEMORY = "It took too much memory."


@dataclass
class Entrant:
    file: str | None
    """Its path within the class. None for one that was named by a spec."""
    strategy: str | None
    """Its label; None if the file could not be loaded."""
    engine: str | None = None
    notes: int = 0
    reason: str | None = None
    """Why it is out or skipped, if it is."""
    replay: str | None = None
    """A command that shows its fault."""
    refusal: str | None = None
    """Why it runs as Python."""
    runs_as: str | None = None
    failing: Failing = Failing.PLAY
    skipped: bool = False
    """It is a file that is no entry."""
    faulty_game: GameName | None = None
    """That of its fault. `replay` shows it, if it can be played again."""
    has_played: bool = True
    student: str | None = None
    notices: Sequence[str] = ()
    """Of likely mistakes in its file."""

    def __post_init__(self) -> None:
        self.file = self.file and encodable(self.file)
        self.student = self.student and encodable(self.student)
        self.reason = self.reason and encodable(self.reason)

    @property
    def status(self) -> Status:
        if self.skipped:
            return Status.SKIPPED
        if self.reason:
            return Status.OUT
        return Status.RANKED if self.has_played else Status.UNPLAYED


@dataclass(repr=False)
class TournamentFigures(SummaryFigures):
    entrants: Sequence[Entrant] = ()
    alike: Sequence[Sequence[str]] = ()
    """Groups of labels that made the same moves in every game tried."""
    slow_games: int = 0
    recall: str = ""
    """The settings that all entrants have been given."""

    @property
    def recall_in_words(self) -> str:
        """A sentence after a space, or nothing."""
        has_agents = any(entrant.runs_as in AGENTS for entrant in self.entrants)
        who = "All but the agents" if has_agents else "All"
        return f" {who} play with {self.recall}." if self.recall else ""

    @cached_property
    def model(self) -> Standings:
        return Standings(self.tallies, estimator_for(self.table), self.faulty, alike=self.alike)

    def plays_like(self, label: str | None) -> list[str]:
        return [other for other in self.model.alike.get(label or "", ()) if other != label]

    def with_status(self, status: Status) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.status == status]

    def short_label(self, label: str) -> str:
        """A label without the settings that all entrants share."""
        name, _, settings = label.partition(":")
        own = [setting for setting in settings.split(",") if setting not in self.recall.split(",")]
        return f"{name}:{','.join(own)}" if any(own) else name

    @cached_property
    def in_short(self) -> TournamentFigures:
        """The same figures under short labels, which are for reading and not for commands."""
        tallies = Tallies(
            (tuple(map(self.short_label, seating)), tally)
            for seating, tally in self.tallies.items()
        )
        entrants = [
            replace(entrant, strategy=entrant.strategy and self.short_label(entrant.strategy))
            for entrant in self.entrants
        ]
        alike = [list(map(self.short_label, group)) for group in self.alike]
        return replace(self, tallies=tallies, entrants=entrants, alike=alike)

    @cached_property
    def ranks(self) -> dict[str | None, int]:
        """Those that play alike share the best of their places."""
        places = {standing.strategy: place for place, standing in enumerate(self.ranking, 1)}
        return {
            label: min(places[one] for one in (label, *self.plays_like(label))) for label in places
        }

    @cached_property
    def level_with_next(self) -> set[str]:
        """Those whose interval overlaps that of the next in the ranking."""
        neighbours = itertools.pairwise(self.ranking)
        return {one.strategy for one, two in neighbours if one.estimate.low <= two.estimate.high}

    def _entrant_figures(self) -> list[Figures]:
        """A row for each entrant: best first, then those that are out, then the skipped files."""
        rows = []
        places = {standing.strategy: place for place, standing in enumerate(self.ranking)}
        for entrant in sorted(
            self.entrants, key=lambda one: places.get(one.strategy or "", len(places))
        ):
            rank = self.ranks.get(entrant.strategy)
            standing = self.model.by_label.get(entrant.strategy or "")
            rows.append(
                {"student": entrant.student, "file": entrant.file, "strategy": entrant.strategy}
                | {"status": entrant.status.value}
                | {"rank": rank, **with_interval("score", standing.estimate if standing else None)}
                | {"level_with_next": entrant.strategy in self.level_with_next}
                | {key: getattr(entrant, key) for key in ("engine", "notes", "reason", "runs_as")}
                | {"plays_like": self.plays_like(entrant.strategy)}
            )
        return rows

    def to_dict(self) -> Figures:
        return super().to_dict() | {"entrants": self._entrant_figures()}

    def to_frame(self) -> DataFrame:
        """The grade book: a row for each student, which is that of their best entrant."""
        shared = {
            "seed": self.seed,
            "pairs": self.pairs,
            "rules": self.rules,
            "complete": self.complete,
            **self.table.further_columns,
        }
        best: dict[str, Figures] = {}
        for row in self._entrant_figures():
            if row["student"]:
                best.setdefault(row["student"], row)
        return frame([_as_graded(row) | shared for row in best.values()])


def _as_graded(row: Figures) -> Figures:
    """What a teacher reads comes first. The interval is rounded outwards."""
    keys = "student", "rank", "score", "score_low", "score_high", "status", "reason"
    graded = {key: row[key] for key in keys} | row
    graded["plays_like"] = " ".join(row["plays_like"]) or None
    for key, rounding in ("score", round), ("score_low", math.floor), ("score_high", math.ceil):
        graded[key] = row[key] and rounding(1000 * row[key]) / 1000
    return graded
