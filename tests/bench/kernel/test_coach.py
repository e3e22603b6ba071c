"""A coach changes a strategy's play in the same way on both engines, whatever runs it."""

import random

import numpy as np
import pytest

from bench.engines.engine import ReferenceEngine
from bench.engines.job import Job
from bench.game.coaching import OWN, Coaching, coached
from bench.kernel.engine import Kernel
from groundwork.rules import Rules
from reports.moves import Move
from strategies import Catalog, Strategy


def by_chance(view):
    return random.choice([view.table, view.unseen or view.table])


def counts_its_calls(view, notes):
    notes[0] += 1
    return view.table if notes[0] % 3 else view.match or view.pairs or view.unseen


OWN_STRATEGIES = [
    Strategy("in-python", by_chance, by_chance),
    Strategy("noting", counts_its_calls, counts_its_calls, notes=1),
]


def any_legal_moves(pairs):
    moves = np.random.default_rng(1).integers(0, OWN + 1, (pairs + 1, pairs + 1, 2, pairs + 1))
    singles = np.arange(pairs + 1)[:, None, None]
    return np.where(singles + moves >= Move.PASS.singles_needed, moves, OWN).astype(np.int8)


@pytest.mark.parametrize("takes", [{}, {"takes_pairs": True}, {"takes_matches": True}])
@pytest.mark.parametrize(
    ("rules", "label", "opponent"),
    [
        (Rules(7), "memory", "memory"),
        (Rules(7), "optimal", "zwick-paterson:capacity=5"),
        (Rules(6), "random:forget=0.3,slip=0.3", "memory"),
        (Rules(6, "rank+no-extra-turn"), "random-then-memory:capacity=5", "random"),
        (Rules(5), "in-python", "memory"),
        (Rules(5), "noting", "in-python"),
        (Rules(33), "memory:capacity=20", "memory"),
    ],
)
@pytest.mark.sampled(every=2)
def test_the_engines_agree_guess_for_guess(rules, label, opponent, takes):
    catalog = Catalog(OWN_STRATEGIES)
    coaching = Coaching("coached", any_legal_moves(rules.pairs), trial_faces=20, **takes)
    job = Job.of(
        catalog, [coached(catalog.spec(label), coaching), catalog.spec(opponent)], 1, rules
    )
    kernel = Kernel(job.specs.values(), 1, rules, print)
    games = range(70 if rules.pairs < 10 else 2)
    for seating in ("coached", opponent), (opponent, "coached"):
        _, expected = ReferenceEngine(job).by_the_reference(job.matchup(seating), games, True)
        _, guesses = kernel.record(seating, games)
        assert guesses.in_order().records.tolist() == expected.records.tolist()


def test_a_coached_game_is_that_of_the_strategy_with_the_change_written_in():
    def careful_second(view):
        return view.match or view.singles or view.unseen

    rules = Rules(8)
    catalog = Catalog(Strategy("careful", lambda view: view.pairs or view.unseen, careful_second))
    moves = np.full((9, 9, 2, 9), OWN, np.int8)
    moves[:, 1:] = Move.SINGLE
    results = []
    for spec in (
        catalog.spec("careful"),
        coached(catalog.spec("memory"), Coaching("careful", moves)),
    ):
        kernel = Kernel([spec, catalog.spec("optimal")], 1, rules, print)
        results.append(kernel.record(("careful", "optimal"), range(200))[1].records.tolist())
    assert results[0] == results[1]
