"""Exact results."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from groundwork.labels import Seating, sort_key
from groundwork.rules import Rules
from reports.stats.frames import AtATable, Figures, frame
from reports.stats.inference import is_beyond_chance
from reports.stats.standings.cycles import RoundRobin
from reports.stats.tally import Tally

if TYPE_CHECKING:
    from polars import DataFrame


_ROUNDING = 1e-10
"""Scores that are as close as this are equal: the solver's own rounding is smaller."""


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

    def contradiction_in(self, tally: Tally, seatings: int) -> str:
        """The figure, if any, in which played games are too far from these values for chance."""
        games = tally.games
        wins, ties, _ = tally.outcomes
        tests = 4 * seatings
        for name, count, chance in ("Player 1's wins", wins, self.p1_win), ("ties", ties, self.tie):
            if is_beyond_chance(count / games - chance, chance * (1 - chance), 1, games, tests):
                return f"{name} are {count / games:.2%}, against an exact {chance:.2%}"
        means = ("margin", tally.margins, self.p1_margin), ("length", tally.guesses, self.guesses)
        for name, played, expected in means:
            mean = played.sum / games
            variance = played.squares / games - mean**2 + (mean - expected) ** 2
            span = 2 * max(abs(played.lowest), played.highest, abs(expected), 1)
            if is_beyond_chance(mean - expected, max(variance, 0), span, games, tests):
                return f"the mean {name} is {mean:.3f}, against an exact {expected:.3f}"
        return ""


def order_of(difference: float) -> int:
    """1, 0 or -1, with 0 for what may be only rounding."""
    return (difference > _ROUNDING) - (difference < -_ROUNDING)


class ExactPairing(NamedTuple):
    """Two strategies, each going first in half of the games. `values` have `a` as `p1`."""

    a: str
    b: str
    values: Exact

    @property
    def better(self) -> str | None:
        return {1: self.a, 0: None, -1: self.b}[order_of(self.values.p1_score - 0.5)]

    def seen_by(self, label: str) -> Exact:
        return self.values if label == self.a else self.values.flipped()


def over_both_seats(values: dict[Seating, Exact]) -> list[ExactPairing]:
    """The pairings of different strategies whose two seatings are both solved."""
    pairings = []
    for seating, as_first in values.items():
        a, b = seating[0], seating[-1]
        if sort_key(a) < sort_key(b) and (b, a) in values:
            both = zip(as_first, values[b, a].flipped(), strict=True)
            pairings.append(ExactPairing(a, b, Exact(*map(statistics.fmean, both))))
    return pairings


@dataclass(frozen=True, repr=False)
class ExactFigures(AtATable):
    """`seatings` and `pairings` are polars frames, with a row for each on each table."""

    tables: dict[int, dict[Seating, Exact]]
    """By pairs, then by labels."""
    table: Rules
    """The largest."""
    descriptions: Mapping[str, str] = field(default_factory=dict, compare=False, kw_only=True)
    """By name, what each strategy does."""
    against: Sequence[str] = field(default=(), compare=False, kw_only=True)

    @property
    def pairs(self) -> int | list[int]:  # type: ignore[override]
        return list(self.tables) if len(self.tables) > 1 else min(self.tables)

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

    def _pairing_figures(self) -> list[Figures]:
        return [
            {
                "pairs": pairs,
                "a": pairing.a,
                "b": pairing.b,
                "a_score": pairing.values.p1_score,
                "a_mean_margin": pairing.values.p1_margin,
                "better": pairing.better,
            }
            for pairs, values in self.tables.items()
            for pairing in over_both_seats(values)
        ]

    @property
    def pairings(self) -> DataFrame:
        return frame(self._pairing_figures())

    @property
    def ranking(self) -> dict[str, float]:
        """By label, best first, the mean score on the largest table.

        It is empty unless all the pairings are solved.
        """
        if self.against:
            return self.scores_against(self.table.pairs)
        scores = defaultdict(list)
        for pairing in over_both_seats(self.values):
            for label in pairing.a, pairing.b:
                scores[label].append(pairing.seen_by(label).p1_score)
        if any(len(own) < len(scores) - 1 for own in scores.values()):
            return {}
        means = {label: statistics.fmean(own) for label, own in scores.items()}
        return _best_first(means)

    def scores_against(self, pairs: int) -> dict[str, float]:
        """By label, best first, the mean score against the opponents, if all of them are solved."""
        scores = {opponent: {opponent: 0.5} for opponent in self.against}
        for pairing in over_both_seats(self.tables[pairs]):
            for label, other in (pairing.a, pairing.b), (pairing.b, pairing.a):
                if other in self.against:
                    scores.setdefault(label, {})[other] = pairing.seen_by(label).p1_score
        means = {
            label: statistics.fmean(own.values())
            for label, own in scores.items()
            if len(own) == len(self.against) and own.keys() != {label}
        }
        return _best_first(means)

    @property
    def round_robin(self) -> RoundRobin | None:
        """On the largest table."""
        labels = list(self.ranking)
        pairings = over_both_seats(self.values)
        if self.against or len(labels) < 3 or len(pairings) != math.comb(len(labels), 2):
            return None
        scores = {(one.a, one.b): one.values.p1_score for one in pairings}
        verdicts = {
            (one.a, one.b) if one.better == one.a else (one.b, one.a)
            for one in pairings
            if one.better
        }
        return RoundRobin(labels, scores, verdicts)

    def to_frame(self) -> DataFrame:
        shared = {"rules": self.rules, **self.table.further_columns}
        return frame([row | shared for row in self._figures()])

    def to_dict(self) -> Figures:
        table = {**self.table.figures, "pairs": self.pairs}
        figures = {"seatings": self._figures(), "pairings": self._pairing_figures()}
        return table | figures | (self.round_robin.figures() if self.round_robin else {})


def _best_first(scores: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda item: -round(item[1], 10)))


def _seating_figures(seating: Seating, exact: Exact) -> Figures:
    if len(seating) == 1:
        return {"p1": seating[0], "p1_matches": exact.p1_matches, "guesses": exact.guesses}
    p1, p2 = seating
    return {"p1": p1, "p2": p2, **exact._asdict(), "p1_margin": exact.p1_margin}
