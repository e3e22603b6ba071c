"""What a checkpoint part holds, so that resuming need not read its rows again.

Reading rows takes nearly as long as playing them. An index is only a shortcut: one that is
missing, damaged, another part's or short of a field is ignored, as are unknown fields.
"""

import contextlib
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench.running.plan import Seating
from reports.rows import Block
from reports.stats.tally import Tally

_VERSION = 2  # raise it when a field changes its meaning


class Stored(NamedTuple):
    """Games of one seating that need not be played again."""

    seating: Seating
    games: list[range]
    tally: Tally
    block: Block | None = None

    @classmethod
    def of(cls, block: Block) -> "Stored":
        numbers = block.columns["game"]
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
        games = [range(int(run[0]), int(run[-1]) + 1) for run in runs]
        return cls((block.p1, block.p2), games, Tally.of(block), block)


def _seal(content: bytes, part_checksum: int) -> bytes:
    return b"%08x\n" % zlib.crc32(content, part_checksum) + content


def write_index(path: Path, part_checksum: int, entries: Iterable[Stored]) -> None:
    listed = [
        {
            "seating": seating,
            "games": [(each.start, each.stop) for each in games],
            "tally": tally.to_dict(),
        }
        for seating, games, tally, _ in entries
    ]
    path.parent.mkdir(exist_ok=True)
    content = json.dumps({"version": _VERSION, "entries": listed}, separators=(",", ":"))
    path.write_bytes(_seal(content.encode(), part_checksum))


def read_index(path: Path, part_checksum: int) -> list[Stored] | None:
    sealed = path.read_bytes() if path.is_file() else b""
    content = sealed.partition(b"\n")[2]
    with contextlib.suppress(KeyError, TypeError):
        if sealed == _seal(content, part_checksum) and (index := json.loads(content)):
            return [_entry(each) for each in index["entries"] if index["version"] == _VERSION]
    return None


def _entry(fields: dict[str, Any]) -> Stored:
    games = [range(*ends) for ends in fields["games"]]
    return Stored(tuple(fields["seating"]), games, Tally.from_dict(fields["tally"]))
