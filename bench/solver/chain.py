"""Push probability forward through a seating's Markov chain.

A guess stays in its position or moves to a later one, so each position is visited once.
Only positions that can arise are put to the strategies, and every sum is of positive terms, which
keeps even a chance of 1e-13 accurate.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.solver.guesses import Chooser
from bench.solver.positions import Outcome, Position
from bench.solver.symbolic import ScoreRead, Unknowable
from groundwork.rules import Rules
from reports.stats.commands.exact import Exact

Mass = NDArray[np.float64]
"""A probability for each score of Player 1."""


class _Stay(NamedTuple):
    """What happens within one position, for each unit of probability that enters it."""

    guesses: list[tuple[int, Outcome, float]]
    """The seat, its outcome, and the expected number of such guesses."""
    stalemate: float


def _stay(
    players: Sequence[Chooser], position: Position, seat: int, scores: tuple[int, int] | None
) -> _Stay:
    """Follow the passes and idle misses, which change only whose turn it is."""
    path: dict[tuple[int, bool], tuple[Outcome, float]] = {}
    passed = False
    chance = 1.0
    stalemate = 0.0
    while chance and (seat, passed) not in path:
        outcome = players[seat].outcome(position, passed, scores[seat] if scores else None)
        path[seat, passed] = outcome, chance
        if outcome.passes and passed:
            stalemate = chance
            chance = 0.0
        elif not outcome.passes:
            chance *= outcome.idle
        seat = (seat + 1) % len(players)
        passed = outcome.passes
    guesses = [(mover, outcome, reached) for (mover, _), (outcome, reached) in path.items()]
    if chance:  # the path has come round, so its end repeats as a geometric series
        start = list(path).index((seat, passed))
        if not any(outcome.changes for _, outcome, _ in guesses[start:]):
            who = "both players" if len(players) == 2 else "the player"
            raise Unknowable(f"the game may never end: {who} can keep turning known cards")
        _, chance_at_start = path[seat, passed]
        repeats = 1 / (1 - chance / chance_at_start)
        guesses[start:] = [(mover, outcome, n * repeats) for mover, outcome, n in guesses[start:]]
    return _Stay(guesses, stalemate)


class Chain:
    def __init__(self, players: Sequence[Chooser], rules: Rules) -> None:
        self._players = players
        self._keeps_turn = rules.keeps_turn
        self._pairs = rules.pairs
        pairs = rules.pairs
        self._waiting: dict[Position, Mass] = {}  # by seat to move, then by score
        self._order: list[tuple[int, Position]] = []
        self.endings = np.zeros((pairs + 1, pairs + 1))  # by pairs taken, then by score
        self.guesses: dict[Outcome, Mass] = defaultdict(lambda: np.zeros(pairs + 1))
        """How often, on average, each is made in a game at each score."""
        self._only_score = np.eye(pairs + 1)
        self._mass_at(Position(pairs, 0, 0))[0, 0] = 1.0

    def _mass_at(self, position: Position) -> Mass:
        if position not in self._waiting:
            self._waiting[position] = np.zeros((len(self._players), self._pairs + 1))
            steps_left = 3 * position.hidden + 2 * position.half_seen + position.known
            # At full capacity a pair can become known in no steps, but one more is then hidden.
            heapq.heappush(self._order, (-steps_left, position))
        return self._waiting[position]

    def run(self) -> None:
        while self._order:
            _, position = heapq.heappop(self._order)
            taken = self._pairs - sum(position)
            masses = self._waiting.pop(position)
            if taken == self._pairs:
                self.endings[taken] += masses.sum(axis=0)
                continue
            # Many ways through a position end in the same guess, so gather them first.
            guessed: dict[tuple[int, Outcome], Mass] = {}
            for stay, mass in self._stays(position, masses):
                if stay.stalemate:
                    self.endings[taken] += stay.stalemate * mass
                for mover, outcome, times in stay.guesses:
                    guessed[mover, outcome] = guessed.get((mover, outcome), 0) + times * mass
            for (mover, outcome), mass in guessed.items():
                self._guess(mover, outcome, mass)

    def _stays(self, position: Position, masses: Mass) -> Iterator[tuple[_Stay, Mass]]:
        """All scores at once where the strategies do not read them; else one at a time."""
        taken = self._pairs - sum(position)
        for seat, mass in enumerate(masses):
            try:
                if mass.any():
                    yield _stay(self._players, position, seat, None), mass
            except ScoreRead:
                for score in np.flatnonzero(mass).tolist():
                    stay = _stay(self._players, position, seat, (score, taken - score))
                    yield stay, mass * self._only_score[score]

    def _guess(self, mover: int, outcome: Outcome, mass: Mass) -> None:
        self.guesses[outcome] += mass
        for after, matched, chance in outcome.changes:
            to_move = mover if self._keeps_turn(matched) else (mover + 1) % len(self._players)
            if matched and mover == 0:
                self._mass_at(after)[to_move, 1:] += chance * mass[:-1]
            else:
                self._mass_at(after)[to_move] += chance * mass


def solve(players: Sequence[Chooser], rules: Rules) -> Exact:
    """Raises Unknowable where the chain does not apply, and Fault if a strategy can commit one."""
    chain = Chain(players, rules)
    chain.run()
    taken, p1_score = np.indices(chain.endings.shape)
    p2_score = taken - p1_score
    chances = chain.endings
    signs = np.sign(p1_score - p2_score)
    p1_win, tie, p2_win = (min(1.0, float(chances[signs == sign].sum())) for sign in (1, 0, -1))
    p1_matches, p2_matches = (float((chances * score).sum()) for score in (p1_score, p2_score))
    return Exact(
        p1_win,
        tie,
        p2_win,
        p1_matches,
        p2_matches,
        math.fsum(float(mass.sum()) for mass in chain.guesses.values()),
        float(chances[:-1].sum()),
    )
