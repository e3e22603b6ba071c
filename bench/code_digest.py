"""A digest of this product's own code, for when a version number is too coarse."""

import functools
import hashlib
from pathlib import Path

_ROOT = Path(__file__).parent.parent


@functools.cache
def code_digest(root: Path = _ROOT) -> str:
    """A digest of every file of the three packages, so that no move or new import can escape it."""
    digest = hashlib.sha256()
    for package in "bench", "groundwork", "reports", "strategies":
        for path in sorted((root / package).rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text("utf-8").encode())  # as text, so CRLF changes nothing
    return digest.hexdigest()[:16]
