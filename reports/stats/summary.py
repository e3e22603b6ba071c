"""The summary of a run or an analysis: every figure, as frames and as JSON."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from groundwork.labels import BLIND_TO_THE_SCORE, Seating, sort_key, split_label
from groundwork.rules import Rules
from reports.columns import seat_keys
from reports.rows import LoadedStrategies
from reports.stats.commands.exact import Exact
from reports.stats.frames import AtATable, Figures, frame, with_interval
from reports.stats.inference import Estimate
from reports.stats.log_checks import LogChecks
from reports.stats.standings import estimator_for
from reports.stats.standings.group import Seats
from reports.stats.standings.model import Lineup, Standing, Standings
from reports.stats.tally import Tallies, Tally, total
from reports.stats.totals import for_each, totals_by_seat

if TYPE_CHECKING:
    from polars import DataFrame


@dataclass(repr=False)
class SummaryFigures(AtATable):
    """What a set of games shows.

    `statistics` holds the totals, by seat. `seatings`, `pairings` and `standings` are
    polars frames, with the columns that `to_dict` and `--json` have as keys. So is `seats`, which
    has rows from three players on.
    """

    tallies: Tallies[Seating]
    table: Rules
    seed: int | None
    complete: bool = True
    command: str = ""
    """The command line that reproduces this summary."""
    load_flags: Mapping[str, str] = field(default_factory=dict)
    """By strategy name, what a command needs to find a loaded strategy."""
    loaded: LoadedStrategies = field(default_factory=dict)
    exact: Mapping[Seating, Exact] = field(default_factory=dict)
    play_seconds: float | None = None
    checked_games: int = 0
    """How many of the games the reference engine replayed, with the same result."""
    faults: list[str] = field(default_factory=list)
    """A message for each lineup that was dropped."""
    faulty: Mapping[str, str] = field(default_factory=dict)
    """By label, why each faulty strategy is not ranked."""
    checked_views: Mapping[str, int] = field(default_factory=dict)
    """By strategy, on how many Views its compiled and its Python functions were compared."""
    games_in_python: int = 0
    """How many games the kernel left to the reference engine."""
    runs_as: Mapping[str, str] = field(default_factory=dict)
    """By strategy: `compiled`, `numba` or `python`."""
    engine: str | None = field(default=None, compare=False, kw_only=True)
    device: str | None = field(default=None, compare=False, kw_only=True)
    """The name of the GPU, if one played."""
    skipped: list[Figures] | None = None
    """With --skip-bad, the place and cause of each illegal game."""
    against: Sequence[str] = field(default=(), compare=False, kw_only=True)
    """The opponents that a run was given."""
    blind_to_the_score: Collection[str] = field(
        default=BLIND_TO_THE_SCORE, compare=False, kw_only=True
    )
    """The names of strategies that are known never to read it."""
    full: bool = False
    """Whether `print` gives every table."""
    log_checks: LogChecks = field(default_factory=LogChecks)
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False, kw_only=True)
    """By name, what each strategy does."""

    def __post_init__(self) -> None:
        def order(seating: Seating) -> tuple[object, ...]:
            keys = list(map(sort_key, seating))
            return sorted(keys), keys

        self.tallies = Tallies((key, self.tallies[key]) for key in sorted(self.tallies, key=order))

    @property
    def labels(self) -> set[str]:
        """Of all who played."""
        return {label for seating in self.tallies for label in seating}

    @cached_property
    def overall(self) -> Tally:
        return total(self.tallies.values())

    @cached_property
    def model(self) -> Standings:
        return Standings(self.tallies, estimator_for(self.table), self.faulty, self.against)

    @property
    def ranking(self) -> list[Standing]:
        return self.model.ranking

    @cached_property
    def p1_score(self) -> Estimate | None:
        """Player 1's score over the lineups in which skill cancels out."""
        return self.model.estimator.p1_score(self.model.lineups)

    @cached_property
    def decimals(self) -> int:
        """The decimals of a printed percentage: more where the games are enough to fix them."""
        return 3 if max((tally.games for tally in self.tallies.values()), default=0) >= 10**7 else 2

    def exact_for(self, lineup: Lineup) -> Exact | None:
        """The exact values of a lineup, in the order of its labels and mixed as it was played."""
        if not all(seating in self.exact for seating in lineup.seatings):
            return None
        sides = [
            (
                self.exact[seating] if seating == lineup.labels else self.exact[seating].flipped(),
                tally,
            )
            for seating, tally in lineup.seatings.items()
        ]
        weighted = [[value * tally.games for value in exact] for exact, tally in sides]
        return Exact(*(sum(values) / lineup.tally.games for values in zip(*weighted, strict=True)))

    def parameters(self, label: str) -> dict[str, float]:
        """A label's settings, with the defaults that it leaves out where those are known."""
        name, settings = split_label(label)
        return {
            "forget": 0.0,
            "slip": 0.0,
            **self.loaded.get(name, {}).get("params", {}),
            **dict(settings),
        }

    @property
    def statistics(self) -> Figures:
        return totals_by_seat(self.overall)

    @property
    def seatings(self) -> DataFrame:
        return frame(self._seating_figures())

    @property
    def pairings(self) -> DataFrame:
        return frame(self._pairing_figures())

    @property
    def standings(self) -> DataFrame:
        return frame(self.standing_figures())

    @property
    def seats(self) -> DataFrame:
        return frame(self._seat_figures())

    def _seat_figures(self) -> list[Figures]:
        return Seats(self.model.lineups).figures() if self.players > 2 and self.tallies else []

    def _seating_figures(self) -> list[Figures]:
        rows = []
        for seating, tally in self.tallies.items():
            keys = seat_keys(len(seating))
            labels: Figures = dict(zip(keys, seating, strict=True))
            exact = self._exact_figures(self.exact.get(seating), keys)
            scores = for_each(keys, "score", tally.scores) if self.players > 2 else {}
            rows.append(labels | totals_by_seat(tally) | scores | exact)
        return rows

    def _pairing_figures(self) -> list[Figures]:
        rows = self.model.estimator.pairing_figures(self.model)
        if self.players == 2:
            keys = self._parameter_keys(self.model.by_label)
            for row, lineup in zip(rows, self.model.named, strict=True):
                row |= self._parameter_figures("a_param", row["a"], keys)
                row |= self._parameter_figures("b_param", row["b"], keys)
                row |= self._exact_figures(self.exact_for(lineup), ("a", "b"))
        return rows

    def _parameter_figures(self, prefix: str, label: str, keys: list[str]) -> Figures:
        values = self.parameters(label)
        return {f"{prefix}_{key}": float(values[key]) if key in values else None for key in keys}

    def _parameter_keys(self, labels: Iterable[str]) -> list[str]:
        keys = {key for label in labels for key, _ in split_label(label)[1]}
        keys |= {key for strategy in self.loaded.values() for key in strategy["params"]}
        return sorted(keys)

    def standing_figures(self) -> list[Figures]:
        estimator = self.model.estimator
        return [
            {
                "strategy": standing.strategy,
                "games": standing.games,
                **with_interval(estimator.measure, standing.estimate),
                **estimator.further_figures(self.model, standing),
            }
            for standing in self.ranking
        ]

    def _exact_figures(self, exact: Exact | None, sides: Sequence[str]) -> Figures:
        if not self.exact:
            return {}
        if self.players == 1:
            return {"exact_mean_guesses": exact.guesses if exact else None}
        one, two = sides
        keys = f"{one}_win_rate tie_rate {two}_win_rate {one}_mean_matches {two}_mean_matches"
        names = [f"exact_{key}" for key in (*keys.split(), "mean_guesses", "stalemate_rate")]
        return dict(zip(names, exact, strict=True)) if exact else dict.fromkeys(names)

    def to_dict(self) -> Figures:
        """What `--json` prints."""
        figures = {
            "seed": self.seed,
            **self.table.figures,
            "complete": self.complete,
            "statistics": self.statistics if self.tallies else None,
            "seatings": self._seating_figures(),
            "pairings": self._pairing_figures(),
            "standings": self.standing_figures(),
            **with_interval("p1_score", self.p1_score),
            "faulty_strategies": [
                {"strategy": label, "reason": why} for label, why in self.faulty.items()
            ],
        }
        if self.players > 2:
            figures["seats"] = self._seat_figures()
        if self.model.round_robin:
            figures |= self.model.round_robin.figures()
        if self.log_checks.games:
            figures["other_logs"] = dict(vars(self.log_checks))
        if self.skipped is not None:
            figures["skipped"] = self.skipped
        if self.play_seconds is not None:
            figures["play_seconds"] = self.play_seconds
            figures |= {"checked_games": self.checked_games, "faults": self.faults}
            figures["checked_views"] = sum(self.checked_views.values())
            figures["games_in_python"] = self.games_in_python
            figures["runs_as"] = dict(self.runs_as)
            figures |= {"engine": self.engine, "device": self.device}
        return figures

    def to_frame(self) -> DataFrame:
        """What --report saves as a table: the pairings of two players, or else the standings.

        Where there are none, or three or more only play themselves, it is the seatings.
        """
        rows = self._pairing_figures() if self.players == 2 else self._standings_in_full()
        rows = rows or self._seating_figures()
        shared = {"seed": self.seed, "pairs": self.pairs, "complete": self.complete}
        shared_last = {"rules": self.rules, **self.table.further_columns}
        rows = [row | shared | shared_last for row in rows]
        if self.faulty:  # once, in the first row
            listing = (f"{label}: {why}" for label, why in self.faulty.items())
            rows[0]["faulty_strategies"] = " | ".join(listing).replace("\n", " ")
        return frame(rows)

    def _standings_in_full(self) -> list[Figures]:
        """The standings with each strategy's parameters; and alone, with its statistics."""
        if not self.model.counted:
            return []
        rows = self.standing_figures()
        keys = self._parameter_keys(row["strategy"] for row in rows)
        for row in rows:
            label = row["strategy"]
            row |= self._parameter_figures("param", label, keys)
            if self.players == 1:
                row |= totals_by_seat(self.tallies[label,])
                row |= self._exact_figures(self.exact.get((label,)), seat_keys(1))
        return rows
