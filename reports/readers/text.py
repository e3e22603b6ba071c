"""Open text however it was saved."""

import codecs
import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from reports.errors import UnrelatedFileError

HEAD_BYTES = 2**16
_FOREIGN = {
    b"PK\x03\x04": ("a zip archive or a spreadsheet", "Unpack it, or save it as CSV."),
    b"\xd0\xcf\x11\xe0": ("an Office file", "Save it as CSV or plain text."),
    b"\x1f\x8b": ("compressed with gzip", "Unpack it first."),
    b"%PDF": ("a PDF", "Give the text file that it was made from."),
    b"{\\rtf": ("rich text", "Save it as plain text."),
}


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Read stray bytes in UTF-8 as Windows wrote them. They may come at any depth in a file."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("concentration-bench", _as_windows_text)


def decoded(content: bytes) -> str:
    return content.decode("utf-8", "concentration-bench")


@contextlib.contextmanager
def as_utf8(path: Path, text: TextIO, head: bytes) -> Iterator[BinaryIO]:
    """The bytes of an opened text, in lines. Most files are that already."""
    plain = text.encoding == "utf-8-sig" and b"\r" not in head.replace(b"\r\n", b"")[:-1]
    with path.open("rb") if plain else tempfile.TemporaryFile() as file:
        while not plain and (piece := text.read(2**20)):
            file.write(piece.encode())
        file.seek(0)
        yield file


def open_text(path: Path, name: str, head: bytes) -> TextIO:
    """Open a file that starts with `head`, with any line ending read as a newline."""
    for signature, (what, remedy) in _FOREIGN.items():
        if head.startswith(signature):
            raise UnrelatedFileError(f"{name} is {what}.", remedy)
    # It tells UTF-8, 16 and 32 apart by their first bytes, for any text. Libraries that guess from
    # the content take a log with colour codes for a binary file.
    encoding = json.detect_encoding(head)
    if not encoding.startswith("utf-8"):
        return path.open(encoding=encoding, errors="replace")
    if b"\0" in head:
        cause = f"{name} is a binary file, not a transcript, CSV or Parquet."
        raise UnrelatedFileError(cause, "If it is meant as text, save it as UTF-8.")
    return path.open(encoding="utf-8-sig", errors="concentration-bench")
