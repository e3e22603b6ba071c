"""Make text fit to hand out: without the teacher's paths, and without a classmate's code."""

import contextlib
import os
import re
import sys
from pathlib import Path

from groundwork.messages import Quote, parts_of
from strategies.files.hand_ins import HandIn, HandIns


def as_shown(path: str | os.PathLike[str]) -> str:
    """A path as reports show it: from the current folder if it lies within, or else by its name."""
    whole = Path(os.path.abspath(path))
    if whole.is_relative_to(Path.cwd()):
        return whole.relative_to(Path.cwd()).as_posix()
    return whole.name


def fit_to_hand_back(message: str, own: HandIn | None, hand_ins: HandIns) -> str:
    text = _up_to_a_classmates_code(message, own, hand_ins)
    for path, file in hand_ins.scripts.items():
        for spelling in _spellings(path):
            text = text.replace(spelling, file)
    return _without_folders(text, hand_ins.roots)


def _up_to_a_classmates_code(message: str, own: HandIn | None, hand_ins: HandIns) -> str:
    """What follows a quoted line goes too: a hint may spell it out again."""
    classmates = {
        os.path.realpath(path)
        for path, file in hand_ins.scripts.items()
        if not (own and (path == own.path or (own.folder and _owner(file) == _owner(own.file))))
    }
    text = ""
    for part in parts_of(message):
        if isinstance(part, Quote) and os.path.realpath(part.file) in classmates:
            return f"{text}{Quote(part.file, part.line)}, which this file uses."
        text += str(part)
    return text


def _without_folders(text: str, roots: dict[Path, str]) -> str:
    """A text without the folders of the paths in it.

    An error's message may name any path, such as that of a file that was not found.
    """
    folders = dict.fromkeys([Path.cwd(), Path(sys.prefix), Path(sys.base_prefix)], ".")
    with contextlib.suppress(RuntimeError):  # an account may have no home
        folders[Path.home()] = "~"
    shown = {
        spelling: name or "."
        for folder, name in (folders | roots).items()
        for spelling in _spellings(folder)
        if folder != folder.parent
    }
    longest_first = "|".join(map(re.escape, sorted(shown, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.-])({longest_first})(?![\w-])", lambda found: shown[found[1]], text)


def _owner(file: str) -> str:
    return file.partition("/")[0]


def _spellings(path: Path) -> list[str]:
    """The ways in which a message may spell a path.

    The longer first, as a link's target may end in the link's own path.
    """
    return sorted({str(path), os.path.realpath(path)}, key=len, reverse=True)
