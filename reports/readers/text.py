"""Open text however it was saved."""

import codecs
import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO

from reports.errors import UnrelatedFileError

HEAD_BYTES = 2**16
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_FOREIGN = {
    b"PK\x03\x04": ("a zip archive or a spreadsheet", "Unpack it, or save it as CSV."),
    b"\xd0\xcf\x11\xe0": ("an Office file", "Save it as CSV or plain text."),
    b"\x1f\x8b": ("compressed with gzip", "Unpack it first."),
    b"%PDF": ("a PDF", "Give the text file that it was made from."),
    b"{\\rtf": ("rich text", "Save it as plain text."),
}


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """What is not UTF-8 was most likely saved by Windows."""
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
    encoding = next((encoding for mark, encoding in _MARKS if head.startswith(mark)), None)
    if encoding is None:
        even = head[::2].count(0)
        odd = head[1::2].count(0)
        if max(even, odd) > 0.4 * len(head) and min(even, odd) < 0.01 * len(head):
            encoding = "utf-16-le" if odd > even else "utf-16-be"  # without a mark
        elif even or odd:
            raise UnrelatedFileError(f"{name} is a binary file, not a transcript, CSV or Parquet.")
        else:
            return path.open(encoding="utf-8-sig", errors="concentration-bench")
    return path.open(encoding=encoding, errors="replace")
