"""Notice when files give one name to different code."""

from typing import Any, NamedTuple

from reports.errors import BadFileError
from reports.labels import name_in
from reports.rows import Block, LoadedStrategies, same_code


class _Known(NamedTuple):
    """One record of a strategy's code."""

    version: int
    code: Any
    file: str


class Versions:
    def __init__(self, pool: bool) -> None:
        self.loaded: dict[str, Any] = {}
        """What the first file to record each strategy says of it."""
        self._pool = pool
        self._known: dict[str, list[_Known]] = {}

    def of(self, block: Block, strategies: LoadedStrategies, file: str) -> tuple[int, ...]:
        """A number for the code of each player: 0 for the first code met, or none recorded."""
        names = (name_in(label) for label in block.seating)
        return tuple(
            self._version(name, strategies[name], file) if name in strategies else 0
            for name in names
        )

    def _version(self, name: str, code: Any, file: str) -> int:
        known = self._known.setdefault(name, [])
        self.loaded.setdefault(name, code)
        version = next(
            (number for number, other, _ in known if other == code or same_code(other, code)),
            len(known),
        )
        if version and not self._pool:
            sure = all("source_fingerprint" in recorded for recorded in (code, known[0].code))
            raise BadFileError(
                f"{known[0].file} and {file} both have games of {name}, but with different code"
                f"{'' if sure else ' (or another version of Python)'}. Analyse them apart, or add "
                "--pool to count them as one strategy."
            )
        if version:  # the pooled rows are of no one code
            self.loaded[name] = {"params": code["params"], "fingerprint": "pooled"}
        if all(other != code for _, other, _ in known):
            known.append(_Known(version, code, file))
        return version
