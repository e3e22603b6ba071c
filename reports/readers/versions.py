"""Notice when files give one name to different players."""

from typing import NamedTuple

from groundwork.labels import Seating, name_in
from groundwork.messages import Option
from reports.errors import BadFileError
from reports.players import (
    PlayerRecord,
    is_pooled,
    pooled,
    same_code,
    same_play,
    with_its_table,
    with_play_of,
)
from reports.rows import LoadedStrategies

POOL_ADVICE = (
    "Analyse them apart, or add " + Option("pool", True) + " to count them as one strategy."
)


class _Known(NamedTuple):
    """One record of a strategy."""

    version: int
    record: PlayerRecord
    file: str


class Versions:
    def __init__(self, pool: bool) -> None:
        self.loaded: dict[str, PlayerRecord] = {}
        """What the files say of each strategy, taken together."""
        self.pool = pool
        self._known: dict[str, list[_Known]] = {}
        self._numbers: dict[tuple[str, str], int] = {}
        """By name and file."""

    def of(
        self, seating: Seating, pairs: int, strategies: LoadedStrategies, file: str
    ) -> tuple[int, ...]:
        """A number for the version of each player: 0 for the first met, or none recorded."""
        names = [name_in(label) for label in seating]
        for name in names:
            if name in strategies and (name, file) not in self._numbers:
                record = with_its_table(strategies[name], pairs)
                self._numbers[name, file] = self._version(name, record, file)
        return tuple(self._numbers.get((name, file), 0) for name in names)

    def _version(self, name: str, record: PlayerRecord, file: str) -> int:
        known = self._known.setdefault(name, [])
        unlike = [other for other in known if not same_play(other.record, record)]
        ruled_out = {other.version for other in unlike}
        alike = (other.version for other in known if _has_its_code(other.record, record))
        version = next((number for number in alike if number not in ruled_out), len(known))
        if version and not self.pool:
            other = (unlike or known)[0]
            raise BadFileError(
                f"{other.file} and {file} both have games of {name}, but "
                f"{_difference(other.record, record)}. " + POOL_ADVICE
            )
        so_far = self.loaded.get(name, record)
        is_mixed = version or is_pooled(so_far)
        self.loaded[name] = pooled(record) if is_mixed else with_play_of(so_far, record)
        if is_pooled(record) or all(other.record != record for other in known):
            known.append(_Known(version, record, file))
        return version


def _has_its_code(one: PlayerRecord, other: PlayerRecord) -> bool:
    return same_code(one, other) or (one == other and not is_pooled(one))


def _difference(one: PlayerRecord, other: PlayerRecord) -> str:
    if is_pooled(one) or is_pooled(other):
        return "one of them pools several versions of it"
    if same_code(one, other):
        return (
            "it played differently when they were made: something that it reads has changed, or "
            "it does not repeat its games"
        )
    is_sure = "source_fingerprint" in one and "source_fingerprint" in other
    return f"with different code{'' if is_sure else ' (or another version of Python)'}"
