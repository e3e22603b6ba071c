"""Remember which games have been read, and with what result, in little memory."""

import contextlib
import dataclasses
import tempfile
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reports.errors import BadFileError
from reports.readers.checks import PLACE
from reports.rows import RESULTS, Block

_PAGE_BITS, _DIGEST_BITS = 16, 48
_IN_MEMORY_BYTES = 2**24
Entries = NDArray[Any]


class _Page(NamedTuple):
    offset: int
    used: int
    room: int


class Ledger(contextlib.AbstractContextManager["Ledger"]):
    """A page holds up to 65,536 consecutive games of one seating, as sorted 8-byte entries: the
    game's place in the page, then a digest of its result. Pages spill to a temporary file.
    """

    def __init__(self) -> None:
        self.repeats = 0
        self._pages: dict[tuple[object, ...], _Page] = {}
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._end = 0

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def unseen(self, block: Block, where: str) -> Block:
        """The block less the games already read. Games with no identity are all kept."""
        frame = block.frame
        if block.seed is None or frame["game"].null_count() == frame.height:
            return block
        rows = np.flatnonzero(frame["game"].is_not_null().to_numpy())
        games = frame["game"].fill_null(0).to_numpy().astype(np.uint64)
        if (games[rows[1:]] < games[rows[:-1]]).any():
            rows = rows[games[rows].argsort(kind="stable")]
        entries = (games << _DIGEST_BITS | _digests(frame))[rows]
        pages = games[rows] >> _PAGE_BITS
        starts = [0, *np.flatnonzero(pages[1:] != pages[:-1]) + 1, len(rows)]
        keep = np.ones(frame.height, bool)
        for start, stop in zip(starts, starts[1:], strict=False):  # noqa: RUF007
            key = (block.seed, block.pairs, block.p1, block.p2, int(pages[start]))
            fresh, clashing = self._enter(key, entries[start:stop])
            if clashing.any():
                row = frame.row(int(rows[start + clashing.argmax()]), named=True)
                raise BadFileError(
                    f"{where} {row[PLACE]}: game {row['game']} of {block.p1} v {block.p2} with "
                    f"seed {block.seed} was read before with another result. If a strategy was "
                    "edited between two runs, analyse them apart."
                )
            keep[rows[start:stop]] = fresh
        self.repeats += int(np.count_nonzero(~keep))
        return block if keep.all() else dataclasses.replace(block, frame=frame.filter(keep))

    def _enter(self, key: tuple[object, ...], entries: Entries) -> tuple[NDArray[np.bool_], ...]:
        """Add entries, sorted by game. Returns which are new, and which contradict others."""
        page = self._pages.get(key, _Page(0, 0, 0))
        self._file.seek(page.offset)
        known = np.frombuffer(self._file.read(8 * page.used), np.uint64)
        merged = np.concatenate([known, entries])
        games = merged >> _DIGEST_BITS
        fresh, clashing = np.ones(len(merged), bool), np.zeros(len(merged), bool)
        if (games[1:] <= games[:-1]).any():
            order = games.argsort(kind="stable")
            merged, games = merged[order], games[order]
            first = np.append(True, games[1:] != games[:-1])
            fresh[order] = first
            clashing[order[1:]] = ~first[1:] & (merged[1:] != merged[:-1])
            merged = merged[first]
        if len(merged) > page.room:
            room = min(2 * len(merged), 2**_PAGE_BITS)
            page, self._end = _Page(self._end, 0, room), self._end + 8 * room
        if len(merged) > page.used:
            self._file.seek(page.offset)
            self._file.write(merged.tobytes())
            self._pages[key] = page._replace(used=len(merged))
        return fresh[len(known) :], clashing[len(known) :]


def _digests(frame: pl.DataFrame) -> Entries:
    """Two different results share a digest about once in 2**48 times."""
    digests = np.zeros(frame.height, np.uint64)
    for name in RESULTS:
        digests += frame[name].to_numpy().astype(np.uint64)
        digests *= np.uint64(0x9E3779B97F4A7C15)
    return digests >> _PAGE_BITS
