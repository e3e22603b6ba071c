"""Run a user's Python file and collect the strategies in it."""

import contextlib
import importlib
import linecache
import os
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from types import ModuleType

from strategies.hints import describe_exception, hint_for
from strategies.origins import is_users_file, is_users_module
from strategies.seeding import seeded
from strategies.strategy import Strategy, StrategyError

# Private, since people call their files strategies.py or bench.py.
_MODULE_NAME = "_concentration_bench_loaded"


def load_strategies(path: str | os.PathLike[str]) -> list[Strategy]:
    """The `Strategy` objects at the top level of a Python file, also those in a list or tuple.

    The file runs with the user's own rights: it is trusted code.
    """
    if not (found := strategies_in(run_file(path))):
        raise StrategyError(
            f'{path} defines no strategy. Add a line like: mine = Strategy("mine", first, second)'
        )
    return found


def run_file(path: str | os.PathLike[str]) -> ModuleType:
    path = Path(path)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise StrategyError(f"Cannot load {path}: {error.strerror}. Check the path.") from None
    module = ModuleType(_MODULE_NAME)
    module.__file__ = str(path.absolute())
    try:
        with _importing_beside(path.resolve().parent, module), seeded(0):
            linecache.cache.pop(str(path), None)
            exec(compile(as_utf8(source), str(path), "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        code = f": {error.text.strip()}" if error.text else ""
        raise StrategyError(
            f"{error.filename or path}{line} is not valid Python ({error.msg}){code}"
        ) from None
    except (Exception, SystemExit) as error:
        cause = describe_exception(error).removeprefix("StrategyError: ")
        raise StrategyError(f"Cannot load {path}: {cause} {hint_for(error)}".strip()) from error
    return module


def strategies_in(module: ModuleType, names: Collection[str] | None = None) -> list[Strategy]:
    found = [
        item
        for name, value in vars(module).items()
        if name != "BUILT_IN" and (names is None or name in names)  # `import *` brings that
        for item in (value if isinstance(value, list | tuple) else [value])
        if isinstance(item, Strategy)
    ]
    return list(dict.fromkeys(found))


def as_utf8(source: bytes) -> bytes:
    """PowerShell's redirection saves UTF-16, which Python cannot compile."""
    return source.decode("utf-16").encode() if source[:2] in (b"\xff\xfe", b"\xfe\xff") else source


@contextlib.contextmanager
def _importing_beside(folder: Path, module: ModuleType) -> Iterator[None]:
    """Let the file import its neighbours, and leave no copy of them that could go stale.

    They come after the standard library and installed packages, and before the current folder.
    """
    hidden = {
        name: each for name, each in sys.modules.items() if _hides_a_neighbour(name, each, folder)
    }
    for name in hidden:
        del sys.modules[name]
    known, path, wrote_no_bytecode = set(sys.modules), list(sys.path), sys.dont_write_bytecode
    script = getattr(sys.modules.get("__main__"), "__file__", None) or ""
    here = {os.path.realpath(""), os.path.realpath(os.path.dirname(script))}
    local = [entry for entry in path if os.path.realpath(entry) in here and is_users_file(entry)]
    sys.path[:] = [*(entry for entry in path if entry not in local), str(folder), *local]
    sys.modules[_MODULE_NAME] = module
    sys.dont_write_bytecode = True  # a .pyc misses an edit made within the same second
    importlib.invalidate_caches()
    try:
        with contextlib.redirect_stdout(sys.stderr):  # standard output is for results
            yield
    finally:
        added = [entry for entry in sys.path if entry not in (*path, str(folder))]
        sys.dont_write_bytecode, sys.path[:] = wrote_no_bytecode, [*path, *added]
        for name in [name for name in set(sys.modules) - known if _is_users(sys.modules[name])]:
            del sys.modules[name]
        sys.modules.pop(_MODULE_NAME, None)
        sys.modules.update(hidden)


def _hides_a_neighbour(name: str, module: object, folder: Path) -> bool:
    """Whether it is the user's own module of the same name, imported earlier from elsewhere."""
    top = name.partition(".")[0]
    if top == "__main__" or not _is_users(module):
        return False
    beside = (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file()
    file = Path(getattr(module, "__file__", None) or "").resolve()
    return beside and file != folder / f"{top}.py" and not file.is_relative_to(folder / top)


def _is_users(module: object) -> bool:
    return isinstance(module, ModuleType) and is_users_module(module)
