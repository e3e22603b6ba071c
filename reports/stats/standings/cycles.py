"""Whether a round robin has a best strategy at all: its cycles, and its equilibrium."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reports.stats.frames import Figures

_MOST_CYCLES = 100
_NO_WEIGHT = 1e-9


@dataclass(frozen=True)
class RoundRobin:
    """Three or more strategies, of which each two have met in both seats."""

    labels: list[str]
    """Best first."""
    scores: Mapping[tuple[str, str], float]
    """That of the first against the second, for each two in one order."""
    verdicts: set[tuple[str, str]]
    """Who is shown to beat whom."""

    @property
    def all_are_beaten(self) -> bool:
        return {loser for _, loser in self.verdicts} == set(self.labels)

    @cached_property
    def cycles(self) -> list[list[str]]:
        """Each beats the next, and the last the first."""
        return list(itertools.islice(self._each_cycle(), _MOST_CYCLES))

    def _each_cycle(self) -> Iterator[list[str]]:
        for rank, first in enumerate(self.labels):
            lower = self.labels[rank + 1 :]
            seconds = [label for label in lower if (first, label) in self.verdicts]
            thirds = [label for label in lower if (label, first) in self.verdicts]
            for second, third in itertools.product(seconds, thirds):
                if (second, third) in self.verdicts:
                    yield [first, second, third]

    @cached_property
    def equilibrium(self) -> dict[str, float]:
        """The weights of a mix that no strategy outscores, the greatest first."""
        size = len(self.labels)
        places = {label: place for place, label in enumerate(self.labels)}
        leads = np.zeros((size, size))
        for (one, other), score in self.scores.items():
            leads[places[one], places[other]] = score - 0.5
        leads -= leads.T
        if unbeaten := np.flatnonzero(leads.min(axis=1) >= 0).tolist():
            return {self.labels[unbeaten[0]]: 1.0}
        from scipy.optimize import linprog

        # The game is symmetric, so any mix against which every lead is at most 0 will do.
        scaled = leads / np.abs(leads).max()
        found = linprog(np.zeros(size), scaled, np.zeros(size), np.ones((1, size)), [1])
        weights = sorted(zip(self.labels, found.x.tolist(), strict=True), key=lambda one: -one[1])
        return {label: weight for label, weight in weights if weight > _NO_WEIGHT}

    def figures(self) -> Figures:
        mix = [{"strategy": label, "weight": weight} for label, weight in self.equilibrium.items()]
        return {"cycles": self.cycles, "equilibrium": mix}
