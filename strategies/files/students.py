"""Whose a file is, and which upload, by the names that course sites and browsers give."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from strategies.files.scripts import stem_of

_LAYOUTS = (
    r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_[a-z]+_?(?P<own>.*)",  # Moodle
    r".+_(?P<name>[^_]+)_attempt_(?P<time>\d{4}(?:-\d\d){5})_?(?P<own>.*)",  # Blackboard
    r"(?P<name>[^_]+?)(?:_LATE|_late)?_(?P<number>\d{3,})_\d{3,}_"  # Canvas
    r"(?P<own>.*?)(?:-(?P<copy>\d+))?",
    r"(?P<number>\d+)-\d+ - (?P<name>.+?) ?- "  # Brightspace
    r"(?P<date>\w{3} \d+, \d{4} \d+ [AP]M)(?: - (?P<own>.*))?",
)
_COPY = re.compile(r"(.*?) ?\((\d+)\)")
_NOBODYS = {"entry", "strategy", "mine", "bot", "player", "main", "solution", "untitled"}
"""A browser numbers the files of different students that have one of these names."""


class Upload(NamedTuple):
    """What the name of a file or folder says."""

    student: str
    number: str
    """The site's, which tells namesakes apart."""
    own_name: str
    """As the student called it, without a copy's number."""
    order: tuple[str, int]

    @property
    def owner(self) -> tuple[str, str]:
        return self.student, self.number


def upload_of(path: Path, has_one_student: bool = False) -> Upload:
    """`has_one_student` is about the folder that it lies in."""
    stem = path.name if path.is_dir() else stem_of(path)
    suffix = path.name.removeprefix(stem)
    copy = 0
    found = _COPY.fullmatch(stem)
    if found and (has_one_student or found[1].lower() not in _NOBODYS):
        stem, copy = found[1], int(found[2])
    for layout in () if has_one_student else _LAYOUTS:
        if found := re.fullmatch(layout, stem):
            parts = defaultdict(str, found.groupdict(""))
            order = parts["time"] or _sortable(parts["date"]), max(copy, int(parts["copy"] or 0))
            return Upload(parts["name"], parts["number"], parts["own"] + suffix, order)
    return Upload(stem, "", stem + suffix, ("", copy))


def _sortable(date: str) -> str:
    try:
        return datetime.strptime(date, "%b %d, %Y %I%M %p").isoformat()
    except ValueError:
        return ""


def later_uploads(paths: Iterable[Path], has_one_student: bool) -> dict[Path, Path]:
    """For each that was uploaded again, the latest."""
    versions = defaultdict(list)
    for path in paths:
        upload = upload_of(path, has_one_student)
        versions[upload.owner, upload.own_name].append((upload.order, path))
    return {path: max(own)[1] for own in versions.values() for _, path in sorted(own)[:-1]}


def students_of(places: Iterable[Path]) -> dict[str, str]:
    """By the name of each file or folder of a class, that of its student."""
    uploads = {place.name: upload_of(place) for place in places}
    numbers = defaultdict(set)
    for upload in uploads.values():
        numbers[upload.student].add(upload.number)
    return {
        name: f"{student} ({number})" if number and len(numbers[student]) > 1 else student
        for name, (student, number, *_) in uploads.items()
    }
