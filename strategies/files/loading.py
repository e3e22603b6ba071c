"""Run a user's Python file and collect the strategies in it."""

import ast
import contextlib
import importlib
import linecache
import os
import sys
import tempfile
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from groundwork.messages import Quote, joined
from strategies.agents import is_python_agent, python_agent
from strategies.builtin import BUILT_IN
from strategies.entry_names import entry_name, legal_name
from strategies.files.outlines import assigned_names
from strategies.files.scripts import NOTEBOOK, read_script, stem_of, suffix_of
from strategies.files.suspicions import miscounts
from strategies.hints import describe_exception, hint_for
from strategies.homes import Home, at_home, loading_home
from strategies.seeding import seeded
from strategies.strategy import ROLES, Strategy, StrategyError, mend_names

# Private, since people call their files strategies.py or bench.py.
_MODULE_NAME = "_concentration_bench_loaded"


class NoStrategy(StrategyError):
    """A file runs, but holds no strategy."""


def load_strategies(path: str | os.PathLike[str]) -> list[Strategy]:
    """The `Strategy` objects at the top level of a Python file, also those in a list or tuple.

    A file that makes none needs only `first` and `second`, and the strategy is named after it.
    The file runs with the user's own rights: it is trusted code.
    """
    return read_file(Path(path)).strategies


class LoadedFile(NamedTuple):
    name: str
    """That which it has as an entry."""
    strategies: list[Strategy]
    own: list[Strategy]
    """Those that play in a tournament."""


def read_file(path: Path, name: str = "") -> LoadedFile:
    """`name` is that of the entry. By default it comes from the file's."""
    name = name or entry_name(stem_of(path), [strategy.name for strategy in BUILT_IN])
    home = Home(path.resolve().parent)
    token = loading_home.set(home)
    try:
        module = _run_file(path, home)
        own = _own_strategies(module, path, name)
    finally:
        loading_home.reset(token)
    return LoadedFile(name, list(dict.fromkeys([*_strategies_in(module), *own])), own)


def _run_file(path: Path, home: Home) -> ModuleType:
    source = read_script(path)
    module = ModuleType(_MODULE_NAME)
    module.__file__ = str(path.absolute())
    linecache.cache.pop(str(path), None)
    try:
        code = _compiled(source, path)
        if suffix_of(path) == NOTEBOOK or source.count(b"\n") > path.read_bytes().count(b"\n"):
            lines = source.decode(errors="replace").splitlines(keepends=True)
            linecache.cache[str(path)] = len(source), None, lines, str(path)
        if suffix_of(path) == NOTEBOOK:
            vars(module)["display"] = print
        if b"get_ipython" in source:
            from unittest.mock import MagicMock

            vars(module)["get_ipython"] = MagicMock()  # a shell that does nothing
        with (
            _apart_from_numbas_cache(source),
            _as_a_script(path),
            at_home(home),
            _importable(module),
            seeded(0),
            contextlib.redirect_stdout(sys.stderr),  # standard output is for results
        ):
            if awaiting := eval(code, vars(module)):
                import asyncio

                asyncio.run(awaiting)
    except SyntaxError as error:
        place = Quote(error.filename or str(path), error.lineno)
        text = _text_of_line(error, path, source)
        raise StrategyError(place + f" is not valid Python ({error.msg}){text}") from error
    except (Exception, SystemExit) as error:
        cause = describe_exception(error, with_its_class=not isinstance(error, StrategyError))
        raise StrategyError(
            joined(" ", [f"Cannot load {path}:", cause, hint_for(error)])
        ) from error
    home.note_code(code)
    with warnings.catch_warnings(action="ignore"):  # Python has given them once
        home.notices = list(miscounts(ast.parse(source), str(path)))
    return module


def _compiled(source: bytes, path: Path) -> CodeType:
    """Any cell of a notebook may `await`, or import from the future."""
    if suffix_of(path) != NOTEBOOK:
        return compile(source, str(path), "exec", dont_inherit=True)
    tree = ast.parse(source, str(path))
    tree.body.sort(key=lambda statement: getattr(statement, "module", "") != "__future__")
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code: CodeType = compile(tree, str(path), "exec", flags, dont_inherit=True)
    return code


def _text_of_line(error: SyntaxError, path: Path, source: bytes) -> str:
    """The text of a script's line.

    Python would quote a notebook's line of JSON.
    """
    text = error.text
    if suffix_of(path) == NOTEBOOK and error.filename == str(path) and error.lineno:
        text = "".join(source.decode().split("\n")[error.lineno - 1 : error.lineno])
    return f": {text.strip()}" if text else ""


def _own_strategies(module: ModuleType, path: Path, name: str) -> list[Strategy]:
    """The strategies that count as a file's own.

    Those that the file makes; or else its `first` and `second`; or else those it imports.
    """
    if found := [*_strategies_in(module, _assigned_in(path)), *_agents_in(module)]:
        return found
    if all(callable(vars(module).get(role)) for role in ROLES):
        try:
            return [Strategy(name, module.first, module.second)]
        except StrategyError as error:
            line = getattr(getattr(module.first, "__code__", None), "co_firstlineno", 1)
            raise StrategyError(Quote(str(path), line) + f": {error}") from None
    if found := [*_strategies_in(module), *_agents_in(module, also_imported=True)]:
        return found
    raise NoStrategy(
        Quote(str(path), 1)
        + ": the file defines no strategy. Write two functions, first(view) and "
        "second(view), at its top level and not under `if __name__`; or a subclass of Agent with "
        "a method `pick`, or of Policy with `act`."
    )


def _assigned_in(path: Path) -> set[str]:
    with warnings.catch_warnings(action="ignore"):
        return assigned_names(list(ast.walk(ast.parse(read_script(path)))))


def _strategies_in(module: ModuleType, names: Collection[str] | None = None) -> list[Strategy]:
    found = [
        item
        for name, value in vars(module).items()
        if name != "BUILT_IN" and (names is None or name in names)  # `import *` brings that
        for item in (value if isinstance(value, list | tuple) else [value])
        if isinstance(item, Strategy)
    ]
    return list(dict.fromkeys(found))


def _agents_in(module: ModuleType, also_imported: bool = False) -> list[Strategy]:
    classes = dict.fromkeys(value for value in vars(module).values() if isinstance(value, type))
    return [
        python_agent(one)
        for one in classes
        if is_python_agent(one) and (also_imported or one.__module__ == _MODULE_NAME)
    ]


@contextlib.contextmanager
def _as_a_script(path: Path) -> Iterator[None]:
    """Let a file run as if it were started by itself.

    It gets no arguments, and any name will do for a strategy, as it has the file's too.
    """
    arguments = sys.argv
    sys.argv = [str(path)]
    token = mend_names.set(lambda name: "my-tie" if legal_name(name) == "tie" else legal_name(name))
    try:
        yield
    finally:
        mend_names.reset(token)
        sys.argv = arguments


@contextlib.contextmanager
def _importable(module: ModuleType) -> Iterator[None]:
    """Dataclasses and numba look for a class's or a function's module while the file runs."""
    sys.modules[_MODULE_NAME] = module
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.modules.pop(_MODULE_NAME, None)


@contextlib.contextmanager
def _apart_from_numbas_cache(source: bytes) -> Iterator[None]:
    """`cache=True` would store our name for the module, and the file would no longer run alone."""
    if b"cache" not in source or b"numba" not in source:
        yield
        return
    from numba.core import config

    usual = config.CACHE_DIR
    with tempfile.TemporaryDirectory() as config.CACHE_DIR:
        try:
            yield
        finally:
            config.CACHE_DIR = usual
