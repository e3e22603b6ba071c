"""The best reply to a strategy, by a dynamic program from the end of the game backwards.

A value is the replier's expected score, as an array by the matches that it has so far. It is NaN
where the opponent can be led to fail, so a position that cannot arise does no harm.
"""

import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from bench.game.faults import Fault
from bench.solver import moves
from bench.solver.chain import Chain
from bench.solver.departures import DepartureTally
from bench.solver.guesses import Chooser, Oracle
from bench.solver.moves import A_PASS, Kinds
from bench.solver.plan_file import Step
from bench.solver.positions import MATCH, PAIRED, SINGLE, UNSEEN, Outcome, Position, tidy_positions
from bench.solver.symbolic import ScoreRead, Unknowable
from groundwork.notices import Progress
from groundwork.rules import Rules
from reports.stats.commands.replies import Departures

_TOLERANCE = 1e-13  # a departure from `memory` must gain more than rounding does
Values = Any


class _Choice(NamedTuple):
    """A value for each score, and the code of what reaches it."""

    value: Values
    code: Values

    def or_else(self, value: Values, code: Values) -> "_Choice":
        better = value > self.value + _TOLERANCE
        if not better.any():
            return _Choice(np.maximum(self.value, value), self.code)
        return _Choice(np.maximum(self.value, value), np.where(better, code, self.code))


def _code(move: Kinds) -> int:
    return move.first | move.second << 4 | move.with_match << 8


def _waiting(guess: tuple[Values, Values, Values], if_passes: Values) -> Values:
    """Waiting is worth what the opponent does in the end. For ever is no option."""
    value, idle, passes = guess
    ends = value / np.maximum(1 - idle, 1e-300) - (idle >= 1)
    return np.where(passes, if_passes, ends)


class BestReply:
    """After `solve`, it answers as an Oracle does."""

    def __init__(self, opponent: Oracle, rules: Rules) -> None:
        self._opponent = opponent
        self._rules = rules
        self._values: dict[Position, tuple[Values, Values]] = {}  # the replier to move; the other
        self._codes: dict[Position, tuple[Values, Values]] = {}  # by whether the other has passed
        self._failure: BaseException | None = None
        self._outcomes: dict[tuple[Position, Kinds], Outcome] = {}
        self.reached: set[tuple[Position, bool]] = set()

    def solve(self, progress: Progress) -> tuple[float, float]:
        """The scores as Player 1 and as Player 2. Raises what the opponent's Oracle does."""
        pairs = self._rules.pairs
        positions = sum(len(self._positions(left)) for left in range(1, pairs + 1))
        for left in range(pairs + 1):
            taken = pairs - left
            as_it_stands = (1 + np.sign(2 * np.arange(taken + 1) - taken)) / 2
            self._values = {
                key: values for key, values in self._values.items() if sum(key) == left - 1
            }
            for position in self._positions(left):
                self._values[position] = (
                    self._settle(position, as_it_stands) if left else (as_it_stands, as_it_stands)
                )
            self._opponent.forget()
            progress(len(self._codes), positions)
        as_p1, as_p2 = (float(values[0]) for values in self._values[Position(pairs, 0, 0)])
        if self._failure and np.isnan(as_p1 + as_p2):
            raise self._failure
        return min(as_p1, 1.0), min(as_p2, 1.0)

    def _positions(self, left: int) -> list[Position]:
        """A miss never leads to a later one."""
        return [
            Position(hidden, half_seen, left - hidden - half_seen)
            for hidden in range(left + 1)
            for half_seen in range(left - hidden + 1)
        ]

    def _after(self, changes: Iterable[tuple[float, Position, bool]], mover: int) -> Values:
        value = 0.0
        for chance, after, matched in changes:
            following = self._values[after][mover if self._rules.keeps_turn(matched) else 1 - mover]
            value += chance * (
                (following[:-1] if mover else following[1:]) if matched else following
            )
        return value

    def _best_turning(self, position: Position) -> _Choice:
        """Among the moves that show or take a card. That of `memory` is tried first."""
        firsts = (
            (PAIRED, position.known),
            (UNSEEN, position.hidden + position.half_seen),
            (SINGLE, position.half_seen),
        )
        best = None
        for first in (kind for kind, cards in firsts if cards):
            value = 0.0
            codes = {False: UNSEEN, True: MATCH}
            for share, stage, known in moves.first_cards(position, first):
                second = None
                for kind, changes in moves.ways(position, first, stage).items():
                    if changes[0][1] != position:
                        option = self._after(changes, 0), kind
                        second = second.or_else(*option) if second else _Choice(*option)
                assert second
                value = value + share * second.value
                codes[known] = second.code
            option = value, _code(Kinds(first, codes[False], codes[True]))
            best = best.or_else(*option) if best else _Choice(*option)
        assert best
        return best

    def _their_guess(
        self, position: Position, passed: bool, scores: int
    ) -> tuple[Values, Values, Values]:
        """The value that comes of guesses which change the position; the idle chance; a pass."""

        def ask(score: int | None) -> tuple[Values, float, bool]:
            try:
                outcome = self._opponent.outcome(position, passed, score)
            except ScoreRead:
                raise
            except (Unknowable, Fault) as failure:
                self._failure = failure  # the last is the nearest to the start of a game
                return np.full(scores, np.nan), 0.0, False
            changes = ((chance, after, matched) for after, matched, chance in outcome.changes)
            return (
                np.zeros(scores) + self._after(changes, 1),
                outcome.idle if outcome.changes else 1.0,
                outcome.passes,
            )

        try:
            return ask(None)
        except ScoreRead:
            values, idle, passes = zip(
                *(ask(scores - 1 - mine) for mine in range(scores)), strict=True
            )
            return np.diagonal(values), np.array(idle), np.array(passes)

    def _settle(self, position: Position, as_it_stands: Values) -> tuple[Values, Values]:
        best = after_pass = self._best_turning(position)
        theirs = value, idle, passes = self._their_guess(position, False, len(as_it_stands))
        if position.half_seen >= 2:
            after_pass = best.or_else(as_it_stands, _code(A_PASS))
            answer = self._their_guess(position, True, len(as_it_stands))
            best = best.or_else(_waiting(answer, as_it_stands), _code(A_PASS))
        if idle_move := moves.idle_move(position):
            best = best.or_else(_waiting(theirs, after_pass.value), _code(idle_move))
        self._codes[position] = np.int16(best.code), np.int16(after_pass.code)
        return best.value, np.where(passes, after_pass.value, value + idle * best.value)

    def moves_at(self, position: Position, passed: bool) -> list[Kinds]:
        """By the replier's score; just one if that does not matter."""
        codes = np.atleast_1d(self._codes[position][passed]).tolist()
        return [
            Kinds(code & 15, code >> 4 & 15, code >> 8)
            for code in (codes if len(set(codes)) > 1 else codes[:1])
        ]

    def steps(self) -> Iterator[Step]:
        """Those in the positions that have been `reached`."""
        for position, passed in self.reached:
            by_score = self.moves_at(position, passed)
            scores = self._rules.pairs - sum(position) + 1
            yield Step(position, passed, by_score if by_score[1:] else by_score * scores)

    def outcome(self, position: Position, passed: bool, score: int | None) -> Outcome:
        self.reached.add((position, passed))
        codes = self._codes[position][passed]
        if codes.ndim and score is None and (codes != codes[0]).any():
            raise ScoreRead
        code = int(codes[score or 0] if codes.ndim else codes)
        key = position, Kinds(code & 15, code >> 4 & 15, code >> 8)
        if key not in self._outcomes:
            self._outcomes[key] = moves.outcome_of(*key, self._opponent.capacity)
        return self._outcomes[key]

    def waits_on_itself(self) -> bool:
        """Whether two such replies could both turn known cards for ever."""
        by_position = ((position, self.moves_at(position, False)) for position, _ in self.reached)
        return any(
            mine == theirs == moves.idle_move(position)
            for position, by_score in by_position
            for mine, theirs in zip(by_score, reversed(by_score), strict=True)
        )

    def departures(self) -> Departures:
        """What the reply does, over both seats. This also fills `reached`."""
        tally = DepartureTally(self._rules.pairs)
        seatings: list[list[Chooser]] = [[self, self._opponent], [self._opponent, self]]
        for seat, players in enumerate(seatings):
            chain = Chain(players, self._rules)
            chain.run()
            for (position, move), outcome in self._outcomes.items():
                if outcome in chain.guesses:
                    by_p1_score = chain.guesses[outcome][: self._rules.pairs - sum(position) + 1]
                    tally.add(position, move, (by_p1_score[::-1] if seat else by_p1_score) / 2)
        return tally.departures()


class ReplyUnderCapacity(BestReply):
    """It takes every pair and match, as its opponent must, and chooses among the three moves."""

    def _positions(self, left: int) -> list[Position]:
        return tidy_positions(left, self._opponent.capacity)

    def _settle(self, position: Position, as_it_stands: Values) -> tuple[Values, Values]:
        """At full capacity, a miss by either player may bring the position round again."""
        kinds = [moves.KINDS_OF[move] for move in moves.turning_moves(position)]
        if position.known:
            kinds = [moves.as_memory(position)]
        turning = []
        for move in kinds:
            outcome = moves.outcome_of(position, move, self._opponent.capacity)
            changes = ((chance, after, matched) for after, matched, chance in outcome.changes)
            turning.append((_code(move), self._after(changes, 0), outcome.idle))
        can_pass = position.half_seen >= 2 and not position.known

        def best_turning(if_it_stays: Values, comes_back: Values) -> _Choice:
            """After a miss that stays, the value is `if_it_stays` plus `comes_back` times this."""
            options = (
                _Choice(
                    (value + idle * if_it_stays) / (1 - idle * comes_back) if idle else value, code
                )
                for code, value, idle in turning
            )
            return functools.reduce(lambda best, option: best.or_else(*option), options)

        def or_ending(choice: _Choice) -> _Choice:
            return choice.or_else(as_it_stands, _code(A_PASS)) if can_pass else choice

        value, idle, passes = self._their_guess(position, False, len(as_it_stands))
        if_it_stays = np.where(passes, or_ending(best_turning(0, 1)).value, value)
        comes_back = np.where(passes, 0, idle)
        best = best_turning(if_it_stays, comes_back)
        if can_pass:
            answer = self._their_guess(position, True, len(as_it_stands))
            best = best.or_else(_waiting(answer, as_it_stands), _code(A_PASS))
        theirs = if_it_stays + np.where(comes_back, comes_back * best.value, 0)
        self._codes[position] = (
            np.int16(best.code),
            np.int16(or_ending(best_turning(theirs, 0)).code),
        )
        return best.value, theirs
