"""The reference engine: one game at a time, in plain Python. The kernel must agree with it."""

import contextlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

from bench.game.faults import Fault
from bench.game.player import Player
from bench.game.printout import Printout
from bench.game.state import State
from bench.game.supervision import Supervisor
from bench.game.table import Guess
from groundwork.rules import Rules
from reports.rows import GameResult
from strategies import BUILT_IN, Spec

_GUESSES_THAT_SHOW_WHO_STALLS = 100


class Game:
    """A State, and a player for each of its seats."""

    def __init__(self, seed: int, rules: Rules, specs: Sequence[Spec], game: int) -> None:
        self.state = State(seed, rules, specs, game)
        self.players = [Player(spec, self.state) for spec in specs]

    def supervised(self, printout: Printout | None = None) -> AbstractContextManager[None]:
        """Play within this, for a seed to repeat and a call to end whatever the strategies do."""
        if all(player.spec.strategy in BUILT_IN for player in self.players):
            return contextlib.nullcontext()
        supervisor = Supervisor(printout)
        supervisor.mark.game = self.state.identity.game
        for player in self.players:
            player.supervisor = supervisor
        return supervisor.watching(self.state.chance.seed_for_generators())

    def play(self) -> Iterator[Guess]:
        """Play to the end, yielding each guess. Raises Fault if a strategy breaks the rules."""
        state = self.state
        limit = state.rules.guess_limit
        while not state.over:
            if len(state.guesses) == limit:
                raise self.overlong()
            if guess := self.players[state.seat].move():
                yield guess

    def result(self, printout: Printout | None = None) -> GameResult:
        """Finish the game, and say how it ended."""
        with self.supervised(printout):
            for _ in self.play():
                pass
        return self.state.result()

    def overlong(self) -> Fault:
        """The fault of whoever kept the game going without passing."""
        identity = self.state.identity
        latest = self.state.guesses[-_GUESSES_THAT_SHOW_WHO_STALLS:]
        seats = sorted({guess.seat for guess in latest if not guess.passed})
        who = " and ".join(dict.fromkeys(identity.seating[seat] for seat in seats))
        return Fault(
            f"{who} kept a game going past {len(self.state.guesses):,} guesses",
            identity,
            tuple(seats),
            "A strategy must sooner or later turn unseen cards, take pairs or return PASS.",
        )
