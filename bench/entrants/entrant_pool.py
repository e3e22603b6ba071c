"""The pool for entrants that are not compiled: a new worker for each pairing, on a budget."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator

from bench.engines.engine import Engine
from bench.engines.job import FaultyGame
from bench.entrants.roster import FAILINGS, Roster
from bench.entrants.tasks import SlowPairing
from bench.errors import Stopped
from bench.processes.meters import Budget, Loss
from bench.processes.workers import WorkerLost, Workers
from bench.running.batches import Keep, Played
from bench.running.lineups import lineup_of
from bench.running.plan import Batch
from bench.running.pools import LocalPool, LocalTicket, Task
from groundwork.labels import AGENTS, name_in
from groundwork.rules import Matchup
from strategies.builtin.simple import MEMORY

_WINDOW = 256  # the others play on, while one uses up its time


class EntrantPool(LocalPool):
    def __init__(self, engine: Engine, roster: Roster, workers: Workers) -> None:
        super().__init__(engine, workers.most)
        self.window = _WINDOW
        self._roster = roster
        self._workers = workers
        self._is_closed = False

    def tasks(self, batches: Iterable[Batch]) -> Iterator[Task]:
        by_pairing = itertools.groupby(batches, key=lambda batch: lineup_of(batch.matchup))
        return (list(own) for _, own in by_pairing)

    def submit(self, task: Task, keep: Keep) -> LocalTicket:
        why_python = self._roster.why_python_among(task[0].matchup.seating)
        pairing = SlowPairing(self._roster.settings, task, why_python, keep)
        return self._threads.submit(self._play, pairing)

    def close(self) -> None:
        """The engine is its session's, and plays on."""
        self._is_closed = True
        self._threads.shutdown(cancel_futures=True)

    def _should_stop(self) -> bool:
        return self._is_closed or self._engine.stopping.is_set()

    def _call(self, pairing: SlowPairing, budget: Budget) -> list[Played]:
        settings = pairing.settings
        if self._roster.playing(*AGENTS).keys() & pairing.labels:
            # An agent's time is bounded answer by answer, so its games may take longer.
            answering = settings.move_timeout * settings.rules.guess_limit
            budget = budget._replace(seconds=budget.seconds + answering)
        return self._workers.call(pairing, self._should_stop, budget)

    def _play(self, pairing: SlowPairing) -> list[Played]:
        try:
            try:
                return self._call(pairing, self._roster.budget)
            except WorkerLost as loss:
                if loss.cause is not Loss.MEMORY:
                    raise
            return self._too_large_alone(pairing) or self._call(
                pairing, self._roster.budget_for_two
            )
        except WorkerLost as loss:
            return self._blaming([pairing.labels[loss.status.culprit]], pairing, loss)
        except Stopped:
            return []

    def _too_large_alone(self, pairing: SlowPairing) -> list[Played]:
        """Two entries share a process, so each is tried alone. If both pass, both budgets count."""
        games = range(sum(len(batch.games) for batch in pairing.batches))
        losses = {}
        for label in (label for label in pairing.labels if name_in(label) != MEMORY.name):
            batch = Batch(Matchup(pairing.settings.rules, (label, MEMORY.name)), games)
            try:
                self._call(dataclasses.replace(pairing, batches=[batch]), self._roster.budget)
            except WorkerLost as loss:
                if loss.cause is Loss.MEMORY:
                    losses[label] = loss
        return self._blaming(losses, pairing, losses[min(losses)]) if losses else []

    def _blaming(
        self, culprits: Iterable[str], pairing: SlowPairing, loss: WorkerLost
    ) -> list[Played]:
        batch = pairing.batches[0]
        reason = self._roster.why_lost(loss)
        fault = FaultyGame(batch.matchup, 0, tuple(culprits), reason, failing=FAILINGS[loss.cause])
        return [Played(batch, fault=fault)]
