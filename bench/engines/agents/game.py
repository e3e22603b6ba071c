"""A game of the reference engine in which agents play, and the lines that they are sent."""

import contextlib
import hashlib
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

from bench.engines.agents.idle import IdlePrograms
from bench.engines.agents.program import Misconduct, Program, quoted
from bench.game.chance import as_keyed
from bench.game.faults import Fault, fault_at
from bench.game.player import Player
from bench.game.printout import Printout
from bench.game.reference import Game
from bench.game.state import State
from bench.game.table import Guess
from groundwork.rules import Rules
from strategies import Spec
from strategies.agents import AgentStrategy

_POSITION = re.compile(r"[+-]?[0-9]{1,9}")


class Briefing:
    """Tells one seat what a person there has seen since it was last told, and nothing else."""

    def __init__(self, state: State, seat: int) -> None:
        self._state = state
        self._cards_told = 0
        rules = state.rules
        table = rules.pairs, rules.columns, rules.players, seat + 1, rules.label
        self._lines = [" ".join(map(str, ["game", *table, self._seed(seat)]))]

    def _seed(self, seat: int) -> int:
        """A hash, since the game's own generator could be run backwards to the deal."""
        seed, rules, seating, game = self._state.identity
        text = "\n".join(map(str, ["agent", seed, rules.identity, *as_keyed(seating), game, seat]))
        return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=4).digest()) >> 1

    def _shown(self, seat: int, position: int) -> None:
        card = self._state.cards[position]
        self._lines.append(f"shown {seat + 1} {position} {card.pair} {card.face}")
        self._cards_told += 1

    def news(self, last_line: str) -> list[str]:
        state = self._state
        for guess in state.guesses[self._cards_told // 2 :]:
            if self._cards_told % 2 == 0:
                self._shown(guess.seat, guess.first)
            self._shown(guess.seat, guess.second)
            if guess.matched:
                self._lines.append(f"taken {guess.seat + 1} {guess.first} {guess.second}")
        if state.face_up is not None:
            self._shown(state.seat, state.face_up)
        lines = [*self._lines, last_line]
        self._lines = []
        return lines


class AgentPlayer(Player):
    """Makes one seat's moves in a State, by asking a program."""

    def __init__(self, spec: Spec, state: State, seat: int, idle_programs: IdlePrograms) -> None:
        super().__init__(spec, state)
        assert isinstance(spec.strategy, AgentStrategy)
        self._agent = spec.strategy
        self._seat = seat
        self._idle_programs = idle_programs
        self._briefing = Briefing(state, seat)
        self._program: Program | None = None

    def sit_down(self, printout: Printout | None) -> None:
        self.supervisor.mark.seat = self._seat
        try:
            self._program = self._idle_programs.take(self._agent)
        except Misconduct as error:
            raise self._fault_for(error) from None
        self._program.printout = printout

    def move(self) -> Guess | None:
        assert self._program
        state = self.state
        self.supervisor.mark.seat = self._seat
        may_pass = state.card == 0 and self._may_pass()
        question = f"pick {state.card + 1}{' pass' if may_pass else ''}"
        try:
            answer = self._program.ask(self._briefing.news(question))
            if may_pass and answer.lower() == "pass":
                return state.pass_()
            return state.turn(self._position_in(answer))
        except Misconduct as error:
            raise self._fault_for(error) from None

    def _may_pass(self) -> bool:
        """As `View.can_pass`, without the cost of a View."""
        state = self.state
        kinds = [state.cards[place].pair for place in state.recalls[self._seat].positions]
        singles = (kind for kind in kinds if kinds.count(kind) == 1)
        return state.rules.allows_passes and len(list(itertools.islice(singles, 2))) == 2

    def _position_in(self, answer: str) -> int:
        state = self.state
        if answer.lower() == "pass":
            raise Misconduct("passed", "It may pass only in answer to `pick 1 pass`.")
        if not _POSITION.fullmatch(answer):
            raise Misconduct(
                f"answered '{quoted(answer)}', which is no position",
                "Answer each `pick` with one number. Print all else to standard error.",
            )
        position = int(answer)
        if position in state.face_down:
            return position
        why = "whose card has been taken"
        if position == state.face_up:
            why = "which is face up already"
        elif not 0 <= position < len(state.cards):
            why = f"but positions run from 0 to {len(state.cards) - 1}"
        raise Misconduct(f"named position {position}, {why}", "It must name a face-down card.")

    def stand_up(self) -> None:
        """After a game that was broken off, its process is of no more use."""
        program = self._program
        self._program = None
        if program is None:
            return
        try:
            if self.state.over:
                program.tell(self._briefing.news(" ".join(map(str, ["end", *self.state.scores]))))
                self._idle_programs.put_back(self._agent, program)
                program = None
        finally:
            if program:
                program.kill()

    def _fault_for(self, error: Misconduct) -> Fault:
        state = self.state
        last_words = self._program.last_words() if self._program else ""
        hint = last_words + error.advice
        fault = fault_at(state.identity, self._seat, len(state.guesses), str(error), hint)
        fault.overdue = error.was_silent
        return fault


class AgentGame(Game):
    def __init__(
        self, seed: int, rules: Rules, specs: Sequence[Spec], game: int, idle_programs: IdlePrograms
    ) -> None:
        super().__init__(seed, rules, specs, game)
        self._printout: Printout | None = None
        self._agents = []
        for seat, spec in enumerate(specs):
            if spec.is_agent:
                self._agents.append(AgentPlayer(spec, self.state, seat, idle_programs))
                self.players[seat] = self._agents[-1]

    def supervised(self, printout: Printout | None = None) -> AbstractContextManager[None]:
        self._printout = printout
        return super().supervised(printout)

    def play(self) -> Iterator[Guess]:
        with contextlib.ExitStack() as stack:
            for agent in self._agents if not self.state.over else ():
                stack.callback(agent.stand_up)
                agent.sit_down(self._printout)
            yield from super().play()
