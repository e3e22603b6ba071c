"""Best play by two players of the same recall, worked out from the end of the game backwards.

A value is what the mover can expect of the end, as an array by the mover's lead: wins less losses,
or the final margin. The opponent's value is the negative, at the negative lead.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.solver import moves
from bench.solver.positions import Change, Position, tidy_positions
from groundwork.rules import Rules
from reports.moves import Move
from reports.stats.commands.solutions import BestPlay, Goal

_TOLERANCE = 1e-12  # a move must gain more than rounding does, to displace an earlier one
Values = NDArray[np.float64]


class _Option(NamedTuple):
    """A move is worth `leaving`, less `staying` times the opponent's value in this position."""

    leaving: Values
    staying: float


def _for_the_other(values: Values) -> Values:
    return -values[::-1]


def _as_scores(values: Values) -> Values:
    scores: Values = np.clip((1 + values) / 2, 0, 1)
    return scores


def _best_of(options: dict[Move, Values]) -> NDArray[np.int8]:
    best = np.full(len(options[Move.UNSEEN]), Move.UNSEEN, np.int8)
    highest = options[Move.UNSEEN]
    for move, values in options.items():
        is_better = values > highest + _TOLERANCE
        best[is_better] = move
        highest = np.where(is_better, values, highest)
    return best


def _value_in_a_loop(options: list[_Option]) -> Values:
    """The mover's value, where both players have these options until one leaves the position.

    With x and y for the two values, a pair of options gives x = a - i y and y = b - j x,
    so x = (a - i b) / (1 - i j). The mover picks first, and the opponent answers.
    """

    def against(mine: _Option, theirs: _Option) -> Values:
        one_round = mine.leaving + mine.staying * _for_the_other(theirs.leaving)
        return one_round / (1 - mine.staying * theirs.staying)

    table = np.array([[against(mine, theirs) for theirs in options] for mine in options])
    value: Values = table.min(axis=1).max(axis=0)
    return value


class _Solver:
    def __init__(self, rules: Rules, capacity: int | None, goal: Goal) -> None:
        self._rules = rules
        self._capacity = capacity
        # Twice the leads that are kept, so that the ends of the arrays never reach those.
        self._leads = np.arange(-2 * rules.pairs, 2 * rules.pairs + 1, dtype=float)
        self._kept = slice(rules.pairs, 3 * rules.pairs + 1)
        self._goal = goal
        self._as_it_stands = np.sign(self._leads) if goal is Goal.WIN else self._leads
        self._values = {Position(0, 0, 0): self._as_it_stands}

    def solve(self) -> BestPlay:
        pairs = self._rules.pairs
        play = BestPlay.blank(pairs)
        for left in range(1, pairs + 1):
            for position in tidy_positions(left, self._capacity):
                if position.known:
                    self._values[position] = self._option(position, Move.UNSEEN).leaving
                    continue
                options = self._options(position)
                self._values[position] = np.max(list(options.values()), axis=0)
                self._note(play, position, options)
            self._values = {key: value for key, value in self._values.items() if sum(key) == left}
        return play

    def _after(self, changes: Iterable[Change]) -> Values:
        total: Values = np.zeros(len(self._leads))
        for after, matched, chance in changes:
            following = self._values[after]
            if not self._rules.keeps_turn(matched):
                following = _for_the_other(following)
            total += chance * (np.roll(following, -1) if matched else following)
        return total

    def _option(self, position: Position, move: Move) -> _Option:
        kinds = moves.as_memory(position) if position.known else moves.KINDS_OF[move]
        outcome = moves.outcome_of(position, kinds, self._capacity)
        return _Option(self._after(outcome.changes), outcome.idle)

    def _after_passing(self, turning: Iterable[Values]) -> Values:
        """The opponent ends the game as it stands, or makes the best of these turning moves."""
        playing_on = _for_the_other(np.max(list(turning), axis=0))
        value: Values = np.minimum(self._as_it_stands, playing_on)
        return value

    def _options(self, position: Position) -> dict[Move, Values]:
        """The value of each legal move, if the opponent has not just passed."""
        turning = {move: self._option(position, move) for move in moves.turning_moves(position)}
        can_pass = position.half_seen >= Move.PASS.singles_needed
        in_the_loop = list(turning.values())
        if can_pass:  # who passes once passes again, until the opponent leaves the position
            until_it_leaves = (option.leaving / (1 - option.staying) for option in in_the_loop)
            in_the_loop.append(_Option(self._after_passing(until_it_leaves), 0.0))
        after_staying = _for_the_other(_value_in_a_loop(in_the_loop))
        options = {
            move: option.leaving + option.staying * after_staying
            for move, option in turning.items()
        }
        if can_pass:
            options[Move.PASS] = self._after_passing(options.values())
        return options

    def _note(self, play: BestPlay, position: Position, options: dict[Move, Values]) -> None:
        place = sum(position), position.half_seen
        after_a_pass = dict(options)
        if Move.PASS in options:
            after_a_pass[Move.PASS] = self._as_it_stands
        # The margin to come is the same at every lead, and rounding is least at a level score.
        level = 2 * self._rules.pairs
        kept = self._kept if self._goal is Goal.WIN else slice(level, level + 1)
        play.moves[place] = [_best_of(options)[kept], _best_of(after_a_pass)[kept]]
        for move, values in options.items():
            shown = _as_scores(values[kept]) if self._goal is Goal.WIN else values[kept]
            play.values[place][:, move] = shown


def best_play(rules: Rules, capacity: int | None, goal: Goal) -> BestPlay:
    return _Solver(rules, capacity, goal).solve()
