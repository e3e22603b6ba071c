"""Digests of this product's own code, for when a version number is too coarse."""

import functools
import hashlib
from collections.abc import Iterator
from pathlib import Path

_ROOT = Path(__file__).parent.parent
EVERYTHING = "bench", "groundwork", "reports", "strategies"
KERNEL_AND_ITS_IMPORTS = (
    "bench/code_digest.py",
    "bench/errors.py",
    "bench/game",
    "bench/kernel",
    "groundwork",
    "reports/columns.py",
    "reports/errors.py",
    "reports/forks.py",
    "reports/guesses.py",
    "reports/moves.py",
    "reports/players.py",
    "reports/rows.py",
    "reports/storage/files.py",
    "strategies",
)
"""A test holds this against the import statements."""


def source_files(places: tuple[str, ...], root: Path = _ROOT) -> Iterator[Path]:
    for place in places:
        path = root / place
        yield from sorted(path.rglob("*.py"), key=Path.as_posix) if path.is_dir() else [path]


@functools.cache
def code_digest(places: tuple[str, ...], root: Path = _ROOT) -> str:
    digest = hashlib.sha256()
    for path in source_files(places, root):
        digest.update(path.read_text("utf-8").encode())  # as text, so CRLF changes nothing
    return digest.hexdigest()[:16]
