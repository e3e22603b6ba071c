"""One game of a lesson on the reference engine, which keeps the game's row."""

import contextlib
from collections.abc import Sequence

import numpy as np

from bench.game.chance import word
from bench.game.printout import Printout
from bench.game.reference import Game
from bench.game.supervision import Supervisor
from bench.game.table import Guess
from bench.kernel.one_game.lessons import MATCHES_TAKEN, NOBODY, Lesson
from groundwork.labels import player_name
from strategies import BUILT_IN, Spec
from strategies.agents import REMEMBERED


def by_seat(specs: Sequence[Spec], seat: int) -> list[Spec]:
    """`specs` are by role, and role 0 has that seat."""
    return [specs[(other - seat) % len(specs)] for other in range(len(specs))]


class Episode:
    """Making it starts the row's next game. That and `act` may raise a strategy's Fault."""

    def __init__(
        self, lesson: Lesson, specs: Sequence[Spec], rows: np.ndarray, printout: Printout | None
    ) -> None:
        """`rows` has just the one."""
        self._lesson = lesson
        self.rows = rows
        self.printout = printout
        row = rows[0]
        seed = int(row["seed"])
        number = int(row["next_game"])
        drawn = (word(seed, number) >> 32) * len(specs) >> 32
        self._seat = drawn if lesson.seat is None else lesson.seat
        self.game = Game(seed, lesson.rules, by_seat(specs, self._seat), number)
        self.state = self.game.state
        strategies = [specs[role] for role, learner in enumerate(lesson.learners) if not learner]
        self._has_users_code = any(spec.strategy not in BUILT_IN for spec in strategies)
        row["game"] = number
        row["next_game"] = number + 1
        row["seat"] = self._seat
        row["mask"] = 1
        for field in "observations", "steps", "paid", "illegal", "broken":
            row[field] = 0
        self._go_on()

    def act(self, position: int) -> None:
        """Turn a card for the learner who is to move; one at random, if that is not face down."""
        row = self.rows[0]
        state = self.state
        if (role := row["mover"]) == NOBODY:
            return
        row["steps"][role] += 1
        row["paid"][role] = self._earned(role)
        row["illegal"][role] = position not in state.face_down
        if self._lesson.roles[role].observe != REMEMBERED:
            row["observations"][role] = 0
        if position not in state.face_down:
            position = state.reach_for(2 ** len(state.cards) - 1)
        self._show(position)
        if guess := state.turn(position):
            self._settle(guess)
        self._go_on()

    @property
    def _movers_role(self) -> int:
        return (self.state.seat - self._seat) % self.state.rules.players

    @property
    def _is_at_the_limit(self) -> bool:
        return len(self.state.guesses) >= self.state.rules.guess_limit

    @property
    def _a_strategy_is_to_move(self) -> bool:
        is_a_learner = self._lesson.learners[self._movers_role] is not None
        return not (is_a_learner or self.state.over or self._is_at_the_limit)

    def _go_on(self) -> None:
        if self._a_strategy_is_to_move:
            with self._supervised():
                while self._a_strategy_is_to_move:
                    if guess := self.game.players[self.state.seat].move():
                        self._show(guess.first)
                        self._show(guess.second)
                        self._settle(guess)
        self._write_outcome()

    def _supervised(self) -> contextlib.AbstractContextManager[None]:
        """A user's strategy gets generators of its own, and the learner's are left as they were."""
        if not self._has_users_code:
            return contextlib.nullcontext()
        state = self.state
        supervisor = Supervisor(self.printout)
        supervisor.mark.game = state.identity.game
        for player in self.game.players:
            player.supervisor = supervisor
        return supervisor.watching(word(state.chance.seed_for_generators(), len(state.guesses)))

    def _show(self, position: int) -> None:
        row = self.rows[0]
        row["mask"][position] = 0
        for role in self._lesson.roles:
            row["observations"][role, position] = 1 + self.state.cards[position].pair

    def _settle(self, guess: Guess) -> None:
        row = self.rows[0]
        for position in guess.first, guess.second:
            row["mask"][position] = not guess.matched
            for role, learner in self._lesson.roles.items():
                if guess.matched and learner.observe == REMEMBERED:
                    row["observations"][role, position] = 0

    def _write_outcome(self) -> None:
        row = self.rows[0]
        over = self.state.over
        mover = self._movers_role
        cut_short = self._is_at_the_limit
        for role, learner in self._lesson.roles.items():
            row["reward"][role] = self._earned(role) - row["paid"][role]
            if role == mover and learner.max_steps:
                cut_short |= bool(row["steps"][role] >= learner.max_steps)
        row["over"] = over
        row["cut_short"] = cut_short and not over
        row["mover"] = NOBODY if over or cut_short else mover
        for name, value in self.state.result().values.items():
            row[name] = value
        if over:
            row["mask"] = 1

    def _earned(self, role: int) -> float:
        """All of its rewards in this game. The score is the share of the win; alone, -1 a guess."""
        scores = self.state.scores
        own = scores[(self._seat + role) % len(scores)]
        if self._lesson.reward == MATCHES_TAKEN:
            return own
        if len(scores) == 1:
            return -len(self.state.guesses)
        return 1 / scores.count(own) if self.state.over and own == max(scores) else 0

    def as_text(self) -> str:
        """The faces that the mover observes; once the game has ended, the first learner."""
        state = self.state
        row = self.rows[0]
        seen = row["observations"][max(row["mover"], 0)]
        cells = [
            card.face if seen[position] else "OO" if position in state.face_down else "XX"
            for position, card in enumerate(state.cards)
        ]
        columns = state.rules.columns
        lines = [" ".join(cells[at : at + columns]) for at in range(0, len(cells), columns)]
        scores = (f"{player_name(seat)}: {score}" for seat, score in enumerate(state.scores))
        turn = f"{player_name(state.seat)} is to move."
        if row["mover"] == NOBODY:
            turn = "The game is over."
        return "\n".join([*lines, f"{', '.join(scores)}. {turn}", ""])
