"""Games that the engine broke off: each is a fault, or one that compiled code left to Python."""

import numpy as np

from bench.engines.engine import Engine
from bench.errors import EngineMismatchError, UnrepeatableError
from bench.game.faults import Fault
from bench.running.batches import Keep, Played, outcome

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
        batch = played.batch
        results = played.unfinished
        assert results is not None
        matchup, games = batch
        seating = matchup.seating
        ended_early = len(results) < len(games)
        broken = np.flatnonzero(results.guesses < 0).tolist()
        for row in broken[:_GAMES_SEARCHED_FOR_A_FAULT] if ended_early else broken:
            try:
                result = self._engine.result(matchup, games[row])
            except Fault as fault:
                return Played(batch, fault=self._job.faulty_game(fault))
            results.set_row(row, result)
        # A game that Python can finish must have a line that bailed out, or the engines differ.
        if ended_early or not self.games:
            game = games[broken[0]]
            cause = self._engine.explain_bailout(matchup, game)
            if cause is None and not self._engine.is_compiled(*seating):
                called = [label for label in seating if not self._engine.is_compiled(label)]
                sign = "it broke the rules, but not when the game was played again"
                raise UnrepeatableError.of(list(dict.fromkeys(called)), seating, game, sign)
            if cause is None:
                what = f"broke off on the {self._engine.name}, but not on the reference engine"
                raise EngineMismatchError.of(self._job.seed, seating, game, what)
            if ended_early:
                raise TooManyBailouts(*cause)
        self.games += len(broken)
        guesses = played.guesses
        if guesses is not None:
            _, finished = self._engine.by_the_reference(
                matchup, [games[row] for row in broken], True
            )
            assert finished
            guesses = guesses.with_games_replaced(broken, finished)
        return outcome(self._engine, batch, results, keep, guesses)
