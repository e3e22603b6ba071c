"""Play a roster's pairings: the compiled ones on the usual runner, and the others in workers."""

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bench.engines.job import FaultyGame
from bench.entrants.roster import Roster
from bench.entrants.tasks import SlowPairing, TournamentSettings
from bench.errors import EngineMismatchError, Stopped, UnrepeatableError
from bench.processes.meters import Budget, Loss
from bench.processes.workers import WorkerLost, Workers
from bench.running import plan
from bench.running.batches import Keep, Played
from bench.running.lineups import pair_up, share_games
from bench.running.session import Session
from groundwork.labels import RunsAs, name_in
from groundwork.notices import Progress
from reports.stats.tournament import GameName
from strategies.builtin.simple import MEMORY


class SlowedDown(Exception):
    """An entrant was left to Python in the middle of play, so play must start again."""


def for_agents(budget: Budget, settings: TournamentSettings) -> Budget:
    """An agent's time is bounded answer by answer, so its games may take longer."""
    return budget._replace(
        seconds=budget.seconds + settings.move_timeout * settings.rules.guess_limit
    )


def _with_answers(
    workers: Workers, tasks: list[SlowPairing], should_stop: Callable[[], bool], budget: Budget
) -> Iterator[tuple[SlowPairing, Any]]:
    with contextlib.suppress(Stopped):
        for some in (
            tasks[start : start + workers.most] for start in range(0, len(tasks), workers.most)
        ):
            yield from zip(some, workers.answers(some, should_stop, budget), strict=True)


class RoundRobin:
    def __init__(
        self, session: Session, roster: Roster, games: int, slow_games: int, progress: Progress
    ) -> None:
        self._session = session
        self._roster = roster
        self.lost_games: dict[tuple[str, str], GameName] = {}
        """By loser and winner."""
        labels = list(roster.playing())
        compiled = roster.playing(RunsAs.COMPILED).keys()
        pairings = pair_up(labels, None, False) if labels[1:] else []
        self._fast = share_games(
            [pairing for pairing in pairings if set(pairing) <= compiled], games, False
        )
        self._slow: list[SlowPairing] = []
        self._agents = set(roster.playing(RunsAs.AGENT))
        for pairing in pairings:
            if not set(pairing) <= compiled:
                why_python = roster.why_python_among(pairing)
                is_slow = why_python or self._agents.intersection(pairing)
                quotas = share_games([pairing], slow_games if is_slow else games, False)
                self._slow.append(SlowPairing(roster.settings, quotas, why_python))
        slow_total = sum(sum(task.quotas.values()) for task in self._slow)
        session.show_progress(progress, sum(self._fast.values()) + slow_total)

    def play_on_the_kernel(self) -> None:
        runner = self._session.runner
        engine = self._session.player
        entrants = self._roster.playing()

        def slow_down(name: str) -> None:
            labels = [label for label in entrants if name_in(label) == name]
            raise self._slowed_down(labels, engine.why_python[name])

        runner.knocked_out = {}
        runner.announce = slow_down
        try:
            for played in self._session.play(plan.from_the_start(self._fast), keep=Keep.ROWS):
                self._note_lost_games(played)
        except EngineMismatchError as error:
            raise self._after_mismatch(error) from None
        for label, fault in runner.knocked_out.items():
            self._roster.put_out(entrants[label], fault.reason, fault)

    def _slowed_down(self, labels: Iterable[str], reason: str) -> SlowedDown:
        for label in labels:
            self._roster.slow_down(self._roster.playing()[label], reason)
        return SlowedDown()

    def _after_mismatch(self, error: EngineMismatchError) -> Exception:
        """The exception to raise when the engines have differed.

        It is the compiler's fault, so Python takes over from it, and nobody is out.
        """
        compiled = self._roster.playing(RunsAs.COMPILED)
        suspects = [label for label in error.labels if label in compiled and compiled[label].file]
        reason = "the compiler made a mistake in it, which is no fault of the file."
        return self._slowed_down(suspects, reason) if suspects else error

    def play_slowly(self, workers: Workers) -> None:
        """Play, in workeres, the pairings that are not all compiled.

        Results count in the order of the plan, so who is out never depends on timing.
        """
        with_agents = [task for task in self._slow if self._agents.intersection(task.labels)]
        others = [task for task in self._slow if self._agents.isdisjoint(task.labels)]
        self._play_in_children(workers, others, self._roster.budget)
        self._play_in_children(
            workers, with_agents, for_agents(self._roster.budget, self._roster.settings)
        )

    def _play_in_children(self, workers: Workers, slow: list[SlowPairing], budget: Budget) -> None:
        roster = self._roster
        runner = self._session.runner
        entrants = roster.playing()
        tasks = [task for task in slow if roster.are_in(task.labels)]
        for task, result in _with_answers(workers, tasks, runner.should_stop, budget):
            if not roster.are_in(task.labels):
                continue
            if isinstance(result, WorkerLost) and result.cause is Loss.MEMORY:
                result = self._after_too_much_memory(workers, task)
            if result is None:
                continue
            if isinstance(result, WorkerLost):
                roster.lose(entrants[task.labels[result.status.culprit]], result)
            elif isinstance(result, FaultyGame):
                for label in result.culprits:
                    roster.put_out(entrants[label], result.reason, result)
            elif isinstance(result, UnrepeatableError):
                for label in result.labels:
                    roster.put_out(entrants[label], str(result))
            elif isinstance(result, EngineMismatchError):
                raise self._after_mismatch(result)
            else:
                for played in result:
                    assert played.tally
                    runner.tallies.add(played.batch.seating, played.tally)
                    self._session.record([played])
                    self._note_lost_games(played)

    def _after_too_much_memory(self, workers: Workers, task: SlowPairing) -> Any:
        """Find out which entry of a pairing took too much memory.

        Two entries share a process, so each is tried alone. If both pass, both budgets count.

        Returns the pairing's result, or None if one is out or the run has been stopped.
        """
        roster = self._roster
        should_stop = self._session.runner.should_stop
        entrants = roster.playing()
        games = sum(task.quotas.values())
        alone = [
            dataclasses.replace(task, quotas={(label, MEMORY.name): games})
            for label in task.labels
            if name_in(label) != MEMORY.name
        ]
        for trial, result in _with_answers(workers, alone, should_stop, roster.budget):
            if isinstance(result, WorkerLost) and result.cause is Loss.MEMORY:
                roster.lose(entrants[trial.labels[0]], result)
        if not roster.are_in(task.labels):
            return None
        for_two = roster.budget_for_two
        return next(
            (result for _, result in _with_answers(workers, [task], should_stop, for_two)), None
        )

    def _note_lost_games(self, played: Played) -> None:
        assert played.block
        seating, games = played.batch
        matches = played.block.results.matches
        for loser, winner in itertools.permutations(range(len(seating))):
            key = seating[loser], seating[winner]
            if key not in self.lost_games and (lost := matches[loser] < matches[winner]).any():
                row = int(lost.argmax())
                result = played.block.results.row(row).spelled()
                self.lost_games[key] = GameName(seating, games[row], result)
