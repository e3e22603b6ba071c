"""The ways in which a job ends early. Each message names the cause and the remedy."""

from collections.abc import Sequence
from typing import Any

from groundwork.labels import Seating, versus
from groundwork.messages import Option

MISMATCH_ADVICE = (
    "This is a fault of concentration-bench, not of your strategy; please report it. Meanwhile, "
    "the environment variable BENCH_COMPILE=0 leaves your strategies to Python, and "
    + Option("engine", "reference")
    + " the whole game."
)


class Unfinished(BaseException):
    """`result` holds what the job did finish, in the type that it returns; or None."""

    def __init__(self, message: str = "", result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class InputError(Unfinished, ValueError):
    """The request cannot be carried out as given."""


class UnrepeatableError(InputError):
    """A strategy's games do not repeat, so no run of it could be trusted."""

    labels: tuple[str, ...] = ()
    """Those of the strategies that may be the cause."""

    @classmethod
    def of(
        cls,
        labels: Sequence[str],
        seating: Seating,
        game: int,
        sign: str = "it chose differently when the game was played again",
    ) -> "UnrepeatableError":
        error = cls(
            f"The games of {' or '.join(labels)} do not repeat, so no result could be trusted. "
            f"In game {game} of {versus(seating)}, " + sign + ".\n"
            "Look for something that outlives a game: a global variable that changes, a "
            "generator of its own, or the clock. To remember things within a game, declare "
            "notes=N; for chance, use view.coin or random.random()."
        )
        error.labels = tuple(labels)
        return error


class RunError(Unfinished, RuntimeError):
    """The work began and failed."""


class EngineMismatchError(RunError):
    """The kernel and the reference engine played a game differently."""

    labels: tuple[str, ...] = ()
    """Those of the strategies that may be the cause."""

    @classmethod
    def of(cls, seed: int, seating: Seating, game: int, what: str) -> "EngineMismatchError":
        return cls(
            f"Game {game} of {versus(seating)} (seed {seed}) {what}, so the results cannot be "
            "trusted. " + MISMATCH_ADVICE + " `bench verify` shows the first move that differs."
        ).about(*seating)

    def about(self, *labels: str) -> "EngineMismatchError":
        self.labels = labels
        return self


class FaultError(RunError):
    """A strategy broke the rules, and its lineup was dropped.

    If the strategy raised an exception, that is the `__cause__`.
    """


class Interrupted(Unfinished, KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the job."""


class Stopped(Exception):
    """Within a job: Ctrl-C came before this step was done."""
