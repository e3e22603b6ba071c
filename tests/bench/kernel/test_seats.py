"""The engines play any number of seats, move for move alike."""

import numba
import numpy as np
import pytest

from bench.engines.job import Job
from bench.errors import InputError
from bench.game.faults import Fault
from bench.game.recording import record
from bench.game.reference import Game
from bench.game.state import State
from bench.kernel.engine import Kernel
from groundwork.rules import Rules
from strategies import PASS, Catalog, Spec, Strategy, StrategyError, count, neighbours
from strategies.builtin.simple import MEMORY


def stir(view):
    """Any wrong field of the View that depends on the seats changes the choice."""
    mixed = view.my_score + 7 * view.their_score + 3 * view.opponent_passed + 5 * view.can_pass
    mixed += view.columns + neighbours(view, view.last_guess) % 107
    mixed += view.players + 11 * view.scores[-1] + 17 * view.scores[view.guesses % view.players]
    return mixed + view.my_last_guess % 101 + view.singles % 103


def first(view):
    if view.can_pass and (view.opponent_passed or stir(view) % 5 == 0) and view.coin < 0.6:
        return PASS
    return view.pairs or view.unseen


def second(view):
    return view.match or (view.table if stir(view) % count(view.table) else view.unseen or ~0)


@numba.njit
def jitted_second(view):
    mixed = view.players + view.scores[-1] + 3 * view.scores[view.guesses % view.players]
    near = neighbours(view, view.face_up)
    return view.match or (near if near and mixed % 2 else view.unseen or view.table)


STIRRED = Strategy("stirred", first, second)
IN_PYTHON = Strategy("in-python", first, lambda view: int(str(second(view))))
JITTED = Strategy("jitted", numba.njit(lambda view: view.pairs or view.unseen), jitted_second)
LINEUP = [
    "stirred:forget=0.1",
    "in-python:slip=0.3",
    "stirred:capacity=5,forget=0.05",
    "stirred:forget=0.2,slip=0.1",
    "stirred",
    "stirred:capacity=9,forget=0.1",
]


def kernel_for(labels, rules):
    catalog = Catalog([STIRRED, IN_PYTHON, JITTED])
    specs = [catalog.spec(label) for label in labels]
    return Kernel(specs, 1, rules, print), specs


@pytest.mark.parametrize(
    ("rules", "labels"),
    [
        (Rules(6, players=1), LINEUP[:1]),
        (Rules(6, players=3, columns=5), LINEUP[:3]),
        (Rules(6, columns=1), LINEUP[2:4]),
        (Rules(6, columns=200), LINEUP[2:4]),
        (Rules(6, "no-extra-turn", 3), ["stirred"] * 3),
        (Rules(6, players=1, columns=70), ["jitted"]),
        (Rules(6, players=4, columns=3), ["jitted", *LINEUP[:2], "jitted:slip=0.2"]),
        (Rules(32, "rank", players=6), LINEUP),
    ],
)
@pytest.mark.sampled(every=3)
def test_engines_agree_move_for_move(rules, labels):
    kernel, specs = kernel_for(labels, rules)
    games = range(150 if rules.pairs < 10 else 4)
    results, guesses = kernel.record(tuple(labels), games)
    for number in games:
        game = Game(1, rules, specs, number)
        assert results.row(number) == game.result()
        expected = record(State(1, rules, specs, number), game.state.guesses)
        assert guesses.of_game(number).tolist() == expected.records.tolist()
        assert guesses.layouts[number].tolist() == expected.layouts[0].tolist()
    if rules.players == 3:
        assert results.arrays["stalemate"].any()


def test_three_seats_agree_with_a_separate_simulator():
    """Its standard errors are at most 0.009."""
    kernel, _ = kernel_for(["memory"], Rules(players=3))
    results = kernel.play(("memory",) * 3, range(200_000))
    np.testing.assert_allclose(results.matches.mean(axis=1), [9.029, 8.582, 8.389], atol=0.06)


def test_scores_start_with_the_players_own_and_go_on_in_order_of_turn():
    state = State(1, Rules(12, players=4), [Spec(MEMORY)] * 4, 0)
    state.scores[:] = [1, 4, 0, 2]
    assert state.view(2).scores == (0, 2, 1, 4)
    assert state.view(2).their_score == 4
    assert state.view(1).their_score == 2
    assert state.view(0).players == 4


def test_a_strategy_plays_only_the_numbers_of_players_that_it_is_meant_for():
    spec = Spec(Strategy("crowd", first, second, players=[4, 3]))
    assert Job.of(Catalog(), [spec], 1, Rules(players=3)).rules.players == 3
    with pytest.raises(InputError, match="meant for 3 or 4 players, not 2"):
        Job.of(Catalog(), [spec], 1, Rules())


@pytest.mark.parametrize("players", [0, 7, [], "2", None, [2, 2.5]])
def test_a_strategy_cannot_be_meant_for_impossible_numbers_of_players(players):
    with pytest.raises(StrategyError, match="a number from 1 to 6"):
        Strategy("crowd", first, second, players=players)


def test_a_player_alone_cannot_pass():
    spec = Spec(Strategy("idle", lambda view: PASS if view.singles else view.unseen, second))
    with pytest.raises(Fault, match="which a player alone cannot do"):
        Game(1, Rules(players=1), [spec], 0).result()
