"""The ways in which a job ends early. Each message names the cause and the remedy."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reports.summary import Summary


class InputError(ValueError):
    """The request cannot be carried out as given."""


class RunError(RuntimeError):
    """The work began and failed."""


class EngineMismatchError(RunError):
    """The kernel and the reference engine played a game differently."""


class FaultError(RunError):
    """A strategy broke the rules. `summary` holds the other pairings, if any finished."""

    def __init__(self, message: str, summary: Summary | None = None) -> None:
        super().__init__(message)
        self.summary = summary


class Interrupted(KeyboardInterrupt):
    """A run was stopped. `summary` holds its finished games, if there are any."""

    def __init__(self, summary: Summary | None = None) -> None:
        super().__init__()
        self.summary = summary
