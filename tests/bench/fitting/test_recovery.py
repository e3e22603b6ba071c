"""Invented people, whose memories are known, must be recognised from their flips."""

import random
import statistics

import pytest

import bench
from tests.people import Person, crowd, flips_of, save


def fitted(rows, **options):
    return {person.player: person for person in bench.fit(save(rows), **options).people}


def assert_are_recovered(people, fits):
    limited = [(one.capacity, fits[one.name]) for one in people if one.capacity]
    forgetful = [(one.forget, fits[one.name]) for one in people if one.forget]
    right = sum(fit.model == "capacity" for _, fit in limited)
    right += sum(fit.model == "forget" for _, fit in forgetful)
    assert right >= 37 / 40 * len(people)
    assert statistics.fmean(fit.capacity.value == true for true, fit in limited) >= 0.9
    assert statistics.fmean(abs(fit.forget.value - true) for true, fit in forgetful) <= 0.02
    covered = [fit.capacity.low <= true <= fit.capacity.high for true, fit in limited]
    covered += [fit.forget.low <= true <= fit.forget.high for true, fit in forgetful]
    assert statistics.fmean(covered) >= 0.9
    in_band = [
        chance.low <= (1 - true) ** lag <= chance.high
        for true, fit in forgetful
        for lag, chance in fit.recall.items()
    ]
    assert statistics.fmean(in_band) >= 0.9


@pytest.mark.parametrize("size", [6, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("players", [1, 2])
def test_a_crowd_is_recovered(size, players):
    people = crowd(size)
    tables = [people[start : start + players] for start in range(0, size, players)]
    assert_are_recovered(people, fitted(flips_of(tables), players=players))


@pytest.mark.slow
@pytest.mark.parametrize(("games", "pairs"), [(1, 26), (3, 15), (12, 15)])
def test_intervals_of_forget_cover_as_they_claim(games, pairs):
    people = [person for person in crowd(300, seed=1) if person.forget]
    fits = fitted(flips_of([[person] for person in people], games, pairs))
    covered = [
        fits[one.name].forget.low <= one.forget <= fits[one.name].forget.high for one in people
    ]
    assert statistics.fmean(covered) >= 0.92
    assert not any(fit.model in ("capacity", "perfect") for fit in fits.values() if games > 1)


@pytest.mark.slow
def test_four_cards_may_be_alike():
    people = crowd(20)
    assert_are_recovered(people, fitted(flips_of([[one] for one in people], pairs=26, alike=4)))


def test_a_tidy_order_is_learned_where_positions_have_none():
    """A tidy player turns a forgotten card at once, which could pass for a single on purpose."""
    labels = random.Random(1).sample(range(1000), 30)
    rows = flips_of([[Person("tidy", forget=0.2, tidy=0.9)]])
    fit = fitted([[player, game, labels[place], card] for player, game, place, card in rows])[
        "tidy"
    ]
    assert fit.forget.value == pytest.approx(0.2, abs=0.03)


def test_lapses_are_counted_and_singles_on_purpose_are_not():
    people = Person("lapsing", capacity=6, lapse=0.2), Person("wary", capacity=6, cautious=1)
    fits = fitted(flips_of([[person] for person in people]))
    assert fits["lapsing"].lapses == pytest.approx(0.1, abs=0.03)
    assert fits["wary"].lapses < 0.01
    assert {fit.spec for fit in fits.values()} == {"memory:capacity=6"}


def test_a_small_table_shows_no_capacity():
    [fit] = fitted(flips_of([[Person("a", capacity=7)]], games=30, pairs=4)).values()
    assert (fit.model, fit.capacity.value, fit.capacity.high) == ("unclear", None, None)
    assert 3 <= fit.capacity.low <= 7


def test_one_short_game_is_unclear_more_often_than_wrong():
    people = crowd(12, seed=2)
    fits = fitted(flips_of([[person] for person in people], games=1, pairs=6))
    wrong = [
        one for one in people if fits[one.name].model == ("forget" if one.capacity else "capacity")
    ]
    assert not wrong
    assert sum(fit.model == "unclear" for fit in fits.values()) >= 6


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize(
    ("spec", "games", "model", "like"),
    [
        ("random-then-memory:capacity=5", 20, "capacity", "random-then-memory:capacity=5"),
        ("unseen-first:capacity=5", 5, "capacity", "unseen-first:capacity=5"),
        ("optimal:capacity=5", 20, "capacity", "memory:capacity=5"),
        ("memory:capacity=5,slip=0.1", 20, "capacity", "memory:capacity=5"),
        ("memory", 20, "perfect", "memory"),
        ("random-then-memory:forget=0.1", 50, "forget", "random-then-memory:forget="),
        ("optimal:forget=0.1", 50, "forget", "memory:forget="),
        ("memory:forget=0.1", 400, "forget", "memory:forget="),
        ("random", 2, "unclear", "random"),
        ("memory:capacity=6,forget=0.1", 200, "unclear", "memory:"),
    ],
)
def test_strategies_are_recognised(spec, games, model, like):
    [fit] = bench.fit(spec, games=games, pairs=15, seed=1).people
    assert (fit.player, fit.games, fit.model) == (spec, games, model)
    assert fit.spec.startswith(like)
    if model == "forget":
        assert fit.forget.low < 0.1 < fit.forget.high
        assert fit.recall[8].low < 0.9**8 < fit.recall[8].high
