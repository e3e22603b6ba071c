"""The summary of a run or an analysis: every figure, as frames and as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from groundwork.labels import Seating, player_names, sort_key, split_label
from groundwork.rules import Rules
from reports.columns import seat_keys
from reports.rows import LoadedStrategies
from reports.stats.at_a_table import AtATable
from reports.stats.commands.exact import Exact
from reports.stats.frames import Figures, frame, with_interval
from reports.stats.inference import Estimate, mean_score, rate
from reports.stats.log_checks import LogChecks
from reports.stats.standings.alone import Solo
from reports.stats.standings.group import Group
from reports.stats.standings.takings import Takings
from reports.stats.standings.two import (
    Pairing,
    Standing,
    common_opponent,
    comparable,
    find_pairings,
    find_standings,
)
from reports.stats.tally import Tallies, Tally, total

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
    skipped: list[Figures] | None = None
    """With --skip-bad, the place and cause of each illegal game."""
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
    def solo(self) -> Solo:
        """What the games show, if each has one player."""
        return Solo(self.tallies, self.table, self.faulty)

    @cached_property
    def group(self) -> Group:
        """What the games show, if each has three or more players."""
        return Group(self.tallies, self.players, self.faulty)

    @cached_property
    def head_to_head(self) -> list[Pairing]:
        """The pairings of two players. There are none with other numbers."""
        return find_pairings(self.tallies) if self.players == 2 else []

    @cached_property
    def counted(self) -> dict[str, list[Pairing]]:
        """The pairings behind each strategy's standing."""
        return comparable(self.head_to_head, self.faulty)

    @cached_property
    def rivalries(self) -> list[Pairing]:
        """The pairings that count towards the standings."""
        counted = {pairing for pairings in self.counted.values() for pairing in pairings}
        return [pairing for pairing in self.head_to_head if pairing in counted]

    @cached_property
    def ranking(self) -> list[Standing]:
        """The standings, best first. Self-play counts only where there is nothing else."""
        even = Estimate(0.5, 0.5, 0.5)
        return find_standings(self.counted) or [
            Standing(pairing.a, pairing.tally.games, even)
            for pairing in self.head_to_head
            if pairing.mirror and pairing.a not in self.faulty
        ]

    @cached_property
    def takings(self) -> dict[str, Takings]:
        """By label, best first, over the games behind the standings."""
        if self.players > 2:
            contests = self.group.contests
            return {
                label: Takings.of(label, (one.seatings for one in contests if label in one.copies))
                for label in (self.group.standings if contests else ())
            }
        return {
            label: Takings.of(label, (pairing.seatings for pairing in self.counted[label]))
            for label, _, _ in (self.ranking if self.rivalries else ())
        }

    @property
    def mean_matches(self) -> dict[str, float]:
        """By label, best first."""
        if self.players > 2:
            return {label: share.mean_matches for label, share in self.group.standings.items()}
        return {label: takings.mean_matches for label, takings in self.takings.items()}

    @property
    def seats_changed(self) -> bool:
        """Whether different strategies took turns in the seats."""
        lineups = self.group.contests if self.players > 2 else self.rivalries
        return any(len(lineup.seatings) > 1 for lineup in lineups)

    @cached_property
    def common_opponent(self) -> str | None:
        return self.group.common_opponent if self.players > 2 else common_opponent(self.rivalries)

    @cached_property
    def p1_score(self) -> Estimate | None:
        """Player 1's score over the pairings in which skill cancels out."""
        if self.players > 2:
            return self.group.seats[0].score if self.group.skill_cancels else None
        samples = [
            o for pairing in self.head_to_head if pairing.balanced for o in pairing.p1_outcomes
        ]
        return mean_score(samples) if samples else None

    @cached_property
    def decimals(self) -> int:
        """The decimals of a printed percentage: more where the games are enough to fix them."""
        return 3 if max((tally.games for tally in self.tallies.values()), default=0) >= 10**7 else 2

    def margin_in(self, pairing: Pairing) -> Estimate:
        """The mean of `a`'s matches less `b`'s."""
        return pairing.tally.margins.mean(float(self.pairs))

    def exact_for(self, pairing: Pairing) -> Exact | None:
        """The exact values of a pairing, with `a` as `p1` and the seatings mixed as played."""
        if not all(seating in self.exact for seating in pairing.seatings):
            return None
        sides = [
            (self.exact[seating] if seating[0] == pairing.a else self.exact[seating].flipped(), t)
            for seating, t in pairing.seatings.items()
        ]
        weighted = [[value * tally.games for value in exact] for exact, tally in sides]
        return Exact(*(sum(values) / pairing.tally.games for values in zip(*weighted, strict=True)))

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
        return _statistics_by_seat(self.overall)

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
        return frame(self.group.seat_figures() if self.players > 2 else [])

    def _seating_figures(self) -> list[Figures]:
        rows = []
        for seating, tally in self.tallies.items():
            keys = seat_keys(len(seating))
            labels: Figures = dict(zip(keys, seating, strict=True))
            exact = self._exact_figures(self.exact.get(seating), keys)
            scores = _for_each(keys, "score", tally.scores) if self.players > 2 else {}
            rows.append(labels | _statistics_by_seat(tally) | scores | exact)
        return rows

    def _pairing_figures(self) -> list[Figures]:
        if self.players != 2:
            return (self.solo if self.players == 1 else self.group).pairing_figures()
        keys = self._parameter_keys(standing.strategy for standing in self.ranking)
        return [
            _comparison(pairing, self.margin_in(pairing))
            | {
                f"{side}_param_{key}": _as_float(self.parameters(label).get(key))
                for side, label in (("a", pairing.a), ("b", pairing.b))
                for key in keys
            }
            | self._exact_figures(self.exact_for(pairing), ("a", "b"))
            for pairing in self.head_to_head
        ]

    def _parameter_keys(self, labels: Iterable[str]) -> list[str]:
        keys = {key for label in labels for key, _ in split_label(label)[1]}
        keys |= {key for strategy in self.loaded.values() for key in strategy["params"]}
        return sorted(keys)

    def standing_figures(self) -> list[Figures]:
        if self.players != 2:
            return (self.solo if self.players == 1 else self.group).standing_figures()
        return [
            {
                "strategy": standing.strategy,
                "games": standing.games,
                **with_interval("score", standing.score),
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
            figures["seats"] = self.group.seat_figures()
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
        if self.players > 2 and not self.group.contests:
            return []
        rows = self.standing_figures()
        keys = self._parameter_keys(row["strategy"] for row in rows)
        for row in rows:
            label = row["strategy"]
            row |= {f"param_{key}": _as_float(self.parameters(label).get(key)) for key in keys}
            if self.players == 1:
                row |= _statistics_by_seat(self.solo.tallies[label])
                row |= self._exact_figures(self.exact.get((label,)), seat_keys(1))
        return rows


def _as_float(value: float | None) -> float | None:
    return None if value is None else float(value)


def most_wins(tally: Tally, names: Sequence[str]) -> str:
    """The name of the seat that won most games, or `tie`."""
    wins = tally.wins
    most = max(wins)
    return names[wins.index(most)] if wins.count(most) == 1 else "tie"


def _for_each(sides: Sequence[str], key: str, values: Sequence[float]) -> Figures:
    return {f"{side}_{key}": value for side, value in zip(sides, values, strict=True)}


def _statistics_by_seat(tally: Tally) -> Figures:
    seats = len(tally.matches)
    return _statistics(tally, seat_keys(seats), player_names(seats))


def _statistics(tally: Tally, sides: Sequence[str], names: Sequence[str]) -> Figures:
    """The totals. Keys start with the `sides`, and `most_wins` is among the `names`."""
    return {
        "games": tally.games,
        **_for_each(sides, "mean_matches", tally.mean_matches),
        "most_guesses": tally.guesses.highest,
        "fewest_guesses": tally.guesses.lowest,
        "mean_guesses": tally.mean_guesses,
        "longest_streak": tally.longest_streak.value,
        **_for_each(sides, "wins", tally.wins),
        "ties": tally.games - sum(tally.wins),
        "most_wins": most_wins(tally, names),
        "stalemates": tally.stalemates,
        "stalemate_rate": tally.stalemates / tally.games,
    }


def _comparison(pairing: Pairing, margin: Estimate) -> Figures:
    tally = pairing.tally
    wins, ties, losses = tally.outcomes
    return {
        "a": pairing.a,
        "b": pairing.b,
        "better": pairing.better,
        **_statistics(tally, ("a", "b"), (pairing.a, pairing.b)),
        **with_interval("a_win_rate", rate(wins, tally.games)),
        **with_interval("b_win_rate", rate(losses, tally.games)),
        **with_interval("tie_rate", rate(ties, tally.games)),
        "a_score": tally.outcomes.score,
        **with_interval("a_seat_averaged_score", pairing.score_of(pairing.a)),
        **with_interval("a_mean_margin", margin),
        "p_value": pairing.p_value,
        **with_interval("p1_score", mean_score(pairing.p1_outcomes) if pairing.balanced else None),
    }
