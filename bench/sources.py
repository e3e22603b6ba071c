"""A digest of this product's own code, for when a version number is too coarse."""

import functools
import hashlib
from pathlib import Path

_ROOT = Path(__file__).parent.parent
_GAME_CODE = ("bench/kernel/*.py", "bench/chance.py", "bench/limits.py", "strategies/*.py")


@functools.cache
def source_digest() -> str:
    """Covers all the code that is compiled into the kernel."""
    digest = hashlib.sha256()
    for pattern in _GAME_CODE:
        for path in sorted(_ROOT.glob(pattern)):
            digest.update(path.read_text("utf-8").encode())  # as text, so CRLF changes nothing
    return digest.hexdigest()[:16]
