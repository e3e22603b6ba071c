"""Hold the filter against a sum over everything that a player may remember."""

import collections
import itertools
import math

import numpy as np
import pytest

from bench.fitting import likelihood
from bench.fitting.models import FORGETTING, Recall
from bench.fitting.steps import steps_of
from reports.flips import Move, seen_game
from tests.people import Person, flips_of

CARDS = 8
HABITS = [0.3, -1, -0.5, 0.5, 3, 4, -3, -2, -1, -0.5]


@pytest.fixture(autouse=True)
def _compiled():
    likelihood.load(print)


def chance_of_flip(model, table, shown, held, place, first=None):
    face_down = sorted(set(table) - {first})
    held = set(held) - {first}
    role = 0 if first is None else 1 + (first in shown)
    weights = {}
    matches = set()
    for other in face_down:
        copies = sum(table[known] == table[other] for known in held)
        is_its_kind = first is not None and table[other] == table[first]
        if other not in held:
            weights[other] = model["forgotten"] if other in shown else 1
            continue
        weights[other] = model["weights"][3 if is_its_kind else role, copies]
        if is_its_kind or (first is None and copies > 1):
            matches.add(other)
    tidiness = model["tidiness"][role]
    chance = weights[place] / sum(weights.values()) * (1 if place in matches else 1 - tidiness)
    if not matches and place == min(set(face_down) - held):
        chance += tidiness
    return model["lapses"][role] / len(face_down) + (1 - model["lapses"][role]) * chance


def exact_log_likelihood(model, cards, guesses, is_ordered):
    table = dict(cards)
    shown = set()
    memories = {(): 1.0}
    forget = model["hazards"][1]
    for guess in guesses:
        matched = table[guess[0]] == table[guess[1]]
        after = collections.defaultdict(float)
        orders = [guess] if is_ordered else [guess, guess[::-1]]
        for (held, chance), (first, second) in itertools.product(memories.items(), orders):
            chance *= chance_of_flip(model, table, shown, held, first)
            chance *= chance_of_flip(model, table, shown, held, second, first)
            held = [place for place in held if place not in guess] + [first, second] * (not matched)
            held = held[-model["capacity"] :]
            for kept in itertools.product([True, False] if forget else [True], repeat=len(held)):
                share = math.prod(1 - forget if stays else forget for stays in kept)
                left = tuple(itertools.compress(held, kept))
                after[tuple(sorted(left)) if forget else left] += chance * share
        memories = after
        shown |= set(guess)
        table = {place: card for place, card in table.items() if not (matched and place in guess)}
    return math.log(sum(memories.values()))


@pytest.mark.parametrize(
    ("recall", "alike", "is_ordered", "tolerance"),
    [
        (Recall(3), 2, True, 0.003),
        (Recall(3), 4, True, 0.003),
        (Recall(), 2, False, 0.003),
        (Recall(3), 2, False, 0.5),
        (FORGETTING, 2, True, 0.1),
        (FORGETTING, 4, False, 0.1),
    ],
)
def test_a_games_likelihood(recall, alike, is_ordered, tolerance):
    """It is exact where the memory is known. Otherwise kinds are only nearly independent."""
    [model] = models = recall.models(np.array([HABITS + [-1.0] * len(recall.lags)]))
    person = Person("a", forget=0.2, lapse=0.1, tidy=0.3, cautious=0.3)
    for seed in range(6):
        flips = [row[2:] for row in flips_of([[person]], 1, CARDS // 2, seed, alike)]
        pairs = [list(zip(*flips[at : at + 2], strict=True)) for at in range(0, len(flips), 2)]
        moves = [Move(0, places, kinds, False, is_ordered) for places, kinds in pairs]
        [steps] = steps_of("a", [seen_game(seed, ["a"], CARDS, moves)])
        outcomes, _ = likelihood.follow(models, steps)
        guesses = [move.positions for move in moves]
        exact = exact_log_likelihood(model, dict(flips), guesses, is_ordered)
        assert np.log(outcomes["chance"]).sum() == pytest.approx(exact, abs=tolerance)
