"""Play a batch on a device, in launches that are short enough for a desktop's watchdog."""

import threading
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.engines.gpu.device import Device, Program
from bench.errors import Stopped
from bench.game.chance import seating_key
from bench.kernel.arguments import pack
from bench.kernel.engine import tolerated
from bench.kernel.gpu.launches import MOST_BROKEN, MOST_GAMES, THREADS, Launch, totals_type
from bench.kernel.jit.cache import COMPILING
from bench.kernel.jit.native import Unit
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import Form, empty_results
from bench.kernel.one_game.players import Player
from bench.kernel.seats import Seat, labels_of
from groundwork.notices import Notify
from groundwork.rules import Matchup, Rules
from reports.rows import Results

LAUNCH_SECONDS = 0.05
FIRST_LAUNCH = 1024
_MOST_GROWTH = 8


class Table(NamedTuple):
    """A matchup, as the kernels hold it."""

    rules: Rules
    seats: Sequence[Seat]
    players: tuple[Player, ...]

    @property
    def matchup(self) -> Matchup:
        return Matchup(self.rules, labels_of(self.seats))


class Launched(NamedTuple):
    totals: np.void
    """Laid out as `totals_type`."""
    kept: Results
    """Those of the last games."""

    @property
    def broken_rows(self) -> list[int]:
        [count] = self.totals["broken"]
        return sorted(self.totals["broken_rows"][:count].tolist())


class TooManyBroken(Exception):
    """The batch was given up. `row` is one of the games that broke off."""

    def __init__(self, row: int) -> None:
        self.row = row


class Launcher:
    """Any thread may call it. The clock decides how a batch is cut, which changes no game."""

    def __init__(
        self, device: Device, seed: int, notify: Notify, stopping: threading.Event
    ) -> None:
        self._device = device
        self._seed = seed
        self._notify = notify
        self._stopping = stopping
        self._lock = threading.RLock()
        self._programs: dict[tuple[Rules, tuple[Player, ...]], Program] = {}
        self._launch_sizes: dict[Matchup, int] = {}
        self._buffers: dict[str, tuple[int, int]] = {}
        """By use: the address and the size."""
        self._copies: dict[int, tuple[int, NDArray[np.generic]]] = {}
        """By an array's id: the address of its copy, and the array, so that the id stays its."""

    def load(self, table: Table) -> Program:
        def write(processor: Processor) -> Unit:
            from bench.kernel.gpu.playing import write_launch

            self._notify(COMPILING)
            return write_launch(table.rules, table.players, processor)

        key = table.rules, table.players
        with self._lock:
            if key not in self._programs:
                self._programs[key] = self._device.load(key, write, self._notify)
            return self._programs[key]

    def play(self, table: Table, games: range, kept: int, blocks: int | None = None) -> Launched:
        """Add up the games, and bring back the rows of the last `kept`.

        Raises:
            GpuError, Stopped, TooManyBroken.
        """
        assert kept <= len(games) <= MOST_GAMES
        totals = np.zeros(1, totals_type(table.rules))
        results = empty_results(len(table.seats), kept)
        with self._lock:
            program = self.load(table)
            arrays = results.arrays
            addresses = [self._buffer(name, array.nbytes) for name, array in arrays.items()]
            launch = Launch(
                blocks=blocks or program.most_blocks,
                key=seating_key(self._seed, *table.matchup),
                first_game=games.start,
                start=0,
                stop=len(games),
                first_kept=len(games) - kept,
                height=kept,
                results=self._send("results", np.array(addresses, np.uint64)),
                seats=self._send("seats", self._settings(table)),
                totals=self._send("totals", totals),
            )
            self._launch_in_parts(program, launch, table.matchup, totals)
            self._device.download(launch.totals, totals)
            for address, array in zip(addresses, arrays.values(), strict=True):
                self._device.download(address, array)
        return Launched(totals[0], results)

    def _launch_in_parts(
        self, program: Program, whole: Launch, matchup: Matchup, totals: NDArray[np.void]
    ) -> None:
        assert totals.dtype.fields
        count_and_a_row = np.zeros(2, np.int64)  # "broken", and the first of "broken_rows"
        rows = range(whole.stop)
        while rows:
            if self._stopping.is_set():
                raise Stopped
            size = self._launch_sizes.get(matchup, FIRST_LAUNCH)
            part = rows[:size]
            rows = rows[size:]
            blocks = min(whole.blocks, -(-len(part) // THREADS))
            started = time.perf_counter()
            program.launch(whole._replace(blocks=blocks, start=part.start, stop=part.stop))
            self._launch_sizes[matchup] = next_size(size, len(part), time.perf_counter() - started)
            self._device.download(whole.totals + totals.dtype.fields["broken"][1], count_and_a_row)
            broken, row = count_and_a_row.tolist()
            if broken > min(MOST_BROKEN, tolerated(whole.stop)):
                raise TooManyBroken(row)

    def _settings(self, table: Table) -> NDArray[np.void]:
        settings = np.zeros(len(table.seats), Form.of(table.rules, lanes=1).seat)
        for number, seat in enumerate(table.seats):
            packed = pack(seat.arguments, self._copy)
            fields = seat.settings(self._send(f"arguments {number}", packed), self._copy)
            for name, value in fields.items():
                settings[name][number] = value
        return settings

    def _copy(self, array: NDArray[np.generic]) -> int:
        """The address of a lasting copy of an array that never changes."""
        if id(array) not in self._copies:
            address = self._device.allocate(array.nbytes)
            self._device.upload(array, address)
            self._copies[id(array)] = address, array
        return self._copies[id(array)][0]

    def _send(self, use: str, array: NDArray[np.generic]) -> int:
        address = self._buffer(use, array.nbytes)
        self._device.upload(array, address)
        return address

    def _buffer(self, use: str, size: int) -> int:
        if use not in self._buffers or self._buffers[use][1] < size:
            self._buffers[use] = self._device.allocate(2 * size), 2 * size
        return self._buffers[use][0]


def next_size(size: int, games: int, seconds: float) -> int:
    """The games for a launch, after one that had room for `size` played `games`."""
    fitting = int(games * LAUNCH_SECONDS / max(seconds, 1e-9))
    if seconds > LAUNCH_SECONDS:
        return max(fitting, FIRST_LAUNCH)
    return max(size, min(fitting, _MOST_GROWTH * games))
