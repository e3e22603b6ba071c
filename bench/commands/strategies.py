"""`strategies`: list what specs may name, or write a file to start from."""

from collections.abc import Iterable
from pathlib import Path

from bench.errors import InputError
from groundwork.command_lines import UNKNOWN_FILE, command_line, load_flag
from groundwork.messages import Option
from reports.render.commands.listing import Listing
from reports.storage.files import PathLike, as_paths, check_output, replacing
from strategies import Catalog
from strategies.builtin import BUILT_IN
from strategies.catalog import Source
from strategies.entry_names import legal_name

_STARTER = '''\
"""A strategy for Memory. To play it: {command}"""

from strategies import Strategy, count

# Each function answers with a set of cards, and the engine turns one of them at random.
# You never see faces. The View sorts the face-down cards for you:
#   view.unseen   not seen yet, or forgotten
#   view.singles  remembered, but not their partners
#   view.pairs    remembered, and their partners too
# `a or b` is b when a is empty. With `from strategies import each`, each(cards) is for loops.


def first(view, caution):
    """The first card of a guess."""
    return view.pairs or view.unseen


def second(view, caution):
    """The second card. view.match is the first one's partner, if you remember it."""
    if view.match:
        return view.match
    if count(view.singles) >= caution and view.singles:
        return view.singles  # a sure miss, but it shows the opponent nothing new
    return view.unseen


# To find the best caution: bench tune {name}:caution=0..12 --against memory {load}
strategy = Strategy("{name}", first, second, params={{"caution": 6}})
'''


def strategies(*, load: Source | Iterable[Source] = (), new: PathLike | None = None) -> Listing:
    """The built-in and loaded strategies; or, with `new`, the one in the file that it writes."""
    for path in as_paths(new):
        command = _write_starter(path)
        rows = _rows(Catalog(path))[len(BUILT_IN) :]
        made_by = command_line("strategies", [], {"new": str(path)})
        return Listing(rows, f"Wrote {path}. To play it", command, made_by)
    catalog = Catalog(load)
    catalog.open_folders()
    made_by = command_line("strategies", [], {}, map(load_flag, catalog.files.values()))
    return Listing(_rows(catalog), made_by=made_by)


def _rows(catalog: Catalog) -> list[dict[str, object]]:
    return [
        {
            "name": strategy.name,
            "params": strategy.params,
            "description": str(
                strategy.description or f"From {catalog.files.get(strategy.name, 'Python')}."
            ),
            "notes": strategy.notes,
            "rules": list(strategy.rules),
            "players": strategy.player_counts,
        }
        for strategy in catalog.strategies.values()
    ]


def _write_starter(path: Path) -> str:
    if path.exists() or path.is_symlink():
        raise InputError(
            Option("new", path) + ": that file exists, and is left as it is. Choose another name."
        )
    check_output(path, "new", [".py"])
    if path.stem.lower() in ("bench", "groundwork", "reports", "strategies"):
        raise InputError(
            Option("new", path)
            + ": that is the name of one of this program's own packages, which the file would "
            "hide from your scripts. Choose another, like mine.py."
        )
    name = legal_name(path.stem)[:40].strip("-")
    name = f"my-{name}" if name in ("tie", *(strategy.name for strategy in BUILT_IN)) else name
    command = command_line("run", [name, "memory"], {}, [load_flag(str(path))])
    fits_a_docstring = path.name.isprintable() and not {"\\", '"'} & set(path.name)
    load = load_flag(path.name if fits_a_docstring else UNKNOWN_FILE).replace('"', "")
    example = command_line("run", [name, "memory"], {}, [load])
    with replacing(path) as temporary:
        temporary.write_text(_STARTER.format(name=name, command=example, load=load), "utf-8")
    return command
