"""A batch that a device has played, held against the CPU's kernel, which also mends it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bench.engines.engine import Tallied
from bench.engines.gpu.launcher import Launched
from bench.engines.gpu.totals import counts_agree, tally_of
from bench.errors import EngineMismatchError
from groundwork.labels import versus
from groundwork.messages import Option
from groundwork.rules import Matchup
from reports.columns import Column
from reports.rows import Block, Results
from reports.stats.tally import Record, Tally

SAMPLE = 512
"""The last games of each batch, which the CPU plays too. More than MOST_BROKEN."""


@dataclass(frozen=True)
class CheckedBatch:
    """Each method raises EngineMismatchError if the device is wrong."""

    seed: int
    matchup: Matchup
    games: range
    launched: Launched
    on_the_cpu: Callable[[range], Results]

    def results(self) -> Results:
        """If the rows of all the games were kept."""
        self._check_sample()
        results = self.launched.kept
        for row in self.launched.broken_rows:
            results.set_row(row, self._alone(row).row(0))
        return results

    def tallied(self) -> Tallied:
        self._check_sample()
        tally = self._devices_tally()
        broken = []
        for row in self.launched.broken_rows:
            results = self._alone(row)
            if results.guesses[0] < 0:
                broken.append(self.games[row])
            else:
                tally += Tally.of(self._block(self.games[row : row + 1], results))
        return Tallied(tally, self._finished_rows(), broken)

    def check_tally(self) -> None:
        """If the rows of all the games were kept."""
        self._check_sample()
        if self._devices_tally() != Tally.of(self._finished_rows()):
            raise self._mismatch("the GPU's totals are not those of its games")

    def _alone(self, row: int) -> Results:
        return self.on_the_cpu(self.games[row : row + 1])

    def _block(self, games: range, results: Results) -> Block:
        return Block(self.seed, *self.matchup, np.arange(games.start, games.stop), results)

    def _finished_rows(self) -> Block:
        kept = self.launched.kept
        return self._block(self.games[-len(kept) :], kept).only(kept.guesses >= 0)

    def _check_sample(self) -> None:
        if not counts_agree(self.launched.totals, len(self.games)):
            raise self._mismatch("the GPU has not counted every game once")
        sample = self.games[-SAMPLE:]
        expected = self.on_the_cpu(sample)  # it ends early if many break off
        found = self.launched.kept.only(slice(-len(sample), None)).only(slice(len(expected)))
        differs = np.zeros(len(expected), bool)
        for name, array in expected.arrays.items():
            differs |= np.atleast_2d(array != found.arrays[name]).any(axis=0)
        if rows := np.flatnonzero(differs & (found.guesses >= 0)).tolist():
            raise self._difference(sample[rows[0]])

    def _devices_tally(self) -> Tally:
        return tally_of(self.launched.totals, self.matchup.rules, self._record)

    def _record(self, statistic: Column, value: int, row: int) -> Record:
        if row >= len(self.games):
            raise self._mismatch("the GPU names a game that it was not given")
        results = self._alone(row)
        block = self._block(self.games[row : row + 1], results)
        record = Record.of(block, results.arrays[statistic.name])
        if record.value != value:
            raise self._difference(self.games[row])
        return record

    def _difference(self, game: int) -> EngineMismatchError:
        return self._mismatch(f"game {game} came out differently on the GPU and on the CPU")

    def _mismatch(self, sign: str) -> EngineMismatchError:
        return EngineMismatchError(
            f"In {versus(self.matchup.seating)} (seed {self.seed}), {sign}, so the results cannot "
            "be trusted. This is a fault of concentration-bench or of the GPU, not of your "
            "strategy; please report it. Meanwhile, leave out " + Option("engine", "gpu") + "."
        )
