import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from groundwork.labels import sort_key
from groundwork.rules import Rules
from groundwork.wording import interval, percent
from reports.columns import GUESSES, LONGEST_STREAK, MATCHES, STALEMATE, statistic_names
from reports.results import Summary
from reports.rows import Block, GameResult, Results
from reports.stats.commands.sequential import elo, score_sequence
from reports.stats.inference import Outcomes, holm, mean_score, p_value, rate
from reports.stats.tally import Histogram, Tallies, Tally, total
from tests.helpers import rows_of


def test_wilson_intervals():
    """The ends solve (share - p)**2 = z**2 * p * (1 - p) / games."""
    for count, games in (81, 263), (1, 29), (0, 20), (1, 1):
        _, low, high = rate(count, games)
        assert low < high
        for end in low, high:
            assert (count / games - end) ** 2 == pytest.approx(
                1.959964**2 * end * (1 - end) / games
            )
    assert rate(0, 20).low == 0
    assert rate(1, 1).high == 1


outcomes = st.builds(Outcomes, *[st.integers(0, 10**6)] * 3).filter(lambda sample: sample.games)


@given(st.lists(outcomes, min_size=1, max_size=4))
def test_a_score_interval_holds_its_estimate_and_is_the_same_from_both_sides(samples):
    score = mean_score(samples)
    assert 0 <= score.low <= score.value <= score.high <= 1
    assert score.low < score.high
    assert mean_score([sample.flipped() for sample in samples]) == pytest.approx(score.complement())


@pytest.mark.parametrize("games", [1, 10, 1000])
@pytest.mark.parametrize("chances", [(0.43, 0.14, 0.43), (0.9, 0.02, 0.08), (0.15, 0.7, 0.15)])
def test_coverage_and_false_alarms_when_only_the_seat_matters(games, chances):
    draws = np.random.default_rng(1).multinomial(games, chances, (2000, 2)).tolist()
    seatings = [[Outcomes(*first), Outcomes(*second).flipped()] for first, second in draws]
    assert np.mean([p_value(sample) <= 0.05 for sample in seatings]) < 0.062
    assert np.mean([low <= 0.5 <= high for _, low, high in map(mean_score, seatings)]) > 0.935


def test_small_sweeps_are_judged_as_the_exact_sign_test_would():
    verdicts = [p_value([Outcomes(wins, 0, 0)] * 2) <= 0.05 for wins in (1, 2, 3, 4)]
    assert verdicts == [2 * 0.5 ** (2 * wins) <= 0.05 for wins in (1, 2, 3, 4)]


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_equal_strategies_are_told_apart_at_no_more_than_the_stated_rate():
    seeds = range(300)
    runs = (
        bench.run(["random", "unseen-first"], games=400, pairs=3, seed=s, threads=1) for s in seeds
    )
    alarms = sum(summary.pairings["better"][0] is not None for summary in runs)
    assert 0 < alarms <= 0.05 * len(seeds) + 3 * math.sqrt(len(seeds) * 0.05 * 0.95)


@pytest.mark.parametrize("chances", [(0.43, 0.14, 0.43), (0.8, 0.0, 0.2)])
def test_the_confidence_sequence_holds_at_every_look(chances):
    generator = np.random.default_rng(2)
    sizes = 4 * 2 ** np.arange(12)
    missed = 0
    for _ in range(80):
        counts = generator.multinomial(sizes, chances) + generator.multinomial(sizes, chances[::-1])
        looks = [score_sequence(Outcomes(*totals), 0.8) for totals in counts.cumsum(0).tolist()]
        missed += any(not low <= 0.5 <= high for _, low, high in looks)
        assert looks[-1].high - looks[-1].low < 0.03
    assert missed <= 16


def test_elo():
    assert elo(0.5) == 0
    assert elo(10 / 11) == pytest.approx(400)
    assert elo(1) is None
    assert elo(0) is None


def block_of(rows, first_game=0):
    columns = dict(zip(statistic_names(2), np.array(rows).T, strict=True))
    games = first_game + np.arange(len(rows))
    return Block(1, Rules(), ("a", "b"), games, Results.of_columns(columns, 2))


results = st.builds(
    lambda matches, guesses, streak: (matches, 26 - matches, guesses, streak, 1, 0),
    st.integers(0, 26),
    st.integers(26, 30),
    st.integers(1, 3),
)


@given(st.lists(results, min_size=1), st.lists(results, min_size=1))
def test_tallies_add_in_any_order(early, late):
    def said(tally):
        summary = Summary(Tallies({("a", "b"): tally}), Rules(26), 1)
        return summary.to_dict(), str(summary), tally.margins.counts.tolist()

    one = Tally.of(block_of(early))
    two = Tally.of(block_of(late, len(early)))
    assert said(one + two) == said(two + one) == said(Tally.of(block_of(early + late)))


def test_a_tally_of_three_seats_worked_out_by_hand():
    matches = [(4, 1, 1), (2, 2, 2), (0, 3, 3), (1, 2, 3), (0, 1, 5)]
    games = [{MATCHES: row, LONGEST_STREAK: row, GUESSES: 9, STALEMATE: False} for row in matches]
    results = Results.of_games(list(map(GameResult.of, games)), seats=3)
    tally = Tally.of(Block(1, Rules(6, players=3), ("a", "b", "c"), np.arange(5), results))
    assert results.winners().tolist() == [1, 0, 0, 3, 3]
    assert tally.wins == [1, 0, 2]
    assert tally.matches == (7, 9, 14)
    assert tally.outcomes == Outcomes(wins=1, ties=1, losses=3)
    assert tally.margins.sum == 3 + 0 - 3 - 2 - 5
    assert tally.longest_streak.game == 4


def test_totals_pass_32_bits():
    tally = Tally.of(block_of([(20, 6, 1000, 5, 2, 0)]))
    for _ in range(40):
        tally = total([tally, tally])
    figures = Summary(Tallies({("a", "b"): tally}), Rules(26), 1).statistics
    assert figures["games"] == 2**40
    assert figures["p1_wins"] == 2**40
    assert figures["mean_guesses"] == 1000


def test_rounding_never_claims_all_or_none():
    shares = [0, 1e-9, 0.5, 1 - 1e-9, 1]
    assert list(map(percent, shares)) == ["0.00%", "<0.01%", "50.00%", ">99.99%", "100.00%"]
    assert interval(rate(0, 10**6)) == "0.00-0.01%"


def test_labels_sort_by_name_then_key_and_number():
    labels = [
        "m",
        "m:capacity=2",
        "m:capacity=2,forget=0.1",
        "m:capacity=10",
        "m:forget=0.5",
        "m-x",
    ]
    assert sorted(set(labels), key=sort_key) == labels


@pytest.mark.parametrize("games", [1, 2, 5, 10])
@pytest.mark.parametrize("seatings", [1, 2, 6, 38, 380])
@pytest.mark.slow
def test_every_interval_covers_with_few_games(games, seatings):
    """Scores have 1 or 2 seatings in a pairing, and many in the standings and for the seat."""
    generator = np.random.default_rng(games)
    for chances in (0.47, 0.06, 0.47), (0.5, 0, 0.5), (0.7, 0.1, 0.2), (0.97, 0.01, 0.02):
        draws = generator.multinomial(games, chances, (min(2000, 40_000 // seatings), seatings))
        scores = [mean_score([Outcomes(*sample) for sample in draw]) for draw in draws.tolist()]
        truth = chances[0] + chances[1] / 2
        assert np.mean([low <= truth <= high for _, low, high in scores]) > 0.92, chances


@pytest.mark.parametrize("games", [2, 4, 10, 20])
def test_rates_cover_with_few_games(games):
    """Wilson's interval holds on average; no interval for so few counts holds at every chance."""
    coverages = [
        sum(
            math.comb(games, wins) * p**wins * (1 - p) ** (games - wins)
            for wins in range(games + 1)
            if rate(wins, games).low <= p <= rate(wins, games).high
        )
        for p in np.linspace(0.01, 0.99, 99)
    ]
    assert np.mean(coverages) > 0.945
    assert min(coverages) > 0.8


def test_twenty_equal_strategies_look_equal():
    runs = (bench.run("memory:capacity=52..71", games=2, seed=seed) for seed in range(5))
    assert (
        sum(
            not low <= 0.5 <= high
            for summary in runs
            for _, _, (_, low, high), *_ in summary.ranking
        )
        <= 10
    )


@pytest.mark.parametrize("games", [1, 2, 4, 20, 200])
@pytest.mark.parametrize("specs", [("memory", "random"), ("memory", "optimal"), ("optimal",)])
def test_the_interval_of_a_mean_margin_covers_the_exact_one(specs, games):
    a, b = specs[0], specs[-1]
    truth = bench.exact(specs, pairs=8).values[a, b].p1_margin
    rows = rows_of(*specs, games=500 * games, pairs=8, fixed_seats=a != b)
    margins = (rows["p1_matches"] - rows["p2_matches"]).to_numpy().reshape(500, games)
    estimates = [Histogram.of(sample).mean(8) for sample in margins]
    assert np.mean([low <= truth <= high for _, low, high in estimates]) > 0.92


def test_a_mean_margin_has_the_interval_that_its_rows_give():
    summary = bench.run(["memory", "random-then-memory"], games=4000, seed=1, out="rows.csv")
    rows = pl.read_csv("rows.csv")
    sign = np.where(rows["p1"] == "memory", 1, -1)
    margins = sign * (rows["p1_matches"] - rows["p2_matches"]).to_numpy()
    radius = 1.96 * margins.std() / math.sqrt(4000) + 26 / 4000
    [pairing] = summary.to_dict()["pairings"]
    low, high = pairing["a_mean_margin_low"], pairing["a_mean_margin_high"]
    assert low == pytest.approx(margins.mean() - radius, abs=0.002)
    assert high == pytest.approx(margins.mean() + radius, abs=0.002)
    assert f"Mean margin of memory: {margins.mean():.2f} matches (95% interval" in str(summary)
