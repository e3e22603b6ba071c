"""Play a roster's pairings: the compiled ones in this process, and the others in workers."""

import contextlib
from collections.abc import Iterable

from bench.entrants.entrant_pool import EntrantPool
from bench.entrants.roster import Roster
from bench.errors import EngineMismatchError
from bench.processes.workers import Workers
from bench.running import plan
from bench.running.lineups import line_up, share_games
from bench.running.plan import BatchSize
from bench.running.session import Session
from groundwork.labels import AGENTS, RunsAs, name_in
from groundwork.notices import Progress
from groundwork.rules import Matchup


class SlowedDown(Exception):
    """An entrant was left to Python in the middle of play, so play must start again."""


class RoundRobin:
    def __init__(
        self, session: Session, roster: Roster, games: int, slow_games: int, progress: Progress
    ) -> None:
        self._session = session
        self._roster = roster
        labels = list(roster.playing())
        compiled = roster.playing(RunsAs.COMPILED).keys()
        pairings = line_up(labels, 2, [], False) if labels[1:] else []
        rules = roster.settings.rules
        fast = [pairing for pairing in pairings if set(pairing) <= compiled]
        self._fast = share_games(rules, fast, games)
        self._slow: dict[Matchup, int] = {}
        agents = roster.playing(*AGENTS).keys()
        for pairing in sorted(pairings, key=lambda pairing: bool(agents & pairing)):
            if not set(pairing) <= compiled:
                is_slow = roster.why_python_among(pairing) or agents & pairing
                self._slow |= share_games(rules, [pairing], slow_games if is_slow else games)
        session.show_progress(progress, sum(self._fast.values()) + sum(self._slow.values()))

    def play(self, workers: Workers) -> None:
        """Results count in the order of the plan, so who is out never depends on timing."""
        runner = self._session.runner
        engine = self._session.engine
        entrants = self._roster.playing()

        def slow_down(name: str) -> None:
            labels = [label for label in entrants if name_in(label) == name]
            raise self._slowed_down(labels, engine.why_python()[name])

        runner.knocked_out = {}
        runner.announce = slow_down
        self._play(self._fast, None)
        runner.pool = EntrantPool(engine, self._roster, workers)
        with contextlib.closing(runner.pool):
            self._play(self._slow, lambda matchup, start: self._slow[matchup])
        for label, fault in runner.knocked_out.items():
            self._roster.put_out(entrants[label], fault.reason, fault.failing, fault)

    def _play(self, quotas: dict[Matchup, int], batch_size: BatchSize | None) -> None:
        wanted = plan.from_the_start(quotas)
        try:
            for _ in self._session.play(wanted, batch_size=batch_size):
                pass
        except EngineMismatchError as error:
            raise self._after_mismatch(error) from None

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
