import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bench.game.chance import Chance, Identity, Stream, forgetting_stream, lifetime_bounds, word
from bench.game.recall import Recall
from bench.game.reference import Game
from bench.game.state import State, as_cards, deal
from bench.game.table import CardTable, Guess, deck
from groundwork.rules import Rules
from strategies import Catalog


def game_of(*specs, pairs=26, number=0):
    rules = Rules(pairs, players=len(specs))
    return Game(1, rules, [Catalog().spec(spec) for spec in specs], number)


def unshuffled(*specs, pairs=4):
    """A State in which partners lie side by side."""
    rules = Rules(pairs, players=len(specs))
    state = State(1, rules, [Catalog().spec(spec) for spec in specs], 0)
    state.cards = deck(rules)
    return state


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
    table = CardTable(deck(Rules(4)), Rules(4))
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
    state = game.state
    cards = state.cards
    assume(not state.over)
    first = data.draw(st.sampled_from(sorted(state.face_down)))
    unseen = sorted(state.face_down - {*state.recalls[0].positions, first})
    assume(len(unseen) >= 2)
    one, other = data.draw(st.permutations(unseen))[:2]

    def check_swap():
        before = state.view(0)
        cards[one], cards[other] = cards[other], cards[one]
        state._opening_views.clear()
        assert state.view(0) == before

    check_swap()
    state.turn(first)
    check_swap()


def test_a_view_worked_out_by_hand():
    state = unshuffled("memory", "memory:capacity=1")
    for cards in (0, 2), (4, 1), (6, 7):
        state.guess(*cards)
    mine = state.view(0)
    assert mine.unseen == as_cards([3, 5])
    assert mine.singles == as_cards([2, 4])
    assert mine.pairs == as_cards([0, 1])
    assert mine.my_score == 1
    assert mine.their_score == 0
    assert mine.can_pass
    theirs = state.view(1)
    assert theirs.singles == as_cards([1])
    assert theirs.pairs == 0
    assert not theirs.can_pass
    assert theirs.last_guess == as_cards([6, 7])
    assert theirs.my_last_guess == as_cards([4, 1])
    state.turn(3)
    after = state.view(0)
    assert after.match == as_cards([2])
    assert after.unseen == as_cards([5])
    assert after.face_up_was_unseen


def test_a_state_is_stepped_a_card_at_a_time():
    state = unshuffled("memory", "memory", "memory")
    assert state.turn(0) is None
    assert state.face_up == 0
    assert state.seat == 0
    assert state.turn(2) == Guess(seat=0, first=0, second=2, matched=False, passed=False)
    assert state.face_up is None
    assert state.seat == 1
    assert state.guess(4, 5).matched
    assert state.view(2).their_score == 1
    assert state.view(1).their_score == 0


def test_an_illegal_step_is_refused_and_changes_nothing():
    state = unshuffled("memory", "memory")
    with pytest.raises(ValueError, match="two singles"):
        state.pass_()
    state.guess(0, 1)
    state.guess(2, 4)
    state.turn(6)
    before = state.view(1)
    for position in 0, 6, 8, -1:
        with pytest.raises(ValueError, match="face-down"):
            state.turn(position)
    with pytest.raises(ValueError, match="whole guess"):
        state.pass_()
    assert state.view(1) == before


def test_a_stalemate_takes_a_pass_from_every_seat():
    state = unshuffled("memory", "memory", "memory")
    state.guess(0, 2)
    for seat in 1, 2, 0:
        assert not state.over
        assert state.pass_().seat == seat
    assert state.result().values["stalemate"]
    with pytest.raises(ValueError, match="until the game ends"):
        state.turn(0)


def test_a_player_alone_cannot_pass():
    state = unshuffled("memory")
    state.guess(0, 2)
    assert state.seat == 0
    assert not state.view(0).can_pass


def test_every_seat_forgets_by_a_stream_of_its_own():
    streams = {forgetting_stream(seat) for seat in range(6)}
    assert len(streams) == 6
    assert Stream.DEAL not in streams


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
