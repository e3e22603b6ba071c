"""Errors about files. Each message names the cause and the remedy."""

from groundwork.messages import joined


class BadFileError(ValueError):
    """A file to read, or a path to write to, cannot be used."""


class UnrelatedFileError(BadFileError):
    """A file holds no games at all, as opposed to games with something wrong."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(joined(" ", [cause, remedy]))
        self.cause = cause


class WriteError(OSError):
    """Writing failed after the work had begun. `result` holds the work, if it was finished."""

    result: object = None
