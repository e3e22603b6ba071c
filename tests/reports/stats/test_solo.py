"""The intervals and verdicts for a player alone, on real games."""

import functools

import numpy as np
import pytest

from bench.kernel.engine import Kernel
from groundwork.rules import Rules
from reports.results import Summary
from reports.rows import Block
from reports.stats.standings.alone import Alone, Lengths
from reports.stats.standings.model import Standings
from reports.stats.tally import Tallies, Tally
from strategies import Catalog

TRIALS = 600
# The spec, the pairs, and the true mean: the last two are published, and the first is pairs**2.
KNOWN = [("random", 4, 16), ("memory", 2, 8 / 3), ("memory", 8, 12.392984792984793)]


@functools.cache
def played(label, pairs):
    rules = Rules(pairs, players=1)
    results = Kernel([Catalog().spec(label)], 1, rules, print).play((label,), range(400_000))
    return Block(1, rules, (label,), np.arange(len(results)), results)


def trials(block, names, games):
    for trial in range(TRIALS):
        starts = range(trial * len(names) * games, block.height, games)
        tallies = Tallies(
            ((name,), Tally.of(block.only(slice(start, start + games))))
            for name, start in zip(names, starts, strict=False)
        )
        yield Standings(tallies, Alone(block.rules))


@pytest.mark.parametrize("games", [1, 2, 5, 20, 200])
@pytest.mark.parametrize(("label", "pairs", "truth"), KNOWN)
@pytest.mark.slow
def test_equal_strategies_are_covered_and_raise_few_false_alarms(label, pairs, truth, games):
    solos = list(trials(played(label, pairs), "abc", games))
    estimates = [standing.estimate for solo in solos for standing in solo.ranking]
    coverage = np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])
    assert coverage > 0.93
    assert games < 200 or coverage < 0.97
    assert np.mean([any(one.better for one in solo.counted_pairings) for solo in solos]) < 0.07


@pytest.mark.parametrize(("games", "student"), [(5, 2.776), (11, 2.228), (121, 1.980)])
def test_the_interval_is_students_on_the_scale_of_logarithms(games, student):
    lengths = Lengths(games, mean=100, squares=4 * games * (games - 1) - 1)
    assert lengths.error == 2
    high = lengths.estimate(Rules()).high
    assert np.log(high / 100) / 0.02 == pytest.approx(student, rel=0.01)


def test_the_fewest_guesses_come_first_with_their_verdicts():
    block = played("memory", 8)
    tallies = Tallies(
        {
            ("a",): Tally.of(played("memory:capacity=4", 8)),
            ("b",): Tally.of(block.only(slice(500))),
            ("c",): Tally.of(block.only(slice(500))),
            ("faulty",): Tally.of(block),
        }
    )
    rows = Summary(tallies, block.rules, 1, faulty={"faulty": ""}).standing_figures()
    assert [(row["strategy"], row["verdict"]) for row in rows] == [
        ("b", "no difference shown"),
        ("c", "better than the next"),
        ("a", None),
    ]
