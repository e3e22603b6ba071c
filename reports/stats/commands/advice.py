"""Changes to a strategy, and what each gained in fresh games."""

from collections.abc import Sequence
from typing import NamedTuple

from reports.stats.frames import Figures, with_interval
from reports.stats.inference import Estimate


class Piece(NamedTuple):
    change: str
    gain: Estimate
    """In score, with this change alone."""
    code: str


class Advice(NamedTuple):
    pieces: Sequence[Piece]
    """The largest gain is first."""
    games: int
    """Those that each change played; 0 if there were too few to try any."""
    fault: str | None = None
    """One that kept a change from being tried."""

    def figures(self) -> list[Figures]:
        return [
            {"change": piece.change, **with_interval("gain", piece.gain), "games": self.games}
            | {"code": piece.code}
            for piece in self.pieces
        ]
