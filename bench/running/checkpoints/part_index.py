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
from reports.rows import Block, seat_keys
from reports.stats.inference import Outcomes
from reports.stats.tally import Histogram, Record, Tally, two_players_leaders

_VERSION = 2  # raise it when a field changes its meaning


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


def entry_to_json(entry: Stored) -> dict[str, Any]:
    tally = entry.tally
    return {
        "seating": entry.matchup.seating,
        "games": [(games.start, games.stop) for games in entry.games],
        "tally": {
            **_results_to_json(tally),
            "total_guesses": tally.guesses.sum,
            "stalemates": tally.stalemates,
            "margins": _histogram_to_json(tally.margins),
            "guesses": _histogram_to_json(tally.guesses),
            "longest_game": _record_to_json(tally.longest_game),
            "longest_streak": _record_to_json(tally.longest_streak),
        },
    }


def _results_to_json(tally: Tally) -> dict[str, Any]:
    """Who won, and their matches. Two players keep the fields that formats 1 and 2 have."""
    if len(tally.matches) != 2:
        return {"leaders": tally.leaders, "matches": tally.matches}
    matches, opposing_matches = tally.matches
    outcomes = tally.outcomes._asdict()
    return {"outcomes": outcomes, "matches": matches, "opposing_matches": opposing_matches}


def _histogram_to_json(histogram: Histogram) -> dict[str, Any]:
    return {"lowest": histogram.lowest, "counts": histogram.counts.tolist()}


def _record_to_json(record: Record) -> dict[str, Any]:
    labels = dict(zip(seat_keys(len(record.seating)), record.seating, strict=True))
    return {
        "value": record.value,
        "seed": record.seed,
        "game": record.game,
        "result": record.result,
        **labels,
    }


def _entry_from_json(entry: dict[str, Any], rules: Rules) -> Stored:
    seating = tuple(entry["seating"])
    stored = entry["tally"]

    def histogram(name: str) -> Histogram:
        return Histogram(stored[name]["lowest"], np.array(stored[name]["counts"]))

    def record(name: str) -> Record:
        fields = stored[name]
        return Record(fields["value"], fields["seed"], fields["game"], seating, fields["result"])

    if len(seating) == 2:
        outcomes = Outcomes(*(stored["outcomes"][key] for key in Outcomes._fields))
        leaders = two_players_leaders(outcomes)
        matches = stored["matches"], stored["opposing_matches"]
    else:
        leaders = tuple(stored["leaders"])
        matches = tuple(stored["matches"])
    tally = Tally(
        leaders=leaders,
        matches=matches,
        stalemates=stored["stalemates"],
        margins=histogram("margins"),
        guesses=histogram("guesses"),
        longest_game=record("longest_game"),
        longest_streak=record("longest_streak"),
    )
    return Stored(
        Matchup(rules, seating), [range(start, stop) for start, stop in entry["games"]], tally
    )
