"""What an entry is called. A name decides its games, so it comes from its own path alone."""

import hashlib
import re
import unicodedata
from collections.abc import Collection

_LONGEST = 120
_MOODLES_ENDING = re.compile(r"-assignsubmission-file(?=-|$)")


def legal_name(text: str) -> str:
    """A text as a strategy's name.

    Without dots: one parts a file's name from that of each of its strategies.
    """
    name = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", text.lower())).strip("-")
    return name if re.match(r"[^\W\d_]", name) else f"entry-{name}".strip("-")


def entry_name(stem: str, reserved: Collection[str]) -> str:
    """The name of the entry in a file.

    It is not cut short, as any part of it may be what tells it from a classmate's.
    """
    name = _MOODLES_ENDING.sub("", legal_name(stem))
    if len(name) > _LONGEST:
        return marked(name[:_LONGEST].strip("-"), name)
    return f"{name}-entry" if name in {*reserved, "tie"} else name


def marked(name: str, path: str) -> str:
    """A name with six more characters, which stand for the whole path."""
    whole = unicodedata.normalize("NFC", path).encode(errors="backslashreplace")
    return f"{name}-{hashlib.sha256(whole).hexdigest()[:6]}"
