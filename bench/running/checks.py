"""How a run checks the kernel against Python as it goes."""

import time
from collections import Counter

import numpy as np

from bench.errors import EngineMismatchError
from bench.game.faults import Fault
from bench.running.batches import Played, outcome
from bench.running.engines import KernelEngine, Results
from bench.running.plan import Batch
from strategies import BUILT_IN, Strategy, StrategyError

MISMATCH_ADVICE = (
    "A strategy must be a pure function of its arguments (use view.coin for chance); "
    "--engine reference runs the Python itself."
)
_FEWEST_GAMES = 3
_SECONDS, _SHARE_OF_RUN = 0.11, 0.01
"""For each loaded strategy's Views; and for all of them together, beyond that."""
_VIEWS_AT_ONCE, _VIEWS_EXPECTED = 6000, 40_000


class Checks:
    def __init__(self, engine: KernelEngine) -> None:
        self._engine, self._job, self._started = engine, engine.job, time.perf_counter()
        self.games, self.views, self.in_python = 0, Counter[str](), 0
        """Games replayed; Views compared, by strategy; games that the kernel left to Python."""
        self._kinds: set[object] = set()
        loaded = {spec.strategy for spec in self._job.specs.values()} - set(BUILT_IN)
        self._seconds: dict[Strategy, float] = dict.fromkeys(loaded, 0.0)
        self._seatings = max(2, 2 * len(self._job.specs) - 2)

    def finish(self, batch: Batch, results: Results, with_rows: bool) -> Played:
        """Play the games that the kernel broke off. Mostly the first of them is a fault."""
        p1, p2, games = batch
        broken = np.flatnonzero(results[2] < 0).tolist()
        for row in broken:
            try:
                result = self._job.result(p1, p2, games[row])
            except Fault as fault:
                return Played(batch, fault=self._job.faulty_game(fault))
            for column, value in zip(results, result, strict=True):
                column[row] = value
            if len(results[2]) < len(games) and row == broken[min(7, len(broken) - 1)]:
                break
        # A doubt that Python settles must have a line behind it, or the engines differ.
        if broken and (len(results[2]) < len(games) or not self.in_python):
            if not (refusal := self._engine.kernel.explain_doubts(p1, p2, games[broken[0]])):
                raise self._mismatch(
                    p1, p2, games[broken[0]], "broke off, but not when it was replayed"
                )
            if len(results[2]) < len(games):
                raise StrategyError(
                    f"{refusal}\nChange that, or add --engine reference."
                ) from refusal
        self.in_python += len(broken)
        return outcome(self._job, batch, results, with_rows)

    def check(self, played: Played) -> None:
        p1, p2, _ = played.batch
        specs = self._job.specs[p1], self._job.specs[p2]
        for seat, spec in enumerate(specs):
            if spec.strategy in self._seconds:
                self._compare_views(played, seat, spec.strategy)
        kinds = {
            (spec.strategy, spec.capacity is None, not spec.forget, not spec.slip) for spec in specs
        }
        wanted = max(_FEWEST_GAMES - self.games, int(not kinds <= self._kinds))
        self._kinds |= kinds
        for game, result in played.samples[:wanted]:
            try:
                if self._job.result(p1, p2, game) != result:
                    raise self._mismatch(
                        p1, p2, game, "came out differently on the reference engine"
                    )
            except Fault as fault:
                raise self._mismatch(p1, p2, game, f"is a fault only on replay ({fault})") from None
            self.games += 1

    def _compare_views(self, played: Played, seat: int, strategy: Strategy) -> None:
        """Each batch gets a part of the time, so that several opponents are covered."""
        from bench.kernel.audit import audit

        assert played.tally
        p1, p2, games = played.batch
        at_once = max(16, _VIEWS_AT_ONCE * len(games) // played.tally.total_guesses)
        enough = self.views[strategy.name] + _VIEWS_EXPECTED // self._seatings
        while games and self.views[strategy.name] < enough:
            now = time.perf_counter()
            left = (
                _SECONDS
                + _SHARE_OF_RUN * (now - self._started) / len(self._seconds)
                - self._seconds[strategy]
            )
            if left < 0.01:
                return
            deadline = now + left / min(self._seatings, 2)
            self.views[strategy.name] += audit(
                self._engine.kernel, (p1, p2), seat, games[:at_once], deadline
            )
            self._seconds[strategy] += time.perf_counter() - now
            games = games[at_once:] if time.perf_counter() < deadline else range(0)

    def _mismatch(self, p1: str, p2: str, game: int, what: str) -> EngineMismatchError:
        return EngineMismatchError(
            f"Game {game} of {p1} v {p2} (seed {self._job.seed}) {what}, so the results cannot "
            f"be trusted. {MISMATCH_ADVICE} `bench verify` shows the first move that differs."
        ).about(p1, p2)
