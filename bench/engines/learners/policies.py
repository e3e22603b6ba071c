"""A Policy in one role of many games. Whatever it does wrong becomes a Fault."""

import contextlib
import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.engines.agents.policy import WrongAnswer, checked_positions
from bench.engines.job import MOVE_TIMEOUT, SECONDS_TO_LOAD
from bench.engines.learners.tables import Tables
from bench.game.faults import Fault, Raised, fault_at, policy_overdue_at
from bench.game.supervision import Overdue, Supervisor
from bench.kernel.one_game.lessons import IDLE, START, Learner, Lesson
from groundwork.rules import Rules
from strategies import Policy, Spec, hints
from strategies.agents import AgentStrategy
from strategies.builtin.simple import RANDOM
from strategies.homes import move_to
from strategies.seeding import reseed

_ROWS_OF_A_TEST = 64
_GUESSES_OF_A_TEST = 40


def _given(spec: Spec) -> Any:
    """A subclass of Policy, or an object of one."""
    assert isinstance(spec.strategy, AgentStrategy)
    return spec.strategy.python


def learner_of(spec: Spec) -> Learner | None:
    return Learner(_given(spec).observe) if spec.is_policy else None


class PolicySeat:
    def __init__(
        self,
        tables: Tables,
        role: int,
        width: int,
        supervisor: Supervisor,
        move_timeout: float = MOVE_TIMEOUT,
        objects: list[Policy] | None = None,
    ) -> None:
        """Call it, and `choose`, within `watching`.

        It makes an object for each `width` rows, unless an earlier seat's `objects` are given.
        """
        self._tables = tables
        self._role = role
        self._spec = tables.specs[role]
        self._width = width
        self._move_timeout = move_timeout
        self.objects = objects or [
            self._call(supervisor, SECONDS_TO_LOAD, 0, self._new_policy)
            for _ in range(len(tables.rows) // width)
        ]

    def _new_policy(self) -> Any:
        given = _given(self._spec)
        assert isinstance(self._spec.strategy, AgentStrategy)
        with contextlib.chdir(self._spec.strategy.folder):
            return given() if isinstance(given, type) else copy.deepcopy(given)

    def choose(self, supervisor: Supervisor) -> None:
        """Write the actions of the rows in which it is to move."""
        rows = self._tables.rows
        moving = rows["mover"] == self._role
        waiting = np.flatnonzero(~moving)
        observations = rows["observations"][:, self._role].copy()
        observations[waiting] = 0
        masks = rows["mask"].copy()
        masks[waiting] = 1
        starts = moving & (rows["steps"][:, self._role] == 0)
        positions = np.zeros(len(rows), np.int64)
        for number in np.flatnonzero(moving.reshape(-1, self._width).any(axis=1)).tolist():
            own = slice(number * self._width, (number + 1) * self._width)
            first = own.start + int(moving[own].argmax())
            positions[own] = self._ask(
                supervisor, number, first, observations[own], masks[own], starts[own]
            )
        positions[waiting] = 0
        self._check_face_down(moving, positions)
        np.copyto(self._tables.actions, positions, where=moving)

    def wait(self, supervisor: Supervisor) -> None:
        """A call in which no row has a move."""
        masks = np.ones((self._width, self._tables.lesson.rules.cards), np.int8)
        starts = np.zeros(self._width, np.bool_)
        self._ask(supervisor, 0, 0, np.zeros_like(masks, np.uint8), masks, starts)

    def _ask(self, supervisor: Supervisor, number: int, row: int, *given: Any) -> NDArray[np.int64]:
        answer = self._call(supervisor, self._move_timeout, row, self.objects[number].act, *given)
        try:
            return checked_positions(answer, self._width)
        except WrongAnswer as error:
            raise self._fault(row, str(error)) from None

    def _call(
        self,
        supervisor: Supervisor,
        seconds: float,
        row: int,
        function: Callable[..., Any],
        *given: Any,
    ) -> Any:
        """A fault is laid to the game in `row`."""
        mark = supervisor.mark
        mark.game, mark.seat, mark.guess = self._move_in(row)
        mark.seconds = seconds
        move_to(self._spec.strategy.home)
        try:
            return supervisor.call(function, *given)
        except KeyboardInterrupt:
            raise
        except Overdue:
            identity = self._tables.identity(row)
            raise policy_overdue_at(identity, mark.seat, mark.guess, seconds) from None
        except BaseException as error:
            fault = self._fault(row, "raised " + hints.describe_exception(error))
            fault.raised = Raised(error)
            raise fault from error
        finally:
            mark.seconds = 0

    def _check_face_down(self, moving: NDArray[np.bool_], positions: NDArray[np.int64]) -> None:
        masks = self._tables.rows["mask"]
        is_wrong = positions.view(np.uint64) >= masks.shape[1]  # unsigned, so negative ones too
        if not is_wrong.any():
            is_wrong = moving & (masks[np.arange(len(masks)), positions] == 0)
        if is_wrong.any():
            first = int(is_wrong.argmax())
            deed = f"named position {positions[first]}, which is not face down"
            raise self._fault(first, deed, "It must choose where its mask is 1.")

    def _move_in(self, index: int) -> tuple[int, int, int]:
        """The game, the seat and the guess."""
        row = self._tables.rows[index]
        seat = (row["seat"] + self._role) % len(self._tables.specs)
        return int(row["game"]), int(seat), int(row["guesses"][0])

    def _fault(self, row: int, deed: str, hint: str = "") -> Fault:
        _, seat, guess = self._move_in(row)
        return fault_at(self._tables.identity(row), seat, guess, deed, hint)


def minds_waiting(
    spec: Spec, rules: Rules, supervisor: Supervisor, move_timeout: float = MOVE_TIMEOUT
) -> bool:
    """Whether it plays otherwise after calls in which its rows had no move.

    Where others take turns with it, some of its rows wait in almost every call. A recurrent network
    would take those calls for steps. Call this within `watching`.
    """
    if (may_wait := _given(spec).may_wait) is not None:
        return not may_wait
    try:
        plain, with_waits = (
            _answers_in_a_test(spec, rules, supervisor, move_timeout, waits)
            for waits in (False, True)
        )
    except Fault:  # if it is one, the real games will meet it
        return True
    return not np.array_equal(plain, with_waits)


def _answers_in_a_test(
    spec: Spec, rules: Rules, supervisor: Supervisor, move_timeout: float, waits: bool
) -> list[NDArray[np.int64]]:
    others = rules.players - 1
    lesson = Lesson(rules, (learner_of(spec), *[None] * others))
    tables = Tables(lesson, (spec, *[Spec(RANDOM)] * others), _ROWS_OF_A_TEST)
    tables.seed(slice(None), 0)
    tables.rows["next_game"] = range(_ROWS_OF_A_TEST)
    tables.actions[:] = START
    reseed(0)
    seat = PolicySeat(tables, 0, _ROWS_OF_A_TEST, supervisor, move_timeout)
    answers = []
    for step in range(2 * _GUESSES_OF_A_TEST):
        tables.step()
        tables.actions[:] = IDLE
        if waits and step % 2 == 0:  # no row waits within a guess
            seat.wait(supervisor)
        reseed(step)
        seat.choose(supervisor)
        answers.append(tables.actions.copy())
    return answers


def asked_one_by_one(label: str) -> str:
    return (
        f"{label} is asked about one game at a time, which is slow: its answers changed after "
        "calls in which it had no move. If that is only its own chance, give it `may_wait = True`."
    )
