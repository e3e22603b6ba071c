"""Notice from their results alone that two sets of games are of different players.

CSV and transcripts have no room for a record of a strategy.
"""

from collections import defaultdict
from typing import NamedTuple

from groundwork.labels import player_names, versus
from groundwork.rules import Matchup
from reports.errors import BadFileError
from reports.readers.inputs import Found
from reports.readers.versions import POOL_ADVICE
from reports.stats.inference import is_beyond_chance
from reports.stats.tally import Histogram, Tally

_FIGURES = "margin of Player 1", "number of guesses"


class _Sums(NamedTuple):
    games: int
    total: int
    squares: float

    @classmethod
    def of(cls, values: Histogram) -> "_Sums":
        return cls(int(values.counts.sum()), values.sum, values.squares)

    def plus(self, other: "_Sums") -> "_Sums":
        return _Sums(
            self.games + other.games, self.total + other.total, self.squares + other.squares
        )


class _Run(NamedTuple):
    """The games of one seating that have one seed; or with no seed, one file."""

    name: str
    sums: list[_Sums]


class Consistency:
    def __init__(self) -> None:
        self._runs: dict[Matchup, dict[object, _Run]] = defaultdict(dict)

    def add(self, found: Found, tally: Tally) -> None:
        block = found.block
        if block.seating == player_names(len(block.seating)):  # they may be anybody
            return
        runs = self._runs[block.matchup]
        key = found.origin if block.seed is None else block.seed
        name = found.origin if block.seed is None else f"{found.origin} (seed {block.seed})"
        sums = [_Sums.of(values) for values in (tally.margins, tally.guesses)]
        if earlier := runs.get(key):
            name = earlier.name
            sums = list(map(_Sums.plus, earlier.sums, sums))
        runs[key] = _Run(name, sums)

    def check(self, tallies: dict[Matchup, Tally]) -> None:
        """Hold each run against all the others of its seating."""
        tests = len(_FIGURES) * sum(map(len, self._runs.values()))
        for matchup, runs in self._runs.items():
            overall = tallies[matchup].margins, tallies[matchup].guesses
            for run in runs.values() if len(runs) > 1 else ():
                for figure, sums, values in zip(_FIGURES, run.sums, overall, strict=True):
                    if means := _far_apart(sums, values, tests):
                        other = next(other for other in runs.values() if other is not run)
                        rest = other.name if len(runs) == 2 else "the other games"
                        raise BadFileError(
                            f"The games of {versus(matchup.seating)} seem to be of different "
                            f"players: the mean {figure} is {means[0]:.2f} in {run.name} and "
                            f"{means[1]:.2f} in {rest}, which is far beyond chance. " + POOL_ADVICE
                        )


def _far_apart(part: _Sums, values: Histogram, tests: int) -> tuple[float, float] | None:
    """The means of a part and of the rest, if no random part of the whole would differ so."""
    whole = _Sums.of(values)
    rest = _Sums(whole.games - part.games, whole.total - part.total, whole.squares - part.squares)
    smaller = min(part, rest)
    mean = whole.total / whole.games
    variance = max(whole.squares / whole.games - mean**2, 0)
    variance *= (whole.games - smaller.games + 1) / whole.games  # drawn without replacement
    gap = smaller.total / smaller.games - mean
    span = max(values.highest - mean, mean - values.lowest)
    if is_beyond_chance(gap, variance, span, smaller.games, tests):
        return part.total / part.games, rest.total / rest.games
    return None
