"""The Python in a user's file, which may be a notebook or have been exported from one."""

import ast
import re
import warnings
from pathlib import Path

from strategies.strategy import StrategyError

NOTEBOOK = ".ipynb"
SUFFIXES = (".py", ".py.txt", NOTEBOOK)
"""The plainest first. Notepad adds .txt."""


def suffix_of(path: Path) -> str | None:
    """The suffix that says how to read a script. None for a file that holds no Python."""
    return next((suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix)), None)


def stem_of(path: Path) -> str:
    suffix = suffix_of(path)
    return path.name[: -len(suffix)] if suffix else path.stem


def read_script(path: Path) -> bytes:
    """A script's or a notebook's code, as plain Python.

    A notebook's lines are counted through all its cells of code.
    """
    try:
        content = path.read_bytes()
    except OSError as error:
        raise StrategyError(f"Cannot load {path}: {error.strerror}. Check the path.") from None
    if suffix_of(path) == NOTEBOOK:
        from strategies.files.notebooks import code_of_notebook

        return code_of_notebook(path, content).encode(errors="replace")
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):  # PowerShell's redirection saves UTF-16
        content = content.decode("utf-16", "replace").encode()
    content = re.sub(rb"\r\n?", b"\n", content)  # so that lines count as Python counts them
    if b"get_ipython" not in content and tree_of(content):
        return content
    from strategies.files.notebooks import code_of_export

    return code_of_export(content.decode("utf-8-sig", "surrogateescape")).encode(
        errors="surrogateescape"
    )


def tree_of(source: str | bytes) -> ast.Module | None:
    """None if it is not valid Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
