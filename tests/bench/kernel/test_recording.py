"""The kernel's records of guesses are those of the reference engine."""

import pytest

from bench.engines.engine import ReferenceEngine
from bench.engines.job import Job
from bench.kernel.engine import Kernel
from groundwork.rules import Rules
from reports.guesses import Facts
from strategies import Catalog


@pytest.mark.parametrize(
    ("rules", "labels"),
    [
        (Rules(1), ["random", "memory"]),
        (Rules(5), ["random", "random"]),
        (Rules(7), ["optimal", "zwick-paterson:capacity=5"]),
        (Rules(6), ["memory:forget=0.3,slip=0.3", "random-then-memory:capacity=3"]),
        (Rules(6, "rank"), ["random", "memory"]),
        (Rules(6, "rank+no-extra-turn"), ["unseen-first:capacity=5", "memory:forget=0.2"]),
        (Rules(63), ["memory:capacity=40", "memory:forget=0.01"]),
    ],
)
def test_records_agree_field_for_field(rules, labels):
    catalog = Catalog()
    job = Job.of(catalog, map(catalog.spec, labels), 1, rules)
    games = range(1000, 1140 if rules.pairs < 10 else 1003)
    _, expected = ReferenceEngine(job).by_the_reference(job.matchup(tuple(labels)), games, True)
    _, guesses = Kernel(job.specs.values(), 1, rules, print).record(tuple(labels), games)
    assert guesses.in_order().records.tolist() == expected.records.tolist()
    assert guesses.layouts.tolist() == expected.layouts.tolist()


def test_every_code_stands_for_its_own_facts():
    assert [Facts.of(code).code for code in range(256)] == list(range(256))
