"""A Tally from what a device has added up."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from bench.kernel.gpu.launches import ROW_BITS, field_of, histogram_fields
from groundwork.rules import Rules
from reports.columns import Column, Total, adding_up
from reports.stats.tally import Histogram, Record, Tally

FindRecord = Callable[[Column, int, int], Record]
"""Given a statistic, its highest value and the first row that had it."""


def tally_of(totals: np.void, rules: Rules, find_record: FindRecord) -> Tally:
    def record(statistic: Column) -> Record:
        [both] = totals[field_of(statistic, Total.RECORD)].tolist()
        value, complement = divmod(both, 2**ROW_BITS)
        return find_record(statistic, value, 2**ROW_BITS - 1 - complement)

    return Tally(
        leaders=tuple(totals["leaders"].tolist()),
        margins=_histogram(totals["margins"], lowest=-rules.pairs),
        sums={
            statistic.name: tuple(totals[field_of(statistic, Total.SUM)].tolist())
            for statistic in adding_up(Total.SUM)
        },
        histograms={
            statistic.name: _histogram(totals[field_of(statistic, Total.HISTOGRAM)], lowest=0)
            for statistic in adding_up(Total.HISTOGRAM)
        },
        records={statistic.name: record(statistic) for statistic in adding_up(Total.RECORD)},
    )


def counts_agree(totals: np.void, games: int) -> bool:
    """Whether every game is counted once in each histogram, or else as broken off."""
    [broken] = totals["broken"]
    return all(totals[name].sum() + broken == games for name in histogram_fields())


def _histogram(counts: NDArray[np.int64], lowest: int) -> Histogram:
    first, last = np.flatnonzero(counts)[[0, -1]].tolist()
    return Histogram(lowest + first, counts[first : last + 1].copy())
