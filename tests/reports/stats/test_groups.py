"""The intervals and verdicts for three or more players, on real games."""

import functools
import itertools

import numpy as np
import pytest

from bench.kernel.engine import Kernel
from groundwork.rules import Rules
from reports.rows import Block
from reports.stats.standings.group import Group, Seats
from reports.stats.standings.model import Standings
from reports.stats.tally import Tallies, Tally
from strategies import Catalog

TRIALS = 400


@functools.cache
def played(seating, pairs):
    catalog = Catalog()
    rules = Rules(pairs, players=len(seating))
    results = Kernel(map(catalog.spec, seating), 1, rules, print).play(seating, range(200_000))
    return Block(1, rules, seating, np.arange(len(results)), results)


def trials(blocks, games):
    """Groups of `games` new games in each seating, under the labels that `blocks` has as keys."""
    for trial in range(TRIALS):
        tallies = Tallies()
        for index, (labels, block) in enumerate(blocks.items()):
            start = (trial * len(blocks) + index) * games
            tallies[labels] = Tally.of(block.only(slice(start, start + games)))
        yield Standings(tallies, Group(block.rules))


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def whole(blocks):
    tallies = Tallies({labels: Tally.of(block) for labels, block in blocks.items()})
    return Standings(tallies, Group(next(iter(blocks.values())).rules))


def equals(names, players, pairs):
    """Every seating of some names that all stand for `memory`."""
    return dict.fromkeys(
        itertools.permutations(names, players), played(("memory",) * players, pairs)
    )


def test_scores_are_the_mean_shares_of_the_top():
    seating = ("memory", "memory:capacity=3", "memory")
    block = played(seating, 6)
    is_leader = block.results.matches == block.results.matches.max(axis=0)
    shares = is_leader / is_leader.sum(axis=0)
    group = whole({seating: block})
    assert [score.value for score in Seats(group.lineups).scores] == pytest.approx(
        shares.mean(axis=1)
    )
    assert group.by_label["memory"].estimate.value == pytest.approx(shares[::2].mean())
    assert group.by_label["memory"].mean_matches == pytest.approx(block.results.matches[::2].mean())
    [pairing] = group.counted_pairings
    differences = shares[::2].mean(axis=0) - shares[1]
    error = differences.std() / len(differences) ** 0.5
    assert pairing.estimate.value == pytest.approx(differences.mean())
    assert pairing.estimate.high - pairing.estimate.low == pytest.approx(3.92 * error, rel=0.01)
    assert pairing.better is None  # the seats never changed


@pytest.mark.parametrize("games", [1, 3, 20])
@pytest.mark.parametrize(("names", "players", "pairs"), [("abc", 3, 6), ("abcd", 3, 2)])
@pytest.mark.slow
def test_equal_strategies_are_covered_and_raise_few_false_alarms(names, players, pairs, games):
    groups = list(trials(equals(names, players, pairs), games))
    assert np.mean([holds(group.by_label["a"].estimate, 1 / players) for group in groups]) > 0.925
    assert np.mean([holds(group.counted_pairings[0].estimate, 0) for group in groups]) > 0.925
    assert np.mean([any(one.better for one in group.counted_pairings) for group in groups]) < 0.075


@pytest.mark.parametrize("games", [1, 5, 20, 400])
def test_the_intervals_of_unequal_seats_hold(games):
    seating = ("memory",) * 4
    blocks = {seating: played(seating, 12)}
    found = [Seats(group.lineups).scores for group in trials(blocks, games)]
    for seat, truth in enumerate(Seats(whole(blocks).lineups).scores):
        coverage = np.mean([holds(scores[seat], truth.value) for scores in found])
        assert coverage > 0.92
        assert games < 400 or coverage < 0.985


@pytest.mark.parametrize("games", [2, 10, 150])
def test_the_intervals_against_copies_hold_and_a_real_difference_is_found(games):
    orders = set(itertools.permutations(["memory:capacity=3", "memory", "memory"]))
    blocks = {seating: played(seating, 6) for seating in sorted(orders)}
    truth = whole(blocks).counted_pairings[0].estimate.value
    pairings = [group.counted_pairings[0] for group in trials(blocks, games)]
    assert np.mean([holds(pairing.estimate, truth) for pairing in pairings]) > 0.92
    assert games < 150 or {pairing.better for pairing in pairings} == {"memory"}


def test_each_lineup_and_seating_weighs_the_same_whatever_its_games():
    blocks = equals("abc", 3, 12)
    uneven = {
        seating: block.only(slice(None if seating[0] == "a" else 20_000))
        for seating, block in blocks.items()
    }
    group = whole(uneven)
    assert group.by_label["a"].estimate.value == pytest.approx(1 / 3, abs=0.005)
    assert sum(share.estimate.value for share in group.by_label.values()) == pytest.approx(1)


def test_a_faulty_strategy_takes_its_lineups_out_of_the_standings():
    block = played(("memory",) * 3, 6).only(slice(10))
    tallies = Tallies(dict.fromkeys(itertools.permutations("abcd", 3), Tally.of(block)))
    group = Standings(tallies, Group(block.rules), faulty=["d"])
    assert {label: share.games for label, share in group.by_label.items()} == dict.fromkeys(
        "abc", 60
    )
    assert group.all_met_alike
