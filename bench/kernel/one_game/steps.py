"""One step of many games, each to its learners' next card. `Episode` is the readable form."""

import functools
import operator
from collections.abc import Sequence

import numpy as np
from llvmlite import ir
from numpy.typing import DTypeLike

from bench.game.chance import GAMMA
from bench.kernel.jit.code import F64, I8, I32, I64, POINTER, Code, Memory, Variable, Word
from bench.kernel.jit.native import Unit
from bench.kernel.lanes.lanes import mix, of_the_mover
from bench.kernel.lanes.layout import SCRATCH_BYTES
from bench.kernel.lanes.rows import guesses_of, is_broken, row_of
from bench.kernel.lanes.views import highest
from bench.kernel.one_game.game import OneGame, choosers_by_prefix
from bench.kernel.one_game.lessons import IDLE, MATCHES_TAKEN, NOBODY, START, Lesson, row_type
from bench.kernel.one_game.players import Player
from bench.kernel.python.emitter import FUEL
from strategies.agents import REMEMBERED

_LINE = 64


def write_step(lesson: Lesson, players: Sequence[Player]) -> Unit:
    """It returns how many games have broken off. Its facts are the bytes of a game's room.

    Its one argument is the address of: the number of games; the size of a room; and the addresses
    of their rows, of their rooms, of the log, of the seats' settings and of the scratch memory.
    The log has the learners' actions: [step, game].
    """
    module = ir.Module()
    code = Code(module, "step", [POINTER], I64)
    given = Memory(code.arguments[0], "i8")
    games, room_bytes = (given[index].get() for index in range(2))
    rows, rooms, log, settings, scratch = (given[index].follow("u1") for index in range(2, 7))
    layout = row_type(lesson.rules)
    broken = Variable(code.constant(0))
    for index in code.loop(0, games):
        row = Memory(rows[index * layout.itemsize].pointer, layout)
        room = _Room(rooms[index * room_bytes])
        with code.when(row.action.get().ne(IDLE)):
            step = _Step(lesson, players, row, room)
            seats = Memory(settings.pointer, (step.game.form.seat, (len(players),)))
            lists = Memory(scratch.pointer, ("u1", (SCRATCH_BYTES,)))
            # No address lasts from step to step, so a copy of a room plays on.
            step.game.set_up([seats[number] for number in range(len(players))], lists)
            with code.either(row.action.get().eq(START)) as (starting, acting):
                with starting:
                    step.start()
                with acting, code.when(row.mover.get().ne(NOBODY)):
                    log[step.steps_so_far() * games + index].set(row.action.get())
                    step.act()
            step.let_strategies_move()
            step.write_outcome()
            broken.set(broken.get() + row.broken.get().to(I64))
    code.builder.ret(broken.get().value)
    return Unit(module, ("step",), room.used, vectorise=True, inlined=choosers_by_prefix(players))


class _Room:
    """The memory in which one game lasts from step to step."""

    def __init__(self, start: Memory) -> None:
        self._start = start
        self.used = 0

    def allocate(self, dtype: DTypeLike) -> Memory:
        part = Memory(self._start[self.used].pointer, dtype)
        self.used += -(-np.dtype(dtype).itemsize // _LINE) * _LINE
        return part


class _Step:
    def __init__(self, lesson: Lesson, players: Sequence[Player], row: Memory, room: _Room) -> None:
        self._code = row.pointer.code
        self._lesson = lesson
        self._rules = rules = lesson.rules
        self._row = row
        by_position = "u1", (rules.cards,)
        self._kinds = room.allocate(by_position)
        self._card = room.allocate("u1")
        """Which of the guess comes next."""
        self.game = OneGame(rules, players, room.allocate, room.allocate(by_position))
        self._state = self.game.state

    def start(self) -> None:
        row = self._row
        rules = self._rules
        number = row.next_game.get()
        row.game.set(number)
        row.next_game.set(number + 1)
        drawn = (mix(row.seed.get() + number * GAMMA) >> 32) * rules.players >> 32
        row.seat.set(drawn if self._lesson.seat is None else self._lesson.seat)
        places = self._code.on_the_stack(("u1", (rules.cards,)))
        self.game.start(mix(row.keys[row.seat.get()].get() + number * GAMMA), places, FUEL)
        for card in range(rules.cards):
            self._kinds[places[card].get()].set(1 + card // rules.alike)
        self._card.set(0)
        row.mask.set(1, rules.cards)
        for role in self._lesson.roles:
            row.observations[role].set(0, rules.cards)
            for field in row.steps, row.paid, row.illegal:
                field[role].set(0)

    def steps_so_far(self) -> Word:
        steps = [self._row.steps[role].get() for role in self._lesson.roles]
        return functools.reduce(operator.add, steps)

    def act(self) -> None:
        row = self._row
        code = self._code
        action = row.action.get().to(I32)
        is_illegal = row.mask[action].get().eq(0)
        for role, learner in self._lesson.roles.items():
            with code.when(row.mover.get().eq(role)):
                row.steps[role].set(row.steps[role].get() + 1)
                row.paid[role].set(self._earned(role).seen_as(I64))
                row.illegal[role].set(is_illegal)
                if learner.observe != REMEMBERED:
                    row.observations[role].set(0, self._rules.cards)
        with code.either(self._card.get()) as branches:
            for card, branch in zip((1, 0), branches, strict=True):
                with branch:
                    position = Variable(action)
                    with code.when(is_illegal, likely=False):
                        position.set(self.game.any_card(card))
                    self._turn(card, position.get())

    def let_strategies_move(self) -> None:
        game = self.game
        if None not in self._lesson.learners:
            return
        learners = sum(1 << role for role in self._lesson.roles)

        def a_strategy_is_to_move() -> Word:
            is_a_learner = (1 << self._movers_role() & learners).ne(0)
            return ~(is_a_learner | game.is_over() | self._is_at_the_limit())

        with self._code.repeat(a_strategy_is_to_move):
            self._state.fuel.set(FUEL)
            self._turn(0, game.choose(0))
            with self._code.when(~game.is_over(), likely=True):
                self._turn(1, game.choose(1))

    def _turn(self, card: int, position: Word) -> None:
        row = self._row
        self.game.turn(card, position)
        with self._code.when(position.ne(self.game.form.nowhere), likely=True):
            self._card.set(1 - card)
            row.mask[position].set(0)
            for role in self._lesson.roles:
                row.observations[role][position].set(self._kinds[position].get())
            if card == 1:
                self._settle(self._state.turned[0][0][0].get(), position)

    def _settle(self, first: Word, second: Word) -> None:
        is_a_miss = self._kinds[first].get().ne(self._kinds[second].get())
        for position in first, second:
            self._row.mask[position].set(is_a_miss)
            for role, learner in self._lesson.roles.items():
                if learner.observe == REMEMBERED:
                    seen = self._row.observations[role][position]
                    seen.set(is_a_miss.choose(seen.get(), 0))

    def write_outcome(self) -> None:
        row = self._row
        form = self.game.form
        broken = is_broken(form, self._state, 0)
        over = self.game.is_over() & ~broken
        mover = self._movers_role()
        cut_short = self._is_at_the_limit()
        for role, learner in self._lesson.roles.items():
            paid = row.paid[role].get().seen_as(F64)
            row.reward[role].set((self._earned(role) - paid).seen_as(I64))
            if learner.max_steps:
                has_no_step_left = row.steps[role].get() >= learner.max_steps
                cut_short = cut_short | mover.eq(role) & has_no_step_left
        row.broken.set(broken)
        row.over.set(over)
        row.cut_short.set(cut_short & ~over)
        row.mover.set((over | cut_short).choose(NOBODY, mover))
        for statistic, values in row_of(form, self._state, 0).items():
            for seat, value in enumerate(values):
                getattr(row, statistic.name)[seat].set(value)
        with self._code.when(over):
            row.mask.set(1, self._rules.cards)

    def _is_at_the_limit(self) -> Word:
        return guesses_of(self._state, 0) >= self._rules.guess_limit

    def _movers_role(self) -> Word:
        role = self._state.mover[0].get().to(I64) - self._row.seat.get()
        return (role < 0).choose(role + self._rules.players, role)

    def _earned(self, role: int) -> Word:
        """All of its rewards in this game."""
        players = self._rules.players
        scores = [self._state.seats[seat].score[0].get() for seat in range(players)]
        own = of_the_mover(self._row.seat.get(), scores[role:] + scores[:role])
        if self._lesson.reward == MATCHES_TAKEN:
            return own.cast("uitofp", F64)
        if players == 1:
            return (0 - guesses_of(self._state, 0)).cast("sitofp", F64)
        most = highest(scores)
        leaders = functools.reduce(operator.add, [score.eq(most).to(I8) for score in scores])
        has_won = self.game.is_over() & own.eq(most)
        return has_won.cast("uitofp", F64) / leaders.cast("uitofp", F64)
