"""The folder of a tournament's feedback: what its files are called, and which may be replaced."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PurePosixPath

from groundwork.labels import encodable
from groundwork.messages import Option
from reports.errors import BadFileError
from reports.storage.files import PathLike, as_paths, check_output, reason

TITLE = "Feedback on "
OUTDATED = "outdated"
_MOST_NAME_BYTES = 200
_OWN_NAMES = re.compile(r"(.*?)\.(md|html)", re.IGNORECASE)
"""Those that the feedback's files may have."""
_OWN_OPENINGS = re.compile(
    rf"# {TITLE}|<!doctype html>.*<title>({TITLE}|Memory game )", re.I | re.S
)


def owner_of(file: str) -> str:
    """A student's folder or zip has one page for all that is in it."""
    return file.partition("/")[0]


def page_names(entries: Iterable[str], skipped: Iterable[str]) -> dict[str, str]:
    """By owner, the name of its page. No entry's depends on which of two files came first."""
    plain = {owner_of(file): _plain_name(file) for file in map(encodable, entries)}
    claims = Counter(name.lower() for name in plain.values())  # some systems ignore case
    names = {
        owner: name if claims[name.lower()] == 1 else _marked(name, owner)
        for owner, name in plain.items()
    }
    for file in map(encodable, skipped):
        if owner_of(file) not in names:
            name = _plain_name(file)
            while name.lower() in map(str.lower, names.values()):
                name += "_"
            names[owner_of(file)] = name
    return names


def _plain_name(file: str) -> str:
    owner = PurePosixPath(file).parts[0]
    name = owner if "/" in file else re.sub(r"(?i)(\.py)?\.\w+$", "", owner)
    name = re.sub(r"(?i)\.zip$", "", name)
    name = re.sub(r"[\\\x00-\x1f\x7f-\x9f]", "_", name)
    return name.encode()[:_MOST_NAME_BYTES].decode(errors="ignore")


def _marked(name: str, owner: str) -> str:
    return f"{name}-{hashlib.sha256(owner.encode()).hexdigest()[:6]}"


def _is_feedback(path: Path) -> bool:
    if not (_OWN_NAMES.fullmatch(path.name) and path.is_file()):
        return False
    with path.open(encoding="utf-8", errors="replace") as file:
        return bool(_OWN_OPENINGS.match(file.read(2000)))


def checked_folder(folder: PathLike, outputs: list[Path], names: Mapping[str, str]) -> Path:
    """Make the folder, unless a page could replace something that is no earlier page."""
    [path] = as_paths(folder)
    for output in outputs:
        if output.resolve().parent == path.resolve() and _OWN_NAMES.fullmatch(output.name):
            raise BadFileError(
                Option("feedback", path) + ": a page could replace the report. Put that elsewhere."
            )
    pages = {name.lower() for name in names.values()}
    try:
        path.mkdir(parents=True, exist_ok=True)
        for other in sorted(path.iterdir()):
            found = _OWN_NAMES.fullmatch(other.name)
            if found and found[1].lower() in pages and not _is_feedback(other):
                raise BadFileError(
                    Option("feedback", path)
                    + f": a page would replace {other.name}, which is no earlier feedback. Choose "
                    "a folder of its own."
                )
    except OSError as error:
        raise BadFileError(
            Option("feedback", path)
            + f": cannot make that folder ({reason(error)}). Choose another."
        ) from None
    check_output(path / "page.md", "feedback")
    return path


def set_aside_outdated(folder: Path, current: Collection[str]) -> list[str]:
    """Move an earlier tournament's pages away. A teacher may have added to them."""
    outdated = [
        path for path in folder.iterdir() if path.name not in current and _is_feedback(path)
    ]
    for path in outdated:
        (folder / OUTDATED).mkdir(exist_ok=True)
        path.replace(folder / OUTDATED / path.name)
    return sorted(path.name for path in outdated)
