"""The manifest of a checkpoint folder: what the run is, and which parts hold its rows."""

from __future__ import annotations

import dataclasses
import json
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from groundwork.rules import LABELS, STANDARD, USUAL, Matchup, Rules
from groundwork.version import VERSION
from reports.columns import NEWEST_FORMAT, format_for
from reports.errors import BadFileError
from reports.players import PlayerRecord, is_well_formed

MANIFEST = "manifest.json"
ROWS = "rows"
PART_NAME = re.compile(r"part-(\d{6,})\.parquet")
_OF_SEVERAL_TABLES = 4
"""The format of such a manifest. Its rows keep theirs."""
_KIND = "concentration-bench checkpoint"


def checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            crc = zlib.crc32(chunk, crc)
    return crc


@dataclass
class Manifest:
    seed: int
    pairs: list[int]
    """Those of each table. The first is that of whatever names none."""
    strategies: dict[str, PlayerRecord] = field(default_factory=dict)
    parts: dict[str, int] = field(default_factory=dict)
    """The CRC-32 of each file in `rows/`, by name."""
    faulted: dict[int, list[list[str]]] = field(default_factory=dict)
    """By pairs, the seatings whose lineup was dropped for a fault. Their rows are not scored."""
    rules: str = STANDARD
    culprits: dict[int, dict[str, str]] = field(default_factory=dict)
    """By pairs and by label, the reason for each faulty strategy."""
    reference_parts: list[str] = field(default_factory=list)
    """The parts that the reference engine played."""
    players: int = USUAL.players
    columns: int = USUAL.columns
    invocation: str = ""
    """That of the latest run to add games."""

    @property
    def table(self) -> Rules:
        """The first."""
        return Rules(self.pairs[0], self.rules, self.players, self.columns)

    @property
    def dropped(self) -> set[Matchup]:
        return {
            Matchup(self.table._replace(pairs=pairs), tuple(seating))
            for pairs, seatings in self.faulted.items()
            for seating in seatings
        }

    def to_json(self) -> str:
        fields = dataclasses.asdict(self)
        file_format = _OF_SEVERAL_TABLES
        if len(self.pairs) == 1:
            file_format = format_for(self.table)
            [pairs] = self.pairs
            fields |= {"pairs": pairs, "faulted": self.faulted.get(pairs, [])}
            fields["culprits"] = self.culprits.get(pairs, {})
        header = {"kind": _KIND, "format": file_format, "version": VERSION}
        unsaid: dict[str, object] = {"culprits": {}, "reference_parts": [], "invocation": ""}
        if self.table.is_classic:
            unsaid |= {"rules": STANDARD, "players": USUAL.players, "columns": USUAL.columns}
        content = {
            name: value for name, value in fields.items() if (name, value) not in unsaid.items()
        }
        return json.dumps(header | content, indent=1) + "\n"

    @classmethod
    def _of(cls, content: dict[str, Any]) -> Manifest:
        known = {
            field.name: content[field.name]
            for field in dataclasses.fields(cls)
            if field.name in content
        }
        pairs = known["pairs"]
        for name in known.keys() & {"faulted", "culprits"}:
            by_pairs = known[name] if isinstance(pairs, list) else {pairs: known[name]}
            known[name] = {int(size): own for size, own in by_pairs.items()}
        known["pairs"] = pairs if isinstance(pairs, list) else [pairs]
        return cls(**known)

    @classmethod
    def read(cls, folder: Path) -> Manifest | None:
        """A folder's manifest, or None if the folder is no checkpoint."""
        path = folder / MANIFEST
        if not path.is_file():
            return None
        text = path.read_text("utf-8", errors="replace")
        if _KIND not in text and not (folder / ROWS).is_dir():
            return None
        try:
            content = json.loads(text)
            newer = content["format"] > max(NEWEST_FORMAT, _OF_SEVERAL_TABLES)
            if not newer:
                manifest = cls._of(content)
                if manifest._well_formed():
                    return manifest
        except (ValueError, KeyError, TypeError, AttributeError, IndexError):
            newer = False
        if newer:
            raise BadFileError(f"{folder} was written by a newer release. Upgrade to open it.")
        raise BadFileError(
            f"{path} is damaged. Restore it, or start in a new folder; "
            f"`bench analyze {folder / ROWS}` still reads the rows."
        )

    def _well_formed(self) -> bool:
        numbers = self.seed, *self.pairs, self.players, self.columns
        reasons = [why for own in self.culprits.values() for why in own.values()]
        return (
            all(isinstance(number, int) for number in numbers)
            and self.table.label in LABELS
            and all(isinstance(text, str) for text in (*reasons, *self.reference_parts))
            and all(PART_NAME.fullmatch(name) for name in self.parts.keys())  # noqa: SIM118
            and all({"params", "fingerprint"} <= set(record) for record in self.strategies.values())
            and all(map(is_well_formed, self.strategies.values()))
            and all(len(seating) == self.players for _, seating in self.dropped)
        )

    def is_whole(self, folder: Path, name: str) -> bool:
        try:
            return checksum(folder / ROWS / name) == self.parts[name]
        except FileNotFoundError:
            return False
