"""A strategy's breach of the rules, and the words for it."""

import contextlib
import pickle

from bench.game.call_limits import Limit
from bench.game.chance import Identity
from groundwork.messages import Option
from strategies import hints


class Raised:
    """The exception of a user's code. It reaches another process with its causes, if it can."""

    def __init__(self, error: BaseException | None = None, packed: bytes = b"") -> None:
        self._error = error
        self._packed = packed

    def exception(self) -> BaseException | None:
        if self._packed and self._error is None:
            with contextlib.suppress(Exception):  # its class may want other arguments
                for cause in reversed(pickle.loads(self._packed)):
                    cause.__cause__ = self._error
                    self._error = cause
        return self._error

    def __reduce__(self) -> tuple[object, ...]:
        import cloudpickle

        chain: list[BaseException] = []
        error = self._error
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__
        packed = self._packed
        with contextlib.suppress(Exception):  # any object may refuse, in its own way
            packed = packed or cloudpickle.dumps(chain)
        return Raised, (None, packed)


class Fault(Exception):
    """A strategy broke the rules. The message says who, and how."""

    def __init__(
        self,
        message: str,
        identity: Identity | None = None,
        seats: tuple[int, ...] = (),
        hint: str = "",
    ) -> None:
        super().__init__(message)
        self.identity = identity
        self.seats = seats
        self.hint = hint
        self.guess: int | None = None
        self.overdue = False
        """Whether a call never returned, which makes the game slow to play again."""
        self.raised = Raised()

    @property
    def in_full(self) -> str:
        return str(self) + ".\n" + self.hint if self.hint else str(self) + "."


def fault_at(identity: Identity, seat: int, guess: int, deed: str, hint: str = "") -> Fault:
    """The fault of one player. `guess` counts from 0."""
    label = identity.seating[seat]
    who = f"{label}, as Player {seat + 1} at guess {guess + 1}"
    fault = Fault(f"{who}, " + deed, identity, (seat,), hint)
    fault.guess = guess
    return fault


def overdue_at(
    identity: Identity,
    seat: int,
    guess: int,
    role: str,
    limit: Limit,
    place: tuple[str, int] | None,
) -> Fault:
    """The fault of a call that did not return. `place` is where it had got to, if that is known."""
    where = " (" + hints.quote_line(*place) + ")" if place else ""
    deed = f"did not return from `{role}` within {limit.seconds:g} seconds" + where
    if limit is Limit.COMPUTING:
        hint = "Look for a loop that never ends: a View never changes."
    else:
        hint = "It was waiting, not computing. Remove whatever sleeps or waits for input."
    fault = fault_at(identity, seat, guess, deed, hint)
    fault.overdue = True
    return fault


def policy_overdue_at(identity: Identity, seat: int, guess: int, seconds: float) -> Fault:
    hint = Option("move_timeout") + " sets the time for each call of `act`."
    fault = fault_at(identity, seat, guess, f"gave no answer within {seconds:g} seconds", hint)
    fault.overdue = True
    return fault


def crashed_at(identity: Identity, seat: int, guess: int, role: str) -> Fault:
    """The fault of a call in which the process died."""
    hint = (
        "Look for a call that exits, for memory that grows without end, and in numba's code for "
        "endless recursion."
    )
    fault = fault_at(identity, seat, guess, f"crashed its process in `{role}`", hint)
    fault.overdue = True
    return fault
