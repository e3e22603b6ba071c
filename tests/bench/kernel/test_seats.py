"""The engines play any number of seats, move for move alike."""

import numpy as np
import pytest

from bench.game.reference import Game
from bench.game.rules import Rules
from bench.kernel.engine import Kernel
from strategies import PASS, Catalog, Strategy, count, neighbours


def stir(view):
    """Any wrong field of the View that depends on the seats changes the choice."""
    mixed = view.my_score + 7 * view.their_score + 3 * view.opponent_passed + 5 * view.can_pass
    mixed += view.columns + neighbours(view, view.last_guess) % 107
    return mixed + view.my_last_guess % 101 + view.singles % 103


def first(view):
    if view.can_pass and (view.opponent_passed or stir(view) % 5 == 0) and view.coin < 0.6:
        return PASS
    return view.pairs or view.unseen


def second(view):
    return view.match or (view.table if stir(view) % count(view.table) else view.unseen or ~0)


STIRRED = Strategy("stirred", first, second)
IN_PYTHON = Strategy("in-python", first, lambda view: int(str(second(view))))
LINEUP = [
    "stirred:forget=0.1",
    "in-python:slip=0.3",
    "stirred:capacity=5,forget=0.05",
    "stirred:forget=0.2,slip=0.1",
    "stirred",
    "stirred:capacity=9,forget=0.1",
]


def kernel_for(labels, rules):
    catalog = Catalog([STIRRED, IN_PYTHON])
    specs = [catalog.spec(label) for label in labels]
    return Kernel(specs, 1, rules, print), specs


@pytest.mark.parametrize(
    ("rules", "labels"),
    [
        (Rules(6, players=1), LINEUP[:1]),
        (Rules(6, players=3, columns=5), LINEUP[:3]),
        (Rules(6, columns=1), LINEUP[2:4]),
        (Rules(6, columns=200), LINEUP[2:4]),
        (Rules(6, players=3, extra_turn=False), ["stirred"] * 3),
        (Rules(32, "rank", players=6), LINEUP),
    ],
)
def test_engines_agree_move_for_move(rules, labels):
    kernel, specs = kernel_for(labels, rules)
    games = range(150 if rules.pairs < 10 else 4)
    results, moves = kernel.moves(tuple(labels), games)
    for number in games:
        game = Game(1, rules, specs, number)
        assert results.row(number) == game.result()
        guesses = [[guess.first, guess.second, guess.passed] for guess in game.state.guesses]
        assert moves[number, : len(guesses)].tolist() == guesses
    if rules.players == 3:
        assert results.stalemate.any()


def test_three_seats_agree_with_a_separate_simulator():
    """Its standard errors are at most 0.009."""
    kernel, _ = kernel_for(["memory"], Rules(players=3))
    results = kernel.play(("memory",) * 3, range(200_000))
    np.testing.assert_allclose(results.matches.mean(axis=1), [9.029, 8.582, 8.389], atol=0.06)
