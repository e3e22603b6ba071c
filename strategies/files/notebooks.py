"""A notebook's cells as plain Python. IPython reads them, and is imported only here.

The Python inside a magic like %time takes its place. Shell lines and other magics do nothing.
"""

import ast
import functools
import json
import re
import warnings
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

from groundwork.messages import Quote
from strategies.files.scripts import tree_of
from strategies.strategy import StrategyError

_RUN_THEIR_PYTHON = "time", "capture", "prun"
"""What %timeit assigns does not last, so it need not run."""
_WRITES_A_SCRIPT = re.compile(r"\s*%%(?:writefile|file) .*\.py\W*?\n")
_DEFINES_A_STRATEGY = re.compile(
    r"(?m)^(?:def +)?(?:first|second)\b|\bStrategy\(|^class .*\b(?:Agent|Policy)\)"
)
_EFFECTS = ast.Call | ast.AugAssign | ast.AnnAssign
_COMMAND = re.compile(r"([ \t]*)(\w+)(?:\s*$|[ \t]+[^\s=,(])")


def code_of_notebook(path: Path, content: bytes) -> str:
    import nbformat

    try:
        notebook = nbformat.convert(nbformat.from_dict({"nbformat": 4, **json.loads(content)}), 4)
        cells = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    except Exception:
        raise StrategyError(
            Quote(str(path), 1)
            + ": this is not a notebook as Jupyter saves one. Save or download it "
            "again, as .ipynb or .py."
        ) from None
    code = "\n".join(map(_python_of, cells))
    if _DEFINES_A_STRATEGY.search(code):
        return code
    # The entry is then the script that it writes.
    return "\n".join(_python_of(_WRITES_A_SCRIPT.sub("\n", cell, 1)) for cell in cells)


def code_of_export(script: str) -> str:
    """A script that is no valid Python even to IPython is left as it is, for the error's sake."""
    code = _python_of(script)
    return code if tree_of(code.encode(errors="replace")) else script


def _python_of(cell: str) -> str:
    """It keeps the numbers of the lines, as far as it can."""
    cell = re.sub(r"\r\n?", "\n", cell)
    code = _transformed(cell)
    if "\n" not in cell.strip() or not tree_of(code):
        code = _transformed("\n".join(map(_with_its_percent, cell.split("\n"))))
    blank_lines = cell[: len(cell) - len(cell.lstrip())].count("\n")
    code = "\n" * blank_lines + _without_calls(code).rstrip("\n")
    return code + "\n" * (cell.count("\n") - code.count("\n"))


def _transformed(cell: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(TransformerManager().transform_cell(cell))
    except (SyntaxError, ValueError, RuntimeError):
        return cell


def _with_its_percent(line: str) -> str:
    """A magic may go without one, like `ls` or `pip install numpy`."""
    found = _COMMAND.match(line)
    if not found or found[2] not in _line_magics():
        return line
    tree = tree_of(line.strip())
    has_an_effect = tree and any(isinstance(node, _EFFECTS) for node in ast.walk(tree))
    return line if has_an_effect else f"{found[1]}%{line.lstrip()}"


@functools.cache
def _line_magics() -> set[str]:
    from IPython.core import alias, magics

    kinds = (getattr(magics, name) for name in dir(magics) if name.endswith("Magics"))
    names = {name for kind in kinds for name in (kind.magics or {}).get("line", ())}
    return names | {name for name, _ in alias.default_aliases()}


def _without_calls(code: str) -> str:
    """IPython has made each magic a call of its shell, on a line of its own."""
    lines = code.split("\n")
    for index, line in enumerate(lines):
        statement = line.lstrip()
        tree = tree_of(statement) if "get_ipython()." in line else None
        match tree and tree.body:
            case [ast.Expr(call) | ast.Assign(_, call) as whole] if _is_of_the_shell(call):
                python = _python_in(call)
                if isinstance(whole, ast.Assign):
                    targets = statement.partition("get_ipython().")[0]
                    python = targets + python if python else statement
                indent = line.removesuffix(statement)
                lines[index] = "\n".join(indent + part for part in (python or "pass").split("\n"))
    return "\n".join(lines)


def _is_of_the_shell(call: ast.expr) -> bool:
    return isinstance(call, ast.Call) and ast.unparse(call.func).startswith("get_ipython().")


def _python_in(call: ast.expr) -> str:
    match call:
        case ast.Call(args=[ast.Constant(name), ast.Constant(str(line)), *rest]):
            if name not in _RUN_THEIR_PYTHON:
                return ""
            match rest:
                case [ast.Constant(str(body))]:
                    return "pass\n" + _python_of(body)
                case []:
                    return _python_of(
                        re.sub(r"^(-\w( \w+)? +)+", "", line) if name == "prun" else line
                    )
    return ""
