"""Add games to the totals. `Tally.of` is the readable form.

Threads that add to one number wait for each other. So a thread keeps its own sums and records, and
a block its own counts, until they have played all their games.
"""

import functools
import operator

from bench.kernel.gpu.blocks import Blocks
from bench.kernel.gpu.launches import ROW_BITS, THREADS, field_of, histogram_fields
from bench.kernel.jit.code import I32, I64, Memory, Variable, Word
from bench.kernel.lanes.rows import Row
from bench.kernel.lanes.views import highest
from groundwork.rules import Rules
from reports.columns import MATCHES, Column, Total, adding_up

_MOST_SHARED_COUNTS = 1024


class _Counts:
    """A block's part of a histogram. Rare, high values go straight to the totals."""

    def __init__(self, blocks: Blocks, total: Memory) -> None:
        self._code = total.pointer.code
        self._total = total
        self._size = min(total.dtype.shape[0], _MOST_SHARED_COUNTS)
        self._own = blocks.shared(("i4", (self._size,)))

    def clear(self, thread: Word) -> None:
        for value in self._code.loop(thread, self._size, THREADS):
            self._own[value].set(0)

    def add(self, value: Word) -> None:
        with self._code.either(value.to(I32) < self._size) as (low, high):
            with low:
                self._own[value].update("add", 1)
            with high:
                self._total[value].update("add", 1)

    def hand_in(self, thread: Word) -> None:
        for value in self._code.loop(thread, self._size, THREADS):
            with self._code.when(count := self._own[value].get()):
                self._total[value].update("add", count)


def block_counts(blocks: Blocks, totals: Memory) -> dict[str, _Counts]:
    return {name: _Counts(blocks, getattr(totals, name)) for name in histogram_fields()}


class ThreadTally:
    def __init__(self, rules: Rules, totals: Memory, counts: dict[str, _Counts]) -> None:
        self._rules = rules
        self._totals = totals
        self._counts = counts
        zero = totals.pointer.code.constant(0)
        self._sums = {
            statistic: [Variable(zero) for _ in statistic.names(rules.players)]
            for statistic in adding_up(Total.SUM)
        }
        self._records = {statistic: Variable(zero) for statistic in adding_up(Total.RECORD)}

    def add(self, row: Row, index: Word) -> None:
        matches = [score.to(I32) for score in row[MATCHES]]
        most = highest(matches)
        leaders = [score.eq(most).to(I32) << seat for seat, score in enumerate(matches)]
        self._counts["leaders"].add(functools.reduce(operator.or_, leaders))
        margin = matches[0] - highest(matches[1:] or [most.like(0)])
        self._counts["margins"].add(margin + self._rules.pairs)
        for statistic in adding_up(Total.HISTOGRAM):
            [value] = row[statistic]
            self._counts[field_of(statistic, Total.HISTOGRAM)].add(value)
        for statistic, sums in self._sums.items():
            for total, value in zip(sums, row[statistic], strict=True):
                total.set(total.get() + value.to(I64))
        for statistic, record in self._records.items():
            reached = highest(row[statistic]).to(I64) << ROW_BITS | index ^ 2**ROW_BITS - 1
            record.set(record.get().apply("umax", reached))

    def hand_in(self) -> None:
        for statistic, sums in self._sums.items():
            for seat, total in enumerate(sums):
                self._total(statistic, Total.SUM)[seat].update("add", total.get())
        for statistic, record in self._records.items():
            self._total(statistic, Total.RECORD)[0].update("umax", record.get())

    def _total(self, statistic: Column, total: Total) -> Memory:
        field: Memory = getattr(self._totals, field_of(statistic, total))
        return field
