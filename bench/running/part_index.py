"""What a checkpoint part holds, so that resuming need not read its rows again.

Reading rows takes nearly as long as playing them. An index is only a shortcut: one that is
missing, damaged or another part's is ignored.
"""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench.running.plan import Seating
from reports.rows import Block
from reports.stats.inference import Outcomes
from reports.stats.tally import Histogram, Record, Tally


class Stored(NamedTuple):
    """Games of one seating that need not be played again."""

    seating: Seating
    games: list[range]
    tally: Tally
    block: Block | None = None

    @classmethod
    def of(cls, block: Block) -> "Stored":
        numbers = block.frame["game"].to_numpy()
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
        games = [range(int(run[0]), int(run[-1]) + 1) for run in runs]
        return cls((block.p1, block.p2), games, Tally.of(block), block)


def _seal(content: bytes, part_checksum: int) -> bytes:
    return b"%08x\n" % zlib.crc32(content, part_checksum) + content


def write_index(path: Path, part_checksum: int, entries: Iterable[Stored]) -> None:
    def plain(value: Any) -> Any:
        if isinstance(value, range):
            return value.start, value.stop
        return value.tolist() if isinstance(value, np.ndarray) else list(vars(value).values())

    content = json.dumps([entry[:3] for entry in entries], default=plain, separators=(",", ":"))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(_seal(content.encode(), part_checksum))


def read_index(path: Path, part_checksum: int) -> list[Stored] | None:
    sealed = path.read_bytes() if path.is_file() else b""
    content = sealed.partition(b"\n")[2]
    if sealed != _seal(content, part_checksum):
        return None
    return [
        Stored((p1, p2), [range(*ends) for ends in games], _tally(*tally))
        for (p1, p2), games, tally in json.loads(content)
    ]


def _tally(outcomes: Any, *fields: Any) -> Tally:
    matches, opposing, guesses, stalemates, *histograms, game, streak = fields
    margins, lengths = (Histogram(lowest, np.array(counts)) for lowest, counts in histograms)
    sums = matches, opposing, guesses, stalemates
    return Tally(Outcomes(*outcomes), *sums, margins, lengths, Record(*game), Record(*streak))
