"""The positions in which a coached player had a choice, and the moves that it made there."""

from __future__ import annotations

import enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.game.coaching import OWN, Coaching
from reports.guesses import Guesses, tabulated
from reports.moves import Move
from reports.rows import Results

Numbers = NDArray[np.int64]
MOVES = OWN + 1
_PASSED = tabulated(lambda guess: guess.passed).view(np.bool_)
_HAD_A_CHOICE = tabulated(lambda guess: not guess.knew_a_pair).view(np.bool_)


class Phase(enum.IntEnum):
    IN_PLAY = 0
    AFTER_A_PASS = 1
    ENDED = 2


class States(NamedTuple):
    """Some positions in which the player remembers no pair, or ends of games."""

    left: Numbers
    singles: Numbers
    status: Numbers
    matches: Numbers
    """The player's own."""


def state_shape(pairs: int) -> tuple[int, int, int, int]:
    return pairs + 1, pairs + 1, len(Phase), pairs + 1


def _numbered(states: States, pairs: int) -> Numbers:
    size = pairs + 1
    place = states.left.astype(np.int64) * size + states.singles
    numbers: Numbers = (place * len(Phase) + states.status) * size + states.matches
    return numbers


class Decisions(NamedTuple):
    """Those of some games, in the order of play. A state is its flat index in `state_shape`."""

    states: Numbers
    moves: Numbers
    following: Numbers
    """The player's next state."""
    is_last: NDArray[np.bool_]
    guesses: int
    """All of the player's, also those that began with a remembered pair."""

    @classmethod
    def of(cls, guesses: Guesses, results: Results, seat: int, coaching: Coaching) -> Decisions:
        pairs = len(coaching.moves) - 1
        records = guesses.in_order().records
        facts = np.ascontiguousarray(records["facts"])
        is_own = records["seat"] == seat
        indices = np.flatnonzero(is_own & _HAD_A_CHOICE.take(facts))
        chosen = records.take(indices)
        rows = chosen["row"]
        left = chosen["pairs_left"].astype(np.int64)
        # Before a game's first guess stands the last of another, which may be a pass.
        after_a_pass = _PASSED.take(facts.take(indices - 1)) & (records["row"][indices - 1] == rows)
        after_a_pass &= indices > 0
        matches = (pairs - left + chosen["lead"]) >> 1
        states = States(left, chosen["singles"], after_a_pass.astype(np.int64), matches)
        numbers = _numbered(states, pairs)
        moves = _moves_made(coaching, states, chosen["die"])
        following = np.roll(numbers, -1)
        is_last = np.diff(rows, append=-1) != 0
        following[is_last] = _numbered(_ends(results, seat, pairs), pairs)[rows[is_last]]
        return cls(numbers, moves, following, is_last, int(is_own.sum()))


def _moves_made(coaching: Coaching, states: States, dice: NDArray[np.uint8]) -> Numbers:
    """As the coach chose them. The cards do not tell, since a hand may slip."""
    size = len(coaching.moves)
    place = (states.left * size + states.singles) * Phase.ENDED + states.status
    moves: Numbers = coaching.moves.take(place * size + states.matches).astype(np.int64)
    trials = np.flatnonzero(dice < len(Move) * coaching.trial_faces)
    tried = dice.take(trials) % len(Move)
    is_legal = states.singles.take(trials) + tried >= Move.PASS.singles_needed
    moves[trials[is_legal]] = tried[is_legal]
    return moves


def _ends(results: Results, seat: int, pairs: int) -> States:
    left = pairs - results.matches.sum(axis=0, dtype=np.int64)
    ended = np.full_like(left, Phase.ENDED)
    return States(left, np.zeros_like(left), ended, results.matches[seat].astype(np.int64))
