"""Advice: a model of the strategy's games suggests changes, and fresh games measure each.

All the changes meet the same deals and chance as the unchanged strategy.
"""

import itertools
import math
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from bench.game.coaching import OWN, Coaching
from bench.search import changes
from bench.search.coached_games import BrokenOff, CoachedGames
from bench.solver.model import Model
from groundwork.labels import PAIRED
from reports.moves import Move
from reports.stats.commands.advice import Advice, Piece
from reports.stats.commands.habits import Habits
from reports.stats.differences import Differences
from reports.stats.inference import Z_95, Estimate
from reports.stats.tally import Histogram

_MOST_PIECES = 5
_MOST_RULES = 4
_FALSE_ADVICE = 0.001
"""The chance of any advice that gains nothing."""
_TRIAL_FACES = 16
_FEWEST_GAMES = 100
_MOST_GAMES = 1_000_000
_MOST_COST = 5_000_000  # in compiled games
_LONG_GAME = 100  # guesses
MOST_ROUNDS = 2 + 3 + _MOST_RULES
"""The model's games and the unchanged strategy's; then the changes."""


def games_for_a_change(coached_games: CoachedGames, games: int, mean_guesses: float) -> int:
    """As many as `games`, but fewer where they are slow or long."""
    seating = coached_games.player.label, coached_games.opponent
    affordable = _MOST_COST // coached_games.session.engine.cost(seating)
    games = min(games, _MOST_GAMES, affordable)
    return max(int(games * min(1, _LONG_GAME / mean_guesses)), min(games, _FEWEST_GAMES))


def _suggested_rules(coached_games: CoachedGames, games: int) -> list[Coaching]:
    """A first, short round gives the model a forecast to hold the second against."""
    pairs = coached_games.session.job.rules.pairs
    model = Model(pairs, allowed=[OWN])
    played = 0
    for number, quarters in enumerate((1, 3), 1):
        label = f"{coached_games.player.label} with other moves tried, round {number}"
        coaching = Coaching(label, changes.own_moves(pairs), _TRIAL_FACES)
        played += coached_games.play(coaching, quarters * games // 4, model.add).games
        values = model.solve()
    advantages = np.nan_to_num(values[..., : len(Move)] - values[..., OWN, None])
    visits = model.transitions.visits().sum(axis=-1, keepdims=True)
    too_small_to_show = 0.5 / math.sqrt(played)
    rules = changes.promising_rules(advantages * visits / played, too_small_to_show)
    return list(itertools.islice(rules, _MOST_RULES))


def _is_shown(gain: Estimate, changes_tried: int) -> bool:
    standard_error = (gain.value - gain.low) / Z_95
    return gain.value > standard_error * NormalDist().inv_cdf(1 - _FALSE_ADVICE / changes_tried)


def advise(coached_games: CoachedGames, habits: Habits, games: int) -> Advice:
    """Each change plays `games`. `habits` are the strategy's against this opponent.

    Raises:
        Stopped: For Ctrl-C.
    """
    if games < _FEWEST_GAMES:
        return Advice([], 0)
    rules = coached_games.session.job.rules
    pairs = rules.pairs
    in_each_seat = games // len(coached_games.seats)
    candidates = changes.taking_what_it_knows(habits, pairs)
    faults = []
    points = {}
    try:
        candidates += _suggested_rules(coached_games, in_each_seat)
    except BrokenOff as error:
        faults.append(error.fault)
    as_it_is = Coaching(f"{coached_games.player.label} as it is", changes.own_moves(pairs))
    for coaching in [*candidates, as_it_is] if candidates else []:
        try:
            played = coached_games.play(
                replace(coaching, label=coaching.label + PAIRED), in_each_seat
            )
            points[coaching.label] = np.concatenate(played.points)
        except BrokenOff as error:
            faults.append(error.fault)

    pieces = []
    if (unchanged := points.pop(as_it_is.label, None)) is not None:
        code = {coaching.label: coaching.code for coaching in candidates}
        for sentence, changed in points.items():
            gains = Differences(Histogram.of(changed - unchanged), rules)
            pieces.append(Piece(sentence, gains.of_scores(), code[sentence]))
    shown = [piece for piece in pieces if _is_shown(piece.gain, len(pieces))]
    shown.sort(key=lambda piece: -piece.gain.value)
    fault = faults[0].reason.replace(PAIRED, "") if faults else None
    return Advice(shown[:_MOST_PIECES], in_each_seat * len(coached_games.seats), fault)
