import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bench.game.chance import Chance, Identity, lifetime_bounds, word
from bench.game.recall import Recall
from bench.game.reference import Game, as_cards, deal
from bench.game.rules import Rules
from bench.game.table import Guess, Table, deck
from strategies import Catalog


def game_of(p1, p2, pairs=26, number=0):
    return Game(1, Rules(pairs), [Catalog().spec(p1), Catalog().spec(p2)], number)


def test_words_are_those_of_splitmix64():
    """As `new java.util.SplittableRandom(0).nextLong()` gives them."""
    assert [word(0, 1), word(0, 2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_a_pair_is_one_rank_in_one_colour():
    pairs = [{card.face for card in deck(Rules()) if card.pair == pair} for pair in range(26)]
    assert {"4D", "4H"} in pairs
    assert {"TS", "TC"} in pairs
    assert len({card.face for card in deck(Rules())}) == 52
    assert [card.face for card in deck(Rules(27))][-2:] == ["27a", "27b"]


def test_a_match_keeps_the_turn_and_a_miss_ends_it():
    table = Table(deck(Rules(4)))
    seats = [table.guess(*cards).seat for cards in [(0, 1), (2, 4), (2, 3), (4, 5), (6, 7)]]
    assert seats == [0, 0, 1, 1, 1]
    assert table.scores == [1, 3]
    assert table.longest_streaks == [1, 3]
    assert table.over is True
    assert table.stalemate is False
    assert table.leader == 1


def chi_square_is_plausible(counts, cells):
    counts = np.array([*counts, *[0] * (cells - len(counts))])
    statistic = ((counts - counts.mean()) ** 2 / counts.mean()).sum()
    return abs(statistic - (cells - 1)) < 4 * math.sqrt(2 * (cells - 1))


def deals(pairs, games):
    return (
        deal(Rules(pairs), Chance(Identity(1, Rules(pairs), ("a", "b"), game)))
        for game in range(games)
    )


def test_every_order_of_a_small_deck_is_equally_likely():
    assert chi_square_is_plausible(Counter(map(tuple, deals(3, 20_000))).values(), 720)


def test_every_card_is_equally_likely_in_every_place():
    counts = Counter(placed for cards in deals(26, 3000) for placed in enumerate(cards))
    assert chi_square_is_plausible(counts.values(), 52 * 52)


@given(
    st.sampled_from(["memory", "random:capacity=4", "optimal:forget=0.2"]),
    st.integers(0, 1000),
    st.integers(0, 12),
    st.data(),
)
def test_swapping_two_unseen_cards_never_changes_a_view(spec, number, guesses, data):
    game = game_of(spec, "random", pairs=8, number=number)
    list(itertools.islice(game.play(), guesses))
    player = game.players[0]
    cards = game.table.cards
    assume(not game.table.over)
    first = data.draw(st.sampled_from(sorted(game.table.face_down)))
    unseen = sorted(game.table.face_down - {*player.recall.positions, first})
    assume(len(unseen) >= 2)
    before = player.view(), player.view_after(player.view(), first)
    one, other = data.draw(st.permutations(unseen))[:2]
    cards[one], cards[other] = cards[other], cards[one]
    assert (player.view(), player.view_after(player.view(), first)) == before


def test_a_view_worked_out_by_hand():
    game = game_of("memory", "memory:capacity=1", pairs=4)
    game.table.cards[:] = deck(Rules(4))  # partners lie side by side
    for number, cards in enumerate([(0, 2), (4, 1), (6, 7)]):
        guess = game.table.guess(*cards)
        for player in game.players:
            player.recall.watch(guess, number)
    mine, theirs = (player.view() for player in game.players)
    assert (mine.unseen, mine.singles, mine.pairs) == tuple(map(as_cards, ([3, 5], [2, 4], [0, 1])))
    assert mine.my_score == 1
    assert mine.their_score == 0
    assert mine.can_pass is True
    assert theirs.singles == as_cards([1])
    assert theirs.pairs == 0
    assert theirs.can_pass is False
    assert theirs.last_guess == as_cards([6, 7])
    assert theirs.my_last_guess == as_cards([4, 1])
    after = game.players[0].view_after(mine, 3)
    assert after.match == 1 << 2
    assert after.unseen == 1 << 5
    assert after.face_up_was_unseen is True


def recall_of(spec, chance=None):
    return Recall(
        Catalog().spec(spec), 0, Rules(), chance or Chance(Identity(1, Rules(), ("a", "b"), 0))
    )


def watch(recall, steps):
    for number, (first, second, matched, expected) in enumerate(steps):
        recall.watch(Guess(number % 2, first, second, matched, False), number)
        assert recall.positions == expected


def test_capacity_step_by_step():
    steps = [
        (10, 11, False, [10, 11]),
        (12, 13, False, [11, 12, 13]),  # the oldest goes
        (11, 14, False, [13, 11, 14]),  # a card seen again is the newest again
        (11, 20, True, [13, 14]),  # a match frees its place and pushes nothing out
        (15, 13, False, [14, 15, 13]),
    ]
    watch(recall_of("memory:capacity=3"), steps)
    watch(recall_of("memory:capacity=1"), [(5, 6, False, [6])])
    watch(recall_of("memory:capacity=0"), [(5, 6, False, [])])


def test_capacity_applies_before_forgetting():
    class Lifetimes:
        def lifetime(self, seat, guess, card, bounds):
            return [[9, 2], [9, 0], [9, 9], [0, 0]][guess][card]

    steps = [
        (1, 2, False, [1, 2]),
        (3, 4, False, [2, 3]),  # 4 pushes 1 out, and is then lost itself
        (30, 31, True, [3]),  # 2 has lasted two guesses; a match counts as one
        (3, 5, False, []),  # cards just seen can be lost at once
    ]
    watch(recall_of("memory:capacity=3,forget=0.5", Lifetimes()), steps)


def test_each_card_is_lost_with_the_stated_chance_after_every_guess():
    chance = Chance(Identity(1, Rules(), ("a", "b"), 0))
    bounds = lifetime_bounds(0.2, 1000)
    lives = np.array([[chance.lifetime(s, g, 0, bounds) for s in (0, 1)] for g in range(10_000)])
    for guesses in 1, 2, 5:
        assert (lives >= guesses).mean() == pytest.approx(0.8**guesses, abs=0.013)
    assert abs(np.corrcoef(lives.T)[0, 1]) < 0.04  # the two players forget apart
