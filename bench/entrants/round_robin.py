"""Play a roster's pairings: the kernel's on the usual runner, and the slow ones in children."""

import numpy as np

from bench.entrants.children import Children, Lost
from bench.entrants.roster import Roster
from bench.entrants.tasks import SlowPairing
from bench.errors import EngineMismatchError
from bench.kernel.engine import NotCompiled
from bench.running import plan
from bench.running.batches import Played, outcome
from bench.running.job import FaultyGame
from bench.running.session import Session
from reports.notices import Progress
from strategies import StrategyError


class SlowedDown(Exception):
    """The kernel gave up on an entrant in the middle of play, so play must start again."""


class RoundRobin:
    def __init__(
        self, session: Session, roster: Roster, games: int, slow_games: int, progress: Progress
    ) -> None:
        self._session, self._roster, self._progress = session, roster, progress
        self.lost_games: dict[tuple[str, str], tuple[str, str, int]] = {}
        """By loser and winner: a seating and a game."""
        fast, labels = roster.playing("kernel"), list(roster.playing())
        pairings = plan.pair_up(labels, None, False) if labels[1:] else []
        self._fast = plan.share_games(
            [each for each in pairings if set(each) <= fast.keys()], games, False
        )
        self._slow = [
            SlowPairing(roster.contest, plan.share_games([each], slow_games, False))
            for each in pairings
            if not set(each) <= fast.keys()
        ]
        self._done, self._planned = 0, sum(self._fast.values()) + slow_games * len(self._slow)

    def play_on_the_kernel(self) -> None:
        runner, entrants = self._session.runner, self._roster.playing()
        runner.knocked_out = {}
        wanted = {seats: [range(quota)] for seats, quota in self._fast.items()}
        try:
            for played in runner.play(
                plan.plan_batches(wanted, self._session.engine.batch_size, runner.is_wanted), True
            ):
                self._count(played)
        except (EngineMismatchError, StrategyError) as error:
            cause = error.__cause__
            labels = (
                [cause.spec.label]
                if isinstance(cause, NotCompiled)
                else getattr(error, "labels", ())
            )
            if not (suspects := [entrants[label] for label in labels if entrants[label].file]):
                raise
            for entrant in suspects:
                self._roster.slow_down(entrant, str(cause or error))
            raise SlowedDown from error
        for label, fault in runner.knocked_out.items():
            self._roster.put_out(entrants[label], fault.reason, fault.command)

    def play_slowly(self, children: Children) -> None:
        """Results count in the order of the plan, so who is out never depends on timing."""
        roster, runner, entrants = self._roster, self._session.runner, self._roster.playing()
        tasks = (task for task in self._slow if roster.are_in(task.labels))
        for task, result in children.results(tasks, runner.should_stop):
            if not roster.are_in(task.labels):
                continue
            if isinstance(result, Lost):
                roster.lose(entrants[task.labels[result.mark.seat]], result)
            elif isinstance(result, FaultyGame):
                for label in result.culprits:
                    roster.put_out(entrants[label], result.reason, result.command)
            else:
                for (p1, p2), rows in result.items():
                    columns = list(np.array(rows, np.int32).T)
                    played = outcome(
                        self._session.job, plan.Batch(p1, p2, range(len(rows))), columns, True
                    )
                    assert played.tally
                    runner.tallies.add(p1, p2, played.tally)
                    self._count(played)

    def _count(self, played: Played) -> None:
        assert played.block
        (p1, p2, games), columns = played.batch, played.block.columns
        self._session.rows.write(played.block)
        for key, own, other in ((p1, p2), "p1", "p2"), ((p2, p1), "p2", "p1"):
            if (
                key not in self.lost_games
                and (lost := columns[f"{own}_matches"] < columns[f"{other}_matches"]).any()
            ):
                self.lost_games[key] = p1, p2, games[int(lost.argmax())]
        self._done += len(games)
        self._progress(self._done, self._planned)
