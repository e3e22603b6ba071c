"""Games that the engine broke off: each is a fault, or one that compiled code left to Python."""

import numpy as np

from bench.engines.engine import Engine, Tallied
from bench.errors import EngineMismatchError, UnrepeatableError
from bench.game.faults import Fault
from bench.running.batches import Keep, Played, outcome, samples_of
from bench.running.plan import Batch
from groundwork.rules import Matchup
from reports.guesses import Guesses
from reports.rows import Block, GameResult, Results
from reports.stats.tally import Tally

_GAMES_SEARCHED_FOR_A_FAULT = 8


class TooManyBailouts(Exception):
    """A strategy's compiled code bails out so often that Python had better run it throughout."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(reason)
        self.name = name
        self.reason = reason


class Bailouts:
    """Finishes batches on the reference engine, and counts the games that needed it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._job = engine.job
        self.games = 0

    def finish(self, played: Played, keep: Keep) -> Played:
        """Play the games that were broken off. Mostly the first of them is a fault.

        Raises:
            TooManyBailouts: There were so many that the engine ended the batch early.
        """
        try:
            if isinstance(played.unfinished, Tallied):
                return self._finish_tally(played.batch, played.unfinished)
            assert played.unfinished is not None
            return self._finish_rows(played.batch, played.unfinished, played.guesses, keep)
        except Fault as fault:
            return Played(played.batch, fault=self._job.faulty_game(fault))

    def _finish_tally(self, batch: Batch, tallied: Tallied) -> Played:
        finished = self._results_of(batch.matchup, tallied.broken, ended_early=False)
        results = Results.of_games(finished, batch.matchup.rules.players)
        block = Block(self._job.seed, *batch.matchup, np.array(tallied.broken), results)
        return Played(batch, tallied.tally + Tally.of(block), samples=samples_of(tallied.sample))

    def _finish_rows(
        self, batch: Batch, results: Results, guesses: Guesses | None, keep: Keep
    ) -> Played:
        rows = np.flatnonzero(results.guesses < 0).tolist()
        broken = [batch.games[row] for row in rows]
        finished = self._results_of(batch.matchup, broken, len(results) < len(batch.games))
        for row, result in zip(rows, finished, strict=True):
            results.set_row(row, result)
        if guesses is not None:
            _, their_guesses = self._engine.by_the_reference(batch.matchup, broken, True)
            assert their_guesses
            guesses = guesses.with_games_replaced(rows, their_guesses)
        return outcome(self._engine, batch, results, keep, guesses)

    def _results_of(
        self, matchup: Matchup, broken: list[int], ended_early: bool
    ) -> list[GameResult]:
        """It may raise Fault."""
        searched = broken[:_GAMES_SEARCHED_FOR_A_FAULT] if ended_early else broken
        results = [self._engine.result(matchup, game) for game in searched]
        if ended_early or not self.games:
            cause = self._cause(matchup, broken[0])
            if ended_early:
                raise TooManyBailouts(*cause)
        self.games += len(broken)
        return results

    def _cause(self, matchup: Matchup, game: int) -> tuple[str, str]:
        """A game that Python can finish must have a line that bailed out, or the engines differ."""
        seating = matchup.seating
        if cause := self._engine.explain_bailout(matchup, game):
            return cause
        if not self._engine.is_compiled(*seating):
            called = [label for label in seating if not self._engine.is_compiled(label)]
            sign = "it broke the rules, but not when the game was played again"
            raise UnrepeatableError.of(list(dict.fromkeys(called)), seating, game, sign)
        what = f"broke off on the {self._engine.name}, but not on the reference engine"
        raise EngineMismatchError.of(self._job.seed, seating, game, what)
