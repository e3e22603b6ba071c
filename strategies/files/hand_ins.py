"""Sort what a class has handed in into entries, their helpers, and files that are skipped."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from strategies.entry_names import entry_name, marked
from strategies.files.archives import FOR_A_STUDENT, FOR_ALL, BadZip, Unpacker, is_zip
from strategies.files.outlines import outline_of
from strategies.files.scripts import SUFFIXES, stem_of, suffix_of
from strategies.strategy import StrategyError

_LITTER = {"__macosx", "__pycache__", "__init__.py", "thumbs.db", "desktop.ini", "icon\r"}
_NOT_PYTHON = "It is not a .py file, a notebook, a .py.txt or a zip."


class HandIn(NamedTuple):
    """A script that is to be tried as an entry."""

    name: str
    path: Path
    file: str
    """Its path within the class, as reports show it."""
    folder: Path | None = None
    """The student's own, if it is in one."""
    is_imported: bool = False
    """By another entry. Then it is a helper, if it turns out to hold no strategy."""


class Skipped(NamedTuple):
    file: str
    reason: str


class HandIns:
    """The hand-ins in a folder, a zip or a file.

    Zips stay unpacked until this is closed or unused.
    """

    def __init__(self, path: Path, reserved: Collection[str]) -> None:
        """No entry gets one of the `reserved` names."""
        self.entries: list[HandIn] = []
        self.skipped: list[Skipped] = []
        self.clashes: list[HandIn] = []
        """Entries that would share a name, and so have a mark on it."""
        self.scripts: dict[Path, str] = {}
        """Every script, helpers included, and its path within the class."""
        self.roots: dict[Path, str] = {}
        """Likewise the class's own folder, and those of the students' zips."""
        self._reserved = reserved
        self._unpacker = Unpacker()
        self._files_seen = 0
        self._imported: set[str] = set()
        try:
            self._read(path)
        except BadZip as error:
            raise StrategyError(f"{path} {error}.") from None
        self.entries = self._with_unique_names()

    def close(self) -> None:
        self._unpacker.close()

    def belongs_to_a_student(self, path: Path) -> bool:
        """Whether a file is in a student's folder, or lies beside an entry and has its name."""
        place = path.resolve()
        for entry in self.entries:
            script = entry.path.resolve()
            depth = entry.file.count("/")
            if depth and place.is_relative_to(script.parents[:depth][-1]):
                return True
            if place.parent == script.parent and place.stem.lower() == stem_of(script).lower():
                return True
        return False

    def _read(self, path: Path) -> None:
        if path.is_file() and suffix_of(path):
            self.roots[path.parent] = ""
            self._add_script(path)
            return
        folder = self._unpacker.unpack(path, FOR_ALL) if is_zip(path) else path
        try:
            while wrapper := _wrapper_in(folder):
                beside = [item.name for item in _contents(folder) if item != wrapper]
                self.skipped += [Skipped(name, _NOT_PYTHON) for name in beside]
                folder = wrapper
            items = _contents(folder)
        except OSError as error:
            raise StrategyError(
                f"Cannot read the folder {path}: {error.strerror}. Give a folder, a zip or one "
                "file of Python."
            ) from None
        self.roots[folder] = ""
        for item in filter(_is_script, items):
            self._imported |= outline_of(item).imports
        for item in items:
            if _is_script(item):
                self._add_script(item)
            elif item.is_dir() or is_zip(item):
                self._add_student(item)
            else:
                self.skipped.append(Skipped(item.name, _NOT_PYTHON))

    def _add_script(self, path: Path) -> None:
        self.scripts[path] = path.name
        name = entry_name(stem_of(path), self._reserved)
        is_imported = path.suffix == ".py" and path.stem in self._imported
        self.entries.append(HandIn(name, path, path.name, None, is_imported))

    def _add_student(self, place: Path) -> None:
        skipped_before = len(self.skipped)
        files = dict(self._files_in(place, place.name, opens_zips=True))
        scripts = [path for path in files if _is_script(path)]
        self.scripts |= {path: files[path] for path in scripts}
        chosen, helpers = _choose_entries(scripts)
        owner = place.name if place.is_dir() else place.stem
        for path in chosen:
            inner_folders = files[path].split("/")[1:-1]
            stem = " ".join([owner, *inner_folders, stem_of(path)]) if chosen[1:] else owner
            name = entry_name(stem, self._reserved)
            self.entries.append(
                HandIn(name, path, files[path], path.parent, owner in self._imported)
            )
        for path in sorted(files.keys() - {*chosen, *helpers}):
            reason = f"The entry is {files[chosen[0]]}." if chosen else _NOT_PYTHON
            self.skipped.append(Skipped(files[path], reason))
        if not files and len(self.skipped) == skipped_before:
            self.skipped.append(Skipped(place.name, "There is nothing in it."))

    def _files_in(self, place: Path, shown: str, opens_zips: bool) -> Iterator[tuple[Path, str]]:
        """The files of one hand-in.

        Each with its path within the class. A zip in a student's zip stays closed.
        """
        try:
            if opens_zips and is_zip(place):
                place = self._unpacker.unpack(place, FOR_A_STUDENT)
                self.roots[place] = shown
                opens_zips = False
            items = _contents(place)
        except (BadZip, OSError) as error:
            cause = f"cannot be read: {error.strerror}" if isinstance(error, OSError) else error
            self.skipped.append(Skipped(shown, f"It {cause}."))
            return
        self._count(items, shown)
        for item in items:
            file = f"{shown}/{item.name}"
            if is_zip(item) and not opens_zips:
                self.skipped.append(Skipped(file, "A zip inside a student's zip is not opened."))
            elif os.path.isfile(item / "pyvenv.cfg"):
                self.skipped.append(Skipped(file, "It is a virtual environment."))
            elif is_zip(item) or (item.is_dir() and not item.is_symlink()):
                yield from self._files_in(item, file, opens_zips)
            else:
                yield item, file

    def _count(self, items: list[Path], shown: str) -> None:
        self._files_seen += len(items)
        if self._files_seen > FOR_ALL.files:
            raise StrategyError(
                f"The class's folders hold more than {FOR_ALL.files:,} files, counting as far as "
                f"{shown}. Give a folder that has only the hand-ins."
            )

    def _with_unique_names(self) -> list[HandIn]:
        """The entries, renamed where they clash.

        None of them keeps the name, or a late file could take over an earlier one's.
        """
        named: dict[str, HandIn] = {}
        claims = Counter(entry.name for entry in self.entries)
        for entry in self.entries:
            if claims[entry.name] > 1:
                entry = entry._replace(name=marked(entry.name, entry.file))
                self.clashes.append(entry)
            named[entry.name] = entry
        return [named[name] for name in sorted(named)]


def _contents(folder: Path) -> list[Path]:
    items = sorted(folder.iterdir())
    return [
        item
        for item in items
        if not (item.name.startswith((".", "~$")) or item.name.lower() in _LITTER)
    ]


def _is_script(path: Path) -> bool:
    """Whether a path may hold Python.

    A broken link counts, so that its owner hears of it; a pipe would never end.
    """
    return suffix_of(path) is not None and (path.is_file() or not path.exists())


def _places_in(folder: Path) -> list[Path]:
    """All that may be, or may hold, an entry."""
    return [item for item in _contents(folder) if _is_script(item) or item.is_dir() or is_zip(item)]


def _wrapper_in(folder: Path) -> Path | None:
    """The folder that only wraps a class's files, if there is one.

    Zipping a class's folder puts that folder around it. One student's has just one entry.
    """
    places = _places_in(folder)
    if len(places) != 1 or not places[0].is_dir() or places[0].is_symlink():
        return None
    inside = _places_in(places[0])
    scripts = list(filter(_is_script, inside))
    strategies = [path for path in scripts if outline_of(path).defines_a_strategy]
    has_several = len(strategies) > 1 or len(inside) - len(scripts) > 1
    return places[0] if has_several or _wrapper_in(places[0]) else None


def _choose_entries(scripts: list[Path]) -> tuple[list[Path], list[Path]]:
    """The entries and the helpers among one student's scripts. Where in doubt, several play."""
    outlines = {path: outline_of(path) for path in scripts}
    complete = [path for path in scripts if outlines[path].defines_a_strategy]
    likely = complete or scripts
    imported = {name for path in likely for name in outlines[path].imports}
    chosen = [
        path
        for path in likely
        if not any(_yields_to(path, other) for other in likely)
        and (path.stem not in imported or _is_as_in_the_handout(path))
    ]
    chosen = chosen or likely
    wanted = {name for outline in outlines.values() for name in outline.imports}
    helpers = [path for path in scripts if path.stem in wanted and path not in complete]
    return chosen if complete else chosen[:1], helpers


def _is_as_in_the_handout(path: Path) -> bool:
    return stem_of(path).lower() == "entry"


def _yields_to(path: Path, other: Path) -> bool:
    """Whether a script gives way to another.

    A notebook yields to its export, and any script to an entry.py beside or above it.
    """
    if (path.parent, stem_of(path)) == (other.parent, stem_of(other)):
        return _form_of(other) < _form_of(path)
    return _is_as_in_the_handout(other) and other.parent in path.parents


def _form_of(path: Path) -> int:
    return SUFFIXES.index(str(suffix_of(path)))
