"""Sort what a class has handed in into entries, their helpers, and files that are skipped."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from strategies.entry_names import entry_name, marked
from strategies.files.archives import FOR_A_STUDENT, FOR_ALL, BadZip, Unpacker, is_zip
from strategies.files.choosing import choose_entries
from strategies.files.outlines import outline_of
from strategies.files.scripts import stem_of, suffix_of
from strategies.files.students import later_uploads, students_of, upload_of
from strategies.strategy import StrategyError

_LITTER = {"__macosx", "__pycache__", "__init__.py", "thumbs.db", "desktop.ini", "icon\r"}
_NOT_PYTHON = "It is not a .py file, a notebook, a .py.txt or a zip."
_OF_PROGRAMS = ".c .cpp .cs .exe .go .hs .jar .java .jl .js .kt .lua .php .pl .r .rb .rs .sh .ts"
_EXAMPLES = {".java": "java {}", ".jar": "java -jar {}", ".js": "node {}", ".sh": "sh {}"}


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
    command: str = ""
    """If it is a program: what runs it, with {} for the file."""

    @property
    def own_name(self) -> str:
        """What the student called the file."""
        return upload_of(self.path, has_one_student=self.folder is not None).own_name


class Skipped(NamedTuple):
    file: str
    reason: str


class HandIns:
    """The hand-ins in a folder, a zip or a file.

    Zips stay unpacked until this is closed or unused.
    """

    def __init__(
        self, path: Path, reserved: Collection[str], runners: Mapping[str, str] = {}
    ) -> None:
        """No entry gets one of the `reserved` names. `runners` are commands, by suffix."""
        self.entries: list[HandIn] = []
        self.skipped: list[Skipped] = []
        self.clashes: list[HandIn] = []
        """Entries that would share a name, and so have a mark on it."""
        self.scripts: dict[Path, str] = {}
        """Every script, helpers included, and its path within the class."""
        self.roots: dict[Path, str] = {}
        """Likewise the class's own folder, and those of the students' zips."""
        self.students: dict[str, str] = {}
        """By the name of each file or folder of the class."""
        self.replaced: dict[str, str] = {}
        """For each earlier upload, the latest."""
        self._reserved = reserved
        self._runners = runners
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

    def student_of(self, file: str) -> str:
        top = file.partition("/")[0]
        return self.students.get(top, top)

    def _command_for(self, path: Path) -> str:
        return self._runners.get(path.suffix.lower(), "") if path.is_file() else ""

    def _is_script(self, path: Path) -> bool:
        """Whether it may hold Python.

        A broken link counts, so that its owner hears of it; a pipe would never end.
        """
        is_python = suffix_of(path) is not None and not self._command_for(path)
        return is_python and (path.is_file() or not path.exists())

    def _may_be_an_entry(self, path: Path) -> bool:
        return self._is_script(path) or bool(self._command_for(path))

    def _read(self, path: Path) -> None:
        if path.is_file() and self._may_be_an_entry(path):
            self.roots[path.parent] = ""
            self.students = students_of([path])
            self._add_loose([path])
            return
        folder = self._unpacker.unpack(path, FOR_ALL) if is_zip(path) else path
        try:
            while wrapper := self._wrapper_in(folder):
                beside = [item for item in _contents(folder) if item != wrapper]
                self.skipped += [Skipped(item.name, _why_no_entry(item)) for item in beside]
                folder = wrapper
            items = _contents(folder)
        except OSError as error:
            raise StrategyError(
                f"Cannot read the folder {path}: {error.strerror}. Give a folder, a zip or one "
                "file of Python."
            ) from None
        self.roots[folder] = ""
        self.students = students_of(items)
        for item in filter(self._is_script, items):
            self._imported |= outline_of(item).imports
        loose = defaultdict(list)
        for item in self._latest_of(items, ""):
            if self._may_be_an_entry(item) or not (item.is_dir() or is_zip(item)):
                loose[self.students[item.name]].append(item)
            else:
                self._add_student(item)
        for own in loose.values():
            self._add_loose(own)
        self.skipped.sort()

    def _latest_of(self, items: list[Path], shown: str) -> list[Path]:
        """Without the earlier uploads, but for those that another script imports."""
        uploads = [
            item for item in items if self._may_be_an_entry(item) or is_zip(item) or item.is_dir()
        ]
        later = later_uploads(uploads, has_one_student=bool(shown))
        scripts = filter(self._is_script, items if later else ())
        imported = {name for script in scripts for name in outline_of(script).imports}
        later = {old: new for old, new in later.items() if old.stem not in imported - {"entry"}}
        for old, new in later.items():
            earlier, latest = (f"{shown}/{one.name}".removeprefix("/") for one in (old, new))
            self.replaced[earlier] = latest
            self.skipped.append(Skipped(earlier, f"The later upload {latest} plays."))
        return [item for item in items if item not in later]

    def _sort_out(self, files: Mapping[Path, str], in_a_folder: bool) -> list[Path]:
        """The entries among one student's files. Those that are not helpers are skipped."""
        scripts = list(filter(self._is_script, files))
        programs = list(filter(self._command_for, files))
        self.scripts |= {path: files[path] for path in scripts + programs}
        chosen, helpers = scripts + programs, list[Path]()
        if chosen[1:]:
            chosen, helpers = choose_entries(scripts, programs, in_a_folder)
        for path in sorted(files.keys() - {*chosen, *helpers}):
            reason = f"The entry is {files[chosen[0]]}." if chosen else _why_no_entry(path)
            self.skipped.append(Skipped(files[path], reason))
        return chosen

    def _add_loose(self, paths: list[Path]) -> None:
        for path in self._sort_out({path: path.name for path in paths}, in_a_folder=False):
            name = entry_name(stem_of(path), self._reserved)
            is_imported = path.suffix == ".py" and path.stem in self._imported
            self.entries.append(
                HandIn(name, path, path.name, None, is_imported, self._command_for(path))
            )

    def _add_student(self, place: Path) -> None:
        skipped_before = len(self.skipped)
        files = dict(self._files_in(place, place.name, opens_zips=True))
        chosen = self._sort_out(files, in_a_folder=True)
        owner = place.name if place.is_dir() else place.stem
        for path in chosen:
            inner_folders = files[path].split("/")[1:-1]
            stem = " ".join([owner, *inner_folders, stem_of(path)]) if chosen[1:] else owner
            name = entry_name(stem, self._reserved)
            is_imported = owner in self._imported
            command = self._command_for(path)
            self.entries.append(HandIn(name, path, files[path], path.parent, is_imported, command))
        if not files and len(self.skipped) == skipped_before:
            self.skipped.append(Skipped(place.name, "There is nothing in it."))

    def _places_in(self, folder: Path) -> list[Path]:
        """All that may be, or may hold, an entry."""
        items = _contents(folder)
        return [
            item for item in items if self._may_be_an_entry(item) or item.is_dir() or is_zip(item)
        ]

    def _wrapper_in(self, folder: Path) -> Path | None:
        """The folder that only wraps a class's files, if there is one.

        Zipping a class's folder puts that folder around it. One student's has just one entry.
        """
        places = self._places_in(folder)
        if len(places) != 1 or not places[0].is_dir() or places[0].is_symlink():
            return None
        inside = self._places_in(places[0])
        scripts = list(filter(self._is_script, inside))
        strategies = [path for path in scripts if outline_of(path).defines_a_strategy]
        owners = {upload_of(path, has_one_student=True).owner for path in strategies}
        has_several = len(owners) > 1 or len(inside) - len(scripts) > 1
        return places[0] if has_several or self._wrapper_in(places[0]) else None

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
        for item in self._latest_of(items, shown):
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


def _why_no_entry(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in _OF_PROGRAMS.split():
        return _NOT_PYTHON
    command = _EXAMPLES.get(suffix, "COMMAND {}")
    return f'It is not Python. To enter it as a program, add --run {suffix}="{command}".'
