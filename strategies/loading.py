"""Run a user's Python file and collect the strategies in it."""

import contextlib
import importlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from strategies.origins import is_users_module
from strategies.strategy import Strategy, StrategyError, describe_exception

# Private, since people call their files strategies.py or bench.py.
_MODULE_NAME = "_concentration_bench_loaded"


def load_strategies(path: str | os.PathLike[str]) -> list[Strategy]:
    """The `Strategy` objects at the top level of a Python file, also those in a list or tuple.

    The file runs with the user's own rights: it is trusted code.
    """
    path = Path(path)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise StrategyError(f"Cannot load {path}: {error.strerror}. Check the path.") from None
    module = ModuleType(_MODULE_NAME)
    module.__file__ = str(path.absolute())
    try:
        with _importing_beside(path.resolve().parent, module):
            exec(compile(_as_utf8(source), str(path), "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        code = f": {error.text.strip()}" if error.text else ""
        raise StrategyError(
            f"{error.filename or path}{line} is not valid Python ({error.msg}){code}"
        ) from None
    except (Exception, SystemExit) as error:
        cause = describe_exception(error).removeprefix("StrategyError: ")
        raise StrategyError(f"Cannot load {path}: {cause}") from error
    found = [
        item
        for value in vars(module).values()
        for item in (value if isinstance(value, list | tuple) else [value])
        if isinstance(item, Strategy)
    ]
    if not found:
        raise StrategyError(
            f'{path} defines no strategy. Add a line like: mine = Strategy("mine", first, second)'
        )
    return list(dict.fromkeys(found))


def _as_utf8(source: bytes) -> bytes:
    """PowerShell's redirection saves UTF-16, which Python cannot compile."""
    return source.decode("utf-16").encode() if source[:2] in (b"\xff\xfe", b"\xfe\xff") else source


@contextlib.contextmanager
def _importing_beside(folder: Path, module: ModuleType) -> Iterator[None]:
    """Let the file import its neighbours, and leave no copy of them that could go stale."""
    known, wrote_no_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.modules[_MODULE_NAME] = module
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True  # a .pyc misses an edit made within the same second
    importlib.invalidate_caches()
    try:
        with contextlib.redirect_stdout(sys.stderr):  # standard output is for results
            yield
    finally:
        sys.dont_write_bytecode = wrote_no_bytecode
        sys.path.reverse()
        sys.path.remove(str(folder))
        sys.path.reverse()
        for name in [name for name in set(sys.modules) - known if _is_users(sys.modules[name])]:
            del sys.modules[name]
        sys.modules.pop(_MODULE_NAME, None)


def _is_users(module: object) -> bool:
    return isinstance(module, ModuleType) and is_users_module(module)
