"""The one runner: it feeds a plan to a pool, checks what comes back, and adds up the tallies."""

import itertools
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from bench.errors import EngineMismatchError
from bench.game.reference import Fault
from bench.running.batches import Played
from bench.running.engines import Engine
from bench.running.job import Job
from bench.running.plan import Batch, Seating
from bench.running.pools import Pool
from reports.labels import sort_key
from reports.stats.tally import Tallies

_FEWEST_CHECKS = 3
MISMATCH_ADVICE = (
    "A strategy must be a pure function of its View (use view.coin for chance) and keep to "
    "64-bit integers; --engine reference runs any Python."
)


class Runner:
    def __init__(self, job: Job, engine: type[Engine], pool: Pool, stop: threading.Event) -> None:
        self.tallies = Tallies()
        self.checked_games = 0
        self.stopped = False
        self._job, self._engine, self._pool, self._stop = job, engine, pool, stop
        self._faults: dict[frozenset[str], tuple[int, Seating]] = {}
        self._checked_kinds: set[object] = set()

    def play(self, batches: Iterable[Batch], with_rows: bool) -> Iterator[Played]:
        """Yield each batch that counts, in the order of the plan, once it is in `tallies`."""
        parcels = self._parcels(batches)
        in_flight: deque[Any] = deque()
        while not self.should_stop():
            for parcel in itertools.islice(parcels, max(0, self._pool.window - len(in_flight))):
                in_flight.append(self._pool.submit(parcel, with_rows))
            if not in_flight:
                return
            if (outcomes := self._pool.poll(in_flight[0])) is not None:
                in_flight.popleft()
                yield from filter(self._accept, outcomes)

    def _parcels(self, batches: Iterable[Batch]) -> Iterator[list[Batch]]:
        parcel: list[Batch] = []
        for batch in batches:
            parcel.append(batch)
            if sum(len(each.games) for each in parcel) >= self._pool.parcel_games:
                yield parcel
                parcel = []
        if parcel:
            yield parcel

    def _accept(self, played: Played) -> bool:
        p1, p2, games = played.batch
        pairing = frozenset((p1, p2))
        if played.faulty_game is not None:
            known = self._faults.get(pairing)
            if known is None or (played.faulty_game, sort_key(p1)) < (
                known[0],
                sort_key(known[1][0]),
            ):
                self._faults[pairing] = played.faulty_game, (p1, p2)
            for seating in (p1, p2), (p2, p1):
                self.tallies.pop(seating, None)
        if played.tally is None or pairing in self._faults:
            return False
        if self._wants_check(p1, p2):
            self._check(p1, p2, games[-1], played.last_result)
        self.tallies.add(p1, p2, played.tally)
        return True

    def is_wanted(self, batch: Batch) -> bool:
        """Games before a known fault are still played, so that the earliest fault is named."""
        fault = self._faults.get(frozenset(batch[:2]))
        return fault is None or batch.games.start <= fault[0]

    def should_stop(self) -> bool:
        self.stopped = self._stop.is_set()
        return self.stopped

    @property
    def dropped(self) -> list[Seating]:
        """Both seatings of each pairing that had a fault."""
        return sorted(
            {seats for _, (p1, p2) in self._faults.values() for seats in [(p1, p2), (p2, p1)]}
        )

    def fault_messages(self) -> list[str]:
        """One for each dropped pairing. The reference engine finds the words for both engines."""
        messages = []
        for game, (p1, p2) in sorted(self._faults.values(), key=lambda fault: sorted(fault[1])):
            try:
                self._job.game(p1, p2, game).result()
            except Fault as fault:
                messages.append(self._job.describe_fault(fault, p1, p2, game))
            else:
                raise self._mismatch(p1, p2, game, "broke off, but not when it was replayed")
        return messages

    def _wants_check(self, p1: str, p2: str) -> bool:
        """A few games, and one for each strategy and kind of recall."""
        specs = self._job.specs[p1], self._job.specs[p2]
        kinds = {(spec.strategy, spec.capacity is None, not spec.forget) for spec in specs}
        wanted = self.checked_games < _FEWEST_CHECKS or not kinds <= self._checked_kinds
        self._checked_kinds |= kinds
        return wanted and self._engine.compiled

    def _check(self, p1: str, p2: str, game: int, result: tuple[int, ...]) -> None:
        try:
            agrees = self._job.game(p1, p2, game).result() == result
        except Fault as fault:
            raise self._mismatch(p1, p2, game, f"is a fault only on replay ({fault})") from None
        if not agrees:
            raise self._mismatch(p1, p2, game, "came out differently on the reference engine")
        self.checked_games += 1

    def _mismatch(self, p1: str, p2: str, game: int, what: str) -> EngineMismatchError:
        return EngineMismatchError(
            f"Game {game} of {p1} v {p2} (seed {self._job.seed}) {what}, so the results cannot "
            f"be trusted. {MISMATCH_ADVICE} `bench verify` shows the first move that differs."
        )


def summarise_faults(messages: list[str], most: int = 5) -> str:
    lines = [f"Fault, so its pairing is not scored: {message}" for message in messages[:most]]
    if len(messages) > most:
        lines.append(f"{len(messages) - most} more had faults too.")
    return "\n".join(lines)
