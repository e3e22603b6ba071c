"""The one runner: it feeds a plan to a pool, checks what comes back, and adds up the tallies."""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bench.engines.engine import Engine
from bench.engines.job import FaultyGame
from bench.errors import FaultError
from bench.running.bailouts import Bailouts, TooManyBailouts
from bench.running.batches import Keep, Played
from bench.running.checks import Checks
from bench.running.lineups import lineup_of, matchups_of
from bench.running.plan import Batch, BatchSize, Wanted, plan_batches
from bench.running.pools import Pool, Task
from groundwork.labels import Seating
from groundwork.messages import joined
from groundwork.rules import Matchup, Rules
from groundwork.wording import counted, lineup_noun
from reports.stats.tally import Tallies, at_table


class _InFlight(NamedTuple):
    task: Task
    ticket: object


class Runner:
    def __init__(self, engine: Engine, pool: Pool[Any]) -> None:
        self.tallies = Tallies[Matchup]()
        self.stopped = False
        self.checks = Checks(engine)
        self.bailouts = Bailouts(engine)
        self.pool = pool
        self.knocked_out: dict[str, FaultyGame] | None = None
        """Set to a dict, it collects the culprits, who play no further batch."""
        self.announce: Callable[[str], None] = lambda name: None
        """It is told of each strategy that is left to Python in the middle of play."""
        self.on_fault: Callable[[FaultyGame], None] = lambda fault: None
        """It is told of each lineup's first fault, at once and in the order of the plan."""
        self._engine = engine
        self._stop = engine.stopping
        self._faults: dict[Matchup, FaultyGame] = {}
        """By lineup."""

    def play(
        self, wanted: Wanted, keep: Keep, batch_size: BatchSize | None = None
    ) -> Iterator[Played]:
        """Yield each batch that counts, in the order of the plan, once it is in `tallies`."""
        usual_size = self._engine.batch_size if keep else self._engine.tallied_size
        if keep.needs_guesses:
            usual_size = self._engine.recorded_size
        size = batch_size or usual_size
        tasks = self.pool.tasks(plan_batches(wanted, size, self._is_wanted))
        window = self.pool.window
        if Keep.GUESSES in keep:  # they take far more room than a batch's rows
            window = max(2, window // 4)
        in_flight: deque[_InFlight] = deque()
        while not self.should_stop():
            for task in itertools.islice(tasks, max(0, window - len(in_flight))):
                in_flight.append(_InFlight(task, self.pool.submit(task, keep)))
            if not in_flight:
                return
            if (outcomes := self.pool.poll(in_flight[0].ticket)) is None:
                continue
            task = in_flight.popleft().task
            faults_before = len(self._faults)
            for index, played in enumerate(outcomes):
                is_to_be_cut_again = played.is_too_large
                try:
                    accepted = self._accept(played, keep)
                except TooManyBailouts as cause:
                    self._engine.leave_to_python(cause.name, cause.reason)
                    self.announce(cause.name)
                    is_to_be_cut_again = True
                if is_to_be_cut_again:
                    again = [task[index:], *self._cancel(in_flight, list(in_flight))]
                    tasks = itertools.chain(self.pool.tasks(self._cut_again(again, size)), tasks)
                    break
                if accepted:
                    yield accepted
            if len(self._faults) > faults_before:  # each might hang for seconds
                needless = [sent for sent in in_flight if not any(map(self._is_wanted, sent.task))]
                self._cancel(in_flight, needless)

    def _cut_again(self, tasks: list[Task], size: BatchSize) -> Iterator[Batch]:
        for matchup, games in itertools.chain(*tasks):
            yield from plan_batches({matchup: [games]}, size, self._is_wanted)

    def _cancel(self, in_flight: deque[_InFlight], needless: list[_InFlight]) -> list[Task]:
        """Take tasks back, and return them."""
        for sent in needless:
            self.pool.cancel(sent.ticket)
            in_flight.remove(sent)
        return [sent.task for sent in needless]

    def _accept(self, played: Played, keep: Keep) -> Played | None:
        lineup = lineup_of(played.batch.matchup)
        if self._is_out(played.batch):
            return None
        is_wanted = self._is_wanted(played.batch)
        if played.refusal and is_wanted:
            raise played.refusal
        if played.unfinished is not None and is_wanted and not self._stop.is_set():
            played = self.bailouts.finish(played, keep)
        if fault := played.fault:
            if lineup not in self._faults:
                self.on_fault(fault)
            if self.knocked_out is not None:
                self.knocked_out |= dict.fromkeys(fault.culprits, fault)
            self._faults[lineup] = min(fault, self._faults.get(lineup, fault), key=FaultyGame.order)
            for matchup in matchups_of(lineup):
                self.tallies.pop(matchup, None)
        if played.tally is None or lineup in self._faults:
            return None
        if not played.is_checked:
            self.checks.check(played)
        self.tallies.add(played.batch.matchup, played.tally)
        return played._replace(is_checked=True)

    def _is_out(self, batch: Batch) -> bool:
        return bool(self.knocked_out and self.knocked_out.keys() & batch.matchup.seating)

    def _is_wanted(self, batch: Batch) -> bool:
        """Whether to play it. Games before a known fault count, so that the earliest is named."""
        if self._is_out(batch):
            return False
        fault = self._faults.get(lineup_of(batch.matchup))
        return fault is None or (batch.games.start <= fault.game and not fault.overdue)

    def should_stop(self) -> bool:
        self.stopped = self._stop.is_set()
        return self.stopped

    def resume(self) -> None:
        """Play on after Ctrl-C, until the next."""
        self._stop.clear()

    def tallies_at(self, rules: Rules) -> Tallies[Seating]:
        return at_table(self.tallies, rules)

    @property
    def dropped(self) -> list[Matchup]:
        """Every matchup of each lineup that had a fault."""
        return sorted(matchup for lineup in self._faults for matchup in matchups_of(lineup))

    @property
    def faults(self) -> list[FaultyGame]:
        """A fault for each dropped lineup."""
        return [self._faults[lineup] for lineup in sorted(self._faults)]


def by_culprit(faults: list[FaultyGame]) -> dict[str, FaultyGame]:
    found: dict[str, FaultyGame] = {}
    for fault in faults:
        found |= {label: fault for label in fault.culprits if label not in found}
    return found


def summarise_faults(faults: list[FaultyGame], most: int = 5) -> str:
    """One message for all faults, which names each faulty strategy once."""
    first = list(dict.fromkeys(by_culprit(faults).values()))
    noun, plural = lineup_noun(len(faults[0].seating) if faults else 2)
    lines = [(f"Fault, so its {noun} is not scored: " + fault.message) for fault in first[:most]]
    if unnamed := len(faults) - len(lines):
        lines.append(f"{counted(unnamed, f'more {noun}', f'more {plural}')} had a fault too.")
    return joined("\n", lines)


def refuse_faults(faults: list[FaultyGame]) -> None:
    if faults:
        raise FaultError(summarise_faults(faults)) from faults[0].raised.exception()
