"""A folder of entries: each file's strategies, named after the file."""

import ast
import contextlib
import dataclasses
import io
import os
import re
import sys
import unicodedata
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path

from strategies.loading import as_utf8, run_file, strategies_in
from strategies.strategy import Strategy, StrategyError, mend_names

_LONGEST_STEM = 24


def legal_name(stem: str) -> str:
    """Without dots: one parts a file's name from that of each of its strategies."""
    name = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", stem.lower())).strip("-")
    name = name if re.match(r"[^\W\d_]", name) else f"entry-{name}"
    return name[:_LONGEST_STEM].strip("-")


def entry_files(folder: Path, reserved: Collection[str]) -> dict[str, Path]:
    """The Python files by their names as entrants. Of two that clash, the plainer keeps it."""
    try:
        paths = [
            path for path in folder.iterdir() if path.suffix.lower() == ".py" and not path.is_dir()
        ]
    except OSError as error:
        raise StrategyError(
            f"Cannot read the folder {folder}: {error.strerror}. Check the path."
        ) from None
    paths = [path for path in paths if not path.name.startswith((".", "__init__."))]
    plain = {legal_name(path.stem) for path in paths}

    def plainness(path: Path) -> tuple[object, ...]:
        return (
            path.stem != legal_name(path.stem),
            path.stem.replace("_", "-") != legal_name(path.stem),
            len(path.name),
            path.name,
        )

    files: dict[str, Path] = {}
    for path in sorted(paths, key=plainness):
        stem = legal_name(path.stem)
        name, number = f"{stem}-entry" if stem in {*reserved, "tie"} else stem, 1
        while name in files or (name != stem and name in plain):
            name = f"{stem}-{(number := number + 1)}"
        files[name] = path
    return dict(sorted(files.items()))


def _tree(path: Path) -> list[ast.AST]:
    with (
        contextlib.suppress(OSError, SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return list(ast.walk(ast.parse(as_utf8(path.read_bytes()))))
    return []


def imported_by_others(paths: Collection[Path]) -> set[Path]:
    """Not a file with a standard module's name: that is never the one imported."""
    imported = set()
    for path in paths:
        names = {
            alias.name
            for node in _tree(path)
            if isinstance(node, ast.Import)
            for alias in node.names
        }
        names |= {node.module or "" for node in _tree(path) if isinstance(node, ast.ImportFrom)}
        imported |= names - {path.stem, "strategies", *sys.stdlib_module_names}
    return {path for path in paths if path.stem in imported}


class NoStrategy(StrategyError):
    """A file runs, but holds no strategy."""


@contextlib.contextmanager
def _on_its_own(path: Path) -> Iterator[None]:
    """No input, no output and no arguments; and what a script often changes is put back."""
    streams, arguments, folder = (sys.stdin, sys.stdout, sys.stderr), sys.argv, os.getcwd()
    depth, variables, search_path = sys.getrecursionlimit(), dict(os.environ), list(sys.path)
    sys.stdin, sys.argv = io.StringIO(), [str(path)]
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    token = mend_names.set(lambda name: "my-tie" if legal_name(name) == "tie" else legal_name(name))
    try:
        with warnings.catch_warnings():
            yield
    finally:
        (sys.stdin, sys.stdout, sys.stderr), sys.argv, sys.path[:] = streams, arguments, search_path
        mend_names.reset(token)
        os.chdir(folder)
        sys.setrecursionlimit(depth)
        if os.environ != variables:
            os.environ.clear()
            os.environ.update(variables)


def load_entry(name: str, path: Path) -> list[Strategy]:
    """A file's own strategies, or else its `first` and `second`."""
    with _on_its_own(path):
        module = run_file(path)
    assigned = {
        node.id
        for node in _tree(path)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    if found := strategies_in(module, assigned):
        return _renamed(found, name)
    if all(callable(vars(module).get(role)) for role in ("first", "second")):
        try:
            return [Strategy(name, module.first, module.second)]
        except StrategyError as error:
            line = getattr(getattr(module.first, "__code__", None), "co_firstlineno", 1)
            raise StrategyError(f"{path}, line {line}: {error}") from None
    if found := strategies_in(module):
        return _renamed(found, name)
    raise NoStrategy(
        f"{path}, line 1: the file defines no strategy. Write two functions, first(view) and "
        "second(view), at its top level and not under `if __name__`."
    )


def _renamed(strategies: list[Strategy], name: str) -> list[Strategy]:
    named: dict[str, Strategy] = {}
    for number, each in enumerate(strategies, 1):
        own = f"{name}.{each.name}"[:40] if strategies[1:] else name
        own = f"{name}.{number}" if own in named else own
        named[own] = dataclasses.replace(each, name=own)
    return list(named.values())
