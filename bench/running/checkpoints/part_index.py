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

from groundwork.rules import Matchup, Rules
from reports.rows import Block
from reports.stats.tally import Histogram, Record, Tally

_VERSION = 3  # raise it when a field changes its meaning


class Stored(NamedTuple):
    """Games of one matchup that need not be played again."""

    matchup: Matchup
    games: list[range]
    tally: Tally
    block: Block | None = None

    @classmethod
    def of(cls, block: Block) -> "Stored":
        numbers = block.games
        runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
        games = [range(int(run[0]), int(run[-1]) + 1) for run in runs]
        return cls(block.matchup, games, Tally.of(block), block)


def _seal(content: bytes, part_checksum: int) -> bytes:
    return b"%08x\n" % zlib.crc32(content, part_checksum) + content


def write_index(path: Path, part_checksum: int, entries: Iterable[Stored]) -> None:
    index = {"version": _VERSION, "entries": list(map(entry_to_json, entries))}
    path.parent.mkdir(exist_ok=True)
    content = json.dumps(index, separators=(",", ":"))
    path.write_bytes(_seal(content.encode(), part_checksum))


def read_index(path: Path, part_checksum: int, rules: Rules) -> list[Stored] | None:
    sealed = path.read_bytes() if path.is_file() else b""
    _, _, content = sealed.partition(b"\n")
    if sealed != _seal(content, part_checksum):
        return None
    with contextlib.suppress(KeyError, TypeError):
        index = json.loads(content)
        if index["version"] == _VERSION:
            return [_entry_from_json(entry, rules) for entry in index["entries"]]
    return None


def entry_to_json(entry: Stored) -> dict[str, object]:
    tally = entry.tally
    return {
        "pairs": entry.matchup.rules.pairs,
        "seating": entry.matchup.seating,
        "games": [(games.start, games.stop) for games in entry.games],
        "tally": {
            "leaders": tally.leaders,
            "margins": _histogram_to_json(tally.margins),
            "sums": tally.sums,
            "histograms": {name: _histogram_to_json(own) for name, own in tally.histograms.items()},
            "records": tally.records,
        },
    }


def _histogram_to_json(histogram: Histogram) -> tuple[int, list[int]]:
    return histogram.lowest, histogram.counts.tolist()


def _histogram_from_json(lowest: int, counts: list[int]) -> Histogram:
    return Histogram(lowest, np.array(counts))


def _entry_from_json(entry: dict[str, Any], rules: Rules) -> Stored:
    seating = tuple(entry["seating"])
    stored = entry["tally"]
    tally = Tally(
        leaders=tuple(stored["leaders"]),
        margins=_histogram_from_json(*stored["margins"]),
        sums={name: tuple(sums) for name, sums in stored["sums"].items()},
        histograms={name: _histogram_from_json(*own) for name, own in stored["histograms"].items()},
        records={
            name: Record(*fields)._replace(seating=seating)
            for name, fields in stored["records"].items()
        },
    )
    games = [range(start, stop) for start, stop in entry["games"]]
    return Stored(
        Matchup(rules._replace(pairs=entry.get("pairs", rules.pairs)), seating), games, tally
    )
