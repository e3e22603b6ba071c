"""Keep each loaded file's imports to itself, as it loads and as it plays."""

import contextlib
import dis
import functools
import importlib
import os
import re
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from strategies.hashing import uses_hashes
from strategies.origins import is_users_file, is_users_module
from strategies.seeding import process_lock
from strategies.source_text import code_objects

_IMPORT_BY_NAME = {"import_module", "__import__", "load", "loads", "exec", "eval"}
"""A call of one of these may import anything: a stored model names the module of its class."""
_FILE_NAME = re.compile(r"[\w ./\\:-]{1,200}\.\w{2,7}")
_SETS = "imports_in_play", "variables", "files", "_neighbours"
_EVERYONES = sys.stdlib_module_names | {"strategies", "numpy"}


class Home:
    """The folders in which one file finds modules, and the user's modules that it has imported.

    Python has one `sys.path` and one `sys.modules`, so only one Home is entered at a time. A file's
    folder comes after the standard library and installed packages, and before the current folder.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}
        self.imports_in_play: set[str] = set()
        """The modules that its functions import, or the calls by which they may."""
        self.uses_hashes = False
        self.variables: set[str] = set()
        """Those of the environment that its code names."""
        self.files: set[Path] = set()
        """Its scripts, and what they may read."""
        self.notices: list[str] = []
        """Of likely mistakes in the file."""
        self._inserted: list[str] = []
        self._appended: list[str] = []
        self._neighbours = {path.name.removesuffix(".py") for path in folder.glob("*")}
        self._outside: _Outside | None = None

    def __getstate__(self) -> dict[str, object]:
        """A copy needs the modules only to import them again. Functions bring their own globals."""
        modules = self.modules if self.imports_in_play else {}
        # As lists, since a set whose copy would have another order cannot be shipped.
        lists = {name: list(vars(self)[name]) for name in _SETS}
        return vars(self) | lists | {"modules": modules, "_outside": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state | {name: set(state[name]) for name in _SETS})

    def note_code(self, file: CodeType) -> None:
        """Call it once the file has run, and the Home has been left."""
        for code in [file, *filter(None, map(_code_of, self.modules.values()))]:
            self.uses_hashes |= uses_hashes(code)
            texts = {text for inner in code_objects(code) for text in inner.co_consts}
            self.variables |= texts & set(os.environ)
            self.files.add(Path(code.co_filename).absolute())
            if "bench" not in code.co_names:  # or the files that it names may be its outputs
                self.files |= self._named_in(texts)
            for function in list(code_objects(code))[1:]:
                self.imports_in_play |= _imported_by(function)

    def _named_in(self, texts: set[object]) -> set[Path]:
        names = [text for text in texts if isinstance(text, str) and _FILE_NAME.fullmatch(text)]
        return {folder / name for name in names for folder in (Path.cwd(), self.folder)}

    def import_ahead(self) -> None:
        """Import now what its functions would, for a machine that does not have the files."""
        with at_home(self):
            for name in sorted(self.imports_in_play - _IMPORT_BY_NAME):
                with contextlib.suppress(Exception):  # it fails again in play, if it is needed
                    importlib.import_module(name)

    def _enter(self) -> None:
        hidden = {
            name: sys.modules.pop(name)
            for top in (self._neighbours | self.modules.keys()) & sys.modules.keys()
            if top in self.modules or self._is_hidden_by(top)
            for name in list(sys.modules)
            if name == top or name.startswith(f"{top}.")
        }
        self._outside = _Outside(hidden)
        sys.modules.update(self.modules)
        local = [entry for entry in sys.path if _is_the_callers(entry)]
        shared = [entry for entry in sys.path if entry not in local]
        sys.path[:] = [*self._inserted, *shared, str(self.folder), *local, *self._appended]
        sys.dont_write_bytecode = True  # a .pyc misses an edit made within the same second

    def _leave(self) -> None:
        outside = self._outside
        assert outside
        self._note_folders(outside.path)
        new = sys.modules.keys() - outside.modules
        self.modules = {name: sys.modules.pop(name) for name in new if _is_users(sys.modules[name])}
        sys.modules.update(outside.hidden)
        sys.path[:] = outside.path
        sys.dont_write_bytecode = outside.dont_write_bytecode

    def _note_folders(self, before: list[str]) -> None:
        """Keep what the file has added to `sys.path`."""
        first_known = next((place for place, entry in enumerate(sys.path) if entry in before), 0)
        known = {*before, str(self.folder)}
        self._inserted = [os.path.abspath(entry) for entry in sys.path[:first_known]]
        added = [entry for entry in sys.path[first_known:] if entry not in known]
        self._appended = list(map(os.path.abspath, added))

    def _is_hidden_by(self, name: str) -> bool:
        """Whether a user's module of this name, imported from elsewhere, would hide a neighbour."""
        module = sys.modules.get(name)
        if name == "__main__" or not _is_users(module):
            return False
        neighbours = self.folder / f"{name}.py", self.folder / name / "__init__.py"
        file = Path(getattr(module, "__file__", None) or "").resolve()
        return any(path.is_file() for path in neighbours) and file not in neighbours


class _Outside:
    """What entering a Home changes, as it was before."""

    def __init__(self, hidden: dict[str, ModuleType]) -> None:
        self.hidden = hidden
        self.modules = set(sys.modules)
        self.path = list(sys.path)
        self.dont_write_bytecode = sys.dont_write_bytecode


loading_home: ContextVar[Home | None] = ContextVar("loading_home", default=None)
"""That of the file which is loading."""
_entered: Home | None = None


def move_to(home: Home | None) -> None:
    """Call it within `at_home`, which leaves again."""
    global _entered
    if home is _entered:
        return
    if _entered:
        _entered._leave()
    _entered = home
    if home:
        home._enter()


@contextlib.contextmanager
def at_home(home: Home | None) -> Iterator[None]:
    with process_lock:
        before = _entered
        move_to(home)
        try:
            yield
        finally:
            move_to(before)


def shared_path() -> list[str]:
    """`sys.path` for a new process, without the folders of a Home that any thread has entered."""
    with at_home(None):
        return list(map(os.path.abspath, sys.path))


def _is_the_callers(entry: str) -> bool:
    """Whether an entry of `sys.path` is the current folder, or that of the script that runs."""
    script = getattr(sys.modules.get("__main__"), "__file__", None) or ""
    return _is_one_of(entry, os.getcwd(), os.path.dirname(script))


@functools.lru_cache(maxsize=1024)
def _is_one_of(entry: str, *folders: str) -> bool:
    return os.path.realpath(entry) in map(os.path.realpath, folders) and is_users_file(entry)


def _is_users(module: object) -> bool:
    return isinstance(module, ModuleType) and is_users_module(module)


def _code_of(module: ModuleType) -> CodeType | None:
    with contextlib.suppress(AttributeError, ImportError, OSError):
        code: CodeType | None = module.__loader__.get_code(module.__name__)  # type: ignore[union-attr]
        return code
    return None


def _imported_by(function: CodeType) -> set[str]:
    steps = dis.get_instructions(function)
    named = {step.argval for step in steps if step.opname == "IMPORT_NAME"}
    own = {name for name in named if name.partition(".")[0] not in _EVERYONES}
    return own | _IMPORT_BY_NAME.intersection(function.co_names)
