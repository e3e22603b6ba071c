"""The row: one game's identity and result."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from reports.labels import STANDARD

RESULTS = (
    "p1_matches",
    "p2_matches",
    "guesses",
    "p1_longest_streak",
    "p2_longest_streak",
    "stalemate",
)
NO_GAME = -1
"""The `game` of a row that has no identity."""

LoadedStrategies = Mapping[str, Mapping[str, Any]]
"""By name: the `params` with their defaults, and fingerprints of the code."""


@dataclass(frozen=True)
class Block:
    """Rows of one seating. `columns` has just what varies: `game` and RESULTS."""

    seed: int | None
    pairs: int
    rules: str
    p1: str
    p2: str
    columns: dict[str, NDArray[Any]]

    @property
    def height(self) -> int:
        return len(self.columns["game"])

    def only(self, rows: NDArray[Any]) -> "Block":
        return replace(self, columns={name: each[rows] for name, each in self.columns.items()})


def format_of(rules: str) -> int:
    """Files of the standard rules stay in the format that every release reads."""
    return 1 if rules == STANDARD else 2


def same_code(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """By the fullest fingerprints that both have.

    The bytecode's differs between versions of Python, and the source's may be absent.
    """
    keys = ["fingerprint", "source_fingerprint"]
    if "fingerprint_2" in one and "fingerprint_2" in other:
        keys = ["fingerprint_2", "source_fingerprint_2"]
    return any(key in one and one[key] == other.get(key) for key in keys)
