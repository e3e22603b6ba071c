"""Remember which games have been read, and with what result, in little memory."""

import contextlib
import tempfile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groundwork.labels import versus
from reports.errors import BadFileError
from reports.rows import NO_GAME, Block

_PAGE_BITS = 16
_DIGEST_BITS = 48
_IN_MEMORY_BYTES = 2**24
Entries = NDArray[Any]


class _Page(NamedTuple):
    offset: int
    used: int
    room: int
    last: int = -1


class MayRepeat(Exception):
    """A sign that the games are not in order, so that it takes a Ledger to tell repeats."""


class Spans(contextlib.nullcontext["Spans"]):
    """A cheap stand-in for a Ledger, while each block lies outside the span of those before it."""

    repeats = 0

    def __init__(self) -> None:
        super().__init__(self)
        self._spans: dict[tuple[object, ...], tuple[int, int]] = {}

    def unseen(self, block: Block, where: str, version: object = None) -> Block:
        games = block.games
        key = (block.seed, block.matchup, version)
        if block.seed is None or games.max() == NO_GAME:
            return block
        first = int(games[0])
        last = int(games[-1])
        low, high = self._spans.get(key, (2**63, NO_GAME))
        if (first <= high and last >= low) or (games[1:] <= games[:-1]).any():
            raise MayRepeat
        self._spans[key] = min(low, first), max(high, last)
        return block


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

    def unseen(self, block: Block, where: str, version: object = None) -> Block:
        """The block less the games already read. Games with no identity are all kept."""
        games = block.games
        if block.seed is None or games.max() == NO_GAME:
            return block
        entries = games.view(np.uint64) << _DIGEST_BITS | _digests(block)
        rows = None
        if games[0] == NO_GAME or (games[1:] <= games[:-1]).any():
            rows = np.flatnonzero(games != NO_GAME)
            rows = rows[games[rows].argsort(kind="stable")]
            games = games[rows]
            entries = entries[rows]
        keep = np.ones(block.height, bool)
        start = 0
        while start < len(games):
            page = int(games[start]) >> _PAGE_BITS
            stop = int(games.searchsorted((page + 1 << _PAGE_BITS) - 1, "right"))
            key = (block.seed, block.matchup, version, page)
            if rows is not None or not self._append(key, entries[start:stop]):
                fresh, clashing = self._enter(key, entries[start:stop])
                own = np.arange(start, stop) if rows is None else rows[start:stop]
                if clashing.any():
                    raise _contradiction(block, where, own[clashing.argmax()])
                keep[own] = fresh
            start = stop
        self.repeats += block.height - int(np.count_nonzero(keep))
        return block if keep.all() else block.only(keep)

    def _append(self, key: tuple[object, ...], entries: Entries) -> bool:
        """Add games to the end of their page, if they can go there.

        Rising games that come after all in their page need no search, if there is room.
        """
        page = self._pages.get(key) or self._new_page(len(entries))
        if page.used + len(entries) > page.room or int(entries[0]) >> _DIGEST_BITS <= page.last:
            return False
        self._write(key, page, entries)
        return True

    def _new_page(self, entries: int) -> _Page:
        room = 2**_PAGE_BITS if entries >= 1024 else 2 * entries
        self._end += 8 * room
        return _Page(self._end - 8 * room, 0, room)

    def _write(self, key: tuple[object, ...], page: _Page, entries: Entries) -> None:
        if self._end > _IN_MEMORY_BYTES:
            self._file.rollover()
        self._file.seek(page.offset + 8 * page.used)
        self._file.write(entries.data)
        self._pages[key] = page._replace(
            used=page.used + len(entries), last=int(entries[-1]) >> _DIGEST_BITS
        )

    def _enter(self, key: tuple[object, ...], entries: Entries) -> tuple[NDArray[np.bool_], ...]:
        """Add entries, sorted by game. Returns which are new, and which contradict others."""
        page = self._pages.get(key, _Page(0, 0, 0))
        self._file.seek(page.offset)
        known = np.frombuffer(self._file.read(8 * page.used), np.uint64)
        merged = np.concatenate([known, entries])
        games = merged >> _DIGEST_BITS
        fresh = np.ones(len(merged), bool)
        clashing = np.zeros(len(merged), bool)
        if (games[1:] <= games[:-1]).any():
            order = games.argsort(kind="stable")
            merged = merged[order]
            games = games[order]
            first = np.append(True, games[1:] != games[:-1])
            fresh[order] = first
            clashing[order[1:]] = ~first[1:] & (merged[1:] != merged[:-1])
            merged = merged[first]
        if len(merged) > page.used:
            self._write(
                key,
                page._replace(used=0) if len(merged) <= page.room else self._new_page(len(merged)),
                merged,
            )
        return fresh[len(known) :], clashing[len(known) :]


def _contradiction(block: Block, where: str, row: int) -> BadFileError:
    return BadFileError(
        f"{where} {block.place(row)}: game {block.games[row]} of {versus(block.seating)} with "
        f"seed {block.seed} was read before with another result. If a strategy "
        "was edited between two runs, analyse them apart."
    )


def _digests(block: Block) -> Entries:
    """A digest of each game's results.

    Two different results share a digest about once in 2**48 times.
    """
    digests = np.zeros(block.height, np.uint64)
    for column in block.results.columns().values():
        digests += column.astype(np.int64, copy=False).view(np.uint64)
        digests *= np.uint64(0x9E3779B97F4A7C15)
    return digests >> _PAGE_BITS
