"""The Python in a user's file, which may be a notebook or have been exported from one."""

import ast
import json
import re
import warnings
from pathlib import Path

from groundwork.messages import Quote
from strategies.strategy import StrategyError

NOTEBOOK = ".ipynb"
SUFFIXES = (".py", ".py.txt", NOTEBOOK)
"""The plainest first. Notepad adds .txt."""

_EXPORTED_MAGIC = re.compile(rb"(?m)^([ \t]*)(\w+ = )?get_ipython\(\)\.\w+\(.*\)[ \t]*$")
_MAGIC = re.compile(rb"([ \t]*)((\w+ *= *)?[%!]+ ?[A-Za-z]|\?|[\w.]+\?+\s*$|pip3? install )")
_CELL_MAGICS_OF_PYTHON = ("time", "capture", "writefile", "file")
_MOST_MAGICS = 200


def suffix_of(path: Path) -> str | None:
    """The suffix that says how to read a script. None for a file that holds no Python."""
    return next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), None)


def stem_of(path: Path) -> str:
    suffix = suffix_of(path)
    return path.name[: -len(suffix)] if suffix else path.stem


def read_script(path: Path) -> bytes:
    """A script's or a notebook's code.

    Without IPython's magics. A notebook's lines are counted through all its cells of code.
    """
    try:
        content = path.read_bytes()
    except OSError as error:
        raise StrategyError(f"Cannot load {path}: {error.strerror}. Check the path.") from None
    if suffix_of(path) == NOTEBOOK:
        return b"\n".join(map(_without_magics, _cells(path, content)))
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):  # PowerShell's redirection saves UTF-16
        content = content.decode("utf-16", "replace").encode()
    return _without_magics(content)


def _cells(path: Path, content: bytes) -> list[bytes]:
    try:
        cells = [cell for cell in json.loads(content)["cells"] if cell["cell_type"] == "code"]
        texts = ["".join(cell["source"]) for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise StrategyError(
            Quote(str(path), 1)
            + ": this is not a notebook as Jupyter saves one. Save or download it "
            "again, as .ipynb or .py."
        ) from None
    return [text.encode(errors="replace") for text in texts if _is_python(text)]


def _is_python(cell: str) -> bool:
    magic = re.match(r"\s*%%(\w+)", cell)
    return not magic or magic[1] in _CELL_MAGICS_OF_PYTHON


def _without_magics(source: bytes) -> bytes:
    """The code with `pass` in place of IPython's magics.

    Only a line that Python rejects can be one: in a text or a long sum, `%` means itself.
    """
    source = re.sub(rb"\r\n?", b"\n", source)  # so that lines count as Python counts them
    lines = _EXPORTED_MAGIC.sub(rb"\1pass", source).split(b"\n")
    for _ in range(_MOST_MAGICS):
        number = _line_of_syntax_error(b"\n".join(lines))
        magic = _MAGIC.match(lines[number - 1]) if 0 < number <= len(lines) else None
        if not magic:
            break
        lines[number - 1] = magic[1] + b"pass"
    return b"\n".join(lines)


def _line_of_syntax_error(source: bytes) -> int:
    """The line of the code's first syntax error, or 0."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "lineno", None) or 0
    return 0
