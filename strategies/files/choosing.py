"""Which of one student's files are their entries."""

from pathlib import Path

from strategies.files.outlines import outline_of
from strategies.files.scripts import SUFFIXES, stem_of, suffix_of
from strategies.files.students import upload_of

_MOST_BYTES = 2**20


def choose_entries(
    scripts: list[Path], programs: list[Path], in_a_folder: bool
) -> tuple[list[Path], list[Path]]:
    """The entries and their helpers. Where in doubt, several play."""
    stems = {
        path: stem_of(Path(upload_of(path, in_a_folder).own_name)) for path in scripts + programs
    }
    outlines = {path: outline_of(path) for path in scripts}
    complete = [path for path in scripts if outlines[path].defines_a_strategy]
    if programs and not complete:
        named = [path for path in programs if stems[path].lower() in ("entry", "main")]
        chosen = named or list(filter(_mentions_main, programs)) or programs
        return chosen, [path for path in programs if path not in chosen]

    def is_as_in_the_handout(path: Path) -> bool:
        return stems[path].lower() == "entry"

    def yields_to(path: Path, other: Path) -> bool:
        """A notebook yields to its export, and any script to an entry.py beside or above it."""
        if (path.parent, stems[path]) == (other.parent, stems[other]):
            return _form_of(other) < _form_of(path)
        return is_as_in_the_handout(other) and other.parent in path.parents

    likely = complete or scripts
    imported = {name for path in likely for name in outlines[path].imports}
    chosen = [
        path
        for path in likely
        if not any(yields_to(path, other) for other in likely)
        and (path.stem not in imported or is_as_in_the_handout(path))
    ]
    chosen = chosen or likely
    wanted = {name for outline in outlines.values() for name in outline.imports}
    helpers = [path for path in scripts if path.stem in wanted and path not in complete]
    return chosen if complete else chosen[:1], helpers


def _mentions_main(program: Path) -> bool:
    try:
        with program.open("rb") as file:
            return b"main" in file.read(_MOST_BYTES)
    except OSError:
        return False


def _form_of(path: Path) -> int:
    return SUFFIXES.index(str(suffix_of(path)))
