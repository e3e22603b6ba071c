"""The ways in which a job ends early. Each message names the cause and the remedy."""

from typing import Any


class Unfinished(BaseException):
    """`result` holds what the job did finish, in the type that it returns; or None."""

    def __init__(self, message: str = "", result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class InputError(Unfinished, ValueError):
    """The request cannot be carried out as given."""


class RunError(Unfinished, RuntimeError):
    """The work began and failed."""


class EngineMismatchError(RunError):
    """The kernel and the reference engine played a game differently."""

    labels: tuple[str, ...] = ()
    """Those of the strategies that may be the cause."""

    def about(self, *labels: str) -> "EngineMismatchError":
        self.labels = labels
        return self


class FaultError(RunError):
    """A strategy broke the rules, and its pairing was dropped."""


class Interrupted(Unfinished, KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped the job."""
