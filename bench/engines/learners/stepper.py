"""The compiled step of a lesson, with the memory that it works in."""

import ctypes
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bench.engines.kernel import KernelEngine
from bench.engines.learners.episode import by_seat
from bench.kernel.compiling import NotCompiled, compile_choosers
from bench.kernel.jit import native
from bench.kernel.lanes.layout import SCRATCH_BYTES, Form
from bench.kernel.one_game.lessons import Lesson
from bench.kernel.one_game.players import Player, StrategyCode
from bench.kernel.seats import Seat
from groundwork.notices import no_notices
from groundwork.rules import Tool
from strategies import Spec
from strategies.builtin.simple import RANDOM

_Step = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


class Stepper:
    def __init__(self, lesson: Lesson, specs: Sequence[Spec], rows: NDArray[np.void]) -> None:
        """Raises NotCompiled, with the reason."""
        rules = lesson.rules
        if reason := KernelEngine.cannot_play(rules) or rules.unknown_to(Tool.ONE_GAME_KERNEL):
            raise NotCompiled(reason)
        seated = _strategies_by_seat(lesson, specs)
        distinct = {spec.label: spec for spec in seated}
        seats = {label: _seat_of(spec, lesson) for label, spec in distinct.items()}
        codes = {label: StrategyCode.of(seat, rules, no_notices) for label, seat in seats.items()}
        self._seats = [seats[spec.label] for spec in seated]
        players = [Player.of(seat, codes[seat.spec.label]) for seat in self._seats]

        def write(_: object) -> native.Unit:
            from bench.kernel.one_game.steps import write_step

            return write_step(lesson, players)

        self._code = native.load((lesson, players), write, no_notices)
        self.rooms = np.zeros((len(rows), self._code.facts), np.uint8)
        self.log = np.zeros((2 * rules.guess_limit, len(rows)), np.uint8)
        """The learners' actions: [step, row]. Room that is not used stays free."""
        self._settings = np.zeros(len(self._seats), Form.of(rules, lanes=1).seat)
        for settings, seat in zip(self._settings, self._seats, strict=True):
            for name, value in seat.fields.items():
                settings[name] = value
        self._scratch = np.empty(SCRATCH_BYTES // 16, "c16")
        arrays = rows, self.rooms, self.log, self._settings, self._scratch
        addresses = [array.ctypes.data for array in arrays]
        self._given = np.array([*self.rooms.shape, *addresses], np.uint64)
        self._address = self._given.ctypes.data
        self._step = _Step(*self._code.addresses)

    def step(self) -> int:
        """Returns how many games have broken off."""
        broken: int = self._step(self._address)
        return broken


def _strategies_by_seat(lesson: Lesson, specs: Sequence[Spec]) -> list[Spec]:
    """The strategy in a learner's seat is never asked."""
    never_asked = Spec(RANDOM)
    roles = zip(specs, lesson.learners, strict=True)
    by_role = [never_asked if learner else spec for spec, learner in roles]
    return by_role[-1:] * len(specs) if lesson.seat is None else by_seat(by_role, lesson.seat)


def _seat_of(spec: Spec, lesson: Lesson) -> Seat:
    if spec.strategy.is_numba:
        raise NotCompiled("it uses numba")
    return Seat(spec, lesson.rules, compile_choosers(spec, lesson.rules, no_notices))
